"""Step 7.5: once the review has passed, one offer of refactorings."""

from sadd.engine.requests import Flow
from sadd.rules.language import picked_numbers
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.common.watching import went_stale
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.implementing import implement
from sadd.workflows.pir2.state import Part, Pir2Job, Refactor

SCOPE = "review"


def offer_refactorings(job: Pir2Job) -> Flow[bool]:
    """Whether any refactoring was attempted, so that the reviewers must look again."""
    run = job.run
    advice = yield from consult(
        run,
        cast.REFACTOR_ADVISOR,
        f"{SCOPE}/refactor-advisor",
        "Look for refactorings",
        file=f"refactor-{job.review_index:02}.md",
        job=job,
    )
    stale = yield from went_stale(run, SCOPE, run.paths)
    job.refactor = refactor = Refactor(advice.value.proposals)
    every = list(range(1, len(refactor.proposals) + 1))
    while every and not (refactor.chosen or refactor.custom):
        answer = yield from ask(run, SCOPE, "refactor", proposals=refactor.proposals)
        if answer.choice == "none":
            return stale
        words = "" if answer.choice == "all" else (yield from words_for(run, SCOPE, answer))
        picked = every if answer.choice == "all" else picked_numbers(words, len(every))
        if picked is None:
            refactor.custom = words
        else:
            refactor.chosen = picked
    if every:
        reports = yield from implement(job, [Part()], refactor=refactor)
        refactor.skipped = [reason for report in reports for reason in report.value.skipped]
    return stale or bool(every)
