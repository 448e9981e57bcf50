"""A reviewer's findings, each with its severity and its file, however they are laid out."""

import re
from collections.abc import Iterator
from typing import Literal, cast

from sadd.messages import N_, _
from sadd.patterns import pattern
from sadd.replies.nothing import THERE_IS_NONE, is_nothing, opening, plain
from sadd.replies.readers import owed
from sadd.replies.sections import Document, Part
from sadd.replies.shapes import InvalidReplyError, Record

Severity = Literal["Critical", "High", "Medium", "Low"]
OUTSIDE_THE_REMIT = "Outside the remit"
_LEVELS = r"(critical|high|medium|low)"
_NAME = r"(?:重[大要](?:度|性)|深刻度|危険度|優先度)"
_JAPANESE_LEVELS = {
    "Critical": "致命的|緊急|最高|クリティカル",
    "High": "重大|深刻|高",
    "Medium": "中",
    "Low": "軽微|低",
}
_JAPANESE_LEVEL = "|".join(_JAPANESE_LEVELS.values())
# These are everyday words, so only a label counts: named, bracketed, bold, in a cell or at the head of a line.
_JAPANESE_LABEL = pattern(
    rf"{_NAME}(?:[^\w\n]|[はがの]){{0,9}}(?:{_JAPANESE_LEVEL})(?:い|な|程度|です)?(?![く度速])"
    rf"|(?:^[^\w\n]{{0,12}}(?:\d+[.)．] ?)?|[\[［【|\t] ?|\*\*|[(（](?![中低軽]))(?:{_JAPANESE_LEVEL})"
    r"(?:な(?:問題点?|指摘(?:事項)?)|リスク|優先度)?(?= ?(?:[\]］】)）|\t:：—]|\*\*|$))",
    re.MULTILINE,
)
_SEVERITY = pattern(
    rf"[\[【(（［]\W*{_LEVELS}\W*[\]】)）］]|^[\W\d]*{_LEVELS}(?![\w-])|(?:severity|{_NAME})\W+{_LEVELS}"
    rf"|\t\W*{_LEVELS}\W*\t",
    re.IGNORECASE,
)
_TAG = pattern(rf"[\[【]\W*{_LEVELS}\W*[\]】]", re.IGNORECASE)
_PROBLEM = r"(?:(?:問題|懸念)点?|指摘|脆弱性|不具合)(?:事項)?"
# Narrower than `is_nothing`, since `[High] No files changed` and `[High] 警告なし` are findings.
_ZERO = (
    rf"(?:(?:none|n/a|no (?:issues|findings))(?: found)?|(?:特に|該当(?:する)?|項目|{_PROBLEM}|[のは]){{0,5}} ?"
    rf"{THERE_IS_NONE}|0(?: found)?)"
)
_TALLY = pattern(rf"\W*(?:severity\W*)?(?:{_ZERO}\W*)?", re.IGNORECASE)
# What qualifies the problem has no verb in it and makes no exception, so it cannot itself report one.
_ALL_CLEAR = pattern(
    r"no (?:[\w/-]+ ){1,4}(?:issues|findings|problems|concerns)(?: (?:were )?found)?"
    r"|(?!.*(?:以外|他|除))(?:[^ぁ-ん]|[のなにはとや]|に関する|での|大きな|目立った|明らかな|すべき){0,40}"
    rf"{_PROBLEM}[はも]?(?:特に)?{THERE_IS_NONE}",
    re.IGNORECASE,
)
_GRAVE = r"(?:High|HIGH|Critical|CRITICAL)(?![A-Za-z_]|-(?!severity|priority)[a-z])"
# A severity used as a label: in brackets, after its own name, in bold, in a cell or at the head of a line.
_GRAVE_LABEL = pattern(
    rf"(?<![A-Za-z0-9_\])])(?:(?i:\[(?:high|critical|blocker|major)\])"
    rf"|[\[(（【［][^\[\]()（）【】\n]{{0,20}}?{_GRAVE}[^\n]{{0,20}}?[\])）】］])"
    r"|\*\*(?:High|HIGH|Critical|CRITICAL)\*\*"
    rf"|(?i:(?:severity|priority|{_NAME}[はが]?)[^\w\n]{{0,9}}(?<![a-z])(?:high|critical)(?![a-z_]))"
    rf"|(?:^[^A-Za-z\n]{{0,12}}|[|*/→] ?|(?:to|as|is|now) (?={_GRAVE})){_GRAVE}"
    r"(?i:[ -](?:severity|priority|risk))?(?i: (?:issue|finding|problem|bug)s?)?[*_ ]{0,9}(?:[:：—–|.(`]|- |$)",
    re.MULTILINE,
)
_NONE_GRAVE = pattern(
    r"\bno (?:\W?(?:critical|high)\W?(?: or | ?))+"
    r"|(?:(?:critical|high)(?: (?:issues|findings))?(?:\W{1,12}| or | ?(?:と|や|および) ?|(?![ -~]))){1,2}"
    rf"{_ZERO}(?=[.。*)） ]*(?:$|[,|/]|、\W*{_LEVELS}))",
    re.IGNORECASE | re.MULTILINE,
)
_PLACE = pattern(r"`([^`\s:]+)(?::[^`]*)`|`([^`\s]+\.\w+)`|([\w./-]+\.\w+):\d+")
_UNRATED = N_(
    "Start this finding with [Critical], [High], [Medium] or [Low], or write only none if there are no findings"
)


