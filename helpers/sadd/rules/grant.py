"""Which of the host's dialogs the user's one permission decision can stand for."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from sadd import host
from sadd.files import is_source
from sadd.patterns import pattern
from sadd.text import printable

# The host's answer to "may this call run?".
Verdict = Mapping[str, Any]

# The modes in which a dialog is the usual way to decide. The first is shown as "manual".
MANUAL = "default"
MODES_THAT_ASK = (MANUAL, "acceptEdits")
_PROTECTED = pattern(r"(?<![\w.])\.(?:claude|git|mcp\.json|vscode|idea|husky)\b(?![.-])")


def is_only_the_mode(verdict: Verdict) -> bool:
    """Whether the host asks, and no rule, hook, setting or plugin is why."""
    return verdict["decision"] == "ask" and not any(verdict.get(key) for key in ("rule", "hook", "setting", "plugin"))


def is_plain_file_ask(verdict: Verdict) -> bool:
    """The host marks a protected path only by giving another reason than this one."""
    return is_only_the_mode(verdict) and verdict.get("reason", "").endswith("but you haven't granted it yet.")


def is_plain_command(command: str) -> bool:
    """One line that can be shown as it is, and that neither names a protected file nor sends its output to any."""
    writes = ">" in re.sub(r">&\d|>\s*/dev/null\b", "", command)
    return command == printable(command) and "\n" not in command and not writes and not _PROTECTED.search(command)


def is_plain_file(root: Path, name: str) -> bool:
    """One file of the project, behind no link. For its own settings, the host gives the reason of any other file."""
    path, parts = root / name, PurePosixPath(name.lower()).parts
    if name != printable(name) or re.search(r"[*?\n]|/$", name) or ".claude" in parts or os.path.isdir(path):
        return False
    settings = {os.path.realpath(file) for file, _ in host.settings(root)}
    is_the_host_s = str(path) in settings or path.is_relative_to(host.config_folder().resolve())
    return os.path.realpath(path) == str(path) and path.is_relative_to(root) and not is_the_host_s


def looks_like_a_file(root: Path, name: str) -> bool:
    """A plan's prose also puts names such as `cart.total` in backticks."""
    return os.path.exists(root / name) or "/" in name or is_source(name) or len(PurePosixPath(name).suffix) <= 5


def may_be_given_settings(path: Path, keys: Collection[str]) -> bool:
    """The host protects the file that `--settings` names. It tells a mod what `keys` that has, but not where it is."""
    with suppress(OSError, ValueError):
        found = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
        return set(keys) <= set(found) if keys else not found
    return False
