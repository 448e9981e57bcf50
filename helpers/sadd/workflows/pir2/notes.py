"""People edit the handoff and `next-steps.md`, so a damaged one draws a warning and never stops the run."""

from collections.abc import Callable

from sadd.engine.requests import Flow
from sadd.errors import SaddError
from sadd.text import inline
from sadd.workflows.pir2.state import Pir2Job


def edit_notes(job: Pir2Job, scope: str, change: Callable[[], object]) -> Flow[None]:
    def edit() -> str:
        change()
        return ""

    warning = yield from job.run.fact(f"{scope}/edit", lambda: or_warning(edit))
    if warning and warning not in job.notices:
        job.notices.append(warning)
        yield from job.run.tell(scope, warning)


def or_warning(action: Callable[[], str]) -> str:
    """What the action has to say, or else why it could not be done."""
    try:
        return action()
    except (SaddError, OSError) as error:
        return f"Warning: {inline(error, 400)}"
