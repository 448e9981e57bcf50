"""Finding and deleting a project's runs."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sadd import files, project
from sadd.engine import journal
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.own_files import RunFolder
from sadd.errors import SaddError
from sadd.snapshots.changes import Change
from sadd.snapshots.store import Store


def folder_of(root: Path, run: str) -> Path:
    """The private folder with the run's journal."""
    return project.private_folder(root) / "runs" / run


def run_ids(root: Path) -> list[str]:
    """Oldest first."""
    return sorted(path.parent.name for path in folder_of(root, "").glob(f"*/{journal.NAME}"))


def current_id(root: Path) -> str | None:
    """The run that was started or resumed last."""
    ids = run_ids(root)
    named = files.read_text(project.private_folder(root) / "current", missing="").strip()
    return named if named in ids else ids[-1] if ids else None


def make_current(root: Path, run: str) -> None:
    files.write(project.private_folder(root) / "current", run + "\n")


def find(root: Path, wanted: str | None = None) -> str:
    if wanted is None:
        if current := current_id(root):
            return current
        raise SaddError(f"There is no run in {root} yet. Start one with /do-in-steps or /pir2.")
    ids = run_ids(root)
    if wanted not in ids:
        raise SaddError(f"There is no run '{wanted}' in {root}. The latest are: {', '.join(ids[-5:]) or 'none'}.")
    return wanted


def ledger_of(root: Path, run: str) -> Ledger:
    past = Journal(folder_of(root, run))
    past.refresh()
    return Ledger(past)


class Overview(Struct):
    run: str
    status: str
    workflow: str = ""
    task: str = ""
    unverified: list[str] = []
    undone: bool = False
    agents: int = 0
    cost_usd: float = 0
    seconds: float = 0


def overview(root: Path, run: str) -> Overview:
    try:
        ledger = ledger_of(root, run)
        start, unverified = ledger.start, ledger.end.unverified if ledger.end else []
        figures = ledger.launches.total(), round(ledger.spent, 6), round(ledger.seconds, 1)
        return Overview(run, ledger.status, start.workflow, start.task, unverified, bool(ledger.undone), *figures)
    except SaddError:
        return Overview(run, "damaged")


def earlier_runs(root: Path, now: str, most: int = 5) -> Iterator[tuple[str, list[Change]]]:
    """The task and changes of the latest finished runs, newest first."""
    for run in [run for run in reversed(run_ids(root)) if run != now][:most]:
        with suppress(SaddError):  # A damaged old run is no reason to stop a new one.
            if (ledger := ledger_of(root, run)).end:
                yield ledger.start.task, ledger.end.changes


def prune(root: Path, keep: int, *, dry_run: bool) -> list[str]:
    """Delete all but the latest `keep` runs, and return their ids. The current run stays until it has ended."""
    if not run_ids(root):
        return []
    with project.lock(root):
        ids, current = run_ids(root), current_id(root)
        expired = [run for run in ids[: max(0, len(ids) - keep)] if run != current or ledger_of(root, run).end]
        if expired and not dry_run:
            for run in expired:
                _delete(root, run)
            Store(root).tidy()
        return expired


def _delete(root: Path, run: str) -> None:
    """A finished handoff may hold the user's notes, so it is moved out first."""
    private = folder_of(root, run)
    view = RunFolder(root, private)
    view.write_again()
    for notes in view.path.glob("handoff*.md"):
        notes.rename(view.path.with_name(f"{run}-{notes.name}"))
    shutil.rmtree(view.path)
    (private / journal.NAME).unlink()
    shutil.rmtree(private, ignore_errors=True)
