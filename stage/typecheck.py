"""Type-check the mod against the API that the pinned Claude Code writes out when it loads one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sadd.setup.installation import copy_plugin
from stage.cast import Cast
from stage.host import Host, npm_package
from stage.server import Server
from stage.terminal import Terminal

TYPESCRIPT = "5.9.3"


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve() / "plugin"
        copy_plugin(copy)
        host = Host(copy.with_name("home"), copy, Server(Cast(), copy).url, plugin_dir=copy)
        # Only an interactive session writes the types.
        terminal = Terminal(host.command(), copy, host.env)
        try:
            terminal.wait_for("❯")
            deadline = time.monotonic() + 30
            while not (copy / "tsconfig.json").exists() and time.monotonic() < deadline:
                time.sleep(0.1)
        finally:
            terminal.close()
        compiler = npm_package("typescript", TYPESCRIPT) / "typescript" / "bin" / "tsc"
        sys.exit(
            subprocess.run(["node", compiler, "-p", ".", "--allowJs", "--checkJs"], cwd=copy, check=False).returncode
        )


if __name__ == "__main__":
    main()
