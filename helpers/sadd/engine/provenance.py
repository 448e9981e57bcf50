"""What else has to be known about a changed file before it is shown or undone: is it ignored, private, or moved?"""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sadd import files, host
from sadd.files import bytes_of, lineage, on_disk
from sadd.snapshots.changes import Change
from sadd.snapshots.listing import git_for, matching
from sadd.snapshots.store import Snapshot, Store


@dataclass
class Provenance:
    """Of the `changes` between the snapshots `before` and `after`, in a run that began with `first`."""

    store: Store
    first: Snapshot
    before: Snapshot
    after: Snapshot
    changes: Sequence[Change]

    def ignored(self, known: Collection[str], users: Collection[str]) -> list[str]:
        """Only the baseline's rules count, so that an edit to `.gitignore` hides no change but the user's own."""
        paths = [change.path for change in self.changes]
        found = {path for path in paths if path in known or self.first.ignores(path)}
        hidden = {path for path in paths if self.before.ignores(path) or self.after.ignores(path)} - found
        return sorted(found | hidden.intersection(users) | self._matching_first_rules(hidden.difference(users)))

    def _matching_first_rules(self, paths: set[str]) -> set[str]:
        if not paths:
            return set()
        objects, children = self.store.objects, set(self.after.repositories)
        in_child = {path: next((it for it in lineage(path) if it in children), "") for path in paths}
        folders = {folder for path in paths for folder in (*list(lineage(path))[1:], "")}
        rules = objects.entries(self.first.tree, [f"{folder}/.gitignore".lstrip("/") for folder in folders])
        found = set()
        with TemporaryDirectory(dir=self.store.folder) as scratch:
            for name, content in zip(rules, objects.contents(list(rules.values())), strict=True):
                files.write(on_disk(Path(scratch), name), content)
            for top in set(in_child.values()):
                (folder := on_disk(Path(scratch), top)).mkdir(parents=True, exist_ok=True)
                names = {bytes_of(it[len(top) :].lstrip("/")): it for it in paths if in_child[it] == top}
                found |= {names[name] for name in matching(git_for(folder, objects.git_folder), names)}
        return found

    @property
    def private(self) -> list[str]:
        return [it.path for it in self.changes if self.before.is_private(it.path) or self.after.is_private(it.path)]

    def origins(self) -> dict[str, str]:
        """A new file may be one that has just gone, or a copy of a secret."""
        if not (born := [change for change in self.changes if not change.old]):
            return {}
        sources = {change.path: change.old for change in self.changes if not change.new}
        sources |= secret_entries(self.store, self.before)
        return self.store.objects.origins([*born, *(Change(*it, "") for it in sources.items())]) if sources else {}

    @property
    def _gone(self) -> list[str]:
        """The ignored places of which there is no copy, and which are no longer there."""
        places = set(self.before.ignored).difference(self.after.ignored)
        return [it for it in places if not self.before.covers(it) and not os.path.lexists(on_disk(self.store.root, it))]

    @property
    def unsaved(self) -> list[str]:
        changed = {it for it, times in self.before.too_large.items() if self.after.too_large.get(it) != times}
        return sorted(changed.intersection(self._gone) | set(filter(self.after.ignores, changed)))

    def arrived(self, origins: Collection[str]) -> list[str]:
        """A move keeps a file's time, and mostly its name."""
        names, found = {place.rpartition("/")[2] for place in self._gone}, []
        for path in (change.path for change in self.changes if not change.old and change.path not in origins):
            with suppress(OSError):
                is_old = on_disk(self.store.root, path).lstat().st_mtime_ns < self.first.taken_ns
                found += [path] * (is_old or not names.isdisjoint(path.split("/")))
        return found


def secret_entries(store: Store, snapshot: Snapshot, rules: host.ReadDenials | None = None) -> dict[str, str]:
    """The snapshot's files that are ignored, closed to others, or denied by a Read rule in the user's settings."""
    rules = host.ReadDenials(store.root) if rules is None else rules
    places = [*snapshot.kept, *snapshot.held, *filter(snapshot.is_private, snapshot.modes)]
    entries = store.objects.entries(snapshot.tree, None if rules else places)
    return {
        path: entry
        for path, entry in entries.items()
        if snapshot.ignores(path) or snapshot.is_private(path) or rules.deny(path)
    }
