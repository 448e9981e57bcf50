"""What the phases of /do-in-steps return."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from sadd.engine.interval import Interval
from sadd.engine.records import Checked
from sadd.engine.run import Report, Stored
from sadd.replies.steps import Findings, Handoff, IntegrationFindings, Issue, Item, Plan, PlannedStep, Rubric
from sadd.snapshots.changes import Kind
from sadd.workflows.common.job import Outcome
from sadd.workflows.common.work import Work

Stage = Literal[
    # Built beside other steps, and to be judged beside them.
    "batched",
    # Waiting for its turn alone: after a batch, or because its files have changed since it passed.
    "queued",
    # Ready for its claims, the checks and the judge.
    "built",
    # Going back to its implementer, for a retry or with the user's guidance.
    "retrying",
    "guided",
    # Judged right, and its implementer is to add a better test.
    "weak tests",
    # Out of retries, so the user decides.
    "stuck",
    "passed",
    "skipped",
]


class Step(Struct, frozen=True, omit_defaults=True):
    """A planned step, with all that has been said about it since."""

    number: int
    plan: PlannedStep
    guidance: list[str] = []
    answers: list[tuple[str, str]] = []
    # Whether an explorer has been sent to answer a question on it.
    clarified: bool = False
    # `retries` counts them all. `spent` is those since the requirements were last changed.
    retries: int = 0
    spent: int = 0
    # The names of the steps that were built at the same time.
    beside: list[str] = []

    @property
    def scope(self) -> str:
        return f"step-{self.number}"


class Source(Struct, frozen=True):
    """Changes that were there before a step began."""

    title: str
    description: str
    paths: list[tuple[str, Kind]]


class Attempt(Struct, frozen=True, omit_defaults=True):
    passed: bool
    issues: list[Issue]
    # These four are empty if the attempt never reached a judge. `report` is the path of its judgement.
    score: str = ""
    unmet: list[Item] = []
    judge: Report[Findings] | None = None
    report: str = ""
    broken: list[Stored[Checked]] = []

    @property
    def findings(self) -> Findings | None:
        return self.judge.value if self.judge else None


class Planned(Outcome, frozen=True):
    report: Report[Plan]
    agreed: bool
    # What the user has asked to have changed so far.
    wishes: list[str] = []
    # The planner's questions, with the user's answers.
    answers: list[tuple[str, str]] = []
    # Whether the user has edited it by hand, so that its checks stand in place of any others.
    is_edited: bool = False


class Prepared(Outcome, frozen=True):
    """The checks have run once, and the first edit may follow."""

    # What this run's reports are called.
    name: str
    found: list[Source]


class Begun(Outcome, frozen=True):
    """The step has its baseline, and needs a rubric and a first draft."""

    step: Step
    work: Work


class Build(Outcome, frozen=True):
    """A step that has a rubric and a draft. Each later phase of the step returns a new one."""

    step: Step
    work: Work
    rubric: Report[Rubric]
    handoff: Report[Handoff]
    stage: Stage
    attempts: list[Attempt] = []
    # The files that it had to share with another step.
    collided: list[str] = []
    # How many of the user's notes its rubric takes into account.
    notes: int = 0
    was_asked_for_tests: bool = False

    @property
    def weak_tests(self) -> list[Issue]:
        """Those of the last attempt that are worth asking for. A step is asked only once."""
        issues = [] if self.was_asked_for_tests or not self.attempts else self.attempts[-1].issues
        return [issue for issue in issues if issue.tests_only and issue.priority != "Low"]

    @property
    def is_finished(self) -> bool:
        return self.stage in ("passed", "skipped")

    @property
    def scores(self) -> list[str]:
        return [attempt.score for attempt in self.attempts if attempt.score]

    @property
    def persistent(self) -> list[str]:
        """What went wrong in two or more attempts."""
        seen = Counter(
            problem
            for attempt in self.attempts
            for problem in dict.fromkeys(
                [f"{item.id}: {item.question}" for item in attempt.unmet] + [it.description for it in attempt.issues]
            )
        )
        return [problem for problem, times in seen.items() if times > 1]


class ChecksNamed(Outcome, frozen=True):
    """A quick run knew no checks, and its implementer has named these. They have no baseline yet."""

    checks: list[str]


class Halted(Outcome, frozen=True):
    """A role found this step in conflict with another."""

    step: Step
    work: Work
    reason: str
    wishes: list[str] = []


class Replanned(Outcome, frozen=True):
    """`steps` replace all unfinished ones, and the first takes over the halted step's work."""

    steps: list[Step]
    inherited: Work


class Integrated(Outcome, frozen=True):
    judge: Report[IntegrationFindings]
    passed: bool
    # Rows of checklist item and evidence.
    unmet: list[tuple[Item, str]]
    issues: list[Issue]
    work: Interval
    report: str = ""
    # How many of the user's notes its judge knew.
    notes: int = 0

    @property
    def findings(self) -> IntegrationFindings:
        return self.judge.value


class Repair(Outcome, frozen=True):
    """The step that mends what the integration check found. None if the user lets the run fail."""

    step: Step | None


StepsOutcome = Planned | Prepared | Begun | Build | ChecksNamed | Halted | Replanned | Integrated | Repair
