"""What the user decided during a run: answers to gates, and commands such as stop and undo."""

import time

from msgspec import Struct

from sadd import templates
from sadd.engine.records import Control
from sadd.engine.run import Run
from sadd.text import dollars
from sadd.workspace import files


class Decision(Struct):
    time: str
    gate: str
    question: str
    choice: str
    text: str


def decisions(run: Run) -> list[Decision]:
    made = [(at, it.gate, it.question, it.label or "In their own words", it.text) for at, it in run.ledger.decisions]
    for entry, control in run.journal.with_entries("control", Control):
        amount = "none" if control.budget is None else dollars(control.budget)
        made.append((entry.at, "command", "", control.action, amount if control.action == "budget" else control.note))
    return [Decision(time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at)), *rest) for at, *rest in sorted(made)]


def write_decisions(run: Run) -> None:
    files.write(run.folder / "user-decisions.md", templates.render("notes/decisions.md", decisions=decisions(run)))
