"""Running checks with no Claude Code, for a command that the user has typed in a terminal and that needs no agent."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from sadd.engine.requests import Check
from sadd.messages import _
from sadd.rules.standing import CheckResult
from sadd.runs.session import Session, State


def drive(session: Session) -> State:
    state = session.advance()
    try:
        while check := next((action for action in state.actions if isinstance(action, Check)), None):
            result = _run(check, state.run.settings.check_timeout, session.private)
            state = session.submit(check.name, lambda request: result)
    except BaseException:
        session.stop(_("Interrupted."))
        raise
    return state


def _run(check: Check, seconds: float, folder: Path) -> CheckResult:
    with NamedTemporaryFile(dir=folder, delete=False) as log:
        words = ["bash", "-c", check.script]
        shell = subprocess.Popen(
            words, cwd=check.cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        code = shell.wait(seconds)
    except subprocess.TimeoutExpired:
        return CheckResult("timed out", log=log.name)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    return CheckResult("failed" if code else "passed", code, log=log.name)