class Finding(Record):
    severity: Severity
    text: str
    file: str


def read_findings(part: Part) -> list[Finding]:
    owed(part)
    found: list[Finding] = []
    group, inside = "", False
    for block in part.blocks:
        said = _with_english_levels(block.text)
        match = _TAG.search(said[:2000]) or _SEVERITY.search(said[:300])
        if (block.kind == "fence" and found) or (not match and _says_none(said)):
            continue
        severity = next(filter(None, match.groups())).title() if match else ""
        rest = said[match.end() :] if match else said
        leads = block.kind == "row" or (block.kind, block.level) == ("item", 1)
        if match and match.start() < 3 and _is_tally(said, rest):
            group, inside = severity, False  # A title such as `#### High`, or a tally such as `- High: none`.
        elif severity or (leads and group and not inside):
            text = rest if match and match.start() < 3 and block.kind != "row" else block.text.replace("\t", " | ")
            found.append(Finding(cast(Severity, severity or group), text.lstrip("*:：—– ").strip(), ""))
            inside = (not leads and block.level != 2 and block.kind != "item") or block.kind == "heading"
        elif found and (inside or block.level > 1 or block.kind == "text"):
            found[-1].text += "\n" + block.text
        elif leads or not (block.kind == "heading" or block.text.rstrip("*").endswith((":", "："))):
            raise InvalidReplyError(f"{_(_UNRATED)}: {block.text[:80]}")
    if not found and not group and not all(_says_none(block.text) for block in part.blocks):
        raise InvalidReplyError(f"{_(_UNRATED)}: {part.text[:80]}")
    for finding in found:
        place = _PLACE.search(finding.text[:1000])
        finding.file = next(filter(None, place.groups())) if place else ""
    return found


def _with_english_levels(text: str) -> str:
    """`重要度: 高` becomes `重要度: High`, so that one set of rules reads both languages."""

    def translated(label: re.Match[str]) -> str:
        name = re.match(_NAME, label[0])
        before, word = re.split(f"({_JAPANESE_LEVEL})", label[0][name.end() if name else 0 :])[:2]
        level = next(level for level, words in _JAPANESE_LEVELS.items() if word in words.split("|"))
        return f"{name[0]}: {level} " if name else before + level

    return _JAPANESE_LABEL.sub(translated, text)


def _is_tally(text: str, rest: str) -> bool:
    """Whether a severity has no finding after it. `High: none, but…` could be either, so it is sent back."""
    if _TALLY.fullmatch(rest) or not re.search(r"\w", _NONE_GRAVE.sub("", text)):
        return True
    if not re.match(r"\W*`", rest) and re.fullmatch(_ZERO, opening(rest)):
        if plain(rest) is None:
            raise InvalidReplyError(f"{_(_UNRATED)}: {text[:80]}")
        return True
    return False


def _says_none(text: str) -> bool:
    return is_nothing(text) or bool(_ALL_CLEAR.fullmatch(plain(text) or ""))


def stray_findings(found: list[Finding], document: Document) -> Iterator[str]:
    """A Critical or High label that was not read as a finding may still be one, wherever it stands."""
    if any(finding.severity in ("Critical", "High") for finding in found):
        return
    text = _NONE_GRAVE.sub("", _with_english_levels(document.without(OUTSIDE_THE_REMIT)))
    if label := _GRAVE_LABEL.search(text):
        line = text[text.rfind("\n", 0, label.end()) + 1 :].partition("\n")[0]
        yield (
            _(
                "This is marked Critical or High, but is not listed as such a finding: {line}. If it stands, "
                "make it a bullet under `### Findings` that starts with its severity. Otherwise leave the label "
                "out."
            ).format(line=line[:120])
        )
