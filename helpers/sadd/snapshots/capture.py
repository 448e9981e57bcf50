"""Bringing the store's index up to date with the working tree, reading only the files that may have changed."""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import msgspec
from msgspec import Struct

from sadd import files
from sadd.files import bytes_of, lineage, name_of, usual_mode
from sadd.git import join_nul
from sadd.snapshots.listing import list_tree
from sadd.snapshots.objects import FINGERPRINT, LARGEST_STORED, Objects, stage


class Memo(Struct):
    """What the index holds, remembered from one snapshot to the next."""

    # Empty while the index has changes that no tree has been written for.
    tree: str = ""
    names: bytes = b""
    # Listed, but not in the index: deleted, a folder, behind a symlink, or under a name that git refuses.
    absent: set[bytes] = set()
    # To be read again, whatever git thinks of them.
    doubtful: set[bytes] = set()
    # Git keeps only the executable bit, and a restored secret must not become readable.
    modes: dict[bytes, int] = {}
    # Only those that differ from what this umask gives are listed.
    umask: int = msgspec.field(default_factory=files.umask)
    fingerprints: dict[bytes, tuple[str, str]] = {}


class Survey:
    """The working tree set against `memo`, which it brings up to date. No entry of the index is changed."""

    def __init__(self, objects: Objects, memo: Memo, hold: Collection[bytes]) -> None:
        self.objects, self.memo = objects, memo
        self.top = os.fsencode(objects.root) + b"/"
        with ThreadPoolExecutor() as pool:
            touched = pool.submit(objects.touched)
            self.listing = list_tree(objects.root, objects.git_folder)
        self.held = sorted(set(hold).difference(self.listing.names)) if hold else []
        self.listing.names += self.held
        suspects, gone = touched.result() | memo.absent | memo.doubtful, set()
        if (names := b"\0".join(self.listing.names)) != memo.names:
            before, now = set(memo.names.split(b"\0")) - {b""}, set(self.listing.names)
            suspects, gone, memo.names = (suspects & now) | (now - before), before - now, names
        # The index entries to set without reading anything, and the files to read.
        self.entries = dict.fromkeys(gone | memo.doubtful, "")
        self.unread: dict[bytes, os.stat_result] = {}
        for name in (*gone, *suspects):
            memo.modes.pop(name, None)
        self._examine(sorted(suspects))

    def _examine(self, suspects: list[bytes]) -> None:
        memo, top = self.memo, self.top
        known, was_absent = memo.fingerprints, memo.absent
        memo.absent, memo.doubtful, memo.fingerprints = set(), set(), {}

        @cache
        def is_linked(folder: bytes) -> bool:
            return bool(folder) and (is_linked(folder.rpartition(b"/")[0]) or os.path.islink(top + folder))

        for name in suspects:
            refused = is_linked(name.rpartition(b"/")[0]) or b"/.git/" in b"/%b/" % name.lower()
            info = None if refused else _lstat(top + name)
            if info is None:
                memo.absent.add(name)
                if name not in was_absent:
                    self.entries[name] = ""
            elif stat.S_ISLNK(info.st_mode):
                self.unread[name] = info
                if _loops(top + name):  # Git takes the files that were behind it for unchanged.
                    suspects += [other for other in self.listing.names if other.startswith(name + b"/")]
            elif info.st_size > LARGEST_STORED or not os.access(top + name, os.R_OK):
                memo.fingerprints[name] = self._fingerprint(top + name, info, known.get(name))
                self.entries[name] = memo.fingerprints[name][1]
            else:
                self.unread[name] = info
                self._note_mode(name, info)
                if _is_backdated(info.st_ctime, info.st_mtime, time.time()):
                    memo.doubtful.add(name)

    def doubt_what_moved(self) -> None:
        """Call it once git has read the files. One that was away just then has left the index unannounced."""
        for name, before in self.unread.items():
            now = _lstat(self.top + name)
            if now is None or (now.st_ino, now.st_ctime_ns) != (before.st_ino, before.st_ctime_ns):
                self.memo.doubtful.add(name)

    def folder_modes(self) -> dict[bytes, int]:
        """The unusual ones. They are read afresh each time, since git does not watch them."""
        parents = {name.rpartition(b"/")[0] for name in self.listing.names}
        modes, usual = {}, usual_mode(self.memo.umask, executable=True)
        for folder in {bytes_of(above) for parent in parents for above in lineage(name_of(parent))}:
            with suppress(OSError):
                info = os.lstat(self.top + folder)
                if stat.S_ISDIR(info.st_mode) and stat.S_IMODE(info.st_mode) != usual:
                    modes[folder] = stat.S_IMODE(info.st_mode)
        return modes

    def _note_mode(self, name: bytes, info: os.stat_result) -> None:
        if stat.S_IMODE(info.st_mode) != usual_mode(self.memo.umask, executable=bool(info.st_mode & stat.S_IXUSR)):
            self.memo.modes[name] = stat.S_IMODE(info.st_mode)

    def _fingerprint(self, path: bytes, info: os.stat_result, known: tuple[str, str] | None) -> tuple[str, str]:
        signature = f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"
        if known and known[0] == signature:
            return known
        digest = signature
        if os.access(path, os.R_OK):
            with open(path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        blob = self.objects.git.line("hash-object", "-w", "--stdin", stdin=FINGERPRINT + digest.encode() + b"\n")
        return signature, f"{_file_mode(info)} {blob}"


def remembered(objects: Objects) -> Memo | None:
    if objects.memo.exists() and objects.index.exists():
        return msgspec.msgpack.decode(objects.memo.read_bytes(), type=Memo)
    return None


def _lstat(path: bytes) -> os.stat_result | None:
    try:
        info = os.lstat(path)
    except OSError:
        return None
    return info if stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode) else None


def _loops(link: bytes) -> bool:
    try:
        os.stat(link)
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


_PACK = 5000
# Once it is split, the index is no longer written whole for each change.
_READ = ("-c", "core.splitIndex=true", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")


def capture(objects: Objects, hold: Collection[bytes] = (), *, with_tree: bool = True) -> Survey:
    """Store the tree as it is now, and the files in `hold` even if they are ignored. The caller holds the lock."""
    if not (known := remembered(objects)):
        objects.forget()
    survey = Survey(objects, known or Memo(), hold)
    memo, unread = survey.memo, list(survey.unread)
    if survey.entries or unread or not memo.tree:
        objects.memo.unlink(missing_ok=True)  # If the update is cut short, the next capture starts afresh.
        stage(objects.git, survey.entries)
        # With this threshold git streams files into a pack, in a time that grows with the square of their number.
        packed = ("-c", "core.bigFileThreshold=1") if len(unread) > 200 else ()
        for first in range(0, len(unread), _PACK):
            batch = join_nul(unread[first : first + _PACK])
            objects.git(*packed, *_READ, stdin=batch)
        survey.doubt_what_moved()
        memo.tree = objects.git.line("write-tree") if with_tree else ""
    if memo != remembered(objects):
        files.write(objects.memo, msgspec.msgpack.encode(memo))
    return survey


def _file_mode(info: os.stat_result) -> str:
    return "120000" if stat.S_ISLNK(info.st_mode) else "100755" if info.st_mode & stat.S_IXUSR else "100644"


def _is_backdated(ctime: float, mtime: float, now: float) -> bool:
    """Git compares times to the second, so a second edit that also resets the mtime would escape it."""
    return ctime > now - 2 > mtime
