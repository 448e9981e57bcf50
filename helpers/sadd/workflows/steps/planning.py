"""Turning the task into steps, and mending the plan when two steps conflict."""

import msgspec
from msgspec.structs import replace

from sadd.engine.requests import Flow, both
from sadd.engine.run import Report, Run
from sadd.engine.run_index import earlier_runs
from sadd.files import numbered, slug
from sadd.messages import _
from sadd.notes import written_plan
from sadd.replies.steps import Plan, Replan, step_problems
from sadd.roles import AGENTS, Role
from sadd.snapshots.listing import uncommitted
from sadd.text import line
from sadd.workflows.common import plans
from sadd.workflows.common.asking import consult
from sadd.workflows.common.job import Phase, Shelved
from sadd.workflows.steps import plan_file
from sadd.workflows.steps.outcomes import Halted, Planned, Prepared, Replanned, Source, Step
from sadd.workflows.steps.state import StepsJob

STEP_PLANNER = Role(AGENTS["step-planner"], "steps/plan", Plan)
REPLANNER = Role(AGENTS["step-planner"], "steps/replan", Replan)


def plan(job: StepsJob) -> Phase:
    planning = _take_written(job) if job.run.start.written_plan else _propose(job, None, [])
    planned, _ = yield from both(planning, job.checks.start())
    return [planned]


def _take_written(job: StepsJob) -> Flow[Planned]:
    run, written = job.run, written_plan.read(job.run.start.written_plan)
    value = plan_file.as_plan(run, written, (yield from plans.checks_for(run, written)))
    return (yield from _shown(job, Planned((yield from _as_report(run, value)), agreed=not run.settings.confirm)))


def _as_report(run: Run, value: Plan) -> Flow[Report[Plan]]:
    return run.report(Plan, value, msgspec.yaml.encode(value).decode(), run.relative(plans.SAVED))


def _shown(job: StepsJob, planned: Planned) -> Flow[Planned]:
    yield from job.run.show("notices/plan.md", job=job.after(planned))
    return planned


def confirm(job: StepsJob, proposal: Planned) -> Phase:
    run, report = job.run, proposal.report
    wish = (yield from plans.wish(run, "plan", "scope", cuts=cuts)) if (cuts := report.value.left_out) else ""
    if run.settings.confirm and not wish:

        def read(text: str) -> Plan:
            written = written_plan.read(text)
            edited = plan_file.as_plan(run, written, report.value.checks if written.checks is None else written.checks)
            return replace(report.value, goal=edited.goal, checks=edited.checks, steps=edited.steps)

        steps = [(it.name, it.description, it.files) for it in report.value.steps]
        text = plan_file.as_text(run, report.value)
        wish, edited = yield from plans.review(run, text, read, steps=steps, checks=job.commands, doubts=())
        if edited:
            report = yield from _as_report(run, read(edited))
            proposal = yield from _shown(job, replace(proposal, report=report, is_edited=True))
    if wish:
        return [(yield from _propose(job, report, [*proposal.wishes, wish]))]
    return [replace(proposal, agreed=True)]


def shelve(job: StepsJob, planned: Planned) -> Phase:
    return [Shelved((yield from plans.keep_for_later(job.run, plan_file.as_text(job.run, planned.report.value))))]


def _propose(job: StepsJob, previous: Report[Plan] | None, wishes: list[str]) -> Flow[Planned]:
    run, earlier = job.run, job.latest(Planned)
    answers = earlier.answers if earlier else []
    while True:
        report = yield from consult(
            run,
            STEP_PLANNER,
            "plan/step-planner",
            _("Plan the steps"),
            previous=previous,
            wishes=wishes,
            answers=answers,
        )
        if not (question := report.value.question):
            break
        answers = [*answers, (question, (yield from plans.answer_planner(run, question)))]
    agreed = not (run.settings.confirm or report.value.left_out)
    return (yield from _shown(job, Planned(report, agreed, wishes, answers)))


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
            _("Resolve the conflict in step {number}").format(number=step.number),
            validate=lambda reply: step_problems(reply.steps, first),
            job=job,
            conflict=conflict,
            first=first,
            wishes=wishes,
        )
        wish = yield from plans.wish(run, step.scope, "remedy", conflict=conflict, proposal=proposal.value, first=first)
        if not wish:
            break
        wishes = [*wishes, wish]
    # Whatever its unfinished neighbours built becomes part of the next step too, so that someone judges it.
    elsewhere = [change for change in conflict.work.elsewhere if change.path in job.steps_that_changed]
    steps = [Step(number, new) for number, new in enumerate(proposal.value.steps, first)]
    replanned = Replanned(steps, replace(conflict.work, elsewhere=elsewhere))
    yield from run.show("notices/plan.md", job=job.after(replanned))
    return [replanned]
