"""Whose is a change? The tree is snapshotted wherever the answer could switch between a role and the user."""

from collections.abc import Sequence

from sadd.engine.records import AWAY, WATCHED
from sadd.engine.requests import Action, Ask, Launch, has_tool
from sadd.engine.run import Run
from sadd.globs import covers


def after_agent(run: Run, launch: Launch, others: Sequence[Action]) -> None:
    """What has changed by the time that an agent reports is not the user's, however long the run then waits."""
    if has_tool(launch, "Bash"):
        edited = any(has_tool(request, "Edit") for request in (launch, *others))
        run.journal.append("snapshot", "", run.tree.capture("" if edited else WATCHED))


def from_outside(run: Run, under_way: Sequence[Action], *, alive: bool) -> None:
    """A change is the user's unless something under way accounts for it.

    An editing agent that is known to be `alive` accounts for any file. One that may have died long ago accounts only
    for those that it was expected to edit.
    """
    places = [place for ask in under_way if isinstance(ask, Ask) for place in ask.expects]
    for launch in under_way:
        if has_tool(launch, "Edit"):
            places += ["."] if alive else launch.expects
    mark = "" if any(has_tool(request, "Bash") for request in under_way) else AWAY
    if run.tree.moments:
        moment = run.tree.capture(mark, lambda path: not covers(places, path))
        run.journal.append("snapshot", "", moment)
