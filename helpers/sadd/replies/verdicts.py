"""The verdict of a reviewer or a tester. It is PASS only when it is plain and the reply says nothing else."""

import re
from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern
from sadd.replies.nothing import plain
from sadd.replies.sections import Document
from sadd.replies.shapes import InvalidReplyError

# Any label that ends in the word, with its value on the same line or the next.
_LABELLED = pattern(
    r"(?:verdict|(?:最終|総合)判定)(?: \([^()\n]{0,40}\))?[*_` ]{0,9}(?:[:：=—–→]|- )[*_`\s]{0,20}(?:VERDICT:)?(.*)"
    r"|^[#*_ ]{1,9}(?:\w{1,20} )?verdict[*_ ]{0,9}\n\s{0,20}(?:\W{0,9}VERDICT\W{0,9}:)?(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_FAIL = pattern(
    r"(?<![A-Za-z_])(?<!previous )(?<!earlier )(?<!前回の )(?<!前回の)FAIL(?![A-Za-z_])"
    r"|(?i:(?:verdict|overall|conclusion)(?:[\W_]{1,9}(?:is|to|now)){0,2}[\W_]{1,9}fail(?:ed)?\b)|不合格"
)


def _is_pass(value: str) -> bool:
    return plain(value) in ("pass", "passed")


def read(lines: list[str]) -> str:
    if any(re.match(r"[\W_]*fail", line, re.IGNORECASE) for line in lines):
        return "FAIL"
    if not all(map(_is_pass, lines)):
        raise InvalidReplyError(_("The `VERDICT:` line must say PASS or FAIL, and nothing else."))
    return "PASS"


def contradictions(verdict: str, document: Document) -> Iterator[str]:
    """Code cannot tell a second verdict that revises the first from one that is only quoted."""
    if verdict != "PASS":
        return
    others = [it[0] for it in _LABELLED.finditer(document.source) if not _is_pass(it[1] or it[2] or "")]
    prose = (re.sub(r"`[^`]*`", "", block.text) for block in document.blocks if block.kind != "fence")
    others += [line for text in prose for line in text.split("\n") if _FAIL.search(line)]
    if others:
        yield (
            _(
                "The verdict is PASS, but the reply also says: {line}. Give one `VERDICT:` line and quote no "
                "other. If a command printed the word FAIL, put it in backticks."
            ).format(line=others[0][:120])
        )
