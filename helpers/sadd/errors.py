"""The one kind of error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class SaddError(Exception):
    """Says what happened and what to do about it. The command line prints it and exits 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    names = list(known)
    nearest = get_close_matches(name, names, n=1, cutoff=0.5)
    advice = f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(names)}."
    return f"Unknown {kind} '{name}'. {advice}"
