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
# A number names an option only beside the word for one, or as all that is left of a line.
_NUMBER = r"[1-8１-８①-⑧]"
_LETTER = (
    rf"([A-HＡ-Ｈ]|(?:(?<=案)|(?<=案 )|(?<=選択肢)|(?<=オプション)|(?<=Option )){_NUMBER}(?!\d)"
    rf"|(?<!\d){_NUMBER}(?=案|\n|$))"
)
# Japanese puts no space after the mark.
_OPTION = pattern(
    rf"(?:^[ \t*#>+・-]{{0,20}}(?:{_NAMED}?[(（【]?(?:{_NAMED}|第)?{_LETTER}案?\**[)）】:：.．]|案{_LETTER}(?=[ 　]))"
    rf"|[(（]{_LETTER}[)）])[*:：]*(?:\s+|(?<=[）】：．])|(?![!-~]))(?=\S)",
    re.MULTILINE,
)
_RECOMMENDED = (
    r"(?i:(?<!not )recommend(?:ation|ed)?|(?<!非)(?:推奨|おすすめ|お勧め|お薦め|オススメ)"
    r"(?![度外]|[はも]?(?:し|され|でき|いたし|で[はも]?|じゃ)(?:てい|あり)?(?:ません|な[いく]|ず|かね|にく|づら)|せず)案?)"
)
# Japanese may put the option first, as in "案Aを推奨します".
# What follows the option may take it back, as in "推奨: A以外".
_RECOMMENDS = pattern(
    rf"(?<![A-Za-z]){_LETTER}[)）】*案 ]{{0,5}}(?:の方|のほう)?[をが]{_RECOMMENDED}"
    rf"|{_RECOMMENDED}(?i:[\W_]|option|is|するの|は|第|案|選択肢|オプション){{1,20}}?{_LETTER}(?![A-Za-z])"
    r"(?![)）】*案 ]{0,5}(?:以外|では|でな|じゃな|より|[はかや]|または|のうち|を(?:避|やめ|除)))"
)
# The first half of "AではなくB".
_PASSED_OVER = pattern(
    rf"(?<![A-Za-z]){_LETTER}[^A-H\n。、]{{0,20}}?(?:では?なくて?|じゃなくて?|より[もは]?|の代わりに)"
    rf"(?=[、 *(（【]*{_NAMED}?{_LETTER}(?![A-Za-z]))"
)
# "A small change" and "e.g." name no flag.
_FLAGS = pattern(
    r"[\W\d]*(?:flags? )?(?!a (?!is\b|on\b|and\b|applies)\w|e\.g)"
    r"((?:(?:f[123]|[a-e])\b[*`)\]]*(?:, ?| and |[/、・と] ?)?)+)"
    r"\s*(?:[(（][^()（）]*[)）](?=\s*[:：—–は]))?(?:は(?![いず]))?(.*)",
    re.IGNORECASE | re.ASCII,
)
_TEST_COMMANDS = pattern(
    r"\W*(?:\w+ )?(?:test commands?|テストコマンド"
    r"|\w{0,12}テスト(?:\w{0,6}コマンド(?:一覧|例)?(?:は|\b)|の?実行(?:方法)?(?=\**[:：])))",
    re.IGNORECASE,
)
_OFF = ("off", "is off", "are off", "no", "false", "オフ", "オフです", "いいえ", "対象外", "対象外です")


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
    start = next((n for n, block in enumerate(part.blocks) if _TEST_COMMANDS.match(block.text)), None)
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
    advice = _RECOMMENDS.search(_PASSED_OVER.sub(" ", text))
    marks = list(_OPTION.finditer(text))
    options: dict[str, str] = {}
    for mark, end in zip(marks, [*(later.start() for later in marks[1:]), len(text)], strict=False):
        options.setdefault(_letter(mark), text[mark.end() : end].split("\n")[0].strip())
    tagged = [letter for letter, option in options.items() if re.search(_RECOMMENDED, option)]
    # A tag that closes one option is not advice about the next.
    explicit = advice and not re.search(rf"\n|{_RECOMMENDED}[)）】]\s*[(（]", advice[0])
    recommended = _letter(advice) if advice and (explicit or not tagged) else tagged[0] if len(tagged) == 1 else ""
    if recommended not in options:
        raise InvalidReplyError(
            _("USER_DECISION_REQUIRED needs options `(A) …`, `(B) …` and a `Recommendation: A` line.")
        )
    return Decision(text, options, recommended)


def _letter(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", next(filter(None, match.groups())))
