"""The relay's commands, for hosts where the mod does not run."""

from collections.abc import Callable

import click

from sadd.drivers import relay as relaying
from sadd.errors import SaddError
from sadd.text import printable


@click.group(hidden=True)
def relay() -> None:
    """Tell the relay what to do next."""


def _tell(instructions: Callable[[], str]) -> None:
    """An error is for the user, so the relay is told to pass it on."""
    try:
        click.echo(printable(instructions()), nl=False)
    except SaddError as error:
        click.echo(printable(relaying.report(str(error))), nl=False)


@relay.command()
def start() -> None:
    """Start or resume a run with what the user typed."""
    _tell(relaying.start)


@relay.command("next")
@click.argument("token")
def next_calls(token: str) -> None:
    """Take every result from the transcripts, and list the next calls."""
    _tell(lambda: relaying.carry_on(token))


@relay.command()
@click.argument("token")
def check(token: str) -> None:
    """Run the check that the same Bash call names."""
    try:
        click.echo(relaying.run_check(token), nl=False)
    except SaddError as error:
        click.echo(printable(str(error)))


@relay.command(context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def commit(flags: tuple[str, ...]) -> None:
    """Make the commits. Standard input is the output of `git commit --dry-run`, which shows that it was allowed."""
    from sadd.cli.commit import commit as command

    command.main(["--yes", "--after-dry-run", *flags], "sadd commit")
