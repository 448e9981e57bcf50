"""Driving a workflow from its first line, answering each request from the journal, until it needs the outside world."""

from typing import Any

from sadd.engine.journal import Journal
from sadd.engine.requests import Action, Fact, Flow, Together

_BLOCKED = object()


def replay(flow: Flow[Any], journal: Journal, *, live: bool) -> list[Action]:
    """Return the open actions. Unless `live`, nothing new is done: a fact not yet in the journal ends the replay."""
    actions: list[Action] = []

    def advance(branch: Flow[Any]) -> object:
        result: object = None
        while True:
            try:
                request = branch.send(result)
            except StopIteration as finished:
                return finished.value
            if isinstance(request, Together):
                result = results = [advance(inner) for inner in request.flows]
                if any(value is _BLOCKED for value in results):
                    return _BLOCKED
                continue
            if request.name not in journal.named:
                if not isinstance(request, Fact):
                    actions.append(request)
                    return _BLOCKED
                if not live:
                    return _BLOCKED
                journal.append(request.kind, request.name, request.compute())
            result = journal.read(request.name, request.result)

    advance(flow)
    return actions
