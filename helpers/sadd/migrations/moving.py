"""Format 1 kept journals and snapshots in `.ai-pir-runs/`. Each part leaves there only once its copy is whole."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sadd import files, project
from sadd.engine import journal, run_index
from sadd.engine.journal import Journal
from sadd.engine.own_files import OwnFiles, RunFolder, names_in
from sadd.engine.records import Moment
from sadd.errors import SaddError
from sadd.git import Git, tracked
from sadd.snapshots.store import Store

_LOCKS = ("journal.lock", "driver.lock")


def move_out(root: Path) -> None:
    """What came with a clone is someone else's, and is neither opened nor moved."""
    runs = root / project.RUNS
    committed = {name.split("/")[1] for name in tracked(root) if name.startswith(f"{project.RUNS}/")}
    with project.lock(root):
        folders = [path.parent for path in runs.glob(f"*/{journal.NAME}")]
        folders = [folder for folder in folders if folder.name not in committed and not folder.is_symlink()]
        for folder in folders:
            _refuse_if_driven(folder)
        has_store = "store" not in committed and (runs / "store").is_dir() and not (runs / "store").is_symlink()
        if has_store:
            _copy_snapshots(runs / "store", Store(root))
        for folder in sorted(folders):
            _move_run(root, folder)
        if "current" not in committed and (runs / "current").is_file():
            if (current := (runs / "current").read_text(errors="replace").strip()) in (it.name for it in folders):
                run_index.make_current(root, current)
            (runs / "current").unlink()
        if has_store:
            shutil.rmtree(runs / "store")
        for name in {"store.lock", "start.lock"} - committed:
            (runs / name).unlink(missing_ok=True)
        project.runs_folder(root)
        project.back_up_handoff(root)


def _refuse_if_driven(folder: Path) -> None:
    try:
        with FileLock(folder / "driver.lock", timeout=0):
            pass
    except Timeout:
        raise SaddError(
            f"Run {folder.name} is still under way with an older sadd. Let it finish, or stop it in its conversation."
        ) from None


def _copy_snapshots(old: Path, store: Store) -> None:
    """Only what the snapshots need is copied, and so none of the repository's history that the old store linked to."""
    records = list(old.glob("snapshots/*/*.json"))
    trees = set()
    for record in records:
        with suppress(ValueError, KeyError):  # A damaged record is copied as it is, and reported when it is needed.
            trees.add(json.loads(record.read_bytes())["tree"])
    with store.objects.locked():
        # Relative, since a colon in the project's path would split them.
        sources = ":".join(str((old / name).relative_to(store.root)) for name in ("objects", "borrowed"))
        git = Git(store.root, {**store.objects.git.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": sources})
        found = git("cat-file", "--batch-check=%(objectname)", stdin="\n".join(trees).encode()).splitlines()
        pack = ("pack-objects", "--quiet", "--revs", "--non-empty", "--window=0", "--missing=allow-any")
        wanted = b"".join(line + b"\n" for line in found if not line.endswith(b"missing"))
        git(*pack, str(store.folder / "objects/pack/pack"), stdin=wanted)
        for record in sorted(records, key=lambda record: record.stat().st_mtime_ns):
            if record.stem.rpartition("-")[2].encode() in wanted:
                files.write(store.folder / record.relative_to(old), record.read_bytes())


def _move_run(root: Path, folder: Path) -> None:
    private = run_index.folder_of(root, folder.name)
    # It is there already if an old stash has brought these files back.
    if not (private / journal.NAME).exists():
        with suppress(SaddError):  # A damaged journal is moved as it is, and reported when it is opened.
            _copy_published(root, folder)
        view = RunFolder(root, private)
        for name in names_in(folder):
            if not name.startswith(("journal.", "published/", "abandoned")) and not name.endswith(".lock"):
                files.write(view.copies[name], (folder / name).read_bytes())
        for name in ("abandoned", journal.NAME):
            if (folder / name).exists():
                files.write(private / name, (folder / name).read_bytes())
    shutil.rmtree(folder / "published", ignore_errors=True)
    for name in (*_LOCKS, "abandoned", journal.NAME):
        (folder / name).unlink(missing_ok=True)


def _copy_published(root: Path, folder: Path) -> None:
    """The copies went by base name, so one that a later file replaced is taken from the snapshot after its writing."""
    old, objects = Journal(folder), Store(root).objects
    old.refresh()
    written = {path: entry.number for entry, path in old.with_entries("written", str) if path}
    last_of_name = {Path(path).name: path for path in sorted(written, key=written.__getitem__)}
    for path, number in written.items():
        copy = folder / "published" / Path(path).name
        if last_of_name[copy.name] == path:
            contents = [copy.read_bytes()] if copy.is_file() else []
        else:
            later = [moment for entry, moment in old.with_entries("snapshot", Moment) if entry.number > number]
            contents = objects.contents(list(objects.entries(later[0].tree, [path]).values())) if later else []
        if contents and not path.startswith(("/", project.RUNS)) and ".." not in path.split("/"):
            files.write(OwnFiles(root).copies[path], contents[0])
