"""A run's only state: one JSON line per entry, only ever appended to."""

import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock
from msgspec import Raw, Struct

from sadd.errors import SaddError
from sadd.messages import _

T = TypeVar("T")
FORMAT = 2
NAME = "journal.jsonl"


class Entry(Struct):
    format: int
    number: int
    name: str
    kind: str
    at: float
    crc: int
    value: Raw


_DECODER = msgspec.json.Decoder(Entry)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.entries: list[Entry] = []
        self.named: dict[str, Entry] = {}
        self._by_kind: dict[str, list[Entry]] = {}
        self._decoded: dict[str, list[Any]] = {}
        self._size = 0
        self._lock = FileLock(folder / "journal.lock")
        # Makes an object that was stored by reference, given its type and what `stored` gave.
        self.revive: Callable[[Any, Any], object] | None = None
        # Counts the times that the lock was taken. Nothing outside can have been waited for while it stays the same.
        self.transactions = 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the lock and catch up with other writers. Whatever is appended is on disk when the block ends."""
        with self._lock:
            self.transactions += self._lock.lock_counter == 1
            self.refresh()
            size = self._size
            try:
                yield
            finally:
                if self._size != size and self._lock.lock_counter == 1:
                    with self.path.open("ab") as file:
                        os.fsync(file.fileno())

    def has_news(self) -> bool:
        return not self.path.exists() or self.path.stat().st_size != self._size

    def refresh(self) -> None:
        if not self.path.exists():
            if self.entries:
                raise SaddError(_("Run {run} has been deleted.").format(run=self.path.parent.name))
            return
        with self.path.open("rb") as file:
            file.seek(self._size)
            for line in file:
                if not line.endswith(b"\n"):
                    break  # A crash tore it. The next append cuts it off, and its result is asked for again.
                if line.strip():
                    self._add(self._verified(line))
                self._size += len(line)

    def _verified(self, line: bytes) -> Entry:
        number = len(self.entries) + 1
        try:
            entry = _DECODER.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self.damaged(number, str(error)) from None
        if entry.format > FORMAT:
            raise SaddError(
                _("{path} was written by a newer sadd (format {format}). Update the plugin.").format(
                    path=self.path, format=entry.format
                )
            )
        if entry.number != number:
            raise self.damaged(number, _("it holds entry {number}").format(number=entry.number))
        if entry.crc != _checksum(entry.name, entry.value):
            raise self.damaged(number, _("its checksum does not match"))
        return entry

    def damaged(self, line: int, reason: str) -> SaddError:
        return SaddError(
            _(
                "The journal {path} is damaged at line {line}: {reason}. Nothing was erased. Restore the file, "
                "or delete that line and all after it to redo the work from there, or `sadd stop` and start "
                "afresh."
            ).format(path=self.path, line=line, reason=reason)
        )

    def append(self, kind: str, name: str, value: object) -> None:
        """Call it inside a transaction. An empty `name` gets a unique one."""
        number, data = len(self.entries) + 1, Raw(msgspec.json.encode(value, enc_hook=lambda it: it.stored))
        name = name or f"{kind}:{number}"
        entry = Entry(FORMAT, number, name, kind, round(time.time(), 3), _checksum(name, data), data)
        line = msgspec.json.encode(entry) + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._size)
            file.write(line)
        self._size += len(line)
        self._add(entry)

    def _add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.named[entry.name] = entry
        self._by_kind.setdefault(entry.kind, []).append(entry)

    def read(self, name: str, kind: type[T]) -> T:
        entry = self.named[name]
        try:
            return msgspec.json.decode(entry.value, type=kind, dec_hook=self.revive)
        except msgspec.DecodeError as error:
            raise SaddError(
                _(
                    "This release of sadd cannot read line {number} of {path}: {error}. The run can still be "
                    "stopped, and a new one started."
                ).format(number=entry.number, path=self.path, error=error)
            ) from None

    def of_kind(self, kind: str) -> list[Entry]:
        return self._by_kind.get(kind, [])

    def values(self, kind: str, value_type: type[T]) -> list[T]:
        """Every value of one kind, in order, each decoded once."""
        decoded = self._decoded.setdefault(kind, [])
        decoded += [self.read(entry.name, value_type) for entry in self.of_kind(kind)[len(decoded) :]]
        return decoded

    def with_entries(self, kind: str, value_type: type[T]) -> list[tuple[Entry, T]]:
        return list(zip(self.of_kind(kind), self.values(kind, value_type), strict=True))


def _checksum(name: str, value: Raw) -> int:
    return zlib.crc32(value, zlib.crc32(name.encode()))
