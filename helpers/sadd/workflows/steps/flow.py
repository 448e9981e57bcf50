"""The whole of /do-in-steps."""

from sadd.engine.records import Ending
from sadd.engine.requests import Flow
from sadd.workflows.common.job import Workflow
from sadd.workflows.steps.building import begin, conclude, draft, heed_implementer, verify_claims
from sadd.workflows.steps.integration import integrate, plan_repair
from sadd.workflows.steps.judging import assess
from sadd.workflows.steps.parallel import build_together, independent
from sadd.workflows.steps.planning import plan, replan
from sadd.workflows.steps.reworking import escalate, retry
from sadd.workflows.steps.signals import ConflictError
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Step


def do_in_steps(job: StepsJob) -> Flow[Ending]:
    yield from plan(job)
    while True:
        while job.pending:
            steps = independent(job) if job.run.settings.parallel else job.pending[:1]
            try:
                yield from build_in_parallel(job, steps) if len(steps) > 1 else build(job, steps[0])
            except ConflictError as conflict:
                yield from replan(job, conflict)
        if not any(step.status == "PASS" for step in job.steps):
            return "failed"
        if len(job.steps) == 1 or (yield from integrate(job)):
            return "passed"
        if not (yield from plan_repair(job)):
            return "failed"


def build(job: StepsJob, step: Step) -> Flow[None]:
    yield from begin(job, [step])
    yield from draft(job, step)  # The meta-judge writes the rubric while the implementer builds.
    yield from heed_implementer(job, step)
    yield from settle(job, step)


def build_in_parallel(job: StepsJob, steps: list[Step]) -> Flow[None]:
    batch = yield from build_together(job, steps)
    for step in batch.steps:
        yield from batch.catch_up(step)
        yield from settle(job, step)


def settle(job: StepsJob, step: Step) -> Flow[None]:
    """Judge and rework the step until it passes or the user skips it."""
    if not step.attempts:
        yield from attempt(job, step)
    while not step.attempts[-1].passed:
        reworked = (yield from retry(job, step)) or (yield from escalate(job, step))
        if not reworked:
            break
        yield from attempt(job, step)
    yield from conclude(job, step)


def attempt(job: StepsJob, step: Step) -> Flow[None]:
    """Free evidence comes before a paid judge: first the claims, then the project's checks."""
    yield from verify_claims(job, step)
    step.attempts.append((yield from assess(job, step)))


WORKFLOW = Workflow(
    StepsJob,
    do_in_steps,
    usage="<task> [--model M] [--strict] [--confirm] [--parallel] [--check COMMAND] [--budget USD]",
    flags=("model", "strict", "confirm", "parallel", "check", "budget"),
)
