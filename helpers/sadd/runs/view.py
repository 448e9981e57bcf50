"""A run's state as drivers and scripts see it."""

import shlex
from collections.abc import Sequence
from typing import Any

from sadd.engine import briefs
from sadd.engine.briefs import ReadRules
from sadd.engine.gates import Gate
from sadd.engine.requests import Action, Check, Converse, Launch
from sadd.engine.run import Run
from sadd.runs.session import State
from sadd.text import fit, padded, width
from sadd.workflows.common.job import Row

# The entries that come from outside. Whatever follows the last of them is the latest news.
_INPUTS = ("reply", "check", "answer")
_WIDEST_COLUMN = 48


def view(state: State, *, prompts: bool = True) -> dict[str, Any]:
    journal = state.run.journal
    inputs = [journal.of_kind(kind)[-1].number for kind in _INPUTS if journal.of_kind(kind)]
    return {
        "run": state.run.id,
        "status": state.status,
        "actions": [describe(state.run, action, prompts=prompts) for action in state.actions],
        "summary": state.summary,
        "unverified": state.run.ledger.end.unverified if state.run.ledger.end else [],
        "workflow": state.run.start.workflow,
        "worktree": str(state.run.root) if state.run.home else None,
        "notices": notices(state.run, max(inputs, default=0)),
        "progress": progress(state),
        "cost_usd": round(state.run.ledger.spent, 6),
        "receipt": None if state.active else str(state.run.folder / "receipt.html"),
    }


def notices(run: Run, after: int) -> list[str]:
    return [run.journal.read(entry.name, str) for entry in run.journal.of_kind("notice") if entry.number > after]


def progress(state: State) -> list[Row]:
    return [Row(row.state, fit(row.label, 80), fit(row.detail, 160)) for row in state.job.progress(state.requests)]


def aligned(rows: Sequence[Row]) -> list[Row]:
    """With each label padded, so that the details form a column. A very long one does not push the others out."""
    widths = (width(row.label) for row in rows if row.detail)
    columns = max((it for it in widths if it <= _WIDEST_COLUMN), default=0)
    return [Row(row.state, padded(row.label, columns), row.detail) for row in rows]


def describe(run: Run, action: Action, rules: ReadRules | None = None, *, prompts: bool = True) -> dict[str, Any]:
    if isinstance(action, Launch):
        offer = action.offer
        found = {"role": offer.role, "agent": offer.agent, "model": offer.model, "label": offer.label}
        found["cwd"] = str(action.cwd)
        prompt = {"prompt": briefs.brief(run, action, rules)} if prompts else {}
        rejected = action.rejected
        errors = {"errors": rejected.errors, "complaints": rejected.complaints} if rejected else {}
        later = {"not_before": action.not_before} if action.not_before else {}
        return {"kind": "agent", "ticket": action.ticket, **found, **errors, **later, **prompt}
    if isinstance(action, Check):
        timeout = run.settings.check_timeout
        return {
            "kind": "check",
            "ticket": action.ticket,
            "command": f"bash -c {shlex.quote(action.script)}" if action.preamble else action.command,
            "cwd": str(action.cwd),
            "timeout": timeout,
        }
    gate = Gate(run, action)
    question = {
        "ticket": action.ticket,
        "gate": gate.name,
        "question": "\n\n".join(filter(None, (gate.context, gate.question))),
        "options": list(gate.options.values()),
        "free_text": bool(gate.wording.text),
    }
    if isinstance(action, Converse):
        return {"kind": "converse", **question, **({"prompt": briefs.conversation(run, action)} if prompts else {})}
    return {"kind": "ask", **question}
