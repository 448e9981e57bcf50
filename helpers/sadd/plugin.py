"""Where the plugin's own files are, and which host it is tested on."""

import json
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the plugin inside the package; everywhere else the package is inside the plugin.
ROOT = PACKAGE / "plugin_files" if (PACKAGE / "plugin_files").is_dir() else PACKAGE.parent.parent
LAUNCHER = ROOT / "helpers" / "launch"
TESTED_HOST = "2.1.358"


def version() -> str:
    return str(json.loads((ROOT / ".claude-plugin" / "plugin.json").read_bytes())["version"])
