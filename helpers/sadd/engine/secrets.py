"""What may not be quoted: files that are ignored, closed to others or denied by a Read rule, wherever they move to."""

from collections.abc import Iterable
from functools import cached_property

from sadd import host, masking
from sadd.engine.provenance import secret_entries
from sadd.engine.run import Run
from sadd.snapshots.ignored import LARGEST_KEPT


class Secrets:
    def __init__(self, run: Run) -> None:
        self._tree, self._denied, self._rules = run.tree, run.ledger.denied, host.ReadDenials(run.root)
        moments = run.tree.moments
        self._marked = {path for it in moments for path in (*it.ignored, *it.private, *it.arrived)}
        self._origins = {new: old for it in moments for new, old in it.origins.items()}

    def with_origins(self, path: str) -> list[str]:
        """The path, and each that the file had before."""
        places = [path]
        while (origin := self._origins.get(places[-1])) and origin not in places:
            places.append(origin)
        return places

    def among(self, paths: Iterable[str]) -> set[str]:
        return {path for path in paths if any(map(self._is_secret, self.with_origins(path)))}

    def _is_secret(self, path: str) -> bool:
        first = self._tree.first
        is_closed = first.ignores(path) or first.is_private(path)
        return is_closed or path in self._marked or path in self._denied or self._rules.deny(path)

    @cached_property
    def values(self) -> set[str]:
        """The credentials in those files, at the start and now."""
        found, entries, store = set[str](), set[str](), self._tree.store
        for moment in {it.id: it for it in self._tree.moments[:1] + self._tree.moments[-1:]}.values():
            entries.update(secret_entries(store, store.load(moment.id)).values())
            entries.update(store.objects.entries(moment.tree, sorted(self._denied)).values())
        for content in store.objects.contents(sorted(entries)):
            found |= masking.known_in(content[:LARGEST_KEPT])
        return found

    def masked(self, text: str) -> str:
        return masking.replace_known(text, self.values)
