"""Driving a run without the mod. A small model, the relay, makes the tool calls that this prints.

It carries no text back: the task, the replies and the user's answers are read from the host's transcripts.
"""

import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from filelock import FileLock, Timeout
from msgspec.structs import replace

from sadd import host, migrations, project, templates
from sadd.commits.records import is_due
from sadd.drivers import conversation, relay_orders, relayed_calls
from sadd.drivers.relay_orders import COMMIT, LISTING, Listing, Order, last_listing, listings
from sadd.drivers.relayed_calls import UndeliveredError, UnreadableError
from sadd.drivers.transcripts import FLUSH_SECONDS, POLL_SECONDS, Call, Transcript, Transcripts
from sadd.engine import briefs, run_index
from sadd.engine.gates import Gate
from sadd.engine.records import Reply
from sadd.engine.requests import Check, Converse, Launch
from sadd.errors import SaddError
from sadd.messages import _
from sadd.rules.standing import CheckResult
from sadd.runs import lifecycle, view
from sadd.runs.session import Session, State

AGENT = "sadd:relay"
# How often the relay may come back without having made a call.
_MOST_MISSES = 3
# The host passes on 30,000 characters of a command's output.
_LONGEST_REPORT = 25_000
_WAIT_POLL_SECONDS = 0.2


def start() -> str:
    """Start or resume a run, as the skill that forked the relay was told to."""
    transcripts = Transcripts()
    if not (found := _caller(transcripts, " relay start")):
        raise SaddError(
            _(
                "Without the mod, sadd reads its agents' replies from Claude Code's transcripts, and {folder} has "
                "none of this command. Start Claude Code so that it saves the conversation, without "
                "`--no-session-persistence`."
            ).format(folder=transcripts.folder)
        )
    relay, call = found
    host.heed_command_line(migrations.open_project())
    if any(" relay start" in _command(it) and it.result and not it.is_error for it in relay.calls.values()):
        # Once more, and the same words would answer the next question too.
        return _Turn(_session_of(relay), transcripts, relay, call).take()
    name, typed = conversation.command_of(relay, transcripts.main())
    if name == "resume":
        session, shown = lifecycle.resume_as_typed(typed)
    elif name == "answer":
        session, shown = _answer(transcripts, typed)
    else:
        session, shown = _start_run(transcripts, name, typed), 0
    _refuse_what_needs_the_mod(session)
    return _Turn(session, transcripts, relay, call).take(Listing(transcripts.id, relay.id, shown))


def carry_on(token: str) -> str:
    """Take the results of what was ordered, waiting for any that run in the background, and say what is next."""
    transcripts = Transcripts()
    if not (found := _caller(transcripts, f" relay next {token}")):
        raise SaddError(
            _("The relay has lost its transcript, as after /clear. Once its agents have ended, use /sadd:resume.")
        )
    relay, call = found
    return _Turn(_session_of(relay), transcripts, relay, call).take()


def run_check(token: str) -> str:
    """Run a check from inside the Bash call that names it. That this call is under way shows that it was allowed."""
    transcripts, words = Transcripts(), f" relay check {token}"
    if found := _caller(transcripts, words):
        relay, deadline = found[0], time.monotonic() + FLUSH_SECONDS
        orders = listings(_session_of(relay).read())[-1].orders
        order = next((it for it in orders if it.script and it.input["command"].endswith(words)), None)
        while order and time.monotonic() < deadline:
            if _is_allowed(order, list(relay.refresh().calls.values())):
                shell = ["bash", "-c", order.script]
                return subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout.decode()
            time.sleep(POLL_SECONDS)
    raise SaddError(_("The check was not run, because the relay did not make the calls for it as ordered."))


def _is_allowed(order: Order, calls: list[Call]) -> bool:
    """The host runs a message's shell commands in turn, so the first without a result is the one that is running."""
    running = next((it for it in calls if it.tool == "Bash" and it.result is None), None)
    if not running or running is not order.call_among(calls):
        return False
    parts = order.for_parts and order.for_parts.call_among(calls)
    return not order.parts or bool(parts and parts.result is not None and not parts.is_error)


def report(text: str) -> str:
    """The last thing that a relay is told."""
    return templates.render("relay/finish.md", text=text.strip())


def refuse_a_model_s_word(session: Session, conversation_id: str) -> None:
    """No guard stands between the relay, or a role, and a command that takes a result or an answer."""
    last = last_listing(session.read())
    if last and last[1].conversation == conversation_id:
        raise SaddError(
            _("In this conversation, only sadd's relay moves run {run} on. Continue it with /sadd:resume.").format(
                run=session.id
            )
        )


def _command(call: Call) -> str:
    return str(call.input.get("command", ""))


def _caller(transcripts: Transcripts, words: str) -> tuple[Transcript, Call] | None:
    """The relay that is running this command. Once the call is in its transcript, so is every call before it."""
    deadline = time.monotonic() + FLUSH_SECONDS
    while time.monotonic() < deadline:
        for relay in transcripts.of_type(AGENT):
            if open_calls := [it for it in relay.calls.values() if it.result is None and words in _command(it)]:
                return relay, open_calls[0]
        time.sleep(POLL_SECONDS)
    return None


