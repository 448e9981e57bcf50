"""A reviewer's findings, each with its severity and its file, however they are laid out."""

import re
from typing import Literal, cast

from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing
from sadd.replies.readers import owed
from sadd.replies.sections import Part
from sadd.replies.shapes import InvalidReplyError, Record

Severity = Literal["Critical", "High", "Medium", "Low"]
_LEVELS = r"(critical|high|medium|low)"
_SEVERITY = pattern(
    rf"[\[【(]\W*{_LEVELS}\W*[\]】)]|^[\W\d]*{_LEVELS}(?![\w-])|(?:severity|重大度|重要度)\W+{_LEVELS}|\t\W*{_LEVELS}\W*\t",
    re.IGNORECASE,
)
_TAG = pattern(rf"[\[【]\W*{_LEVELS}\W*[\]】]", re.IGNORECASE)
_TALLY = pattern(r"\W*(?:severity\W*)?(?:(?:none|なし|0|no (?:issues|findings))(?: found)?\W*)?", re.IGNORECASE)
_PLACE = pattern(r"`([^`\s:]+)(?::[^`]*)`|`([^`\s]+\.\w+)`|([\w./-]+\.\w+):\d+")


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
