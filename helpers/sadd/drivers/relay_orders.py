"""The tool calls that the relay is told to make, and the journal's record of them."""

import os
import re
import shlex
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from sadd import files, plugin, project
from sadd.drivers.outcomes import EXITED
from sadd.drivers.transcripts import Call
from sadd.engine import briefs
from sadd.engine.journal import Entry
from sadd.engine.requests import Action, Check, Launch
from sadd.engine.run import Run
from sadd.rules import shell_parts
from sadd.runs.session import State

# As the skill writes it, so that the skill's `allowed-tools` match.
LAUNCH = '"' + "".join(f"\\{it}" if it in '"$`\\' else it for it in str(plugin.LAUNCHER)) + '"'
LISTING = "relayed"
COMMIT = "commit"
LONGEST_CALL_MS = 600_000
POINTER = "Read all and do: "
_PIECE, _MOST_BYTES_IN_LINE = 5000, 40_000
_LONG_LINE = re.compile(rf"(?m)^.{{{_PIECE},}}")
_MUST_MATCH = ("subagent_type", "model", "prompt", "command", "task_id")


class Order(Struct, omit_defaults=True):
    # The action's, where it is for one.
    name: str
    tool: str
    input: dict[str, Any]
    # How many calls the relay had made by then. None of those can be this one.
    since: int = 0
    # The file that the agent is told to read.
    brief: str = ""
    brief_lines: int = 0
    # How often the relay has come back without it.
    missed: int = 0
    # The shell line that `sadd relay check` runs, once the host has allowed this call.
    script: str = ""
    # A line that runs nothing and names each part of the check. The host must have allowed it first.
    parts: str = ""

    @property
    def for_parts(self) -> "Order | None":
        return Order("", "Bash", {"command": self.parts}, self.since) if self.parts else None

    @property
    def line(self) -> str:
        return f"{self.tool} {msgspec.json.encode(self.input).decode()}"

    def call_among(self, calls: Sequence[Call]) -> Call | None:
        """The first that is as ordered, so that the relay cannot try for a better result."""
        fields = {key: _words(self.input[key]) for key in _MUST_MATCH if key in self.input}
        for call in calls[self.since :]:
            is_same = all(_words(call.input.get(key)) == words for key, words in fields.items())
            if call.tool == self.tool and is_same and not call.input.get("isolation") and not call.was_put_off:
                return call
        return None


class Listing(Struct, omit_defaults=True):
    """One output of `sadd relay`. Stored data, like the journal's other records."""

    conversation: str
    relay: str
    # Notices up to this journal entry are not this relay's to show.
    shown: int
    orders: list[Order] = []
    # The name of the question that the relay took back to the user.
    asked: str = ""


def listings(run: Run) -> list[Listing]:
    return run.journal.values(LISTING, Listing)


def last_listing(run: Run) -> tuple[Entry, Listing] | None:
    return next(reversed(run.journal.with_entries(LISTING, Listing)), None)


def _words(value: object) -> list[str]:
    # The host records a command's `\\;` as `\;`.
    return str(value).replace("\\\\;", "\\;").split()


def file_of(run: Run, action: Action) -> Path:
    """For its brief or its output. Each request of the relay's repeats every path so far, so this one is short."""
    key = zlib.crc32(f"{run.id} {action.name}".encode())
    ending = project.RAW_OUTPUT if isinstance(action, Check) else ".txt"
    inbox = project.runs_folder(run.root) / "inbox"
    inbox.mkdir(mode=0o700, exist_ok=True)
    return inbox / f"{key:08x}{ending}"


def brief_file(run: Run, action: Action, text: str) -> str:
    files.write(path := file_of(run, action), text, mode=0o600)
    return str(path)


def for_launch(run: Run, launch: Launch) -> Order:
    text = _LONG_LINE.sub(_in_pieces, briefs.brief(run, launch, None))
    offer, path = launch.offer, brief_file(run, launch, text)
    fields = {"subagent_type": offer.agent, "model": offer.model, "description": offer.label}
    pointing = {"prompt": POINTER + path, "run_in_background": False}
    return Order(launch.name, "Agent", fields | pointing, brief=path, brief_lines=text.rstrip().count("\n") + 1)


def _in_pieces(line: re.Match[str]) -> str:
    """Read turns its pages at the end of a line, so no line may be longer than a page."""
    text = line[0]
    if len(text.encode()) <= _MOST_BYTES_IN_LINE:
        return text
    return "\n".join(text[at : at + _PIECE] for at in range(0, len(text), _PIECE))


def for_check(run: Run, check: Check) -> Order:
    """The command stays in plain sight of the user's rules, and the shell reports how it exited.

    With a group anywhere in a line, no allow rule matches, and an older host overlooks deny and ask rules. So a check
    that needs a shell of its own stands in a branch that is never taken, and `sadd relay check` runs it in that call.
    """
    command, timeout = check.command.strip(), int(run.settings.check_timeout * 1000)
    files.write(path := file_of(run, check), "", mode=0o600)
    log = shlex.quote(str(path))
    if shell_parts.is_simple(command) and not check.preamble and Path.cwd() == check.cwd == run.root:
        # The host matches no rule against `$?`.
        line = f"{command} >> {log} 2>&1 && echo {EXITED} 0 || echo {EXITED} 1"
        return Order(check.name, "Bash", {"command": line, "timeout": timeout})
    line = f"{shell_parts.never_run(command)}; {LAUNCH} relay check {os.urandom(4).hex()}"
    inside = f"cd {shlex.quote(str(check.cwd))} || exit 127; {check.preamble}eval {shlex.quote(command)}"
    return Order(
        check.name,
        "Bash",
        {"command": line, "timeout": timeout},
        script=f'umask 077; exec 3>> {log}; umask {files.umask():o}; ({inside}) >&3 2>&1 3>&-; echo "{EXITED} $?"',
        parts=shell_parts.of_parts(command),
    )


def commit_line(state: State, flags: Sequence[str] = ()) -> str:
    """The host runs no part of a line unless the user's rules and hooks allow all of it, `git commit` included."""
    dry_run = shlex.join(["git", "commit", "-m", state.run.id, "--dry-run", "--porcelain", "--branch"])
    return f"{dry_run} | {LAUNCH} relay commit {shlex.join(['--run', state.run.id, *flags])}"


def for_commits(state: State) -> Order:
    return Order(COMMIT, "Bash", {"command": commit_line(state), "timeout": LONGEST_CALL_MS})


def for_stopping(task: str) -> Order:
    return Order("", "TaskStop", {"task_id": task})


def for_coming_back(token: str) -> Order:
    """The command finds its own call in the transcripts by `token`."""
    return Order("", "Bash", {"command": f"{LAUNCH} relay next {token}", "timeout": LONGEST_CALL_MS})
