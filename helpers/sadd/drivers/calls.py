"""The tool calls that the mod sees start and end. A snapshot at each tells exactly who changed what."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sadd.engine.authorship import Activity
from sadd.runs import activity
from sadd.runs.session import Session


@dataclass
class Calls:
    """Use it only while holding the session's `driver` lock."""

    session: Session
    open: dict[str, Activity] = field(default_factory=dict)

    def take_over(self, unseen: dict[str, Activity]) -> None:
        """From now on, whatever no call accounts for is the user's. `unseen` began before this driver did."""
        activity.report_calls(self.session.read(), None)
        self._change(self.open | unseen)

    def begin(self, call: str, begun: Activity) -> None:
        self._change(self.open | {call: begun}, *begun.places)

    def end(self, has_ended: Callable[[str, Activity], bool]) -> None:
        left = {call: it for call, it in self.open.items() if not has_ended(call, it)}
        if left != self.open:
            self._change(left)

    def _change(self, calls: dict[str, Activity], *about_to_edit: str) -> None:
        with self.session.journal.transaction():
            run = self.session.read()
            if not run.ledger.end:
                activity.keep_ignored(run, about_to_edit)
                self.session.observe()
            self.open = calls
            activity.report_calls(run, list(calls.values()))
