"""Driving a run from a terminal or CI, through the user's own `claude -p`."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from sadd import plugin
from sadd.engine.records import Reply
from sadd.errors import SaddError
from sadd.messages import _
from sadd.runs.session import Session, State

POLL_SECONDS = 0.1
GRACE_SECONDS = 5


def find_claude() -> str | None:
    return shutil.which(os.environ.get("SADD_CLAUDE") or "claude")


def require_claude() -> str:
    if claude := find_claude():
        return claude
    raise SaddError(_("Claude Code's `claude` command is not on PATH. Install it, or set SADD_CLAUDE to its path."))


def drive(session: Session, options: Sequence[str], watch: Callable[[State], None]) -> State:
    """Run the host until the run ends or waits for an answer. `options` go to it as they are."""
    command = [require_claude(), "-p", "--output-format", "json", "--plugin-dir", str(plugin.ROOT), *options]
    # With the host's default, a bad key is retried for three minutes.
    env = {"CLAUDE_CODE_MAX_RETRIES": "4", **os.environ, "SADD_PYTHON": sys.executable}
    state = session.advance()
    # The user's settings and trust belong to their own tree.
    folder = (state.run.home or state.run.root) / state.run.start.cwd
    known = len(session.journal.entries)
    with tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as prompt:
        prompt.write(f"/sadd:resume --attach --run {session.id}".encode())
        prompt.seek(0)
        host = subprocess.Popen(
            command, cwd=folder, env=env, stdin=prompt, stdout=said, stderr=said, start_new_session=True
        )
        try:
            while host.poll() is None:
                watch(state)
                time.sleep(POLL_SECONDS)
                state = session.peek() if session.journal.has_news() else state
        except BaseException:
            session.stop(_("Interrupted."))
            raise
        finally:
            _end(host)
        said.seek(0)
        output = said.read().decode(errors="replace")
    state = session.peek()
    watch(state)
    calls = state.run.ledger.calls
    last = calls[-1].reply if calls and len(session.journal.entries) > known else Reply()
    if state.status == "running" or last.failure == "login":
        session.stop(_("Claude Code could not go on."))
        reason = last.text if last.failure and last.text else _reason(output)
        raise SaddError(
            _("Claude Code could not go on: {reason}\nCheck that `claude -p hi` works, then `sadd resume`.").format(
                reason=reason
            )
        )
    return state


def _end(host: "subprocess.Popen[bytes]") -> None:
    """A stopped run ends its own agents and checks. Signals are for a host that does not."""
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(subprocess.TimeoutExpired):
            host.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(host.pid, signal_number)
    host.wait()


def _reason(output: str) -> str:
    for line in output.splitlines():
        with suppress(msgspec.DecodeError, KeyError, TypeError):
            return str(msgspec.json.decode(line)["result"])
    return output.strip()[-1000:] or _("it exited without a word")
