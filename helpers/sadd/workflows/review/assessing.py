"""Free evidence first, and then the judge, with any reviewers beside it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.records import Judgement
from sadd.engine.requests import Flow, together
from sadd.engine.run import Report
from sadd.messages import _
from sadd.replies.pir2 import Review
from sadd.replies.steps import Findings, Issue, Rubric
from sadd.roles import AGENTS, Role
from sadd.snapshots.committed import left_out
from sadd.terms import term
from sadd.workflows.common import grading, reviewers
from sadd.workflows.common.asking import consult
from sadd.workflows.common.job import Phase
from sadd.workflows.common.new_tests import prove
from sadd.workflows.common.standard_rubric import standard_rubric
from sadd.workflows.common.watching import Judged
from sadd.workflows.common.work import Work
from sadd.workflows.review.change import SCOPE, SUBJECT, dropped_checks
from sadd.workflows.review.state import Assessed, Opened, ReviewJob

JUDGE = Role(AGENTS["judge"], "review/judge", Findings)
REVIEWER = Role(AGENTS["reviewer"], "review/reviewer", Review)


def assess(job: ReviewJob) -> Phase:
    work = yield from job.watch.extend(job.every(Opened)[-1].work, SCOPE)
    judged = yield from job.watch.judge(work, SCOPE, partial(_check_and_judge, job))
    run, base = job.run, job.run.settings.base
    unseen = yield from run.fact("left out", lambda: left_out(run.root, base), list[str])
    dropped = yield from run.fact("dropped checks", lambda: dropped_checks(run.root, base, job.commands), list[str])
    return [Assessed(judged.work, list(judged.judgements), judged.notes, unseen, dropped)]


def _check_and_judge(job: ReviewJob, work: Work) -> Flow[Judged[Work, None]]:
    run = job.run
    work = yield from job.checks.bring_up_to_date(work, SUBJECT, SCOPE)
    if job.checks.failing or not work.changes:
        return Judged(work, None)
    yield from job.checks.confirm_excuses(work, SCOPE)
    tests = yield from prove(job, work, SUBJECT, SCOPE)
    shown = {"job": job, "tests": tests, "weakened": (yield from job.checks.weakened(SUBJECT, work))}
    notes = yield from run.count_notes(SCOPE)
    judges = [] if run.settings.no_judge else [_judge(job, work, shown)]
    judges += [_review(job, work, name, shown) for name in run.settings.reviewers or ()]
    return Judged(work, None, (yield from together(*judges)), notes)


def _judge(job: ReviewJob, work: Work, shown: dict[str, Any]) -> Flow[Judgement]:
    rubric = yield from standard_rubric(job.run)

    def launch(unreproduced: Sequence[Issue]) -> Flow[Report[Findings]]:
        return consult(
            job.run,
            JUDGE,
            f"{SCOPE}/judge",
            _("Judge the change"),
            copy=BaselineCopy(job.run, work),
            validate=partial(_judge_s_problems, rubric.value),
            work=work,
            rubric=rubric.value,
            unreproduced=unreproduced,
            **shown,
        )

    return (yield from grading.grade(job, work, rubric.value, (yield from launch(())), launch)).judgement


def _judge_s_problems(rubric: Rubric, findings: Findings) -> Iterator[str]:
    if findings.is_request():
        yield _("Nobody can answer a question in a review. Look it up yourself, and give the full report.")
        return
    yield from grading.problems(rubric, findings)
    for issue in findings.issues:
        if issue.is_defect and not (issue.probe or issue.evidence):
            yield _("Show this issue with a `probe`, or else with `evidence`: {issue}").format(issue=issue.description)


def _review(job: ReviewJob, work: Work, name: str, shown: dict[str, Any]) -> Flow[Judgement]:
    label, ticket = term(f"Review: {name}"), f"{SCOPE}/{name}"
    report = yield from consult(
        job.run, REVIEWER, ticket, label, validate=_reviewer_s_problems, work=work, name=name, **shown
    )
    return reviewers.judgement_of(name, report.value, work)


def _reviewer_s_problems(review: Review) -> Iterator[str]:
    if review.is_request():
        yield _("Nobody can answer a question in a review. Look it up yourself, and give the full report.")
    yield from reviewers.unsupported(review)
