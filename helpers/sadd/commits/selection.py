"""Which of the timeline's changes go into which commit, and why the others stay out."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from sadd.commits.account import Account
from sadd.engine.authorship import Authored
from sadd.files import is_source
from sadd.migrations.format_1 import with_authors
from sadd.workflows.common.job import Job

Reason = Literal["uncertain", "not passed", "ignored", "output", "nested", "gone", "reformatted"]
_NOTES = re.compile(r"\.(?:md|rst|log|bak|orig|tmp)$|(?:^|/)(?!requirements|constraints|CMakeLists)[^/]*\.txt$")


def may_bear_on_checks(path: str) -> bool:
    return not _NOTES.search(path)


@dataclass
class Selection:
    # For each file its changes in order, each with the position of its part in the account.
    chosen: dict[str, list[tuple[int, Authored]]] = field(default_factory=dict)
    left_out: dict[str, Reason] = field(default_factory=dict)
    # Those of the files left out without which the checks might not have passed.
    missed: set[str] = field(default_factory=set)
    # The files that have held uncommitted work of the user's.
    users: set[str] = field(default_factory=set)

    def leave_out(self, path: str, reason: Reason, *, matters: bool = False) -> None:
        self.left_out[path] = reason
        if matters and may_bear_on_checks(path):
            self.missed.add(path)

    def drop(self, path: str, reason: Reason, *, matters: bool = False) -> None:
        """None of the file's changes goes in."""
        self.chosen.pop(path, None)
        self.missed.discard(path)
        self.leave_out(path, reason, matters=matters)


def select(job: Job, account: Account, committed: Collection[tuple[int, str]], *, unclaimed: bool) -> Selection:
    run, found = job.run, Selection()
    found.users.update(run.tree.moments[0].uncommitted)
    outputs = {*job.checks.state.outputs, *(path for moment in run.tree.moments for path in moment.outputs)}
    settled = {*committed, *(key for control in run.ledger.reversals for key in control.taken)}
    # An undo that was cut short, or stored in format 1, names only the files.
    undone = {change.path for control in run.ledger.undone if not control.taken for change in control.changes}
    positions = {part.scope: position for position, part in enumerate(account.parts)}
    for it in with_authors(run, run.so_far.history):
        scopes = {ticket.partition("/")[0] for ticket in it.authors or it.suspects or ()}
        passed = [positions[scope] for scope in scopes if scope in positions]
        earlier = found.chosen.get(it.path)
        if it.is_the_user_s:
            found.users.update([] if it.is_ignored else [it.path])
        elif (it.moment, it.path) in settled or it.path in undone:
            continue
        elif it.is_ignored or it.path in outputs:
            found.leave_out(it.path, "ignored" if it.is_ignored else "output")
        elif it.is_uncertain and not unclaimed:
            found.leave_out(it.path, "uncertain", matters=is_source(it.path) or not it.is_by_check)
        elif it.is_by_check and found.left_out.get(it.path) == "not passed":
            continue
        elif not passed and not it.is_by_check and not scopes.isdisjoint(account.not_passed):
            found.leave_out(it.path, "not passed", matters=True)
        else:
            begun = [position for position, part in enumerate(account.parts) if part.since < it.moment]
            # A step that is reworked after a later one may build on that one's lines, so it cannot go before them.
            position = max([max(passed or begun or [0]), *([earlier[-1][0]] if earlier else [])])
            found.chosen.setdefault(it.path, []).append((position, it))
    return found
