"""The `sadd` command, and the one place where expected errors become messages."""

import atexit
import gc
import sys
from importlib import import_module

import click
import msgspec

from sadd import plugin
from sadd.errors import SaddError
from sadd.text import printable

# Each command's module is imported only when it runs.
_COMMANDS = {
    "run": ("run", "resume"),
    "status": ("status", "stop", "undo", "report", "runs"),
    "prune": ("prune",),
    "apply": ("apply",),
    "commit": ("commit",),
    "tell": ("tell",),
    "versions": ("versions",),
    "protocol": ("start", "next", "submit"),
    "paths": ("paths", "sanitize-cwd"),
    "verify": ("snapshot", "verify"),
    "notes": ("handoff", "next-steps"),
    "setup": ("doctor", "install", "uninstall", "completion"),
    "evaluation": ("eval",),
    "serve": ("serve",),
    "relay": ("relay",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _COMMANDS.items():
            if cmd_name in names:
                members = vars(import_module(f"{__name__}.{module}")).values()
                return next(it for it in members if isinstance(it, click.Command) and it.name == cmd_name)
        return None


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(f"sadd {plugin.version()}")
        ctx.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_print_version, help="Show the version."
)
def sadd() -> None:
    """Subagent workflows for Claude Code, orchestrated by code.

    \b
    Examples:
      sadd run do-in-steps "Add a discount code" --permission-mode acceptEdits
      sadd status
      sadd report --html
      sadd undo --step 2
    """


def main() -> None:
    # A command is short, and most of what it allocates is modules. Collecting those, above all at exit, is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        sadd(prog_name="sadd")
    except (SaddError, OSError) as error:
        message = printable(str(error)).encode(errors="replace").decode()
        if "--json" in sys.argv:
            click.echo(msgspec.json.encode({"error": message}))
        click.echo(f"sadd: {message}", err=True)
        sys.exit(2)
    except Exception:
        # Python's own exit code, 1, would read as a failed run or a false claim.
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
