"""Git's index file, since no command gives the size that a file had when it was hashed. See gitformat-index(5)."""

import hashlib
import re
import struct

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
# Where each field starts in the fixed part of an entry.
_CTIME, _MTIME, _MODE, _SIZE, _OBJECT, _FLAGS, _FIXED = 0, 8, 24, 36, 40, 60, 62
_EMPTY_BITMAP = struct.pack(">IIQI", 0, 1, 0, 0)
_CACHED_TREE = rb"(?s)[^\0]*\0(?:-1 \d+\n|\d+ \d+\n(.{20}))"


def version_and_count(header: bytes) -> tuple[int, int]:
    return _HEADER.unpack_from(header)[1:]


class Index:
    """Version 2 or 3, read by column: an object for each field of each entry would take twice as long."""

    def __init__(self, data: bytes) -> None:
        self.names, fixed, at = [], bytearray(), _HEADER.size
        for _ in range(version_and_count(data)[1]):
            flags = data[at + _FLAGS]
            start = at + (_FIXED + 2 if flags & 0x40 else _FIXED)
            end = data.index(0, start)
            fixed += data[at : at + _FIXED]
            self.names.append(data[start:end])
            at += (end - at + 8) & ~7
        self._fixed = fixed
        self.ctimes, self.mtimes, self.sizes = map(self._numbers, (_CTIME, _MTIME, _SIZE))
        # Twenty bytes for each name.
        self.objects = bytes(self._column(_OBJECT, 20))
        # For each name, not 0 if it is in conflict, only announced, or one that git has been told not to look at.
        self.marks = fixed[_FLAGS::_FIXED].translate(bytes(byte >> 4 for byte in range(256)))
        # The tree of each folder, the root's first. Empty where git has yet to write it.
        self._cached_trees = _extensions(data, at).get(b"TREE", b"")
        self.trees: list[bytes] = re.findall(_CACHED_TREE, self._cached_trees) or [b""]
        self.checksum = data[-20:]

    def split(self) -> bytes:
        """A split index that adds nothing to this one, which git then looks for as `sharedindex.<checksum>`."""
        parts = {b"link": self.checksum + _EMPTY_BITMAP * 2, b"TREE": self._cached_trees}
        data = _HEADER.pack(b"DIRC", 2, 0)
        data += b"".join(_EXTENSION.pack(name, len(part)) + part for name, part in parts.items() if part)
        return data + hashlib.sha1(data, usedforsecurity=False).digest()

    def indexed(self) -> tuple[list[bytes], list[bytes]] | None:
        """The names, and those of submodules. None if any is marked, since it may stand for a whole sparse folder."""
        if self.marks.strip(b"\0"):
            return None
        return self.names, [self.names[it.start()] for it in re.finditer(b"\xe0", self._fixed[_MODE + 2 :: _FIXED])]

    def _column(self, start: int, width: int) -> bytearray:
        column = bytearray(width * len(self.names))
        for offset in range(width):
            column[offset::width] = self._fixed[start + offset :: _FIXED]
        return column

    def _numbers(self, start: int) -> tuple[int, ...]:
        return struct.unpack(f">{len(self.names)}I", self._column(start, 4))


def _extensions(data: bytes, at: int) -> dict[bytes, bytes]:
    found = {}
    while at < len(data) - 20:
        name, size = _EXTENSION.unpack_from(data, at)
        at += _EXTENSION.size + size
        found[name] = data[at - size : at]
    return found
