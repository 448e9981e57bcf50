"""A workflow is a chain of phases. Each returns outcomes, which a checkpoint stores, and the next follows from those.

A finished phase is never played again, so a release may change any phase without disturbing a stored run.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from sadd.config import Settings
from sadd.engine.interval import Interval
from sadd.engine.records import End, Ending, Moment
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.workflows.common import passing
from sadd.workflows.common.asking import AbortedError
from sadd.workflows.common.job import Job, Phase

J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class EarlierTask:
    """The work that a new run takes over. `text` is empty where nothing names it."""

    text: str
    language: str


@dataclass(frozen=True)
class Workflow(Generic[J]):
    job: Callable[[Run], J]
    next_phase: Callable[[J], Phase | Ending]
    # Raise it whenever a phase asks for other things than before. A stored run then starts its open phase again.
    revision: int
    usage: str
    flags: tuple[str, ...]
    takes: Literal["task", "optional task", "path"] = "task"
    # Given the project's root, the settings and the names of the flags, completes the settings or refuses to start.
    settle: Callable[[Path, Settings, Collection[str]], Settings] = lambda _root, settings, _flags: settings
    # What to put in order when the user aborts.
    on_abort: Callable[[J], Flow[object]] | None = None
    # Questions that follow the summary, and never hold up the result.
    afterwards: Callable[[J], Flow[None]] | None = None
    # Given the project's root and a task, the id of an earlier run that the task asks to continue.
    continues: Callable[[Path, str], str | None] = lambda *_: None
    # Given the same where there is no run to continue, the earlier task that a new run is to finish.
    takes_over: Callable[[Path, str], EarlierTask | None] = lambda *_: None
    on_resume: Callable[[Run], None] = lambda _: None
    # Takes its notes back to a moment, or with None forward again, and returns the boxes that it changed.
    on_undo: Callable[[Run, Moment | None], list[str]] = lambda *_: []

    def play(self, run: Run) -> Flow[None]:
        while not run.ledger.end:
            job = self.job(run)
            run.begin_phase(str(len(job.checkpoints) + 1), job.counts)
            phase = "stopped" if job.aborted else self.next_phase(job)
            try:
                outcomes = yield from self._end(job, phase) if isinstance(phase, str) else phase
                checkpoint = job.checkpoint(self.revision, outcomes)
            except AbortedError:
                checkpoint = job.checkpoint(self.revision, [], aborted=True)
            yield from run.fact("checkpoint", lambda: checkpoint, kind="checkpoint")
        if self.afterwards:
            run.begin_phase("afterwards", {})
            yield from self.afterwards(self.job(run))

    def _end(self, job: J, status: Ending) -> Phase:
        """This is the only way to the end, so no workflow can pass without the rule in `passing`."""
        run, unverified = job.run, []
        if job.aborted and self.on_abort:
            yield from self.on_abort(job)
        if status == "passed" and job.BUILDS:
            whole, outdated = yield from passing.confirm(job)
            if outdated:
                return [outdated]
            unverified = passing.unverified(job)
        else:
            now = yield from run.fact("snapshot", lambda: run.tree.capture("end"), Moment, "snapshot")
            whole = Interval(run.tree, 0, now.index)
        yield from job.checks.weakened("Whole run", whole)
        yield from run.fact(
            "end", lambda: End(status, job.summary(status, unverified), whole.changes, unverified), End, "end"
        )
        return []
