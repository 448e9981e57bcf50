"""Live progress for `sadd run`: a step list on a terminal, and a line for each event anywhere else."""

import sys
import time
from typing import TYPE_CHECKING

import click

from sadd.cli.console import Console
from sadd.engine.records import Checked, Judgement, Offer
from sadd.messages import _
from sadd.runs import view
from sadd.runs.session import State
from sadd.terms import term
from sadd.text import dollars, fit

if TYPE_CHECKING:
    from rich.live import Live

_MARKS = {
    "todo": ("○", "dim"),
    "active": ("●", "yellow"),
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "skipped": ("-", "dim"),
}


class Watch:
    """`shown` is the last journal entry that the user has already seen."""

    def __init__(self, console: Console, shown: int) -> None:
        self._console, self._shown = console, shown
        self._live: Live | None = None

    def __enter__(self) -> None:
        if sys.stderr.isatty():
            import rich.console
            import rich.live

            self._live = rich.live.Live(console=rich.console.Console(stderr=True), transient=True, auto_refresh=False)
            self._live.start()

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def update(self, state: State) -> None:
        journal = state.run.journal
        news, self._shown = journal.entries[self._shown :], len(journal.entries)
        for entry in news:
            if entry.kind == "notice":
                self._console.show(journal.read(entry.name, str) + "\n", aside=True)
            elif not self._live and (event := _event(state, entry.kind, entry.name)):
                click.echo(f"{time.strftime('%H:%M:%S', time.localtime(entry.at))} {fit(event, 200)}", err=True)
        if self._live:
            from rich.text import Text

            minutes, seconds = divmod(int(time.time() - journal.entries[0].at), 60)
            board = Text(
                f"/{state.run.start.workflow} · {minutes}:{seconds:02} · {dollars(state.run.ledger.spent)}", "bold"
            )
            for row in view.aligned(view.progress(state)):
                mark, style = _MARKS[row.state]
                board.append_text(
                    Text.assemble("\n ", (mark, style), (f" {row.label}  ", "not bold"), (row.detail, "dim"))
                )
            self._live.update(board, refresh=True)


def _event(state: State, kind: str, name: str) -> str:
    journal = state.run.journal
    if kind == "offer":
        offer = journal.read(name, Offer)
        return f"{offer.label} ({offer.model})"
    if kind == "checked":
        check = journal.read(name, Checked)
        return _("Check {command}: {standing}").format(command=check.command, standing=term(check.standing))
    if kind == "judgement":
        said = journal.read(name, Judgement)
        return f"{term(said.subject)}: {said.label}"
    return ""
