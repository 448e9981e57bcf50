"""Which files make up the working tree: tracked ones, untracked ones that are not ignored, and nested repositories."""

import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sadd.errors import SaddError
from sadd.workspace import ignoring
from sadd.workspace.changes import GitState, Kind
from sadd.workspace.git import Git, is_repository, split_nul
from sadd.workspace.names import name_of
from sadd.workspace.project import RUNS

_SUBMODULE = b"160000 "
_RULES = b".gitignore"
_OWN = f"\t{RUNS}/".encode()


@dataclass
class Listing:
    names: list[bytes]
    ignored: list[bytes]
    git: GitState


def list_tree(folder: Path, stand_in: Path) -> Listing:
    """`stand_in` is a git directory that lets git walk a folder which has none."""
    return _list_repository(folder, stand_in) if is_repository(folder) else _list_folder(folder, stand_in)


def _list_folder(folder: Path, stand_in: Path) -> Listing:
    untracked, ignored = ignoring.without_repository(_unindexed(_standing_in(folder, stand_in), stand_in))
    return _with_nested(Listing(untracked, ignored, GitState()), untracked, folder, stand_in)


def _list_repository(folder: Path, stand_in: Path) -> Listing:
    git = Git(folder)
    unindexed = _unindexed(git, stand_in)
    with ThreadPoolExecutor() as pool:
        others, refs = pool.submit(ignoring.in_repository, git, unindexed), pool.submit(_refs, git)
        staged = git("ls-files", "-z", "--stage")
        names, submodules = _read_staged(staged)
        rules = [name for name in names if name.endswith(_RULES)] if _RULES in staged else []
    (untracked, ignored), (head, stash) = others.result(), refs.result()
    if not all(os.path.lexists(folder / os.fsdecode(name)) for name in rules):
        untracked, ignored = ignoring.by_indexed_rules(git, untracked, ignored)
    # A submodule that is not checked out is a folder like any other, under this repository's rules.
    plain = [prefix for prefix in sorted(submodules) if not is_repository(folder / os.fsdecode(prefix))]
    found, hidden = ignoring.in_folders(unindexed, plain)
    untracked += [*found, *sorted(submodules.difference(plain))]
    listing = Listing(names + untracked, ignored + hidden, GitState(head, f"{zlib.crc32(staged):08x}", stash))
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


def _read_staged(staged: bytes) -> tuple[list[bytes], set[bytes]]:
    """The tracked names other than sadd's own, and the submodules' folders."""
    entries = split_nul(staged)
    if _OWN in staged:
        if _OWN + b"store/" in staged:
            raise SaddError(f"{RUNS}/store is committed to this repository. Run `git rm -r {RUNS}/store`.")
        entries = [entry for entry in entries if _OWN not in entry]
    start = staged.find(b"\t") + 1
    linked = [entry for entry in entries if entry.startswith(_SUBMODULE)] if _SUBMODULE in staged else []
    return [entry[start:] for entry in entries], {entry[start:] + b"/" for entry in linked}


def _refs(git: Git) -> tuple[str, str]:
    branch = git("symbolic-ref", "--quiet", "--short", "HEAD", allow=[1]).decode(errors="replace").strip()
    found = git("cat-file", "--batch-check=%(objectname)", stdin=b"HEAD\nrefs/stash\n").decode().splitlines()
    commit, stash = ("" if line.endswith("missing") else line[:12] for line in found)
    return f"{branch or 'detached'}@{commit or 'no commit'}", stash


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
