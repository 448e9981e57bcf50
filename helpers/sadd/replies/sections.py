"""Finding a Markdown reply's sections and marker lines, outside fenced code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sadd import markdown
from sadd.markdown import Block
from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing

_WRAPPED = pattern(r"^(`{3,})(?:markdown|md)[ \t]*\n(.*)\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_BARE_FENCE = pattern(r"(`{3,})\w*[ \t]*\n(.*)\n\1", re.DOTALL)
_LABEL = pattern(r"(?:#{1,6} *|\*\*|__)?([^\s*#:：-][^*:：]{1,40}?)(?:\*\*|__)?(?:[:：](?:\*\*|__)?(.*))?")
_MARKER = pattern(r"[\s>#*_`+-]*(?:\d+[.)]\s[\s*`]*)?([A-Za-z]+(?:_[A-Z]+)*)[*_`]*\s*[:：](?:[*_`]+(?=\s|$))?(.*)")
_ANY_CASE = ("VERDICT", "PROPOSALS")


@dataclass
class Part:
    """The inside of one section."""

    blocks: list[Block]
    text: str
    # Whether a marker line was taken out of it.
    marked: bool = False

    def body(self) -> str:
        return "" if is_nothing(self.text) else self.text.strip()

    def items(self) -> list[str]:
        """Each top-level bullet, row or paragraph, with whatever hangs under it."""
        if is_nothing(self.text):
            return []
        groups: list[list[str]] = []
        listed = any(block.kind in ("item", "row") for block in self.blocks)
        headed = bool(self.blocks) and self.blocks[0].kind == "heading"
        for block in self.blocks:
            leads = block.kind == "row" or (block.kind, block.level) == ("item", 1)
            if block.kind == "heading" if headed else leads or (not listed and block.kind == "text"):
                groups.append([])
            if groups:
                groups[-1].append(block.text.strip().replace("\t", " | "))
        return [item for item in map("\n".join, groups) if not is_nothing(item)]


class Document:
    """`titles` are all the headings that the reply may have. Each ends the section before it, whatever its rank."""

    def __init__(self, text: str, titles: Sequence[str], markers: Sequence[str] = ()) -> None:
        self._titles = set(map(markdown.title_key, titles))
        self._markers = markers
        self._read(text)
        wrapped = _WRAPPED.search("\n".join(self.lines)) or _BARE_FENCE.fullmatch("\n".join(self.lines).strip())
        if wrapped and not any(self._title(block) for block in self.blocks):
            self._read(wrapped[2])

    def _read(self, text: str) -> None:
        lines = markdown.split_lines(text.lstrip("\ufeff").replace("\0", ""))
        outline = markdown.outline("\n".join(lines))
        fenced = {number for block in outline if block.kind == "fence" for number in range(block.start, block.end)}
        # Where a title has a real heading, a line that merely starts with it is prose.
        self._labels = self._titles - set(map(self._title, outline))
        self.lines: list[str] = []
        self._marked: list[tuple[str, str]] = []
        self._marker_lines: list[int] = []
        margin: str | None = None
        for number, line in enumerate(lines):
            # A whole section may be indented.
            margin = line[: len(line) - len(line.lstrip())] if margin is None and line.strip() else margin
            plain = line.removeprefix(margin or "")
            self.lines += [plain] if number in fenced else self._normalised(plain)
            if number not in fenced and self.lines[-1].startswith("#"):
                margin = None
        self.blocks = markdown.blocks("\n".join(self.lines))

    def _normalised(self, line: str) -> list[str]:
        """A marker belongs to no section. `**Findings:** none` is a heading and its content, and `• x` is a bullet."""
        marker = _MARKER.match(line[:5000])
        key, value = (marker[1], marker[2].strip()) if marker else ("", "")
        # "Conflict: none so far" is prose, and "Proposals:" is a heading unless a number follows.
        is_title = markdown.title_key(key) in self._titles and not key.isupper() and not re.match(r"\W*\d", value)
        if (key.upper() if key.upper() in _ANY_CASE else key) in self._markers and not is_title:
            self._marked.append((key.upper(), value))
            self._marker_lines.append(len(self.lines))
            return [""]
        label = _LABEL.fullmatch(line.rstrip()) if len(line) < 2000 else None
        if label and label[0] != label[1] and markdown.title_key(label[1]) in self._labels:
            rank = len(line) - len(line.lstrip("#"))
            return [f"{'#' * (rank or 3)} {label[1]}", *([label[2].strip()] if label[2] else [])]
        return [re.sub(r"^(\s*)[•・‣◦]\s*", r"\1- ", line).replace("\u00a0", " ")]

    def _title(self, block: Block) -> str:
        key = markdown.title_key(block.text) if block.kind == "heading" else ""
        return key if key in self._titles else ""

    def section(self, names: Sequence[str]) -> Part | None:
        """A heading that appears twice gives one section."""
        wanted = set(map(markdown.title_key, names))
        spans: list[list[int]] = []
        blocks, rank = [], 0
        for block in self.blocks:
            if block.kind == "heading" and (self._title(block) or block.level <= rank):
                if rank:
                    spans[-1][1] = block.start
                rank = block.level if self._title(block) in wanted else 0
                if rank:
                    spans.append([block.end, len(self.lines)])
            elif rank:
                blocks.append(block)
        text = "\n".join(line for start, end in spans for line in self.lines[start:end])
        marked = any(start <= line < end for line in self._marker_lines for start, end in spans)
        return Part(blocks, text.strip().removesuffix("\n---"), marked) if spans else None

    def marked(self, key: str) -> list[str]:
        """What follows `KEY:` on each line that starts with it, bulleted, bold or in backticks."""
        return [value for marker, value in self._marked if marker == key]
