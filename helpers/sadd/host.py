"""The folders and settings that Claude Code keeps for a user and a project, named as it names them."""

import glob
import json
import os
import re
import struct
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sadd import files
from sadd.errors import SaddError
from sadd.git import git_folders, is_repository
from sadd.messages import _

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

LONGEST_NAME = 200


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def temp_folder() -> Path:
    """The one place outside the project where a command in the host's sandbox may write."""
    folder = Path(os.environ.get("CLAUDE_CODE_TMPDIR") or "/tmp", f"claude-{os.getuid()}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise SaddError(
            _("{folder} belongs to someone else. Set CLAUDE_CODE_TMPDIR to a folder of your own.").format(folder=folder)
        )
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


def is_sandboxed(root: Path) -> bool:
    sandboxes = (values.get("sandbox") for _, values in settings(root))
    return next((bool(it["enabled"]) for it in sandboxes if isinstance(it, dict) and "enabled" in it), False)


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


class ReadDenials:
    """The Read rules that deny in the user's settings files, for when the host itself cannot be asked."""

    def __init__(self, root: Path) -> None:
        self._root, patterns = root, []
        for path, values in settings(root):
            permissions = values.get("permissions")
            for rule in (permissions.get("deny") or ()) if isinstance(permissions, dict) else ():
                if found := re.fullmatch(r"Read(?:\((.*)\))?", str(rule)):
                    patterns += self._absolute(found[1] or "**", path)
        self._patterns = patterns

    def _absolute(self, pattern: str, settings_file: Path) -> list[str]:
        if pattern.startswith(("//", "~/")):
            return [pattern[1:] if pattern[0] == "/" else glob.escape(str(Path.home())) + pattern[1:]]
        name = pattern.removeprefix("./").lstrip("/")
        anywhere = "" if "/" in name.rstrip("/") else "**/"
        return [f"{glob.escape(str(folder))}/{anywhere}{name}" for folder in (self._root, settings_file.parent)]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self._patterns)

    def deny(self, path: str) -> bool:
        return bool(self) and self._spec.match_file(str(self._root / path))
