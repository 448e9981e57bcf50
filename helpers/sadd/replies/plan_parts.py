"""The parts of a /pir2 plan that code acts on: risk flags, test commands and a decision for the user."""

import re

from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing
from sadd.replies.readers import commands
from sadd.replies.sections import Part
from sadd.replies.shapes import InvalidReplyError, Record

_OPTION = pattern(r"(?:^[\s*#>+-]*(?:Option |案)?[(（]?([A-H])[)）:.]|[(（]([A-H])[)）])[*:]*\s+(?=\S)", re.MULTILINE)
_RECOMMENDS = pattern(r"(?i:recommend(?:ation|ed)?|推奨案?)(?i:[\W_]|option|is|は|案){1,20}?([A-H])(?![A-Za-z])")


class Decision(Record):
    text: str
    options: dict[str, str]
    recommended: str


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
