"""The options that reach `claude` as they were given. sadd adds none of its own."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def permission_options(command: F) -> F:
    for names in (("--disallowedTools", "--disallowed-tools"), ("--allowedTools", "--allowed-tools")):
        name = names[1].strip("-").replace("-", "_")
        command = click.option(*names, name, multiple=True, metavar="RULES", help="Passed to claude.")(command)
    command = click.option("--settings", metavar="FILE", help="Passed to claude.")(command)
    return click.option("--permission-mode", metavar="MODE", help="Passed to claude.")(command)


def host_options(
    permission_mode: str | None, settings: str | None, allowed_tools: Sequence[str], disallowed_tools: Sequence[str]
) -> list[str]:
    given = [
        ("--permission-mode", permission_mode),
        ("--settings", settings),
        *(("--allowedTools", rule) for rule in allowed_tools),
        *(("--disallowedTools", rule) for rule in disallowed_tools),
    ]
    return [word for name, value in given if value for word in (name, value)]
