"""Where a command's output and questions go: a terminal, a pipe or, from a slash command, the conversation."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, BinaryIO

import click
import msgspec

from sadd import files
from sadd.errors import SaddError
from sadd.messages import _
from sadd.text import line, printable, size

if TYPE_CHECKING:
    from sadd.drivers.pipe import Pipe
    from sadd.runs.session import Session

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
run_option = click.option("--run", "run_id", metavar="ID", help="A run other than the latest.")


class Console:
    # To the mod, for a slash command.
    pipe: "Pipe | None" = None

    @property
    def is_watched(self) -> bool:
        """Whether a person reads the output, so that a path serves better than a page of HTML."""
        return sys.stdout.isatty()

    @property
    def can_ask(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty()

    @property
    def is_a_model(self) -> bool:
        """Whether a model has run this through Claude Code's Bash tool."""
        return "CLAUDE_CODE_SESSION_ID" in os.environ and not self.pipe and not self.can_ask

    def refuse_a_model_s_word(self, session: "Session") -> None:
        """For a command that takes a result or an answer."""
        if self.is_a_model:
            from sadd.drivers import relay

            relay.refuse_a_model_s_word(session, os.environ["CLAUDE_CODE_SESSION_ID"])

    def show(self, markdown: str, *, aside: bool = False) -> None:
        """An aside goes to standard error."""
        stream = sys.stderr if aside else sys.stdout
        if not stream.isatty():
            click.echo(printable(markdown).rstrip("\n"), err=aside)
            return
        import rich.console

        from sadd.cli.rich_markdown import TerminalMarkdown

        rich.console.Console(file=stream).print(TerminalMarkdown(printable(markdown)))

    def tell(self, as_json: bool, data: object, markdown: str) -> None:
        if as_json:
            print_json(data)
        else:
            self.show(markdown)

    def choose(self, question: str, options: Sequence[str]) -> str | None:
        """An option, or the user's own words. None if they dismiss the question."""
        menu = "".join(f"  {chr(ord('A') + position)}) {option}\n" for position, option in enumerate(options))
        said: str = click.prompt(f"\n{question}\n{menu}" + _("Answer"), err=True).strip()
        return dict(zip("ABCDEFGHI", options, strict=False)).get(said.upper(), said)

    def confirm(self, question: str, options: Sequence[str]) -> str | None:
        """The option that the user means, or None for the last, which cancels. Any other words are asked about."""
        from sadd.rules.answers import confirmed

        said = self.choose(question, options)
        while said and not confirmed(said, options):
            asking = _("You typed “{said}”. Which did you mean?").format(said=line(said, 200))
            said = self.choose(f"{asking} {question}", options)
        meant = confirmed(said, options) if said else options[-1]
        return None if meant == options[-1] else meant


pass_console = click.make_pass_decorator(Console, ensure=True)


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def print_result(as_json: bool, data: object, plain: str | bytes) -> None:
    """For output that a script reads, which no terminal may restyle."""
    click.echo(msgspec.json.encode(data) if as_json else plain)


def read_input(name: str, limit: int) -> str:
    """`name` can begin a sentence, as "The task" does."""
    if sys.stdin.isatty():
        click.echo(_("Type {name}, then press Ctrl+D.").format(name=name.lower()), err=True)
    return read_limited(sys.stdin.buffer, name, limit)


def read_limited(stream: BinaryIO, name: str, limit: int) -> str:
    """Refused as soon as it is over `limit` bytes."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise SaddError(
            _("{name} is over the limit of {limit}. Nothing was recorded.").format(name=name, limit=size(limit))
        )
    return files.decode(data, name)


def text_argument(ctx: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    return value and files.decode(os.fsencode(value), f"The {parameter.name}")
