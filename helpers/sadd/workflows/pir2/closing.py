"""Steps 9 to 13: explain the change, learn from the run, and tidy up."""

from collections import Counter

from sadd import files
from sadd.engine.interval import Interval
from sadd.engine.requests import Flow, both
from sadd.messages import _
from sadd.replies.pir2 import Walkthrough
from sadd.roles import AGENTS, Role
from sadd.text import line
from sadd.workflows.common import passing
from sadd.workflows.common.asking import consult
from sadd.workflows.common.job import Outdated, Phase
from sadd.workflows.pir2 import notes
from sadd.workflows.pir2.outcomes import SHARDS, UNITS, Closed, Reflected
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro import learning

WALKTHROUGH = Role(AGENTS["walkthrough"], "pir2/walkthrough", Walkthrough)
SCOPE = "close"
_EXPERIMENTS = {
    SHARDS: "pir2-implementer-shards-and-review-fix-shards",
    UNITS: "pir2-implementer-sequential-units",
}


def reflect(job: Pir2Job) -> Phase:
    run, label = job.run, _("Walk through the change")
    work, outdated = yield from _confirm(job)
    if outdated:
        return [outdated]
    walkthrough, retrospective = yield from both(
        consult(run, WALKTHROUGH, f"{SCOPE}/walkthrough", label, file="walkthrough.md", job=job, work=work),
        learning.retrospect(run, run.home or run.root, run.memory, _tally(job)),
    )
    yield from job.watch.extend(work, SCOPE)
    return [Reflected(walkthrough, retrospective)]


def close(job: Pir2Job, reflected: Reflected) -> Phase:
    run = job.run
    if outdated := (yield from _confirm(job))[1]:
        return [outdated]
    yield from notes.write_plan_record(job, job.ending)
    yield from run.fact("log the run", lambda: _log_run(job, reflected.walkthrough.value.lesson))
    yield from run.fact("log the lessons", lambda: _log_lessons(job))
    advice, proposals = yield from learning.learn(
        run, run.home or run.root, run.memory, _tally(job), reflected.retrospective.value
    )
    handoff = yield from notes.finish_handoff(job)
    yield from notes.tick(job, "9", "10", "11", "11.5", "12", "13")
    return [Closed(advice, proposals, handoff, (yield from notes.count_steps_left(run)))]


def _confirm(job: Pir2Job) -> Flow[tuple[Interval, Outdated | None]]:
    """Nobody is paid to explain a pass, and no record says that there was one, until it is known to hold."""
    return (
        (yield from passing.confirm(job)) if job.ending == "passed" else ((yield from job.watch.whole_run(SCOPE)), None)
    )


def _tally(job: Pir2Job) -> learning.Tally:
    return learning.Tally(
        verdict="PASS" if job.ending == "passed" else "FAIL",
        inner=job.inner_total,
        outer=job.outer_loops,
        replans=job.replan_count,
        phantoms=sum(done.work.phantom_retries for done in job.rounds),
        strategy_changed=job.strategy_changed,
        experiments=sorted({_EXPERIMENTS[done.work.actor] for done in job.rounds if done.work.actor in _EXPERIMENTS}),
        plan=job.plan,
        failures=job.failures,
    )


def _log_run(job: Pir2Job, lesson: str) -> None:
    """Step 10: a few lines in the project's memory folder, for later runs and /retro."""
    run, task = job.run, line(job.run.task, 120)
    models: dict[str, Counter[str]] = {}
    for call in run.ledger.calls:
        models.setdefault(call.offer.role, Counter())[call.model] += not call.reply.continued

    def used(role: str) -> str:
        counted = role in ("explorer", "reviewer")
        names = (f"{model}×{times}" if counted else model for model, times in models.get(role, {}).items())
        return f"{role}={'+'.join(names) or 'none'}"

    lesson = line(lesson, 300) or "no lesson"
    roles = ", ".join(map(used, ("explorer", "planner", "implementer", "reviewer", "tester", "retrospector")))
    counters = f"REPLAN={job.replan_count} / INNER_LOOP={job.inner_total} / OUTER_LOOP={job.outer_loops}"
    files.append_once(
        run.memory / learning.SKILL_LOG, f"## {task} — {lesson}\n{learning.MODELS} {roles} / {counters}\n", run.id
    )


def _log_lessons(job: Pir2Job) -> None:
    run, task = job.run, line(job.run.task, 120)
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
