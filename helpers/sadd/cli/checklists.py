"""What `sadd handoff` and `sadd next-steps` share."""

from pathlib import Path

import click

from sadd.cli.console import print_json
from sadd.text import printable
from sadd.workspace.checklist import Checklist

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
        click.echo(f"{checklist.path}: {left} open, {len(boxes) - left} done")
    return left
