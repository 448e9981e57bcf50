"""A written plan as /pir2's plan. One of /pir2's own is read as it is, and any other keeps its steps as written."""

from collections.abc import Sequence
from contextlib import suppress

from sadd import templates
from sadd.engine.run import Run
from sadd.notes import written_plan
from sadd.notes.written_plan import WrittenPlan
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, Unit
from sadd.replies.shapes import InvalidReplyError
from sadd.workflows.common.plans import shared_text

# A plan that is longer than this is built step by step, so that no brief holds all of it.
_LONGEST_WHOLE = 12_000


def own_plan(text: str) -> Blueprint | None:
    with suppress(InvalidReplyError):
        plan = parse(written_plan.without_markers(text), Blueprint)
        return plan if plan.steps else None
    return None


def as_blueprint(run: Run, written: WrittenPlan, checks: Sequence[str]) -> tuple[Blueprint, str]:
    """The plan, and the text of it that every role gets."""
    is_sliced = sum(len(step.text) for step in written.steps) > _LONGEST_WHOLE and len(written.steps) > 1
    steps = [f"{it.title}\n{it.text}\n{' '.join(f'`{path}`' for path in it.files)}".strip() for it in written.steps]
    units = [
        Unit(
            unit_id=f"UNIT_{number}",
            purpose=f"Step {number}: {it.title}\n\n{it.text}\n\n",
            main_files=it.files or ["."],
        )
        for number, it in enumerate(written.steps, 1)
    ]
    plan = Blueprint(overview=written.title, steps=steps, commands=list(checks), units=units * is_sliced)
    values = {"written": written, "shared": shared_text(run, written), "checks": checks, "is_sliced": is_sliced}
    return plan, templates.render("notes/written-plan.md", run=run, **values)
