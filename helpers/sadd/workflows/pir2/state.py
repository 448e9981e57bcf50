"""Where a /pir2 run stands, as its outcomes so far tell it."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from sadd import project
from sadd.engine.interval import Interval
from sadd.engine.records import Ending
from sadd.engine.requests import Action
from sadd.engine.run import Report
from sadd.messages import N_, _
from sadd.replies.pir2 import Blueprint, Implementation, Review, TestReport
from sadd.replies.shapes import Shape
from sadd.replies.steps import Commits
from sadd.rules.risk import Risk
from sadd.snapshots.claims import readings
from sadd.terms import term
from sadd.workflows.common.job import Job, Outcome, Row, RowState, Verdict
from sadd.workflows.common.small_change import is_small
from sadd.workflows.pir2.outcomes import (
    MAIN,
    Assigned,
    Carried,
    Closed,
    Deferred,
    Designed,
    Drafted,
    Explorations,
    Extended,
    Mode,
    Opened,
    Pir2Outcome,
    Recorded,
    Refactor,
    Reflected,
    Replan,
    Reviewed,
    Round,
    Ruling,
    Safeguards,
    Tested,
    Triaged,
)
from sadd.workflows.pir2.refactoring import Tally

# The rows of the live list, by what the tickets start with.
_ROWS = {
    **dict.fromkeys(("open", "explore", "brainstorm"), N_("Explore")),
    **dict.fromkeys(("plan", "before"), N_("Plan")),
    "implement": N_("Implement"),
    "review": N_("Review"),
    **dict.fromkeys(("test", "final"), N_("Test")),
    **dict.fromkeys(("close", "retro"), N_("Retrospect")),
}


def files_named_in(text: str) -> list[str]:
    names = (name.partition(":")[0] for name in re.findall(r"`([^`\s]+)`", text))
    return [name for name in dict.fromkeys(names) if re.fullmatch(r"[^()=]*[./][^()=]*", name)]


class Pir2Job(Job):
    SUMMARY = "summaries/pir2.md"
    OUTCOMES = Pir2Outcome
    BUILDS = True

    @property
    def last(self) -> Outcome | None:
        """Rulings and records bear on no phase's turn."""
        return next((it for it in reversed(self.history) if not isinstance(it, Ruling | Recorded)), None)

    # Opening and exploring.

    @property
    def opened(self) -> Opened:
        return self.latest(Opened) or Opened("new", Carried())

    @property
    def mode(self) -> Mode:
        return self.opened.mode

    @property
    def handoff_path(self) -> Path:
        return project.handoff_path(self.run.root)

    @property
    def git_allowed(self) -> bool:
        return any(triaged.report.value.task_asks_for_git for triaged in self.every(Triaged))

    @property
    def commits_in_task(self) -> Commits:
        triaged = self.latest(Triaged)
        return triaged.report.value.task_asks_for_commits if triaged else "no"

    @property
    def design(self) -> Designed:
        agreed, triaged = self.latest(Designed), self.latest(Triaged)
        return agreed if agreed and agreed.text else Designed(path=triaged.design_path if triaged else "")

    @property
    def explorations(self) -> list[Report[Shape]]:
        return [report for found in self.every(Explorations) for report in found.reports]

    # Planning.

    @property
    def plans(self) -> list[Report[Blueprint]]:
        return [drafted.plan for drafted in self.every(Drafted)]

    @property
    def plan(self) -> Report[Blueprint]:
        return self.plans[-1]

    @property
    def has_plan(self) -> bool:
        return bool(self.plans)

    @property
    def planned_files(self) -> list[str]:
        return files_named_in("\n".join(self.plan.value.steps)) if self.plans else []

    @property
    def key_decisions(self) -> list[str]:
        return [*self.rulings, *(self.plan.value.decisions if self.plans else ())]

    @property
    def key_reports(self) -> list[str]:
        reports = [*self.plans[-1:], *(it.walkthrough for it in self.every(Reflected)[-1:])]
        return [report.path for report in reports]

    @property
    def replan_count(self) -> int:
        return sum(found.purpose == "plan" for found in self.every(Explorations))

    @property
    def strategy_changed(self) -> bool:
        return any(replan.new_strategy for replan in self.every(Replan))

    @property
    def rulings(self) -> list[str]:
        return [ruling.text for ruling in self.every(Ruling)]

    @property
    def record_path(self) -> str:
        recorded = self.latest(Recorded)
        return recorded.path if recorded else ""

    @property
    def safeguards(self) -> Safeguards:
        settings = self.run.settings
        known = [name for name in settings.reviewers or () if name in self.known_reviewers]
        configured = dict.fromkeys(settings.checks or (), "configuration")
        return self.latest(Safeguards) or Safeguards({}, known or settings.usual_reviewers, False, configured)

    @property
    def known_reviewers(self) -> list[str]:
        return self.run.settings.known_reviewers

    @property
    def risk(self) -> Risk:
        return Risk(self.safeguards.flags)

    @property
    def test_scope(self) -> dict[str, str]:
        added = (command for extended in self.every(Extended) for command in extended.commands)
        return self.safeguards.test_scope | dict.fromkeys(added, "the tester's request")

    @property
    def commands(self) -> list[str]:
        return list(self.test_scope)

    # Implementing.

    @property
    def rounds(self) -> list[Round]:
        return self.every(Round)

    @property
    def implementations(self) -> list[Report[Implementation]]:
        return [report for done in self.rounds for report in done.reports]

    @property
    def what_changed(self) -> dict[str, list[str]]:
        """For each file, in its implementers' words."""
        found: dict[str, list[str]] = {}
        for claim in (claim for report in self.implementations for claim in report.value.claims if claim.what):
            for path in readings(claim, self.run.root, self.run.cwd):
                if claim.what not in found.setdefault(path, []):
                    found[path].append(claim.what)
        return found

    @property
    def completed(self) -> set[str]:
        return {title for done in self.rounds for title in done.completed}

    @property
    def deferred(self) -> list[str]:
        return [item for deferred in self.every(Deferred) for item in deferred.items]

    @property
    def undeclared(self) -> list[str]:
        checked = [done.work.completion for done in self.rounds if done.work.completion]
        declared = {path for completion in checked for path in completion.declared}
        return sorted({path for completion in checked for path in completion.undeclared} - declared)

    def unclaimed(self, work: Interval) -> list[str]:
        """The files that no round's report lists. The user's own conversation writes no such list."""
        if any(done.work.actor == MAIN for done in self.rounds):
            return self.undeclared
        return sorted(set(work.paths).difference(*(done.work.declared for done in self.rounds)))

    # Reviewing and testing.

    @property
    def review(self) -> Reviewed | None:
        return self.latest(Reviewed)

    @property
    def reviews(self) -> dict[str, Report[Review]]:
        return self.review.reports if self.review else {}

    @property
    def inner_loops(self) -> int:
        """The reviews that have failed since the last test."""
        recent = takewhile(lambda outcome: not isinstance(outcome, Tested), reversed(self.history))
        return sum(isinstance(outcome, Reviewed) and not outcome.passed for outcome in recent)

    @property
    def inner_total(self) -> int:
        return sum(not review.passed for review in self.every(Reviewed))

    @property
    def refactor(self) -> Refactor | None:
        return self.latest(Refactor)

    @property
    def refactorings(self) -> Tally | None:
        pairs = ((one, other) for one, other in pairwise(self.history) if isinstance(one, Assigned))
        rounds = (done for assigned, done in pairs if assigned.purpose == "refactor" and isinstance(done, Round))
        return Tally(self.refactor, next(rounds, None)) if self.refactor else None

    @property
    def test(self) -> Tested | None:
        return self.latest(Tested)

    @property
    def tests(self) -> list[Report[TestReport]]:
        return [it.report for it in self.history if isinstance(it, Extended | Tested) and it.report]

    @property
    def outer_loops(self) -> int:
        return sum(not test.passed for test in self.every(Tested))

    @property
    def failures(self) -> list[Report[Shape]]:
        """Every failing review and test."""
        found: list[Report[Shape]] = []
        for outcome in self.history:
            if isinstance(outcome, Reviewed):
                found += [report for report in outcome.reports.values() if not report.value.passed]
            elif isinstance(outcome, Tested) and outcome.report and not outcome.passed:
                found.append(outcome.report)
        return found

    @property
    def verdicts(self) -> list[Verdict]:
        """A test counts only if it followed the last review."""
        given = [it for it in self.history if isinstance(it, Reviewed | Tested)]
        test = [Verdict("Test", given[-1].work)] if given and isinstance(given[-1], Tested) else []
        review = self.review
        return [Verdict("Review", review.work, is_of_all_source=True, notes=review.notes), *test] if review else []

    def unreviewed(self, work: Interval) -> list[str]:
        """The run's files that changed after the last review, whoever changed them."""
        since = work.after(self.review.work if self.review else work)
        return sorted({change.path for change in (*since.changes, *since.user_edits)} & set(work.paths))

    # Closing.

    @property
    def ending(self) -> Ending:
        return "passed" if self.review and self.review.passed and self.test and self.test.passed else "failed"

    @property
    def was_trivial(self) -> bool:
        """A short plan with no risk flag, which was built in one round and changed little."""
        is_easy = len(self.plan.value.steps) <= 2 and not (self.safeguards.flags or self.design.text)
        return is_easy and self.mode != "resume" and len(self.rounds) == 1 and is_small(self.run.so_far)

    @property
    def reflected(self) -> Reflected | None:
        return self.latest(Reflected)

    @property
    def closed(self) -> Closed | None:
        return self.latest(Closed)

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        active = next((_ROWS.get(request.ticket.partition("/")[0]) for request in open_requests), None)
        verdicts = " ".join(f"{'✓' if it.value.passed else '✗'} {term(name)}" for name, it in self.reviews.items())
        rounds, reviews = len(self.every(Assigned)), len(self.every(Reviewed)) + (active == "Review")
        tests = _("round {number}").format(number=len(self.tests)) if self.tests else ""

        def row(name: str, reached: object, detail: str = "", *, failed: bool = False) -> Row:
            state: RowState = "active" if name == active else "failed" if failed else "done" if reached else "todo"
            return Row(state, _(name), detail)

        return [
            row(
                "Explore",
                self.explorations,
                _("reports: {count}").format(count=len(self.explorations)) if self.explorations else "",
            ),
            row("Plan", self.plans, _("steps: {count}").format(count=len(self.plan.value.steps)) if self.plans else ""),
            row("Implement", self.rounds, _("round {number}").format(number=rounds) if rounds else ""),
            row(
                "Review",
                self.review,
                _("round {number}").format(number=reviews) + "  " + verdicts if reviews else "",
                failed=bool(self.review and not self.review.passed),
            ),
            row(
                "Test",
                self.test,
                _("tester skipped") if self.safeguards.skip_tester else tests,
                failed=bool(self.test and not self.test.passed),
            ),
            row("Retrospect", self.closed),
        ]
