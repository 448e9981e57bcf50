"""The tool calls that the mod sees start and end. A snapshot at each tells exactly who changed what."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sadd.drivers.pipe import Message
from sadd.engine.authorship import Activity, only_looks, unobserved
from sadd.engine.records import USER
from sadd.engine.requests import Action, Check, has_tool
from sadd.runs import activity
from sadd.runs.session import Session


@dataclass
class Calls:
    """Use it only while holding the session's `driver` lock."""

    session: Session
    open: dict[str, Activity] = field(default_factory=dict)

    def take_over(self, adopted: Iterable[Action] = ()) -> None:
        """From now on, whatever no call accounts for is the user's. An `adopted` agent may be in the middle of one."""
        self._change({it.ticket: it for launch in adopted for it in unobserved(launch, self.session.root)})

    def hear(self, message: Message, order: Action | None) -> None:
        """`order` is None for a call by the user's own conversation."""
        if message["phase"] == "end":
            # Nothing says when a background shell ends, so it counts until its agent reports.
            if not message.get("background"):
                self.end(message["call"])
        elif begun := self._activity(message, order):
            self.begin(message["call"], begun)

    def _activity(self, message: Message, order: Action | None) -> Activity | None:
        root = self.session.root
        if message.get("path"):
            path = Path(os.path.realpath(message["path"]))
            places = (str(path.relative_to(root)),) if path.is_relative_to(root) else ()
            return Activity(order.ticket if order else USER, "edit", places) if places else None
        if order is None or isinstance(order, Check):
            return next(iter(unobserved(order, root)), None) if order else None
        command = message.get("command") or ""
        if only_looks(command):
            return None
        return Activity(order.ticket, "shell" if has_tool(order, "Edit") else "reading shell", command=command)

    def begin(self, call: str, begun: Activity) -> None:
        self._change(self.open | {call: begun}, *begun.places * (begun.ticket != USER))

    def end(self, call: str) -> None:
        if call in self.open:
            self._change({key: it for key, it in self.open.items() if key != call})

    def forget(self, ticket: str) -> None:
        """Its result is in, and with that a snapshot."""
        self.open = {call: it for call, it in self.open.items() if it.ticket != ticket}
        activity.report_calls(self.session.read(), list(self.open.values()))

    def _change(self, calls: dict[str, Activity], *about_to_edit: str) -> None:
        with self.session.journal.transaction():
            run = self.session.read()
            if not run.ledger.end:
                activity.keep_ignored(run, about_to_edit)
                self.session.observe()
            self.open = calls
            activity.report_calls(run, list(calls.values()))
