"""One active run for each working tree."""

from pathlib import Path

from filelock import FileLock

from sadd.engine import shelf
from sadd.errors import SaddError
from sadd.runs.session import Session
from sadd.workspace import project

# Left in the folder of a run whose journal can no longer take a stop.
ABANDONED = "abandoned"


def one_at_a_time(root: Path) -> FileLock:
    return FileLock(project.runs_folder(root) / "start.lock")


def refuse_if_busy(root: Path, but: str = "") -> None:
    current = shelf.current_id(root)
    if current is None or current == but or (root / project.RUNS / current / ABANDONED).exists():
        return
    session = Session(root / project.RUNS / current)
    if session.journal.path.stat().st_size == 0:
        return  # Killed before its first entry was written.
    state = session.peek()
    if state.active:
        where = " in another conversation" if session.is_driven else ""
        raise SaddError(
            f"Run {current} is {state.status}{where}, and a working tree takes one run at a time. "
            "Continue it with /sadd:resume, or end it with /sadd:stop "
            "(`sadd resume` and `sadd stop` in a terminal)."
        )
