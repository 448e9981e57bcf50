"""The commands in the skills' bash blocks, for hosts where the mod does not run."""

import os
from typing import get_args

import click

from sadd import migrations, templates, workflows
from sadd.cli.console import run_option
from sadd.drivers import relay as relaying
from sadd.rules.standing import CheckStatus
from sadd.runs import lifecycle
from sadd.runs.session import Session

_COMMANDS = click.Choice([*workflows.COMMANDS, "resume"])


@click.group(hidden=True)
def relay() -> None:
    """Tell the conversation's model what to do next."""


@relay.command()
@click.argument("command", type=_COMMANDS)
def begin(command: str) -> None:
    """Say where to save what the user typed."""
    path = relaying.new_task_file(migrations.open_project())
    click.echo(templates.render("relay/begin.md", command=command, path=path, launch=relaying.LAUNCH))


@relay.command()
@click.argument("command", type=_COMMANDS)
@click.argument("name")
def start(command: str, name: str) -> None:
    """Start or resume a run with the text that was saved."""
    typed = relaying.take_task(migrations.open_project(), name)
    if command == "resume":
        session = lifecycle.resume_as_typed(typed)[0]
    else:
        conversation = lifecycle.Conversation(os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
        session = lifecycle.start(command, typed, conversation=conversation)
    relaying.refuse_what_needs_the_mod(session)
    click.echo(relaying.instructions(session, []))


@relay.command()
@run_option
def submit(run_id: str | None) -> None:
    """Take every saved reply, and list what is open."""
    session = Session.open(run_id)
    click.echo(relaying.instructions(session, relaying.collect(session)))


@relay.command(context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def commit(flags: tuple[str, ...]) -> None:
    """Make the commits. Standard input is the output of `git commit --dry-run`, which shows that it was allowed."""
    from sadd.cli.commit import commit as command

    command.main(["--yes", "--after-dry-run", *flags], "sadd commit")


@relay.command()
@click.argument("ticket")
@click.argument("status", type=click.Choice(get_args(CheckStatus)))
@run_option
def record(ticket: str, status: CheckStatus, run_id: str | None) -> None:
    """Record how a check ended."""
    relaying.record(Session.open(run_id), ticket, status)
    click.echo(f"Recorded: {status}.")
