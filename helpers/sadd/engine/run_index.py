"""Finding and deleting a project's runs."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sadd import files, project
from sadd.engine import journal, worktree
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.own_files import RunFolder
from sadd.errors import SaddError
from sadd.messages import _, listing
from sadd.snapshots.changes import Change
from sadd.snapshots.store import Store

_preferred: set[str] = set()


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
        raise SaddError(
            _("There is no run '{wanted}' in {root}. The latest are: {latest}.").format(
                wanted=wanted, root=root, latest=listing(ids[-5:]) or _("none")
            )
        )
    return wanted


def every_run(root: Path) -> dict[str, Path]:
    """Those of this working tree and those that it has started in worktrees, oldest first, each with its root."""
    worktrees = {run: it.open() for run, it in worktree.of_project(root).items()}
    found = dict.fromkeys(run_ids(root), root) | {run: it for run, it in worktrees.items() if run in run_ids(it)}
    return dict(sorted(found.items()))


def prefer(runs: Iterable[str]) -> None:
    """A command typed in a conversation means one of the runs that it has driven, rather than another's."""
    _preferred.update(runs)


def locate(root: Path, wanted: str | None, *, is_only_a_look: bool = False) -> tuple[Path, str]:
    """With no id, it is the run that is going, or else the one that moved last. Any unique part of an id will do."""
    runs = every_run(root)
    if wanted is None and (others := [run for run, place in runs.items() if place != root]):
        candidates = [*others, *filter(None, [current_id(root)])]
        candidates = [run for run in candidates if run in _preferred] or candidates
        going = [run for run in candidates if _is_going(runs[run], run)]
        if len(going) > 1 and not is_only_a_look:
            raise SaddError(_("Several runs are going. Say which with --run: {going}.").format(going=listing(going)))
        wanted = max(going or candidates, key=lambda run: (folder_of(runs[run], run) / journal.NAME).stat().st_mtime_ns)
    if wanted is None:
        return root, find(root)
    matching = [wanted] if wanted in runs else [run for run in runs if wanted and wanted in run]
    if len(matching) > 1:  # A worktree's run, rather than those that have applied it.
        matching = [run for run in matching if overview(runs[run], run).workflow != "apply"] or matching
    if len(matching) != 1:
        latest = listing((matching or list(runs))[-5:]) or _("none")
        if matching:
            raise SaddError(
                _("There is no single run '{wanted}' in {root}. The latest are: {latest}.").format(
                    wanted=wanted, root=root, latest=latest
                )
            )
        raise SaddError(
            _("There is no run '{wanted}' in {root}. The latest are: {latest}.").format(
                wanted=wanted, root=root, latest=latest
            )
        )
    return runs[matching[0]], matching[0]


def _is_going(root: Path, run: str) -> bool:
    return overview(root, run).status == "unfinished"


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
    worktree: str | None = None


def overview(root: Path, run: str) -> Overview:
    try:
        ledger = ledger_of(root, run)
        start, unverified = ledger.start, ledger.end.unverified if ledger.end else []
        figures = ledger.launches.total(), round(ledger.spent, 6), round(ledger.seconds, 1)
        place = str(root) if start.settings.worktree else None
        return Overview(
            run, ledger.status, start.workflow, start.task, unverified, bool(ledger.undone), *figures, place
        )
    except SaddError:
        return Overview(run, "damaged")


def earlier_runs(root: Path, now: str, most: int = 5) -> Iterator[tuple[str, list[Change]]]:
    """The task and changes of the latest finished runs that built something, newest first."""
    for run in [run for run in reversed(run_ids(root)) if run != now][:most]:
        with suppress(SaddError):  # A damaged old run is no reason to stop a new one.
            if (ledger := ledger_of(root, run)).end and not ledger.start.settings.base:
                yield ledger.start.task, ledger.end.changes


def earlier_checks(root: Path, now: str, cwd: str, most: int = 10) -> list[str]:
    """Those that really ran in the latest finished run that had any, and that was started in the same folder.

    An undone run's may need its files, and one that a later run could not run is no use either.
    """
    useless: set[str] = set()
    for run in [run for run in reversed(run_ids(root)) if run != now][:most]:
        with suppress(SaddError):
            ledger = ledger_of(root, run)
            last = {check.command: check for check in ledger.checks if not check.is_probe}
            useless.update(command for command, check in last.items() if check.result.status == "could not run")
            ran = [command for command, check in last.items() if check.result.ran and command not in useless]
            if ran and ledger.end and not ledger.undone and ledger.start.cwd == cwd:
                return ran
    return []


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
