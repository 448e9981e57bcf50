"""Splitting what the user typed after a slash command into a task and its flags."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from sadd import config, roles
from sadd.config import Settings
from sadd.errors import SaddError, unknown
from sadd.text import size

LARGEST_TASK = 200_000
_TAKES_VALUE = {"model", "check", "budget", "reviewers", "actor", "run", "answer", "note"}
_CHOICES = {"model": get_args(roles.Model), "actor": ("main",)}
_VALUE = r"""(?:=|[ \t]+)("(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|(?:[^\s,]+, ?)*[^\s"'“]\S*|(?<==))"""


def split(text: str, known: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    """Known flags come off either end. An unknown one is an error only at the start, and `--` ends them."""
    if len(text.encode()) > LARGEST_TASK:
        raise SaddError(f"The task is over the limit of {size(LARGEST_TASK)}. Put the detail in a file that it names.")
    forms = "|".join(f"--({name}){_VALUE if name in _TAKES_VALUE else '()'}" for name in known) or "(?!)"
    leading, trailing = re.compile(rf"(?:{forms})(?:\s+|$)"), re.compile(rf"(?:^|\s)(?:{forms})$")
    task = text.strip()
    first: list[tuple[str, str]] = []
    last: list[tuple[str, str]] = []
    while match := leading.match(task):
        first.append(_pair(match))
        task = task[match.end() :]
    if re.match(r"--(?:\s|$)", task):
        return task[2:].strip(), first
    if stray := re.match(r"--([A-Za-z][\w-]*)", task):
        if stray[1] in known:
            raise SaddError(f"--{stray[1]} {'needs a value' if stray[1] in _TAKES_VALUE else 'takes no value'}.")
        if not known:
            raise SaddError(f"Unknown flag '{stray[0]}'. This command takes none.")
        raise SaddError(unknown("flag", stray[0], (f"--{name}" for name in known)))
    while match := trailing.search(task, max(0, len(task) - 2000)):
        last.insert(0, _pair(match))
        task = task[: match.start()].rstrip()
    return task, first + last


def _pair(match: re.Match[str]) -> tuple[str, str]:
    name, value = (group for group in match.groups() if group is not None)
    if value[:1] in ('"', "'", "“"):
        value = re.sub(r'\\(["\\])', r"\1", value[1:-1]) if value[0] == '"' else value[1:-1]
    return name, value


def from_arguments(words: Sequence[str], known: Sequence[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The same for a command line, where the shell has already split the words."""
    loose, found, rest = [], [], iter(words)
    for word in rest:
        flag = re.fullmatch(r"--([A-Za-z][\w-]*)(?:=(.*))?", word, re.DOTALL)
        if not flag:
            loose.append(word)
        elif flag[1] not in known:
            raise SaddError(unknown("flag", f"--{flag[1]}", (f"--{name}" for name in known)))
        elif flag[1] not in _TAKES_VALUE:
            if flag[2] is not None:
                raise SaddError(f"--{flag[1]} takes no value.")
            found.append((flag[1], ""))
        elif (value := next(rest, None) if flag[2] is None else flag[2]) is None:
            raise SaddError(f"{word} needs a value.")
        else:
            found.append((flag[1], value))
    return loose, found


def apply(settings: Settings, flags: Sequence[tuple[str, str]]) -> Settings:
    values: dict[str, Any] = {}
    for name, value in flags:
        if name in _CHOICES and value.lower() not in _CHOICES[name]:
            raise SaddError(unknown(name, value, _CHOICES[name]))
        if name == "check":
            values["checks"] = [*values.get("checks", []), *filter(None, [value.strip()])]
        elif name == "budget":
            values["budget_usd"] = config.parse_budget(value)
        elif name == "reviewers":
            values["reviewers"] = config.names(value)
        elif name == "all-reviewers":
            values.setdefault("reviewers", None)
        else:
            values[name.replace("-", "_")] = value.lower() or True
    return msgspec.structs.replace(settings, **values)
