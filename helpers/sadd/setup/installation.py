"""Installing the plugin into the user's Claude Code, and a `sadd` command beside it."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from sadd import files, plugin, templates
from sadd.drivers.headless import require_claude
from sadd.errors import SaddError
from sadd.text import code

NAME = "sadd@sadd"
# The host copies a folder whole, ignored files too, so it is given only these.
_PARTS = (
    "agents",
    "commands",
    "skills",
    "hooks",
    "locales",
    "references",
    "templates",
    "evals",
    "helpers",
    ".claude-plugin",
)
_SIGNATURE = b"Written by `sadd install`"


def _home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "sadd" / "plugin"


def _command() -> Path:
    return Path.home() / ".local" / "bin" / "sadd"


def copy_plugin(target: Path) -> None:
    clutter = shutil.ignore_patterns("__pycache__", "plugin_files", "types", ".*")
    for part in _PARTS:
        shutil.copytree(plugin.ROOT / part, target / part, ignore=clutter)
    shutil.copytree(plugin.PACKAGE, target / "helpers" / "sadd", ignore=clutter, dirs_exist_ok=True)
    shutil.copy(plugin.ROOT / "LICENSE", target)
    (target / "helpers" / "launch").chmod(0o755)


def _claude_plugin(*args: str, check: bool = True) -> None:
    done = subprocess.run([require_claude(), "plugin", *args], capture_output=True, text=True, check=False)
    if check and done.returncode:
        raise SaddError(f"`claude plugin {' '.join(args)}` failed: {(done.stderr or done.stdout).strip()}")


def add_plugin() -> str:
    require_claude()
    home = _home()
    draft = home.with_name("plugin.new")
    shutil.rmtree(draft, ignore_errors=True)
    copy_plugin(draft)
    shutil.rmtree(home, ignore_errors=True)
    draft.rename(home)
    # The host keeps its copy of a version that it already has, even if the files differ.
    _unregister()
    _claude_plugin("marketplace", "add", str(home))
    _claude_plugin("install", NAME)
    return f"Installed sadd {plugin.version()}. Start Claude Code and type `/do-in-steps <task>`."


def _unregister() -> None:
    _claude_plugin("uninstall", NAME, check=False)
    _claude_plugin("marketplace", "remove", "sadd", check=False)


def has_command() -> bool:
    return bool(shutil.which("sadd")) or os.path.lexists(_command())


def _is_ours(command: Path) -> bool:
    return command.is_file() and _SIGNATURE in command.read_bytes()[:500]


def add_command() -> str:
    command = _command()
    if os.path.lexists(command) and not _is_ours(command):
        return f"{code(command)} is already there, and was left as it is."
    fallback = _home() if _home().is_dir() else plugin.ROOT
    files.write(command, templates.render("sadd.sh", fallback=shlex.quote(str(fallback))), mode=0o755)
    on_path = str(command.parent) in os.get_exec_path()
    return f"The `sadd` command is {code(command)}." + ("" if on_path else " Add its folder to your PATH.")


def remove() -> str:
    _unregister()
    shutil.rmtree(_home(), ignore_errors=True)
    if _is_ours(_command()):
        _command().unlink()
    return "Removed the plugin and its command. Your runs, rules and configuration are untouched."
