"""The records that /pir2 keeps for people: the plan record, the handoff and `next-steps.md`.

People edit the last two, so a damaged one draws a warning and never stops the run.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sadd import files, project, templates
from sadd.engine import run_index
from sadd.engine.records import Ending, Moment
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.messages import ENGLISH, _
from sadd.notes import handoff, next_steps
from sadd.replies.pir2 import Implementation
from sadd.rules.language import language_of, resume_intent
from sadd.text import code, inline, line
from sadd.workflows.common.plans import dated_name
from sadd.workflows.common.workflow import EarlierTask
from sadd.workflows.pir2.outcomes import Agreed, Carried
from sadd.workflows.pir2.state import Pir2Job


def warn(run: Run, warning: str) -> Flow[None]:
    """Tell the user now, and again in the summary."""
    is_new = yield from run.fact("is the warning new", lambda: warning not in run.ledger.warnings)
    if is_new:
        yield from run.record("warning", "", lambda: warning, str)
        yield from run.tell("warning", warning)


def _edit(run: Run, meaning: str, change: Callable[[], object]) -> Flow[None]:
    def edit() -> str:
        change()
        return ""

    if warning := (yield from run.fact(meaning, lambda: _or_warning(edit))):
        yield from warn(run, warning)


def _or_warning(action: Callable[[], str]) -> str:
    """What the action has to say, or else why it could not be done."""
    try:
        return action()
    except (SaddError, OSError) as error:
        return _("Warning: {problem}").format(problem=inline(error, 400))


# The plan record.


def write_plan_record(job: Pir2Job, status: Ending | None = None) -> Flow[str]:
    run, folder = job.run, job.run.settings.plans_dir
    name = Path(job.record_path).name or (yield from dated_name(run, folder))
    if not job.record_path:
        carried = job.opened.carried.open if job.mode == "resume" else []
        yield from _edit(run, "create next-steps", lambda: _create_next_steps(run, carried))
    return (
        yield from run.publish(folder, name, lambda: templates.render("notes/plan.md", run=run, job=job, status=status))
    )


def note_abort(job: Pir2Job) -> Flow[None]:
    if job.record_path:
        yield from write_plan_record(job, "stopped")


# `next-steps.md`.


def _create_next_steps(run: Run, carried: list[str]) -> None:
    if not (run.folder / next_steps.NAME).exists():
        next_steps.create(run.folder, carried)


def tick(job: Pir2Job, *steps: str, skipped: str = "") -> Flow[None]:
    """Tick each step as it first ends. A later round goes in the log."""
    run = job.run
    if fresh := [step for step in steps if run.count(f"step {step} of next-steps") == 1]:
        return _edit(run, f"tick step {steps[0]}", lambda: next_steps.tick(run.folder, fresh, skipped))
    event = _("Step {number} ran again.").format(number=steps[0])
    return _edit(run, f"log step {steps[0]}", lambda: next_steps.log(run.folder, event))


def count_steps_left(run: Run) -> Flow[str]:
    def left() -> str:
        number = len(next_steps.read(run.folder).open)
        return _("{count} open").format(count=number) if number else _("complete")

    return run.fact("count the steps left", lambda: _or_warning(left))


def note_resume(run: Run) -> None:
    with suppress(
        SaddError
    ):  # The file is not there yet, or the user has reshaped it. The journal has the same record.
        if (run.folder / next_steps.NAME).exists():
            next_steps.log(run.folder, _("Resumed after an interruption."))


# The handoff.


def run_to_continue(root: Path, task: str) -> str | None:
    """`/pir2 resume` continues the handoff's run if that was cut short, and otherwise plans its open boxes afresh."""
    if resume_intent(task) != "plain":
        return None
    if not project.find_handoff(root).exists():
        said = _("There is no handoff to resume in {root}. Give a task, or /sadd:resume a stopped run.")
        raise SaddError(said.format(root=root))
    with suppress(SaddError):  # Without a readable journal, the handoff alone is resumed.
        run = run_index.find(root, handoff.last_run(project.handoff_path(root)))
        ledger = run_index.ledger_of(root, run)
        return None if ledger.end or ledger.undone else run
    return None


