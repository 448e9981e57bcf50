"""Driving a flow from its first line, answering each request from the journal, until it needs the outside world."""

from dataclasses import dataclass, field
from typing import Any

from sadd.engine.journal import Journal
from sadd.engine.requests import Action, Fact, Flow, Together

_BLOCKED = object()


@dataclass
class Replay:
    """Unless it is `live`, nothing new is done: a fact that is not yet in the journal ends its branch."""

    journal: Journal
    live: bool
    waits_for_slow_facts: bool = False
    # What the flow is waiting for.
    actions: list[Action] = field(default_factory=list)
    # Whether a branch ended at a fact, and whether that was because the fact was slow.
    needs_fact: bool = False
    put_off: bool = False
    # The names of the results that the flow took.
    used: set[str] = field(default_factory=set)

    def advance(self, flow: Flow[Any]) -> object:
        result: object = None
        error: Exception | None = None
        while True:
            try:
                request = flow.throw(error) if error else flow.send(result)
            except StopIteration as finished:
                return finished.value
            result, error = self._join(request) if isinstance(request, Together) else (self._answer(request), None)
            if result is _BLOCKED:
                return _BLOCKED

    def _answer(self, request: Fact | Action) -> object:
        if request.name not in self.journal.named:
            if not isinstance(request, Fact):
                self.actions.append(request)
                return _BLOCKED
            if not self.live:
                self.needs_fact = True
                return _BLOCKED
            if request.is_slow() and not self.waits_for_slow_facts:
                self.put_off = True
                return _BLOCKED
            self.journal.append(request.kind, request.name, request.compute())
        self.used.add(request.name)
        return self.journal.read(request.name, request.result)

    def _join(self, together: Together) -> tuple[object, Exception | None]:
        """After an exception the other branches start nothing new, and whatever they were waiting for is dropped."""
        results, error, opened, live = [], None, len(self.actions), self.live
        for flow in together.flows:
            try:
                results.append(self.advance(flow))
            except Exception as raised:
                error, self.live = error or raised, False
        self.live = live
        if error:
            del self.actions[opened:]
            return None, error
        return _BLOCKED if any(result is _BLOCKED for result in results) else results, None
