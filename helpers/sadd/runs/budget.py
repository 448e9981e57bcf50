"""The limit on what a run may cost."""

import math

from sadd.engine.records import Control
from sadd.engine.requests import Action, Ask, Launch
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.text import dollars


def within_budget(run: Run, requests: list[Action]) -> list[Action]:
    """Agents in flight finish. Once the budget is spent, a question takes the place of any new one."""
    ledger = run.ledger
    allowed = [it for it in requests if not isinstance(it, Launch) or ledger.offered(it.name)]
    if ledger.budget is None or len(allowed) == len(requests) or ledger.spent < ledger.budget:
        return requests
    number = sum(control.action == "budget" for control in ledger.controls) + 1
    values = {"budget": ledger.budget, "spent": ledger.spent, "more": math.ceil(2 * ledger.spent) or 1}
    return [*allowed, Ask(name=f"budget-{number}", gate="budget", values=values)]


def set_budget(run: Run, amount: float | None) -> None:
    if amount is not None and amount <= run.ledger.spent:
        raise SaddError(f"The run has already cost {dollars(run.ledger.spent)}. Give a budget above that.")
    run.journal.append("control", "", Control("budget", budget=amount))
