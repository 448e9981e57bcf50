"""The whole of /pir2."""

from sadd.engine.records import Ending
from sadd.engine.requests import Flow, both
from sadd.workflows.common.job import Workflow
from sadd.workflows.pir2 import (
    brainstorm,
    closing,
    exploring,
    implementing,
    opening,
    planning,
    records,
    reviewing,
    testing,
)
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro.proposals import offer_and_tell


def pir2(job: Pir2Job) -> Flow[Ending]:
    # Checks that are known already need not wait for the plan.
    yield from both(prepare(job), job.checks.learn(job.checks.commands))
    yield from job.checks.learn(job.checks.commands)  # Now with those that the plan added.
    yield from implementing.build(job)
    while True:
        yield from reviewing.review_and_fix(job)
        if (yield from testing.test(job)) or not (yield from testing.may_go_on(job)):
            break
        yield from implementing.fix_test_failure(job)
    yield from closing.close(job)
    return job.outcome


def prepare(job: Pir2Job) -> Flow[None]:
    yield from opening.open_run(job)
    triage = yield from exploring.triage(job)
    yield from exploring.survey(job, triage)
    if triage.brainstorm and job.mode != "resume" and (yield from brainstorm.discuss(job)):
        yield from exploring.explore_design(job)
    yield from planning.agree_plan(job)


WORKFLOW = Workflow(
    Pir2Job,
    pir2,
    usage="<task> [--reviewers=a,b] [--all-reviewers] [--actor main] [--skip-tester] [--check COMMAND] [--budget USD]",
    flags=("reviewers", "all-reviewers", "actor", "skip-tester", "model", "check", "budget"),
    on_abort=records.note_abort,
    afterwards=lambda job: offer_and_tell(job.run, job.proposals),
)
