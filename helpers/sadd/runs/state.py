"""Where a run stands after a replay."""

from dataclasses import dataclass
from typing import Literal

from sadd.engine.requests import Action, Ask
from sadd.engine.run import Run
from sadd.workflows.common.job import Job

Status = Literal["running", "waiting", "passed", "failed", "stopped"]
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "stopped": 1, "running": 3, "waiting": 3}
# One rate limit stops five reviewers, and one answer should move them all on.
_SHARED_GATES = ("interrupted", "unreviewed")


@dataclass
class State:
    run: Run
    job: Job
    # Everything that the workflow is waiting for, even while the run is stopped.
    requests: list[Action]

    @property
    def actions(self) -> list[Action]:
        if self.run.ledger.stopped:
            return []
        first: dict[str, Action] = {}
        for request in self.requests:
            first.setdefault(shared_name(request), request)
        return list(first.values())

    @property
    def questions(self) -> list[Ask]:
        return [action for action in self.actions if isinstance(action, Ask)]

    @property
    def status(self) -> Status:
        ledger = self.run.ledger
        if ledger.end:
            return ledger.end.status
        if ledger.stopped:
            return "stopped"
        return "waiting" if self.actions and len(self.questions) == len(self.actions) else "running"

    @property
    def active(self) -> bool:
        return self.status in ("running", "waiting")

    @property
    def summary(self) -> str | None:
        if end := self.run.ledger.end:
            return end.summary
        return None if self.active else self.job.summary("stopped")


def shared_name(request: Action) -> str:
    return request.gate if isinstance(request, Ask) and request.gate in _SHARED_GATES else request.name
