"""One run, opened from its journal: where it stands, moving it on, and taking a result."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import msgspec
from filelock import FileLock, Timeout

from sadd import config, messages, migrations, project, workflows
from sadd.engine import baseline_copy, run_index
from sadd.engine.authorship import Witness, unobserved
from sadd.engine.gates import STOP, Gate
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger, offer_name
from sadd.engine.records import Answer, Control, Reply
from sadd.engine.replay import Replay
from sadd.engine.requests import Action, Ask, Check, Launch, has_tool
from sadd.engine.run import IN_PHASE, Run
from sadd.engine.secrets import Secrets
from sadd.errors import SaddError
from sadd.messages import _, listing
from sadd.migrations.revisions import upgrade
from sadd.replies.parse import parse
from sadd.replies.shapes import AFTERTHOUGHT, LARGEST_REPLY, InvalidReplyError
from sadd.rules.standing import CheckResult
from sadd.runs import activity, overwrites, receipt
from sadd.runs.check_output import read_check
from sadd.snapshots.claims import Claim
from sadd.text import dollars
from sadd.workflows.common.job import Job
from sadd.workflows.common.workflow import Workflow

Status = Literal["running", "waiting", "passed", "failed", "stopped", "planned"]
EXIT_CODES: dict[Status, int] = {"passed": 0, "planned": 0, "failed": 1, "stopped": 1, "running": 3, "waiting": 3}
# One rate limit stops five reviewers, and one answer should move them all on.
_SHARED_GATES = ("interrupted", "unreviewed")


class UnusedResultsError(SaddError):
    """The workflow no longer asks for what the journal holds. To go on would be to guess what those results meant."""


@dataclass
class State:
    run: Run
    workflow: Workflow[Any]
    # Everything that the workflow is waiting for, even while the run is stopped.
    requests: list[Action]

    @cached_property
    def job(self) -> Job:
        job: Job = self.workflow.job(self.run)
        return job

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
    def held_until(self) -> float:
        """The time at which the last launch that waits for a usage limit may start."""
        return max((action.not_before for action in self.actions if isinstance(action, Launch)), default=0)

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


class Session:
    def __init__(self, root: Path, run_id: str) -> None:
        self.root, self.id, self.private = root, run_id, run_index.folder_of(root, run_id)
        self.journal = Journal(self.private)
        self.ledger = Ledger(self.journal)
        # Held for as long as a conversation drives the run, and freed by the system if that conversation dies.
        self.driver = FileLock(self.private / "driver.lock")
        self._witnessed = -1

    @classmethod
    def open(cls, run_id: str | None = None, *, is_only_a_look: bool = False) -> "Session":
        root = migrations.open_project()
        locate = partial(run_index.locate, root, run_id, is_only_a_look=is_only_a_look)
        try:
            session = cls(*locate())
        except SaddError:
            speak_as_latest(root)
            session = cls(*locate())  # It fails again, in the language that the user has been reading.
        session.speak()
        return session

    def speak(self) -> None:
        """This is the run that the user means, so all that is said from here on is in its language."""
        with suppress(SaddError):  # A damaged run can still be stopped.
            messages.speak(self.read().language)

    @property
    def folder(self) -> Path:
        return self.root / project.RUNS / self.id

    @property
    def is_driven(self) -> bool:
        try:
            with FileLock(self.driver.lock_file, timeout=0):
                return False
        except Timeout:
            return True

    @cached_property
    def _run(self) -> Run:
        return Run(self.root, self.journal)

    @property
    def workflow(self) -> Workflow[Any]:
        return workflows.load(self.ledger.start.workflow)

    def read(self) -> Run:
        """What the journal holds, without a replay."""
        with self.journal.transaction():
            return self._run

    def peek(self) -> State:
        """Where the run stands, with nothing new done."""
        with self.journal.transaction():
            return self._state(self._replay_recorded())

    def under_way(self) -> Sequence[Action]:
        """What the run is waiting for, as far as this release can tell."""
        try:
            return self.peek().requests
        except SaddError:
            return []

    def advance(self, *, after_end: bool = False) -> State:
        """Do all that the engine can do by itself, and return what is then open."""
        with self.journal.transaction():
            run, replay = self._run, self._replay_recorded()
            self._take_witness(replay.actions)
            if self.ledger.active and not run.folder.exists():
                run.view.write_again()
            if replay.needs_fact and (after_end if self.ledger.end else self.ledger.active):
                replay = self._replay_live()
            state = self._state(replay)
            for action in state.actions:
                action.prepare()
                if isinstance(action, Launch):
                    self._begin(action)
            checks = (action for action in state.actions if isinstance(action, Check))
            if suspecting := [check.after_failure for check in checks if check.after_failure is not None]:
                run.own_files.set_aside(suspecting[0])
                return state
            run.own_files.put_back()
            if (end := self.ledger.end) and not run.view.copies["summary.md"].exists():
                receipt.write(run)
                baseline_copy.remove(run)
                run.tree.store.tidy_after_run()
                run.view.write("summary.md", end.summary)
            run.view.back_up()
            project.back_up_handoff(self.root)
            return state

    def _take_witness(self, requests: Sequence[Action], *, crashed: bool = False) -> None:
        """What was open when the transaction began accounts for whatever has changed."""
        if self._witnessed != self.journal.transactions:
            self._witnessed = self.journal.transactions
            under_way = [it for it in requests if self.ledger.active or isinstance(it, Ask)]
            driven = self.is_driven
            self._run.tree.witness = activity.witness(
                self._run, under_way, is_driven=driven, crashed=crashed and not driven
            )

    def observe(self, *, crashed: bool = False) -> None:
        """Snapshot the tree, because who may be writing to it is about to change. Call it inside a transaction."""
        if self._witnessed != self.journal.transactions:
            self._take_witness(self.under_way(), crashed=crashed)
        self._run.tree.observe()

    def _replay_recorded(self) -> Replay:
        upgrade(self._run, self.workflow)
        replay = Replay(self.journal, live=False)
        replay.advance(self.workflow.play(self._run))
        checkpoints = self.journal.of_kind("checkpoint")
        for entry in () if self.ledger.end else self.journal.entries[checkpoints[-1].number if checkpoints else 0 :]:
            if IN_PHASE in entry.name and entry.kind != "offer" and entry.name not in replay.used:
                raise UnusedResultsError(
                    _(
                        "Run {run} recorded a result that this release of sadd does not ask for ({name}), so nothing "
                        "more was done. `sadd resume` starts the open phase again, and keeps all before it."
                    ).format(run=self.id, name=entry.name)
                )
        return replay

    def _replay_live(self) -> Replay:
        """A slow fact waits, as long as there is something to get on with that cannot change a file."""
        self._run.own_files.put_back()
        replay = Replay(self.journal, live=True)
        replay.advance(self.workflow.play(self._run))
        if replay.put_off and (not replay.actions or any(has_tool(action, "Bash") for action in replay.actions)):
            replay = Replay(self.journal, live=True, waits_for_slow_facts=True)
            replay.advance(self.workflow.play(self._run))
        return replay

    def _state(self, replay: Replay) -> State:
        """Agents in flight finish. Once the budget is spent, a question takes the place of any new one."""
        ledger, requests = self.ledger, replay.actions
        allowed = [it for it in requests if not isinstance(it, Launch) or ledger.offered(it.name)]
        if ledger.budget is not None and len(allowed) < len(requests) and ledger.spent >= ledger.budget:
            name = f"budget-{sum(control.action == 'budget' for control in ledger.controls) + 1}"
            values = {"budget": ledger.budget, "spent": ledger.spent, "more": math.ceil(2 * ledger.spent) or 1}
            requests = [*allowed, Ask(name=name, ticket=name, gate="budget", values=values)]
        return State(self._run, self.workflow, requests)

    def set_budget(self, amount: float | None) -> None:
        if amount is not None and amount <= self.ledger.spent:
            raise SaddError(
                _("The run has already cost {spent}. Give a budget above that.").format(
                    spent=dollars(self.ledger.spent)
                )
            )
        self.journal.append("control", "", Control("budget", budget=amount))

    def _begin(self, launch: Launch) -> None:
        if unobserved(launch, self.root) and not self.ledger.offered(launch.name):
            activity.keep_ignored(self._run, launch.expects)
            self.observe()
        self._offer(launch)

    def _offer(self, launch: Launch) -> None:
        if not self.ledger.offered(launch.name):
            self.journal.append("offer", offer_name(launch.name), launch.offer)

    def submit(self, ticket: str, result: Callable[[Action], Reply | CheckResult | str]) -> State:
        """Record a result once. `result` is given the open request, and returns what suits its kind."""
        with self.journal.transaction():
            state = self.advance()
            request = next((it for it in state.requests if ticket in (it.ticket, it.name)), None)
            if request is None:
                if ticket in self.journal.named or state.job.has_issued(ticket):
                    return state
                tickets = listing(it.ticket for it in state.actions) or _("none")
                raise SaddError(
                    _("Run {run} has no ticket '{ticket}'. Open tickets: {tickets}.").format(
                        run=self.id, ticket=ticket, tickets=tickets
                    )
                )
            given = result(request)
            if not self.ledger.active and not isinstance(request, Ask):
                # It has gone on after the stop.
                state.run.tree.witness = Witness(unobserved(request, self.root))
            if isinstance(request, Launch) and isinstance(given, Reply):
                self._take_reply(state, request, given)
            elif isinstance(request, Check) and isinstance(given, CheckResult):
                state.run.own_files.put_back()
                self.observe()
                self.journal.append(request.kind, request.name, read_check(state.run, request, given))
            elif isinstance(request, Ask) and isinstance(given, str):
                answer = Gate(state.run, request).read(given)
                if not self.ledger.end:
                    self.observe()
                self.decide(state, request, answer)
            else:
                raise SaddError(_("That is the wrong kind of result for {ticket}.").format(ticket=ticket))
            return self.advance(after_end=isinstance(request, Ask))

    def _take_reply(self, state: State, launch: Launch, reply: Reply) -> None:
        self._offer(launch)
        if reply.unreviewed and self.ledger.waives_review:
            reply.warning = ""
        if len(reply.text) <= LARGEST_REPLY:
            reply.text = Secrets(state.run).masked(reply.text)
        reply = _validated_for_both(launch, reply)
        if unobserved(launch, self.root):
            self.observe()
        if has_tool(launch, "Edit") and not reply.failure and not reply.errors:
            activity.credit_claims(state.run, launch, msgspec.json.decode(reply.value, type=_Claims).claims)
        self.journal.append(launch.kind, launch.name, reply)
        if has_tool(launch, "Edit"):
            overwrites.put_back(state.run, launch)

    def decide(self, state: State, ask: Ask, answer: Answer) -> None:
        if answer.choice == STOP:
            self.journal.append("answer", "", answer)
            self.stop()
        elif ask.gate == "budget":
            self.set_budget(config.parse_budget(answer.text or str(ask.values["more"])))
            self.journal.append("answer", ask.name, answer)
        else:
            for request in state.requests:
                if _shared_name(request) == _shared_name(ask):
                    self.journal.append("answer", request.name, answer)
        receipt.write_decisions(state.run)

    def stop(self, note: str = "") -> None:
        with self.journal.transaction():
            if self.ledger.active or run_index.current_id(self.root) in (None, "", self.id):
                project.remove_raw_output(self.root)
            if self.ledger.active:
                self._run.own_files.put_back()
                self._take_witness(self.under_way(), crashed=True)
                self.journal.append("control", "", Control("stop", note))
                self.observe()
                baseline_copy.remove(self._run)
                receipt.write(self._run)


def speak_as_latest(root: Path) -> None:
    """For what is about no single run, such as the list of them."""
    for run, place in list(run_index.every_run(root).items())[-1:]:
        Session(place, run).speak()


class _Claims(msgspec.Struct):
    claims: list[Claim] = []


def _shared_name(request: Action) -> str:
    return request.gate if isinstance(request, Ask) and request.gate in _SHARED_GATES else request.name


def _validated_for_both(launch: Launch, given: Reply) -> Reply:
    """The agent is told what is wrong in English, and the user in their own language."""
    with messages.speaking(messages.ENGLISH):
        reply = _validated(launch, given)
    if reply.errors and messages.current() != messages.ENGLISH:
        reply.translated_errors = _validated(launch, given).errors
    return reply


def _validated(launch: Launch, reply: Reply) -> Reply:
    if reply.failure:
        return reply
    try:
        value = parse(reply.text, launch.role.reply)
        errors = list(launch.validate(value))
    except InvalidReplyError as error:
        if AFTERTHOUGHT in reply.text:
            # Of several answers, one may be the report and the others only talk. Two reports have to agree.
            parts = (msgspec.structs.replace(reply, text=part) for part in reply.text.split(AFTERTHOUGHT))
            *earlier, last = (_validated(launch, part) for part in parts)
            if not last.errors and all(part.errors for part in earlier):
                return last
        value, errors = None, list(error.args)
    text = reply.text if len(reply.text) <= LARGEST_REPLY else ""
    data = msgspec.Raw(msgspec.json.encode(None if errors else value))
    return msgspec.structs.replace(reply, text=text, value=data, errors=[error[:500] for error in errors[:20]])
