"""One line of `sadd doctor`."""

from typing import Literal

from msgspec import Struct


class Finding(Struct):
    name: str
    level: Literal["ok", "note", "problem"]
    detail: str
    remedy: str = ""
