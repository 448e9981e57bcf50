"""Named, exact copies of the working tree, kept apart from the user's repository."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sadd import files, plugin, project
from sadd.errors import SaddError
from sadd.files import bytes_of, lineage, name_of, on_disk
from sadd.git import GitState, git_state
from sadd.messages import _
from sadd.snapshots.capture import Memo, Survey, capture
from sadd.snapshots.changes import Change
from sadd.snapshots.listing import list_tree
from sadd.snapshots.objects import Objects

FORMAT = 1
KEPT_RUNS = 20
KEPT_LOOSE = 50
TIDY_EVERY = 50
LOOSE = "loose"
MAIN_TREE = "main"
# A tree within these limits is copied in about the time that it takes to launch an agent.
_FEW_FILES, _FEW_BYTES = 2000, 20_000_000


class Snapshot(Struct, dict=True):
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
    # The ignored places that are stored all the same: as small, as asked for, or as repositories of their own.
    kept: list[str] = []
    held: list[str] = []
    repositories: list[str] = []
    too_large: dict[str, str] = {}

    @cached_property
    def _places(self) -> dict[str, tuple[bool, bool]]:
        """Whether each is ignored, and whether it is stored."""
        return (
            dict.fromkeys(self.ignored, (True, False))
            | dict.fromkeys(self.kept + self.held, (True, True))
            | dict.fromkeys(self.repositories, (False, True))
        )

    def _nearest(self, path: str) -> tuple[bool, bool]:
        return next((self._places[place] for place in lineage(path) if place in self._places), (False, True))

    def ignores(self, path: str) -> bool:
        return self._nearest(path)[0]

    def covers(self, path: str) -> bool:
        """Whether a file at this path would be in the snapshot."""
        return self._nearest(path)[1]

    def is_private(self, path: str) -> bool:
        """Whether its owner has closed it, or a folder above it, to everyone else."""
        return any(not self.modes.get(place, 0o777) & 0o077 for place in lineage(path))

    def mode(self, path: str, *, executable: bool) -> int:
        return self.modes.get(path, files.usual_mode(self.umask, executable=executable))

    def is_same_as(self, other: "Snapshot") -> bool:
        return replace(self, id=other.id, taken_ns=other.taken_ns) == other


class Store:
    """The snapshots of one working tree: by default the project's own, else the one called `name` at `path`."""

    def __init__(self, project_root: Path, name: str = MAIN_TREE, path: Path | None = None) -> None:
        self._project_root, self.root = project_root, path or project_root
        self.folder = project.private_folder(project_root) / "store"
        self.objects = Objects(self.root, self.folder, name)
        self._warming = self.objects.git_folder / "warming"
        self._loaded: Snapshot | None = None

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

    def take(self, owner: str = LOOSE, hold: Collection[str] = ()) -> Snapshot:
        """Record the tree for a run, or for a script."""
        with self._lock():
            snapshot = self._look(hold, for_run=owner != LOOSE)
            self.save(snapshot, owner)
            if owner == LOOSE:
                self._tidy_if_due()
            return snapshot

    def look(self, hold: Collection[str] = ()) -> Snapshot:
        """A run's snapshot, which lasts only if it is saved. The files in `hold` are in it even if they are ignored."""
        with self._lock():
            return self._look(hold, for_run=True)

    def _look(self, hold: Collection[str], *, for_run: bool) -> Snapshot:
        """Only a run needs git's state, and every mode for an undo."""
        with ThreadPoolExecutor() as pool:
            git = pool.submit(git_state, self.root) if for_run else None
            survey = capture(self.objects, list(map(bytes_of, hold)))
            modes = survey.memo.modes | survey.folder_modes() if for_run else survey.memo.modes
        self._warming.unlink(missing_ok=True)
        return self._described(survey, modes, git.result() if git else GitState())

    def _described(self, survey: Survey, modes: dict[bytes, int], git: GitState) -> Snapshot:
        memo, inside = survey.memo, survey.listing.inside
        return Snapshot(
            id=f"{time.time_ns() // 1000:013x}-{memo.tree[:7]}",
            tree=memo.tree,
            taken_ns=self._tally().st_mtime_ns,
            git=git,
            ignored=[name_of(name).rstrip("/") for name in survey.listing.ignored],
            modes={name_of(name): mode for name, mode in modes.items()},
            umask=memo.umask,
            fingerprinted=list(map(name_of, memo.fingerprints)),
            kept=list(map(name_of, inside.kept)),
            held=list(map(name_of, survey.held)),
            repositories=list(map(name_of, inside.repositories)),
            too_large={name_of(name): signature for name, signature in inside.too_large.items()},
        )

    def save(self, snapshot: Snapshot, owner: str) -> None:
        files.write(self.folder / "snapshots" / owner / f"{snapshot.id}.json", msgspec.json.encode(snapshot))

    def load(self, name: str) -> Snapshot:
        if self._loaded and self._loaded.id == name:
            return self._loaded
        paths = self.folder.glob(f"snapshots/*/{name}.json") if re.fullmatch(r"[0-9a-f-]{1,40}", name) else ()
        for path in paths:
            self._loaded = _read(path)
            return self._loaded
        raise SaddError(
            _(
                "Snapshot '{name}' is not in {folder}, so nothing can be compared with it. Those of the last "
                "{runs} runs and the last {loose} from `sadd snapshot` are kept."
            ).format(name=name, folder=self.folder, runs=KEPT_RUNS, loose=KEPT_LOOSE)
        )

    @property
    def latest(self) -> Snapshot | None:
        path = max(self.folder.glob("snapshots/*/*.json"), key=lambda it: it.name, default=None)
        return _read(path) if path else None

    def changes(self, before: Snapshot, after: Snapshot) -> list[Change]:
        changes = self.objects.compare(before.tree, after.tree) if before.tree != after.tree else []
        return self._real(changes, before, after)

    def changes_since(self, before: Snapshot) -> list[Change]:
        """Up to this moment, without making a snapshot of it, and without the files that were or are ignored."""
        with self._lock():
            now = self._described(capture(self.objects, with_tree=False), {}, GitState())
            changes = self._real(self.objects.compare(before.tree), before, now)
        return [it for it in changes if not before.ignores(it.path) and not (it.new and now.ignores(it.path))]

    def _real(self, changes: list[Change], before: Snapshot, after: Snapshot) -> list[Change]:
        """A file that only crossed into or out of what snapshots cover was neither created nor deleted."""
        return [
            change
            for change in changes
            if (change.old or before.covers(change.path))
            and (change.new or after.covers(change.path) or not self._exists(change.path))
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


def _read(path: Path) -> Snapshot:
    try:
        snapshot = msgspec.json.decode(path.read_bytes(), type=Snapshot)
    except msgspec.DecodeError as error:
        raise SaddError(_("The snapshot record {path} is damaged: {error}").format(path=path, error=error)) from None
    if snapshot.format > FORMAT:
        raise SaddError(_("{path} was written by a newer sadd. Update the plugin.").format(path=path))
    return snapshot