def task_to_take_over(root: Path, task: str) -> EarlierTask | None:
    """A run that only resumes keeps the name and the language of the work in the handoff."""
    path = project.handoff_path(root)
    if resume_intent(task) != "plain" or not (carried := read_handoff(path)).text:
        return None
    name = handoff.task_in(carried.text)
    with suppress(SaddError):  # The handoff may outlive its run, or be written by hand.
        start = run_index.ledger_of(root, run_index.find(root, handoff.last_run(path))).start
        # The journal has the whole task, of which the handoff has one line. If the user has edited that, it stands.
        if start.language and name == line(start.task, handoff.LONGEST_TASK):
            return EarlierTask(start.task, start.language)
    language = handoff.read(path).language
    return EarlierTask(name, language_of(name) if language == ENGLISH else language)


def read_handoff(path: Path) -> Carried:
    if not path.exists():
        return Carried()
    if not path.resolve().is_relative_to(path.parent.parent):
        problem = _("{path} links outside the project, so it is not read.").format(path=path)
        return Carried(exists=True, problem=problem)
    text = ""
    try:
        text = files.read_text(path)
        return Carried(exists=True, text=text, open=[box.text for box in handoff.read(path).open])
    except (SaddError, OSError) as error:
        return Carried(exists=True, text=text, problem=str(error))


def start_handoff(job: Pir2Job) -> Flow[None]:
    """Step 5.5: list the plan's steps, in place of any that an earlier plan of this run listed."""
    run, plan, earlier = job.run, job.plan, job.latest(Agreed)
    path, steps = job.handoff_path, plan.value.titles

    def create() -> None:
        decisions = plan.value.decisions
        if not path.exists() or handoff.last_run(path) != run.id:
            handoff.create(path, run.task, steps, run=run.id, decisions=decisions, plan=plan.path)

    def supersede(listed: list[str]) -> None:
        known = {box.text for box in handoff.read(path).boxes}
        handoff.tick(
            path, [step for step in listed if step in known and step not in steps], run.id, _("dropped by a new plan")
        )
        handoff.add(path, [step for step in steps if step not in known], run.id)

    if job.mode == "new":
        yield from _edit(
            run, "list the plan in the handoff", (lambda: supersede(earlier.titles)) if earlier else create
        )


def completed_titles(job: Pir2Job, report: Implementation) -> list[str]:
    titles = {str(number): title for number, title in enumerate(job.plan.value.titles, 1)}
    return [titles[item] for item in report.completed if item in titles]


def note_progress(job: Pir2Job, report: Implementation) -> Flow[None]:
    done = completed_titles(job, report) + [item for item in report.completed if not item.isdecimal()]
    if job.mode != "passive-notice" and (done or report.todos):
        matched = yield from job.run.fact("boxes to tick", lambda: _open_boxes_for(job, done), kind="ticked")
        yield from _edit(job.run, "update the handoff", lambda: _update_handoff(job, matched, report.todos))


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
    if carried := [item for item in matched if item in job.opened.carried.open]:
        next_steps.tick(job.run.folder, carried)


def finish_handoff(job: Pir2Job) -> Flow[str]:
    """Step 11.5. Return what became of it."""
    run, path = job.run, job.handoff_path
    results = {_("Fix the failing review of run {run}"): job.review, _("Fix the failing tests of run {run}"): job.test}
    failures = [todo.format(run=run.id) for todo, it in results.items() if not (it and it.passed)]

    def finish() -> str:
        if job.mode == "passive-notice":
            return _("left as it was")
        if not path.exists():
            return _("none")
        if home := handoff.finish(path, run.folder, failures):
            return _("all done, so moved to {path}").format(path=code(home.relative_to(run.root)))
        said = _("{count} open in {path}; `/pir2 resume` continues")
        return said.format(count=len(handoff.read(path).open), path=code(path.relative_to(run.root)))

    return run.fact("finish the handoff", lambda: _or_warning(finish))


def take_back_ticks(run: Run, since: Moment | None) -> list[str]:
    """The handoff must not say that undone work is finished, or the next resume would skip it."""
    if since is None:
        boxes = run.ledger.reversals[-1].boxes
    else:
        begun = next(entry.number for entry, moment in run.journal.with_entries("snapshot", Moment) if moment is since)
        ticked = run.journal.with_entries("ticked", list[str])
        boxes = [box for entry, some in ticked if entry.number > begun for box in some]
    path, finished = project.handoff_path(run.root), run.folder / "handoff.md"
    if (
        boxes
        and not path.exists()
        and finished.exists()
        and resume_intent(run.start.resume_words or run.task) != "none"
    ):
        finished.rename(path)
    if boxes and path.exists():
        with suppress(SaddError):  # The user has reshaped the file, so it is theirs to keep up.
            handoff.set_boxes(path, boxes, done=since is None)
    return boxes
