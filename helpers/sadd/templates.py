"""Rendering the plugin's Jinja templates. Values are only ever data: none is rendered a second time."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sadd import plugin
from sadd.errors import SaddError
from sadd.patterns import pattern

if TYPE_CHECKING:
    from jinja2 import Environment

_ESCAPES = pattern(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = pattern(r"(`[^`|]+`)|[\\`*\[\]<>|]|(?<!\w)_|_(?!\w)")


def render(template: str, /, **values: object) -> str:
    from jinja2 import TemplateNotFound

    try:
        text = environment().get_template(f"{template}.j2").render(values)
    except TemplateNotFound as error:
        raise SaddError(f"The plugin's file {error} is missing from {plugin.ROOT}. Put it back, then resume.") from None
    return text.strip("\n") + "\n"


@cache
def environment() -> "Environment":
    import jinja2

    compiled = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sadd" / "templates"
    with suppress(OSError):
        compiled.mkdir(parents=True, exist_ok=True)
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader([plugin.ROOT / "templates", plugin.ROOT]),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(compiled)) if os.access(compiled, os.W_OK) else None,
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update({it.__name__: it for it in (fence, code, codes, inline, line, plural, duration, dollars)})
    jinja.filters["quoted"] = lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent)
    return jinja


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)


def fence(text: str, language: str = "") -> str:
    """A code block that nothing inside `text` can close."""
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}{language}\n{text.removesuffix(chr(10))}\n{ticks}"


def code(value: object) -> str:
    text = printable(str(value)).replace("\n", "\\n")
    ticks, pad = "`" * (_longest_ticks(text) + 1), " " * ("`" in text)
    return f"{ticks}{pad}{text}{pad}{ticks}"


def codes(values: Iterable[object], most: int = 40) -> str:
    names = list(values)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(code, names[:most])) + more if names else "none"


def line(value: object, most: int = 2000) -> str:
    text = " ".join(printable(str(value)[: most * 2]).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def inline(value: object, most: int = 2000) -> str:
    """One line that is safe in a table cell or a bullet: code spans stay, and all other markup is escaped."""
    return _MARKUP.sub(lambda match: match[1] or "\\" + match[0], line(value, most))


def plural(number: int, noun: str, many: str = "") -> str:
    return f"{number} {noun if number == 1 else many or noun + 's'}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def dollars(amount: float | None) -> str:
    return "-" if amount is None else f"${amount:.2f}"


def printable(text: str) -> str:
    """Without the control characters that would drive a terminal."""
    return _ESCAPES.sub("", text)
