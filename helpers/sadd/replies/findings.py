"""A reviewer's findings, each with its severity and its file, however they are laid out."""

import re
from collections.abc import Iterator
from typing import Literal, cast

from sadd.messages import N_, _
from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing, plain
from sadd.replies.readers import owed
from sadd.replies.sections import Document, Part
from sadd.replies.shapes import InvalidReplyError, Record

Severity = Literal["Critical", "High", "Medium", "Low"]
OUTSIDE_THE_REMIT = "Outside the remit"
_LEVELS = r"(critical|high|medium|low)"
_SEVERITY = pattern(
    rf"[\[【(]\W*{_LEVELS}\W*[\]】)]|^[\W\d]*{_LEVELS}(?![\w-])|(?:severity|重大度|重要度)\W+{_LEVELS}|\t\W*{_LEVELS}\W*\t",
    re.IGNORECASE,
)
_TAG = pattern(rf"[\[【]\W*{_LEVELS}\W*[\]】]", re.IGNORECASE)
_TALLY = pattern(r"\W*(?:severity\W*)?(?:(?:none|なし|0|no (?:issues|findings))(?: found)?\W*)?", re.IGNORECASE)
_ALL_CLEAR = pattern(r"no (?:[\w/-]+ ){1,4}(?:issues|findings|problems|concerns)(?: (?:were )?found)?", re.IGNORECASE)
_GRAVE = r"(?:High|HIGH|Critical|CRITICAL)(?![A-Za-z_]|-(?!severity|priority)[a-z])"
# A severity used as a label: in brackets, after its own name, in bold, in a cell or at the head of a line.
_GRAVE_LABEL = pattern(
    rf"(?<![A-Za-z0-9_\])])(?:(?i:\[(?:high|critical|blocker|major)\])"
    rf"|[\[(（【][^\[\]()（）【】\n]{{0,20}}?{_GRAVE}[^\n]{{0,20}}?[\])）】])"
    r"|\*\*(?:High|HIGH|Critical|CRITICAL)\*\*"
    r"|(?i:(?:severity|priority|重大度|重要度)[^\w\n]{1,9}(?:high|critical)\b)"
    rf"|(?:^[^A-Za-z\n]{{0,12}}|[|*/→] ?|(?:to|as|is|now) (?={_GRAVE})){_GRAVE}"
    r"(?i:[ -](?:severity|priority|risk))?(?i: (?:issue|finding|problem|bug)s?)?[*_ ]{0,9}(?:[:：—–|.(`]|- |$)",
    re.MULTILINE,
)
_NONE_GRAVE = pattern(
    r"\bno (?:\W?(?:critical|high)\W?(?: or | ?))+"
    r"|(?:(?:critical|high)(?: (?:issues|findings))?(?:\W{1,12}| or )){1,2}"
    r"(?:none|0件?|なし)(?: found)?(?=[.。*) ]*(?:$|[,|/]))",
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
        match = _TAG.search(block.text[:2000]) or _SEVERITY.search(block.text[:300])
        if (block.kind == "fence" and found) or (not match and _says_none(block.text)):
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
        elif leads or not (block.kind == "heading" or block.text.rstrip("*").endswith((":", "："))):
            raise InvalidReplyError(f"{_(_UNRATED)}: {block.text[:80]}")
    if not found and not group and not all(_says_none(block.text) for block in part.blocks):
        raise InvalidReplyError(f"{_(_UNRATED)}: {part.text[:80]}")
    for finding in found:
        place = _PLACE.search(finding.text[:1000])
        finding.file = next(filter(None, place.groups())) if place else ""
    return found


def _says_none(text: str) -> bool:
    return is_nothing(text) or bool(_ALL_CLEAR.fullmatch(plain(text) or ""))


def stray_findings(found: list[Finding], document: Document) -> Iterator[str]:
    """A Critical or High label that was not read as a finding may still be one, wherever it stands."""
    if any(finding.severity in ("Critical", "High") for finding in found):
        return
    text = _NONE_GRAVE.sub("", document.without(OUTSIDE_THE_REMIT))
    if label := _GRAVE_LABEL.search(text):
        line = text[text.rfind("\n", 0, label.end()) + 1 :].partition("\n")[0]
        yield (
            _(
                "This is marked Critical or High, but is not listed as such a finding: {line}. If it stands, "
                "make it a bullet under `### Findings` that starts with its severity. Otherwise leave the label "
                "out."
            ).format(line=line[:120])
        )
