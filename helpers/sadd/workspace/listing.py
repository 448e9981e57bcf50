"""Which files make up the working tree: tracked ones, untracked ones that are not ignored, and nested repositories."""

import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sadd.errors import SaddError
from sadd.workspace import files
from sadd.workspace.changes import GitState, Kind
from sadd.workspace.git import Git, is_repository, split_nul
from sadd.workspace.project import RUNS

_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard", f"--exclude={RUNS}")
_SUBMODULE = b"160000 "
_OWN = f"{RUNS}/".encode()


@dataclass
class Listing:
    names: list[bytes]
    ignored: list[bytes]
    git: GitState


def list_tree(folder: Path, stand_in: Path) -> Listing:
    """`stand_in` is a git directory that lets git walk a folder which has none."""
    repository = is_repository(folder)
    borrowed = {"GIT_DIR": str(stand_in), "GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(stand_in / "no-index")}
    git = Git(folder, {} if repository else borrowed)
    with ThreadPoolExecutor() as pool:
        others = pool.submit(git, *_OTHERS)
        ignored = pool.submit(git, *_OTHERS, "--ignored", "--directory")
        refs = pool.submit(_refs, git) if repository else None
        staged = git("ls-files", "-z", "--stage")
        entries = split_nul(staged)
        tracked = [entry.partition(b"\t")[2] for entry in entries]
    if _OWN in staged:
        if b"\t" + _OWN + b"store/" in staged:
            raise SaddError(f"{RUNS}/store is committed to this repository. Run `git rm -r {RUNS}/store`.")
        entries = [entry for entry, name in zip(entries, tracked, strict=True) if not name.startswith(_OWN)]
        tracked = [name for name in tracked if not name.startswith(_OWN)]
    head, stash = refs.result() if refs else ("", "")
    state = GitState(head, f"{zlib.crc32(staged):08x}" if repository else "", stash)
    untracked = split_nul(others.result())
    listing = Listing(tracked + untracked, split_nul(ignored.result()), state)

    nested = [name for name in untracked if name.endswith(b"/")]
    if _SUBMODULE in staged:
        nested += {name + b"/" for entry, name in zip(entries, tracked, strict=True) if entry.startswith(_SUBMODULE)}
    for prefix in sorted(nested):
        inner = folder / os.fsdecode(prefix)
        if inner.is_dir() and not inner.is_symlink():
            inside = list_tree(inner, stand_in)
            listing.names += [prefix + name for name in inside.names]
            listing.ignored += [prefix + name for name in inside.ignored]
    return listing


def _refs(git: Git) -> tuple[str, str]:
    branch = git("symbolic-ref", "--quiet", "--short", "HEAD", check=False).decode(errors="replace").strip()
    found = git("cat-file", "--batch-check=%(objectname)", stdin=b"HEAD\nrefs/stash\n").decode().splitlines()
    commit, stash = ("" if line.endswith("missing") else line[:12] for line in found)
    return f"{branch or 'detached'}@{commit or 'no commit'}", stash


def tracked(root: Path) -> set[str]:
    return set(map(files.name_of, split_nul(Git(root)("ls-files", "-z")))) if is_repository(root) else set()


def uncommitted(root: Path) -> list[tuple[str, Kind]]:
    """What the user has changed since their last commit."""
    if not is_repository(root):
        return []
    entries = split_nul(Git(root)("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"))
    return [
        (files.name_of(entry[3:]), "deleted" if b"D" in entry[:2] else "created" if entry[0] in b"?A" else "modified")
        for entry in entries
    ]
