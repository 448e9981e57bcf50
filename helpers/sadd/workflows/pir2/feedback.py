"""Step 5.8: the check of the plan against the user's recent feedback."""

import time
from pathlib import Path

from sadd import templates
from sadd.engine.requests import Flow
from sadd.replies.pir2 import FeedbackConflict
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.records import tick
from sadd.workflows.pir2.state import Pir2Job

NEWEST_FEEDBACK = 5
FEEDBACK_DAYS = 14


def feedback_gate(job: Pir2Job) -> Flow[str]:
    run = job.run
    names = yield from run.fact("plan/feedback", lambda: _recent_feedback(run.memory))
    conflicts: list[FeedbackConflict] = []
    if names:
        label = "Check the plan against feedback"
        report = yield from consult(run, cast.FEEDBACK_CHECKER, "plan/checker", label, job=job, names=names)
        conflicts = report.value.conflicts
    yield from run.save(
        "feedback-conflict.md",
        lambda: templates.render("notes/feedback.md", names=names, conflicts=conflicts, days=FEEDBACK_DAYS),
    )
    yield from tick(job, "5.8", skipped="" if names else "no recent feedback")
    if not conflicts:
        return ""
    answer = yield from ask(run, "plan", "feedback", conflicts=conflicts)
    clashes = "; ".join(f"{conflict.line} ({conflict.remedy})" for conflict in conflicts)
    if answer.choice == "yes":
        job.rulings.append(f"Set this feedback aside for this run: {clashes} {answer.text}".strip())
        return ""
    job.rulings.append(f"Upheld this feedback: {clashes} {answer.text}".strip())
    return "The plan conflicts with feedback that the user upholds. Plan again so that it is honoured."


def _recent_feedback(memory: Path) -> list[str]:
    dated = sorted(
        ((path.stat().st_mtime, path.name) for path in memory.glob("feedback_*.md") if path.is_file()), reverse=True
    )
    return [name for modified, name in dated[:NEWEST_FEEDBACK] if time.time() - modified <= FEEDBACK_DAYS * 86400]
