"""The folders that Claude Code keeps for a user and a project, named as it names them."""

import json
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sadd import files
from sadd.errors import SaddError
from sadd.git import git_folders, is_repository

LONGEST_NAME = 200


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def temp_folder() -> Path:
    """The one place outside the project where a command in the host's sandbox may write."""
    folder = Path(os.environ.get("CLAUDE_CODE_TMPDIR") or "/tmp", f"claude-{os.getuid()}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise SaddError(f"{folder} belongs to someone else. Set CLAUDE_CODE_TMPDIR to a folder of your own.")
    (folder / "sadd").mkdir(mode=0o700, exist_ok=True)
    return folder.resolve() / "sadd"


def sanitize(path: Path) -> str:
    """The host works on JavaScript strings, so an emoji counts as two characters."""
    real = os.path.realpath(path).encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", real)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= LONGEST_NAME:
        return name
    hashed = 0
    for unit in units:
        hashed = (31 * hashed + unit + 2**31) % 2**32 - 2**31
    return f"{name[:LONGEST_NAME]}-{_base36(abs(hashed))}"


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]


def settings(root: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each settings file that exists, the one that wins first."""
    project = root / ".claude"
    for path in (project / "settings.local.json", project / "settings.json", config_folder() / "settings.json"):
        try:
            values = json.loads(files.read_text(path))
        except (OSError, ValueError, SaddError):
            continue  # The host passes over a settings file that it cannot read.
        if isinstance(values, dict):
            yield path, values


def memory_folder(root: Path, cwd: Path) -> Path:
    for path, values in settings(root):
        chosen = Path(str(values.get("autoMemoryDirectory", ""))).expanduser()
        # A checked-in file could aim sadd's logs at any folder on the machine.
        if chosen.is_absolute() and path != root / ".claude" / "settings.json":
            return chosen
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") if os.environ.get("CLAUDE_CONFIG_DIR") else None
    name = name or sanitize(_main_checkout(root) if is_repository(root) else cwd)
    return config_folder() / "projects" / name / "memory"


def _main_checkout(root: Path) -> Path:
    own, common = git_folders(root)
    if own == common:
        return root  # A submodule is a project of its own.
    return common.parent if common.name == ".git" else common
