"""What a reviewer's reply counts as, in /pir2 and in a review."""

from collections.abc import Iterator

from sadd.engine.interval import Interval
from sadd.engine.records import Judgement
from sadd.messages import _
from sadd.replies.pir2 import Review


def unsupported(review: Review) -> Iterator[str]:
    if not review.passed and not review.findings and not review.is_request():
        yield _("A FAIL needs the Critical or High finding that shows the defect. Add it, or say PASS.")


def judgement_of(name: str, review: Review, work: Interval) -> Judgement:
    wanted = [("Medium", _("Needs a better test: {text}").format(text=text)) for text in review.better_tests]
    return Judgement(
        subject=f"Review: {name}",
        role="reviewer",
        snapshot=work.end.id,
        passed=review.passed,
        summary=review.checked,
        findings=[*((finding.severity, finding.text) for finding in review.findings), *wanted],
    )
