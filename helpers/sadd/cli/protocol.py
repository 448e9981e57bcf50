"""`start`, `next` and `submit`: the engine, for anything that wants to be a driver."""

import shutil
import sys
from tempfile import TemporaryDirectory

import click

from sadd import flags, templates
from sadd.cli.console import Console, json_option, pass_console, print_json, read_input, run_option
from sadd.engine.records import Failure, Reply, Usage
from sadd.engine.requests import Action, Check, Launch
from sadd.errors import SaddError
from sadd.messages import _
from sadd.replies.shapes import LARGEST_REPLY
from sadd.rules.standing import CheckResult
from sadd.runs import lifecycle, view
from sadd.runs.session import Session, State


def _print(console: Console, state: State, as_json: bool) -> None:
    if as_json:
        print_json(view.view(state))
    else:
        console.show(templates.render("terminal/actions.md", view=view.view(state)))


@click.command()
@click.argument("workflow")
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="A specialist that you can launch. Repeatable.")
@json_option
@pass_console
def start(console: Console, workflow: str, agents: tuple[str, ...], as_json: bool) -> None:
    """Start a run, and list its first actions.

    Standard input is what would follow the slash command, flags included.

    \b
    Example:
      echo '--strict Add a discount code' | sadd start do-in-steps --json
    """
    session = lifecycle.start(workflow, read_input("The task", flags.LARGEST_TASK))
    lifecycle.offer_specialists(session, agents)
    _print(console, session.advance(), as_json)


@click.command("next")
@run_option
@json_option
@pass_console
def next_actions(console: Console, run_id: str | None, as_json: bool) -> None:
    """List every open action. Safe to repeat.

    \b
    Example:
      sadd next --json | jq '.actions[].ticket'
    """
    _print(console, Session.open(run_id).advance(), as_json)


@click.command()
@click.argument("ticket")
@click.option("--exit-code", type=int, help="For a check: how its command exited.")
@click.option("--denied", is_flag=True, help="The check or the agent was not allowed to run.")
@click.option("--timed-out", is_flag=True, help="The check did not end in time.")
@click.option("--failed", type=click.Choice(["error", "limit", "login", "killed"]), help="Why the agent gave no reply.")
@click.option("--warning", default="", help="The host's safety warning on this reply.")
@click.option("--cost", type=click.FloatRange(0, 1e6), help="What the agent cost, in dollars.")
@click.option("--tokens", type=click.IntRange(0, 10**12), default=0, help="How many tokens it used.")
@run_option
@json_option
@pass_console
def submit(
    console: Console,
    ticket: str,
    exit_code: int | None,
    denied: bool,
    timed_out: bool,
    failed: Failure | None,
    warning: str,
    cost: float | None,
    tokens: int,
    run_id: str | None,
    as_json: bool,
) -> None:
    """Give an action's result on standard input.

    That is an agent's final message, a check's output, or the user's answer.

    \b
    Examples:
      sadd submit step-1/judge-1 < reply.md
      pytest -q > out.txt 2>&1; sadd submit step-1/check-1 --exit-code $? < out.txt
      echo 'Skip step' | sadd submit step-2/escalation-1
    """
    session = Session.open(run_id)
    console.refuse_a_model_s_word(session)
    is_check = exit_code is not None or timed_out
    text, log = "" if is_check else read_input(_("The reply"), LARGEST_REPLY), ""
    if is_check:
        scratch = click.get_current_context().with_resource(TemporaryDirectory(dir=session.private))
        with open(log := f"{scratch}/output", "wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)

    def result(action: Action) -> Reply | CheckResult | str:
        if isinstance(action, Check):
            if denied or timed_out:
                return CheckResult("denied" if denied else "timed out", output=text, log=log)
            if exit_code is None:
                raise SaddError(
                    _("{ticket} is a check. Say how it ended, with --exit-code N, --denied or --timed-out.").format(
                        ticket=ticket
                    )
                )
            return CheckResult("failed" if exit_code else "passed", exit_code, log=log)
        if isinstance(action, Launch):
            return Reply(text, failure="denied" if denied else failed or "", warning=warning, usage=Usage(tokens, cost))
        return text

    _print(console, session.submit(ticket, result), as_json)
