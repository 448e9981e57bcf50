"""Where a review stands, as its outcomes so far tell it."""

from collections.abc import Sequence

from sadd.engine.records import Judgement
from sadd.engine.requests import Action, Launch
from sadd.messages import _
from sadd.terms import term
from sadd.text import code
from sadd.workflows.common.job import Job, Outcome, Row, RowState, Verdict
from sadd.workflows.common.work import Work
from sadd.workflows.review.change import SUBJECT


class Opened(Outcome, frozen=True):
    work: Work
    checks: list[str]
    # What the change's commits say of themselves.
    messages: str = ""


class Baselined(Outcome, frozen=True):
    """The checks have run without the change."""


class Assessed(Outcome, frozen=True):
    work: Work
    # Empty if a check has failed it, or if the change has gone.
    judgements: list[Judgement] = []
    # How many of the user's notes they took into account.
    notes: int = 0
    # Submodules and the like that have changed. No judge saw that, and the baseline has their changes too.
    left_out: list[str] = []
    # The checks that the change takes out of the configuration, and that did not run.
    dropped_checks: list[str] = []

    @property
    def passed(self) -> bool:
        return bool(self.judgements) and all(it.passed for it in self.judgements)


class ReviewJob(Job):
    SUMMARY = "summaries/review.md"
    OUTCOMES = Opened | Baselined | Assessed
    BUILDS = True

    @property
    def opened(self) -> Opened | None:
        return self.latest(Opened)

    @property
    def assessed(self) -> Assessed | None:
        return self.latest(Assessed)

    @property
    def commands(self) -> list[str]:
        return self.opened.checks if self.opened else []

    @property
    def has_plan(self) -> bool:
        """Its checks are all the plan that a review has."""
        return bool(self.opened)

    @property
    def verdicts(self) -> list[Verdict]:
        last = self.assessed
        return [Verdict(SUBJECT, last.work, is_of_all_source=True, notes=last.notes)] if last else []

    @property
    def unjudged(self) -> list[str]:
        if not (last := self.assessed):
            return []
        return [
            *(_("the change in {path} was left out of the review").format(path=code(it)) for it in last.left_out),
            *(_("the change drops the check {command}").format(command=code(it)) for it in last.dropped_checks),
        ]

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        at_work = {it.ticket.rpartition("-")[0] for it in open_requests if isinstance(it, Launch)}
        given = {it.subject: it for it in (self.assessed.judgements if self.assessed else ())}
        is_judging = any(ticket.startswith("review/") for ticket in at_work)

        def row(ticket: str, subject: str, label: str) -> Row:
            if ticket in at_work or subject not in given:
                return Row("active" if ticket in at_work else "skipped" if self.assessed else "todo", label)
            return Row("done" if given[subject].passed else "failed", label, given[subject].label)

        has_baseline = bool(self.latest(Baselined))
        checks: RowState = "failed" if self.checks.failing else "done" if self.assessed or is_judging else "active"
        return [
            Row("done" if has_baseline else "active", _("Checks without the change")),
            Row(checks if has_baseline else "todo", _("Checks with the change")),
            *([] if self.run.settings.no_judge else [row("review/judge", SUBJECT, _("Judge the change"))]),
            *(row(f"review/{it}", f"Review: {it}", term(f"Review: {it}")) for it in self.run.settings.reviewers or ()),
        ]
