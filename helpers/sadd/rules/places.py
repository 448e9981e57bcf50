"""Files, folders and patterns as plans name them."""

import fnmatch
import posixpath
import re
from collections.abc import Sequence


def covers(pattern: str, path: str) -> bool:
    place = posixpath.normpath(pattern.strip("` "))
    return place in (".", path) or path.startswith(place + "/") or fnmatch.fnmatch(path, place.replace("**/", "*"))


def overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    """A pattern counts as everything under its fixed beginning."""
    ours, theirs = ([_fixed_part(path) for path in paths] for paths in (first, second))
    return any(covers(one, other) or covers(other, one) for one in ours for other in theirs)


def _fixed_part(pattern: str) -> str:
    return posixpath.normpath(re.sub(r"[^/]*[*?].*", "", pattern.strip("` ")))
