"""What the phases of /pir2 return."""

import re
from typing import Literal

from msgspec import Struct

from sadd.engine.interval import Interval
from sadd.engine.run import Report
from sadd.replies.pir2 import Blueprint, Implementation, Review, TestReport, Triage, Walkthrough
from sadd.replies.retro import Retrospective
from sadd.replies.shapes import Shape
from sadd.replies.steps import Issue
from sadd.workflows.common.job import Outcome
from sadd.workflows.common.work import Work
from sadd.workflows.retro.proposals import Edit

Mode = Literal["new", "resume", "passive-notice"]
SINGLE, SHARDS, UNITS, MAIN = "implementer-subagent", "implementer-shards", "implementer-sequential", "main"


class Carried(Struct):
    """What the handoff held when the run began."""

    exists: bool = False
    text: str = ""
    open: list[str] = []
    problem: str = ""


class Part(Struct, frozen=True, omit_defaults=True):
    """The share of a round that one implementer gets."""

    name: str = ""
    purpose: str = ""
    allowed: list[str] = []
    forbidden: list[str] = []
    # The reports whose findings it must fix. Only their text is read.
    fixing: list[Report[Shape]] = []


class Opened(Outcome, frozen=True):
    mode: Mode
    carried: Carried


class Triaged(Outcome, frozen=True):
    report: Report[Triage]
    # An existing design document that covers the task.
    design_path: str = ""


class Explorations(Outcome, frozen=True):
    # Only their text is read.
    reports: list[Report[Shape]]
    purpose: Literal["survey", "design", "plan"]
    # Whether a model above haiku took part.
    deep: bool


class Designed(Outcome, frozen=True):
    """Both are empty if the user went on without a design."""

    text: str = ""
    path: str = ""


class Drafted(Outcome, frozen=True):
    plan: Report[Blueprint]


class Ruling(Outcome, frozen=True):
    """What the user decided at a gate, in words for the roles."""

    gate: str
    text: str
    # The words of the plan that the user agreed to, so that a later plan with the same words need not ask again.
    approved: list[str] = []


class Replan(Outcome, frozen=True):
    reason: str
    new_strategy: bool = False


class Approved(Outcome, frozen=True):
    """The plan leaves the user no decision about its approach."""


class Confirmed(Outcome, frozen=True):
    """The user has read the plan, and wants it built."""


class Safeguards(Outcome, frozen=True):
    """The plan's risk, and the review and testing that it gets."""

    flags: dict[str, str]
    reviewers: list[str]
    skip_tester: bool
    # Each command to test with, and where it came from.
    test_scope: dict[str, str]


class Recorded(Outcome, frozen=True):
    """The plan record has been written."""

    path: str


class Agreed(Outcome, frozen=True):
    """The plan has passed every gate. `titles` are its steps, as the handoff lists them."""

    titles: list[str]


class Assigned(Outcome, frozen=True):
    """A round has its baseline and its implementers."""

    work: Work
    parts: list[Part]
    purpose: Literal["plan", "review", "test", "refactor", "instructions"]
    # What the user said about the last round's unresolved items.
    instructions: str = ""


class Round(Outcome, frozen=True):
    work: Work
    reports: list[Report[Implementation]]
    # The titles of the steps that it built. A new plan numbers them afresh.
    completed: list[str] = []

    @property
    def unresolved(self) -> list[str]:
        said = (report.value for report in self.reports)
        return [it.unresolved or f"NO_OP_JUSTIFIED: {it.no_op}" for it in said if it.unresolved or it.no_op]


class Deferred(Outcome, frozen=True):
    """The unresolved items that the user accepts as they are."""

    items: list[str]


class Reviewed(Outcome, frozen=True):
    work: Interval
    reports: dict[str, Report[Review]]
    passed: bool
    # How many of the user's notes the reviewers knew.
    notes: int = 0


class Refactor(Outcome, frozen=True):
    proposals: list[str]
    chosen: list[int] = []
    custom: str = ""
    # Whether files changed while the advisor worked, so that the reviewers must look again.
    stale: bool = False
    # What the user gave as their reason for choosing none.
    reason: str = ""

    @property
    def medium(self) -> int:
        return sum(bool(re.match(r"\W*M(?:edium)?\b", proposal)) for proposal in self.proposals)


class Extended(Outcome, frozen=True):
    """The user has let the tester have more commands run."""

    report: Report[TestReport]
    commands: list[str]


class Tested(Outcome, frozen=True):
    # None if the tester was skipped, or if the checks failed before the review.
    report: Report[TestReport] | None
    passed: bool
    work: Interval
    regressions: list[Issue] = []


class GaveUp(Outcome, frozen=True):
    """The user grants no further round."""


class Reflected(Outcome, frozen=True):
    walkthrough: Report[Walkthrough]
    retrospective: Report[Retrospective]


class Closed(Outcome, frozen=True):
    advice: list[str]
    proposals: list[Edit]
    # What became of the handoff and of `next-steps.md`, for the summary.
    handoff: str
    steps_left: str


Pir2Outcome = (
    Opened | Triaged | Explorations | Designed | Drafted | Ruling | Replan | Approved | Safeguards | Recorded | Agreed
) | (Assigned | Round | Deferred | Reviewed | Refactor | Extended | Tested | GaveUp | Reflected | Closed | Confirmed)
