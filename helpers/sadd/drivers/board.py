"""The live list above the prompt: the steps, and what each agent and check is doing now."""

import time
from dataclasses import dataclass, field

from sadd.engine.requests import Action, Check, Launch
from sadd.messages import _
from sadd.runs import view
from sadd.runs.session import State
from sadd.text import clock, date_and_time, dollars, fit

MOST_ROWS = 8


@dataclass
class Doing:
    action: Launch | Check
    since: float = field(default_factory=time.monotonic)
    # Its latest tool call.
    text: str = ""


@dataclass
class Board:
    # By the name of the action.
    doing: dict[str, Doing] = field(default_factory=dict)

    def begin(self, action: Action) -> None:
        if isinstance(action, Launch | Check):
            self.doing[action.name] = Doing(action)

    def hear(self, name: str, text: str) -> None:
        if name in self.doing:
            self.doing[name].text = text

    def drawn(self, state: State) -> dict[str, object]:
        """A long list scrolls, so that the step under way stays in sight. No rows means nothing to draw."""
        rows, ledger = view.progress(state) if state.active else [], state.run.ledger
        active = next((number for number, row in enumerate(rows) if row.state in ("active", "failed")), len(rows))
        first = max(0, min(active - 2, len(rows) - MOST_ROWS))
        facts = []
        if len(rows) > 1:
            facts.append(f"{sum(row.state in ('done', 'skipped') for row in rows)}/{len(rows)}")
        if ledger.spent:
            spent, budget = dollars(ledger.spent), dollars(ledger.budget)
            facts.append(_("{spent} of {budget}").format(spent=spent, budget=budget) if ledger.budget else spent)
        if state.held_until > time.time():
            facts.append(_("carries on at {time}").format(time=date_and_time(state.held_until)))
        facts.append(_("waiting for you") if state.status == "waiting" else _("/sadd:stop to pause"))
        facts += [f"--run {state.run.id}"] * bool(state.run.home)
        now = [self.doing[it.name] for it in state.actions if it.name in self.doing]
        return {
            "run": state.run.id,
            "title": f"/{state.run.start.workflow} {fit(state.run.task, 50)}",
            "facts": " · ".join(facts),
            "rows": view.aligned(rows[first : first + MOST_ROWS]),
            "now": [_described(it, f"{state.run.root}/") for it in now[:MOST_ROWS]],
        }


def _described(doing: Doing, root: str) -> str:
    action = doing.action
    who = (
        _("running {command}").format(command=fit(action.command, 60))
        if isinstance(action, Check)
        else fit(action.offer.label, 50)
    )
    what = fit(doing.text.replace(root, ""), 80) if isinstance(action, Launch) else ""
    return " · ".join(filter(None, (who, clock(time.monotonic() - doing.since), what)))
