"""Named, exact copies of the working tree, kept apart from the user's repository."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from msgspec import Struct

from sadd import files, plugin, project
from sadd.errors import SaddError
from sadd.files import name_of, on_disk, within
from sadd.git import GitState, git_state
from sadd.snapshots.capture import Memo, capture
from sadd.snapshots.changes import Change
from sadd.snapshots.listing import Listing, list_tree
from sadd.snapshots.objects import Objects

FORMAT = 1
KEPT_RUNS = 20
KEPT_LOOSE = 50
TIDY_EVERY = 50
LOOSE = "loose"
MAIN_TREE = "main"
# A tree within these limits is copied in about the time that it takes to launch an agent.
_FEW_FILES, _FEW_BYTES = 2000, 20_000_000


class Snapshot(Struct):
    id: str
    tree: str
    taken_ns: int
    git: GitState
    ignored: list[str]
    # The files and folders whose permissions are not what `umask` gives.
    modes: dict[str, int]
    fingerprinted: list[str]
    umask: int = msgspec.field(default_factory=files.umask)
    format: int = FORMAT


class Store:
    """The snapshots of one working tree: by default the project's own, else the one called `name` at `path`."""

    def __init__(self, project_root: Path, name: str = MAIN_TREE, path: Path | None = None) -> None:
        self._project_root, self.root = project_root, path or project_root
        self.folder = project.private_folder(project_root) / "store"
        self.objects = Objects(self.root, self.folder, name)
        self._warming = self.objects.git_folder / "warming"

    def names(self) -> list[str]:
        """The files that a snapshot would hold now. This waits for no snapshot that is being taken."""
        project.make_private_folder(self._project_root)
        self.objects.create()
        return list(map(name_of, list_tree(self.root, self.objects.git_folder).names))

    def warm_up(self) -> None:
        """A large tree's first snapshot takes seconds, so start it in a process that outlives this command."""
        if self.objects.index.exists() or self.is_warming_up:
            return
        names = self.names()
        paths = (on_disk(self.root, name) for name in names)
        if len(names) <= _FEW_FILES and sum(path.stat().st_size for path in paths if path.is_file()) <= _FEW_BYTES:
            return
        self._warming.touch()
        command, nothing = [sys.executable, str(plugin.ROOT / "helpers" / "entry.py"), "snapshot"], subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=self.root, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
        )
        threading.Thread(target=process.wait, daemon=True).start()

    @property
    def is_warming_up(self) -> bool:
        return self._warming.exists()

    def take(self, owner: str = LOOSE) -> Snapshot:
        """Record the tree for a run, or for a script. Only a run's needs git's state, and every mode for an undo."""
        for_run = owner != LOOSE
        with self._lock(), ThreadPoolExecutor() as pool:
            git = pool.submit(git_state, self.root) if for_run else None
            survey = capture(self.objects)
            memo, listing = survey.memo, survey.listing
            modes = memo.modes | survey.folder_modes() if for_run else memo.modes
            snapshot = Snapshot(
                id=f"{time.time_ns() // 1000:013x}-{memo.tree[:7]}",
                tree=memo.tree,
                taken_ns=self._tally().st_mtime_ns,
                git=git.result() if git else GitState(),
                ignored=_ignored(listing),
                modes={name_of(name): mode for name, mode in modes.items()},
                umask=memo.umask,
                fingerprinted=[name_of(name) for name in memo.fingerprints],
            )
            files.write(self.folder / "snapshots" / owner / f"{snapshot.id}.json", msgspec.json.encode(snapshot))
            self._warming.unlink(missing_ok=True)
            if not for_run:
                self._tidy_if_due()
            return snapshot

    def load(self, name: str) -> Snapshot:
        paths = self.folder.glob(f"snapshots/*/{name}.json") if re.fullmatch(r"[0-9a-f-]{1,40}", name) else ()
        for path in paths:
            return _read(path)
        raise SaddError(
            f"Snapshot '{name}' is not in {self.folder}, so nothing can be compared with it. "
            f"Those of the last {KEPT_RUNS} runs and the last {KEPT_LOOSE} from `sadd snapshot` are kept."
        )

    def changes(self, before: Snapshot, after: Snapshot) -> list[Change]:
        return self._real(self.objects.compare(before.tree, after.tree), before.ignored, after.ignored)

    def changes_since(self, before: Snapshot) -> list[Change]:
        """Up to this moment, without making a snapshot of it."""
        with self._lock():
            survey = capture(self.objects, with_tree=False)
            changes = self.objects.compare(before.tree)
            self._tally()
            return self._real(changes, before.ignored, _ignored(survey.listing))

    def _real(self, changes: list[Change], before: list[str], after: list[str]) -> list[Change]:
        """A file that only crossed into or out of .gitignore was neither created nor deleted."""
        was_ignored, is_ignored = set(before), set(after)
        return [
            change
            for change in changes
            if (change.old or not within(change.path, was_ignored))
            and (change.new or not (within(change.path, is_ignored) and self._exists(change.path)))
        ]

    def tidy_after_run(self) -> None:
        with self._lock():
            if len(self._run_folders()) > KEPT_RUNS + 5:
                self._tidy()

    def tidy(self) -> None:
        with self._lock():
            self._tidy()

    def _tally(self) -> os.stat_result:
        """Count a capture. File times come from a coarser clock than time.time(), so its mtime also serves as "now"."""
        with (self.folder / "takes").open("ab", buffering=0) as takes:
            takes.write(b".")
            return os.fstat(takes.fileno())

    def _tidy_if_due(self) -> None:
        if (self.folder / "takes").stat().st_size >= TIDY_EVERY:
            self._tidy()

    def _exists(self, path: str) -> bool:
        return os.path.lexists(on_disk(self.root, path))

    def _lock(self) -> AbstractContextManager[None]:
        project.make_private_folder(self._project_root)
        return self.objects.locked()

    def _run_folders(self) -> list[Path]:
        folders = [folder for folder in self.folder.glob("snapshots/*") if folder.name != LOOSE]
        return sorted(folders, key=lambda folder: folder.stat().st_mtime_ns)

    def _tidy(self) -> None:
        runs = self._run_folders()
        for folder in runs:
            if folder not in runs[-KEPT_RUNS:] or not (self.folder.parent / "runs" / folder.name).exists():
                shutil.rmtree(folder)
        for path in sorted(self.folder.glob(f"snapshots/{LOOSE}/*.json"))[:-KEPT_LOOSE]:
            path.unlink()
        kept = {_read(path).tree for path in self.folder.glob("snapshots/*/*.json")}
        memos = [msgspec.msgpack.decode(path.read_bytes(), type=Memo) for path in self.folder.glob("trees/*/captured")]
        self.objects.keep_only(kept | {memo.tree for memo in memos if memo.tree})
        (self.folder / "takes").write_bytes(b"")


def _ignored(listing: Listing) -> list[str]:
    return [name_of(name).rstrip("/") for name in listing.ignored]


def _read(path: Path) -> Snapshot:
    try:
        snapshot = msgspec.json.decode(path.read_bytes(), type=Snapshot)
    except msgspec.DecodeError as error:
        raise SaddError(f"The snapshot record {path} is damaged: {error}") from None
    if snapshot.format > FORMAT:
        raise SaddError(f"{path} was written by a newer sadd. Update the plugin.")
    return snapshot
