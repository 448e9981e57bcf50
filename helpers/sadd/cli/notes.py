"""`sadd handoff` and `sadd next-steps`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from sadd import migrations, project
from sadd.cli.console import json_option, print_json, read_input
from sadd.engine.own_files import OwnFiles
from sadd.errors import SaddError
from sadd.messages import N_, _, in_language, speak
from sadd.notes import handoff, handoff_draft, next_steps
from sadd.notes.checklist import Checklist
from sadd.rules.language import language_of
from sadd.text import printable

items_argument = click.argument("items", nargs=-1, required=True, metavar="ITEM...")
run_dir_option = click.option(
    "--run-dir", type=click.Path(path_type=Path), envvar="RUN_DIR", help="From `sadd paths`. Default: $RUN_DIR."
)


def report(checklist: Checklist, as_json: bool, *, whole: bool = False) -> int:
    boxes = checklist.boxes
    left = sum(not box.done for box in boxes)
    if as_json:
        items = [{"text": box.text, "done": box.done} for box in boxes]
        print_json({"path": str(checklist.path), "open": left, "done": len(boxes) - left, "items": items})
    elif whole:
        click.echo(printable("".join(checklist.lines)).rstrip("\n"))
    else:
        said = in_language(checklist.language, N_("{path}: {open} open, {done} done"))
        click.echo(said.format(path=checklist.path, open=left, done=len(boxes) - left))
    return left


def _handoff_file() -> Path:
    root = migrations.open_project()
    OwnFiles(root).put_back()
    click.get_current_context().call_on_close(lambda: project.back_up_handoff(root))
    return _spoken_of(project.find_handoff(root))


def _spoken_of(path: Path) -> Path:
    """A file that is missing has no language, so what is said of it follows the latest run."""
    if not path.is_file():
        from sadd.runs.session import speak_as_latest

        speak_as_latest(migrations.open_project())
    return path


@click.group("handoff")
def handoff_group() -> None:
    """Keep the project's handoff.md, and all that people wrote in it.

    \b
    Examples:
      sadd handoff create --task 'Add discounts' --step 'Add the table' --step 'Apply it'
      sadd handoff tick 'Add the table'
      sadd handoff finish
    """


@handoff_group.command("create")
@click.option("--task", required=True)
@click.option("--step", "steps", multiple=True, help="One box. Repeatable.")
@click.option("--decision", "decisions", multiple=True, help="One line of background. Repeatable.")
@click.option("--plan", default="", help="The path of the plan.")
@click.option("--language", help="Such as en or ja. Default: that of the task.")
@run_dir_option
@json_option
def create_handoff(
    task: str,
    steps: tuple[str, ...],
    decisions: tuple[str, ...],
    plan: str,
    language: str | None,
    run_dir: Path | None,
    as_json: bool,
) -> None:
    """Write a new handoff. An existing one is never replaced."""
    _create(task, steps, decisions, plan, language, run_dir.name if run_dir else "")
    report(handoff.read(_handoff_file()), as_json)


def _create(
    task: str,
    steps: Sequence[str],
    decisions: Sequence[str],
    plan: str = "",
    language: str | None = None,
    run: str = "",
) -> None:
    project.runs_folder(migrations.open_project())
    path = _handoff_file()
    speak(language_of(task, language))
    handoff.create(path, task, steps, run=run, decisions=decisions, plan=plan)


@handoff_group.command("write")
@json_option
def write_handoff(as_json: bool) -> None:
    """Read lines that open with task:, step:, decision:, issue: or done: from standard input.

    With a task it writes a new handoff, and without one it adds to the existing handoff.
    """
    draft, path = handoff_draft.read(read_input("handoff", handoff_draft.LARGEST)), _handoff_file()
    if draft.task:
        _create(draft.task, draft.steps, draft.decisions)
    else:
        handoff.tick(path, draft.done)
        handoff.add(path, draft.steps)
        handoff.add(path, draft.decisions, section="background")
    report(handoff.add(path, draft.issues, section="issues"), as_json)


@handoff_group.command("show")
@json_option
def show_handoff(as_json: bool) -> None:
    """Print the file, or with --json its boxes."""
    report(handoff.read(_handoff_file()), as_json, whole=True)


@handoff_group.command("tick")
@items_argument
@run_dir_option
@json_option
def tick_handoff(items: tuple[str, ...], run_dir: Path | None, as_json: bool) -> None:
    """Tick the one box that each ITEM matches."""
    report(handoff.tick(_handoff_file(), items, run_dir.name if run_dir else ""), as_json)


@handoff_group.command("add")
@items_argument
@click.option("--section", type=click.Choice(list(handoff.HEADINGS)), default="todo", show_default=True)
@run_dir_option
@json_option
def add_to_handoff(items: tuple[str, ...], section: str, run_dir: Path | None, as_json: bool) -> None:
    """Add boxes, or lines to another section."""
    report(handoff.add(_handoff_file(), items, run_dir.name if run_dir else "", section), as_json)


@handoff_group.command("finish")
@click.option("--failure", "failures", multiple=True, help="Something that still fails. It becomes an open box.")
@run_dir_option
@json_option
def finish_handoff(failures: tuple[str, ...], run_dir: Path | None, as_json: bool) -> None:
    """If every box is ticked, move the file into the run's folder."""
    path = _handoff_file()
    folder = run_dir or path.parent / (Path(handoff.last_run(path)).name.strip(".") or project.run_name("handoff"))
    report(handoff.read(handoff.finish(path, folder, failures) or path), as_json)


