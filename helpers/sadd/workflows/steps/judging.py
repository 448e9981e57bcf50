"""A step's rubric, its judge, and the verdict that code draws from the judge's findings."""

from collections.abc import Sequence
from itertools import count

from sadd import templates
from sadd.engine.records import Checked, Judgement
from sadd.engine.requests import Flow
from sadd.replies.steps import Answered, Findings, Issue, Item, key_of
from sadd.rules import scoring
from sadd.workflows.common.agents import consult
from sadd.workflows.common.watching import went_stale
from sadd.workflows.common.weakened import weakened_tests
from sadd.workflows.steps import cast
from sadd.workflows.steps.signals import ask_about, heed
from sadd.workflows.steps.state import REPORTS, StepsJob
from sadd.workflows.steps.step import Attempt, Step


def specify(job: StepsJob, step: Step) -> Flow[None]:
    label = f"Meta-judge {job.title(step)}"
    while True:
        step.rubric = yield from consult(
            job.run, cast.META_JUDGE, f"{step.scope}/meta-judge", label, job=job, step=step
        )
        if not (question := step.rubric.value.question):
            step.specification = step.rubric.path
            return
        step.answers.append((question, (yield from ask_about(job, step, question))))


def assess(job: StepsJob, step: Step) -> Flow[Attempt]:
    run, tries = job.run, count(1)
    while True:
        step.activity = "checking"
        checks = yield from job.checks.measure(step.work.subject, step.scope)
        broken = job.checks.blocking
        if broken and not step.plan.breaks_checks:
            issues = [Issue("High", f"The check `{check.command}` newly fails.") for check in broken]
            return Attempt(passed=False, issues=issues, broken=broken)
        findings = yield from judge(job, step, checks)
        while (yield from heed(job, step, findings)):
            findings = yield from judge(job, step, checks)
        snapshot = run.now.id
        stale = yield from went_stale(run, step.scope, step.work.paths, next(tries))
        attempt = yield from decide(job, step, findings, snapshot, stale=stale)
        if not stale:
            return attempt


def judge(job: StepsJob, step: Step, checks: Sequence[Checked]) -> Flow[Findings]:
    step.activity = "judging"
    weakened = yield from weakened_tests(job.checks, step.scope, step.work)
    report = yield from consult(
        job.run,
        cast.JUDGE,
        f"{step.scope}/judge",
        f"Judge {job.title(step)}",
        validate=lambda findings: findings.departures(step.rubric.value),
        job=job,
        step=step,
        checks=checks,
        weakened=weakened,
    )
    return report.value


def decide(job: StepsJob, step: Step, findings: Findings, snapshot: str, *, stale: bool = False) -> Flow[Attempt]:
    run, rubric = job.run, step.rubric.value
    score = scoring.score(rubric, findings)
    passed = scoring.passes(score, findings.issues, strict=run.settings.strict)
    attempt = Attempt(
        passed, findings.issues, scoring.shown(score), scoring.unmet(rubric.checklist, findings), findings
    )
    scores = [(it.name, f"{it.score}/5" if it.score else "N/A", it.evidence) for it in findings.rubric_scores]
    judgement = Judgement(
        subject=step.work.subject,
        role="judge",
        snapshot=snapshot,
        passed=passed,
        score=attempt.score,
        stale=stale,
        summary=findings.summary,
        criteria=criteria_rows(rubric.checklist, findings) + scores,
        findings=issue_rows(findings.issues),
    )
    yield from run.record("judgement", step.scope, judgement)
    if not stale:

        def report() -> str:
            return templates.render("notes/judgement.md", it=judgement, improvements=findings.improvements)

        number = len(step.attempts) + 1 + job.replaced_attempts[step.number]
        attempt.report = yield from run.publish(f"{REPORTS}/{job.name}-{step.scope}-attempt-{number}.md", report)
        yield from run.publish(f"{REPORTS}/{job.name}-{step.scope}-{run.day}.md", report)
        if not passed:
            yield from run.show(step.scope, "notices/failed.md", step=step, attempt=attempt)
    return attempt


def criteria_rows(checklist: Sequence[Item], findings: Answered) -> list[tuple[str, str, str]]:
    given = {key_of(result.id): result for result in findings.checklist_results}
    results = ((item, given[key_of(item.id)]) for item in checklist)
    return [
        (f"{item.id} ({item.importance}) {item.question}", result.answer, result.evidence) for item, result in results
    ]


def issue_rows(issues: Sequence[Issue]) -> list[tuple[str, str]]:
    return [
        (issue.priority, " — ".join(filter(None, (issue.description, issue.evidence, issue.suggestion))))
        for issue in issues
    ]
