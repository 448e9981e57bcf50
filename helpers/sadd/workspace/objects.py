"""The private git object store that holds the bytes of every snapshot."""

import fcntl
import io
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sadd.errors import SaddError
from sadd.workspace import files
from sadd.workspace.changes import Change
from sadd.workspace.git import Git, join_nul, split_nul
from sadd.workspace.names import bytes_of, name_of, within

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
    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder = root, folder
        self.index, self.memo, self.borrowed = folder / "index", folder / "captured", folder / "borrowed"
        unconfigured = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
        # Asked to write an object that it can see, git touches it instead, and borrowed ones are the user's too.
        self.writer = Git(root, {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(root), **unconfigured})
        # Relative, since a colon in the project's path would split it.
        alternates = str(self.borrowed.relative_to(root))
        self.git = Git(root, {**self.writer.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": alternates})

    @contextmanager
    def locked(self, lock: Path) -> Iterator[None]:
        """Git holds the lock too, since it runs on for a while if sadd is killed."""
        idle = self.git, self.writer
        with lock.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.git, self.writer = (replace(git, holds=(file.fileno(),)) for git in idle)
            try:
                yield
            finally:
                self.git, self.writer = idle

    def create(self) -> None:
        """Make the store, or reset one whose settings are not ours: a copied folder could name programs to run."""
        if self.borrowed.exists() and files.read_text(self.folder / "config", missing="") == _CONFIG:
            return
        for name in ("objects/pack", "refs"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)  # It holds copies of files that only their owner may read.
        files.write(self.folder / "config", _CONFIG)
        files.write(self.folder / "info" / "attributes", _ATTRIBUTES)
        files.write(self.folder / "HEAD", "ref: refs/heads/none\n")
        self.borrowed.mkdir(exist_ok=True)

    def forget(self) -> None:
        """Empty the index. Every snapshot stays."""
        for path in (self.memo, self.index, self.index.with_suffix(".lock")):
            path.unlink(missing_ok=True)

    def compare(self, before: str, after: str) -> list[Change]:
        listed = self._diff("diff-tree", "-r", before, after)
        return [Change(name_of(name), old, new) for name, old, new in listed]

    def touched(self) -> dict[bytes, str]:
        """The index's entry for each file whose size, times or mode are no longer as the index has them."""
        return {name: old for name, old, _ in self._diff("diff-files", "--ignore-submodules")}

    def _diff(self, *command: str) -> Iterator[tuple[bytes, str, str]]:
        fields = split_nul(self.git(*command, "-z", "--no-renames"))
        for record, name in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, _ = record[1:].decode().split()
            yield name, _entry(old_mode, old), _entry(new_mode, new)

    def entries(self, tree: str, paths: Sequence[str] | None = None) -> dict[str, str]:
        """Mode and object of every file in `tree`, or of those that are, or lie under, one of `paths`."""
        found: dict[str, str] = {}
        if paths is not None and not paths:
            return found
        # ls-tree tries each pathspec on each entry, so many of them cost more than the whole list.
        few = paths if paths is not None and len(paths) <= 50 else ()
        for record in split_nul(self.git("--literal-pathspecs", "ls-tree", "-r", "-z", tree, "--", *few)):
            info, _, name = record.partition(b"\t")
            found[name_of(name)] = info.decode().replace(" blob", "")
        wanted = set(paths or ())
        return found if paths is None else {name: entry for name, entry in found.items() if within(name, wanted)}

    def top_names(self, tree: str) -> list[str]:
        return list(map(name_of, split_nul(self.git("ls-tree", "-z", "--name-only", tree))))

    def contents(self, entries: Sequence[str]) -> list[bytes]:
        if not entries:
            return []
        ids = "".join(entry.split()[1] + "\n" for entry in entries)
        stream = io.BytesIO(self.git("cat-file", "--batch", stdin=ids.encode()))
        contents = []
        for _ in entries:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise SaddError(f"A snapshot's copy of a file is missing from {self.folder}.")
            contents.append(stream.read(int(size) + 1)[:-1])
        return contents

    def patch(self, changes: Sequence[Change]) -> str:
        with self._staged(changes) as (git, before):
            return git("diff-index", "--cached", "--patch", before).decode(errors="replace")

    def renamed(self, changes: Sequence[Change]) -> set[str]:
        """The deleted files that live on, perhaps edited, under another name."""
        with self._staged(changes) as (git, before):
            output = git("diff-index", "--cached", "-z", "--name-status", "-M", "--diff-filter=R", before)
        return set(map(name_of, split_nul(output)[1::3]))

    def keep_only(self, trees: set[str]) -> None:
        """What they need of the borrowed objects is copied in, so that the repository's old packs can be freed."""
        refs = "".join(f"{tree} refs/kept/{tree}\n" for tree in sorted(trees))
        files.write(self.folder / "packed-refs", refs)
        self.git("-c", "repack.writeBitmaps=false", "repack", "-a", "-d", "-q", "-n", "--window=0")
        self.writer("prune", "--expire=now")
        for folder in self.borrowed.iterdir():
            shutil.rmtree(folder)

    @contextmanager
    def _staged(self, changes: Sequence[Change]) -> Iterator[tuple[Git, str]]:
        """A scratch index with the new side of `changes`, and a tree with the old side."""
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            old, new = self.writer.with_index(scratch / "old"), self.git.with_index(scratch / "new")
            stage(old, {bytes_of(change.path): change.old for change in changes if change.old})
            stage(new, {bytes_of(change.path): change.new for change in changes if change.new})
            yield new, old.line("write-tree", "--missing-ok")
        finally:
            shutil.rmtree(scratch)


def stage(git: Git, entries: dict[bytes, str]) -> None:
    """Set index entries without reading the files. An empty entry removes the path."""
    if entries:
        records = [f"{entry or _ABSENT}\t".encode() + name for name, entry in entries.items()]
        git("update-index", "-z", "--index-info", stdin=join_nul(records))


def file_mode(info: os.stat_result) -> str:
    return "120000" if stat.S_ISLNK(info.st_mode) else "100755" if info.st_mode & stat.S_IXUSR else "100644"


def is_backdated(ctime: float, mtime: float, now: float) -> bool:
    """Git compares times to the second, so a second edit that also resets the mtime would escape it."""
    return ctime > now - 2 > mtime


def _entry(mode: str, blob: str) -> str:
    return "" if mode == "000000" else f"{mode} {blob}"
