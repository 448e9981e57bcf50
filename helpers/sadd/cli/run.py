"""`run` and `resume`: whole runs from a terminal or CI."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

import click

from sadd import files, flags, templates, workflows
from sadd.cli.console import Console, json_option, pass_console, print_json, read_input, run_option, text_argument
from sadd.cli.watch import Watch
from sadd.commits import records as commits
from sadd.drivers import headless
from sadd.engine.gates import Gate
from sadd.engine.requests import Ask
from sadd.errors import SaddError
from sadd.messages import _
from sadd.runs import lifecycle, view
from sadd.runs.session import EXIT_CODES, Session, State
from sadd.text import date_and_time, inline

F = TypeVar("F", bound=Callable[..., Any])


def permission_options(command: F) -> F:
    for names in (("--disallowedTools", "--disallowed-tools"), ("--allowedTools", "--allowed-tools")):
        name = names[1].strip("-").replace("-", "_")
        command = click.option(*names, name, multiple=True, metavar="RULES", help="Passed to claude.")(command)
    command = click.option("--settings", metavar="FILE", help="Passed to claude.")(command)
    return click.option("--permission-mode", metavar="MODE", help="Passed to claude.")(command)


def host_options(
    permission_mode: str | None, settings: str | None, allowed_tools: Sequence[str], disallowed_tools: Sequence[str]
) -> list[str]:
    given = [
        ("--permission-mode", permission_mode),
        ("--settings", settings),
        *(("--allowedTools", rule) for rule in allowed_tools),
        *(("--disallowedTools", rule) for rule in disallowed_tools),
    ]
    return [word for name, value in given if value for word in (name, value)]


INTERRUPTED = 130
wait_option = click.option("--wait", is_flag=True, help="At a usage limit, carry on once it resets, without asking.")


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("workflow")
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="TASK [WORKFLOW FLAGS]")
@wait_option
@permission_options
@json_option
@pass_console
def run(
    console: Console, /, workflow: str, words: tuple[str, ...], wait: bool, as_json: bool, **permissions: Any
) -> None:
    """Run a workflow to its end, through your own `claude -p`.

    A TASK of - is read from standard input. Exits 0 if the run passed, 1 if it failed, 2 for a usage or set-up
    error, 3 if it is waiting for an answer, and 4 if it passed but its commits could not be made.

    \b
    Examples:
      sadd run do-in-steps "Add a discount code" --permission-mode acceptEdits --allowedTools 'Bash(pytest *)'
      sadd run pir2 - --budget 5 --permission-mode acceptEdits < task.md
    """
    headless.require_claude()
    loose, given = flags.from_arguments(words, workflows.load(workflow).flags)
    task = (
        read_input("The task", flags.LARGEST_TASK)
        if loose == ["-"]
        else files.decode(os.fsencode(" ".join(loose)), "The task")
    )
    conversation = lifecycle.Conversation(is_in_plan_mode=permissions["permission_mode"] == "plan")
    session = lifecycle.start(workflow, task, given=given, conversation=conversation)
    _drive(console, session, host_options(**permissions), as_json, shown=0, wait=wait)


@click.command()
@click.argument("text", default="", callback=text_argument)
@click.option("--answer", callback=text_argument, help="The answer to the open question: an option, or your own words.")
@click.option("--note", default="", callback=text_argument, help="Something for every agent from now on to know.")
@click.option("--budget", metavar="USD", help="A new budget, or none.")
@click.option("--model", metavar="MODEL", help="One model for every role from now on.")
@wait_option
@permission_options
@run_option
@json_option
@pass_console
def resume(
    console: Console,
    /,
    text: str,
    answer: str | None,
    note: str,
    budget: str | None,
    model: str | None,
    wait: bool,
    run_id: str | None,
    as_json: bool,
    **permissions: Any,
) -> None:
    """Continue the latest run from where it stopped.

    TEXT answers the open question if there is one, and is otherwise a note. With --json the run is only reopened
    and its actions listed, for a driver of your own.

    \b
    Examples:
      sadd resume --permission-mode acceptEdits
      sadd resume --answer 'Provide guidance: keep amounts in whole cents'
      sadd resume --budget 10
    """
    session = Session.open(run_id)
    console.refuse_a_model_s_word(session)
    shown = len(session.read().journal.entries)
    if wait and answer is None and not text and _is_at_a_limit(session.peek()):
        answer = "wait"
    state = lifecycle.resume(session, text, answer=answer, note=note, budget=budget, model=model)
    if as_json:
        print_json({**view.view(state), "notices": view.notices(state.run, shown)})
    elif session.is_driven:
        goes_on = _("Run {run} goes on in the conversation that is driving it.").format(run=state.run.id)
        console.show("\n".join([*view.notices(state.run, shown), goes_on]))
    elif state.status == "running" and not headless.find_claude():
        reopened = _("Run {run} is open again. `claude` is not on PATH, so continue it with /sadd:resume.").format(
            run=state.run.id
        )
        console.show("\n".join([*view.notices(state.run, shown), reopened]))
    else:
        _drive(console, session, host_options(**permissions), as_json, shown, wait=wait)


def _drive(
    console: Console, session: Session, options: list[str], as_json: bool, shown: int, *, wait: bool
) -> NoReturn:
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, signal.default_int_handler)
    watch = Watch(console, shown)
    resuming = ["sadd", "resume", *["--run", session.id] * bool(session.read().home), *options]
    try:
        state = session.advance()
        while True:
            with watch:
                watch.update(state)
                state = _sit_out_limit(console, session, state)
                if state.status == "running" or commits.is_due(state):
                    state = headless.drive(session, options, watch.update)
            if wait and state.status == "waiting" and _is_at_a_limit(state):
                state = session.submit(state.questions[0].name, lambda ask: "wait")
                continue
            answered = _answer(console, session, state) if state.status == "waiting" else None
            if answered is None:
                break
            state = answered
    except (KeyboardInterrupt, click.Abort):
        session.stop(_("Interrupted."))
        console.show("\n" + _("Stopped. Continue with `{command}`.").format(command=shlex.join(resuming)), aside=True)
        sys.exit(INTERRUPTED)
    command = shlex.join([*resuming, "--answer"])
    committed = commits.outcome(state)
    if as_json:
        seen = view.view(state, prompts=False)
        print_json({**seen, "answer_with": command if state.active else None, "commit": committed and committed.brief})
    elif state.active:
        gate = Gate(state.run, state.questions[0])
        console.show(templates.render("notices/waiting.md", gate=gate, run=state.run, asked=False, command=command))
    else:
        console.show((state.summary or "") + (f"\n{committed.report}" if committed else ""))
    sys.exit(commits.NOT_COMMITTED if committed and committed.obstacle else EXIT_CODES[state.status])


def _is_at_a_limit(state: State) -> bool:
    question = next((request for request in state.requests if isinstance(request, Ask)), None)
    return bool(question and "wait" in Gate(state.run, question).options)


def _sit_out_limit(console: Console, session: Session, state: State) -> State:
    """No host is kept running meanwhile."""
    if state.held_until > time.time():
        until = date_and_time(state.held_until)
        console.show(_("Waiting for the usage limit to reset, until {until}.").format(until=until) + "\n", aside=True)
    while state.held_until > time.time():
        time.sleep(headless.POLL_SECONDS)
        state = session.peek() if session.journal.has_news() else state
    return state


def _answer(console: Console, session: Session, state: State) -> State | None:
    if not console.can_ask:
        return None
    gate = Gate(state.run, state.questions[0])
    console.show(gate.context, aside=True)
    while True:
        try:
            said = console.choose(gate.question, list(gate.options.values())) or ""
            return session.submit(gate.ask.name, lambda _: said)
        except SaddError as error:
            console.show(inline(error), aside=True)
