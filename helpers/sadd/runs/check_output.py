"""From what a driver saw of a check to its result. The whole output is kept, with credentials masked."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from sadd import masking
from sadd.engine import isolation
from sadd.engine.requests import Check
from sadd.engine.run import Run
from sadd.engine.secrets import Secrets
from sadd.messages import _
from sadd.results import Results, quote_failures, read_output
from sadd.rules.standing import CheckResult, CheckStatus

_NOT_SEARCHED = frozenset({".git", "node_modules", ".venv", "venv", ".tox", "__pycache__"})


def read_check(run: Run, check: Check, given: CheckResult) -> CheckResult:
    """`given.log` is a file with the output, which is taken over. Without one, `given.output` is all of it."""
    name = f"checks/{check.ticket.replace('/', '.')}.log"
    log = run.folder / name
    log.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=run.journal.path.parent) as scratch:
        raw = Path(given.log or f"{scratch}/output")
        if not given.log:
            raw.write_text(given.output)
        secrets = Secrets(run)
        masking.mask_file(raw, log, secrets.values | secrets.lines | masking.known_in_environment())
        raw.unlink()
    status: CheckStatus = given.status
    results = Results()
    if given.ran:
        # The skill driver learns only whether a command failed.
        exit_code = given.exit_code or int(given.status == "failed")
        results = read_output(log, check.cwd, list(_junit_files(check)), exit_code=exit_code, command=check.command)
        ran_python = not {"pytest", "unittest"}.isdisjoint(results.runners)
        if foreign := isolation.breach(run, check, ran_python=ran_python):
            results = replace(
                results,
                missing=_("It would use {path}, which is not in the tree that it is to check.").format(path=foreign),
            )
        status = "could not run" if results.missing else "failed" if results.failed else "passed"
    output = quote_failures(log, results, most=2000 if status == "passed" else 10_000).strip()
    return replace(given, status=status, output=output, log=run.relative(name), results=results)


def _junit_files(check: Check) -> Iterator[Path]:
    """Those that the check wrote in its folder, or at a path that its command names."""
    words = (word.rpartition("=")[2].strip("\"'") for word in check.command.split())
    paths = {(check.cwd / word).resolve() for word in words if word.endswith(".xml")}
    for folder, folders, names in os.walk(check.cwd):
        folders[:] = [name for name in folders if name not in _NOT_SEARCHED]
        paths.update(Path(folder, name) for name in names if name.endswith(".xml"))
    for path in sorted(paths):
        if path.is_file() and path.stat().st_mtime >= check.since:
            with path.open("rb") as file:
                if b"<testsuite" in file.read(2000):
                    yield path
