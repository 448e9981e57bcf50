"""Which files make up the working tree: tracked ones, untracked ones that are not ignored, and nested repositories."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sadd.errors import SaddError
from sadd.workspace import ignoring
from sadd.workspace.changes import Kind
from sadd.workspace.git import Git, is_repository, split_nul
from sadd.workspace.names import name_of
from sadd.workspace.project import RUNS

_SUBMODULE = b"160000 "
_RULES = b".gitignore"
_OWN = f"{RUNS}/".encode()


# The names in a repository's index, and those of them that are submodules.
Indexed = tuple[list[bytes], list[bytes]]


@dataclass
class Listing:
    names: list[bytes]
    ignored: list[bytes]


def list_tree(folder: Path, stand_in: Path, known: Indexed | None = None) -> Listing:
    """`stand_in` is a git directory that lets git walk a folder which has none. `known` saves reading the index."""
    return _list_repository(folder, stand_in, known) if is_repository(folder) else _list_folder(folder, stand_in)


def _list_folder(folder: Path, stand_in: Path) -> Listing:
    untracked, ignored = ignoring.without_repository(_unindexed(_standing_in(folder, stand_in), stand_in))
    return _with_nested(Listing(untracked, ignored), untracked, folder, stand_in)


def _list_repository(folder: Path, stand_in: Path, known: Indexed | None) -> Listing:
    git = Git(folder)
    unindexed = _unindexed(git, stand_in)
    with ThreadPoolExecutor() as pool:
        others = pool.submit(ignoring.in_repository, git, unindexed)
        names, linked = known or _indexed(git)
        submodules, joined = {name + b"/" for name in linked}, b"\0" + b"\0".join(names)
        if b"\0" + _OWN in joined:
            names = _without_own(names)
        rules = [name for name in names if name.endswith(_RULES)] if _RULES in joined else []
    untracked, ignored = others.result()
    if not all(os.path.lexists(folder / os.fsdecode(name)) for name in rules):
        untracked, ignored = ignoring.by_indexed_rules(git, untracked, ignored)
    # A submodule that is not checked out is a folder like any other, under this repository's rules.
    plain = [prefix for prefix in sorted(submodules) if not is_repository(folder / os.fsdecode(prefix))]
    found, hidden = ignoring.in_folders(unindexed, plain)
    untracked += [*found, *sorted(submodules.difference(plain))]
    listing = Listing(names + untracked, ignored + hidden)
    return _with_nested(listing, untracked, folder, stand_in)


def _with_nested(listing: Listing, untracked: list[bytes], folder: Path, stand_in: Path) -> Listing:
    for prefix in sorted(name for name in untracked if name[-1:] == b"/"):
        inner = folder / os.fsdecode(prefix)
        if inner.is_dir() and not inner.is_symlink():
            try:
                inside = list_tree(inner, stand_in)
            except SaddError:  # Git refuses it: someone else owns it, or its git directory has gone.
                inside = _list_folder(inner, stand_in)
            listing.names += [prefix + name for name in inside.names]
            listing.ignored += [prefix + name for name in inside.ignored]
    return listing


def git_for(folder: Path, stand_in: Path) -> Git:
    return Git(folder) if is_repository(folder) else _standing_in(folder, stand_in)


def _standing_in(folder: Path, stand_in: Path) -> Git:
    return Git(folder, {"GIT_DIR": str(stand_in), "GIT_WORK_TREE": str(folder)})


def _unindexed(git: Git, stand_in: Path) -> Git:
    return git.with_index(stand_in / "no-index")


def _indexed(git: Git) -> Indexed:
    staged = git("ls-files", "-z", "--stage")
    entries, start = split_nul(staged), staged.find(b"\t") + 1
    linked = [entry for entry in entries if entry.startswith(_SUBMODULE)] if _SUBMODULE in staged else []
    return [entry[start:] for entry in entries], [entry[start:] for entry in linked]


def _without_own(names: list[bytes]) -> list[bytes]:
    if any(name.startswith(_OWN + b"store/") for name in names):
        raise SaddError(f"{RUNS}/store is committed to this repository. Run `git rm -r {RUNS}/store`.")
    return [name for name in names if not name.startswith(_OWN)]


def tracked(root: Path) -> set[str]:
    return set(map(name_of, split_nul(Git(root)("ls-files", "-z")))) if is_repository(root) else set()


def uncommitted(root: Path) -> list[tuple[str, Kind]]:
    """What the user has changed since their last commit."""
    if not is_repository(root):
        return []
    entries = split_nul(Git(root)("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"))
    return [
        (name_of(entry[3:]), "deleted" if b"D" in entry[:2] else "created" if entry[0] in b"?A" else "modified")
        for entry in entries
    ]
