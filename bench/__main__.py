"""Run the benchmark. With arguments, only those parts: host, local, snapshots, large, commits."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from bench import commits, host, large, local, snapshots

PARTS = {
    "host": host.measure,
    "local": local.measure,
    "snapshots": snapshots.measure,
    "large": large.measure,
    "commits": commits.measure,
}

print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory(prefix="sadd-bench-", ignore_cleanup_errors=True) as scratch:
        os.environ.update(CLAUDE_CONFIG_DIR=f"{scratch}/config", SADD_PYTHON=sys.executable)
        PARTS[name](Path(scratch).resolve())
