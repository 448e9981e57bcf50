"""Looking at the tree after agents have run, for what they should not have done."""

from collections.abc import Collection
from itertools import pairwise

from sadd.engine.records import AWAY, WATCHED, Moment
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.workflows.common.asking import ask
from sadd.workspace.restore import revert


def look(run: Run, scope: str, mark: str = "", *, idle: bool = False) -> Flow[Moment]:
    """Snapshot the tree. A moved HEAD, a changed index or a new stash is put to the user."""
    before = run.now
    now = yield from run.snapshot(scope, mark, idle=idle)
    stretch = run.timeline.moments[before.index : now.index + 1]
    moved = [said for old, new in pairwise(stretch) if new.mark != AWAY for said in new.git.moved_since(old.git)]
    run.seen = now.index
    if not moved or run.git_allowed:
        return now
    changes = run.timeline.between(before, now)
    if (yield from ask(run, scope, "git-moved", moved=moved, changes=changes)).choice == "restore":
        # Whatever the user did while deciding is snapshotted first, and left alone.
        latest = yield from run.snapshot(scope, AWAY, idle=True)
        edited = {edit.path for edit in run.timeline.user_edits(before, latest)}
        wanted = [change for change in changes if change.path not in edited]
        yield from run.fact(f"{scope}/restore", lambda: revert(run.store, wanted, run.store.load(before.id)))
        run.seen = (yield from run.snapshot(scope)).index
    return run.now


def baseline(run: Run, scope: str) -> Flow[Moment]:
    """Snapshot the tree before an edit. `sadd undo --step` finds it by its scope."""
    return look(run, scope, mark=scope, idle=True)


def went_stale(run: Run, scope: str, judged: Collection[str], tries: int = 1) -> Flow[bool]:
    """Whether files changed while read-only roles were at work, so that their verdict is about another tree."""
    before = run.now
    now = yield from look(run, scope, WATCHED)
    touched = {change.path for change in run.timeline.between(before, now)}
    touched |= {edit.path for edit in run.timeline.user_edits(before, now) if edit.path in judged}
    paths = sorted(touched - run.unwatched)
    if paths and tries == 1:
        yield from run.show(scope, "notices/stale.md", paths=paths)
    elif paths and (yield from ask(run, scope, "stale", paths=paths)).choice == "accept":
        run.unwatched.update(paths)
        return False
    return bool(paths)
