"""Driving a run without the mod: the conversation's model relays what this prints, and text travels as files."""

import os
import re
import shlex
import zlib
from collections.abc import Sequence
from pathlib import Path

from sadd import files, plugin, project, templates
from sadd.commits.records import is_due
from sadd.drivers.outcomes import host_limit
from sadd.engine.records import Failure, Reply
from sadd.engine.requests import Action, Check, Launch
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.messages import _
from sadd.rules.standing import CheckResult, CheckStatus
from sadd.runs import view
from sadd.runs.session import Session, State

# As the skill writes it, so that the skill's `allowed-tools` match.
LAUNCH = '"' + "".join(f"\\{it}" if it in '"$`\\' else it for it in str(plugin.LAUNCHER)) + '"'
# What the relay saves in place of a reply.
_FAILURES: dict[str, Failure] = {"AGENT_DENIED": "denied", "AGENT_FAILED": "error"}


def inbox(root: Path) -> Path:
    return project.runs_folder(root) / "inbox"


def new_task_file(root: Path) -> Path:
    inbox(root).mkdir(exist_ok=True)
    return inbox(root) / f"task-{os.urandom(4).hex()}.txt"


def take_task(root: Path, name: str) -> str:
    path = inbox(root) / Path(name).name
    if not path.is_file():
        raise SaddError(f"{path} does not exist. Save the text there with the Write tool, then run this again.")
    return files.read_text(path)


def refuse_what_needs_the_mod(session: Session) -> None:
    """A limit that cannot be kept must not pass for one that is."""
    if session.read().home:
        session.stop(_("Its agents cannot be kept to the worktree."))
        raise SaddError(_("Without the mod, agents cannot be kept to a worktree. Start again without `--worktree`."))
    if session.read().ledger.budget is not None:
        session.stop(_("The budget cannot be kept."))
        raise SaddError(
            _(
                "Without the mod the host gives no cost figures, so the budget cannot be kept, and the run is "
                "stopped. To go on with no limit: /sadd:resume --budget none"
            )
        )


def _reply_file(session: Session, action: Action) -> Path:
    """No two launches of one ticket share a name, and no linter takes the file for its own."""
    name = f"{action.ticket.replace('/', '.')}.{zlib.crc32(action.name.encode()):08x}.txt"
    return inbox(session.root) / session.id / name


def collect(session: Session) -> list[str]:
    """Submit every reply and answer that has been saved. Return the reasons for any that were refused."""
    refused = []
    for action in session.advance().actions:
        path = _reply_file(session, action)
        if path.is_file() and not isinstance(action, Check):
            try:
                text = files.read_text(path)
                result = _as_reply(text) if isinstance(action, Launch) else text
                session.submit(action.name, lambda _: result)
            except SaddError as error:
                refused.append(str(error))
            path.unlink()
    return refused


def _as_reply(text: str) -> Reply:
    word, _, reason = text.partition(":")
    return Reply(reason.strip(), failure=_FAILURES[word]) if word in _FAILURES else Reply(text)


def instructions(session: Session, refused: list[str]) -> str:
    """What the relay must do next. Listings are recorded, so that a background agent is not launched twice."""
    with session.journal.transaction():
        state, journal = session.advance(), session.journal
        listings = journal.of_kind("listed")
        notices = view.notices(state.run, listings[-1].number if listings else 0)
        resumed = state.run.ledger.last_resume
        listed = {name for entry in listings if entry.number > resumed for name in journal.read(entry.name, list[str])}
        journal.append("listed", "", [action.name for action in state.actions if action.name not in listed])
    actions = [{**_describe(session, state, action), "listed": action.name in listed} for action in state.actions]
    line = commit_line(state) if is_due(state) else ""
    return templates.render(
        "relay/next.md", state=state, actions=actions, notices=notices, refused=refused, launch=LAUNCH, line=line
    )


def commit_line(state: State, flags: Sequence[str] = ()) -> str:
    """The host runs no part of a line unless the user's rules and hooks allow all of it, `git commit` included."""
    dry_run = shlex.join(["git", "commit", "-m", state.run.id, "--dry-run", "--porcelain", "--branch"])
    return f"{dry_run} | {LAUNCH} relay commit {shlex.join(['--run', state.run.id, *flags])}"


def _describe(session: Session, state: State, action: Action) -> dict[str, object]:
    described = view.describe(state.run, action)
    reply = _reply_file(session, action)
    reply.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(action, Launch) and "Read" in action.role.agent.tools:
        brief = session.folder / "briefs" / f"{reply.stem}.md"
        files.write(brief, described["prompt"])
        described["prompt"] = f"Read all of your brief, then do as it says: {brief}"
    if isinstance(action, Check):
        described["line"] = _recording(action, state.run, reply)
    return {**described, "reply": reply}


def _recording(check: Check, run: Run, output: Path) -> str:
    """The command stays in plain sight of the user's rules, and the shell, not the model, reports how it exited."""
    command = check.script
    if Path.cwd() != check.cwd:
        command = f"cd {shlex.quote(str(check.cwd))} || exit 127; {command}"
    record, log = f"{LAUNCH} relay record {check.ticket} --run {run.id}", shlex.quote(str(output))
    # The host matches no rule against a group or against `$?`, so a simple command gets neither.
    if re.fullmatch(r"(?!cd )[^;&|#\n]+", command):
        return f"{command} > {log} 2>&1 && {record} passed || {record} failed"
    return f"({command}\n) > {log} 2>&1 && {record} passed || {record} failed"


def record(session: Session, ticket: str, status: CheckStatus) -> None:
    def result(action: Action) -> CheckResult:
        path = _reply_file(session, action)
        # The redirection makes this file, so without it the command never started.
        if status in ("passed", "failed") and not path.exists():
            raise SaddError(f"{ticket} has not been run. Run its line exactly as it was printed.")
        most = int(os.environ.get("BASH_MAX_TIMEOUT_MS") or 600_000) / 1000
        is_cut_by_host = status == "timed out" and most < session.ledger.start.settings.check_timeout
        limit = host_limit(most) if is_cut_by_host else ""
        return CheckResult(
            status, 0 if status == "passed" else None, log=str(path) if path.exists() else "", limit=limit
        )

    session.submit(ticket, result)