def _folder(run_dir: Path | None) -> Path:
    """By default, the newest run folder that has the file."""
    runs = migrations.open_project() / project.RUNS
    found = sorted(path.parent for path in runs.glob(f"[0-9]*/{next_steps.NAME}"))
    folder = _spoken_of((run_dir or (found[-1] if found else runs)) / next_steps.NAME).parent
    if not run_dir and not found:
        raise SaddError(_("No run has a next-steps.md yet. Make one with `sadd next-steps create`."))
    return folder


@click.group("next-steps")
def steps_group() -> None:
    """Keep a run's next-steps.md.

    \b
    Examples:
      sadd next-steps create --run-dir "$RUN_DIR"
      sadd next-steps tick 5.7
      sadd next-steps tick 7.5 --skipped 'the review did not pass'
    """


@steps_group.command("create")
@click.option("--item", "items", multiple=True, help="A box to add to the standard ones. Repeatable.")
@click.option("--language", help="Such as en or ja. Default: that of the items.")
@run_dir_option
@json_option
def create_steps(items: tuple[str, ...], language: str | None, run_dir: Path | None, as_json: bool) -> None:
    """Write the file, with a box for each of steps 5.7 to 13. Without a run folder, one is made."""
    folder = run_dir or project.new_run_folder(migrations.open_project(), "")
    speak(language_of("\n".join(items), language))
    next_steps.create(folder, items)
    report(next_steps.read(folder), as_json)


@steps_group.command("show")
@run_dir_option
@json_option
def show_steps(run_dir: Path | None, as_json: bool) -> None:
    """Print the file, or with --json its boxes."""
    report(next_steps.read(_folder(run_dir)), as_json, whole=True)


@steps_group.command("tick")
@items_argument
@click.option("--skipped", default="", metavar="REASON", help="Why the step was skipped.")
@run_dir_option
@json_option
def tick_steps(items: tuple[str, ...], skipped: str, run_dir: Path | None, as_json: bool) -> None:
    """Tick each ITEM: a step's number, or text that matches one box."""
    report(next_steps.tick(_folder(run_dir), items, skipped), as_json)


@steps_group.command("add")
@items_argument
@run_dir_option
@json_option
def add_steps(items: tuple[str, ...], run_dir: Path | None, as_json: bool) -> None:
    """Add boxes."""
    report(next_steps.add(_folder(run_dir), items), as_json)


@steps_group.command("log")
@click.argument("event")
@run_dir_option
@json_option
def log_event(event: str, run_dir: Path | None, as_json: bool) -> None:
    """Add a timed line to the interruption log."""
    report(next_steps.log(_folder(run_dir), event), as_json)


@steps_group.command("finish")
@run_dir_option
@json_option
def finish_steps(run_dir: Path | None, as_json: bool) -> None:
    """Exit 0 if every box is ticked, and 1 if any is open."""
    sys.exit(1 if report(next_steps.read(_folder(run_dir)), as_json) else 0)
