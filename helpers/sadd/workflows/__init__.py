"""The workflows. Each one's `flow.py` reads from top to bottom like its documentation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sadd.errors import SaddError, unknown

if TYPE_CHECKING:
    from sadd.workflows.common.workflow import Workflow

# A command imports only the workflow that it runs.
_MODULES = {
    "do-in-steps": "steps.flow",
    "pir2": "pir2.flow",
    "review": "review.flow",
    "brainstorm": "pir2.brainstorm",
    "retro": "retro.flow",
    "eval": "review.plain",
    "apply": "applying",
}
COMMANDS = tuple(name for name in _MODULES if name not in ("eval", "apply"))


def load(name: str) -> "Workflow[Any]":
    if name not in _MODULES:
        raise SaddError(unknown("workflow", name, COMMANDS))
    workflow: Workflow[Any] = import_module(f"{__name__}.{_MODULES[name]}").WORKFLOW
    return workflow
