"""Finding a project's runs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sadd.engine import journal
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.errors import SaddError
from sadd.workspace import files, project
from sadd.workspace.changes import Change

_CURRENT = "current"


def run_ids(root: Path) -> list[str]:
    """Oldest first. A run that came with a clone is not ours, and is never opened."""
    ids = [path.parent.name for path in (root / project.RUNS).glob(f"*/{journal.NAME}") if not path.parent.is_symlink()]
    return sorted(set(ids) - project.committed(root)) if ids else []


def current_id(root: Path) -> str | None:
    """The run that was started or resumed last."""
    ids = run_ids(root)
    named = files.read_text(root / project.RUNS / _CURRENT, missing="").strip()
    return named if named in ids else ids[-1] if ids else None


def make_current(root: Path, run: str) -> None:
    files.write(root / project.RUNS / _CURRENT, run + "\n")


def find(root: Path, wanted: str | None = None) -> Path:
    if wanted is None:
        if current := current_id(root):
            return root / project.RUNS / current
        raise SaddError(f"There is no run in {root} yet. Start one with /do-in-steps or /pir2.")
    ids = run_ids(root)
    if wanted not in ids:
        raise SaddError(f"There is no run '{wanted}' in {root}. The latest are: {', '.join(ids[-5:]) or 'none'}.")
    return root / project.RUNS / wanted


def earlier_runs(root: Path, now: str, most: int = 5) -> Iterator[tuple[str, list[Change]]]:
    """The task and changes of the latest finished runs, newest first."""
    for run in [run for run in reversed(run_ids(root)) if run != now][:most]:
        with suppress(SaddError):  # A damaged old run is no reason to stop a new one.
            past = Journal(root / project.RUNS / run)
            past.refresh()
            ledger = Ledger(past)
            if ledger.end:
                yield ledger.start.task, ledger.end.changes
