"""A plan of steps as a Markdown file that the user can edit, and any written plan as a plan of steps."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from sadd import templates
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.files import slug
from sadd.messages import ENGLISH, N_, _, current, in_english, in_every_language
from sadd.notes.written_plan import WrittenPlan, WrittenStep
from sadd.replies.steps import Plan, PlannedStep
from sadd.rules.weakening import is_test_code
from sadd.terms import KINDS_OF_WORK, RATINGS
from sadd.text import code
from sadd.workflows.common.plans import shared_text

_SCALES = (N_("complexity"), N_("scope"), N_("risk"))
_SWITCHES = {"critical": N_("critical"), "long_output": N_("long output"), "breaks_checks": N_("breaks checks")}


def as_text(run: Run, plan: Plan) -> str:
    checks = plan.checks if run.settings.checks is None else run.settings.checks
    return templates.render(
        "notes/steps-plan.md", run=run, plan=plan, checks=checks, scales=_SCALES, switches=_SWITCHES
    )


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
    kinds = re.split("[,、]", fields.get("Type", "implementation"), maxsplit=1)
    (
        kind,
        artifact,
    ) = (in_english(it.strip(), KINDS_OF_WORK) for it in [*kinds, ""][:2])
    values: dict[str, Any] = {
        "name": step.title,
        "description": step.text,
        **{name.lower(): fields.get(name, "") for name in ("Input", "Output", "Verification")},
        "files": step.files,
        "depends_on": _dependencies(steps, position),
        "type": kind,
        "artifact_type": artifact or "code",
        "agent": fields.get("Agent", "").strip("`") or None,
        **dict.fromkeys(_SCALES, "medium"),
    }
    ratings = _ratings_in_english(fields.get("Ratings", ""))
    values |= dict(re.findall(r"(complexity|scope|risk)[:：\s]+(\w+)", ratings))
    values |= {name: label in ratings for name, label in _SWITCHES.items()}
    # Many plans write the tests first, and those are meant to fail until a later step.
    if not ratings and step.files and all(map(is_test_code, step.files)):
        later = (path for other in steps[position + 1 :] for path in other.files)
        values["breaks_checks"] = not all(map(is_test_code, later))
    try:
        return msgspec.convert(values, PlannedStep)
    except msgspec.ValidationError as error:
        said = _("Step {number} has a rating that is not known: {problem}.")
        problem = str(error).replace("$.", "") if current() == ENGLISH else code(fields["Ratings"])
        raise SaddError(said.format(number=position + 1, problem=problem)) from None


def _ratings_in_english(ratings: str) -> str:
    """Not every language puts a space between a scale and its rating."""
    words = (*_SCALES, *RATINGS, *_SWITCHES.values())
    spelt = {text.lower(): word if text == word else f" {word} " for word in words for text in in_every_language(word)}
    longest_first = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True)))
    return re.sub(longest_first, lambda found: spelt[found[0]], ratings.lower())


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
