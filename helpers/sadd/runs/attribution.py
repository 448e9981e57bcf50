"""Whose is a change? The tree is snapshotted wherever the answer could switch between a role and the user."""

from collections.abc import Sequence

from sadd.engine.records import AWAY, WATCHED
from sadd.engine.requests import Action, Ask, Launch
from sadd.engine.run import Run
from sadd.rules.places import covers


def _has(request: Action, tool: str) -> bool:
    return isinstance(request, Launch) and tool in request.role.agent.tools


def after_agent(run: Run, launch: Launch, others: Sequence[Action]) -> None:
    """What has changed by the time that an agent reports is not the user's, however long the run then waits."""
    if _has(launch, "Bash"):
        edited = any(_has(request, "Edit") for request in (launch, *others))
        run.journal.append("snapshot", "", run.timeline.capture("" if edited else WATCHED))


def from_outside(run: Run, under_way: Sequence[Action], *, alive: bool) -> None:
    """A change is the user's unless something under way accounts for it.

    An editing agent that is known to be `alive` accounts for any file. One that may have died long ago accounts only
    for those that it was expected to edit.
    """
    places = [place for ask in under_way if isinstance(ask, Ask) for place in ask.expects]
    for launch in under_way:
        if _has(launch, "Edit"):
            places += ["."] if alive else launch.expects
    mark = "" if any(_has(request, "Bash") for request in under_way) else AWAY
    if run.timeline.moments:
        moment = run.timeline.capture(mark, lambda path: not any(covers(place, path) for place in places))
        run.journal.append("snapshot", "", moment)
