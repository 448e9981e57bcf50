"""A plan of steps as a Markdown file that the user can edit, and any written plan as a plan of steps."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from sadd import templates
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.files import slug
from sadd.notes.written_plan import WrittenPlan, WrittenStep
from sadd.replies.steps import Plan, PlannedStep
from sadd.rules.weakening import is_test_code
from sadd.workflows.common.plans import shared_text

_SWITCHES = ("critical", "long_output", "breaks_checks")


def as_text(run: Run, plan: Plan) -> str:
    checks = plan.checks if run.settings.checks is None else run.settings.checks
    return templates.render("notes/steps-plan.md", run=run, plan=plan, checks=checks, switches=_SWITCHES)


def as_plan(run: Run, written: WrittenPlan, checks: Sequence[str]) -> Plan:
    steps = [_planned(written.steps, position) for position in range(len(written.steps))]
    shared = shared_text(run, written)
    goal = shared if shared not in ("", run.task.strip()) else None
    plan = Plan(task_name=slug(written.title), goal=goal, checks=list(checks), steps=steps)
    if problems := list(plan.problems()):
        raise SaddError(" ".join(problems))
    return plan


def _planned(steps: Sequence[WrittenStep], position: int) -> PlannedStep:
    step, fields = steps[position], steps[position].fields
    kind, _, artifact = fields.get("Type", "implementation").partition(",")
    values: dict[str, Any] = {
        "name": step.title,
        "description": step.text,
        **{name.lower(): fields.get(name, "") for name in ("Input", "Output", "Verification")},
        "files": step.files,
        "depends_on": _dependencies(steps, position),
        "type": kind.strip(),
        "artifact_type": artifact.strip() or "code",
        "agent": fields.get("Agent", "").strip("`") or None,
        **dict.fromkeys(("complexity", "scope", "risk"), "medium"),
    }
    ratings = fields.get("Ratings", "").lower()
    values |= dict(re.findall(r"(complexity|scope|risk):? (\w+)", ratings))
    values |= {name: name.replace("_", " ") in ratings for name in _SWITCHES}
    # Many plans write the tests first, and those are meant to fail until a later step.
    if not ratings and step.files and all(map(is_test_code, step.files)):
        later = (path for other in steps[position + 1 :] for path in other.files)
        values["breaks_checks"] = not all(map(is_test_code, later))
    try:
        return msgspec.convert(values, PlannedStep)
    except msgspec.ValidationError as error:
        raise SaddError(
            f"Step {position + 1} has a rating that is not known: {str(error).replace('$.', '')}."
        ) from None


def _dependencies(steps: Sequence[WrittenStep], position: int) -> list[int]:
    """Unless the plan says otherwise, a step needs the one before it, or all those that stood side by side there.

    The plan's own numbers are only labels, since the user may have deleted or inserted a step.
    """
    step, numbers = steps[position], {it.label.lower(): number for number, it in enumerate(steps, 1)}

    def named_in(text: str) -> set[int]:
        return {numbers[label] for label in re.findall(r"t?\d+[a-z]?(?:\.\d+)*", text.lower()) if label in numbers}

    if "Depends on" in step.fields:
        return sorted(named_in(step.fields["Depends on"]))

    def first_beside(position: int) -> int:
        last = steps[position]
        while (
            position and last.is_independent and (it := steps[position - 1]).is_independent and it.phase == last.phase
        ):
            position -= 1
        return position

    first = first_beside(position)
    named = named_in(" ".join(re.findall(r"(?i)depends on ([^)\n]*)", step.text)))
    earlier = range(first_beside(first - 1) + 1, first + 1) if first else ()
    return sorted({*earlier, *(number for number in named if number <= position)})
