"""JSON lines to and from the mod, over this process's standard input and output."""

import sys
import threading
from collections import deque
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

import msgspec

Message = dict[str, Any]


class HostGoneError(Exception):
    """The conversation ended, or the mod was unloaded."""


class Pipe:
    def __init__(self) -> None:
        self._arrived: SimpleQueue[Message | None] = SimpleQueue()
        self._put_by: deque[Message] = deque()
        self._ids = count(1)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        # A file object of its own: a thread blocked on sys.stdin aborts the interpreter at exit.
        with open(sys.stdin.fileno(), "rb", buffering=1 << 16, closefd=False) as lines:
            for line in lines:
                self._arrived.put(msgspec.json.decode(line))
        self.hang_up()

    def hang_up(self) -> None:
        self._arrived.put(None)

    def send(self, op: str, **fields: object) -> None:
        with suppress(BrokenPipeError):  # The reader thread reports it.
            sys.stdout.buffer.write(msgspec.json.encode({"op": op, **fields}) + b"\n")
            sys.stdout.buffer.flush()

    def receive(self, timeout: float | None = None) -> Message | None:
        return self._put_by.popleft() if self._put_by else self._next(timeout)

    def call(self, op: str, **fields: object) -> Message:
        """Send, and wait for the answer. What arrives meanwhile is kept for `receive`."""
        name = f"call-{next(self._ids)}"
        self.send(op, id=name, **fields)
        while True:
            message = self._next(None) or {}
            if message.get("id") == name:
                return message
            self._put_by.append(message)

    def _next(self, timeout: float | None) -> Message | None:
        try:
            message = self._arrived.get(timeout=timeout)
        except Empty:
            return None
        if message is None:
            self.hang_up()
            raise HostGoneError
        return message
