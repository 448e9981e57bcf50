"""Which model builds a step."""

from sadd.replies.steps import PlannedStep
from sadd.roles import Model


def implementer_model(step: PlannedStep) -> Model:
    heavy = (step.complexity, step.scope, step.risk) == ("medium", "large", "medium")
    if step.critical or heavy or "high" in (step.complexity, step.risk):
        return "opus"
    light = step.complexity == step.risk == "low"
    return "haiku" if light and not step.long_output else "sonnet"


def for_retry(model: Model, retry: int) -> Model:
    """From the second retry on, one tier up."""
    if retry < 2:
        return model
    return "sonnet" if model == "haiku" else "opus" if model == "sonnet" else model
