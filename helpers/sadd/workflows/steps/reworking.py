"""After a failed attempt: a retry while any is left, and then the user's decision."""

import msgspec

from sadd.engine.requests import Flow
from sadd.replies.steps import Issue
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.common.work import Work
from sadd.workflows.steps.building import draft, heed_implementer, implement
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Attempt, Step


def retry(job: StepsJob, step: Step) -> Flow[bool]:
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
    work = Work(job.run, step.scope, step.work.subject, before)
    idle = yield from job.run.fact(f"{step.scope}/idle", lambda: work.compare([step.handoff.value]).idle)
    if not idle and not step.handoff.value.no_op:
        return True
    step.attempts.append(Attempt(passed=False, issues=[Issue("High", "The retry changed nothing.")]))
    return False


def escalate(job: StepsJob, step: Step) -> Flow[bool]:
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
        yield from heed_implementer(job, step)
    return True
