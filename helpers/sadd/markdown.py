"""The block structure of Markdown text, with the source lines of each block."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from sadd.patterns import pattern

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HEADING = pattern(r" {0,3}(#{1,6})[ \t\xa0　]+(.*)")
_FENCE = pattern(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?!.*`)|~{3,})(.*)")
_NUMBERING = pattern(r"^\W*(?:\d+(?:[.-]\d+)*[.)]?\s+)?")


@dataclass
class Block:
    """`level` is a heading's rank, or how many lists deep anything else is. `text` is its raw inline source."""

    kind: Literal["heading", "item", "text", "row", "fence"]
    level: int
    text: str
    start: int
    end: int


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # 70 ms to import, which most commands never need.

    # Inline markup would eat the underscores of `__init__.py`, and models indent without meaning code.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "code", "html_block", "lheading", "reference"])


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    depth, fresh_item, in_header = 0, False, False
    tokens = _parser().parse(text)
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type in ("list_item_open", "list_item_close"):
            depth, fresh_item = depth + token.nesting, token.nesting == 1
        elif token.tag == "thead":
            in_header = token.nesting == 1
        elif token.type == "heading_open":
            found.append(Block("heading", int(token.tag[1]), tokens[index + 1].content, start, end))
        elif token.type == "paragraph_open":
            found.append(Block("item" if fresh_item else "text", depth, tokens[index + 1].content, start, end))
            fresh_item = False
        elif token.type == "fence":
            found.append(Block("fence", depth, token.content, start, end))
        elif token.type == "tr_open" and not in_header:
            found.append(Block("row", depth, "", start, end))
        elif token.type == "td_open":
            found[-1].text += tokens[index + 1].content + "\t"
    return found


def outline(text: str) -> list[Block]:
    """Only the headings and fences, which is all that a line-by-line edit needs."""
    lines = split_lines(text)
    # The parser is slow on long lists, so it is shown only the lines that can open or close either.
    kept = [number for number, line in enumerate(lines) if _HEADING.match(line) or _FENCE.match(line)]
    found = blocks("\n".join(_skeleton(lines[number]) for number in kept) + "\n")
    for block in found:
        block.start, block.end = kept[block.start], kept[min(block.end, len(kept)) - 1] + 1
    return found


def _skeleton(line: str) -> str:
    fence = _FENCE.match(line)
    return fence[1] + fence[2] if fence else re.sub("[\xa0　]", " ", line)


def split_lines(text: str) -> list[str]:
    """As the parser counts them; `str.splitlines` also splits at form feeds and Unicode separators."""
    return re.split(r"\r\n|\r|\n", text)


def title_key(title: str) -> str:
    """A title without its numbering, emphasis, case, spacing or closing remark in brackets."""
    return re.sub(r"[\W_]+", "", re.sub(r"[(（].*", "", _NUMBERING.sub("", title[:200]))).casefold()


def is_titled(title: str, names: Sequence[str]) -> bool:
    return title_key(title) in map(title_key, names)
