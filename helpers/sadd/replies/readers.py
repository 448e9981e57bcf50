"""Readers for the parts of /pir2 reports that are more than a list or a paragraph."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

from msgspec import Struct

from sadd.patterns import pattern
from sadd.replies import yaml_data
from sadd.replies.sections import Part
from sadd.replies.shapes import InvalidReplyError, is_nothing

T = TypeVar("T")
Severity = Literal["Critical", "High", "Medium", "Low"]
Depth = Literal["haiku", "sonnet", "opus"]

_LEVELS = r"(critical|high|medium|low)"
_SEVERITY = pattern(
    rf"[\[【(]\W*{_LEVELS}\W*[\]】)]|^[\W\d]*{_LEVELS}(?![\w-])|(?:severity|重大度|重要度)\W+{_LEVELS}|\t\W*{_LEVELS}\W*\t",
    re.IGNORECASE,
)
_TAG = pattern(rf"[\[【]\W*{_LEVELS}\W*[\]】]", re.IGNORECASE)
_TALLY = pattern(r"\W*(?:severity\W*)?(?:(?:none|なし|0|no (?:issues|findings))(?: found)?\W*)?", re.IGNORECASE)
_UNFINISHED = pattern(
    r"\b(?:not (?:done|complete|finish|start)|incomplete|blocked|skipped|partial)|未完|未実|途中", re.IGNORECASE
)
_PLACE = pattern(r"`([^`\s:]+)(?::[^`]*)`|`([^`\s]+\.\w+)`|([\w./-]+\.\w+):\d+")
_OPTION = pattern(r"(?:^[\s*#>+-]*(?:Option |案)?[(（]?([A-H])[)）:.]|[(（]([A-H])[)）])[*:]*\s+(?=\S)", re.MULTILINE)
_RECOMMENDS = pattern(r"(?i:recommend(?:ation|ed)?|推奨案?)(?i:[\W_]|option|is|は|案){1,20}?([A-H])(?![A-Za-z])")


class Topic(Struct):
    topic: str
    model: Depth = "haiku"


class Finding(Struct):
    severity: Severity
    text: str
    file: str


class Decision(Struct):
    text: str
    options: dict[str, str]
    recommended: str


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


def findings(part: Part) -> list[Finding]:
    owed(part)
    found: list[Finding] = []
    group, inside = "", False
    for block in part.blocks:
        match = _TAG.search(block.text[:2000]) or _SEVERITY.search(block.text[:300])
        if block.kind == "fence" or (not match and is_nothing(block.text)):
            continue
        severity = next(filter(None, match.groups())).title() if match else ""
        rest = block.text[match.end() :] if match else block.text
        leads = block.kind == "row" or (block.kind, block.level) == ("item", 1)
        if match and match.start() < 3 and _TALLY.fullmatch(rest):
            group, inside = severity, False  # A title such as `#### High`, or a tally such as `- High: none`.
        elif severity or (leads and group and not inside):
            text = rest if match and match.start() < 3 and block.kind != "row" else block.text.replace("\t", " | ")
            found.append(Finding(cast(Severity, severity or group), text.lstrip("*:：—– ").strip(), ""))
            inside = (not leads and block.level != 2 and block.kind != "item") or block.kind == "heading"
        elif found and (inside or block.level > 1 or block.kind == "text"):
            found[-1].text += "\n" + block.text
        elif leads:
            raise InvalidReplyError(f"Start this finding with [Critical], [High], [Medium] or [Low]: {block.text[:80]}")
    for finding in found:
        place = _PLACE.search(finding.text[:1000])
        finding.file = next(filter(None, place.groups())) if place else ""
    return found


def risk_flags(part: Part) -> dict[str, str]:
    """The flags that are on, with their evidence."""
    flags = {}
    for item in "\n".join(part.items()).split("\n"):
        match = re.match(
            r"\W*(?:flags? )?((?:(?:f[123]|[a-e])\b[*`)\]]*(?:, ?| and |/)?)+)\s*(?:\(.*?\))?(.*)", item, re.I
        )
        prose = match and re.match(r"\w", match[2]) and not re.match(r"(?:is )?ON\b", match[2])
        if match and not prose and not re.match(r"\W*(?:off\b|no\W*$|no\s*[—–,.(-]|false|n/a|なし)", match[2], re.I):
            evidence = match[2].strip(" :：—–-|*")
            flags.update(dict.fromkeys(re.findall(r"\b(?:f[123]|[a-e])\b", match[1].lower()), evidence))
    return flags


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


def test_commands(part: Part) -> list[str]:
    """Those under `Test commands`, whether that is a bullet, a label or a subheading."""
    label = re.compile(r"\W*(?:\w+ )?(?:test commands?|テストコマンド)", re.IGNORECASE)
    start = next((n for n, block in enumerate(part.blocks) if label.match(block.text)), None)
    if start is None:
        return []
    first, under = part.blocks[start], []
    for block in part.blocks[start + 1 :]:
        if block.kind == "heading" or (first.kind == block.kind != "fence" and block.level <= first.level):
            break
        under.append(block)
    plain = re.split(r"[:：]\**", first.text, maxsplit=1)[1:]
    unquoted = [text.strip() for text in plain if "`" not in text and not is_nothing(text)]
    return commands(Part([first, *under], "")) or unquoted


def decision(part: Part) -> Decision | None:
    text = part.body()
    if not text:
        return None
    advice = _RECOMMENDS.search(text)
    marks = list(_OPTION.finditer(text))
    options: dict[str, str] = {}
    for mark, end in zip(marks, [*(later.start() for later in marks[1:]), len(text)], strict=False):
        options.setdefault(mark[1] or mark[2], text[mark.end() : end].split("\n")[0].strip())
    tagged = [letter for letter, option in options.items() if re.search(r"(?<!not )recommended|推奨", option, re.I)]
    explicit = advice and "\n" not in advice[0]
    recommended = advice[1] if advice and (explicit or not tagged) else tagged[0] if tagged else ""
    if recommended not in options:
        raise InvalidReplyError("USER_DECISION_REQUIRED needs options `(A) …`, `(B) …` and a `Recommendation: A` line.")
    return Decision(text, options, recommended)


def records(kind: type[T]) -> Callable[[Part], list[T]]:
    """A section that holds a YAML list, fenced or not."""

    def read(part: Part) -> list[T]:
        fences = [block.text for block in part.blocks if block.kind == "fence" and not block.level]
        data: Any = yaml_data.load_prose("\n".join(fences) or part.body())
        items = data if isinstance(data, list) else [data] if data else []
        return [yaml_data.convert(item, kind) for item in items]

    return read
