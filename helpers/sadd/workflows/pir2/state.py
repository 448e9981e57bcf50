"""What a /pir2 run knows so far."""

import re
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from sadd.engine.records import Ending, Moment
from sadd.engine.run import Run
from sadd.replies.pir2 import Blueprint, Explored, Implementation, Review, TechChoice, Tested, Walkthrough
from sadd.replies.readers import Topic
from sadd.replies.retro import Retrospective
from sadd.rules.risk import Risk
from sadd.workflows.common.agents import Report
from sadd.workflows.common.job import Job, Row, RowState
from sadd.workflows.common.work import Work
from sadd.workflows.retro.edits import Edit
from sadd.workspace import project

Mode = Literal["new", "resume", "passive-notice"]
Phase = Literal["Explore", "Plan", "Implement", "Review", "Test", "Retrospect", ""]
PHASES: tuple[Phase, ...] = ("Explore", "Plan", "Implement", "Review", "Test", "Retrospect")


class Carried(Struct):
    """What the handoff held when the run began."""

    exists: bool = False
    text: str = ""
    open: list[str] = []
    problem: str = ""


@dataclass
class Part:
    """The share of a round that one implementer gets."""

    name: str = ""
    purpose: str = ""
    allowed: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    # The reports whose findings it must fix.
    fixing: list[Report[Review] | Report[Tested]] = field(default_factory=list)


@dataclass
class Refactor:
    proposals: list[str]
    chosen: list[int] = field(default_factory=list)
    custom: str = ""
    skipped: list[str] = field(default_factory=list)

    @property
    def applied(self) -> list[int]:
        refused = {int(match[1]) for reason in self.skipped if (match := re.match(r"\D{0,12}(\d{1,4})", reason))}
        return [number for number in self.chosen if number not in refused]

    @property
    def medium(self) -> int:
        return sum(bool(re.match(r"\W*M(?:edium)?\b", proposal)) for proposal in self.proposals)


class Pir2Job(Job):
    SUMMARY = "summaries/pir2.md"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.handoff_path = project.handoff_path(run.root)
        self.mode: Mode = "new"
        self.carried = Carried()
        self.handoff_result = "not tidied up"
        # The plan's steps, as this run wrote them into the handoff.
        self.listed: list[str] = []
        self.phase: Phase = "Explore"
        self.visited: set[Phase] = set()
        self.ticked: set[str] = set()
        self.notices: list[str] = []
        # What the user has decided, in words for the roles.
        self.rulings: list[str] = []

        self.design = self.design_path = ""
        self.explorations: list[Report[Explored] | Report[TechChoice]] = []
        self.sonnet_explored = False
        self.plans: list[Report[Blueprint]] = []
        self.replan_count = 0
        self.open_topics: list[Topic] = []
        self.strategy_changes = 0
        self.deviation_asked = False
        self.record_path = ""
        self.deferred: list[str] = []
        self.risk = Risk({})
        self.reviewers: list[str] = []
        self.skip_tester = False
        # Each command to test with, and where it came from.
        self.test_scope: dict[str, str] = dict.fromkeys(self.checks.commands, "configuration")

        self.rounds: list[Work] = []
        self.implementation_index = 0
        self.implementations: list[Report[Implementation]] = []
        self.shards: list[Part] = []
        # The titles of the steps that are built. A new plan numbers them afresh.
        self.completed: set[str] = set()

        self.review_index = 0
        self.reviews: dict[str, Report[Review]] = {}
        self.reviewed: Moment | None = None
        self.review_passed: bool | None = None
        self.inner_loops = self.inner_total = self.outer_loops = 0
        self.refactor: Refactor | None = None
        self.tests: list[Report[Tested]] = []
        self.test_passed: bool | None = None
        # Every failing review and test, for the retrospective.
        self.failures: list[Report[Review] | Report[Tested]] = []

        self.walkthrough: Walkthrough | None = None
        self.retrospective: Retrospective | None = None
        self.advice: list[str] = []
        self.proposals: list[Edit] = []
        self.steps_left = "not complete"

    @property
    def plan(self) -> Report[Blueprint]:
        return self.plans[-1]

    @property
    def planned_files(self) -> list[str]:
        return [name.partition(":")[0] for name in re.findall(r"`([^`\s]+)`", "\n".join(self.plan.value.steps))]

    @property
    def undeclared(self) -> list[str]:
        checked = [work.completion for work in self.rounds if work.completion]
        declared = {path for completion in checked for path in completion.declared}
        return sorted({path for completion in checked for path in completion.undeclared} - declared)

    @property
    def unreviewed(self) -> list[str]:
        """The run's files that changed after the last review, whoever changed them."""
        timeline, now = self.run.timeline, self.run.now
        since = (
            [*timeline.between(self.reviewed, now), *timeline.user_edits(self.reviewed, now)] if self.reviewed else []
        )
        return sorted({change.path for change in since} & set(self.run.paths))

    @property
    def outcome(self) -> Ending:
        return "passed" if self.review_passed and self.test_passed else "failed"

    def test_with(self, scope: dict[str, str]) -> None:
        self.test_scope, self.checks.commands = scope, list(scope)

    def enter(self, phase: Phase) -> None:
        self.visited.add(self.phase)
        self.phase = phase

    def progress(self) -> list[Row]:
        verdicts = " ".join(f"{'✓' if it.value.passed else '✗'} {name}" for name, it in self.reviews.items())
        details: dict[Phase, str] = {
            "Explore": f"reports: {len(self.explorations)}" if self.explorations else "",
            "Plan": f"steps: {len(self.plan.value.steps)}" if self.plans else "",
            "Implement": f"round {len(self.rounds)}" if self.rounds else "",
            "Review": f"round {self.review_index}  {verdicts}" if self.review_index else "",
            "Test": "tester skipped" if self.skip_tester else f"round {len(self.tests)}" if self.tests else "",
        }
        failed = {"Review": self.review_passed is False, "Test": self.test_passed is False}

        def state(phase: Phase) -> RowState:
            if phase == self.phase:
                return "active"
            return "failed" if failed.get(phase) else "done" if phase in self.visited else "todo"

        return [Row(state(phase), phase, details.get(phase, "")) for phase in PHASES]
