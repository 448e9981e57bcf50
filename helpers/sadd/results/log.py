"""Reading a log as clean lines, in bounded memory."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from sadd.patterns import pattern
from sadd.results.records import shorten
from sadd.text import printable

MOST_BYTES = 16_000_000
MOST_LINES = 200_000
_END_BYTES = 1_000_000
_LONGEST_LINE = 1000
_HYPERLINK = pattern(r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")


def clean(raw: bytes) -> str:
    text = raw.decode(errors="replace")
    return text if text.isprintable() else printable(_HYPERLINK.sub("", text))


def read_end(log: Path, most: int) -> bytes:
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - most))
        return file.read(most).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def relative_to(root: str) -> Callable[[str], str]:
    """A function that rewrites the absolute paths under `root` in a text as relative ones."""
    spellings = sorted({root, os.path.realpath(root)} - {"/"}, key=len, reverse=True) if root else []
    spellings += [Path(spelling).as_uri() for spelling in spellings]
    found = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, spellings))})(?:(/)|(?![\w-]|\.\w))")

    def rewrite(text: str) -> str:
        if not any(spelling in text for spelling in spellings):
            return text
        return found.sub(lambda match: "" if match[1] else ".", text)

    return rewrite


def read_lines(log: Path, root: str) -> tuple[list[str], bool]:
    """The lines, and whether they are all of them. Of a log past the limits, only the end is read."""
    fits = log.stat().st_size <= MOST_BYTES
    raw = read_end(log, MOST_BYTES if fits else _END_BYTES).removesuffix(b"\n").rsplit(b"\n", MOST_LINES)
    relative = relative_to(root)
    lines = [shorten(relative(clean(line)).rstrip(), _LONGEST_LINE) for line in raw[-MOST_LINES:]]
    return lines, fits and len(raw) <= MOST_LINES
