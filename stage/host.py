"""A pinned Claude Code from npm, run with a wiped environment and a scratch home. Nobody's account is involved."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from sadd import plugin

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sadd"
OLD_HOST = "2.1.240"
EDITS = ("--permission-mode", "acceptEdits")


def npm_package(name: str, version: str) -> Path:
    """The `node_modules` of a folder in the cache that holds this package."""
    folder = CACHE / "npm" / f"{name.rpartition('/')[2]}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "complete").exists():
            options = "--loglevel=error", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", str(folder)
            subprocess.run(["npm", "install", *options, f"{name}@{version}"], check=True, stdout=sys.stderr)
            (folder / "complete").touch()
    return folder / "node_modules"


def claude(version: str = plugin.TESTED_HOST) -> Path:
    """npm picks the package with this platform's binary."""
    return min(npm_package("@anthropic-ai/claude-code", version).glob("@anthropic-ai/claude-code-*/claude"))


@dataclass
class Host:
    home: Path
    project: Path
    url: str
    version: str = plugin.TESTED_HOST
    # None where the plugin is installed in `home`.
    plugin_dir: Path | None = plugin.ROOT
    extra_env: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("tmp", "bin", ".claude"):
            (self.home / name).mkdir(parents=True, exist_ok=True)
        for name, target in (("claude", claude(self.version)), ("git", shutil.which("git"))):
            (self.home / "bin" / name).unlink(missing_ok=True)
            (self.home / "bin" / name).symlink_to(str(target))
        onboarded = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(onboarded))

    @property
    def env(self) -> dict[str, str]:
        return {
            "PATH": f"{self.home / 'bin'}:{Path(sys.executable).parent}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(self.home / "tmp"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "SADD_PYTHON": sys.executable,
            **self.extra_env,
        }

    def command(self, *options: str) -> list[str]:
        loaded = ("--plugin-dir", str(self.plugin_dir)) if self.plugin_dir else ()
        return [str(self.home / "bin" / "claude"), *loaded, *options]

    def settings(self, **values: object) -> None:
        (self.home / ".claude" / "settings.json").write_text(json.dumps(values))

    def run(
        self, command: Sequence[str | Path], typed: str = "", seconds: int = 240
    ) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            command,
            input=typed,
            cwd=self.project,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=seconds,
            check=False,
        )

    def print(self, typed: str, *options: str) -> "subprocess.CompletedProcess[str]":
        """`claude -p`, allowed to edit unless `options` choose a mode."""
        mode = () if "--permission-mode" in options else EDITS
        return self.run(self.command("-p", *mode, *options), typed, seconds=900)

    def sadd(self, *args: str, typed: str = "") -> "subprocess.CompletedProcess[str]":
        return self.run([plugin.LAUNCHER, *args], typed)
