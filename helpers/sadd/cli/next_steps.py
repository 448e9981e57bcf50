"""`sadd next-steps`."""

import sys
from pathlib import Path

import click

from sadd.cli.checklists import items_argument, report, run_dir_option
from sadd.cli.console import json_option
from sadd.errors import SaddError
from sadd.workspace import next_steps, project


def _folder(run_dir: Path | None) -> Path:
    """By default, the newest run folder that has the file."""
    found = sorted(path.parent for path in (project.here() / project.RUNS).glob(f"[0-9]*/{next_steps.NAME}"))
    if not run_dir and not found:
        raise SaddError(f"No run has a {next_steps.NAME} yet. Make one with `sadd next-steps create`.")
    return run_dir or found[-1]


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
@run_dir_option
@json_option
def create_steps(items: tuple[str, ...], run_dir: Path | None, as_json: bool) -> None:
    """Write the file, with a box for each of steps 5.7 to 13. Without a run folder, one is made."""
    folder = run_dir or project.new_run_folder(project.here(), "")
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
