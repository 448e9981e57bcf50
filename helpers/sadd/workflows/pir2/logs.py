"""Step 10: a few lines about the run in the project's memory folder, for later runs and /retro."""

from collections import Counter

from sadd.text import line
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro import learning
from sadd.workspace import files


def write_logs(job: Pir2Job) -> None:
    task = line(job.run.task, 120)
    _log_run(job, task)
    _log_lessons(job, task)


def _log_run(job: Pir2Job, task: str) -> None:
    run = job.run
    models: dict[str, Counter[str]] = {}
    for call in run.ledger.calls:
        models.setdefault(call.offer.role, Counter())[call.offer.model] += not call.reply.continued

    def used(role: str) -> str:
        counted = role in ("explorer", "reviewer")
        names = (f"{model}×{times}" if counted else model for model, times in models.get(role, {}).items())
        return f"{role}={'+'.join(names) or 'none'}"

    lesson = line(job.walkthrough.lesson if job.walkthrough else "", 300) or "no lesson"
    roles = ", ".join(map(used, ("explorer", "planner", "implementer", "reviewer", "tester", "retrospector")))
    counters = f"REPLAN={job.replan_count} / INNER_LOOP={job.inner_total} / OUTER_LOOP={job.outer_loops}"
    files.append_once(
        run.memory / learning.SKILL_LOG, f"## {task} — {lesson}\n{learning.MODELS} {roles} / {counters}\n", run.id
    )


def _log_lessons(job: Pir2Job, task: str) -> None:
    run = job.run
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
