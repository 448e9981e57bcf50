"""`sadd handoff`."""

from pathlib import Path

import click

from sadd.cli.checklists import items_argument, report, run_dir_option
from sadd.cli.console import json_option
from sadd.rules.language import is_japanese
from sadd.workspace import handoff, project


def _handoff_file() -> Path:
    return project.handoff_path(project.here())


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
@click.option("--language", help="en or ja. Default: that of the task.")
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
    project.runs_folder(project.here())
    run, japanese = run_dir.name if run_dir else "", is_japanese(task, language)
    handoff.create(_handoff_file(), task, steps, run=run, decisions=decisions, plan=plan, japanese=japanese)
    report(handoff.read(_handoff_file()), as_json)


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
