"""What may be writing to the tree. The mod says so exactly; with any other driver, it follows from what is open."""

import math
from collections.abc import Sequence

import msgspec

from sadd import files
from sadd.engine.authorship import Activity, Witness, unobserved
from sadd.engine.records import Credit
from sadd.engine.requests import Action, Ask, Launch
from sadd.engine.run import Run
from sadd.snapshots.claims import Claim
from sadd.snapshots.completion import claimed_among

# In the run's private folder, so that a command in another terminal knows as much as the driver does.
_CALLS = "calls.json"
# No agent works for longer than this with no entry in the journal.
_LONGEST_SILENCE = 3 * 3600


def report_calls(run: Run, calls: Sequence[Activity] | None) -> None:
    """None says that the driver no longer sees them."""
    path = run.journal.path.with_name(_CALLS)
    if calls is None:
        path.unlink(missing_ok=True)
    else:
        files.write(path, msgspec.json.encode(calls))


def witness(run: Run, under_way: Sequence[Action], *, is_driven: bool, crashed: bool = False) -> Witness:
    path, calls = run.journal.path.with_name(_CALLS), []
    if is_driven and path.exists():
        calls = msgspec.json.decode(path.read_bytes(), type=list[Activity])
        under_way = [request for request in under_way if isinstance(request, Ask)]
    activities = [*calls, *(it for request in under_way for it in unobserved(request, run.root))]
    # The user's own work at a question has no such limit.
    is_timed = crashed and not any(activity.kind == "question" for activity in activities)
    return Witness(activities, crashed, run.journal.entries[-1].at + _LONGEST_SILENCE if is_timed else math.inf)


def credit_claims(run: Run, launch: Launch, claims: Sequence[Claim]) -> None:
    """A report settles the uncertain changes that its own agent could have made, and no others."""
    moments = run.tree.moments
    open_to_it = [
        it
        for it in run.so_far.history
        if it.is_uncertain and launch.ticket in (it.suspects or ()) and it.path not in moments[it.moment].unclaimable
    ]
    claimed = claimed_among([it.change for it in open_to_it], claims, run.root, launch.cwd)
    claimed |= {moments[it.moment].origins.get(it.path, "") for it in open_to_it if it.path in claimed}
    if credits := [Credit(it.moment, it.path, launch.ticket) for it in open_to_it if it.path in claimed]:
        run.journal.append("snapshot", "", run.tree.settled(credits))


def keep_ignored(run: Run, paths: Sequence[str]) -> None:
    """Copy any of these files that is ignored, since a role is about to edit it."""
    if run.tree.moments:
        last = run.tree.store.load(run.tree.moments[-1].id)
        inside = [path for path in paths if not path.startswith("/") and not {"..", ".git"} & {*path.split("/")}]
        if unkept := [path for path in inside if not last.covers(path) and "*" not in path]:
            run.tree.snapshot(hold=unkept)
