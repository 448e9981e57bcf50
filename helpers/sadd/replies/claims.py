"""The paths that lead the bullets and rows of a `Changed files` section."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from sadd.patterns import pattern
from sadd.replies.nothing import opens_with_none
from sadd.replies.sections import Part
from sadd.replies.shapes import Marker, Section
from sadd.snapshots.claims import Claim, expand_braces, leading_name

_STATUS = (
    r"new|add(?:ed)?|creat(?:e|ed)|modif(?:y|ied)|updat(?:e|ed)|edit(?:ed)?|chang(?:e|ed)|delet(?:e|ed)|remov(?:e|ed)"
    r"|renam(?:e|ed)|mov(?:e|ed)|rewr(?:ote|itten)|fixed|新規(?:作成)?|追加|作成|変更|修正|更新|削除"
)
_LEAD = pattern(
    rf"(?:[^\w\s`*\[(./~\"'@$+-]+\s+|\[[ x]\]\s+|(?-i:[AMDR])\s+(?=\S*[./])"
    rf"|[*_\[(]*(?:(?:{_STATUS})(?: files?)?|files?(?=\W*:))(?![\w./-])[*_\])]*\s*(?:[:：—–-][*_]*)?\s*)",
    re.IGNORECASE,
)
_NAME = pattern(
    r"[*_]*\[?(?P<ticks>`+) ?(?P<code>.+?) ?(?P=ticks)(?:\]\([^)]*\))?[*_]*"
    r"|\[(?P<link>[^\]]+)\]\([^)]*\)"
    r"|\*\*(?P<bold>[^*]+?):?\*\*"
    r"|[\"“'](?P<quoted>[^\"”']+)[\"”'](?!\w)"
    r"|[「『](?P<bracketed>[^」』]+)[」』]"
    r"|(?P<bare>[^\s、（：—]+)"
)
_JOINER = pattern(
    rf"(?:\s*[(（](?:{_STATUS})[)）])?(?:\s*(?:[,、，]\s*(?:and\s+|および|及び)?|と|や|・|および|及び|ならびに)\s*"
    r"|\s+(?:and|&|\+|/)\s+|\s*(?P<arrow>→|->|=>)\s*)",
    re.IGNORECASE,
)
_DESCRIPTION = pattern(r"\s+[-–]{1,2}\s|\s*[—（：]|:\s|\s\((?!\d+\))|\t|$")
_LOOKS_LIKE_PATH = pattern(r"(?!(?:e\.g|i\.e|n/a|and/or)$)(?:.*\.[A-Za-z]\w*(?:[:#].*)?|.*/.*)", re.IGNORECASE)
_DELETED = pattern(r"\b(?:deleted?|removed?)\b|削除", re.IGNORECASE)
_UNCHANGED = pattern(
    r"\W*(?:unchanged|not (?:changed|modified)|no changes?(?: needed)?"
    r"|(?:に?は\W*)?(?:未変更|(?:変更|修正)は?(?:なし|不要|ありません|していません|していない))(?:です)?)\W*$",
    re.IGNORECASE,
)
_ANOTHER_NAME = pattern(r"\W*[^\s(]*[./][^\s(]|`[^`]+(?<!\))`\s*(?:$|[,:—–(、：（をと-])")
_BEFORE_DESCRIPTION = pattern(
    rf"^[`*_\"”'」』]*(?:\]\([^)]*\))?[*_]*(?: ?[をにの](?![ぁ-ん]))?"
    rf"(?:[\s:：—–(（,、;-]|(?:{_STATUS})(?: file|しました)?(?:[)）]|(?= ?(?:[\t:：—–,、;-]|[.。]?$))[.。]?))*",
    re.IGNORECASE,
)
_LONGEST = 400


def read_claims(part: Part) -> list[Claim]:
    claims: list[Claim] = []
    # A bullet under a file describes it; one under a label such as `New:` or a folder is a claim.
    described, folder = 0, (0, "")
    for block in part.blocks:
        if block.kind == "fence":
            continue
        if described and block.level > described:
            claims[-1] = replace(claims[-1], what="; ".join(filter(None, (claims[-1].what, block.text)))[:_LONGEST])
            continue
        if block.kind == "row":
            cells = (list(_leading(cell, block.text, listed=True)) for cell in block.text.split("\t")[:2])
            in_row = next((found for found in cells if found and not found[0].text.isdigit()), [])
            claims += _described(in_row, block.text)
            continue
        if block.kind == "text" and block.level:
            continue
        lines = block.text.split("\n")[: 1 if block.level else None]
        found = [
            it for line in lines for it in _described(list(_leading(line, line, listed=block.kind == "item")), line)
        ]
        if folder[0] and block.level > folder[0]:
            found = [replace(claim, phrase=folder[1] + claim.text) for claim in found]
        elif block.kind == "item":
            folder = (block.level, found[0].text) if found and found[0].text.endswith("/") else (0, "")
        is_file = bool(found) and not found[-1].tentative and not found[-1].text.endswith("/")
        described = block.level if block.kind == "item" and is_file else 0
        claims += found
    return claims


def _described(claims: list[Claim], line: str) -> list[Claim]:
    """With what the line goes on to say about them, other than that they are new, modified or deleted."""
    named = [claim for claim in claims if not claim.tentative] or claims
    rest = line[:4000].partition(named[-1].text)[2] if named else ""
    what = _BEFORE_DESCRIPTION.sub("", rest).replace("\t", " ").strip()[:_LONGEST]
    what = what[:-1] if what.count(")") + what.count("）") > what.count("(") + what.count("（") else what
    return [replace(claim, what=what) for claim in claims]


def _leading(line: str, whole: str, *, listed: bool) -> Iterator[Claim]:
    line = line.strip()[:4000]
    if opens_with_none(line):
        return
    while lead := _LEAD.match(line):
        line = line[lead.end() :]
    deleted, first = bool(_DELETED.search(whole)), True
    while name := _NAME.match(line):
        text = name["code"] or name["link"] or name["bold"] or name["quoted"] or name["bracketed"]
        rest = line[name.end() :]
        phrase, tentative = "", False
        if not text:
            text = leading_name(name["bare"]).rstrip(",:;.")
            rest = line[len(text) :]
            ending = _DESCRIPTION.search(line)
            phrase = line[: ending.start()] if ending and ending.start() > len(text) else ""
        if not name["code"] and not _LOOKS_LIKE_PATH.fullmatch(text):
            # `- Makefile — edited` names a file. `- Tests` and `- No other files changed` may not.
            described = listed and first and bool(re.match(r"\s*(?:[—–(]|- )", rest))
            words = leading_name(phrase)
            spaced = listed and first and bool(_LOOKS_LIKE_PATH.fullmatch(words)) and len(words.split()) <= 3
            text, tentative = (words, False) if spaced and "`" not in words else (text, not described)
        # After a comma or an arrow, `total` is more likely a function than a file.
        tentative |= not first and not _LOOKS_LIKE_PATH.fullmatch(text)
        # So is a word with hiragana in it more likely prose, as in "`a.py`と同様にb.pyを修正".
        tentative |= not first and bool(re.search(r"[ぁ-ん]", text)) and not name["code"]
        if not text or _UNCHANGED.match(rest) or (tentative and not listed):
            return
        joiner = _JOINER.match(rest)
        arrow = bool(joiner and joiner["arrow"])
        yield from expand_braces(Claim(text, deleted or arrow, tentative, phrase))
        line, first = rest[joiner.end() :] if joiner else "", False
        if not _ANOTHER_NAME.match(line):
            return  # What follows the comma or the arrow is description.


def reason(found: list[str]) -> str:
    return next((line for line in found if re.search(r"\w", line) and line != "<reason>"), "")


NO_OP = Marker("NO_OP_JUSTIFIED", "why the right change is no change; only if you changed nothing", read=reason)
TITLES = ("Files Modified", "Changed files", "変更ファイル一覧", "Modified files", "Files changed", "変更ファイル")


def changed_files(heading: str, hint: str) -> Section:
    return Section(heading, hint, TITLES, required=True, read=read_claims)
