"""Steps 5.5 and 11.5: the handoff lists the plan's steps, follows the work, and is put away when all is done."""

from contextlib import suppress

from sadd.engine.requests import Flow
from sadd.errors import SaddError
from sadd.replies.pir2 import Implementation
from sadd.text import code
from sadd.workflows.pir2.notes import edit_notes, or_warning
from sadd.workflows.pir2.state import Pir2Job
from sadd.workspace import handoff, next_steps


def start_handoff(job: Pir2Job) -> Flow[None]:
    run, plan = job.run, job.plan
    steps = plan.value.titles
    if job.mode == "new" and not job.rounds:
        yield from edit_notes(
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
        yield from edit_notes(job, "handoff", lambda: _supersede(job, dropped, steps))
        job.listed = steps


def _supersede(job: Pir2Job, dropped: list[str], steps: list[str]) -> None:
    known = {box.text for box in handoff.read(job.handoff_path).boxes}
    handoff.tick(job.handoff_path, [step for step in dropped if step in known], job.run.id, "dropped by a new plan")
    handoff.add(job.handoff_path, [step for step in steps if step not in known], job.run.id)


def note_progress(job: Pir2Job, report: Implementation) -> Flow[None]:
    titles = dict(enumerate(job.plan.value.titles, 1))
    done = [titles[int(item)] for item in report.completed if item.isdecimal() and int(item) in titles]
    job.completed.update(done)
    done += [item for item in report.completed if not item.isdecimal()]
    if job.mode != "passive-notice" and (done or report.todos):
        matched = yield from job.run.fact("handoff/ticked", lambda: _open_boxes_for(job, done), kind="ticked")
        yield from edit_notes(job, "handoff", lambda: _update_handoff(job, matched, report.todos))


def _open_boxes_for(job: Pir2Job, done: list[str]) -> list[str]:
    try:
        boxes = handoff.read(job.handoff_path)
    except (SaddError, OSError):
        return []  # The update that follows reports it.
    matched = []
    for item in done:
        with suppress(SaddError):  # A step that matches no single box stays open, which loses nothing.
            # On a resume, a step quotes the handoff's item and may add to it.
            quoted = [box.text for box in boxes.boxes if box.text and item.startswith(box.text)]
            box = boxes.find(max(quoted, key=len, default=item))
            if not box.done:
                matched.append(box.text)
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
        left = len(handoff.read(job.handoff_path).open)
        return f"{left} open in {code(job.handoff_path.relative_to(job.run.root))}; `/pir2 resume` continues"

    job.handoff_result = yield from job.run.fact("close/handoff", lambda: or_warning(finish))
