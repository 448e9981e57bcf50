"""The private git object store that holds the bytes of every snapshot."""

import fcntl
import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sadd import files
from sadd.errors import SaddError
from sadd.files import bytes_of, name_of, within
from sadd.git import Git, join_nul, split_nul
from sadd.messages import _
from sadd.snapshots.changes import Change

# This file outranks every .gitattributes, so no filter, line-end rule or diff driver touches the bytes.
_ATTRIBUTES = "* -text -eol -crlf -filter -ident !working-tree-encoding !diff\n"
_CONFIG = """\
[core]
    repositoryformatversion = 0
    filemode = true
    compression = 1
    protectNTFS = false
    quotePath = false
[gc]
    auto = 0
[splitIndex]
    sharedIndexExpire = now
"""
LARGEST_STORED = 50_000_000
FINGERPRINT = b"sadd: not stored, only fingerprinted: "
_ABSENT = "0 " + "0" * 40


class Objects:
    def __init__(self, root: Path, folder: Path, tree_name: str) -> None:
        self.root, self.folder = root, folder
        # Working trees share the objects, and each has a git folder of its own for its index.
        self.git_folder = folder / "trees" / tree_name
        self.index, self.memo = self.git_folder / "index", self.git_folder / "captured"
        places = {"GIT_DIR": self.git_folder, "GIT_OBJECT_DIRECTORY": folder / "objects", "GIT_WORK_TREE": root}
        unconfigured = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
        self.git = Git(root, {name: str(path) for name, path in places.items()} | unconfigured)
        self._compared: tuple[object, list[Change]] = None, []
        self._merged: dict[tuple[str, str, str], str] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the store if need be, and lock it. Git holds the lock too, since it runs on if sadd is killed."""
        idle = self.git
        self.create()
        with (self.folder / "lock").open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.git = replace(idle, holds=(file.fileno(),))
            try:
                yield
            finally:
                self.git = idle

    def create(self) -> None:
        for folder in (self.folder / "objects" / "pack", self.git_folder / "objects", self.git_folder / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in (("config", _CONFIG), ("info/attributes", _ATTRIBUTES), ("HEAD", "ref: refs/heads/none\n")):
            if not (self.git_folder / name).exists():
                files.write(self.git_folder / name, text)

    def forget(self) -> None:
        """Empty the index. Every snapshot stays."""
        for path in (self.memo, self.index, self.index.with_suffix(".lock")):
            path.unlink(missing_ok=True)

    def compare(self, before: str, after: str | None = None) -> list[Change]:
        """Two trees, or a tree and the index."""
        if after and self._compared[0] == (before, after):
            return list(self._compared[1])
        command = ("diff-tree", "-r", before, after) if after else ("diff-index", "--cached", before)
        fields, changes = split_nul(self.git(*command, "-z", "--no-renames")), []
        for record, name in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, _ = record[1:].decode().split()
            changes.append(Change(name_of(name), _entry(old_mode, old), _entry(new_mode, new)))
        self._compared = (before, after), changes
        return list(changes)

    def touched(self) -> set[bytes]:
        """The files whose size, times or mode are no longer as the index has them."""
        return set(split_nul(self.git("diff-files", "--ignore-submodules", "--name-only", "--no-renames", "-z")))

    def entries(self, tree: str, paths: Sequence[str] | None = None) -> dict[str, str]:
        """Mode and object of every file in `tree`, or of those that are, or lie under, one of `paths`."""
        found: dict[str, str] = {}
        if paths is not None and not paths:
            return found
        # ls-tree tries each pathspec on each entry, so many of them cost more than the whole list.
        few = paths if paths is not None and len(paths) <= 50 else ()
        for record in split_nul(
            self.git("--literal-pathspecs", "ls-tree", "-r", "-z", tree, "--", *map(bytes_of, few))
        ):
            info, _, name = record.partition(b"\t")
            found[name_of(name)] = info.decode().replace(" blob", "")
        wanted = set(paths or ())
        return found if paths is None else {name: entry for name, entry in found.items() if within(name, wanted)}

    def contents(self, entries: Sequence[str]) -> list[bytes]:
        if not entries:
            return []
        ids = "".join(entry.split()[1] + "\n" for entry in entries)
        stream = io.BytesIO(self.git("cat-file", "--batch", stdin=ids.encode()))
        contents = []
        for _entry in entries:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise SaddError(_("A snapshot's copy of a file is missing from {folder}.").format(folder=self.folder))
            contents.append(stream.read(int(size) + 1)[:-1])
        return contents

    def patch(self, changes: Sequence[Change]) -> str:
        with self._staged(changes) as (git, before):
            return git("diff-index", "--cached", "--patch", before).decode(errors="replace")

    def origins(self, changes: Sequence[Change]) -> dict[str, str]:
        """For each created file that is one of the deleted ones, perhaps edited, the name that it had."""
        with self._staged(changes) as (git, before):
            output = git("diff-index", "--cached", "-z", "--name-status", "-C", "--diff-filter=RC", before)
        fields = list(map(name_of, split_nul(output)))
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def without(self, entry: str, changes: Sequence[Change]) -> str | None:
        """A file with some of its earlier `changes` taken out, the last first. None if one of them conflicts."""
        spans: list[tuple[str, str]] = []
        for change in changes:
            old = spans.pop()[0] if spans and spans[-1][1] == change.old else change.old
            spans.append((old, change.new))
        for old, new in reversed(spans):
            if (merged := self.merge(entry, new, old)) is None:
                return None
            entry = merged
        return entry

    def merge(self, ours: str, base: str, theirs: str) -> str | None:
        """The entry `ours`, with the change from `base` to `theirs` made to it. None if the two conflict."""
        if ours == base or theirs in (base, ours):
            return theirs if ours == base else ours
        if not all(entry.startswith("100") for entry in (ours, base, theirs)):
            return None
        mode = (theirs if ours[:6] == base[:6] else ours)[:6]
        if len({entry[7:] for entry in (ours, base, theirs)}) < 3:
            return mode + (theirs if ours[7:] == base[7:] else ours)[6:]
        # A merge takes three processes, and a run's end or an undo asks for each more than once. Any process may
        # tidy the store, so an earlier result counts only while its object is still there.
        known = self._merged.get((ours, base, theirs))
        if known and (self.folder / "objects" / known[7:9] / known[9:]).exists():
            return known
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            paths = [Path(scratch, name) for name in ("ours", "base", "theirs")]
            for path, content in zip(paths, self.contents([ours, base, theirs]), strict=True):
                path.write_bytes(content)
            try:
                merged = mode + self.store(self.git("merge-file", "--stdout", "--quiet", *map(str, paths)))[6:]
            except SaddError:  # Git fails on a conflict, and on a binary file.
                return None
        self._merged[ours, base, theirs] = merged
        return merged

    def store(self, content: bytes) -> str:
        """The entry of a plain file with this content."""
        return f"100644 {self.git.line('hash-object', '-w', '--stdin', stdin=content)}"

    def fetch(self, other: "Objects", entries: Sequence[str]) -> None:
        """Copy these files' contents from another store."""
        ids = "".join(f"{entry.split()[1]}\n" for entry in entries).encode()
        self.git("unpack-objects", "-q", stdin=other.git("pack-objects", "-q", "--stdout", "--window=0", stdin=ids))

    def check_out(self, tree: str, entries: Mapping[str, str]) -> None:
        """Make the folder hold exactly `tree`, with `entries` in place of its own. Never for the user's folder."""
        wanted = self.git.with_index(self.git_folder / "wanted")
        wanted("read-tree", tree)
        stage(wanted, {bytes_of(path): entry for path, entry in entries.items()})
        self.git("clean", "-ffdxq")
        self.memo.unlink(missing_ok=True)
        self.git("read-tree", "--reset", "-u", wanted.line("write-tree"))

    def keep_only(self, trees: set[str]) -> None:
        refs = "".join(f"{tree} refs/kept/{tree}\n" for tree in sorted(trees))
        files.write(self.git_folder / "packed-refs", refs)
        self.git("-c", "repack.writeBitmaps=false", "repack", "-a", "-d", "-q", "-n", "--window=0")
        self.git("prune", "--expire=now")

    @contextmanager
    def _staged(self, changes: Sequence[Change]) -> Iterator[tuple[Git, str]]:
        """A scratch index with the new side of `changes`, and a tree with the old side."""
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            old, new = self.git.with_index(scratch / "old"), self.git.with_index(scratch / "new")
            stage(old, {bytes_of(change.path): change.old for change in changes if change.old})
            stage(new, {bytes_of(change.path): change.new for change in changes if change.new})
            yield new, old.line("write-tree")
        finally:
            shutil.rmtree(scratch)


def stage(git: Git, entries: dict[bytes, str]) -> None:
    """Set index entries without reading the files. An empty entry removes the path."""
    if entries:
        records = [f"{entry or _ABSENT}\t".encode() + name for name, entry in entries.items()]
        git("update-index", "-z", "--index-info", stdin=join_nul(records))


def _entry(mode: str, blob: str) -> str:
    return "" if mode == "000000" else f"{mode} {blob}"
