"""Readers for the lines and sections that several roles write: step numbers, topics, commands and records."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

from sadd.messages import _
from sadd.patterns import pattern
from sadd.replies import yaml_data
from sadd.replies.coercion import convert
from sadd.replies.nothing import is_nothing, opening, opens_with_none
from sadd.replies.sections import Part
from sadd.replies.shapes import MOST_STEPS, InvalidReplyError, Record

T = TypeVar("T")
Depth = Literal["haiku", "sonnet", "opus"]

_HEDGE = pattern(
    r"\b(?:but|however|except|\w*though|unless|if|part(?:ial)?ly|mostly|probably|likely|maybe|perhaps|suspect\w*)\b"
    r"|ただし|おそらく|一部",
    re.IGNORECASE,
)
_STEPS = pattern(
    r"(?:(?:steps?|ステップ|#)? ?\d{1,3}(?: ?[-–] ?\d{1,3})?(?!\d|/| of )(?:[,、]| and\b)? ?)+", re.IGNORECASE
)
_STATUS = (
    r"(?:(?:not|never|\w+n't)(?: yet| fully| been| be)* (?:done|complete|finish|start|implement|attempt|appl)\w*"
    r"|not yet|incomplete|unfinished|blocked|skipped|partial(?:ly)?|partly|deferred|postponed|pending|failed"
    r"|in progress|(?:half|mostly)[ -]done|todo|wip)\b"
)
# A status opens a clause, or follows "was", or ends a clause. In "Hide blocked users" the word does none of these.
_UNFINISHED = pattern(
    rf"^(?:(?:only|still|but|left) )*{_STATUS}|^(?:could|did|can) ?(?:not|n?'t)\b"
    rf"|^(?:(?!\b(?:as|that|who|which|why|when|if|whether)\b).)*?"
    rf"\b(?:(?:is|are|was|were|remains?|but) (?:only |still )?{_STATUS}|{_STATUS}(?: done| for now| yet)?$)"
    r"|(?:未完[了成]?|未実[施装]|未着手|未対応|途中|スキップ|保留)(?:です|しました|のまま|まで|のため|中|$)|^一部のみ|❌",
    re.IGNORECASE,
)
_NOUN_TITLE = pattern(r"^(?:Blocked|Skipped|Partial|Incomplete|Pending|Failed|Deferred) (?=[a-z]{3,}s\b)")


class Topic(Record):
    topic: str
    model: Depth = "haiku"


def owed(part: Part) -> str:
    """A section that must say something, if only "none"."""
    if not part.text and not part.marked:
        raise InvalidReplyError(_("A required section is empty, as if the reply were cut off. Fill it, or write none."))
    return part.body()


def count(lines: list[str]) -> int:
    if number := re.match(r"\W*(\d{1,6})", lines[0]):
        return int(number[1])
    if is_nothing(lines[0]):
        return 0
    raise InvalidReplyError(_("The `PROPOSALS:` line must give a number."))


def readiness(lines: list[str]) -> str:
    """`**low** - no tests` gives `LOW - no tests`. It decides nothing, so a line with no level is let go."""
    levels = {"高": "HIGH", "中": "MEDIUM", "低": "LOW"}
    said = re.match(r"(?i)\W*(high|medium|low|[高中低])(?![a-z])(?:い|程度)?(?:です)?[*_`]*(.*)", lines[-1])
    return levels.get(said[1], said[1].upper()) + said[2] if said else ""


def affirmed(lines: list[str]) -> str:
    """The line if it says yes without a hedge, so that its evidence is kept."""
    sure = all(opening(line) in ("yes", "true", "はい") and not _HEDGE.search(line) for line in lines)
    return lines[0] if sure else ""


def numbers(part: Part) -> list[str]:
    """`- 1, 3-4` gives 1, 3 and 4. An item that is not numbered stays as it is. An unfinished one is left out."""
    done: list[str] = []
    undone: set[str] = set()
    above: list[str] = []
    under_status = False
    for line in filter(str.strip, part.body().split("\n")):
        item = re.sub(r"^\s*[-*+]\s+(?:\[[xX]\]\s*)?", "", line).strip()
        unticked = item.startswith("[ ]")
        item = item.removeprefix("[ ]").strip()
        lead = _STEPS.match(item[:500])
        named = _expanded(lead[0]) if lead else [item]
        unfinished = unticked or _is_unfinished(item[lead.end() :] if lead else item)
        if not lead and (item.startswith("#") or item.rstrip("*").endswith((":", "："))):
            under_status = unfinished  # A label such as `Not done:` speaks for the lines under it.
        if unfinished or under_status:
            undone.update(named, above if line[0].isspace() and not lead else ())
            undone.update(_expanded(" ".join(re.findall(r"(?i)(?:steps? |: )([\d, –-]+)", item[:500]))))
        above = above if line[0].isspace() else named
        done += named
    return [item for item in dict.fromkeys(done) if item not in undone]


def _expanded(steps: str) -> list[str]:
    spans = re.findall(r"(\d{1,3})(?: ?[-–] ?(\d{1,3}))?", steps)
    found = {number for first, last in spans for number in range(int(first), min(int(last or first), MOST_STEPS) + 1)}
    return list(map(str, sorted(found)))


def _is_unfinished(text: str) -> bool:
    words = _NOUN_TITLE.sub("", re.sub(r"`[^`]*`|\*", "", text[:1000]).lstrip(" .):：—–-"))
    return any(_UNFINISHED.search(clause.strip()) for clause in re.split(r"[.,:;()\[\]（）、。：—–→|]| - ", words))


def suggestions(part: Part) -> list[str]:
    """Items that decide nothing, so that `None. The change is small.` need not be taken for one."""
    return [item for item in part.items() if not opens_with_none(item)]


def topics(part: Part) -> list[Topic]:
    found = []
    for item in suggestions(part) if any(block.kind == "item" for block in part.blocks) else ():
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
        if len(part.blocks) == 1 and opens_with_none(part.text):
            return []
        fences = [block.text for block in part.blocks if block.kind == "fence" and not block.level]
        data: Any = yaml_data.load_prose("\n".join(fences) or part.body())
        items = data if isinstance(data, list) else [data] if data else []
        return [convert(item, kind) for item in items]

    return read
