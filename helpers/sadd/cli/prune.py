"""`prune`: deleting old runs, and worktrees that are finished with."""

import click

from sadd import migrations
from sadd.cli.console import Console, json_option, pass_console
from sadd.engine import run_index
from sadd.messages import _, ngettext
from sadd.runs import receipt, worktrees
from sadd.runs.session import Session, speak_as_latest
from sadd.text import codes


@click.command()
@click.option("--keep", type=click.IntRange(0), default=10, show_default=True, help="How many of the latest to keep.")
@click.option("--dry-run", is_flag=True, help="Only list what would go.")
@json_option
@pass_console
def prune(console: Console, keep: int, dry_run: bool, as_json: bool) -> None:
    """Delete old runs, with their receipts and snapshots.

    The current run stays until it has ended. Finished handoffs are kept, since they may hold your notes. A
    worktree goes as soon as its work has been applied, committed or undone, and never before.

    \b
    Example:
      sadd prune --keep 3
    """
    root = migrations.open_project()
    speak_as_latest(root)
    gone, kept = worktrees.prune(root, _description, dry_run=dry_run)
    names = sorted(gone + run_index.prune(root, keep, dry_run=dry_run))
    if dry_run:
        said = ngettext("Would delete {count} run: {runs}.", "Would delete {count} runs: {runs}.", len(names))
    else:
        said = ngettext("Deleted {count} run: {runs}.", "Deleted {count} runs: {runs}.", len(names))
    said = said.format(count=len(names), runs=codes(names))
    if gone and not dry_run:
        said += " " + _("The worktrees' pull request descriptions and handoffs are kept in `.ai-pir-runs/`.")
    if kept:
        staying = _("These worktrees stay, as they are unfinished or hold files that are nowhere else: {runs}.")
        said += " " + staying.format(runs=codes(kept))
    console.tell(as_json, {"pruned": names, "worktrees_kept": kept, "dry_run": dry_run}, said)


def _description(session: Session) -> str:
    from sadd.commits.pull_request import describe

    return describe(session.peek().job, receipt.build(session.read())).body