def _session_of(relay: Transcript) -> Session:
    root = migrations.open_project()
    for run_id in dict.fromkeys(filter(None, (run_index.current_id(root), *reversed(run_index.run_ids(root))))):
        session = Session(root, run_id)
        if any(listing.relay == relay.id for listing in listings(session.read())):
            session.speak()
            return session
    raise SaddError(_("This relay has no run. Continue yours with /sadd:resume."))


def _start_run(transcripts: Transcripts, name: str, typed: str) -> Session:
    main = transcripts.main()
    said = conversation.messages(main) if main else []
    session = lifecycle.start(name, typed, conversation=lifecycle.Conversation.of(transcripts.id, said))
    if not main or main.damaged:
        with session.journal.transaction():
            notice = _("Not all of this conversation could be read, so the agents may not know what you discussed.")
            session.journal.append("notice", "", notice)
    return session


def _answer(transcripts: Transcripts, handed_back: str) -> tuple[Session, int]:
    """The conversation's model has called the skill. It may hand back its own work, but the answer is the user's."""
    session, main = Session.open(), transcripts.main()
    state, last = session.peek(), last_listing(session.read())
    ask = next((it for it in state.questions if last and it.name == last[1].asked), None)
    if not last or not ask:
        raise SaddError(_("No question of sadd's is waiting here. Continue the run with /sadd:resume."))
    answer = handed_back if isinstance(ask, Converse) else ""
    answer = answer or (conversation.last_answer(main, last[0].at) if main else "")
    if not answer:
        raise SaddError(_("You have not answered yet. Reply here, or with `/sadd:resume <your answer>`."))
    shown = len(session.journal.entries)
    lifecycle.resume(session, answer=answer)
    return session, shown


def _refuse_what_needs_the_mod(session: Session) -> None:
    """A limit that cannot be kept must not pass for one that is."""
    if session.read().home:
        session.stop(_("Its agents cannot be kept to the worktree."))
        raise SaddError(_("Without the mod, agents cannot be kept to a worktree. Start again without `--worktree`."))
    if session.read().ledger.budget is not None:
        session.stop(_("The budget cannot be kept."))
        raise SaddError(
            _(
                "Without the mod the host gives no cost figures, so the budget cannot be kept, and the run is "
                "stopped. To go on with no limit: /sadd:resume --budget none"
            )
        )


