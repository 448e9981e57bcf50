"""`sadd tell`: a note for the run's agents."""

import os
from typing import BinaryIO

import click

from sadd import files, migrations
from sadd.cli.console import Console, json_option, pass_console, read_limited, run_option
from sadd.messages import _
from sadd.runs import steering
from sadd.runs.session import Session, speak_as_latest


@click.command()
@click.argument("words", nargs=-1, metavar="TEXT")
@click.option("--file", type=click.File("rb"), help="Read the note from a file, or with - from standard input.")
@run_option
@json_option
@pass_console
def tell(console: Console, words: tuple[str, ...], file: BinaryIO | None, run_id: str | None, as_json: bool) -> None:
    """Give a note to the agents at work, and to all later ones.

    It counts as part of the task, so the open work is judged with it. It never answers a question.

    \b
    Example:
      sadd tell "Keep amounts in whole cents"
    """
    speak_as_latest(migrations.open_project())
    typed = files.decode(os.fsencode(" ".join(words)), _("The note"))
    text = f"{typed}\n{read_limited(file, _('The note'), steering.LARGEST_NOTE)}" if file else typed
    named, text = steering.addressed(text)
    session = Session.open(run_id or named)
    said = steering.tell(session, text)
    console.tell(as_json, {"run": session.id, "notes": session.ledger.notes}, said)
