"""Having the driver run a command under the user's rules, on the work's tree or in a copy of it."""

import re
import time
from functools import partial
from typing import Any

from sadd.engine import isolation
from sadd.engine.baseline_copy import BaselineCopy, exporting_python_path
from sadd.engine.interval import Interval
from sadd.engine.requests import Check, Flow
from sadd.engine.run import Run, Stored
from sadd.rules.standing import CheckResult

SETUP = "before/setup"


def folder_of(run: Run, command: str) -> str:
    """A configured check is written for the project's root, and any other for the folder where the user started."""
    return "." if command in (*run.settings.configured_checks, *run.settings.setup) else run.start.cwd


def installs(script: str) -> bool:
    """In a copy, such a command could point the real environment at the copy."""
    return bool(re.search(r"\b(?:install|ci|sync)\b(?![/.-])", script))


def probe_setup(run: Run, work: Interval, script: str) -> str:
    """A probe finds Python's modules in the real tree just as it does in the copy."""
    return exporting_python_path(work.tree.path, run.cwd_in(work.tree)) if "python" in script else ""


def run_command(
    run: Run, work: Interval, subject: str, command: str, copy: BaselineCopy | None = None, **options: Any
) -> Flow[Stored[CheckResult]]:
    since = yield from run.fact(f"time of {subject} {command}", time.time)
    name = run.name(f"check {subject} {command}")
    if copy:
        options |= {"setup": copy.setup, "prepare": partial(copy.prepare, name)}
    elif subject == SETUP:
        options["setup"] = isolation.WITHOUT_ENVIRONMENT
    else:
        options["setup"] = options.get("setup", "") + isolation.setup(run)
    cwd = (copy.path if copy else work.tree.path) / folder_of(run, options.get("instead") or command)
    yield Check(name=name, ticket=run.ticket(subject), command=command, cwd=cwd, since=since, **options)
    return Stored(run.journal, CheckResult, name)
