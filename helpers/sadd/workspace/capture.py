"""Bringing the store's own index up to date with the working tree, reading only the files that may have changed."""

import hashlib
import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from sadd.workspace import files
from sadd.workspace.git import join_nul, split_nul
from sadd.workspace.listing import Listing, list_tree
from sadd.workspace.objects import Objects, stage

LARGEST_STORED = 50_000_000
FINGERPRINT = b"sadd: not stored, only fingerprinted: "
_PACK = 5000


class Captured(Struct):
    """What the index holds, remembered from one capture to the next."""

    # Empty while the index has changes that no tree has been written for.
    tree: str = ""
    names: bytes = b""
    # Listed, but not in the index: deleted, a folder, or behind a symlink.
    absent: set[bytes] = set()
    # Git compares times to the second, so a second edit that also resets the mtime would escape it.
    doubtful: set[bytes] = set()
    # Git keeps only the executable bit, and a restored secret must not become readable.
    modes: dict[bytes, int] = {}
    fingerprints: dict[bytes, tuple[str, str]] = {}


def capture(root: Path, objects: Objects, *, with_tree: bool) -> tuple[Captured, Listing]:
    """The caller holds the store's lock."""
    memo = objects.folder / "captured"
    if memo.exists() and (objects.folder / "index").exists():
        state = msgspec.msgpack.decode(memo.read_bytes(), type=Captured)
    else:
        state = Captured()
        for leftover in ("index", "index.lock"):
            (objects.folder / leftover).unlink(missing_ok=True)

    with ThreadPoolExecutor() as pool:
        touched = pool.submit(objects.git, "diff-files", "-z", "--name-only")
        listing = list_tree(root, objects.folder)
    suspects = {*split_nul(touched.result()), *state.absent, *state.doubtful}
    names, gone = b"\0".join(listing.names), set()
    if names != state.names:
        before, now = set(state.names.split(b"\0")) - {b""}, set(listing.names)
        gone = before - now
        suspects = (suspects & now) | (now - before)

    if suspects or gone or (with_tree and not state.tree):
        memo.unlink(missing_ok=True)  # If the update is cut short, the next capture starts afresh.
        _update(root, objects, state, sorted(suspects), gone)
        state.names = names
        if with_tree and not state.tree:
            state.tree = objects.git.line("write-tree", "--missing-ok")
        files.write(memo, msgspec.msgpack.encode(state))
    return state, listing


def _update(root: Path, objects: Objects, state: Captured, suspects: list[bytes], gone: set[bytes]) -> None:
    top = os.fsencode(root) + b"/"
    is_real = cache(lambda folder: os.path.realpath(top + folder) == os.path.normpath(top + folder))
    entries = dict.fromkeys(gone | state.doubtful, "")
    known, readable, was_absent = state.fingerprints, [], state.absent
    state.absent, state.doubtful, state.fingerprints = set(), set(), {}
    for name in (*gone, *suspects):
        state.modes.pop(name, None)

    for name in suspects:
        info = _lstat(top + name) if is_real(name.rpartition(b"/")[0]) else None
        if info is None:
            state.absent.add(name)
            if name not in was_absent:
                entries[name] = ""
        elif stat.S_ISLNK(info.st_mode):
            readable.append(name)
        elif info.st_size > LARGEST_STORED or not os.access(top + name, os.R_OK):
            state.fingerprints[name] = _fingerprint(objects, top + name, info, known.get(name))
            entries[name] = state.fingerprints[name][1]
        else:
            readable.append(name)
            if stat.S_IMODE(info.st_mode) != usual_mode(executable=bool(info.st_mode & stat.S_IXUSR)):
                state.modes[name] = stat.S_IMODE(info.st_mode)
            if info.st_ctime > time.time() - 2 > info.st_mtime:
                state.doubtful.add(name)

    stage(objects.git, entries)
    # With this threshold git streams files into a pack, in a time that grows with the square of their number.
    packed = ("-c", "core.bigFileThreshold=1") if len(readable) > 200 else ()
    for first in range(0, len(readable), _PACK):
        batch = join_nul(readable[first : first + _PACK])
        objects.git(*packed, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=batch)
    if entries or readable:
        state.tree = ""


@cache
def usual_mode(*, executable: bool) -> int:
    os.umask(mask := os.umask(0o077))
    return (0o777 if executable else 0o666) & ~mask


def _lstat(path: bytes) -> os.stat_result | None:
    try:
        info = os.lstat(path)
    except OSError:
        return None
    return info if stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode) else None


def _fingerprint(objects: Objects, path: bytes, info: os.stat_result, known: tuple[str, str] | None) -> tuple[str, str]:
    signature = f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"
    if known and known[0] == signature:
        return known
    digest = signature
    if os.access(path, os.R_OK):
        with open(path, "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    blob = objects.git.line("hash-object", "-w", "--stdin", stdin=FINGERPRINT + digest.encode() + b"\n")
    return signature, f"{'100755' if info.st_mode & stat.S_IXUSR else '100644'} {blob}"
