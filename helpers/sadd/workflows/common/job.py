"""A workflow, the state that one run of it builds up, and the frame that every run is played in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from msgspec import Struct

from sadd import templates
from sadd.engine.records import End, Ending
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.workflows.common.asking import AbortedError
from sadd.workflows.common.checks import Checks
from sadd.workflows.common.weakened import weakened_tests

AFTERWARDS = "proposals"
RowState = Literal["todo", "active", "done", "failed", "skipped"]


class Row(Struct):
    """One line of the live step list."""

    state: RowState
    label: str
    detail: str = ""


class Job:
    """Rebuilt by each replay, so at any moment it describes the run as far as it has got."""

    SUMMARY: ClassVar[str]

    def __init__(self, run: Run) -> None:
        self.run = run
        self.checks = Checks(run)

    def progress(self) -> list[Row]:
        return []

    def summary(self, status: Ending) -> str:
        return templates.render(self.SUMMARY, job=self, run=self.run, status=status)


J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class Workflow(Generic[J]):
    job: Callable[[Run], J]
    flow: Callable[[J], Flow[Ending]]
    usage: str
    flags: tuple[str, ...]
    takes: Literal["task", "path"] = "task"
    # What to put in order when the user aborts.
    on_abort: Callable[[J], Flow[None]] | None = None
    # Questions that follow the summary, and never hold up the result. They are asked in the scope AFTERWARDS.
    afterwards: Callable[[J], Flow[None]] | None = None

    def play(self, job: J) -> Flow[None]:
        run = job.run
        yield from run.snapshot("start", mark="start")
        try:
            status = yield from self.flow(job)
        except AbortedError:
            status = "stopped"
            if self.on_abort:
                yield from self.on_abort(job)
        run.seen = (yield from run.snapshot("end", mark="end", idle=True)).index
        yield from weakened_tests(job.checks, "end")
        yield from run.fact("end/end", lambda: End(status, job.summary(status), run.changes), End, "end")
        if self.afterwards:
            yield from self.afterwards(job)
