"""A run's snapshots in order. Any stretch of them can be compared without asking git."""

from collections.abc import Callable, Iterable

from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.records import Moment
from sadd.workspace.changes import Change
from sadd.workspace.listing import tracked
from sadd.workspace.snapshots import Store

# Running the tests leaves these behind in a project that does not ignore them.
_CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage", ".DS_Store"}
)


class Timeline:
    def __init__(self, journal: Journal, store: Store) -> None:
        self._journal, self._store = journal, store

    @property
    def moments(self) -> list[Moment]:
        return self._journal.values("snapshot", Moment)

    def capture(self, mark: str = "", by_user: Callable[[str], bool] = lambda _: False) -> Moment:
        """The next moment, for the caller to journal."""
        moments = self.moments
        snapshot = self._store.take(self._journal.path.parent.name)
        delta = self._without_noise(self._store.changes(self._store.load(moments[-1].id), snapshot)) if moments else []
        edits = [change for change in delta if by_user(change.path)]
        changes = [change for change in delta if not by_user(change.path)]
        return Moment(len(moments), snapshot.id, snapshot.tree, snapshot.git, changes, edits, mark)

    def since_last(self) -> list[Change]:
        """What has changed since the latest moment, without making a new one."""
        return self._without_noise(self._store.changes_since(self._store.load(self.moments[-1].id)))

    def _without_noise(self, changes: list[Change]) -> list[Change]:
        """Neither what the engine wrote itself nor an untracked cache is a change."""
        caches = {change.path for change in changes if not _CACHES.isdisjoint(change.path.split("/"))}
        noise = Ledger(self._journal).written | (caches - tracked(self._store.root) if caches else set())
        return [change for change in changes if change.path not in noise]

    def between(self, since: Moment, until: Moment, elsewhere: Iterable[Change] = ()) -> list[Change]:
        """The net change, less the user's edits and those made `elsewhere`, unless they fell on top of it."""
        foreign = set(elsewhere)
        net: dict[str, Change] = {}
        for moment in self._after(since, until):
            edits = set(moment.edits)
            for change in (*moment.changes, *edits):
                if change.path in net:
                    net[change.path] = Change(change.path, net[change.path].old, change.new)
                elif change not in foreign and change not in edits:
                    net[change.path] = change
        return [change for _, change in sorted(net.items()) if change.old != change.new]

    def deltas(self, since: Moment, until: Moment) -> list[Change]:
        return [change for moment in self._after(since, until) for change in moment.changes]

    def user_edits(self, since: Moment, until: Moment) -> list[Change]:
        return [edit for moment in self._after(since, until) for edit in moment.edits]

    def _after(self, since: Moment, until: Moment) -> list[Moment]:
        return self.moments[since.index + 1 : until.index + 1]
