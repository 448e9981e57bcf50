"""What `sadd doctor` looks at."""

import json
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sadd import config, host, plugin, roles, workflows
from sadd.config import Settings
from sadd.drivers.headless import find_claude
from sadd.errors import SaddError
from sadd.setup import installation


class Finding(Struct):
    name: str
    level: Literal["ok", "note", "problem"]
    detail: str
    remedy: str = ""


OLDEST_GIT = (2, 32)


def examine(root: Path, *, api: bool) -> list[Finding]:
    findings = [Finding("Python", "ok", platform.python_version()), _git(), *_host(root)]
    settings = config.Settings()
    try:
        settings = config.load(root)
        read = [folder / "config.yaml" for folder in (config.user_folder(), config.project_folder(root))]
        findings.append(
            Finding("Configuration", "ok", ", ".join(str(it) for it in read if it.exists()) or "none needed")
        )
    except SaddError as error:
        findings.append(Finding("Configuration", "problem", str(error), "Correct the file. No run starts until then."))
    findings += _clashes(root) or [Finding("Command names", "ok", "no clashes")]
    if not installation.has_command():
        remedy = f"`{plugin.LAUNCHER} install --command-only` puts one in ~/.local/bin."
        findings.append(Finding("Terminal command", "note", "`sadd` is not on PATH", remedy))
    if api:
        findings += examine_api(settings)
    return findings


def _version(program: str | None) -> tuple[int, ...]:
    with suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run(
            [program or "", "--version"], capture_output=True, text=True, timeout=30, check=False
        ).stdout
        if found := re.search(r"\d+\.\d+\.\d+", said):
            return tuple(map(int, found[0].split(".")))
    return ()


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _git() -> Finding:
    version = _version(shutil.which("git"))
    if version >= OLDEST_GIT:
        return Finding("git", "ok", _dotted(version))
    return Finding("git", "problem", _dotted(version) or "not found", f"Install git {_dotted(OLDEST_GIT)} or later.")


def _host(root: Path) -> Iterator[Finding]:
    version = _version(find_claude())
    if not version:
        remedy = "Install Claude Code, or set SADD_CLAUDE to its path."
        yield Finding("Claude Code", "problem", "`claude` is not on PATH, or does not run", remedy)
        return
    yield Finding("Claude Code", "ok", _dotted(version))
    hooks = [(path, values["disableAllHooks"]) for path, values in host.settings(root) if "disableAllHooks" in values]
    slower = "It costs more, and has no guards or cost figures."
    if version < tuple(map(int, plugin.TESTED_HOST.split("."))):
        why = f"the skill driver, because the mod needs Claude Code {plugin.TESTED_HOST}. {slower}"
        yield Finding("Driver", "note", why, "Run `claude update`.")
    elif hooks and hooks[0][1]:
        why = f"the skill driver, because {hooks[0][0]} sets disableAllHooks. {slower}"
        yield Finding("Driver", "note", why, "Remove that setting to use the mod.")
    else:
        yield Finding("Driver", "ok", "the mod, because this host supports it and hooks are on")


def _clashes(root: Path) -> list[Finding]:
    folders = [root / ".claude", host.config_folder(), *_other_plugins()]
    return [
        Finding("Command names", "note", f"{path} is also called /{name}", f"Type /sadd:{name}, or rename the other.")
        for name in workflows.COMMANDS
        for folder in folders
        for path in (folder / "commands" / f"{name}.md", folder / "skills" / name / "SKILL.md")
        if path.exists()
    ]


def _other_plugins() -> list[Path]:
    with suppress(OSError, ValueError, KeyError, TypeError):  # No plugins, or a layout that we do not know.
        listed = json.loads((host.config_folder() / "plugins" / "installed_plugins.json").read_bytes())["plugins"]
        return [
            Path(it["installPath"]) for name, copies in listed.items() if not name.startswith("sadd@") for it in copies
        ]
    return []


def examine_api(settings: Settings) -> Iterator[Finding]:
    try:
        import anthropic
    except ModuleNotFoundError:
        remedy = "Install sadd with its `api` extra, as in `pip install '.[api]'` in a checkout, and run that `sadd`."
        yield Finding("API", "problem", "the `anthropic` package is not installed", remedy)
        return
    if not (os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
        yield Finding(
            "API", "problem", "no API key", "Set ANTHROPIC_API_KEY. Runs do not need one; only this check does."
        )
        return

    client = anthropic.Anthropic(max_retries=1, timeout=30)
    chosen = {name: settings.models.get(name, agent.model) for name, agent in roles.AGENTS.items()}
    try:
        available = [model.id for model in client.models.list()]
        models = {}
        # Steps and explorers use all three tiers, whatever the roles' own defaults are.
        for alias in dict.fromkeys(["haiku", "sonnet", "opus", *settings.models.values()]):
            pinned = os.environ.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")
            if found := next((name for name in available if (name == pinned if pinned else alias in name)), None):
                models[alias] = found
                yield Finding(f"Model {alias}", "ok", found)
            else:
                remedy = "Choose another under `models` in the configuration, or with --model."
                yield Finding(f"Model {alias}", "problem", f"{pinned or alias} is not available to this key", remedy)
        for name, alias in chosen.items():
            if alias in models:
                prompt = _agent_prompt(name) + settings.rules.get(name, "")
                count = client.messages.count_tokens(
                    model=models[alias], messages=[{"role": "user", "content": prompt}]
                )
                yield Finding(f"Prompt of {name}", "ok", f"{count.input_tokens} tokens on {alias}")
    except anthropic.APIStatusError as error:
        remedy = "Check ANTHROPIC_API_KEY." if error.status_code in (401, 403) else "Try again later."
        yield Finding("API", "problem", f"the API answered {error.status_code}: {error.message}", remedy)
    except anthropic.APIError as error:
        yield Finding("API", "problem", error.message, "Check the network and ANTHROPIC_BASE_URL.")


def _agent_prompt(name: str) -> str:
    """The agent's file, less its front matter."""
    return (plugin.ROOT / "agents" / f"{name}.md").read_text().split("---\n", 2)[2]
