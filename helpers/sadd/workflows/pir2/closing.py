"""Steps 9 to 13: explain the change, learn from the run, and tidy up."""

from collections import Counter

from sadd.engine.records import WATCHED
from sadd.engine.requests import Flow, both
from sadd.text import line
from sadd.workflows.common.agents import consult
from sadd.workflows.common.watching import look
from sadd.workflows.pir2 import cast, records
from sadd.workflows.pir2.actors import SHARDS, UNITS
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro import learning
from sadd.workflows.retro.learning import Outcome
from sadd.workspace import files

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
    )
    walkthrough, job.retrospective = yield from both(
        consult(
            run, cast.WALKTHROUGH, f"{SCOPE}/walkthrough", "Walk through the change", file="walkthrough.md", job=job
        ),
        learning.retrospect(run, run.root, run.memory, outcome, job),
    )
    job.walkthrough = walkthrough.value
    yield from look(run, SCOPE, WATCHED)
    yield from records.write_plan_record(job, job.outcome)
    yield from run.fact(f"{SCOPE}/logs", lambda: _write_logs(job))
    job.advice, job.proposals = yield from learning.learn(run, run.root, run.memory, outcome, job.retrospective)
    yield from records.finish_handoff(job)
    yield from records.tick(job, "9", "10", "11", "11.5", "12", "13")
    yield from records.count_steps_left(job)
    job.enter("")


def _write_logs(job: Pir2Job) -> None:
    run, task = job.run, line(job.run.task, 120)
    models: dict[str, Counter[str]] = {}
    for call in run.ledger.calls:
        models.setdefault(call.offer.role, Counter())[call.offer.model] += not call.reply.continued

    def used(role: str) -> str:
        counted = role in ("explorer", "reviewer")
        names = (f"{model}×{times}" if counted else model for model, times in models.get(role, {}).items())
        return f"{role}={'+'.join(names) or 'none'}"

    lesson = line(job.walkthrough.lesson if job.walkthrough else "", 300) or "no lesson"
    cast = ", ".join(map(used, ("explorer", "planner", "implementer", "reviewer", "tester", "retrospector")))
    counters = f"REPLAN={job.replan_count} / INNER_LOOP={job.inner_total} / OUTER_LOOP={job.outer_loops}"
    files.append_once(
        run.memory / learning.SKILL_LOG, f"## {task} — {lesson}\n{learning.MODELS} {cast} / {counters}\n", run.id
    )

    lessons = {
        "planner": [job.plan.value.lesson],
        "implementer": [report.value.lesson for report in job.implementations],
        "reviewer": [
            f"{name} VERDICT: {'PASS' if it.value.passed else 'FAIL'} {it.value.lesson}"
            for name, it in job.reviews.items()
        ],
        "tester": [f"VERDICT: {it.value.verdict} {it.value.lesson}" for it in job.tests],
    }
    for role, said in lessons.items():
        if text := "".join(f"- {run.day} {task}: {line(one, 300)}\n" for one in said if one):
            files.append_once(run.memory / f"pir_{role}_log.md", text, run.id)
