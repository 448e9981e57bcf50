"""The parts of a /pir2 plan that code acts on: risk flags, test commands and a decision for the user."""

import re
import unicodedata

from sadd.messages import _
from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing, opening, opens_with_none, plain
from sadd.replies.readers import commands, owed
from sadd.replies.sections import Part
from sadd.replies.shapes import InvalidReplyError, Record

_NAMED = r"(?:Option |(?:案|選択肢|オプション) ?)"
_LETTER = r"([A-HＡ-Ｈ])"
# Japanese puts no space after the mark.
_OPTION = pattern(
    rf"(?:^[ \t*#>+・-]{{0,20}}(?:{_NAMED}?[(（【]?{_NAMED}?{_LETTER}案?\**[)）】:：.．]|案{_LETTER}(?=[ 　]))"
    rf"|[(（]{_LETTER}[)）])[*:：]*(?:\s+|(?<=[）】：．])|(?![!-~]))(?=\S)",
    re.MULTILINE,
)
_RECOMMENDED = (
    r"(?i:(?<!not )recommend(?:ation|ed)?|(?<!非)(?:推奨|おすすめ|お勧め|オススメ)(?!し(?:ません|ない)|でき)案?)"
)
# Japanese may put the option first, as in "案Aを推奨します".
_RECOMMENDS = pattern(
    rf"(?<![A-Za-z]){_LETTER}[)）】*案 ]{{0,5}}[をが]{_RECOMMENDED}"
    rf"|{_RECOMMENDED}(?i:[\W_]|option|is|は|案|選択肢|オプション){{1,20}}?{_LETTER}(?![A-Za-z])"
)
# "A small change" and "e.g." name no flag.
_FLAGS = pattern(
    r"[\W\d]*(?:flags? )?(?!a (?!is\b|on\b|and\b|applies)\w|e\.g)((?:(?:f[123]|[a-e])\b[*`)\]]*(?:, ?| and |/)?)+)"
    r"\s*(?:\([^()]*\)(?=\s*[:：—–]))?(.*)",
    re.IGNORECASE | re.ASCII,
)
_OFF = ("off", "is off", "are off", "no", "false")


class Decision(Record):
    text: str
    options: dict[str, str]
    recommended: str


def risk_flags(part: Part) -> dict[str, str]:
    """The flags that are on, with their evidence."""
    flags: dict[str, str] = {}
    stated, unread = set(), []
    lines = (line for block in part.blocks for line in block.text.replace("\t", " | ").split("\n"))
    for line in lines if owed(part) else ():
        if not (match := _FLAGS.match(line)):
            unread += [] if is_nothing(line) else [line]
            continue
        names = re.findall(r"\b(?:f[123]|[a-e])\b", match[1].lower())
        stated.update(names)
        if opening(match[2]) not in _OFF and not opens_with_none(match[2]):
            flags.update(dict.fromkeys(names, match[2].strip(" :：—–-|*")))
        elif plain(match[2]) is None:
            raise InvalidReplyError(
                _("Under `Risk flags`, list only the flags that are on, and not: {line}").format(line=line[:80])
            )
    for line in unread:
        if not flags or set(re.findall(r"\bf[123]\b|(?<=\()[a-e](?=\))", line, re.ASCII)) - stated:
            raise InvalidReplyError(
                _("Under `Risk flags`, write only none, or start this with its flag: {line}").format(line=line[:80])
            )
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
    inline = re.split(r"[:：]\**", first.text, maxsplit=1)[1:]
    unquoted = [text.strip() for text in inline if "`" not in text and not (is_nothing(text) or opens_with_none(text))]
    return commands(Part([first, *under], "")) or unquoted


def decision(part: Part) -> Decision | None:
    text = part.body()
    if not text:
        return None
    advice = _RECOMMENDS.search(text)
    marks = list(_OPTION.finditer(text))
    options: dict[str, str] = {}
    for mark, end in zip(marks, [*(later.start() for later in marks[1:]), len(text)], strict=False):
        options.setdefault(_letter(mark), text[mark.end() : end].split("\n")[0].strip())
    tagged = [letter for letter, option in options.items() if re.search(_RECOMMENDED, option)]
    explicit = advice and "\n" not in advice[0]
    recommended = _letter(advice) if advice and (explicit or not tagged) else tagged[0] if tagged else ""
    if recommended not in options:
        raise InvalidReplyError(
            _("USER_DECISION_REQUIRED needs options `(A) …`, `(B) …` and a `Recommendation: A` line.")
        )
    return Decision(text, options, recommended)


def _letter(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", next(filter(None, match.groups())))
