"""Commands that need no run, for other people's skills to call from bash blocks."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from sadd import templates
from sadd.cli.console import json_option, print_json
from sadd.engine import shelf
from sadd.errors import SaddError
from sadd.replies.claims import read_report
from sadd.replies.shapes import LARGEST_REPLY
from sadd.rules.language import resume_intent
from sadd.workspace import files, host, project
from sadd.workspace.completion import check_claims
from sadd.workspace.snapshots import Store


@click.command()
@click.option("--task", help="Make a new RUN_DIR for this task, and read it for resume words.")
@json_option
def paths(task: str | None, as_json: bool) -> None:
    """Print the project's folders as quoted shell assignments.

    Without --task, RUN_DIR is the latest run's folder, or a name that is still free.

    \b
    Example:
      eval "$(sadd paths --task "$TASK")"; ls "$RUN_DIR"
    """
    root = project.here()
    handoff = project.handoff_path(root)
    # The task may be for anyone's skill, so whatever looks like a flag is one.
    words = re.sub(r"(?<!\S)--[A-Za-z]\S*", "", task or "")
    if task is None:
        folder = root / project.RUNS / (shelf.current_id(root) or project.run_name(""))
    else:
        folder = project.new_run_folder(root, words)
    resuming = resume_intent(words) == "plain"
    values = {
        "PROJECT_ROOT": str(root),
        "PROJECT_MEMORY_DIR": str(host.memory_folder(root, Path.cwd())),
        "RUN_DIR": str(folder),
        "HANDOFF_PATH": str(handoff),
        "RESUME_MODE": "new" if not handoff.exists() else "resume" if resuming else "passive-notice",
    }
    if as_json:
        print_json(values)
    else:
        click.echo(os.fsencode("\n".join(f"{name}={shlex.quote(value)}" for name, value in values.items())))


@click.command("sanitize-cwd")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@json_option
def sanitize_cwd(path: Path, as_json: bool) -> None:
    """Print the name that Claude Code gives a folder under projects/.

    \b
    Example:
      ls ~/.claude/projects/"$(sadd sanitize-cwd)"
    """
    print_json({"name": host.sanitize(path)}) if as_json else click.echo(host.sanitize(path))


@click.command()
@json_option
def snapshot(as_json: bool) -> None:
    """Record the working tree, and print the snapshot's id.

    \b
    Example:
      BASELINE=$(sadd snapshot)
    """
    taken = Store(project.here()).take()
    print_json({"id": taken.id, "fingerprinted": taken.fingerprinted}) if as_json else click.echo(taken.id)


@click.command()
@click.option("--since", required=True, metavar="ID", help="The snapshot from before the work.")
@click.argument("reports", nargs=-1, required=True, type=click.File("rb"), metavar="REPORT...")
@json_option
def verify(since: str, reports: tuple[BinaryIO, ...], as_json: bool) -> None:
    """Check the files that reports claim against what really changed.

    A REPORT of - is standard input. Exits 1 on PHANTOM_CLAIM, 2 on an error, and otherwise 0.

    \b
    Example:
      sadd verify --since "$BASELINE" implementation-01.md
    """
    store = Store(project.here())
    baseline, claims, no_op = store.load(since.strip()), [], False
    for report in reports:
        data = report.read(LARGEST_REPLY + 1)
        if len(data) > LARGEST_REPLY:
            raise SaddError(f"{report.name} is over the limit of 1 MB.")
        claimed, justified = read_report(files.decode(data, report.name))
        if claimed is None:
            raise SaddError(f"{report.name} has no `### Changed files` section, so it claims nothing to check.")
        claims += claimed
        no_op |= justified
    changes = store.changes_since(baseline)
    # A report saved in the project after the snapshot is not part of the work.
    saved = {os.path.relpath(os.path.realpath(report.name), store.root) for report in reports}
    changes = [change for change in changes if change.old or change.path not in saved]
    completion = check_claims(store, baseline, changes, claims, cwd=Path.cwd(), no_op=no_op)
    if as_json:
        print_json({**msgspec.structs.asdict(completion), "changed": [change.path for change in changes]})
    else:
        click.echo(templates.render("notes/completion.md", completion=completion), nl=False)
    sys.exit(1 if completion.result == "PHANTOM_CLAIM" else 0)
