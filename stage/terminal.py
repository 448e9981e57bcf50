"""A program in a real terminal, through tmux on a private socket."""

import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path


class Terminal:
    def __init__(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], size: tuple[int, int] = (120, 60)
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="sadd-tmux-")
        line = shlex.join(["env", "-i", *(f"{name}={value}" for name, value in env.items()), *command])
        shape = ("-x", str(size[0]), "-y", str(size[1]))
        self._tmux(
            "-f", "/dev/null", "new-session", "-d", *shape, "-c", str(cwd), f'{line}; echo "[exit $?]"; exec cat'
        )

    def _tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-S", f"{self._folder.name}/socket", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def screen(self, *, colours: bool = False) -> str:
        return self._tmux("capture-pane", "-p", *(["-e"] if colours else ["-J", "-S", "-500"]))

    def wait_for(self, pattern: str, seconds: float = 60) -> str:
        deadline = time.monotonic() + seconds
        while not re.search(pattern, screen := self.screen()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The terminal never showed {pattern!r}:\n{screen}")
            time.sleep(0.1)
        return screen

    def press(self, *keys: str) -> None:
        for key in keys:
            # Keys that arrive together are taken for a paste.
            time.sleep(0.4)
            self._tmux("send-keys", key)

    def type(self, text: str) -> None:
        self._tmux("send-keys", "-l", "--", text)
        self.wait_for(re.escape(text[:30].strip()))
        self.press("Enter")

    def close(self) -> None:
        if Path(self._folder.name).exists():
            self._tmux("kill-server")
        self._folder.cleanup()
