"""One run, opened from its journal: moving it on, and taking a result."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from sadd import config, workflows
from sadd.engine import shelf
from sadd.engine.gates import STOP, Gate
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger, offer_name
from sadd.engine.records import Answer, Control, Reply
from sadd.engine.replay import replay
from sadd.engine.requests import Action, Ask, Check, Launch
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.rules.standing import CheckResult
from sadd.runs import attribution, receipt
from sadd.runs.budget import set_budget, within_budget
from sadd.runs.decisions import write_decisions
from sadd.runs.intake import trimmed, validated
from sadd.runs.state import State, shared_name
from sadd.workflows.common.job import AFTERWARDS
from sadd.workspace import files, project


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder.parent.parent
        self.journal = Journal(folder)
        self.ledger = Ledger(self.journal)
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

    def read(self) -> Run:
        """What the journal holds, without a replay."""
        with self.journal.transaction():
            return Run(self.root, self.journal)

    def peek(self) -> State:
        """Where the run stands, with nothing new done."""
        with self.journal.transaction():
            return self._replay(live=False)

    def advance(self, *, after_end: bool = False) -> State:
        """Do all that the engine can do by itself, and return what is then open."""
        with self.journal.transaction():
            state = self._replay(live=after_end if self.ledger.end else not self.ledger.stopped)
            for action in state.actions:
                if isinstance(action, Launch):
                    self._offer(action)
            if (end := self.ledger.end) and not (self.folder / "summary.md").exists():
                receipt.write(state.run)
                state.run.store.tidy_after_run()
                files.write(self.folder / "summary.md", end.summary)
            return state

    def _replay(self, *, live: bool) -> State:
        run = Run(self.root, self.journal)
        workflow = workflows.load(run.start.workflow)
        job = workflow.job(run)
        requests = replay(workflow.play(job), self.journal, live=live)
        if run.ledger.end:
            # A later release may have more steps than this run had. It is over all the same.
            return State(run, job, [it for it in requests if it.ticket.startswith(f"{AFTERWARDS}/")])
        return State(run, job, within_budget(run, requests))

    def _offer(self, launch: Launch) -> None:
        if not self.ledger.offered(launch.name):
            self.journal.append("offer", offer_name(launch.name), launch.offer)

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
                self.journal.append(request.kind, request.name, trimmed(given))
            elif isinstance(request, Ask) and isinstance(given, str):
                answer = Gate(state.run, request).read(given)
                if state.active:
                    attribution.from_outside(state.run, state.requests, alive=True)
                self.decide(state, request, answer)
            else:
                raise SaddError(f"That is the wrong kind of result for {ticket}.")
            return self.advance(after_end=isinstance(request, Ask))

    def _take_reply(self, state: State, launch: Launch, reply: Reply) -> None:
        self._offer(launch)
        if reply.unreviewed and self.ledger.waives_review:
            reply.warning = ""
        attribution.after_agent(state.run, launch, state.requests)
        self.journal.append(launch.kind, launch.name, validated(launch, reply))

    def decide(self, state: State, ask: Ask, answer: Answer) -> None:
        if answer.choice == STOP:
            self.journal.append("answer", "", answer)
            self.stop()
        elif ask.gate == "budget":
            set_budget(state.run, config.parse_budget(answer.text or str(ask.values["more"])))
            self.journal.append("answer", ask.name, answer)
        else:
            for request in state.requests:
                if shared_name(request) == shared_name(ask):
                    self.journal.append("answer", request.name, answer)
        write_decisions(state.run)

    def stop(self, note: str = "") -> State:
        with self.journal.transaction():
            state = self.peek()
            if state.active:
                self.journal.append("control", "", Control("stop", note))
                attribution.from_outside(state.run, state.requests, alive=self.is_driven)
                receipt.write(state.run)
            return state
