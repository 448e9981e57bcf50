"""Which files make up the working tree: tracked and untracked ones, nested repositories, and a few ignored ones."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from sadd.errors import SaddError
from sadd.files import name_of
from sadd.git import Git, git_folders, is_repository, join_nul, split_nul
from sadd.project import RUNS
from sadd.snapshots.changes import Kind
from sadd.snapshots.ignored import Ignored, look_into

_SUBMODULE = b"160000 "
_RULES = b".gitignore"
_OWN = f"{RUNS}/".encode()


@dataclass
class Listing:
    names: list[bytes]
    ignored: list[bytes]
    # What lies in the ignored places. Its files, and those of its repositories, are among the `names`.
    inside: Ignored = field(default_factory=Ignored)


def list_tree(root: Path, stand_in: Path) -> Listing:
    """`stand_in` is a git directory that lets git walk a folder which has none."""
    listing = _list(root, stand_in)
    places, inside = listing.ignored, listing.inside
    while places:
        found = look_into(root, places)
        children = _with_nested(Listing([], []), [name + b"/" for name in found.repositories], root, stand_in)
        siblings = {name.rstrip(b"/") for name in children.ignored}.intersection(found.repositories)
        listing.names += found.files + children.names
        listing.ignored = listing.ignored + children.ignored + found.passed_over
        inside.kept += found.kept
        inside.too_large |= found.too_large
        inside.repositories += [name for name in found.repositories if name not in siblings]
        places = [name for name in children.ignored if name.rstrip(b"/") not in siblings]
    return listing


def _list(folder: Path, stand_in: Path) -> Listing:
    return _list_repository(folder, stand_in) if is_repository(folder) else _list_folder(folder, stand_in)


def _list_folder(folder: Path, stand_in: Path) -> Listing:
    untracked, ignored = _untracked_without_repository(_unindexed(_standing_in(folder, stand_in), stand_in))
    return _with_nested(Listing(untracked, ignored), untracked, folder, stand_in)


def _list_repository(folder: Path, stand_in: Path) -> Listing:
    git = Git(folder)
    unindexed = _unindexed(git, stand_in)
    with ThreadPoolExecutor() as pool:
        others = pool.submit(_untracked_in_repository, git, unindexed)
        names, linked = _indexed(git)
        submodules, joined = {name + b"/" for name in linked}, b"\0" + b"\0".join(names)
        if b"\0" + _OWN in joined:
            names = [name for name in names if not name.startswith(_OWN)]
        rules = [name for name in names if name.endswith(_RULES)] if _RULES in joined else []
    untracked, ignored = others.result()
    if not all(os.path.lexists(folder / os.fsdecode(name)) for name in rules):
        untracked, ignored = _sort_by_indexed_rules(git, untracked, ignored)
    # A submodule that is not checked out is a folder like any other, under this repository's rules.
    plain = [prefix for prefix in sorted(submodules) if not is_repository(folder / os.fsdecode(prefix))]
    found, hidden = _untracked_in_folders(unindexed, plain)
    untracked += [*found, *sorted(submodules.difference(plain))]
    listing = Listing(names + untracked, ignored + hidden)
    return _with_nested(listing, untracked, folder, stand_in)


def _with_nested(listing: Listing, untracked: list[bytes], folder: Path, stand_in: Path) -> Listing:
    for prefix in sorted(name for name in untracked if name[-1:] == b"/"):
        inner = folder / os.fsdecode(prefix)
        if is_sibling(inner, folder):
            listing.ignored.append(prefix)
        elif inner.is_dir() and not inner.is_symlink():
            try:
                inside = _list(inner, stand_in)
            except SaddError:  # Git refuses it: someone else owns it, or its git directory has gone.
                inside = _list_folder(inner, stand_in)
            listing.names += [prefix + name for name in inside.names]
            listing.ignored += [prefix + name for name in inside.ignored]
    return listing


def is_sibling(inner: Path, folder: Path) -> bool:
    """Whether `inner` is another worktree of the same repository, and so somebody else's work."""
    return is_repository(inner) and is_repository(folder) and git_folders(inner)[1] == git_folders(folder)[1]


def git_for(folder: Path, stand_in: Path) -> Git:
    return Git(folder) if is_repository(folder) else _standing_in(folder, stand_in)


def _standing_in(folder: Path, stand_in: Path) -> Git:
    return Git(folder, {"GIT_DIR": str(stand_in), "GIT_WORK_TREE": str(folder)})


def _unindexed(git: Git, stand_in: Path) -> Git:
    return git.with_index(stand_in / "no-index")


def _indexed(git: Git) -> tuple[list[bytes], list[bytes]]:
    """The names in the index, and those of them that are submodules."""
    staged = git("ls-files", "-z", "--stage")
    entries, start = split_nul(staged), staged.find(b"\t") + 1
    linked = [entry for entry in entries if entry.startswith(_SUBMODULE)] if _SUBMODULE in staged else []
    return [entry[start:] for entry in entries], [entry[start:] for entry in linked]


def uncommitted(root: Path) -> list[tuple[str, Kind]]:
    """What the user has changed since their last commit."""
    if not is_repository(root):
        return []
    entries = split_nul(Git(root)("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"))
    return [
        (name_of(entry[3:]), "deleted" if b"D" in entry[:2] else "created" if entry[0] in b"?A" else "modified")
        for entry in entries
    ]


# `ls-files --ignored` would also name a folder that merely holds nothing but ignored files.
_WALK = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames", "--")
# Git tries every pathspec on every entry, and a command line is only so long.
_FOLDERS_PER_WALK = 200

# Untracked files, and ignored ones. A nested repository and an ignored folder end in a slash.
Sorted = tuple[list[bytes], list[bytes]]


def _untracked_in_repository(git: Git, unindexed: Git) -> Sorted:
    """One walk of the tree stops at each untracked folder. Only those that are not ignored are then entered."""
    # A folder that has taken the place of a tracked file is only among the "killed".
    tops = set(split_nul(git("ls-files", "-z", "--others", "--killed", "--directory", f"--exclude={RUNS}")))
    ignored = matching(git, tops)
    kept = sorted(tops.difference(ignored))
    found, hidden = _untracked_in_folders(unindexed, [top for top in kept if top.endswith(b"/")])
    return [top for top in kept if not top.endswith(b"/")] + found, sorted(ignored + hidden)


def _sort_by_indexed_rules(git: Git, untracked: list[bytes], ignored: list[bytes]) -> Sorted:
    """Sort again. A sparse checkout can leave a .gitignore in the index alone, where only this walk finds it."""
    others = split_nul(git("ls-files", "-z", "--others", "--exclude-standard", f"--exclude={RUNS}"))
    return others, sorted({*untracked, *ignored}.difference(others))


def _untracked_in_folders(unindexed: Git, folders: Sequence[bytes]) -> Sorted:
    """Folders in which nothing is tracked."""
    untracked, ignored = [], []
    for first in range(0, len(folders), _FOLDERS_PER_WALK):
        found, hidden = _walk(unindexed, [b":(literal)" + it for it in folders[first : first + _FOLDERS_PER_WALK]])
        untracked += found
        ignored += hidden
    return untracked, ignored


def _untracked_without_repository(unindexed: Git) -> Sorted:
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
