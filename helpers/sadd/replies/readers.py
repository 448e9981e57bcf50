"""Readers for the lines and sections that several roles write: step numbers, topics, commands and records."""

import re
import unicodedata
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
    r"|ただし|おそらく|恐らく|たぶん|多分|一部|可能性|かもしれ|思われ|推測",
    re.IGNORECASE,
)
_STEPS = pattern(r"(?:(?:steps?|#)? ?\d{1,3}(?: ?[-–] ?\d{1,3})?(?![\d/件つ個]| of )(?:,| and\b)? ?)+", re.IGNORECASE)
_STATUS = (
    r"(?:(?:not|never|\w+n't)(?: yet| fully| been| be)* (?:done|complete|finish|start|implement|attempt|appl)\w*"
    r"|not yet|incomplete|unfinished|blocked|skipped|partial(?:ly)?|partly|deferred|postponed|pending|failed"
    r"|in progress|(?:half|mostly)[ -]done|todo|wip)\b"
)
_JAPANESE_STATUS = (
    r"(?:未(?:完[了成]?|実[施装行]|着手|対応|適用|反映|作成|達成?)?|途中|スキップ|保留|見送り?|後回し|先送り|持ち越し|断念|失敗"
    r"|(?:作業|対応|実装|進行|着手)中|(?:対応|実装|実施)(?:予定|不可能?|なし)|待ち|対象外|まだ|これから)"
)
# These end a title as readily as a status: "ユーザーをブロック".
_JAPANESE_STOPPED = r"(?:ブロック|省略|中断|中止|延期)"
_JAPANESE_ENDING = (
    r"(?:です|でした|[とに]?し?ま(?:した|す)|した|して(?:います|いる)|され\w{1,5}|のまま(?:です)?|まで|のため|中)?$"
)
# A status opens a clause, or follows "was", or ends a clause. In "Hide blocked users" the word does none of these.
_UNFINISHED = pattern(
    rf"^(?:(?:only|still|but|left) )*{_STATUS}|^(?:could|did|can) ?(?:not|n?'t)\b"
    rf"|^(?:(?!\b(?:as|that|who|which|why|when|if|whether)\b).)*?"
    rf"\b(?:(?:is|are|was|were|remains?|but) (?:only |still )?{_STATUS}|{_STATUS}(?: done| for now| yet)?$)"
    rf"|(?:{_JAPANESE_STATUS}|(?<!を){_JAPANESE_STOPPED}){_JAPANESE_ENDING}|❌"
    r"|^(?:まだ|未(?:完了|着手|実装|対応)のため)|(?:^|は)(?:一部(?:のみ|だけ|$)|(?:一部|部分的に?|半分|ほぼ|途中まで)(?:完了|実装|対応))"
    r"|(?:実装|実施|対応|完了|完成|着手|適用)[はがも]?(?:し|でき|出来|され)(?:て[いお]?り?)?(?:ません|ない$|なかった|ず)"
    r"|(?:^|は)(?:でき|出来|やって|終わって|終わり)て?い?(?:ません|ない$|なかった|ず)|(?:実装|対応)せず",
    re.IGNORECASE,
)
# Any other denial may or may not be about the step. "空行を出力しない" and "中身は変えません" are titles.
_DOUBTFUL = pattern(
    r"(?<!し)(?<!変え)ません|ませんでした|(?:動作|機能|成功|パス)し(?:ません|ない$)"
    rf"|(?:(?<!し)(?<!変え)ない|なかった|[きせらわえけ]ず|残って(?:います|いる)|予定|{_JAPANESE_STOPPED}){_JAPANESE_ENDING}"
)
_EXCEPTION = pattern(r"\d ?(?:以外|[をは]除|のうち)|\bexcept (?:for )?(?:steps? )?\d")
_NOUN_TITLE = pattern(r"^(?:Blocked|Skipped|Partial|Incomplete|Pending|Failed|Deferred) (?=[a-z]{3,}s\b)")
_COMMANDS = pattern(
    r"(?:[^`:：]{1,40}(?:[:：]|コマンドは)\W*?)?"
    r"((?:`[^`]+`(?:[,;、，；・ 　]|and|と|および|及び|ならびに|そして|の後に?|（[^`（）]*）)*)+)"
)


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
        said = _with_plain_numbers(item[:1000])
        lead = _STEPS.match(said[:500])
        named = _expanded(lead[0]) if lead else [item]
        clauses = _clauses(said[lead.end() :] if lead else said)
        unfinished = unticked or any(map(_UNFINISHED.search, clauses))
        doubtful = _EXCEPTION.search(said) or any(map(_is_doubtful, clauses))
        if (
            doubtful
            and not (unfinished or under_status)
            and (lead or line[0].isspace() or re.search(r"step ?\d", said))
        ):
            raise InvalidReplyError(
                _("Under `Completed steps`, give only the numbers of the finished steps, and not: {line}").format(
                    line=item[:80]
                )
            )
        if not lead and (item.startswith("#") or item.rstrip("*").endswith((":", "："))):
            # A label such as `Not done:` speaks for the lines under it.
            under_status = unfinished or bool(re.match(r"\W*(?:未[完実着対]|残)|.*(?:ていない|なかった)", said))
        if unfinished or under_status:
            undone.update(named, above if line[0].isspace() and not lead else ())
            undone.update(_expanded(" ".join(re.findall(r"(?i)(?:steps? ?|: |(?<=[^ -~]):)([\d, –-]+)", said[:500]))))
        above = above if line[0].isspace() else named
        done += named
    return [item for item in dict.fromkeys(done) if item not in undone]


def _expanded(steps: str) -> list[str]:
    spans = re.findall(r"(\d{1,3})(?: ?[-–] ?(\d{1,3}))?", steps)
    found = {number for first, last in spans for number in range(int(first), min(int(last or first), MOST_STEPS) + 1)}
    return list(map(str, sorted(found)))


def _with_plain_numbers(text: str) -> str:
    """`ステップ①〜③と５` becomes `step1-3,5`."""
    text = unicodedata.normalize("NFKC", re.sub(r"([①-⑳])(?=[①-⑳\d])", r"\1,", text))
    text = re.sub(r"(?:ステップ|手順)(?= ?\d)", "step", text)
    text = re.sub(r"(?<=\d) ?(?:[〜~ー−]|から) ?(?:step ?)?(?=\d)", "-", text)
    return re.sub(r"(?<=\d)[ 、]*(?:[、・と]|および|及び) ?(?=(?:step ?)?\d)", ",", text)


def _clauses(text: str) -> list[str]:
    words = _NOUN_TITLE.sub("", re.sub(r"`[^`]*`|\*", "", text).lstrip(" .):—–-"))
    return [clause.strip() for clause in re.split(r"[.,:;!()\[\]【】、。—–→|]| - ", words)]


def _is_doubtful(clause: str) -> bool:
    return bool(_DOUBTFUL.search(clause)) and not ("問題" in clause and is_nothing(clause))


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
        elif lead := _COMMANDS.match(block.text):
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
