"""Putting files back as a snapshot had them."""

import os
import stat
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from pathlib import Path

from sadd import files
from sadd.files import lineage, on_disk
from sadd.snapshots.changes import Change
from sadd.snapshots.objects import FINGERPRINT
from sadd.snapshots.store import Snapshot, Store


def revert(store: Store, changes: Sequence[Change], before: Callable[[str], Sequence[Snapshot]]) -> list[str]:
    """Give each path its `old` side, and return those that could not take it. Snapshot the tree first.

    A file gets no permission that it lacks now, or lacked in one of the snapshots that `before` gives for it.
    """
    blocked = []
    kept = [change for change in changes if change.old]
    # Read first, so that a damaged store stops this before any file is touched.
    contents = store.objects.contents([change.old for change in kept])
    for change in changes:
        path = on_disk(store.root, change.path)
        if not change.old and not files.is_behind_link(path):
            path.unlink(missing_ok=True)
            _remove_empty_parents(path, store.root)

    for change, content in zip(kept, contents, strict=True):
        path = on_disk(store.root, change.path)
        if content.startswith(FINGERPRINT) or not _make_room(path):
            blocked.append(change.path)
            continue
        for folder in () if path.parent.is_dir() else reversed(list(lineage(change.path))[1:]):
            _make_folder(on_disk(store.root, folder), before(change.path)[0].mode(folder, executable=True))
        if change.old.startswith("120000"):
            path.unlink(missing_ok=True)
            path.symlink_to(os.fsdecode(content))
        else:
            files.write(path, content, _mode(path, change, before(change.path)))
    return blocked


def _mode(path: Path, change: Change, before: Sequence[Snapshot]) -> int:
    executable = change.old.startswith("100755")
    modes = [snapshot.mode(change.path, executable=executable) for snapshot in before]
    if path.is_file() and not path.is_symlink():
        modes.append(path.stat().st_mode)
    allowed = reduce(and_, modes) & 0o666
    # The executable bit is part of the change, and goes to those who may read the file.
    return allowed | (allowed >> 2 & (modes[0] | modes[-1] | stat.S_IXUSR) & 0o111 if executable else 0)


def _make_folder(path: Path, mode: int) -> None:
    if not path.is_dir():
        path.mkdir()
        path.chmod(mode | stat.S_IRWXU)  # Its files have yet to be written.


def has_room(root: Path, name: str, leaving: Collection[str]) -> bool:
    """Whether a file could be put there once those that are `leaving` have gone."""
    above = (on_disk(root, folder) for folder in list(lineage(name))[1:] if folder not in leaving)
    path = on_disk(root, name)
    inside = (it for it in path.rglob("*") if not it.is_dir()) if path.is_dir() and not path.is_symlink() else ()
    is_blocked = any(folder.is_symlink() or folder.is_file() for folder in above)
    return not is_blocked and all(str(file.relative_to(root)) in leaving for file in inside)


def _make_room(path: Path) -> bool:
    """Whether a file can be put there. Only empty folders give way."""
    if files.is_behind_link(path):
        return False
    if path.is_file():
        return True
    if any(map(os.path.isfile, path.parents)):
        return False
    try:
        for folder, _, _ in () if path.is_symlink() else os.walk(path, topdown=False):
            os.rmdir(folder)
    except OSError:
        return False
    return True


def _remove_empty_parents(path: Path, root: Path) -> None:
    with suppress(OSError):  # Raised at the first folder that still holds something.
        for folder in path.parents:
            if folder in (root, Path.cwd()):
                return
            folder.rmdir()
