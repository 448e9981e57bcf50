"""Readers for the lines and sections that several roles write: verdicts, numbers, topics, commands and records."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

from sadd.patterns import pattern
from sadd.replies import yaml_data
from sadd.replies.coercion import convert
from sadd.replies.nothing import is_nothing
from sadd.replies.sections import Part
from sadd.replies.shapes import InvalidReplyError, Record

T = TypeVar("T")
Depth = Literal["haiku", "sonnet", "opus"]

_UNFINISHED = pattern(
    r"\b(?:not (?:done|complete|finish|start)|incomplete|blocked|skipped|partial)|未完|未実|途中", re.IGNORECASE
)


class Topic(Record):
    topic: str
    model: Depth = "haiku"


def verdict(lines: list[str]) -> str:
    """PASS counts only as the leading word: "NOT PASS" and "could not confirm PASS" are no verdict."""
    if any(re.search(r"^[\W_]*(?i:fail)|FAIL", line) for line in lines):
        return "FAIL"
    if not all(re.match(r"[\W_]*pass(?:ed)?(?![a-z])", line, re.IGNORECASE) for line in lines):
        raise InvalidReplyError("The `VERDICT:` line must say PASS or FAIL.")
    return "PASS"


def owed(part: Part) -> str:
    """A section that must say something, if only "none"."""
    if not part.text and not part.marked:
        raise InvalidReplyError("A required section is empty, as if the reply were cut off. Fill it, or write none.")
    return part.body()


def count(lines: list[str]) -> int:
    if number := re.match(r"\W*(\d{1,6})", lines[0]):
        return int(number[1])
    if is_nothing(lines[0]):
        return 0
    raise InvalidReplyError("The `PROPOSALS:` line must give a number.")


def affirmed(lines: list[str]) -> str:
    """The line if it starts with yes, so that its evidence is kept."""
    return lines[0] if re.match(r"\W*(?:yes|true|はい)", lines[0], re.IGNORECASE) else ""


def numbers(part: Part) -> list[str]:
    """`- 1, 3-4` gives 1, 3 and 4. An item that is not numbered stays as it is."""
    found = []
    for line in part.body().split("\n"):
        if _UNFINISHED.search(line):
            continue
        item = re.sub(r"^\s*[-*+]\s+(?:\[[xX]\]\s*)?", "", line).strip()
        lead = re.match(
            r"(?:(?:steps?|ステップ|#)?\s*\d{1,3}(?:\s*[-–]\s*\d{1,3})?(?:[,、]|\s+and\b)?\s*)+", item, re.IGNORECASE
        )
        for first, last in re.findall(r"(\d+)(?:\s*[-–]\s*(\d+))?", lead[0] if lead else ""):
            found += [str(number) for number in range(int(first), int(last or first) + 1)]
        if item and not lead:
            found.append(item)
    return found


def topics(part: Part) -> list[Topic]:
    found = []
    for item in part.items() if any(block.kind == "item" for block in part.blocks) else ():
        tag = re.match(r"\W*(haiku|sonnet|opus)\][*`]*\s*", item, re.IGNORECASE)
        found.append(Topic(item[tag.end() :], cast(Depth, tag[1].lower())) if tag else Topic(item))
    return found


def commands(part: Part) -> list[str]:
    """Commands in backticks at the start of a line, or in a code block."""
    found = []
    for block in part.blocks:
        if block.kind == "fence":
            lines = block.text.replace("\\\n", " ").split("\n")
            found += [line.strip().removeprefix("$ ") for line in lines if line.strip()[:1] not in ("", "#")]
        elif lead := re.match(r"(?:[^`:：]{1,40}[:：]\W*?)?((?:`[^`]+`(?:[,;、 ]|and)*)+)", block.text):
            found += re.findall(r"`([^`]+)`", lead[1])
    return found


def records(kind: type[T]) -> Callable[[Part], list[T]]:
    """A section that holds a YAML list, fenced or not."""

    def read(part: Part) -> list[T]:
        fences = [block.text for block in part.blocks if block.kind == "fence" and not block.level]
        data: Any = yaml_data.load_prose("\n".join(fences) or part.body())
        items = data if isinstance(data, list) else [data] if data else []
        return [convert(item, kind) for item in items]

    return read