@dataclass
class _Turn:
    """One command of the relay's. `call` is that command, in its transcript."""

    session: Session
    transcripts: Transcripts
    relay: Transcript
    call: Call
    # All that this relay has been told to do and that still matters, by name.
    orders: dict[str, Order] = field(default_factory=dict)
    # The names of those whose result cannot be had until the relay has made another request.
    undelivered: set[str] = field(default_factory=set)
    unreadable_since: dict[str, float] = field(default_factory=dict)

    def take(self, first: Listing | None = None) -> str:
        """With `first`, the relay is new to the run."""
        self._record_read_rules()
        # Held while a relay waits for its agents, which a second relay would launch again.
        with suppress(Timeout), FileLock(self.session.private / "relay.lock", timeout=1):
            listing = first or listings(self.session.read())[-1]
            if listing.relay == self.relay.id:
                if first:
                    project.remove_raw_output(self.session.root)
                self.orders = {order.name: order for order in listing.orders}
                return self._instruct(self._wait(), listing)
        if stops := self._stops([]):
            return self._list(stops)
        return report(_("Run {run} is under way already.").format(run=self.session.id))

    def _record_read_rules(self) -> None:
        """A receipt that is written later, from another terminal, must leave the same files out."""
        patterns = host.heed_command_line(self.session.root)
        with self.session.journal.transaction():
            if new := [it for it in patterns if it not in self.session.ledger.denied_patterns]:
                self.session.journal.append("denied patterns", "", new)

    @property
    def calls(self) -> list[Call]:
        return list(self.relay.calls.values())

    def _wait(self) -> State:
        """Until there is something for the relay to do, or the host is about to cut this command short."""
        deadline = time.monotonic() + 0.8 * relayed_calls.seconds_allowed(self.call)
        state = self.session.advance()
        while True:
            if self.relay.refresh().damage:
                raise SaddError(self.relay.damage)
            state = self._collect(state)
            made = [self._call_for(action.name) for action in self._due(state)]
            # The host starts no call that follows this one in a message until this one returns.
            is_blocked = any(it is None or self.calls.index(it) > self.calls.index(self.call) for it in made)
            is_idle = not made and state.held_until <= time.time()
            if is_blocked or is_idle or self.undelivered or time.monotonic() > deadline:
                return state
            time.sleep(_WAIT_POLL_SECONDS)
            state = self.session.advance() if self.session.journal.has_news() else state

    def _due(self, state: State) -> list[Launch | Check]:
        wanted = (it for it in state.actions if isinstance(it, Launch | Check))
        return [it for it in wanted if isinstance(it, Check) or it.not_before <= time.time()]

    def _call_for(self, name: str) -> Call | None:
        return self.orders[name].call_among(self.calls) if name in self.orders else None

    def _refusal_of_parts(self, name: str) -> Call | None:
        order = self.orders[name].for_parts if name in self.orders else None
        call = order and order.call_among(self.calls)
        return call if call and call.is_error else None

    def _collect(self, state: State) -> State:
        """A result that comes in after a stop is kept too."""
        for action in state.requests:
            if isinstance(action, Launch | Check) and (result := self._result(state, action)):
                state = self.session.submit(action.name, partial(lambda it, _action: it, result))
                relay_orders.file_of(state.run, action).unlink(missing_ok=True)
        return state

    def _result(self, state: State, action: Launch | Check) -> Reply | CheckResult | None:
        call = self._refusal_of_parts(action.name) or self._call_for(action.name)
        if not call or call.result is None:
            return None
        if isinstance(action, Check):
            log = relay_orders.file_of(state.run, action)
            # A stop removes the output, so a resume runs the check again.
            is_dropped = not log.exists() and not self.session.ledger.active
            return None if is_dropped else relayed_calls.check(call, log, state.run.settings.check_timeout)
        try:
            order = self.orders[action.name]
            return relayed_calls.reply(self.transcripts, self.relay, call, order.brief, order.brief_lines)
        except UndeliveredError:
            self.undelivered.add(action.name)
        except UnreadableError as error:
            if time.monotonic() > self.unreadable_since.setdefault(action.name, time.monotonic()) + FLUSH_SECONDS:
                return Reply(str(error), failure="unrecorded")
        return None

    def _instruct(self, state: State, listing: Listing) -> str:
        due = self._due(state)
        orders = [self._order_for(state, action) for action in due]
        if is_due(state) or COMMIT in self.orders:
            orders.append(self._again(COMMIT) or self._new(relay_orders.for_commits(state)))
        if any(order.missed > _MOST_MISSES for order in orders):
            raise SaddError(
                _("The relay did not make the calls that run {run} needs. Continue it with /sadd:resume.").format(
                    run=self.session.id
                )
            )
        to_make = [*self._stops(orders), *self._not_made(orders)]
        goes_on = bool(to_make or due) or state.held_until > time.time()
        asked = "" if goes_on or not state.questions else state.questions[0].name
        with self.session.journal.transaction():
            self.session.journal.append(LISTING, "", replace(listing, orders=orders, asked=asked))
        return self._list(to_make) if goes_on else report(self._summary(state, listing))

    def _list(self, orders: list[Order]) -> str:
        back = relay_orders.for_coming_back(f"{len(self.calls)}{self.relay.id[-3:]}")
        return templates.render("relay/next.md", orders=[*orders, back])

    def _not_made(self, orders: list[Order]) -> list[Order]:
        """Agents come first, so that they run side by side."""
        calls = (it for order in orders if not order.call_among(self.calls) for it in (order.for_parts, order) if it)
        return sorted((it for it in calls if not it.call_among(self.calls)), key=lambda order: order.tool)

    def _new(self, order: Order) -> Order:
        return replace(order, since=len(self.calls))

    def _again(self, name: str) -> Order | None:
        if not (order := self.orders.get(name)):
            return None
        return replace(order, missed=order.missed + (name in self.undelivered or not self._call_for(name)))

    def _order_for(self, state: State, action: Launch | Check) -> Order:
        if order := self._again(action.name):
            return order
        if isinstance(action, Check):
            return self._new(relay_orders.for_check(state.run, action))
        return self._new(relay_orders.for_launch(state.run, action))

    def _stops(self, orders: list[Order]) -> list[Order]:
        """For whatever the relay has left running that the run does not wait for. Each is ordered only once."""
        wanted = [order.call_among(self.calls) for order in orders]
        left = (it for it in self.calls if relayed_calls.background_id(it) and it not in wanted)
        running = (it for it in left if not relayed_calls.ending(self.transcripts, it))
        stops = (relay_orders.for_stopping(relayed_calls.background_id(it)) for it in running)
        return [stop for stop in stops if not any(stop.line in (it.result or "") for it in self.calls)]

    def _summary(self, state: State, listing: Listing) -> str:
        """Nobody sees what the relay says on the way, so the notices come at the end, as far as they fit."""
        ask, committed = next(iter(state.questions), None), self._call_for(COMMIT)
        talk = briefs.conversation(state.run, ask) if isinstance(ask, Converse) else ""
        ending = templates.render(
            "relay/summary.md",
            state=state,
            gate=ask and Gate(state.run, ask),
            talk=ask and talk and relay_orders.brief_file(state.run, ask, talk),
            committed=committed and committed.result,
        )
        notices = view.notices(state.run, listing.shown)
        while notices and len(ending) + sum(map(len, notices)) > _LONGEST_REPORT:
            notices.pop(0)
        return "\n\n".join(text.strip() for text in (*notices, ending))
