"""Taking a run's changes back out of the working tree, and putting them in again."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sadd.engine.records import WATCHED, Control, Moment
from sadd.engine.run import Run
from sadd.engine.tree import Interval
from sadd.errors import SaddError
from sadd.files import on_disk, within
from sadd.runs import authorship
from sadd.runs.session import Session
from sadd.snapshots.changes import Change
from sadd.snapshots.objects import LARGEST_STORED
from sadd.snapshots.restore import revert
from sadd.snapshots.store import Snapshot
from sadd.text import size

_UNSAVED = "unsaved"


@dataclass
class Undo:
    """In each change, `new` is what is there now and `old` is what will take its place."""

    run: Run
    target: Snapshot
    # The moment to go back to. None for a redo.
    since: Moment | None = None
    claimed: list[Change] = field(default_factory=list)
    unclaimed: list[Change] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)

    @property
    def redo(self) -> bool:
        return self.since is None


def prepare(session: Session, step: int | None = None, *, redo: bool = False) -> Undo:
    run = session.read()
    if session.is_driven and run.ledger.active:
        raise SaddError("The run is still going. Stop it first, with /sadd:stop or `sadd stop`.")
    if redo:
        return _prepare_redo(run)
    start = _moment_before(run, step)
    with session.journal.transaction():
        if run.ledger.active:
            authorship.from_outside(run, session.under_way(), alive=False)
    end, target = run.tree.moments[-1], run.tree.store.load(start.id)
    theirs = _of_earlier_steps(run, start, step)
    wanted = [change for change in Interval(run.tree, start.index, end.index).changes if change.path not in theirs]
    # The timeline leaves out what the engine wrote, and files that the run went on to ignore.
    unlisted = run.tree.store.objects.compare(start.tree, end.tree)
    own = run.ledger.written
    written = [change for change in unlisted if change.path in own]
    ignored = set(run.tree.store.load(end.id).ignored)
    hidden = [change for change in unlisted if _is_hidden(run, change, ignored)]
    doubtful = {it.path for moment in run.tree.moments if moment.mark == WATCHED for it in moment.changes}
    claimed = (run.ledger.claimed - doubtful) | own
    mixed = _edited_on_top(run, start) | {change.path for change in written if run.own_files.was_edited(change.path)}
    return _sort_out(
        Undo(run, target, since=start), wanted + written + hidden, claimed, mixed, {it.path for it in hidden}
    )


def _prepare_redo(run: Run) -> Undo:
    if not run.ledger.undone:
        raise SaddError(f"Nothing in run {run.id} is undone, so there is nothing to redo.")
    last = run.ledger.undone[-1]
    wanted = [Change(change.path, change.new, change.old) for change in last.changes]
    return _sort_out(Undo(run, run.tree.store.load(last.snapshot)), wanted, {change.path for change in wanted}, set())


def _moment_before(run: Run, step: int | None) -> Moment:
    if not run.tree.moments:
        raise SaddError(f"Run {run.id} has not changed anything, so there is nothing to undo.")
    marks = ("start",) if step is None else (f"step-{step}", f"round-{step}")
    found = next((moment for moment in run.tree.moments if moment.mark in marks), None)
    if found is None:
        begun = [moment.mark.rpartition("-")[2] for moment in run.tree.moments if "-" in moment.mark]
        raise SaddError(f"Run {run.id} never began step {step}. It began: {', '.join(dict.fromkeys(begun)) or 'none'}.")
    return found


def _of_earlier_steps(run: Run, start: Moment, step: int | None) -> set[str]:
    """With `--parallel`, an earlier step may have been built after this one's baseline."""
    later = {moment.id for moment in run.tree.moments[start.index :]}
    earlier = {f"Step {number}" for number in range(1, step or 0)}
    theirs: set[str] = set()
    ours: set[str] = set()
    for inspection in run.ledger.inspections:
        if inspection.snapshot in later:
            is_earlier = inspection.subject in earlier
            (theirs if is_earlier else ours).update(inspection.completion.declared)
    return theirs - ours


def _is_hidden(run: Run, change: Change, ignored: set[str]) -> bool:
    """Whether the file is ignored now, and no longer what it was."""
    path = on_disk(run.root, change.path)
    is_ignored = not change.new and within(change.path, ignored) and path.is_file()
    return is_ignored and [path.read_bytes()] != run.tree.store.objects.contents([change.old])


def _edited_on_top(run: Run, start: Moment) -> set[str]:
    """Files that hold the user's edits as well as the run's, so that neither can be taken out alone."""
    ours: set[str] = set()
    mixed: set[str] = set()
    for moment in run.tree.moments[start.index + 1 :]:
        mixed.update(edit.path for edit in moment.edits if edit.path in ours)
        ours.update(change.path for change in moment.changes)
    return mixed


def _sort_out(
    undo: Undo, wanted: list[Change], claimed: set[str], mixed: set[str], hidden: Collection[str] = ()
) -> Undo:
    run = undo.run
    now = entries_now(run, run.tree.store.take(run.id), wanted)
    left_by_undo = {change.path: change.old for earlier in run.ledger.undone for change in earlier.changes}
    for change in wanted:
        current = now[change.path]
        if current == change.old:
            continue
        back = Change(change.path, change.old, current)
        if change.path in hidden and current == _UNSAVED:
            undo.refused[change.path] = "the run made it an ignored file, so undo again once it no longer is"
        elif change.path in hidden:
            undo.unclaimed.append(back)
        elif current == _UNSAVED or change.path in undo.target.fingerprinted:
            undo.refused[change.path] = f"ignored, unreadable or over {size(LARGEST_STORED)}, so no copy of it is kept"
        elif change.path in mixed or current not in (change.new, left_by_undo.get(change.path)):
            undo.refused[change.path] = "edited since the run changed it"
        elif change.path in claimed:
            undo.claimed.append(back)
        else:
            undo.unclaimed.append(back)
    return undo


def entries_now(run: Run, snapshot: Snapshot, changes: list[Change]) -> dict[str, str]:
    """A file that is there but not stored (ignored, or very large) could not be brought back, so it matches nothing."""
    entries = run.tree.store.objects.entries(snapshot.tree, [change.path for change in changes])
    now = {}
    for change in changes:
        path = on_disk(run.root, change.path)
        hidden = change.path not in entries and (path.is_file() or path.is_symlink())
        now[change.path] = _UNSAVED if hidden or change.path in snapshot.fingerprinted else entries.get(change.path, "")
    return now


def carry_out(session: Session, undo: Undo, *, unclaimed: bool) -> list[str]:
    """Return the paths that were changed. Any that moved while the user was deciding join `refused`."""
    session.stop()
    run = session.read()
    with session.journal.transaction():
        saved = run.tree.store.take(run.id)
        chosen = undo.claimed + undo.unclaimed if unclaimed else undo.claimed
        now = entries_now(run, saved, chosen)
        undo.refused |= {change.path: "edited just now" for change in chosen if now[change.path] != change.new}
        changes = [change for change in chosen if change.path not in undo.refused]
        if changes or undo.redo:
            boxes = session.workflow.on_undo(run, undo.since)
            control = Control("redo" if undo.redo else "undo", snapshot=saved.id, changes=changes, boxes=boxes)
            session.journal.append("control", "", control)
    undo.refused |= dict.fromkeys(revert(run.tree.store, changes, undo.target), "something else is in its way")
    return [change.path for change in changes if change.path not in undo.refused]
