"""Step 7: every reviewer at once, fixes until they agree, and then one offer of refactorings."""

from functools import partial

from msgspec.structs import replace

from sadd.engine.interval import Interval
from sadd.engine.records import NewTest
from sadd.engine.requests import Flow, together
from sadd.engine.run import Report
from sadd.messages import _
from sadd.replies.pir2 import Refactoring, Review, SplitCheck
from sadd.roles import AGENTS, Role
from sadd.rules.division import fix_groups
from sadd.rules.language import picked_numbers
from sadd.terms import term
from sadd.workflows.common.asking import ask, consult, words_for
from sadd.workflows.common.checks import Signs
from sadd.workflows.common.job import Phase
from sadd.workflows.common.new_tests import prove
from sadd.workflows.common.reviewers import judgement_of, unsupported
from sadd.workflows.common.watching import Judged
from sadd.workflows.pir2.exploring import with_explorer
from sadd.workflows.pir2.implementing import assign
from sadd.workflows.pir2.notes import tick
from sadd.workflows.pir2.outcomes import Drafted, Part, Refactor, Reviewed, Tested
from sadd.workflows.pir2.state import Pir2Job

REVIEWER = Role(AGENTS["reviewer"], "pir2/review", Review)
REFACTOR_ADVISOR = Role(AGENTS["refactor-advisor"], "pir2/refactor", Refactoring)
SPLIT_CHECKER = Role(AGENTS["checker"], "pir2/check-split", SplitCheck)
SCOPE = "review"


def review(job: Pir2Job) -> Phase:
    """The checks come first. If they fail, the work goes back without a review, as after a failed test."""
    work = yield from job.watch.whole_run(SCOPE)
    judged = yield from job.watch.judge(work, SCOPE, partial(_check_and_review, job))
    if _is_gone(job, judged.work):
        yield from job.run.show("notices/gone.md")
        return [(yield from assign(job, "plan"))]
    if not judged.result:
        yield from job.run.show("notices/broken.md", broken=job.checks.failing)
        return [Tested(None, passed=False, work=judged.work)]
    if not judged.result.passed:
        yield from job.run.show("notices/findings.md", index=job.run.counted("review"), reviews=judged.result.reports)
    yield from tick(job, "7")
    return [judged.result]


def _is_gone(job: Pir2Job, work: Interval) -> bool:
    """Whether all that was built has been taken out again since the last round."""
    return not work.changes and bool(work.up_to(job.rounds[-1].work.end).changes)


def _check_and_review(job: Pir2Job, work: Interval) -> Flow[Judged[Interval, Reviewed | None]]:
    work = yield from job.checks.measure(work, f"Round {len(job.rounds)}", SCOPE)
    if job.checks.failing or _is_gone(job, work):
        return Judged(work, None)
    tests = yield from prove(job, work, "Whole run", SCOPE)
    names, index = job.safeguards.reviewers, job.run.count("review")
    weakened = yield from job.checks.weakened("Whole run", work)
    yield from job.run.show("notices/reviewers.md", index=index, names=names)
    notes = yield from job.run.count_notes(SCOPE)
    reports = yield from together(*(_reviewer(job, work, name, index, weakened, tests) for name in names))
    judgements = [judgement_of(name, report.value, work) for name, report in zip(names, reports, strict=True)]
    reviewed = Reviewed(work, dict(zip(names, reports, strict=True)), all(it.passed for it in judgements), notes)
    return Judged(work, reviewed, judgements, notes)


def _reviewer(
    job: Pir2Job, work: Interval, name: str, index: int, weakened: Signs, tests: list[NewTest]
) -> Flow[Report[Review]]:
    launch = partial(
        consult,
        job.run,
        REVIEWER,
        f"{SCOPE}/{name}",
        term(f"Review: {name}"),
        cwd=job.run.cwd_in(work.tree),
        validate=unsupported,
        file=f"review-{index:02}-{name}.md",
        continues=name in job.reviews and _is_a_revision(job, work),
        job=job,
        work=work,
        name=name,
        weakened=weakened,
        tests=tests,
    )
    return with_explorer(job, f"{SCOPE}/for-{name}", launch)


def _is_a_revision(job: Pir2Job, work: Interval) -> bool:
    """Whether the last reviewers need only the new diff: the plan is the same, and nobody else has edited since."""
    latest = next(it for it in reversed(job.history) if isinstance(it, Drafted | Reviewed))
    if not isinstance(latest, Reviewed):
        return False
    since = work.after(latest.work)
    return bool(since.changes) and not since.user_edits


def assign_fixes(job: Pir2Job) -> Phase:
    """Fixes in separate files go to separate implementers, if a checker finds them independent."""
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
    label = _("Check that the fixes are independent")
    check = parts and (yield from consult(job.run, SPLIT_CHECKER, f"{SCOPE}/checker", label, job=job, parts=parts))
    return [
        (yield from assign(job, "review", parts if check and check.value.independent else [Part(fixing=[*failing])]))
    ]


def offer_refactorings(job: Pir2Job) -> Phase:
    """Step 7.5."""
    run, work = job.run, job.every(Reviewed)[-1].work
    advice = yield from consult(
        run,
        REFACTOR_ADVISOR,
        f"{SCOPE}/refactor-advisor",
        _("Look for refactorings"),
        file=f"refactor-{run.counted('review'):02}.md",
        job=job,
        work=work,
    )
    stale = (yield from job.watch.went_stale(work, SCOPE))[1]
    offer = Refactor(advice.value.proposals, stale=stale)
    every = list(range(1, len(offer.proposals) + 1))
    while every and not (offer.chosen or offer.custom):
        answer = yield from ask(run, SCOPE, "refactor", proposals=offer.proposals)
        if answer.choice == "none":
            return [replace(offer, reason=answer.text)]
        words = "" if answer.choice == "all" else (yield from words_for(run, SCOPE, answer))
        picked = every if answer.choice == "all" else picked_numbers(words, len(every))
        offer = replace(offer, custom=words) if picked is None else replace(offer, chosen=picked)
    return [offer, (yield from assign(job, "refactor"))] if every else [offer]
