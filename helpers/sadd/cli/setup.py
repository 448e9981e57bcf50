"""Installing sadd, and finding out why it does not work."""

import sys

import click
from click.shell_completion import get_completion_class

from sadd import migrations, templates
from sadd.cli.console import Console, json_option, pass_console, print_json
from sadd.setup import diagnosis, installation


@click.command()
@click.option("--api", is_flag=True, help="Also ask the API for the models, and count each role's tokens.")
@json_option
@pass_console
def doctor(console: Console, api: bool, as_json: bool) -> None:
    """Check everything that sadd depends on. Exits 1 if something is wrong.

    \b
    Example:
      sadd doctor --api
    """
    findings = diagnosis.examine(migrations.open_project(), api=api)
    healthy = all(finding.level != "problem" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": findings})
    else:
        console.show(templates.render("terminal/doctor.md", findings=findings))
    may_offer = not as_json and console.can_ask and not installation.has_command()
    if may_offer and console.confirm("Put a `sadd` command in ~/.local/bin?", ["Add it", "Not now"]):
        console.show(installation.add_command())
    sys.exit(0 if healthy else 1)


@click.command()
@click.option("--command-only", is_flag=True, help="Only put the `sadd` command in ~/.local/bin.")
@json_option
@pass_console
def install(console: Console, command_only: bool, as_json: bool) -> None:
    """Install or update the plugin in your Claude Code.

    \b
    Example:
      sadd install
    """
    done = [*([] if command_only else [installation.add_plugin()]), installation.add_command()]
    console.tell(as_json, {"done": done}, "\n\n".join(done))


@click.command()
@json_option
@pass_console
def uninstall(console: Console, as_json: bool) -> None:
    """Remove the plugin and its command. Runs, rules and configuration stay.

    \b
    Example:
      sadd uninstall
    """
    done = installation.remove()
    console.tell(as_json, {"done": [done]}, done)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes sadd's commands in a shell.

    \b
    Example:
      eval "$(sadd completion bash)"
    """
    if completer := get_completion_class(shell):
        click.echo(completer(ctx.find_root().command, {}, "sadd", "_SADD_COMPLETE").source())
