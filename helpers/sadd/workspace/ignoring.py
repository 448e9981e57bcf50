"""Sorting what git does not track into the ignored and the rest."""

from collections.abc import Iterable, Sequence

from sadd.workspace.git import Git, join_nul, split_nul
from sadd.workspace.project import RUNS

# `ls-files --ignored` would also name a folder that merely holds nothing but ignored files.
_WALK = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames", "--")
# Git tries every pathspec on every entry, and a command line is only so long.
_FOLDERS_PER_WALK = 200

# Untracked files, and ignored ones. A nested repository and an ignored folder end in a slash.
Sorted = tuple[list[bytes], list[bytes]]


def in_repository(git: Git, unindexed: Git) -> Sorted:
    """One walk of the tree stops at each untracked folder. Only those that are not ignored are then entered."""
    # A folder that has taken the place of a tracked file is only among the "killed".
    tops = set(split_nul(git("ls-files", "-z", "--others", "--killed", "--directory", f"--exclude={RUNS}")))
    ignored = matching(git, tops)
    kept = sorted(tops.difference(ignored))
    found, hidden = in_folders(unindexed, [top for top in kept if top.endswith(b"/")])
    return [top for top in kept if not top.endswith(b"/")] + found, sorted(ignored + hidden)


def by_indexed_rules(git: Git, untracked: list[bytes], ignored: list[bytes]) -> Sorted:
    """Sort again. A sparse checkout can leave a .gitignore in the index alone, where only this walk finds it."""
    others = split_nul(git("ls-files", "-z", "--others", "--exclude-standard", f"--exclude={RUNS}"))
    return others, sorted({*untracked, *ignored}.difference(others))


def in_folders(unindexed: Git, folders: Sequence[bytes]) -> Sorted:
    """Folders in which nothing is tracked."""
    untracked, ignored = [], []
    for first in range(0, len(folders), _FOLDERS_PER_WALK):
        found, hidden = _walk(unindexed, [b":(literal)" + it for it in folders[first : first + _FOLDERS_PER_WALK]])
        untracked += found
        ignored += hidden
    return untracked, ignored


def without_repository(unindexed: Git) -> Sorted:
    return _walk(unindexed, [f":(exclude){RUNS}".encode()])


def matching(git: Git, names: Iterable[bytes]) -> list[bytes]:
    """Those of `names` that an ignore rule matches, tracked or not. None may lie behind a symlink."""
    # With its slash, `logs/` would match the rule `logs/*`. Without the dot, `:x` would be a magic pathspec.
    asked = {b"./" + name.rstrip(b"/"): name for name in names}
    answer = git("check-ignore", "--no-index", "-z", "--stdin", stdin=join_nul(asked), allow=[1]) if asked else b""
    return [asked[name] for name in split_nul(answer)]


def _walk(unindexed: Git, pathspecs: Sequence[bytes]) -> Sorted:
    records = split_nul(unindexed(*_WALK, *pathspecs))
    return [it[3:] for it in records if it[:1] == b"?"], [it[3:] for it in records if it[:1] == b"!"]
