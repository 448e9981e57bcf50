"""`paths` and `sanitize-cwd`: where things are, for other people's skills to call from bash blocks."""

import os
import re
import shlex
from pathlib import Path

import click

from sadd import host, migrations, project
from sadd.cli.console import json_option, print_result
from sadd.engine import run_index
from sadd.engine.own_files import OwnFiles
from sadd.rules.language import resume_intent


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
    root = migrations.open_project()
    OwnFiles(root).put_back()
    handoff = project.find_handoff(root)
    # The task may be for anyone's skill, so whatever looks like a flag is one.
    words = re.sub(r"(?<!\S)--[A-Za-z]\S*", "", task or "")
    if task is None:
        folder = root / project.RUNS / (run_index.current_id(root) or project.run_name(""))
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
    assignments = "\n".join(f"{name}={shlex.quote(value)}" for name, value in values.items())
    print_result(as_json, values, os.fsencode(assignments))


@click.command("sanitize-cwd")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@json_option
def sanitize_cwd(path: Path, as_json: bool) -> None:
    """Print the name that Claude Code gives a folder under projects/.

    \b
    Example:
      ls ~/.claude/projects/"$(sadd sanitize-cwd)"
    """
    name = host.sanitize(path)
    print_result(as_json, {"name": name}, name)
