"""What a run knows so far: the outcomes of its finished phases, which checkpoints store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar

from msgspec import Struct

from sadd import templates
from sadd.engine.interval import Interval
from sadd.engine.records import Ending
from sadd.engine.requests import Action, Flow
from sadd.engine.run import Run
from sadd.replies.steps import Commits
from sadd.workflows.common.checks import Checks, CheckState
from sadd.workflows.common.watching import Watch, WatchState

RowState = Literal["todo", "active", "done", "failed", "skipped"]


class Row(Struct):
    """One line of the live step list."""

    state: RowState
    label: str
    detail: str = ""


class Outcome(Struct, frozen=True, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    """Stored data: a field may be added with a default. Any other change, its name's too, needs a migration."""


class Outdated(Outcome, frozen=True):
    """The run cannot pass yet: these verdicts have to be given again."""

    subjects: list[str]


@dataclass(frozen=True)
class Verdict:
    """A pass, and the work that it is about."""

    subject: str
    work: Interval
    # Whether it also lapses when a role edits source that it did not see.
    is_of_all_source: bool = False
    # How many of the user's notes it took into account. None if a later verdict answers for those.
    notes: int | None = None


class Shelved(Outcome, frozen=True):
    """The run was only to plan, and the plan is in this file."""

    path: str


Phase: TypeAlias = Flow[Sequence[Outcome]]
T = TypeVar("T", bound=Outcome)


class Checkpoint(Struct, Generic[T], omit_defaults=True):
    revision: int
    outcomes: list[T]
    checks: CheckState
    watch: WatchState
    # The counters of tickets and files that the phase moved.
    counts: dict[str, int] = {}
    aborted: bool = False


class Job:
    """A view of the finished phases' outcomes. Only `checks` and `watch` change while a phase is played."""

    SUMMARY: ClassVar[str]
    # The union of the workflow's outcomes.
    OUTCOMES: ClassVar[Any]
    # Whether the workflow builds or reviews something, so that its pass is a promise about the tree.
    BUILDS: ClassVar[bool] = False

    def __init__(self, run: Run, *coming: Outcome) -> None:
        self.run = run
        self.checkpoints: list[Checkpoint[Outcome]] = run.journal.values("checkpoint", self._checkpoint_type())
        self.history = [*(outcome for checkpoint in self.checkpoints for outcome in checkpoint.outcomes), *coming]
        last = self.checkpoints[-1] if self.checkpoints else Checkpoint(0, [], CheckState(), WatchState())
        self.aborted = any(checkpoint.aborted for checkpoint in self.checkpoints)
        self.watch = Watch(run, last.watch, lambda: self.git_allowed)
        self.checks = Checks(run, self.watch, last.checks, lambda: self.commands)

    @classmethod
    def _checkpoint_type(cls) -> Any:
        return Checkpoint[cls.OUTCOMES | Outdated | Shelved]  # type: ignore[name-defined]

    def after(self, *outcomes: Outcome) -> Self:
        """The job as it will be once the present phase has returned `outcomes`."""
        return type(self)(self.run, *outcomes)

    @property
    def last(self) -> Outcome | None:
        return self.history[-1] if self.history else None

    def every(self, kind: type[T]) -> list[T]:
        return [outcome for outcome in self.history if isinstance(outcome, kind)]

    def latest(self, kind: type[T]) -> T | None:
        return next((outcome for outcome in reversed(self.history) if isinstance(outcome, kind)), None)

    @property
    def commands(self) -> list[str]:
        """The project's checks."""
        return self.run.settings.checks or []

    @property
    def has_plan(self) -> bool:
        return False

    @property
    def planned_files(self) -> list[str]:
        """The files, folders and patterns that the plan names."""
        return []

    @property
    def key_decisions(self) -> list[str]:
        """What roles and the user chose on the way, and why."""
        return []

    @property
    def key_reports(self) -> list[str]:
        """The paths of the reports that best explain the work."""
        return []

    @property
    def git_allowed(self) -> bool:
        """Whether the task asks for a git operation other than committing, such as a new branch."""
        return False

    @property
    def commits_in_task(self) -> Commits:
        return "no"

    @property
    def commits_wanted(self) -> Commits:
        """What is to be committed once the run has passed. No role makes a commit."""
        settings, asked = self.run.settings, self.commits_in_task
        return "single" if settings.squash else "per step" if settings.commit and asked == "no" else asked

    @property
    def verdicts(self) -> list[Verdict]:
        """Those on which a pass would rest. The last is about the run as a whole."""
        return []

    @property
    def unjudged(self) -> list[str]:
        """Why some of the work has had no verdict, where a workflow lets that happen."""
        return []

    def claimed_after(self, moment: int) -> set[str]:
        """The files that later work has claimed, so that its own verdict is about their change."""
        return set()

    def checkpoint(self, revision: int, outcomes: Sequence[Outcome], *, aborted: bool = False) -> Checkpoint[Outcome]:
        return Checkpoint(revision, list(outcomes), self.checks.state, self.watch.state, self.run.counts, aborted)

    @property
    def counts(self) -> dict[str, int]:
        return {what: number for checkpoint in self.checkpoints for what, number in checkpoint.counts.items()}

    def has_issued(self, ticket: str) -> bool:
        subject, _, number = ticket.rpartition("-")
        return number in map(str, range(1, (self.counts | self.run.counts).get(subject, 0) + 1))

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        return []

    def summary(self, status: Ending, unverified: Sequence[str] = ()) -> str:
        values = {"status": status, "unverified": unverified, "work": self.run.so_far}
        if shelved := self.latest(Shelved):
            return templates.render("summaries/planned.md", run=self.run, path=shelved.path)
        return templates.render(self.SUMMARY, job=self, run=self.run, **values)
