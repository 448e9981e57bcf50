"""File names: as text and as git's bytes, the folders above them, and making new ones."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

# JSON cannot hold the surrogates that stand for a name's non-UTF-8 bytes, so they travel as private-use characters.
_PORTABLE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_NATIVE = {portable: native for native, portable in _PORTABLE.items()}


def name_of(raw: bytes) -> str:
    return raw.decode() if raw.isascii() else raw.decode(errors="surrogateescape").translate(_PORTABLE)


def bytes_of(name: str) -> bytes:
    return name.translate(_NATIVE).encode(errors="surrogateescape")


def on_disk(root: Path, name: str) -> Path:
    return root / name.translate(_NATIVE)


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def within(path: str, places: set[str] | frozenset[str]) -> bool:
    return not places.isdisjoint(lineage(path))


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40].rstrip("-") or "task"


def numbered(name: str) -> Iterator[str]:
    """`name`, `name-2`, `name-3` and so on, for finding one that is free."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))
