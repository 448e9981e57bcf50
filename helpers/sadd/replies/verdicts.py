"""The verdict of a reviewer or a tester. It is PASS only when it is plain and the reply says nothing else."""

import re
import unicodedata
from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern
from sadd.replies.nothing import plain
from sadd.replies.sections import Document
from sadd.replies.shapes import InvalidReplyError

# On its own or in a few compounds. "期限切れ判定" is a check in the code.
_JAPANESE_LABEL = r"(?:最終|総合|合否|レビュー|テスト|(?<!\w)再?)判定(?:結果)?"
# Any label that ends in the word, with its value on the same line or the next.
_LABELLED = pattern(
    rf"(?:verdict|{_JAPANESE_LABEL})(?: ?\([^()\n]{{0,40}}\))?[*_` ]{{0,9}}(?:[:=—–→】]|- )[*_`:\s]{{0,20}}"
    r"(?:VERDICT:)?(.*)"
    rf"|^[#*_ ]{{1,9}}(?:\w{{1,20}} )?(?:verdict|{_JAPANESE_LABEL})[*_ ]{{0,9}}\n\s{{0,20}}"
    r"(?:\W{0,9}VERDICT\W{0,9}:)?(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_FAIL = pattern(
    r"(?<![A-Za-z_])(?<!previous )(?<!earlier )(?<!前回の )(?<!前回の)FAIL(?![A-Za-z_])"
    r"|(?i:(?:verdict|overall|conclusion)(?:[\W_]{1,9}(?:is|to|now)){0,2}[\W_]{1,9}fail(?:ed)?\b)|不合格"
    r"|(?:判定|結論|総評|総合(?:評価)?|(?:総合|最終|レビュー|判定)結果)(?:としては|[\W_はを]){1,9}"
    r"(?:NG|失敗|不可|却下|否認|要修正|差し?戻し)(?:です|と|に|(?!\w))"
)
_FAILED_BEFORE = pattern(
    r"(?:前回|以前|先ほど)[のは]? ?(?:不合格|FAIL)(?=[^。\n]{0,80}(?:解消|解決|修正)"
    r"(?:済み|(?:され|し)(?:ました|ています|た|ている))(?:です|ことを確認しました)?(?:。|$))"
)


def _is_pass(value: str) -> bool:
    return plain(value) in ("pass", "passed", "合格", "合格です")


def read(lines: list[str]) -> str:
    if any(re.match(r"[\W_]*(?:fail|不合格)", line, re.IGNORECASE) for line in lines):
        return "FAIL"
    if not all(map(_is_pass, lines)):
        raise InvalidReplyError(_("The `VERDICT:` line must say PASS or FAIL, and nothing else."))
    return "PASS"


def contradictions(verdict: str, document: Document) -> Iterator[str]:
    """Code cannot tell a second verdict that revises the first from one that is only quoted."""
    if verdict != "PASS":
        return
    source = unicodedata.normalize("NFKC", document.source)
    others = [it[0] for it in _LABELLED.finditer(source) if not _is_pass(it[1] or it[2] or "")]
    prose = (re.sub(r"`[^`]*`", "", block.text) for block in document.blocks if block.kind != "fence")
    lines = (line for text in prose for line in unicodedata.normalize("NFKC", text).split("\n"))
    others += [line for line in lines if _FAIL.search(_FAILED_BEFORE.sub("", line))]
    if others:
        yield (
            _(
                "The verdict is PASS, but the reply also says: {line}. Give one `VERDICT:` line and quote no "
                "other. If a command printed the word FAIL, put it in backticks."
            ).format(line=others[0][:120])
        )
