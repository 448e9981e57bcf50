"""Taking a run's changes back out of the working tree, and putting them in again."""

from dataclasses import dataclass, field

from sadd.engine.records import Control, Moment
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.runs.session import Session
from sadd.workspace import files
from sadd.workspace.changes import Change
from sadd.workspace.restore import revert
from sadd.workspace.snapshots import Snapshot

_UNSAVED = "unsaved"


@dataclass
class Undo:
    """In each change, `new` is what is there now and `old` is what will take its place."""

    run: Run
    target: Snapshot
    redo: bool = False
    claimed: list[Change] = field(default_factory=list)
    unclaimed: list[Change] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def prepare(session: Session, step: int | None = None, *, redo: bool = False) -> Undo:
    if session.is_driven and session.peek().active:
        raise SaddError("The run is still going. Stop it first, with /sadd:stop or `sadd stop`.")
    run = session.peek().run
    if redo:
        if not run.ledger.undone:
            raise SaddError(f"Nothing in run {run.id} is undone, so there is nothing to redo.")
        last = run.ledger.undone[-1]
        wanted = [Change(change.path, change.new, change.old) for change in last.changes]
        undo = Undo(run, run.store.load(last.snapshot), redo=True)
        return _sort_out(undo, wanted, {change.path for change in wanted}, set())

    start = _moment_before(run, step)
    run = session.stop().run
    end, target = run.timeline.moments[-1], run.store.load(start.id)
    wanted = run.timeline.between(start, end) + _written_since(run, start, end)
    return _sort_out(Undo(run, target), wanted, run.ledger.claimed | run.ledger.written, _edited_on_top(run, start))


def _moment_before(run: Run, step: int | None) -> Moment:
    marks = ("start",) if step is None else (f"step-{step}", f"round-{step}")
    found = next((moment for moment in run.timeline.moments if moment.mark in marks), None)
    if found is None:
        begun = [moment.mark.rpartition("-")[2] for moment in run.timeline.moments if "-" in moment.mark]
        raise SaddError(f"Run {run.id} never began step {step}. It began: {', '.join(dict.fromkeys(begun)) or 'none'}.")
    return found


def _written_since(run: Run, start: Moment, end: Moment) -> list[Change]:
    """The reports and records that the engine wrote, which the timeline leaves out."""
    written = run.ledger.written
    return [change for change in run.store.objects.compare(start.tree, end.tree) if change.path in written]


def _edited_on_top(run: Run, start: Moment) -> set[str]:
    """Files that hold the user's edits as well as the run's, so that neither can be taken out alone."""
    ours: set[str] = set()
    mixed: set[str] = set()
    for moment in run.timeline.moments[start.index + 1 :]:
        mixed.update(edit.path for edit in moment.edits if edit.path in ours)
        ours.update(change.path for change in moment.changes)
    return mixed


def _sort_out(undo: Undo, wanted: list[Change], claimed: set[str], mixed: set[str]) -> Undo:
    run = undo.run
    now = _entries_now(run, run.store.take(None), wanted)
    left_by_undo = {change.path: change.old for earlier in run.ledger.undone for change in earlier.changes}
    for change in wanted:
        current = now[change.path]
        if current == change.old:
            continue
        if current == _UNSAVED or change.path in undo.target.fingerprinted:
            undo.refused[change.path] = "ignored, unreadable or over 50 MB, so no copy of it is kept"
        elif change.path in mixed or current not in (change.new, left_by_undo.get(change.path)):
            undo.refused[change.path] = "edited since the run changed it"
        else:
            (undo.claimed if change.path in claimed else undo.unclaimed).append(
                Change(change.path, change.old, current)
            )
    return undo


def _entries_now(run: Run, snapshot: Snapshot, changes: list[Change]) -> dict[str, str]:
    """A file that is there but not stored (ignored, or very large) could not be brought back, so it matches nothing."""
    entries = run.store.objects.entries(snapshot.tree, [change.path for change in changes]) if changes else {}
    now = {}
    for change in changes:
        path = files.on_disk(run.root, change.path)
        hidden = change.path not in entries and (path.is_file() or path.is_symlink())
        now[change.path] = _UNSAVED if hidden or change.path in snapshot.fingerprinted else entries.get(change.path, "")
    return now


def carry_out(session: Session, undo: Undo, *, unclaimed: bool) -> list[str]:
    """Return the paths that were changed. Any that moved while the user was deciding join `refused`."""
    run = undo.run
    with session.journal.transaction():
        saved = run.store.take(run.id)
        chosen = undo.claimed + undo.unclaimed * unclaimed
        now = _entries_now(run, saved, chosen)
        undo.refused |= {change.path: "edited just now" for change in chosen if now[change.path] != change.new}
        changes = [change for change in chosen if change.path not in undo.refused]
        if changes or undo.redo:
            control = Control("redo" if undo.redo else "undo", snapshot=saved.id, changes=changes)
            session.journal.append("control", "", control)
    undo.refused |= dict.fromkeys(revert(run.store, changes, undo.target), "something else is in its way")
    return [change.path for change in changes if change.path not in undo.refused]
