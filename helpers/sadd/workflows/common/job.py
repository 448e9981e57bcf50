"""A workflow is a chain of phases. Each returns outcomes, which a checkpoint stores, and the next follows from those.

A finished phase is never played again, so a release may change any phase without disturbing a stored run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar

from msgspec import Struct

from sadd import templates
from sadd.engine.records import End, Ending, Moment
from sadd.engine.requests import Action, Flow
from sadd.engine.run import Run
from sadd.engine.tree import Interval
from sadd.workflows.common.asking import AbortedError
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
        return Checkpoint[cls.OUTCOMES]  # type: ignore[name-defined]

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
    def git_allowed(self) -> bool:
        """Whether the task asks for commits or branches."""
        return False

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

    def summary(self, status: Ending) -> str:
        return templates.render(self.SUMMARY, job=self, run=self.run, status=status, work=self.run.tree.so_far)


J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class Workflow(Generic[J]):
    job: type[J]
    next_phase: Callable[[J], Phase | Ending]
    # Raise it whenever a phase asks for other things than before. A stored run then starts its open phase again.
    revision: int
    usage: str
    flags: tuple[str, ...]
    takes: Literal["task", "path"] = "task"
    # What to put in order when the user aborts.
    on_abort: Callable[[J], Flow[object]] | None = None
    # Questions that follow the summary, and never hold up the result.
    afterwards: Callable[[J], Flow[None]] | None = None
    # Given the project's root and a task, the id of an earlier run that the task asks to continue.
    continues: Callable[[Path, str], str | None] = lambda *_: None
    on_resume: Callable[[Run], None] = lambda _: None
    # Takes its notes back to a moment, or with None forward again, and returns the boxes that it changed.
    on_undo: Callable[[Run, Moment | None], list[str]] = lambda *_: []

    def play(self, run: Run) -> Flow[None]:
        while not run.ledger.end:
            job = self.job(run)
            run.begin_phase(str(len(job.checkpoints) + 1), job.counts)
            phase = "stopped" if job.aborted else self.next_phase(job)
            if isinstance(phase, str):
                yield from self._end(job, phase)
                continue
            try:
                checkpoint = job.checkpoint(self.revision, (yield from phase))
            except AbortedError:
                checkpoint = job.checkpoint(self.revision, [], aborted=True)
            yield from run.fact("checkpoint", lambda: checkpoint, kind="checkpoint")
        if self.afterwards:
            run.begin_phase("afterwards", {})
            yield from self.afterwards(self.job(run))

    def _end(self, job: J, status: Ending) -> Flow[None]:
        run = job.run
        if job.aborted and self.on_abort:
            yield from self.on_abort(job)
        now = yield from run.fact("snapshot", lambda: run.tree.capture("end", lambda _: True), Moment, "snapshot")
        whole = Interval(run.tree, 0, now.index)
        yield from job.checks.weakened("Whole run", whole)
        yield from run.fact("end", lambda: End(status, job.summary(status), whole.changes), End, "end")
