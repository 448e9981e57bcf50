"""Bringing a journal up to its workflow's present revision. Entries are only ever added."""

from typing import Any

from msgspec import Struct

from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.messages import _
from sadd.workflows.common.workflow import Workflow


class _Revised(Struct):
    revision: int


def upgrade(run: Run, workflow: Workflow[Any]) -> None:
    checkpoints = run.journal.of_kind("checkpoint")
    revision = run.journal.read(checkpoints[-1].name, _Revised).revision if checkpoints else run.start.revision
    if revision > workflow.revision:
        raise SaddError(_("Run {run} was written by a newer sadd. Update the plugin.").format(run=run.id))
    if revision == 0:
        from sadd.migrations import format_1, format_1_pir2, format_1_steps

        # /retro and an eval are a single phase, which simply starts again.
        pir2 = format_1_pir2.Pir2Reader
        readers = {"do-in-steps": format_1_steps.StepsReader, "pir2": pir2, "brainstorm": pir2}
        reader = readers.get(run.start.workflow, format_1.Reader)(run)
        run.journal.append("checkpoint", "", reader.checkpoint(workflow.revision))
    elif revision < workflow.revision and not run.ledger.end:
        restart_phase(run, workflow)


def restart_phase(run: Run, workflow: Workflow[Any]) -> None:
    """Close the open phase with no outcome, so that none of its results is used and it starts again."""
    run.begin_phase("", {})
    run.journal.append("checkpoint", "", workflow.job(run).checkpoint(workflow.revision, []))
