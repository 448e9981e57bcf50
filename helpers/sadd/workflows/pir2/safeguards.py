"""Steps 5.7 and 5.8: the risk matrix, and the check of the plan against the user's recent feedback."""

import time
from pathlib import Path

from sadd import roles, templates
from sadd.engine.requests import Flow
from sadd.replies.pir2 import FeedbackConflict
from sadd.rules import risk
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.records import tick
from sadd.workflows.pir2.state import Pir2Job

NEWEST_FEEDBACK = 5
FEEDBACK_DAYS = 14


def weigh_risk(job: Pir2Job) -> Flow[None]:
    run, plan, before = job.run, job.plan.value, job.risk
    # Once code has changed, a new plan can add flags but not take any away.
    job.risk = risk.derive((before.flags if job.rounds else {}) | plan.flags)
    if plan.reference and not job.review_index and roles.FIDELITY_REVIEWER not in job.reviewers:
        job.reviewers.append(roles.FIDELITY_REVIEWER)

    missing = [name for name in roles.REVIEWERS if name not in job.reviewers and job.risk.destructive]
    job.skip_tester = run.settings.skip_tester
    skips_tester = job.skip_tester and bool(job.risk.flags)
    if missing or skips_tester:
        answer = yield from ask(run, "plan", "risk", job=job, missing=missing, skips_tester=skips_tester)
        if answer.choice == "no":
            job.reviewers += missing
            job.skip_tester = job.skip_tester and not skips_tester

    scope = dict.fromkeys(plan.commands, "plan") | dict.fromkeys(run.settings.checks or (), "configuration")
    if job.risk.golden_check and plan.golden_check:
        scope.setdefault(plan.golden_check.strip("`"), "golden check")
    suite = plan.full_suite.strip("`")
    if job.risk.full_suite and suite and (yield from run.fact("plan/suite", lambda: _names_suite(run.root, suite))):
        scope.setdefault(suite, "full suite")
    job.test_scope, job.checks.commands = scope, list(scope)

    yield from run.save(
        "destructive-change-check.md", lambda: templates.render("notes/risk.md", job=job, meanings=risk.MEANINGS)
    )
    yield from tick(job, "5.7")


def _names_suite(root: Path, command: str) -> bool:
    guides = (root / "CLAUDE.md", root / ".claude" / "CLAUDE.md")
    return any(guide.is_file() and command.encode() in guide.read_bytes() for guide in guides)


def feedback_gate(job: Pir2Job) -> Flow[str]:
    run = job.run
    names = yield from run.fact("plan/feedback", lambda: _recent_feedback(run.memory))
    conflicts: list[FeedbackConflict] = []
    if names:
        label = "Check the plan against feedback"
        report = yield from consult(run, cast.FEEDBACK_CHECKER, "plan/checker", label, job=job, names=names)
        conflicts = report.value.conflicts
    yield from run.save(
        "feedback-conflict.md", lambda: templates.render("notes/feedback.md", names=names, conflicts=conflicts)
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
