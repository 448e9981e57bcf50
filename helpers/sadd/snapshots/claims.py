"""A path as a report wrote it, and the files that it could mean."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sadd.patterns import pattern

_LOCATION = pattern(r"(?::L?\d+(?:[-–:,] ?L?\d+)*|#L\d+(?:-L?\d+)?|::[\w:.]+|:\w+\(\))$")
_BRACES = pattern(r"\{([^{}]*,[^{}]*)\}")
# Japanese runs on from a name with no space, as in "a.pyを修正".
# A name may itself be Japanese, so these are only guesses.
_AFTER_EXTENSION = pattern(r"\.[A-Za-z][A-Za-z0-9]*(?::[0-9-]+)?(?=[　-鿿！-｠]|$)")
_PARTICLE = pattern(r"(?<=.)を|(?<=[!-~])[にのとはへもでがや]")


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


def leading_name(words: str) -> str:
    """Unquoted words without the Japanese that follows a name."""
    words = words[0:1] + words[1:].partition("を")[0]
    if extension := _AFTER_EXTENSION.search(words):
        return words[: extension.end()]
    return _PARTICLE.split(words)[0]


def _longer_names(claim: Claim) -> list[str]:
    """`Node.jsの使い方.mdを更新` may be about `Node.js` or about `Node.jsの使い方.md`."""
    words = claim.phrase if claim.phrase.startswith(claim.text) else ""
    ends = {it.end() for it in _AFTER_EXTENSION.finditer(words)} | {it.start() for it in _PARTICLE.finditer(words)}
    return [words[:end] for end in sorted(ends, reverse=True) if len(claim.text) < end < len(words)]


def readings(claim: Claim, root: Path, cwd: Path) -> Iterator[str]:
    """Every path the claim could mean. The exact text is first: a name may really end in `:1`."""
    texts = filter(None, (claim.phrase, *_longer_names(claim), claim.text))
    for text in dict.fromkeys([*texts, *_plain_forms(claim.text)]):
        yield from _placed(text, root, cwd)


def spellings(text: str, root: Path, cwd: Path) -> Iterator[str]:
    for form in _plain_forms(text):
        yield from _placed(form, root, cwd)


def _plain_forms(text: str) -> list[str]:
    """Without a line number, and with any backslash taken as an escape or else as a separator."""
    bare = _LOCATION.sub("", text.removeprefix("file://"))
    return [re.sub(r"\\([^\w\s]|_)", r"\1", bare), bare.replace("\\", "/")] if "\\" in bare else [bare]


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
