"""The files that /pir2 keeps for people: the plan record, the handoff and `next-steps.md`."""

import os
from collections.abc import Callable
from contextlib import suppress

from sadd import templates
from sadd.engine.records import Ending
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.replies.pir2 import Implementation
from sadd.text import code, inline, one_line
from sadd.workflows.pir2.state import Pir2Job
from sadd.workspace import handoff, next_steps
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
        yield from _edit(job, "next-steps", lambda: next_steps.create(run.folder, carried))
    job.record_path = yield from run.publish(
        path, lambda: templates.render("notes/plan.md", run=run, job=job, status=status)
    )


def tick(job: Pir2Job, *steps: str, skipped: str = "") -> Flow[None]:
    """Tick each step as it first ends. A later round goes in the log."""
    folder = job.run.folder
    fresh = [step for step in steps if step not in job.ticked]
    job.ticked.update(steps)
    if fresh:
        return _edit(job, "next-steps", lambda: next_steps.tick(folder, fresh, skipped))
    return _edit(job, "next-steps", lambda: next_steps.log(folder, f"Step {steps[0]} ran again."))


def start_handoff(job: Pir2Job) -> Flow[None]:
    run, plan = job.run, job.plan
    steps = [_first_line(step) for step in plan.value.steps]
    if job.mode == "new" and not job.rounds:
        yield from _edit(
            job,
            "handoff",
            lambda: handoff.create(
                job.handoff_path,
                run.task,
                steps,
                run=run.id,
                decisions=plan.value.decisions,
                plan=plan.path,
                japanese=run.japanese,
            ),
        )
        job.listed = steps
    elif job.mode == "new":
        dropped = [step for step in job.listed if step not in steps]
        yield from _edit(job, "handoff", lambda: _supersede(job, dropped, steps))
        job.listed = steps


def _supersede(job: Pir2Job, dropped: list[str], steps: list[str]) -> None:
    known = {box.text for box in handoff.read(job.handoff_path).boxes}
    handoff.tick(job.handoff_path, [step for step in dropped if step in known], job.run.id, "dropped by a new plan")
    handoff.add(job.handoff_path, [step for step in steps if step not in known], job.run.id)


def note_progress(job: Pir2Job, report: Implementation) -> Flow[None]:
    steps = dict(enumerate(job.plan.value.steps, 1))
    numbers = [int(item) for item in report.completed if item.isdecimal() and int(item) in steps]
    job.completed.update(numbers)
    done = [_first_line(steps[number]) for number in numbers]
    done += [item for item in report.completed if not item.isdecimal()]
    if job.mode != "passive-notice" and (done or report.todos):
        matched = yield from job.run.fact("handoff/ticked", lambda: _open_boxes_for(job, done), kind="ticked")
        yield from _edit(job, "handoff", lambda: _update_handoff(job, matched, report.todos))


def _open_boxes_for(job: Pir2Job, done: list[str]) -> list[str]:
    matched = []
    for item in done:
        with suppress(SaddError):  # A step that matches no single box stays open, which loses nothing.
            boxes = handoff.read(job.handoff_path)
            # On a resume, a step quotes the handoff's item and may add to it.
            quoted = [box.text for box in boxes.boxes if box.text and item.startswith(box.text)]
            box = boxes.find(max(quoted, key=len, default=item))
            matched += [box.text] * (not box.done)
    return matched


def _update_handoff(job: Pir2Job, matched: list[str], todos: list[str]) -> None:
    handoff.tick(job.handoff_path, matched, job.run.id)
    handoff.add(job.handoff_path, todos, job.run.id)
    if carried := [item for item in matched if item in job.carried.open]:
        next_steps.tick(job.run.folder, carried)


def finish_handoff(job: Pir2Job) -> Flow[None]:
    if job.mode == "passive-notice":
        job.handoff_result = "left as it was"
        return
    reports = {"review": job.review_passed, "tests": job.test_passed}
    failures = [f"Fix the failing {what} of run {job.run.id}" for what, passed in reports.items() if not passed]

    def finish() -> str:
        if not job.handoff_path.exists():
            return "none"
        if home := handoff.finish(job.handoff_path, job.run.folder, failures):
            return f"all done, so moved to {code(home.relative_to(job.run.root))}"
        left = sum(not box.done for box in handoff.read(job.handoff_path).boxes)
        return f"{left} open in {code(job.handoff_path.relative_to(job.run.root))}; `/pir2 resume` continues"

    job.handoff_result = yield from job.run.fact("close/handoff", lambda: _or_warning(finish))


def count_steps_left(job: Pir2Job) -> Flow[None]:
    def left() -> str:
        number = sum(not box.done for box in next_steps.read(job.run.folder).boxes)
        return f"{number} open" if number else "complete"

    job.steps_left = yield from job.run.fact("close/next-steps", lambda: _or_warning(left))


def _edit(job: Pir2Job, scope: str, change: Callable[[], object]) -> Flow[None]:
    """People edit these files, so a damaged one draws a warning and never stops the run."""
    warning = yield from job.run.fact(f"{scope}/edit", lambda: _or_warning(change))
    if warning and warning not in job.notices:
        job.notices.append(warning)
        yield from job.run.tell(scope, warning)


def _or_warning(action: Callable[[], object]) -> str:
    """What the action has to say, if that is text, or else why it could not be done."""
    try:
        return said if isinstance(said := action(), str) else ""
    except (SaddError, OSError) as error:
        return f"Warning: {inline(error, 400)}"


def _first_line(step: str) -> str:
    return one_line(step.partition("\n")[0])
