"""Files, folders and patterns as plans and reports name them. A pattern is read as git reads one."""

import posixpath
import re
from collections.abc import Iterable, Sequence


def covered(pattern: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are the named file, lie in the named folder, or match the pattern."""
    place = posixpath.normpath(pattern.strip("` "))
    if "*" not in place and "?" not in place:
        return [path for path in paths if place in (".", path) or path.startswith(place + "/")]
    from pathspec import GitIgnoreSpec  # 40 ms to import, and few plans have a pattern.

    # In a project, `[id]` is far more often a folder's name than a class of characters.
    spec = GitIgnoreSpec.from_lines([re.sub(r"[][\\!#]", r"\\\g<0>", place)])
    return [path for path in paths if path == place or spec.match_file(path)]


def covers(patterns: Iterable[str], path: str) -> bool:
    return any(covered(pattern, [path]) for pattern in patterns)


def overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    """A pattern counts as everything under its fixed beginning."""
    ours, theirs = ([_fixed_part(path) for path in paths] for paths in (first, second))
    return any(covers(ours, other) for other in theirs) or any(covers(theirs, one) for one in ours)


def _fixed_part(pattern: str) -> str:
    return posixpath.normpath(re.sub(r"[^/]*[*?].*", "", pattern.strip("` ")))
