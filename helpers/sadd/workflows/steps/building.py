"""A step's own work: its baseline, its rubric, and each launch of its implementer."""

from collections.abc import Sequence

from msgspec.structs import replace

from sadd import templates
from sadd.engine.requests import Flow, both
from sadd.engine.run import Report
from sadd.messages import _
from sadd.replies.steps import Handoff, Issue, Rubric
from sadd.roles import AGENTS, Role
from sadd.workflows.common.asking import consult
from sadd.workflows.common.job import Phase
from sadd.workflows.common.passing import outdated_verdicts
from sadd.workflows.common.standard_rubric import standard_rubric
from sadd.workflows.common.work import Restated, Work, begin_work, compare_claims, verify
from sadd.workflows.steps import quick
from sadd.workflows.steps.outcomes import Attempt, Begun, Build, Step
from sadd.workflows.steps.signals import answer_request, ask_user
from sadd.workflows.steps.state import StepsJob

META_JUDGE = Role(AGENTS["meta-judge"], "steps/specify", Rubric)


def begin(job: StepsJob, steps: Sequence[Step]) -> Phase:
    if job.finished and (
        outdated := (yield from outdated_verdicts(job, (yield from job.watch.whole_run(steps[0].scope))))
    ):
        return [outdated]
    yield from list_finished_steps(job)
    begun = []
    for step in steps:
        work = yield from begin_work(job, f"Step {step.number}", step.scope, mark=step.scope)
        if earlier := job.inherited:
            work = replace(work, since=earlier.since, elsewhere=earlier.elsewhere, completion=earlier.completion)
        begun.append(Begun(replace(step, beside=[other.plan.name for other in steps if other is not step]), work))
    return begun


def list_finished_steps(job: StepsJob) -> Flow[None]:
    """Briefs point to this list once they have no room for the oldest steps."""
    if job.finished:
        yield from job.run.save("steps.md", lambda: templates.render("notes/steps.md", job=job))


def draft_alone(job: StepsJob, begun: Begun) -> Phase:
    build = yield from take_handoff(job, (yield from draft(job, begun)))
    return quick.outcomes_of_draft(job, build) if isinstance(job, quick.QuickJob) else [build]


def draft(job: StepsJob, begun: Begun) -> Flow[Build]:
    """The meta-judge writes the rubric while the implementer builds."""
    step, work = begun.step, begun.work
    notes = yield from job.run.count_notes(step.scope)
    (step, rubric), handoff = yield from both(specify(job, step, work), _launch(job, step, work))
    earlier = job.builds.get(step.number)
    return Build(step, work, rubric, handoff, "built", earlier.attempts if earlier else [], notes=notes)


def update_rubric(job: StepsJob, build: Build) -> Flow[Build]:
    """A note changes the requirements, so the step gets a new rubric and fresh retries."""
    while (notes := (yield from job.run.count_notes(build.step.scope))) > build.notes:
        step, rubric = yield from specify(job, replace(build.step, spent=0), build.work)
        build = replace(build, step=step, rubric=rubric, notes=notes)
    return build


def specify(job: StepsJob, step: Step, work: Work) -> Flow[tuple[Step, Report[Rubric]]]:
    if job.run.settings.quick:
        return step, (yield from standard_rubric(job.run))
    label = _("Meta-judge {step}").format(step=job.title(step))
    while True:
        rubric = yield from consult(
            job.run, META_JUDGE, f"{step.scope}/meta-judge", label, job=job, step=step, work=work
        )
        if not rubric.value.question:
            return step, rubric
        step = yield from ask_user(job, step, rubric.value.question)


def _launch(job: StepsJob, step: Step, work: Work, *, continues: bool = False, **why: object) -> Flow[Report[Handoff]]:
    report = yield from consult(
        job.run,
        job.implementer,
        f"{step.scope}/implementer",
        job.title(step),
        model=job.model(step),
        specialist=job.specialist(step),
        cwd=job.run.cwd_in(work.tree),
        validate=quick.problems,
        expects=step.plan.files,
        continues=continues,
        job=job,
        step=step,
        work=work,
        why=why,
    )
    return (yield from quick.as_handoff(job.run, report))


def implement(job: StepsJob, build: Build, **why: object) -> Flow[Build]:
    """The same agent makes the first retry, and adds tests. A later retry gets fresh eyes."""
    is_first_retry = build.stage == "retrying" and build.step.spent == 1 and not build.step.beside
    continues = is_first_retry or build.stage == "weak tests"
    handoff = yield from _launch(job, build.step, build.work, continues=continues, **why)
    return (yield from take_handoff(job, replace(build, handoff=handoff), **why))


def take_handoff(job: StepsJob, build: Build, **why: object) -> Flow[Build]:
    """See what the implementer did. If it stopped to ask for something, answer it and have it go on."""
    build = replace(build, work=(yield from job.watch.extend(build.work, build.step.scope)), stage="built")
    if not build.handoff.value.is_request():
        return build
    step = yield from answer_request(job, build.step, build.work, build.handoff.value)
    return (yield from implement(job, replace(build, step=step), **why))


def verify_claims(job: StepsJob, build: Build) -> Flow[Build]:
    def restate(work: Work, correction: str) -> Flow[Restated]:
        nonlocal build
        build = yield from implement(job, replace(build, work=work), phantom=work, correction=correction)
        return Restated(build.work, [build.handoff.value])

    work = yield from verify(job, build.work, [build.handoff.value], restate)
    return replace(build, work=work)


def rework(job: StepsJob, failed: Build) -> Phase:
    """A retry that changes nothing goes to the user at once, unless a note has changed what is asked."""
    last = next((attempt for attempt in reversed(failed.attempts) if attempt.score or attempt.broken), None)
    if failed.attempts and (not last or last.passed):
        last = failed.attempts[-1]
    build = yield from implement(job, failed, fixing=last)
    retry, handoff = build.work.after(failed.work), build.handoff.value
    if failed.stage == "guided" or retry.changes or (yield from job.run.count_notes(build.step.scope)) > build.notes:
        return [build]
    # Ignored files are in no snapshot, so only the completion check can tell that one was edited.
    is_idle = yield from job.run.fact("is the retry idle", lambda: compare_claims(job.run, retry, [handoff]).idle)
    if not is_idle and not handoff.no_op:
        return [build]
    nothing = Attempt(passed=False, issues=[Issue("High", _("The retry changed nothing."))])
    return [replace(build, stage="stuck", attempts=[*build.attempts, nothing])]
