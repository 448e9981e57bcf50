"""The records that /pir2 keeps for people: dated files in the project, such as the plan, and `next-steps.md`."""

import os

from sadd import templates
from sadd.engine.records import Ending
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.workflows.pir2.notes import edit_notes, or_warning
from sadd.workflows.pir2.state import Pir2Job
from sadd.workspace import next_steps
from sadd.workspace.names import numbered, slug


def dated_path(run: Run, folder: str) -> Flow[str]:
    """A path that no other run has used."""
    paths = (f"{folder}/{name}.md" for name in numbered(f"{run.day}-{slug(run.task)}"))
    return run.fact(f"name:{folder}", lambda: next(path for path in paths if not os.path.lexists(run.root / path)))


def write_plan_record(job: Pir2Job, status: Ending | None = None) -> Flow[None]:
    run = job.run
    path = job.record_path or (yield from dated_path(run, "docs/plans"))
    if not job.record_path:
        carried = job.carried.open if job.mode == "resume" else []
        yield from edit_notes(job, "next-steps", lambda: next_steps.create(run.folder, carried))
    job.record_path = yield from run.publish(
        path, lambda: templates.render("notes/plan.md", run=run, job=job, status=status)
    )


def note_abort(job: Pir2Job) -> Flow[None]:
    if job.record_path:
        yield from write_plan_record(job, "stopped")


def tick(job: Pir2Job, *steps: str, skipped: str = "") -> Flow[None]:
    """Tick each step as it first ends. A later round goes in the log."""
    folder = job.run.folder
    fresh = [step for step in steps if step not in job.ticked]
    job.ticked.update(steps)
    if fresh:
        return edit_notes(job, "next-steps", lambda: next_steps.tick(folder, fresh, skipped))
    return edit_notes(job, "next-steps", lambda: next_steps.log(folder, f"Step {steps[0]} ran again."))


def count_steps_left(job: Pir2Job) -> Flow[None]:
    def left() -> str:
        number = len(next_steps.read(job.run.folder).open)
        return f"{number} open" if number else "complete"

    job.steps_left = yield from job.run.fact("close/next-steps", lambda: or_warning(left))
