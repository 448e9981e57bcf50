"""One step, from its baseline to a pass or the user's decision."""

from collections.abc import Sequence
from functools import partial

import msgspec

from sadd import templates
from sadd.engine.requests import Flow, both
from sadd.replies.steps import Handoff, Issue
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.watching import baseline, look
from sadd.workflows.common.work import Work, verify
from sadd.workflows.steps import cast
from sadd.workflows.steps.judging import assess, specify
from sadd.workflows.steps.signals import heed
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Attempt, Step


def begin(job: StepsJob, steps: Sequence[Step]) -> Flow[None]:
    for step in steps:
        step.status = "RUNNING"
        step.work = Work(job.run, step.scope, f"Step {step.number}", (yield from baseline(job.run, step.scope)))
    if job.inherited:
        work, job.inherited = job.inherited, None
        steps[0].work.baseline, steps[0].work.elsewhere = work.baseline, work.elsewhere
        steps[0].work.declared = work.declared


def draft(job: StepsJob, step: Step) -> Flow[None]:
    """The meta-judge writes the rubric while the implementer builds."""
    yield from both(specify(job, step), _launch(job, step))


def implement(job: StepsJob, step: Step, **why: object) -> Flow[None]:
    yield from _launch(job, step, **why)
    yield from receive(job, step, **why)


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


def receive(job: StepsJob, step: Step, **why: object) -> Flow[None]:
    yield from look(job.run, step.scope)
    if (yield from heed(job, step, step.handoff.value)):
        yield from implement(job, step, **why)


def settle(job: StepsJob, step: Step, *, judged: bool = False) -> Flow[None]:
    """Judge and rework the step until it passes or the user skips it."""
    if not judged:
        yield from _attempt(job, step)
    while not step.attempts[-1].passed:
        if not (yield from _retry(job, step)) and not (yield from _escalate(job, step)):
            job.tolerated.update(check.command for check in newly_red(job.checks.latest))
            break
        yield from _attempt(job, step)
    step.status = "PASS" if step.attempts[-1].passed else "SKIPPED"
    step.changes = step.work.changes
    job.checks.keep_green()
    yield from job.run.save("steps.md", lambda: templates.render("notes/steps.md", job=job))


def _attempt(job: StepsJob, step: Step) -> Flow[None]:
    """Free evidence comes before a paid judge."""
    yield from verify(step.work, [step.handoff.value], partial(_restate, job, step))
    step.attempts.append((yield from assess(job, step)))


def _restate(job: StepsJob, step: Step, correction: str) -> Flow[list[Handoff]]:
    yield from implement(job, step, phantom=step.work, correction=correction)
    return [step.handoff.value]


def _retry(job: StepsJob, step: Step) -> Flow[bool]:
    """Whether there is new work to judge."""
    if step.spent >= job.run.settings.max_retries:
        return False
    before = job.run.now
    step.retries += 1
    step.spent += 1
    yield from implement(job, step, fixing=step.attempts[-1])
    if job.run.timeline.between(before, job.run.now):
        return True
    # Ignored files are in no snapshot, so only the completion check can tell that one was edited.
    retry = Work(job.run, step.scope, step.work.subject, before)
    idle = yield from job.run.fact(f"{step.scope}/idle", lambda: retry.compare([step.handoff.value]).idle)
    if not idle and not step.handoff.value.no_op:
        return True
    step.attempts.append(Attempt(passed=False, issues=[Issue("High", "The retry changed nothing.")]))
    return False


def _escalate(job: StepsJob, step: Step) -> Flow[bool]:
    """Whether there is new work to judge. If not, the user has skipped the step."""
    run = job.run
    dependants = [later.number for later in job.steps if step.number in later.plan.depends_on]
    without = ["skip"] if step.plan.critical else []
    step.status, words = "FAILED", ""
    while not words:
        answer = yield from ask(run, step.scope, "escalation", without=without, step=step, dependants=dependants)
        if answer.choice == "skip":
            if dependants:
                yield from run.show(step.scope, "notices/skipped.md", step=step, dependants=dependants)
            return False
        words = yield from words_for(run, step.scope, answer)

    step.status = "RUNNING"
    step.retries += 1
    if answer.choice == "guidance":
        step.guidance.append(words)
        step.spent = max(step.spent, run.settings.max_retries)
        last = next((attempt for attempt in reversed(step.attempts) if attempt.score or attempt.broken), None)
        yield from implement(job, step, fixing=last)
    else:
        step.plan = msgspec.structs.replace(step.plan, description=words, output="", verification="")
        step.spent = 0
        yield from draft(job, step)
        yield from receive(job, step)
    return True
