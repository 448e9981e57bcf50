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
from sadd.workflows.common.work import WHOLE_RUN, weakened_tests
from sadd.workspace.changes import Change

State = Literal["todo", "active", "done", "failed", "skipped"]


class Row(Struct):
    """One line of the live step list."""

    state: State
    label: str
    detail: str = ""


class Job:
    """Rebuilt by each replay, so at any moment it describes the run as far as it has got."""

    SUMMARY: ClassVar[str]

    def __init__(self, run: Run) -> None:
        self.run = run
        self.checks = Checks(run)

    @property
    def changes(self) -> list[Change]:
        moments = self.run.timeline.moments
        return self.run.timeline.between(moments[0], self.run.now) if moments else []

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
    # Questions that follow the summary, and never hold up the result.
    afterwards: Callable[[J], Flow[None]] | None = None

    def play(self, job: J) -> Flow[None]:
        run = job.run
        yield from run.snapshot("start", mark="start")
        try:
            status = yield from self.flow(job)
        except AbortedError:
            status = "stopped"
        run.seen = (yield from run.snapshot("end", mark="end", idle=True)).index
        yield from weakened_tests(run, WHOLE_RUN, "end", job.changes, job.checks.commands)
        yield from run.fact("end/end", lambda: End(status, job.summary(status), job.changes), End, "end")
        if self.afterwards:
            yield from self.afterwards(job)
