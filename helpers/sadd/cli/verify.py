"""`snapshot` and `verify`: the completion check, for other people's skills to call from bash blocks."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from sadd import migrations, templates
from sadd.cli.console import json_option, print_json, print_result, read_limited
from sadd.errors import SaddError
from sadd.replies import claims
from sadd.replies.pir2 import Implementation
from sadd.replies.sections import Document
from sadd.replies.shapes import LARGEST_REPLY, titles
from sadd.replies.steps import Handoff
from sadd.snapshots.claims import Claim
from sadd.snapshots.completion import check_claims
from sadd.snapshots.store import Store


@click.command()
@json_option
def snapshot(as_json: bool) -> None:
    """Record the working tree, and print the snapshot's id.

    \b
    Example:
      BASELINE=$(sadd snapshot)
    """
    taken = Store(migrations.open_project()).take()
    print_result(as_json, {"id": taken.id, "fingerprinted": taken.fingerprinted}, taken.id)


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
    store = Store(migrations.open_project())
    baseline = store.load(since.strip())
    # The tree is looked at only once the reports are whole: a pipe's writer may still be at work on it.
    texts = [(report.name, read_limited(report, report.name, LARGEST_REPLY)) for report in reports]
    with ThreadPoolExecutor() as pool:
        looking = pool.submit(store.changes_since, baseline)
        claims, no_op = _claims_of(texts)
    # A report saved in the project after the snapshot is not part of the work.
    saved = {os.path.relpath(os.path.realpath(report.name), store.root) for report in reports}
    changes = [change for change in looking.result() if change.old or change.path not in saved]
    completion = check_claims(store, baseline, changes, claims, cwd=Path.cwd(), no_op=no_op)
    if as_json:
        print_json({**msgspec.structs.asdict(completion), "changed": [change.path for change in changes]})
    else:
        click.echo(templates.render("notes/completion.md", completion=completion), nl=False)
    sys.exit(1 if completion.result == "PHANTOM_CLAIM" else 0)


def _claims_of(reports: Sequence[tuple[str, str]]) -> tuple[list[Claim], bool]:
    """All their claims, and whether any of them justifies doing nothing."""
    # Loaded while git is at work, and never for `snapshot`.

    claims, no_op = [], False
    for name, text in reports:
        claimed, justified = read_report(text)
        if claimed is None:
            raise SaddError(f"{name} has no `### Changed files` section, so it claims nothing to check.")
        claims += claimed
        no_op |= justified
    return claims, no_op


def read_report(text: str) -> tuple[list[Claim] | None, bool]:
    """Its claims (None without the section), and whether it justifies doing nothing."""
    document = Document(text, titles(Handoff) + titles(Implementation), [claims.NO_OP.key])
    part = document.section(claims.TITLES)
    return claims.read_claims(part) if part else None, bool(claims.reason(document.marked(claims.NO_OP.key)))
