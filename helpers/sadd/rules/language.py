"""Reading the user's own words: their language, whether they ask to resume, and which items they pick."""

import re
from typing import Literal

from sadd.patterns import pattern

_RESUME = pattern(
    r"引き?継[いぎ]|(?<!手)続き|(?<![a-z0-9_-])(?:resume|handoff|carry\s+on)(?![a-z0-9_-])", re.IGNORECASE
)
_FILLER = pattern(
    r"\b(?:please|pls|the|my|our|a|from|with|and|last|previous|prior|earlier|work|task|run|session|time|it|now|just"
    r"|where|we|you|i|left|off|let'?s|continue|go|ahead|ok|okay|md)\b"
    r"|前回|さっき|昨日|作業|タスク|お願い|おねがい|ください|下さい|します|いたします|よろしく|再開|続け|進め|やって|から|して"
    r"|[のをでてはも]|\W",
    re.IGNORECASE,
)


def resume_intent(task: str) -> Literal["none", "plain", "mixed"]:
    """`mixed` is a resume word among other words, as in "add resume upload"."""
    rest, found = _RESUME.subn(" ", task)
    return "none" if not found else "mixed" if _FILLER.sub("", rest) else "plain"


def is_japanese(task: str, configured: str | None = None) -> bool:
    if configured:
        return configured.lower().split("-")[0] in ("ja", "jp", "japanese", "日本語")
    prose = re.sub(r"`[^`]*`|\"[^\"]*\"", "", task)
    return bool(re.search("[\u3041-\u30ff]", prose))


def picked_numbers(said: str, most: int) -> list[int] | None:
    """`1, 3` gives both. None if `said` is more than a list of numbers, and empty if any is not from 1 to `most`."""
    if not re.fullmatch(r"[\d\s,、]+", said):
        return None
    numbers = sorted({int(number) for number in re.findall(r"\d{1,9}", said)})
    return numbers if all(1 <= number <= most for number in numbers) else []
