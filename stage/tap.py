"""Stands between the mod and its engine, as `SADD_PYTHON`, and records the lines that pass."""

import json
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any


class Tap:
    """While the file `held` exists, the engine's `noted` does not reach the mod."""

    def __init__(self, folder: Path) -> None:
        self.program, self.held, self._log = folder / "tap", folder / "tap.held", folder / "tap.jsonl"

    def install(self) -> dict[str, str]:
        """Return the variables that put it in place."""
        line = shlex.join([sys.executable, "-I", __file__, str(self.program.parent)])
        plain = shlex.quote(sys.executable)
        self.program.write_text(f'#!/bin/sh\ncase "$*" in *" serve") exec {line} "$@";; esac\nexec {plain} "$@"\n')
        self.program.chmod(0o755)
        self._log.touch()
        return {"SADD_PYTHON": str(self.program)}

    def messages(self, *ops: str) -> list[dict[str, Any]]:
        """In both directions, in order. A result has no op, and is found as "result"."""
        lines = self._log.read_text().split("\n")[:-1]
        return [message for message in map(json.loads, lines) if message.get("op", "result") in ops]

    def run(self, args: list[str]) -> None:
        with subprocess.Popen([sys.executable, *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
            assert engine.stdin and engine.stdout
            self._record(json.dumps({"op": "started", "pid": engine.pid}).encode() + b"\n")
            # A file object of its own: a thread blocked on sys.stdin aborts the interpreter at exit.
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as from_mod:
                threading.Thread(target=self._copy, args=(from_mod, engine.stdin, engine), daemon=True).start()
                self._copy(engine.stdout, sys.stdout.buffer, engine)

    def _copy(self, lines: Iterable[bytes], target: IO[bytes], engine: "subprocess.Popen[bytes]") -> None:
        with target:
            for line in lines:
                while line.startswith(b'{"op":"noted"') and self.held.exists():
                    if engine.poll() is not None:
                        return
                    time.sleep(0.05)
                self._record(line)
                target.write(line)
                target.flush()

    def _record(self, line: bytes) -> None:
        with self._log.open("ab", buffering=0) as log:
            log.write(line)


if __name__ == "__main__":
    Tap(Path(sys.argv[1])).run(sys.argv[2:])
