"""`versions`: every state of a file that a run has seen, so that whatever was overwritten can be had back."""

import os
from pathlib import Path

import click

from sadd import messages, templates
from sadd.cli.console import Console, json_option, pass_console, print_json, run_option
from sadd.commits.records import attempts
from sadd.engine.authorship import Authored
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.files import name_of
from sadd.messages import _
from sadd.runs.session import Session
from sadd.snapshots.objects import FINGERPRINT
from sadd.text import code


@click.command()
@click.argument("path")
@click.argument("number", type=click.IntRange(1), required=False)
@run_option
@json_option
@pass_console
def versions(console: Console, path: str, number: int | None, run_id: str | None, as_json: bool) -> None:
    """List the versions of a file that the run has seen, or print one.

    \b
    Examples:
      sadd versions cart.py
      sadd versions cart.py 2 > cart.mine.py
    """
    run = Session.open(run_id).read()
    name = name_of(os.fsencode(os.path.relpath(Path.cwd() / path, run.root)))
    with messages.speaking(messages.ENGLISH if as_json else messages.current()):
        found = _versions(run, name)
    if not found or (number or 0) > len(found):
        said = _("Run {run} has {count} versions of {name}.") if found else _("Run {run} has no versions of {name}.")
        raise SaddError(said.format(run=run.id, count=len(found), name=code(name)))
    if number:
        (content,) = run.tree.store.objects.contents([found[number - 1][0]])
        if content.startswith(FINGERPRINT):
            raise SaddError(
                _("That version of {name} was unreadable or too large, so there is no copy of it.").format(
                    name=code(name)
                )
            )
        click.echo(content, nl=False)
    elif as_json:
        print_json({"path": name, "versions": [{"number": n, "from": row[1]} for n, row in enumerate(found, 1)]})
    else:
        console.show(templates.render("terminal/versions.md", path=path, sources=[row[1] for row in found]))


def _versions(run: Run, path: str) -> list[tuple[str, str]]:
    """Rows of entry and where it came from, oldest first."""
    moments = run.tree.moments
    history = [it for it in run.so_far.history if it.path == path]
    first = run.tree.store.objects.entries(moments[0].tree, [path]).get(path, "") if moments else ""
    rows = [(history[0].change.old if history else first, _("before the run"))]
    rows += [(it.change.new, _author(it)) for it in history]
    reversals = {"undo": _("before the undo"), "restore": _("before the restore"), "redo": _("before the redo")}
    for control in run.ledger.controls:
        if control.action in reversals:
            rows += [(it.new, reversals[control.action]) for it in control.changes if it.path == path]
    for change in (it for attempt in attempts(run) for it in attempt.disturbed if it.path == path):
        rows += [(change.old, _("before the commit hooks")), (change.new, _("after the commit hooks"))]
    sources: dict[str, str] = {}
    for entry, source in rows:
        sources.setdefault(entry, source)
    return [(entry, source) for entry, source in sources.items() if entry]


def _author(change: Authored) -> str:
    return _("you") if change.is_the_user_s else _(" and ").join(change.authors) or _("you or the run")
