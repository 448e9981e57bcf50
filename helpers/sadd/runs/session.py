"""One run, opened from its journal: where it stands, and taking a result."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from sadd import config, workflows
from sadd.engine import shelf
from sadd.engine.gates import STOP, Gate
from sadd.engine.journal import Journal
from sadd.engine.records import Answer, Control, Reply
from sadd.engine.replay import replay
from sadd.engine.requests import Action, Ask, Check, Launch
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.replies.parse import parse
from sadd.replies.shapes import LARGEST_REPLY, InvalidReplyError
from sadd.rules.standing import CheckResult
from sadd.runs import attribution, receipt
from sadd.text import printable
from sadd.workflows.common.job import Job
from sadd.workspace import files, project

Status = Literal["running", "waiting", "passed", "failed", "stopped"]
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "stopped": 1, "running": 3, "waiting": 3}
# One rate limit stops five reviewers, and one answer should move them all on.
_SHARED_GATES = ("interrupted", "unreviewed")
_LONGEST_OUTPUT = 10_000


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
            first.setdefault(_shared_name(request), request)
        return list(first.values())

    @property
    def questions(self) -> list[Ask]:
        return [action for action in self.actions if isinstance(action, Ask)]

    @property
    def status(self) -> Status:
        ledger = self.run.ledger
        if ledger.end or ledger.stopped:
            return ledger.end.status if ledger.end else "stopped"
        return "waiting" if self.actions and len(self.questions) == len(self.actions) else "running"

    @property
    def active(self) -> bool:
        return self.status in ("running", "waiting")

    @property
    def summary(self) -> str | None:
        end = self.run.ledger.end
        return end.summary if end else None if self.active else self.job.summary("stopped")


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder.parent.parent
        self.journal = Journal(folder)
        # Held for as long as a conversation drives the run, and freed by the system if that conversation dies.
        self.driver = FileLock(folder / "driver.lock")

    @classmethod
    def open(cls, run: str | None = None) -> "Session":
        return cls(shelf.find(project.here(), run))

    @property
    def is_driven(self) -> bool:
        try:
            with FileLock(self.driver.lock_file, timeout=0):
                return False
        except Timeout:
            return True

    def peek(self) -> State:
        """Where the run stands, with nothing new done."""
        with self.journal.transaction():
            return self._replay(live=False)

    def advance(self, *, after_end: bool = False) -> State:
        """Do all that the engine can do by itself, and return what is then open."""
        with self.journal.transaction():
            ledger = Run(self.root, self.journal).ledger
            state = self._replay(live=after_end if ledger.end else not ledger.stopped)
            for launch in state.actions:
                if isinstance(launch, Launch) and not self._is_offered(launch):
                    self.journal.append("offer", f"{launch.name}:offer", launch.offer)
            if ledger.end and not (self.folder / "summary.md").exists():
                receipt.write(state.run)
                state.run.store.tidy_after_run()
                files.write(self.folder / "summary.md", ledger.end.summary)
            return state

    def _replay(self, *, live: bool) -> State:
        run = Run(self.root, self.journal)
        workflow = workflows.load(run.start.workflow)
        job = workflow.job(run)
        requests = replay(workflow.play(job), self.journal, live=live)
        if run.ledger.end:
            # A later release may have more steps than this run had. It is over all the same.
            return State(run, job, [request for request in requests if request.ticket.startswith("proposals/")])
        return State(run, job, self._within_budget(run, requests))

    def _is_offered(self, launch: Launch) -> bool:
        return f"{launch.name}:offer" in self.journal.named

    def _within_budget(self, run: Run, requests: list[Action]) -> list[Action]:
        """Agents in flight finish. Once the budget is spent, a question takes the place of any new one."""
        budget = run.ledger.budget
        allowed = [it for it in requests if not isinstance(it, Launch) or self._is_offered(it)]
        if budget is None or len(allowed) == len(requests) or run.ledger.spent < budget:
            return requests
        number = sum(control.action == "budget" for control in run.ledger.controls) + 1
        values = {"budget": budget, "spent": run.ledger.spent, "more": math.ceil(2 * run.ledger.spent) or 1}
        return [*allowed, Ask(name=f"budget-{number}", gate="budget", values=values)]

    def submit(self, ticket: str, result: Callable[[Action], Reply | CheckResult | str]) -> State:
        """Record a result once. `result` is given the open request, and returns what suits its kind."""
        with self.journal.transaction():
            state = self.advance()
            request = next((it for it in state.requests if ticket in (it.ticket, it.name)), None)
            if request is None:
                if ticket in self.journal.named or f"{ticket}#1" in self.journal.named:
                    return state
                tickets = ", ".join(it.ticket for it in state.actions) or "none"
                raise SaddError(f"Run {state.run.id} has no ticket '{ticket}'. Open tickets: {tickets}.")
            given = result(request)
            if isinstance(request, Launch) and isinstance(given, Reply):
                self._take_reply(state, request, given)
            elif isinstance(request, Check) and isinstance(given, CheckResult):
                self.journal.append(request.kind, request.name, _trimmed(given))
            elif isinstance(request, Ask) and isinstance(given, str):
                answer = Gate(state.run, request).read(given)
                if state.active:
                    attribution.from_outside(state.run, state.requests, alive=True)
                self.decide(state, request, answer)
            else:
                raise SaddError(f"That is the wrong kind of result for {ticket}.")
            return self.advance(after_end=isinstance(request, Ask))

    def _take_reply(self, state: State, launch: Launch, reply: Reply) -> None:
        if not self._is_offered(launch):
            self.journal.append("offer", f"{launch.name}:offer", launch.offer)
        if reply.unreviewed and any(answer.choice == "always" for _, answer in state.run.ledger.decisions):
            reply.warning = ""
        attribution.after_agent(state.run, launch, state.requests)
        self.journal.append(launch.kind, launch.name, _validated(launch, reply))

    def decide(self, state: State, ask: Ask, answer: Answer) -> None:
        if answer.choice == STOP:
            self.journal.append("answer", "", answer)
            self.stop()
        elif ask.gate == "budget":
            amount = config.dollars(answer.text or str(ask.values["more"]))
            self.set_budget(state.run, amount)
            self.journal.append("answer", ask.name, answer)
        else:
            for request in state.requests:
                if _shared_name(request) == _shared_name(ask):
                    self.journal.append("answer", request.name, answer)
        receipt.write_decisions(state.run)

    def set_budget(self, run: Run, amount: float | None) -> None:
        if amount is not None and amount <= run.ledger.spent:
            raise SaddError(f"The run has already cost ${run.ledger.spent:.2f}. Give a budget above that.")
        self.journal.append("control", "", Control("budget", budget=amount))

    def stop(self, note: str = "") -> State:
        with self.journal.transaction():
            state = self.peek()
            if state.active:
                self.journal.append("control", "", Control("stop", note))
                attribution.from_outside(state.run, state.requests, alive=self.is_driven)
                receipt.write(state.run)
            return state


def _shared_name(request: Action) -> str:
    return request.gate if isinstance(request, Ask) and request.gate in _SHARED_GATES else request.name


def _validated(launch: Launch, reply: Reply) -> Reply:
    if reply.failure:
        return reply
    try:
        value = parse(reply.text, launch.role.reply)
        errors = list(launch.validate(value))
    except InvalidReplyError as error:
        value, errors = None, list(error.args)
    text = reply.text if len(reply.text) <= LARGEST_REPLY else ""
    data = msgspec.Raw(msgspec.json.encode(None if errors else value))
    return msgspec.structs.replace(reply, text=text, value=data, errors=[error[:500] for error in errors[:20]])


def _trimmed(result: CheckResult) -> CheckResult:
    output = printable(result.output).strip()
    if len(output) > _LONGEST_OUTPUT:
        output = f"{output[:2000]}\n[… cut …]\n{output[2000 - _LONGEST_OUTPUT :]}"
    return msgspec.structs.replace(result, output=output)
