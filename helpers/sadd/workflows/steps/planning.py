"""Turning the task into steps, and mending the plan when two steps conflict."""

from dataclasses import replace
from typing import Any

from sadd.engine.requests import Flow, both
from sadd.engine.run import Run
from sadd.replies.steps import Plan, Replan, step_problems
from sadd.workflows.common.agents import Report, consult
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.steps import cast
from sadd.workflows.steps.signals import ConflictError
from sadd.workflows.steps.sources import already_changed
from sadd.workflows.steps.state import REPORTS, Source, StepsJob
from sadd.workflows.steps.step import Step
from sadd.workspace.names import numbered, slug


def plan(job: StepsJob) -> Flow[None]:
    run = job.run
    job.found = yield from run.fact("plan/found", lambda: already_changed(run), list[Source])
    # Checks that are known already need not wait for the planner.
    agreed, _ = yield from both(_agree(job), job.checks.learn(job.checks.commands))
    job.name = yield from run.fact("plan/name", lambda: _prepare_reports(run, agreed.task_name))
    run.git_allowed = agreed.task_asks_for_git
    yield from job.checks.learn(job.checks.commands)  # Now with those that the planner found.


def _agree(job: StepsJob) -> Flow[Plan]:
    run = job.run
    previous: Report[Plan] | None = None
    wishes: list[str] = []
    while True:
        previous = yield from consult(
            run, cast.STEP_PLANNER, "plan/step-planner", "Plan the steps", previous=previous, wishes=wishes
        )
        proposed = previous.value
        job.goal = proposed.goal or ""
        job.steps = [Step(run, number, step) for number, step in enumerate(proposed.steps, 1)]
        checks = proposed.checks if run.settings.checks is None else run.settings.checks
        yield from run.show("plan", "notices/plan.md", job=job, checks=checks, git=proposed.task_asks_for_git)
        if run.settings.confirm and (wish := (yield from _wish(run, "plan", "confirm", job=job))):
            wishes.append(wish)
            continue
        job.checks.commands = list(checks)
        return proposed


def _wish(run: Run, scope: str, gate: str, **values: Any) -> Flow[str]:
    """What the user wants changed. Empty if they agree."""
    while True:
        answer = yield from ask(run, scope, gate, **values)
        if answer.choice == "go":
            return ""
        if wish := (yield from words_for(run, scope, answer)):
            return wish


def replan(job: StepsJob, conflict: ConflictError) -> Flow[None]:
    run, step = job.run, conflict.step
    first = max((done.number for done in job.finished), default=0) + 1
    wishes = list(conflict.wishes)
    while True:
        proposal: Report[Replan] = yield from consult(
            run,
            cast.REPLANNER,
            f"{step.scope}/step-planner",
            f"Resolve the conflict in step {step.number}",
            validate=lambda reply: step_problems(reply.steps, first),
            job=job,
            conflict=conflict,
            first=first,
            wishes=wishes,
        )
        wish = yield from _wish(run, step.scope, "remedy", conflict=conflict, proposal=proposal.value, first=first)
        if not wish:
            break
        wishes.append(wish)
    # Whatever its unfinished neighbours built becomes part of the next step too, so that someone judges it.
    accepted = {change.path for done in job.finished for change in done.changes}
    job.inherited = replace(step.work, elsewhere=[it for it in step.work.elsewhere if it.path in accepted])
    job.replaced_attempts.update({old.number: len(old.attempts) for old in job.pending})
    job.steps = job.finished + [Step(run, number, new) for number, new in enumerate(proposal.value.steps, first)]
    yield from run.show("plan", "notices/plan.md", job=job, checks=job.checks.commands, git=run.git_allowed)


def _prepare_reports(run: Run, wanted: str) -> str:
    """Make the reports' folder, and return a name for this run's that no earlier run has used."""
    folder = run.root / REPORTS
    if folder.resolve().is_relative_to(run.root) and not any(path.is_file() for path in (folder, folder.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return next(name for name in numbered(slug(wanted)) if not any(folder.glob(f"{name}-step-*")))
