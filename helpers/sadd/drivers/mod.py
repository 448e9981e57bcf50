"""Driving a run through the mod, which lends the engine the host's agents, Bash tool, dialogs and screen."""

import os
import shlex
import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import Timeout

from sadd import host, templates
from sadd.drivers import outcomes
from sadd.drivers.board import Board
from sadd.drivers.calls import Calls
from sadd.drivers.grant import Grants
from sadd.drivers.pipe import HostGoneError, Message, Pipe
from sadd.drivers.reuse import Authors, Openings, needless_reminders
from sadd.drivers.steering import Steering, about_live_run, recap
from sadd.drivers.words import send_words
from sadd.engine import briefs
from sadd.engine.gates import Gate
from sadd.engine.ledger import offer_name
from sadd.engine.records import CutShort, Offer, Reply
from sadd.engine.requests import Action, Ask, Check, Converse, Launch
from sadd.errors import SaddError
from sadd.messages import _
from sadd.rules.guards import guards, keeping_out_of
from sadd.rules.standing import CheckResult
from sadd.runs import activity, view
from sadd.runs.session import EXIT_CODES, Session, State
from sadd.terms import status_of
from sadd.text import fit, inline

# How often to look for a stop or an answer from another terminal.
POLL_SECONDS = 0.2
MOST_OPTIONS = 4
_HAND_BACK = {
    "description": "Hand the finished design or report back to sadd, which then carries on by itself.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


@dataclass
class ModDriver:
    pipe: Pipe
    session: Session
    interactive: bool
    # Notices up to this journal entry have been shown.
    shown: int = 0
    # The actions that the mod is carrying out, by name.
    issued: dict[str, Action] = field(default_factory=dict)
    dismissed: set[str] = field(default_factory=set)
    authors: Authors = field(default_factory=Authors)
    openings: Openings = field(default_factory=Openings)
    concluded: bool = False
    # Every agent and check that was ever ordered, since a background shell can wake an agent after its report.
    ordered: dict[str, Action] = field(default_factory=dict)

    board: Board = field(default_factory=Board)
    drawn: dict[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.calls = Calls(self.session)
        self.grants = Grants(self.pipe, self.session, self.interactive)
        self.steering = Steering(self.pipe, self.interactive, len(self.session.read().ledger.notes))

    def drive(self, adopt: Mapping[str, str]) -> int:
        """`adopt` maps the labels of agents that are still running to their ids. Return the exit code."""
        try:
            self.session.driver.acquire(timeout=1)
        except Timeout:
            self.pipe.send("show", text=_("Run {run} is under way already.").format(run=self.session.id))
            return 0
        try:
            # What a driver that crashed has left there is no longer true.
            activity.report_calls(self.session.read(), None)
            return self._loop(adopt)
        except HostGoneError:
            if self.session.peek().status == "running":
                self.session.stop(_("The conversation ended."))
            return 1
        finally:
            self._cancel(list(self.issued))
            self.session.driver.release()

    def _loop(self, adopt: Mapping[str, str]) -> int:
        send_words(self.pipe)
        self.grants.put_off_first_checks()
        state, controls_seen = self.session.advance(), 0
        self.calls.take_over(it for it in state.actions if isinstance(it, Launch) and self._label(it) in adopt)
        while True:
            if len(state.run.ledger.controls) != controls_seen:
                controls_seen = len(state.run.ledger.controls)
                self.dismissed.clear()
            self._sync(state, adopt)
            adopt = {}
            is_held = any(self._is_held(action) for action in state.actions)
            if not self.issued and not is_held and not self._has_unissued(state):
                break
            while not (message := self._receive()) and not self.session.journal.has_news():
                if self.interactive:
                    self._draw(state)
                # Noting a tool call reads the journal, after which a stop or a note in it is no longer news.
                if self._has_unissued(state) or len(state.run.ledger.controls) != controls_seen:
                    break
            state = self._accept(message) if message else self.session.advance()
        if state.status == "waiting":
            gate = Gate(state.run, state.questions[0])
            text = templates.render("notices/waiting.md", gate=gate, run=state.run, asked=self.interactive)
            self.pipe.send("show", text=text, note=about_live_run(state, can_pass_on=False))
        return EXIT_CODES[state.status]

    def _label(self, launch: Launch) -> str:
        """A reloaded mod knows an agent by it. So it is the recorded one, however a translation has changed since."""
        return self.session.journal.read(offer_name(launch.name), Offer).label

    def _is_held(self, action: Action) -> bool:
        return isinstance(action, Launch) and action.not_before > time.time()

    def _has_unissued(self, state: State) -> bool:
        """Whether a launch that waited for a usage limit is now due."""
        launches = (it for it in state.actions if isinstance(it, Launch) and it.not_before)
        return any(it.name not in self.issued and not self._is_held(it) for it in launches)

    def _draw(self, state: State) -> None:
        if (drawn := self.board.drawn(state) | self.steering.board) != self.drawn:
            self.drawn = drawn
            self.pipe.send("progress", **drawn)

    def _receive(self) -> Message | None:
        """The next result. A tool call that the mod tells of waits for its `noted`."""
        message = self.pipe.receive(POLL_SECONDS)
        if not message or "op" not in message:
            return message
        if message.get("phase") != "end":
            call = f"{message.get('tool')} {message.get('path') or message.get('command') or ''}"
            self.board.hear(message["id"], message.get("text") or call)
        if message["op"] == "tool":
            self.calls.hear(message, self.ordered.get(message["id"]))
            self.pipe.send("noted", call=message["call"], phase=message["phase"])
        elif message["op"] == "permit":
            decision = self.grants.decide(message, self.ordered.get(message["id"]))
            self.pipe.send("noted", call=message["call"], phase=message["phase"], decision=decision)
        return None

    def _sync(self, state: State, adopt: Mapping[str, str]) -> None:
        wanted = {action.name: action for action in self.grants.ask_first(state, self.issued)}
        if stale := [name for name in self.issued if name not in wanted]:
            tickets = [self.issued[name].ticket for name in stale]
            self._cancel(stale)
            # Their calls could still write until this moment, and none of that is the user's.
            with self.session.journal.transaction():
                self.session.observe()
            for ticket in tickets:
                self.calls.forget(ticket)
        for notice in view.notices(state.run, self.shown):
            self.pipe.send("show", text=notice)
        self.shown = len(state.run.journal.entries)
        self._draw(state)
        self.steering.sync(state, self.issued)
        if not state.active and not self.concluded:
            self.concluded = True
            self.pipe.send("show", text=state.summary, note=recap(state))
            if state.run.ledger.end:
                self._notify(state, status_of(state.status, state.run.ledger.end.unverified))
        for name, action in wanted.items():
            if name not in self.issued and name not in self.dismissed and not self._is_held(action):
                self._issue(state, action, adopt)

    def _issue(self, state: State, action: Action, adopt: Mapping[str, str]) -> None:
        run, name = state.run, action.name
        if isinstance(action, Launch):
            order = view.describe(run, action, self._read_rules) | {"label": self._label(action)}
            if adopted := adopt.get(order["label"]):
                order["agentId"] = adopted
            else:
                continued = self.authors.message_for(run, action, self._read_rules)
                order |= continued or self.openings.share(run, action, order["prompt"], self.issued)
            self.pipe.send(
                "agent",
                id=name,
                **order,
                guards=[*guards(git_allowed=state.job.git_allowed), *(keeping_out_of(run.home) if run.home else ())],
                unwanted=needless_reminders(git_allowed=state.job.git_allowed),
                twin=[str(run.root), str(run.home)] if run.home else None,
            )
        elif isinstance(action, Check):
            self.pipe.send(
                "check",
                id=name,
                ticket=action.ticket,
                command=action.command,
                instead=action.instead if action.instead != action.command else "",
                isInsteadGranted=self.grants.covers_command(action.instead),
                # In a shell of its own, so that no `cd` outlasts it, and with all of its output in a file.
                opening=f"(cd {shlex.quote(str(action.cwd))} || exit 127; {action.preamble}eval ",
                closing=f') > {shlex.quote(str(self._log(action)))} 2>&1 < /dev/null; echo "{outcomes.EXITED} $?"',
                timeoutMs=int(run.settings.check_timeout * 1000),
            )
        elif not self.interactive or any(isinstance(other, Ask) for other in self.issued.values()):
            return
        elif isinstance(action, Converse):
            text = templates.render("briefs/parts/hand-back.md", prompt=briefs.conversation(run, action))
            self.pipe.send("converse", id=name, text=text, tool=_HAND_BACK)
        else:
            gate = Gate(run, action)
            if gate.context:
                self.pipe.send("show", text=gate.context)
            self._notify(state, gate.question)
            self.pipe.send(
                "ask",
                id=name,
                question=f"{fit(run.task, 50)}: " * bool(run.home) + gate.question,
                options=gate.shortlist(MOST_OPTIONS),
            )
        self.issued[name] = self.ordered[name] = action
        self.board.begin(action)

    def _notify(self, state: State, news: str) -> None:
        if self.interactive:
            self.pipe.send("notify", text=f"{fit(state.run.task, 50)}: {fit(news, 150)}")

    def _log(self, check: Check) -> Path:
        return host.temp_folder() / f"{os.getpid()}-{zlib.crc32(check.name.encode()):08x}.log"

    def _read_rules(self, paths: Sequence[str]) -> Mapping[str, str]:
        """What is denied is recorded, so that the receipt leaves it out too."""
        run = self.session.read()
        asked = [path.replace(str(run.root), str(run.home or run.root), 1) for path in paths]
        decisions = dict(zip(paths, self.pipe.call("readable", paths=asked).get("decisions", ()), strict=False))
        denied = {os.path.relpath(path, self.session.root) for path, it in decisions.items() if it == "deny"}
        with self.session.journal.transaction():
            if new := denied - self.session.ledger.denied:
                self.session.journal.append("denied", "", sorted(path for path in new if not path.startswith("../")))
        return decisions

    def _accept(self, message: Message) -> State:
        if message["id"] in self.issued and self.steering.holds(message):
            self.board.doing.pop(message["id"], None)
            return self.session.advance()
        action = self.issued.pop(message["id"], None)
        if self.steering.releases(message) or self.grants.takes_answer(action, message):
            return self.session.advance()
        result: Reply | CheckResult | str
        if isinstance(action, Launch):
            self.authors.remember(action, result := self._reply(message))
        elif isinstance(action, Check):
            result = outcomes.check(message, self._log(action))
        elif isinstance(action, Ask) and "answer" in message:
            result = Gate(self.session.read(), action).as_in_shortlist(message["answer"], MOST_OPTIONS)
        else:
            self.dismissed.add(message["id"])
            return self.session.advance()
        try:
            return self.session.submit(action.name, lambda _: result)
        except SaddError as error:
            if not isinstance(action, Ask) or action.name in self.session.journal.named:
                raise
            self.pipe.send("show", text=inline(error))
            return self.session.advance()
        finally:
            self.calls.forget(action.ticket)

    def _reply(self, message: Message) -> Reply:
        return outcomes.reply(message, self.session.read().ledger.used_by(message.get("agentId", "")))

    def _cancel(self, names: Sequence[str]) -> None:
        for name in names:
            if isinstance(action := self.issued.pop(name), Check):
                self._log(action).unlink(missing_ok=True)
        with suppress(HostGoneError):
            for stopped in self.pipe.call("cancel", ids=names).get("stopped", ()) if names else ():
                with self.session.journal.transaction():
                    offer = self.session.journal.read(offer_name(stopped["id"]), Offer)
                    self.session.journal.append("cut short", "", CutShort(offer, self._reply(stopped)))
