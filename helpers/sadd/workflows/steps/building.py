"""A step's own work: its baseline, its implementer, the check of its claims, and its end."""

from collections.abc import Sequence
from functools import partial

from sadd import templates
from sadd.engine.requests import Flow, both
from sadd.replies.steps import Handoff
from sadd.workflows.common.agents import consult
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.watching import baseline, look
from sadd.workflows.common.work import Work, verify
from sadd.workflows.steps import cast
from sadd.workflows.steps.judging import specify
from sadd.workflows.steps.signals import heed
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Step


def begin(job: StepsJob, steps: Sequence[Step]) -> Flow[None]:
    for step in steps:
        step.status = "RUNNING"
        step.work = Work(job.run, step.scope, f"Step {step.number}", (yield from baseline(job.run, step.scope)))
    if job.inherited:
        work, job.inherited = job.inherited, None
        steps[0].work.baseline, steps[0].work.elsewhere = work.baseline, work.elsewhere
        steps[0].work.declared = work.declared


def draft(job: StepsJob, step: Step) -> Flow[None]:
    yield from both(specify(job, step), _launch(job, step))


def implement(job: StepsJob, step: Step, **why: object) -> Flow[None]:
    yield from _launch(job, step, **why)
    yield from heed_implementer(job, step, **why)


def _launch(job: StepsJob, step: Step, **why: object) -> Flow[None]:
    step.activity = "building"
    step.handoff = yield from consult(
        job.run,
        cast.IMPLEMENTER,
        f"{step.scope}/implementer",
        job.title(step),
        model=step.model,
        specialist=step.specialist,
        expects=step.plan.files,
        job=job,
        step=step,
        why=why,
    )


def heed_implementer(job: StepsJob, step: Step, **why: object) -> Flow[None]:
    """Look at what it did. If it stopped to ask for something, answer it and have it go on."""
    yield from look(job.run, step.scope)
    if (yield from heed(job, step, step.handoff.value)):
        yield from implement(job, step, **why)


def verify_claims(job: StepsJob, step: Step) -> Flow[None]:
    return verify(step.work, [step.handoff.value], partial(_restate, job, step))


def conclude(job: StepsJob, step: Step) -> Flow[None]:
    """The step has passed, or else the user has skipped it."""
    step.status, step.changes = "PASS" if step.attempts[-1].passed else "SKIPPED", step.work.changes
    if step.status == "SKIPPED":
        job.checks.tolerated.update(check.command for check in newly_red(job.checks.latest))
    job.checks.keep_green()
    yield from job.run.save("steps.md", lambda: templates.render("notes/steps.md", job=job))


def _restate(job: StepsJob, step: Step, correction: str) -> Flow[list[Handoff]]:
    yield from implement(job, step, phantom=step.work, correction=correction)
    return [step.handoff.value]
