"""The user's and the project's configuration, read once when a run starts."""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from sadd import files, host, roles
from sadd.errors import SaddError, unknown
from sadd.messages import _, in_english
from sadd.patterns import pattern
from sadd.replies import yaml_data
from sadd.replies.shapes import InvalidReplyError
from sadd.roles import Effort, Model

LARGEST_RULES = 4096
LARGEST_REVIEWER = 16384
SAFE_NAME = pattern(r"\w[\w-]{0,59}")
BUILT_IN_REVIEWERS = (*roles.REVIEWERS, roles.FIDELITY_REVIEWER)


class Config(Struct, kw_only=True):
    checks: list[str] | None = None
    # Commands that prepare a worktree.
    setup: list[str] = []
    check_timeout: Annotated[float, Meta(gt=0, le=7200)] = 300
    models: dict[str, Model] = {}
    effort: dict[str, Effort] = {}
    agents: dict[str, str] = {}
    reviewers: list[str] | None = None
    max_retries: Annotated[int, Meta(ge=0, le=20)] = 3
    budget_usd: Annotated[float, Meta(ge=0)] | None = None
    language: str | None = None
    prove_tests: bool = True
    # Folders in the project. Empty where nothing is to be written there.
    reports_dir: str = ".specs/reports"
    plans_dir: str = "docs/plans"


class Settings(Config, kw_only=True):
    """The configuration with the files beside it and the run's flags. The journal keeps it from the roles."""

    # The checks that came from a file, and not from a flag.
    configured_checks: list[str] = []
    rules: dict[str, str] = {}
    remits: dict[str, str] = {}
    model: Model | None = None
    quick: bool = False
    strict: bool = False
    confirm: bool = False
    plan: str = ""
    plan_only: bool = False
    worktree: bool = False
    parallel: bool = False
    commit: bool = False
    squash: bool = False
    actor: str | None = None
    skip_tester: bool = False
    meta: bool = False
    dream: bool = False
    # For a review: what `--since` named, and the commit that the change is measured from.
    since: str = ""
    base: str = ""
    # `sadd eval` measures the reviewers by themselves.
    no_judge: bool = False

    @property
    def known_reviewers(self) -> list[str]:
        return [*self.usual_reviewers, roles.FIDELITY_REVIEWER]

    @property
    def usual_reviewers(self) -> list[str]:
        return list(dict.fromkeys([*roles.REVIEWERS, *self.remits]))


def user_folder() -> Path:
    return host.config_folder() / "sadd"


def project_folder(root: Path) -> Path:
    return root / ".sadd"


def load(root: Path) -> Settings:
    values: dict[str, Any] = {}
    rules: dict[str, str] = {}
    remits: dict[str, str] = {}
    for folder, boundary in ((user_folder(), None), (project_folder(root), root)):
        path = folder / "config.yaml"
        if path.with_suffix(".yml").exists() and not path.exists():
            raise SaddError(_("{path} is not read. Rename it to config.yaml.").format(path=path.with_suffix(".yml")))
        for key, value in parse(files.read_text(path, missing=""), path).items():
            values[key] = {**values.get(key, {}), **value} if isinstance(value, dict) else value
        for role, text in _texts(folder / "rules", LARGEST_RULES, boundary).items():
            if role not in roles.NAMES:
                raise SaddError(f"{folder / 'rules' / role}.md: {unknown(_('role'), role, roles.NAMES)}")
            rules[role] = f"{rules.get(role, '')}\n\n{text}".strip()
        remits |= _texts(folder / "reviewers", LARGEST_REVIEWER, boundary)
    return Settings(**values, configured_checks=values.get("checks") or [], rules=rules, remits=remits)


