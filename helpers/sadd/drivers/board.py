"""The step list that the mod draws above the prompt."""

from sadd.engine.requests import Check
from sadd.runs import view
from sadd.runs.state import State
from sadd.text import dollars, line

MOST_ROWS = 8


def board(state: State) -> dict[str, object]:
    """A long list scrolls, so that the step under way stays in sight. No rows means nothing to draw."""
    rows, ledger = view.progress(state) if state.active else [], state.run.ledger
    active = next((number for number, row in enumerate(rows) if row.state in ("active", "failed")), len(rows))
    first = max(0, min(active - 2, len(rows) - MOST_ROWS))
    facts = []
    if len(rows) > 1:
        facts.append(f"{sum(row.state in ('done', 'skipped') for row in rows)}/{len(rows)}")
    if ledger.spent:
        facts.append(dollars(ledger.spent) + (f" of {dollars(ledger.budget)}" if ledger.budget else ""))
    facts += [f"running {line(action.command, 40)}" for action in state.actions if isinstance(action, Check)]
    facts.append("waiting for you" if state.status == "waiting" else "/sadd:stop to pause")
    title = f"/{state.run.start.workflow} {line(state.run.task, 50)}"
    return {"title": title, "facts": " · ".join(facts), "rows": rows[first : first + MOST_ROWS]}
