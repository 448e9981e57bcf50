"""`git commit` inside Claude Code, where the user's permission rules and hooks decide on it."""

import os
import shlex

from sadd import host
from sadd.commits.making import CommitCall, Runner
from sadd.commits.records import Obstacle
from sadd.drivers import outcomes
from sadd.drivers.pipe import Message, Pipe
from sadd.drivers.words import send_words

# Just under the host's own limit on a Bash call.
_TIMEOUT_MS = 590_000
_ORDER = "commit"
_OBSTACLES: dict[str, Obstacle] = {"passed": "", "denied": "denied", "timed out": "timed out"}


def through_the_mod(pipe: Pipe) -> Runner:
    """Each commit is a Bash call, as a check is. So git's hooks also stay in the host's sandbox."""
    send_words(pipe)

    def run(call: CommitCall) -> tuple[Obstacle, str]:
        log, body = (host.temp_folder() / f"{os.getpid()}-commit.{kind}" for kind in ("log", "txt"))
        # The host matches no allow rule against a command with certain prose in it, so the body comes from a file.
        body.write_text(call.body, encoding="utf-8")
        rest = shlex.quote(f'-m "$(cat {shlex.quote(str(body))})" {shlex.join(call.options)}')
        settings = shlex.join(f"{name}={value}" for name, value in call.env.items())
        # The user may commit something themselves while the dialog is open.
        unmoved = f'test "$(git rev-parse -q --verify HEAD)" = "{call.parent}"'
        try:
            pipe.send(
                "check",
                id=_ORDER,
                ticket="commit",
                command=shlex.join(["git", "commit", "-m", call.subject]),
                instead="",
                opening=f"(cd {shlex.quote(str(call.folder))} && {unmoved} || exit 1; export {settings}; eval ",
                closing=f' {rest}) > {shlex.quote(str(log))} 2>&1 < /dev/null; echo "{outcomes.EXITED} $?"',
                timeoutMs=_TIMEOUT_MS,
            )
            result = outcomes.check(_result(pipe), log)
            output = log.read_text(errors="replace") if result.log else result.output
        finally:
            log.unlink(missing_ok=True)
            body.unlink()
        return _OBSTACLES.get(result.status, "failed"), output

    return run


def _result(pipe: Pipe) -> Message:
    """After a run the mod still tells of each tool call, this one included, and holds it until it is noted."""
    while True:
        message = pipe.receive() or {}
        if message.get("op") in ("tool", "permit"):
            pipe.send("noted", call=message["call"], phase=message["phase"])
        elif message.get("id") == _ORDER and "op" not in message:
            return message
