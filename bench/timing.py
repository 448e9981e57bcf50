"""Timing whole processes, and getting a run into the state that is to be timed."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bench import jobs
from sadd import plugin
from sadd.engine.records import Reply
from sadd.rules.standing import CheckResult
from sadd.runs import lifecycle, view
from sadd.runs.session import Session
from stage import shop
from stage.cast import Cast

# Runs a command once, and gives the milliseconds that it took.
Timer = Callable[[], float]

LAUNCH = [str(plugin.LAUNCHER)]
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def timer(
    command: Sequence[str],
    cwd: Path,
    typed: str = "",
    before: Callable[[], object] = lambda: None,
    env: Mapping[str, str] | None = None,
) -> Timer:
    """`before` sets the scene for each run, and is not timed."""

    def once() -> float:
        before()
        began = time.perf_counter()
        done = subprocess.run(
            command, cwd=cwd, input=typed.encode(), capture_output=True, check=False, env=env or _environment()
        )
        taken = time.perf_counter() - began
        if done.returncode not in (0, 3):
            raise SystemExit(f"{command} exited {done.returncode}: {(done.stderr or done.stdout)[-500:]!r}")
        return taken * 1000

    return once


def in_turns(*timers: Timer, runs: int = 15) -> list[float]:
    """The median of each. They take turns, so that a slow spell of the machine falls on them alike."""
    rounds = [[once() for once in timers] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def median(once: Timer, runs: int = 3) -> float:
    return in_turns(once, runs=runs)[0]


def time_sadd(project: Path, words: str, typed: str = "", runs: int = 3) -> float:
    """`words` are as in a shell. A command that cannot be repeated takes `runs=1`."""
    return median(timer([*LAUNCH, *shlex.split(words)], project, typed), runs)


def megabytes(command: Sequence[str], cwd: Path) -> float:
    # Through a small process, since a child starts out with its parent's high-water mark.
    peak = subprocess.run([sys.executable, "-c", _PEAK, *command], cwd=cwd, capture_output=True, check=True).stdout
    return int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def _environment() -> dict[str, str]:
    return {name: value for name, value in (os.environ | shop.GIT_ENV).items() if name != "PYTHONPATH"}


def run_until(project: Path, cast: Cast, ticket: str, task: str = jobs.TASK) -> Session:
    """Play /do-in-steps in this process until `ticket` is open, or the run ends."""
    session = lifecycle.start("do-in-steps", task, cwd=project)
    state = session.advance()
    while state.actions and all(action.ticket != ticket for action in state.actions):
        action = view.describe(state.run, state.actions[0])
        if action["kind"] == "check":
            output = shop.shell(session.root, f"{action['command']} 2>&1")
            state = session.submit(action["ticket"], lambda _: CheckResult("passed", 0, output))
            continue
        act = cast.play(action["role"], action["prompt"])
        shop.write(session.root, act.writes)
        state = session.submit(action["ticket"], lambda _: Reply(act.text))
    return session


def rewinder(path: Path) -> Callable[[], int]:
    """Puts the file back as it is now."""
    content = path.read_bytes()
    return lambda: path.write_bytes(content)
