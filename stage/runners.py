"""The real test runners and linters that the tests of `sadd.results` run."""

import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from stage.host import CACHE, npm_package
from stage.typecheck import TYPESCRIPT

NPM_TOOLS = {
    "jest": ("jest", "30.5.2"),
    "vitest": ("vitest", "4.1.12"),
    "eslint": ("eslint", "10.17.0"),
    "prettier": ("prettier", "3.10.3"),
    "tsc": ("typescript", TYPESCRIPT),
}


def is_available(program: str, path: str) -> bool:
    return bool(shutil.which("npm" if program in NPM_TOOLS else program, path=path))


def npm_tool(program: str) -> Path:
    """The folder that holds the program. The first call installs it."""
    return npm_package(*NPM_TOOLS[program]) / ".bin"


def environment(real: Mapping[str, str], home: Path) -> dict[str, str]:
    """Only what the programs need, because many of them change their output for CI, colours or a coding agent."""
    return {
        "PATH": f"{Path(sys.executable).parent}:{real['PATH']}",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "RUSTUP_HOME": real.get("RUSTUP_HOME", f"{real.get('HOME', '')}/.rustup"),
        "GOCACHE": str(CACHE / "go"),
        "GOPROXY": "off",
        "CGO_ENABLED": "0",
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
    }
