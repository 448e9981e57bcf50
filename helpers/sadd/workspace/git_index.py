"""What only a git index file can tell: the size and times of each file when git hashed it. See gitformat-index(5)."""

import re
import struct
from dataclasses import dataclass

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_ENTRY = struct.Struct(">I4xI24xI20sH")
_EXTENDED = 0x4000
# The bits above the name's length mark a conflict, or a file that git has been told not to look at.
LONGEST_NAME = 0xFFF
_CACHED_TREE = rb"(?s)[^\0]*\0(?:-1 \d+\n|\d+ \d+\n(.{20}))"


@dataclass
class Index:
    names: list[bytes]
    # For each name: ctime and mtime in seconds, size, object and flags.
    entries: list[tuple[int, int, int, bytes, int]]
    # The tree of each folder, the root's first. Empty where git has yet to write it.
    trees: list[bytes]


def version_and_count(data: bytes) -> tuple[int, int]:
    return _HEADER.unpack_from(data)[1:]


def read(data: bytes) -> Index:
    """Version 2 or 3."""
    names, entries, at = [], [], _HEADER.size
    for _ in range(version_and_count(data)[1]):
        entries.append(entry := _ENTRY.unpack_from(data, at))
        start = at + (64 if entry[4] & _EXTENDED else 62)
        end = start + (entry[4] & LONGEST_NAME)
        names.append(data[start:end])
        at += (end - at + 8) & ~7
    extensions = {}
    while at < len(data) - 20:
        name, size = _EXTENSION.unpack_from(data, at)
        at += _EXTENSION.size + size
        extensions[name] = data[at - size : at]
    return Index(names, entries, re.findall(_CACHED_TREE, extensions.get(b"TREE", b"")) or [b""])