def parse(text: str, source: Path) -> dict[str, Any]:
    """The keys that `text` sets, checked and converted."""
    try:
        data = _keys_set(text)
        for key, value in data.items():
            if key not in Config.__struct_fields__:
                raise InvalidReplyError(unknown(_("key"), key, Config.__struct_fields__))
            # An effort belongs to an agent, and the integration check is one more use of the judge's.
            known = tuple(roles.AGENTS) if key == "effort" else roles.NAMES
            for role in value if key in ("models", "effort", "agents") and isinstance(value, dict) else ():
                if role not in known:
                    raise InvalidReplyError(
                        _("Under `{key}`: {problem}").format(key=key, problem=unknown(_("role"), role, known))
                    )
        for key in data.keys() & {"models", "effort"}:
            data[key] = _by_role(key, data[key], get_args(Model if key == "models" else Effort))
        for key in data.keys() & {"checks", "setup"}:
            data[key] = _commands(data[key])
            if any(isinstance(command, str) and not command.strip() for command in data[key]):
                raise InvalidReplyError(
                    _("`{key}` has an empty entry, which would always pass. Remove its dash.").format(key=key)
                )
        if isinstance(data.get("reviewers"), str):
            data["reviewers"] = names(data["reviewers"])
        elif isinstance(data.get("reviewers"), list):
            data["reviewers"] = [_reviewer_named(it) if isinstance(it, str) else it for it in data["reviewers"]]
        if isinstance(data.get("prove_tests"), str):
            words = {"yes": "true", "on": "true", "no": "false", "off": "false"}
            data["prove_tests"] = words.get(data["prove_tests"].lower(), data["prove_tests"])
        if isinstance(data.get("budget_usd"), str):
            data["budget_usd"] = parse_budget(data["budget_usd"])
        for key in data.keys() & {"reports_dir", "plans_dir"}:
            data[key] = _folder(key, data[key])
        config = msgspec.convert(data, Config, strict=False)
    except (InvalidReplyError, msgspec.ValidationError, SaddError) as error:
        raise SaddError(f"{source}: {str(error).replace('$.', '')}") from None
    return {key: getattr(config, key) for key in data}


def checks_in(text: str) -> list[str]:
    """Whatever else is wrong with the file, as there may be with one from an earlier commit."""
    try:
        checks = _commands(_keys_set(text).get("checks", []))
    except InvalidReplyError:
        return []
    return [command for command in checks if isinstance(command, str) and command.strip()]


def _keys_set(text: str) -> dict[str, Any]:
    data = yaml_data.load(text) or {}
    if not isinstance(data, dict):
        raise InvalidReplyError(_("It must hold `key: value` lines."))
    return {key: value for key, value in data.items() if value not in ("", "null", "~")}


def _by_role(key: str, value: object, options: Sequence[str]) -> dict[str, str]:
    if not isinstance(value, dict):
        raise InvalidReplyError(
            _("`{key}` is set for each role, as in `{key}: {{judge: {example}}}`.").format(key=key, example=options[2])
        )
    for role, given in value.items():
        if str(given).lower() not in options:
            problem = unknown(_("value"), str(given), options)
            raise InvalidReplyError(_("Under `{key}`: {problem}").format(key=f"{key}.{role}", problem=problem))
    return {role: given.lower() for role, given in value.items()}


def _commands(value: Any) -> Any:
    """One command needs no list."""
    if isinstance(value, str):
        return [] if value.lower() == "none" else [value]
    return value


def _folder(key: str, value: object) -> str:
    if str(value).lower() in ("false", "no", "off", "none"):
        return ""
    if str(value).lower() in ("true", "yes", "on"):
        return str(getattr(Config(), key))
    folder = os.path.normpath(value.replace("\\", "/")) if isinstance(value, str) else "/"
    if folder.startswith(("/", "~")) or {"..", ".git"} & set(folder.split("/")):
        raise SaddError(
            _("`{key}` is a folder inside the project, such as {example}, or false.").format(
                key=key, example=getattr(Config(), key)
            )
        )
    return folder


def names(text: str) -> list[str]:
    return list(dict.fromkeys(map(_reviewer_named, re.findall(r"[^\s,、，]+", text.lower()))))


def _reviewer_named(name: str) -> str:
    """A reviewer also goes by the name that the screen shows."""
    return name if name.isascii() else in_english(name, BUILT_IN_REVIEWERS)


def parse_budget(text: str) -> float | None:
    if text.strip().lower() == "none":
        return None
    amount = re.fullmatch(r"\$?(\d*\.?\d+)", text.strip())
    if not amount or not math.isfinite(float(amount[1])):
        raise SaddError(_("A budget is an amount of dollars such as 2.50, or none, not '{text}'.").format(text=text))
    return float(amount[1])


def _texts(folder: Path, largest: int, boundary: Path | None) -> dict[str, str]:
    texts = {}
    for path in sorted(folder.glob("[!.]*.md")):
        if path.stem.lower() == "readme":
            continue
        if not SAFE_NAME.fullmatch(path.stem):
            raise SaddError(_("{path}: name it with letters, digits, - and _ only.").format(path=path))
        if boundary and not path.resolve().is_relative_to(project_folder(boundary)):
            raise SaddError(
                _("{path} links outside {folder}, and would be sent to a model. Copy it in.").format(
                    path=path, folder=project_folder(boundary)
                )
            )
        if path.stat().st_size > largest:
            raise SaddError(
                _("{path} is over the limit of {limit} KB. Shorten it.").format(path=path, limit=largest // 1024)
            )
        texts[path.stem.lower()] = files.read_text(path).strip()
    return texts
