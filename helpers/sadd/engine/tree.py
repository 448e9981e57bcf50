"""A working tree and its timeline of snapshots. Any interval of it can be compared without asking git."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.own_files import OwnFiles
from sadd.engine.records import Moment
from sadd.git import tracked
from sadd.snapshots.changes import Change
from sadd.snapshots.store import Snapshot, Store

# Running the tests leaves these behind in a project that does not ignore them.
_CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage", ".DS_Store"}
)


class Tree:
    def __init__(self, name: str, store: Store, journal: Journal, own_files: OwnFiles) -> None:
        self.name = self.stored = name
        self.store, self._journal, self._own_files = store, journal, own_files
        self._moments: list[Moment] = []
        self._read = 0
        # The latest snapshot, and the journal's transaction in which it was taken.
        self._latest: tuple[int, Snapshot] | None = None

    @property
    def path(self) -> Path:
        return self.store.root

    @property
    def moments(self) -> list[Moment]:
        every = self._journal.values("snapshot", Moment)
        self._moments += [moment for moment in every[self._read :] if moment.on == self.name]
        self._read = len(every)
        return self._moments

    @property
    def so_far(self) -> "Interval":
        """The whole run up to the latest snapshot. That differs between replays, so no flow may depend on it."""
        return Interval(self, 0, len(self.moments) - 1)

    def capture(self, mark: str = "", by_user: Callable[[str], bool] = lambda _: False) -> Moment:
        """The next moment, for the caller to journal."""
        moments, snapshot = self.moments, self.snapshot()
        is_new = moments and moments[-1].id != snapshot.id
        delta = self._without_noise(self.store.changes(self.store.load(moments[-1].id), snapshot)) if is_new else []
        edits = [change for change in delta if by_user(change.path)]
        changes = [change for change in delta if not by_user(change.path)]
        return Moment(len(moments), snapshot.id, snapshot.tree, snapshot.git, changes, edits, mark, self.name)

    def snapshot(self) -> Snapshot:
        """One snapshot serves a whole transaction, unless the engine has `written` to the tree since."""
        if not self._latest or self._latest[0] != self._journal.transactions:
            self._own_files.put_back()
            self._latest = self._journal.transactions, self.store.take(self._journal.path.parent.name)
        return self._latest[1]

    def written(self) -> None:
        self._latest = None

    def since_last(self) -> list[Change]:
        """What has changed since the latest moment, without making a new one."""
        return self._without_noise(self.store.changes_since(self.store.load(self.moments[-1].id)))

    def _without_noise(self, changes: list[Change]) -> list[Change]:
        """Neither what the engine wrote itself nor an untracked cache is a change."""
        caches = {change.path for change in changes if not _CACHES.isdisjoint(change.path.split("/"))}
        noise = Ledger(self._journal).written | (caches - tracked(self.path) if caches else set())
        return [change for change in changes if change.path not in noise]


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
    def changes(self) -> list[Change]:
        """The net change, less the user's edits and those made `elsewhere`, unless they fell on top of it."""
        foreign = set(self.elsewhere)
        net: dict[str, Change] = {}
        for moment in self.moments:
            edits = set(moment.edits)
            for change in (*moment.changes, *edits):
                if change.path in net:
                    net[change.path] = Change(change.path, net[change.path].old, change.new)
                elif change not in foreign and change not in edits:
                    net[change.path] = change
        return [change for _, change in sorted(net.items()) if change.old != change.new]

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def touched(self) -> set[str]:
        """The files that are not at the end what they were at the start, whoever changed them."""
        first: dict[str, str] = {}
        last: dict[str, str] = {}
        for moment in self.moments:
            for change in (*moment.changes, *moment.edits):
                first.setdefault(change.path, change.old)
                last[change.path] = change.new
        return {path for path, entry in last.items() if entry != first[path]}

    @property
    def deltas(self) -> list[Change]:
        """Every single change that was not the user's, in order."""
        return [change for moment in self.moments for change in moment.changes]

    @property
    def user_edits(self) -> list[Change]:
        return [edit for moment in self.moments for edit in moment.edits]
