"""The one kind of error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches

from sadd.messages import _, listing


class SaddError(Exception):
    """Says what happened and what to do about it. The command line prints it and exits 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """`kind` is in the reader's language already."""
    names = list(known)
    if nearest := get_close_matches(name, names, n=1, cutoff=0.5):
        return _("Unknown {kind} '{name}'. Did you mean {nearest}?").format(kind=kind, name=name, nearest=nearest[0])
    return _("Unknown {kind} '{name}'. Choose from: {names}.").format(kind=kind, name=name, names=listing(names))
