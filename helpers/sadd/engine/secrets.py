"""What may not be quoted: files that are ignored, closed to others or denied by a Read rule, wherever they move to."""

from collections.abc import Iterable
from functools import cached_property

from sadd import host, masking
from sadd.engine.provenance import secret_entries
from sadd.engine.run import Run
from sadd.patterns import pattern

_MOST_READ, _MOST_LINES = 100_000, 100
_SETTING = pattern(r'(?m)\b[A-Z][A-Z\d_]+=[^\r\n]{6,500}|"[\w.-]{3,80}": ?"[^"\r\n]{8,500}"')


class Secrets:
    def __init__(self, run: Run) -> None:
        self._tree, self._denied = run.tree, run.ledger.denied
        self._rules = host.ReadDenials(run.root, run.ledger.denied_patterns)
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
    def _contents(self) -> list[bytes]:
        """Of those files, at the start and now."""
        entries, store = set[str](), self._tree.store
        for moment in {it.id: it for it in self._tree.moments[:1] + self._tree.moments[-1:]}.values():
            entries.update(secret_entries(store, store.load(moment.id), self._rules).values())
            entries.update(store.objects.entries(moment.tree, sorted(self._denied)).values())
        return store.objects.contents(sorted(entries))

    @cached_property
    def values(self) -> set[str]:
        """The credentials in them."""
        return {value for content in self._contents for value in masking.known_in(content[:_MOST_READ])}

    @cached_property
    def lines(self) -> set[str]:
        """Their settings, line by line, since a check may print a whole file. In a diff these could be anyone's."""
        texts = (content[:_MOST_READ].decode(errors="replace") for content in self._contents)
        return {line.strip() for text in texts for line in _SETTING.findall(text)[:_MOST_LINES]}

    def masked(self, text: str) -> str:
        return masking.replace_known(text, self.values)
