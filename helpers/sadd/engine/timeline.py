"""A run's snapshots in order. Any stretch of them can be compared without asking git."""

from collections.abc import Callable, Iterable

from sadd.engine.journal import Journal
from sadd.engine.records import Moment
from sadd.workspace.changes import Change
from sadd.workspace.listing import tracked
from sadd.workspace.snapshots import Store

# Running the tests leaves these behind in a project that does not ignore them.
_CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage", ".DS_Store"}
)


def is_cache(path: str) -> bool:
    return not _CACHES.isdisjoint(path.split("/"))


class Timeline:
    def __init__(self, journal: Journal, store: Store) -> None:
        self._journal, self._store = journal, store

    @property
    def moments(self) -> list[Moment]:
        return self._journal.values("snapshot", Moment)

    def capture(self, mark: str = "", by_user: Callable[[str], bool] = lambda _: False) -> Moment:
        """The next moment, for the caller to journal. What the engine wrote itself is no change."""
        moments, own = self.moments, set(self._journal.values("written", str))
        snapshot = self._store.take(self._journal.path.parent.name)
        delta = self._store.changes(self._store.load(moments[-1].id), snapshot) if moments else []
        caches = {change.path for change in delta if is_cache(change.path)}
        noise = own | (caches - tracked(self._store.root) if caches else set())
        delta = [change for change in delta if change.path not in noise]
        edits = [change for change in delta if by_user(change.path)]
        changes = [change for change in delta if not by_user(change.path)]
        return Moment(len(moments), snapshot.id, snapshot.tree, snapshot.git, changes, edits, mark)

    def between(self, since: Moment, until: Moment, elsewhere: Iterable[Change] = ()) -> list[Change]:
        """The net change, less the user's edits and those made `elsewhere`, unless they fell on top of it."""
        foreign = set(elsewhere)
        net: dict[str, Change] = {}
        for moment in self.moments[since.index + 1 : until.index + 1]:
            edits = set(moment.edits)
            for change in (*moment.changes, *edits):
                if change.path in net:
                    net[change.path] = Change(change.path, net[change.path].old, change.new)
                elif change not in foreign and change not in edits:
                    net[change.path] = change
        return [change for _, change in sorted(net.items()) if change.old != change.new]

    def deltas(self, since: Moment, until: Moment) -> list[Change]:
        return [change for moment in self.moments[since.index + 1 : until.index + 1] for change in moment.changes]

    def user_edits(self, since: Moment, until: Moment) -> list[Change]:
        return [edit for moment in self.moments[since.index + 1 : until.index + 1] for edit in moment.edits]
