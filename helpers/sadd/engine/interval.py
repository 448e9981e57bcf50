"""A stretch of a working tree's timeline. What changed in it, and by whom, is known without asking git."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from sadd.engine.authorship import Authored
from sadd.engine.records import Moment
from sadd.engine.tree import Tree
from sadd.files import is_source
from sadd.snapshots.changes import Change


class Interval(Struct, frozen=True, omit_defaults=True):
    """The stretch of a tree's timeline between two of its moments, which are given by their indexes."""

    tree: Tree
    since: int
    until: int
    # Changes that other agents made in the same tree meanwhile.
    elsewhere: list[Change] = []

    @property
    def start(self) -> Moment:
        return self.tree.moments[self.since]

    @property
    def end(self) -> Moment:
        return self.tree.moments[self.until]

    @property
    def moments(self) -> list[Moment]:
        """Those after the start."""
        return self.tree.moments[self.since + 1 : self.until + 1]

    def up_to(self, moment: Moment) -> Self:
        return replace(self, until=moment.index)

    def after(self, earlier: "Interval") -> "Interval":
        """The part that follows the end of `earlier`."""
        return Interval(self.tree, earlier.until, self.until)

    @property
    def whole_run(self) -> "Interval":
        return Interval(self.tree, 0, self.until)

    @property
    def history(self) -> list[Authored]:
        """Every single change, in order."""
        return self.tree.history(self.since, self.until)

    @property
    def _bearing(self) -> list[Authored]:
        """An ignored file may be a running program's data. It counts if a role changed it, or if it is source."""
        return [
            it
            for it in self.history
            if not it.is_ignored or it.is_the_run_s or (it.is_the_user_s and is_source(it.path))
        ]

    @property
    def deltas(self) -> list[Change]:
        """Every single change that was not the user's."""
        return [it.change for it in self._bearing if not it.is_the_user_s]

    @property
    def user_edits(self) -> list[Change]:
        """Those made during the run."""
        began = int(self.tree.has_base)
        return [it.change for it in self._bearing if it.is_the_user_s and it.moment > began]

    @property
    def own_history(self) -> list[Authored]:
        if self.tree.has_base:
            return [it for it in self.history if not it.is_ignored]
        foreign = set(self.elsewhere)
        return [it for it in self._bearing if not it.is_the_user_s and it.change not in foreign]

    @property
    def changes(self) -> list[Change]:
        """The net change to each file of the work. It takes in whatever others have put on top."""
        first = {it.path: it.change.old for it in reversed(self.own_history)}
        last = {it.path: it.change.new for it in self.history}
        return [Change(path, old, last[path]) for path, old in sorted(first.items()) if old != last[path]]

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def shared(self) -> list[str]:
        """The files of the work that the user has edited too, after it began on them."""
        if self.tree.has_base:
            return []
        began = {it.path: it.moment for it in reversed(self.own_history)}
        edited = {it.path for it in self.history if it.is_the_user_s and it.moment > began.get(it.path, it.moment)}
        return sorted(edited.intersection(self.paths)) if edited else []

    def isolated(self) -> list[Change]:
        """The `changes`, with the user's lines on both sides wherever git can tell them from the work's."""
        shared: dict[str, list[Change]] = {path: [] for path in self.shared}
        for it in self.own_history:
            if it.path in shared:
                shared[it.path].append(it.change)
        changes = []
        for change in self.changes:
            if change.path in shared:
                old = self.tree.store.objects.without(change.new, shared[change.path])
                change = change if old is None else replace(change, old=old)
            changes += [change] * (change.old != change.new)
        return changes

    @property
    def uncertain(self) -> list[str]:
        """The files of the work with a change that may be the user's."""
        return sorted({it.path for it in self.own_history if it.is_uncertain and it.suspects}.intersection(self.paths))

    @property
    def certain(self) -> list[Change]:
        """The `changes` to files that the run is known to have changed, or that format 1 put down to it."""
        known = {it.path for it in self.own_history if it.is_the_run_s or not it.suspects}
        return [change for change in self.changes if change.path in known]

    @property
    def by_checks(self) -> set[str]:
        """The files that only checks have changed."""
        by_others = {it.path for it in self.own_history if not any("/check-" in author for author in it.authors)}
        return set(self.paths) - by_others

    @property
    def ignored(self) -> list[Change]:
        """The net change to each ignored file that the run changed, or may have."""
        own = [it for it in self.history if it.is_ignored and not it.is_the_user_s]
        return _net(own)

    @property
    def unsaved(self) -> list[str]:
        return sorted({path for moment in self.moments for path in moment.unsaved})

    @property
    def touched(self) -> set[str]:
        """The files that are not at the end what they were at the start, whoever changed them."""
        return {change.path for change in _net(self._bearing)}


def _net(history: Sequence[Authored]) -> list[Change]:
    first = {it.path: it.change.old for it in reversed(history)}
    last = {it.path: it.change.new for it in history}
    return [Change(path, old, last[path]) for path, old in sorted(first.items()) if old != last[path]]
