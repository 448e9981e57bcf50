"""A working tree and its timeline of snapshots."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from sadd.engine.authorship import Authored, Witness, history_of
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.own_files import OwnFiles
from sadd.engine.provenance import Provenance
from sadd.engine.records import USER, Credit, Moment
from sadd.files import bytes_of, lineage, on_disk
from sadd.git import Pull, pulled, tracked
from sadd.snapshots.changes import Change
from sadd.snapshots.committed import as_committed, changed_since
from sadd.snapshots.ignored import CACHES, is_rebuilt
from sadd.snapshots.listing import uncommitted
from sadd.snapshots.store import Snapshot, Store

# If more files than this become ignored at once, those in dependency and build folders are let go.
_MOST_HIDDEN = 2000
_BASE = "base"
# The name of the tree that holds a copy of the project without the work.
COPY = "baseline"


class Tree:
    def __init__(self, name: str, store: Store, journal: Journal, own_files: OwnFiles) -> None:
        self.name = self.stored = name
        self.store, self._journal, self._own_files = store, journal, own_files
        # Whoever opens a transaction says what has been under way.
        self.witness = Witness()
        self._moments: list[Moment] = []
        self._read = 0
        self._histories: dict[tuple[int, int], list[Authored]] = {}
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

    def history(self, since: int, until: int) -> list[Authored]:
        if (since, until) not in self._histories:
            self._histories[since, until] = history_of(self.moments[since + 1 : until + 1])
        return self._histories[since, until]

    @cached_property
    def first(self) -> Snapshot:
        return self.store.load(self.moments[0].id)

    @property
    def has_base(self) -> bool:
        """Whether the timeline begins at a commit. The user's edits since then are the work, as in a review."""
        return bool(self.moments) and self.moments[0].mark == _BASE

    def capture_base(self, commit: str) -> Moment:
        """A first moment that lies in the past, for the caller to journal."""
        if self.moments:  # Its phase has started again.
            return self.settled([])
        base = as_committed(
            self.store, self.snapshot(), commit, self._own_files.others(changed_since(self.path, commit))
        )
        self.store.save(base, self._journal.path.parent.name)
        return Moment(0, base.id, base.tree, base.git, mark=_BASE, on=self.name, suspects=[])

    def capture(self, mark: str = "") -> Moment:
        """The next moment, for the caller to journal."""
        after, moments = self.snapshot(), self.moments
        self.store.save(after, self._journal.path.parent.name)
        moment = Moment(len(moments), after.id, after.tree, after.git, mark=mark, on=self.name, suspects=[])
        if not moments:
            return replace(moment, uncommitted=[path for path, _ in uncommitted(self.path)])
        if moments[-1].id == after.id:
            return moment
        before = self.store.load(moments[-1].id)
        changes = self.without_noise(self.store.changes(before, after))
        moment = self._attributed(moment, changes, before, after)
        found = Provenance(self.store, self.first, before, after, changes)
        origins, known = found.origins(), {path for earlier in moments for path in earlier.ignored}
        return replace(
            moment,
            ignored=found.ignored(known, {edit.path for edit in moment.edits}),
            private=found.private,
            origins=origins,
            arrived=found.arrived(origins),
            unsaved=[path for path in found.unsaved if self.witness.may_have_changed(path)],
        )

    def _attributed(self, moment: Moment, changes: list[Change], before: Snapshot, after: Snapshot) -> Moment:
        witness, outputs = self.witness, {path for earlier in self.moments for path in earlier.outputs}
        pull = pulled(self.path, before.git, after.git) if witness.activities else None
        brought = self._brought_by(pull, changes) if pull else set()
        git_moved = bool(after.git.moved_since(before.git)) and pull is None
        moment = replace(moment, changes=[], edits=[], credits=[], unclaimable=[], command=witness.command)
        # A claim on a file that a role's own edit explains says nothing of a later change, during a test run say.
        explained = set() if witness.is_rewriting else {it.path for one in self.moments for it in one.credits}
        suspects: set[str] = set()
        for change in changes:
            path = change.path
            is_theirs = path in brought or (witness.crashed and self._written_at(path) > witness.dead_by)
            authors = [USER] if is_theirs else witness.authors(path, outputs)
            possible = [] if authors else witness.suspects(path, git_moved=git_moved)
            if authors == [USER] or not (authors or possible):
                moment.edits.append(change)
                continue
            moment.changes.append(change)
            moment.credits += [Credit(moment.index, path, author) for author in authors]
            if possible and (witness.crashed or path in explained or (pull and path in pull.paths)):
                moment.unclaimable.append(path)
            suspects.update(possible)
        return replace(moment, suspects=sorted(suspects), role_had_shell=git_moved and witness.role_had_shell)

    def _brought_by(self, pull: Pull, changes: Sequence[Change]) -> set[str]:
        """The files in which the pull accounts for the whole change."""
        objects, dirty = self.store.objects, {path for path, _ in uncommitted(self.path)}

        def is_only_pulled(change: Change) -> bool:
            old, new = (objects.store(content) for content in pull.contents(change.path))
            merged = objects.without(f"100644{change.old[6:]}", [Change(change.path, new, old)])
            return merged is not None and merged[6:] == change.new[6:]

        pulled_ones = (change for change in changes if change.path in pull.paths)
        return {it.path for it in pulled_ones if it.path not in dirty or (it.old and is_only_pulled(it))}

    def _written_at(self, path: str) -> float:
        file = on_disk(self.path, path)
        return file.stat().st_mtime if file.is_file() else 0

    def observe(self) -> None:
        """Journal a moment if anything has changed, because who may be writing is about to change."""
        if self.moments and not self.snapshot().is_same_as(self.store.load(self.moments[-1].id)):
            self._journal.append("snapshot", "", self.capture())

    def settled(self, credits: Sequence[Credit], outputs: Sequence[str] = ()) -> Moment:
        """A moment that only says who made some earlier changes, for the caller to journal."""
        last = self.moments[-1]
        moment = Moment(last.index + 1, last.id, last.tree, last.git, on=self.name, suspects=[])
        return replace(moment, credits=list(credits), outputs=list(outputs))

    def snapshot(self, hold: Collection[str] = ()) -> Snapshot:
        """One snapshot serves a whole transaction, unless the engine has `written` to the tree since.

        The files in `hold` are in it even if they are ignored, and stay in the run's later snapshots.
        """
        latest = self._latest[1] if self._latest and self._latest[0] == self._journal.transactions else None
        if latest is None or not all(map(latest.covers, hold)):
            self._own_files.put_back()
            last = self.store.load(self.moments[-1].id) if self.moments else None
            hold = {*hold, *(last.held if last else ())}
            latest = self.store.look(hold)
            if last and (hidden := self._newly_hidden(last, latest)):
                latest = self.store.look(hold | hidden)
            self._latest = self._journal.transactions, latest
        return latest

    def _newly_hidden(self, before: Snapshot, after: Snapshot) -> set[str]:
        """Files that have left the snapshots but not the disk, as a new ignore rule makes them do."""
        changes = self.store.objects.compare(before.tree, after.tree) if before.tree != after.tree else []
        gone = (change.path for change in changes if not change.new and not after.covers(change.path))
        hidden = {path for path in gone if on_disk(self.path, path).is_file()}
        if len(hidden) > _MOST_HIDDEN:
            return {path for path in hidden if not any(is_rebuilt(bytes_of(place)) for place in lineage(path))}
        return hidden

    def written(self) -> None:
        self._latest = None

    def since_last(self) -> list[Change]:
        """What has changed since the latest moment, without making a new one."""
        return self.without_noise(self.store.changes_since(self.store.load(self.moments[-1].id)))

    def without_noise(self, changes: list[Change]) -> list[Change]:
        """Neither what the engine wrote itself nor an untracked cache is a change."""
        caches = {change.path for change in changes if not CACHES.isdisjoint(change.path.split("/"))}
        noise = Ledger(self._journal).written | (caches - tracked(self.path) if caches else set())
        return [change for change in changes if change.path not in noise]
