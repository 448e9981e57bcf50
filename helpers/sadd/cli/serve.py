"""`sadd serve`: what the mod starts for each slash command. Its first line says what the user typed."""

import shlex
import signal
from collections.abc import Sequence
from contextlib import suppress

import click
import msgspec
from msgspec import Struct

from sadd import migrations, workflows
from sadd.cli.console import Console
from sadd.commits.records import is_due
from sadd.drivers.mod import ModDriver
from sadd.drivers.pipe import HostGoneError, Pipe
from sadd.drivers.tools import Installed, agents_with_tools
from sadd.engine import run_index
from sadd.errors import SaddError
from sadd.messages import _
from sadd.runs import lifecycle, steering
from sadd.runs.session import speak_as_latest
from sadd.text import inline, printable

_QUICK = ("status", "stop", "undo", "apply", "commit", "report", "runs", "doctor")
# The conversation is told what came of these, since they outdate what it was left after the run.
_CHANGING = ("undo", "apply", "commit")
# The second is the conversation's model passing on what the user said.
_NOTES = ("tell", "pass-on")


class Hello(Struct, rename={"interactive": "isInteractive"}):
    command: str
    args: str
    interactive: bool
    # Pairs of speaker and text.
    conversation: list[tuple[str, str]]
    agents: list[str]
    # The label and id of each of our agents that is still running, after the mod was reloaded.
    running: dict[str, str]
    installed: Installed = Installed()
    session: str = ""
    # The permission mode.
    mode: str = ""
    # The ids of the runs that the conversation has driven.
    driven: list[str] = []


class ConversationConsole(Console):
    def __init__(self, pipe: Pipe, interactive: bool) -> None:
        self._pipe, self._interactive = pipe, interactive
        self.pipe, self.last_shown = pipe, ""

    @property
    def is_watched(self) -> bool:
        return True

    @property
    def can_ask(self) -> bool:
        return self._interactive

    def show(self, markdown: str, *, aside: bool = False) -> None:
        self.last_shown = printable(markdown)
        self._pipe.send("show", text=self.last_shown)

    def choose(self, question: str, options: Sequence[str]) -> str | None:
        return self._pipe.call("ask", question=question, options=options).get("answer")


@click.command(hidden=True)
@click.pass_context
def serve(ctx: click.Context) -> None:
    """Talk to the mod over standard input and output."""
    pipe = Pipe()
    for name in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(name, lambda *_: pipe.hang_up())
    with suppress(HostGoneError):
        hello = msgspec.convert(pipe.receive(), Hello)
        console = ConversationConsole(pipe, hello.interactive)
        run_index.prefer(hello.driven)
        try:
            if hello.command in _NOTES:
                console.show(steering.tell_as_typed(hello.args, is_relayed=hello.command == "pass-on"))
                code = 0
            else:
                code = _quick(ctx, hello, console) if hello.command in _QUICK else _drive(pipe, hello)
            if hello.command in _CHANGING:
                pipe.send("show", text="", note=f"/sadd:{hello.command} said: {console.last_shown[:600]}")
        except (SaddError, OSError, click.ClickException) as error:
            message = error.format_message() if isinstance(error, click.ClickException) else str(error)
            pipe.send("show", text=inline(message), note=f"/{hello.command} did not run: {message[:500]}")
            code = 2
        pipe.send("exit", code=code)


def _quick(ctx: click.Context, hello: Hello, console: Console) -> int:
    try:
        words = shlex.split(hello.args)
    except ValueError as error:
        speak_as_latest(migrations.open_project())
        raise SaddError(_("The arguments cannot be read: {error}.").format(error=error)) from None
    if "--json" in words or "--help" in words or "-h" in words:
        speak_as_latest(migrations.open_project())
        raise SaddError(
            _("That option is for a terminal: `sadd {command} {args}`.").format(command=hello.command, args=hello.args)
        )
    try:
        ctx.find_root().command.main([hello.command, *words], "sadd", standalone_mode=False, obj=console)
    except SystemExit as ended:
        return int(ended.code or 0)
    return 0


def _drive(pipe: Pipe, hello: Hello) -> int:
    if hello.command in workflows.COMMANDS:
        conversation = lifecycle.Conversation.of(
            hello.session, hello.conversation, is_in_plan_mode=hello.mode == "plan"
        )
        session, shown = lifecycle.start(hello.command, hello.args, conversation=conversation), 0
        if hello.interactive:
            pipe.send("show", text=_("Starting. Your conversation stays free."))
    else:
        session, shown = lifecycle.resume_as_typed(hello.args, adopting=bool(hello.running))
    lifecycle.offer_specialists(session, hello.agents)
    if equipped := agents_with_tools(hello.installed, session.ledger.start.task, session.ledger.start.settings):
        pipe.call("equip", agents=equipped)
    code = ModDriver(pipe, session, hello.interactive, shown).drive(hello.running)
    if code or not is_due(session.peek()):
        return code
    from sadd.cli.commit import commit_after_run

    return commit_after_run(ConversationConsole(pipe, hello.interactive), session)
