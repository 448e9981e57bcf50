"""Turning the task into steps, and mending the plan when two steps conflict."""

from typing import Any

from msgspec.structs import replace

from sadd.engine.requests import Flow, both
from sadd.engine.run import Report, Run
from sadd.engine.run_index import earlier_runs
from sadd.files import numbered, slug
from sadd.replies.steps import Plan, Replan, step_problems
from sadd.roles import AGENTS, Role
from sadd.snapshots.listing import uncommitted
from sadd.text import line
from sadd.workflows.common.asking import ask, consult, words_for
from sadd.workflows.common.job import Phase
from sadd.workflows.steps.outcomes import Halted, Planned, Prepared, Replanned, Source, Step
from sadd.workflows.steps.state import StepsJob

STEP_PLANNER = Role(AGENTS["step-planner"], "steps/plan", Plan)
REPLANNER = Role(AGENTS["step-planner"], "steps/replan", Replan)


def plan(job: StepsJob) -> Phase:
    planned, _ = yield from both(_propose(job, None, []), job.checks.start())
    return [planned]


def confirm(job: StepsJob, proposal: Planned) -> Phase:
    cuts = proposal.report.value.left_out
    if wish := (yield from _wish(job.run, "plan", "scope" if cuts else "confirm", cuts=cuts)):
        return [(yield from _propose(job, proposal.report, [*proposal.wishes, wish]))]
    return [replace(proposal, agreed=True)]


def _propose(job: StepsJob, previous: Report[Plan] | None, wishes: list[str]) -> Flow[Planned]:
    run = job.run
    report = yield from consult(
        run, STEP_PLANNER, "plan/step-planner", "Plan the steps", previous=previous, wishes=wishes
    )
    planned = Planned(report, agreed=not (run.settings.confirm or report.value.left_out), wishes=wishes)
    yield from run.show("notices/plan.md", job=job.after(planned))
    return planned


def _wish(run: Run, scope: str, gate: str, **values: Any) -> Flow[str]:
    """What the user wants changed. Empty if they agree."""
    while True:
        answer = yield from ask(run, scope, gate, **values)
        if answer.choice == "go":
            return ""
        if answer.choice == "whole":
            return answer.text or "Leave out nothing that the task asks for."
        if wish := (yield from words_for(run, scope, answer)):
            return wish


def prepare(job: StepsJob, planned: Planned) -> Phase:
    run = job.run
    found = yield from run.fact("uncommitted changes", lambda: _already_changed(run), list[Source])
    name = yield from run.fact("name of the reports", lambda: _free_name(run, planned.report.value.task_name))
    yield from job.checks.learn([path for step in job.steps for path in step.plan.files])
    return [Prepared(name, found)]


def _already_changed(run: Run) -> list[Source]:
    """Uncommitted changes, each put down to the earlier run that left it as it is now, or else to the user."""
    dirty = {path: kind for path, kind in uncommitted(run.root) if not run.own_files.copies[path].exists()}
    sources: list[Source] = []
    for task, changes in earlier_runs(run.root, run.id) if dirty else ():
        left = {change.path: change.new for change in changes if change.path in dirty}
        now = run.tree.store.objects.entries(run.tree.moments[0].tree, list(left))
        if paths := [(path, dirty.pop(path)) for path, entry in left.items() if now.get(path, "") == entry]:
            sources.insert(0, Source("An earlier task", line(task, 200), paths))
    if dirty:
        sources.append(Source("The user's or other agents' edits", "Uncommitted when the run began.", [*dirty.items()]))
    return sources


def _free_name(run: Run, wanted: str) -> str:
    folder = run.root / run.settings.reports_dir
    return next(name for name in numbered(slug(wanted)) if not any(folder.glob(f"{name}-step-*")))


def replan(job: StepsJob, conflict: Halted) -> Phase:
    run, step = job.run, conflict.step
    first = max((done.step.number for done in job.finished), default=0) + 1
    wishes = conflict.wishes
    while True:
        proposal = yield from consult(
            run,
            REPLANNER,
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
        wishes = [*wishes, wish]
    # Whatever its unfinished neighbours built becomes part of the next step too, so that someone judges it.
    elsewhere = [change for change in conflict.work.elsewhere if change.path in job.steps_that_changed]
    steps = [Step(number, new) for number, new in enumerate(proposal.value.steps, first)]
    replanned = Replanned(steps, replace(conflict.work, elsewhere=elsewhere))
    yield from run.show("notices/plan.md", job=job.after(replanned))
    return [replanned]
