"""Telling a reply that says "none" from one that only starts that way."""

import re

from sadd.patterns import pattern

_NOTHING = pattern(
    r"[\W_]*(?:(?:none|n/?a|nothing|null|nil|なし|無し|特になし|該当なし|ありません"
    r"|no (?:\w+ )?(?:issues?|findings?|items?|changes?|files?|problems?|proposals?|deviations?|conflicts?))"
    r"(?: (?:were |was |is |are )?(?:found|needed|identified|required|noted|changed|modified|remaining|to report))?"
    r"(?:[*_`)）\]]*\s*(?:[.。:;(（—–]|- )(?P<remark>.*)|[\W_]*))?",
    re.IGNORECASE | re.DOTALL,
)
# A remark after "none" is harmless only if it is short and says that all is well.
_HARMLESS = pattern(
    r"[\W_]*(?:(?:all|everything|the (?:plan|change|work|implementation)|this|it|follows|no|nothing|すべて|全て)"
    r"\b[^\n]{0,200})?",
    re.IGNORECASE,
)
_CAVEAT = pattern(
    r"\b(?:but|however|except|\w*though|(?:can)?not|skip\w*|miss\w*|needs?|fail\w*|block\w*|leak\w*|yet|still)\b|n't"
    r"|ただし|しかし|未",
    re.IGNORECASE,
)
_FILE_EXTENSION = pattern(r"\W*\w+\.\w")


def is_nothing(text: str) -> bool:
    """`none`, `なし`, `No issues found.` and the like, unless something worth reading follows."""
    match = _NOTHING.fullmatch(text.strip()) if len(text) < 1000 and not _FILE_EXTENSION.match(text) else None
    remark = (match["remark"] or "") if match else ""
    return bool(match and _HARMLESS.fullmatch(remark) and not _CAVEAT.search(remark))


def is_unset(value: str) -> bool:
    """For a field that is only given when it applies, such as a conflict, where a model may well write `false`."""
    return is_nothing(value) or value.strip("*`. ").lower() in ("false", "no")
