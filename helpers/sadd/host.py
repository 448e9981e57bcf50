"""The folders and settings that Claude Code keeps for a user and a project, named as it names them."""

import glob
import json
import os
import re
import struct
import subprocess
from collections.abc import Iterator, Sequence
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
_HOST = re.compile(r"(?:^|/)claude(?:\.exe)?$|/claude/versions/|claude-code/cli\.js$")
_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
# What the command line of the host that started this process denies, once `heed_command_line` has read it.
_denied_at_launch: list[str] = []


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
    return _readable((project / "settings.local.json", project / "settings.json", config_folder() / "settings.json"))


def _readable(paths: Sequence[Path]) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in paths:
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


def _ancestors() -> Iterator[list[str]]:
    """The words of each command line above this process, the nearest first."""
    pid = os.getppid()
    while pid:
        try:
            if Path("/proc/self").exists():
                words = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
                parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1].decode()
            else:
                shown = subprocess.check_output(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)])
                # ps drops the quotes, so a value is all that comes before the next option.
                parent, program, *rest = os.fsdecode(shown).split(maxsplit=2)
                words = [program, *re.split(r"(?:^| )(--[\w-]+)(?:[ =]|$)", "".join(rest).strip())]
        except (OSError, ValueError, subprocess.CalledProcessError):
            return
        yield list(filter(None, words))
        pid = int(parent)


def _options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each value, with the option that it follows."""
    option = ""
    for word in words:
        if word.startswith("-"):
            option, _equals, value = word.partition("=")
            yield from [(option, value)] if value else []
        else:
            yield option, word


def denied_by(words: Sequence[str], root: Path) -> list[str]:
    """The paths that this command line of the host's closes to Read, as absolute patterns."""
    patterns, here = [], Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    for option, value in _options(words):
        if option in ("--disallowedTools", "--disallowed-tools"):
            rules = re.findall(r"[\w*-]+(?:\(.*?\)(?=[\s,]|$))?", value)
            patterns += _read_patterns(rules, (root, here))
        elif option in ("--settings", "--managed-settings"):
            is_inline = value.lstrip().startswith("{")
            path = here / value
            try:
                values = json.JSONDecoder().raw_decode((value if is_inline else files.read_text(path)).lstrip())[0]
            except (OSError, ValueError) as error:
                said = _(
                    "sadd cannot read the settings given with {option}, so it cannot keep their Read rules: {error}"
                )
                raise SaddError(said.format(option=option, error=error)) from None
            patterns += _read_patterns(_deny_rules(values), (root, here, here if is_inline else path.parent))
    return patterns


def heed_command_line(root: Path) -> list[str]:
    """From now on `ReadDenials` has the rules that Claude Code was started with. Return their patterns."""
    words = next((it for it in _ancestors() if any(map(_HOST.search, it[:2]))), [])
    _denied_at_launch[:] = denied_by(words, root)
    return _denied_at_launch


def _deny_rules(values: object) -> list[str]:
    permissions = values.get("permissions") if isinstance(values, dict) else None
    return [str(rule) for rule in permissions.get("deny") or ()] if isinstance(permissions, dict) else []


def _read_patterns(rules: Sequence[str], folders: Sequence[Path]) -> list[str]:
    found = filter(None, (re.fullmatch(r"Read(?:\((.*)\))?", rule) for rule in rules))
    return list(dict.fromkeys(_absolute(it[1] or "**", folder) for it in found for folder in folders))


def _absolute(pattern: str, folder: Path) -> str:
    if pattern.startswith(("//", "~/")):
        return pattern[1:] if pattern[0] == "/" else glob.escape(str(Path.home())) + pattern[1:]
    name = pattern.removeprefix("./").lstrip("/")
    anywhere = "" if "/" in name.rstrip("/") else "**/"
    return f"{glob.escape(str(folder))}/{anywhere}{name}"


class ReadDenials:
    """The user's Read rules that deny, for when the host itself cannot be asked. `recorded` are a run's patterns."""

    def __init__(self, root: Path, recorded: Sequence[str] = ()) -> None:
        self._root, self._patterns = root, [*_denied_at_launch, *recorded]
        managed = (it for folder in _MANAGED for it in sorted(folder.glob("managed-settings*/*.json")))
        for path, values in (
            *settings(root),
            *_readable([*(it / "managed-settings.json" for it in _MANAGED), *managed]),
        ):
            self._patterns += _read_patterns(_deny_rules(values), (root, path.parent))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self._patterns)

    def deny(self, path: str) -> bool:
        return bool(self) and self._spec.match_file(str(self._root / path))
