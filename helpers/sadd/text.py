"""Making a value fit to show, in a terminal or in Markdown. The templates have these as filters."""

import re
import time
import unicodedata
from collections.abc import Iterable
from itertools import accumulate

from sadd.messages import _
from sadd.patterns import pattern

_ESCAPES = pattern(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = pattern(r"(`[^`]+`)|[\\`*\[\]<>|]|(?<!\w)_|_(?!\w)")


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)


def fence(text: str, language: str = "") -> str:
    """A code block that nothing inside `text` can close."""
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}{language}\n{text.removesuffix(chr(10))}\n{ticks}"


def code(value: object) -> str:
    text = printable(str(value)).replace("\n", "\\n")
    ticks, pad = "`" * (_longest_ticks(text) + 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def codes(values: Iterable[object], most: int = 40) -> str:
    names = list(values)
    shown = ", ".join(map(code, names[:most]))
    if len(names) > most:
        return _("{names} and {count} more").format(names=shown, count=len(names) - most)
    return shown or _("none")


def line(value: object, most: int = 2000) -> str:
    text = one_line(printable(str(value)[: most * 2]))
    return text if len(text) <= most else text[: most - 1] + "…"


def width(text: str) -> int:
    """In a terminal's columns, of which a Japanese character takes two and a combining mark none."""
    return sum(
        0
        if unicodedata.category(it) in ("Mn", "Me", "Cf")
        else 2
        if unicodedata.east_asian_width(it) in ("W", "F")
        else 1
        for it in text
    )


def fit(value: object, columns: int) -> str:
    """As `line`, but cut to a number of a terminal's columns."""
    text = line(value, columns * 4)
    if width(text) <= columns:
        return text
    return text[: sum(used < columns for used in accumulate(map(width, text)))] + "…"


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def inline(value: object, most: int = 2000) -> str:
    """One line that is safe in a table cell or a bullet: code spans stay, and all other markup is escaped."""
    return _MARKUP.sub(lambda match: match[1].replace("|", "\\|") if match[1] else "\\" + match[0], line(value, most))


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes:
        return _("{minutes} min {seconds} s").format(minutes=minutes, seconds=rest)
    return _("{seconds:.1f} s").format(seconds=seconds)


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def size(count: int) -> str:
    return f"{count // 1_000_000} MB" if count >= 1_000_000 else f"{count // 1000} KB"


def dollars(amount: float | None) -> str:
    return "-" if amount is None else f"${amount:.2f}"


def printable(text: str) -> str:
    """Without the control characters that would drive a terminal."""
    return _ESCAPES.sub("", text)


def visible(text: str) -> str:
    """With those characters spelled out, for a diff, in which they are content."""
    return _ESCAPES.sub(lambda match: "" if match[0] == "\r" else match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def date_and_time(when: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(when))
