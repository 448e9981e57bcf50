"""From a planner's ratings to a model, and from a judge's findings to a score and a verdict, in exact arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from sadd.messages import _
from sadd.replies.steps import Answered, Findings, Issue, Item, PlannedStep, Rubric, key_of
from sadd.roles import Model

_CAPS = {"essential": Fraction(1), "important": Fraction(2)}
_PITFALL = Fraction(1, 4)


def implementer_model(step: PlannedStep) -> Model:
    heavy = (step.complexity, step.scope, step.risk) == ("medium", "large", "medium")
    if step.critical or heavy or "high" in (step.complexity, step.risk):
        return "opus"
    light = step.complexity == step.risk == "low"
    return "haiku" if light and not step.long_output else "sonnet"


def model_for_retry(model: Model, retry: int) -> Model:
    """From the second retry on, one tier up."""
    if retry < 2:
        return model
    return "sonnet" if model == "haiku" else "opus" if model == "sonnet" else model


def unmet(checklist: Sequence[Item], findings: Answered) -> list[Item]:
    """Items answered NO, and pitfalls answered YES."""
    said_yes = {key_of(result.id) for result in findings.checklist_results if result.answer == "YES"}
    return [item for item in checklist if (key_of(item.id) in said_yes) == (item.importance == "pitfall")]


def score(rubric: Rubric, findings: Findings) -> Fraction:
    weights = {key_of(dimension.name): Fraction(str(dimension.weight)) for dimension in rubric.rubric_dimensions}
    scored = [(given.score, weights[key_of(given.name)]) for given in findings.rubric_scores if given.score is not None]
    mean = sum((value * weight for value, weight in scored), Fraction()) / sum(weight for _, weight in scored)
    failed = [item.importance for item in unmet(rubric.checklist, findings)]
    capped = min([mean, *(_CAPS[importance] for importance in failed if importance in _CAPS)])
    return max(Fraction(1), capped - _PITFALL * failed.count("pitfall"))


def passes(value: Fraction, issues: Sequence[Issue], *, strict: bool = False) -> bool:
    priorities = {issue.priority for issue in issues}
    if value >= 4:
        return "High" not in priorities
    return not strict and value >= 3 and priorities <= {"Low"}


def shown(value: Fraction) -> str:
    """Rounded down, so that a failing 3.99 never reads as 4.0."""
    return f"{int(value * 10) / 10:.1f}"


def unsupported(rubric: Rubric, findings: Findings) -> Iterator[str]:
    """Marks alone send no work back. The judge is asked for the defect behind them, and still not told what passes."""
    if findings.is_request() or any(issue.is_defect for issue in findings.issues):
        return
    is_for_tests = any(issue.tests_only for issue in findings.issues)
    is_wrong = any(item.importance == "essential" for item in unmet(rubric.checklist, findings))
    if is_wrong or not (is_for_tests or passes(score(rubric, findings), findings.issues)):
        yield _(
            "Your answers and scores say that something is wrong, but no High or Medium issue shows a defect. Add "
            "the issue, with its failing input or missed requirement, or revise them."
        )
