"""Taking a run's changes back out of the working tree, and putting them in again."""

from contextlib import suppress

from sadd.engine.records import Control, Moment
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.rules.language import resume_intent
from sadd.runs.session import Session
from sadd.runs.undo_plan import Undo, entries_now
from sadd.workspace import handoff, project
from sadd.workspace.restore import revert


def carry_out(session: Session, undo: Undo, *, unclaimed: bool) -> list[str]:
    """Return the paths that were changed. Any that moved while the user was deciding join `refused`."""
    run = session.stop().run
    with session.journal.transaction():
        saved = run.store.take(run.id)
        chosen = undo.claimed + undo.unclaimed if unclaimed else undo.claimed
        now = entries_now(run, saved, chosen)
        undo.refused |= {change.path: "edited just now" for change in chosen if now[change.path] != change.new}
        changes = [change for change in chosen if change.path not in undo.refused]
        if changes or undo.redo:
            boxes = _ticked_since(run, undo.since) if undo.since else run.ledger.undone[-1].boxes
            control = Control("redo" if undo.redo else "undo", snapshot=saved.id, changes=changes, boxes=boxes)
            session.journal.append("control", "", control)
            _set_boxes(run, boxes, done=undo.redo)
    undo.refused |= dict.fromkeys(revert(run.store, changes, undo.target), "something else is in its way")
    return [change.path for change in changes if change.path not in undo.refused]


def _ticked_since(run: Run, start: Moment) -> list[str]:
    begun = run.journal.of_kind("snapshot")[start.index].number
    ticked = run.journal.with_entries("ticked", list[str])
    return [box for entry, boxes in ticked if entry.number > begun for box in boxes]


def _set_boxes(run: Run, boxes: list[str], *, done: bool) -> None:
    """The handoff must not say that undone work is finished, or the next resume would skip it."""
    path, finished = project.handoff_path(run.root), run.folder / "handoff.md"
    if boxes and not path.exists() and finished.exists() and resume_intent(run.task) != "none":
        finished.rename(path)
    if boxes and path.exists():
        with suppress(SaddError):  # The user has reshaped the file, so it is theirs to keep up.
            handoff.set_boxes(path, boxes, done=done)
