"""A path as a report wrote it, and the files that it could mean."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sadd.patterns import pattern

_LOCATION = pattern(r"(?::L?\d+(?:[-–:,] ?L?\d+)*|#L\d+(?:-L?\d+)?|::[\w:.]+|:\w+\(\))$")
_BRACES = pattern(r"\{([^{}]*,[^{}]*)\}")


class Claim(Struct, frozen=True, omit_defaults=True):
    """A path as a report wrote it."""

    text: str
    deleted: bool = False
    # Unquoted words might be a path or might be prose. They count only if they name something.
    tentative: bool = False
    # The whole phrase, where an unquoted name may run on past a space.
    phrase: str = ""
    # What the report says has changed in it.
    what: str = ""


def expand_braces(claim: Claim) -> list[Claim]:
    """`src/{a,b}.py` is two claims."""
    match = _BRACES.search(claim.text)
    if not match:
        return [claim]
    head, tail = claim.text[: match.start()], claim.text[match.end() :]
    return [Claim(head + part.strip() + tail, claim.deleted, phrase=claim.text) for part in match[1].split(",")]


def readings(claim: Claim, root: Path, cwd: Path) -> Iterator[str]:
    """Every path the claim could mean. The exact text is first: a name may really end in `:1`."""
    for text in filter(None, (claim.phrase, claim.text)):
        yield from _placed(text, root, cwd)
    yield from spellings(claim.text, root, cwd)


def spellings(text: str, root: Path, cwd: Path) -> Iterator[str]:
    bare = _LOCATION.sub("", text.removeprefix("file://"))
    yield from _placed(re.sub(r"\\([^\w\s]|_)", r"\1", bare), root, cwd)
    if "\\" in bare:
        yield from _placed(bare.replace("\\", "/"), root, cwd)


def _placed(text: str, root: Path, cwd: Path) -> Iterator[str]:
    """Relative to the root where it lies inside it, else absolute."""
    top = f"{str(root).rstrip('/')}/"
    for base in dict.fromkeys((cwd, root)):
        path = os.path.normpath(os.path.join(base, os.path.expanduser(text) if text.startswith("~/") else text))
        if not path.startswith(top):
            path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        yield path.removeprefix(top)
    # An edit made through a symlink changes its target.
    if os.path.lexists(path) and (target := os.path.realpath(path)).startswith(top):
        yield target.removeprefix(top)
