"""Run the benchmark. With arguments, only those parts: host, real, local, snapshots, large, commands, commits."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from bench import commands, commits, host, large, local, recorded, snapshots

PARTS = {
    "host": host.measure,
    "real": recorded.measure,
    "local": local.measure,
    "snapshots": snapshots.measure,
    "large": large.measure,
    "commands": commands.measure,
    "commits": commits.measure,
}

# With this set, `commit` and `apply` take their caller for a model, and leave the work to Claude Code's rules.
os.environ.pop("CLAUDE_CODE_SESSION_ID", None)
print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory(prefix="sadd-bench-", ignore_cleanup_errors=True) as scratch:
        os.environ.update(
            CLAUDE_CONFIG_DIR=f"{scratch}/config", XDG_STATE_HOME=f"{scratch}/state", SADD_PYTHON=sys.executable
        )
        PARTS[name](Path(scratch).resolve())
