"""Step 7: every reviewer at once, and fixes until they agree."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from sadd.engine.records import Judgement
from sadd.engine.requests import Flow, together
from sadd.replies.pir2 import Review
from sadd.rules.division import fix_groups
from sadd.workflows.common.agents import Report, consult
from sadd.workflows.common.watching import went_stale
from sadd.workflows.common.weakened import weakened_tests
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.exploring import with_explorer
from sadd.workflows.pir2.implementing import implement
from sadd.workflows.pir2.records import tick
from sadd.workflows.pir2.refactoring import offer_refactorings
from sadd.workflows.pir2.state import Part, Pir2Job

SCOPE = "review"
MOST_INNER_LOOPS = 3


def review_and_fix(job: Pir2Job) -> Flow[None]:
    while True:
        passed = yield from review_round(job)
        yield from tick(job, "7")
        if not passed:
            job.inner_loops += 1
            job.inner_total += 1
            if job.inner_loops >= MOST_INNER_LOOPS:
                break
            yield from implement(job, (yield from _divide_fixes(job)))
        elif job.refactor or not (yield from offer_refactorings(job)):
            break
    if "7.5" not in job.ticked:
        yield from tick(job, "7.5", skipped="" if job.refactor else "the review did not pass")


def review_round(job: Pir2Job) -> Flow[bool]:
    run = job.run
    job.enter("Review")
    for tries in count(1):
        job.review_index += 1
        weakened = yield from weakened_tests(job.checks, SCOPE)
        yield from run.show(SCOPE, "notices/reviewers.md", job=job)
        reports = yield from together(*(_reviewer(job, name, weakened) for name in job.reviewers))
        judged = run.now
        stale = yield from went_stale(run, SCOPE, run.paths, tries)
        for name, report in zip(job.reviewers, reports, strict=True):
            judgement = Judgement(
                subject=f"Review: {name}",
                role="reviewer",
                snapshot=judged.id,
                passed=report.value.passed,
                stale=stale,
                summary=report.value.checked,
                findings=[(finding.severity, finding.text) for finding in report.value.findings],
            )
            yield from run.record("judgement", SCOPE, judgement)
        if not stale:
            break
    job.reviews, job.reviewed = dict(zip(job.reviewers, reports, strict=True)), judged
    failing = [report for report in reports if not report.value.passed]
    job.failures += failing
    job.review_passed = not failing
    if failing:
        yield from run.show(SCOPE, "notices/findings.md", job=job)
    return not failing


def _reviewer(job: Pir2Job, name: str, weakened: Sequence[tuple[str, str]]) -> Flow[Report[Review]]:
    launch = partial(
        consult,
        job.run,
        cast.REVIEWER,
        f"{SCOPE}/{name}",
        f"Review: {name}",
        file=f"review-{job.review_index:02}-{name}.md",
        job=job,
        name=name,
        weakened=weakened,
    )
    return with_explorer(job, f"{SCOPE}/for-{name}", launch)


def _divide_fixes(job: Pir2Job) -> Flow[list[Part]]:
    failing = [report for report in job.reviews.values() if not report.value.passed]
    groups = fix_groups([report.value.findings for report in failing])
    parts = [
        Part(
            name=f"fix-{number}",
            allowed=paths,
            forbidden=[path for _, others in groups if others is not paths for path in others],
            fixing=[failing[position] for position in members],
        )
        for number, (members, paths) in enumerate(groups, 1)
    ]
    if parts:
        label = "Check that the fixes are independent"
        check = yield from consult(job.run, cast.SPLIT_CHECKER, f"{SCOPE}/checker", label, job=job, parts=parts)
        if check.value.independent:
            return parts
    return [Part(fixing=[*failing])]
