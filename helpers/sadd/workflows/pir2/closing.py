"""Steps 9 to 13: explain the change, learn from the run, and tidy up."""

from sadd.engine.records import WATCHED
from sadd.engine.requests import Flow, both
from sadd.workflows.common.agents import consult
from sadd.workflows.common.watching import look
from sadd.workflows.pir2 import cast, handing_off, records
from sadd.workflows.pir2.actors import SHARDS, UNITS
from sadd.workflows.pir2.logs import write_logs
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro import learning
from sadd.workflows.retro.learning import Outcome

SCOPE = "close"
_EXPERIMENTS = {
    SHARDS: "pir2-implementer-shards-and-review-fix-shards",
    UNITS: "pir2-implementer-sequential-units",
}


def close(job: Pir2Job) -> Flow[None]:
    run = job.run
    job.enter("Retrospect")
    outcome = Outcome(
        verdict="PASS" if job.outcome == "passed" else "FAIL",
        inner=job.inner_total,
        outer=job.outer_loops,
        replans=job.replan_count,
        phantoms=sum(work.phantom_retries for work in job.rounds),
        strategy_changed=bool(job.strategy_changes),
        experiments=sorted({_EXPERIMENTS[work.actor] for work in job.rounds if work.actor in _EXPERIMENTS}),
        plan=job.plan,
        failures=job.failures,
    )
    walkthrough, job.retrospective = yield from both(
        consult(
            run, cast.WALKTHROUGH, f"{SCOPE}/walkthrough", "Walk through the change", file="walkthrough.md", job=job
        ),
        learning.retrospect(run, run.root, run.memory, outcome),
    )
    job.walkthrough = walkthrough.value
    yield from look(run, SCOPE, WATCHED)
    yield from records.write_plan_record(job, job.outcome)
    yield from run.fact(f"{SCOPE}/logs", lambda: write_logs(job))
    job.advice, job.proposals = yield from learning.learn(run, run.root, run.memory, outcome, job.retrospective)
    yield from handing_off.finish_handoff(job)
    yield from records.tick(job, "9", "10", "11", "11.5", "12", "13")
    yield from records.count_steps_left(job)
    job.enter("")
