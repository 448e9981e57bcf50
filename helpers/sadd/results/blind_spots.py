"""Why a check that fails may not have looked at everything, although its output does not say so."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.commands import sole_runner
from sadd.results.runners.report import Report

_CANNOT_FAIL = pattern(r"$|#|(?:cd|source|\.|export|set|echo|printf|trap|fi|done|else)(?:\s|$)|\w+=\S*$")
_SCRIPT = pattern(r"(?:(?:ba|z|da)?sh (?:-\w+ )*|(?=\.?/|\w+/))([\w./-]+)")
_STOPS_ON_ERROR = pattern(r"(?m)^\s*set -\w*e|^set -o errexit|\A#!.* -\w*e|\|\| exit\b")
_MAKE_ERROR = pattern(r"g?make(?:\[\d+\])?: \*\*\* \[(?:([^:]+):(\d+): )?(.+?)\] Error")
_NO_MODULE = pattern(
    r"ModuleNotFoundError: No module named|Cannot find (?:module|package|dependency) ['\"]|Failed to resolve import"
)
_RUNNER = pattern(r"(?<![\w-])(?:pytest|unittest|jest|vitest)(?![\w.-])")


def skipped_steps(command: str, script: str, rest: Sequence[str], reports: Sequence[Report], folder: Path) -> str:
    """`a && b` never reaches `b` while `a` fails, and make and a script with `set -e` stop in the same way."""
    chains = [command.split("&&"), script.split("&&"), steps_of_script(script or command, folder)]
    if not all(_has_reached_the_last(steps, reports) for steps in chains):
        return _("A failure keeps the rest of the command from running.")
    if any(_has_more_to_make(error, command, folder) for line in rest if (error := _MAKE_ERROR.match(line))):
        return _("A failure stops make, so its later steps may never have run.")
    return ""


def steps_of_script(command: str, folder: Path) -> list[str]:
    if not (named := _SCRIPT.match(command)) or not (path := folder / named[1]).is_file():
        return []
    with path.open(errors="replace") as file:
        text = file.read(100_000).replace("\\\n", " ")
    if "\0" in text or (text.startswith("#!") and "sh" not in text.partition("\n")[0]):
        return []
    if _STOPS_ON_ERROR.search(text) or re.search(r"sh -\w*e", command):
        return re.split(r"\n|&&|;", text)
    return text.strip().rpartition("\n")[2].split("&&")


def _has_reached_the_last(steps: Sequence[str], reports: Sequence[Report]) -> bool:
    """Only a test runner's own summary shows that it ran."""
    runners = [sole_runner(step.strip(), "") for step in steps if not _CANNOT_FAIL.match(step.strip())]
    return len(runners) < 2 or Counter(it.runner for it in reports)[runners[-1]] >= runners.count(runners[-1])


def _has_more_to_make(error: re.Match[str], command: str, folder: Path) -> bool:
    """Unless it failed on the last line of its last goal."""
    file, number, target = error.groups()
    if not file or command.split()[-1:] != [target] or not (folder / file).is_file():
        return True
    lines = (folder / file).read_text(errors="replace").splitlines()[int(number) - 1 :]
    following = next((line for line in lines[1:] if line.strip() and not line.startswith("#")), "")
    return following.startswith("\t") or "&&" in "".join(lines[:1])


def unloaded(command: str, lines: Sequence[str], reports: Sequence[Report]) -> str:
    """The sign that tests did not load, or that their runner never began."""
    if not reports and not _RUNNER.search(command):
        return ""
    if line := next(filter(_NO_MODULE.search, lines), ""):
        return _("Tests did not load: {line}").format(line=line.removeprefix("E ").strip()[:200])
    return "" if reports else _("The test runner ended before it ran any test.")
