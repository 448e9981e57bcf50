"""Finding a Markdown reply's sections and marker lines, outside fenced code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sadd import markdown
from sadd.markdown import Block
from sadd.replies.shapes import is_nothing

_WRAPPED = re.compile(r"^(`{3,})(?:markdown|md)[ \t]*\n(.*)\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_BARE_FENCE = re.compile(r"(`{3,})\w*[ \t]*\n(.*)\n\1", re.DOTALL)
_LABEL = re.compile(r"(?:#{1,6} *|\*\*|__)?([^\s*#:：-][^*:：]{1,40}?)(?:\*\*|__)?(?:[:：](?:\*\*|__)?(.*))?")
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")


@dataclass
class Part:
    """The inside of one section."""

    blocks: list[Block]
    text: str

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
        self._markers = set(map(markdown.title_key, markers))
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
        self._prose: list[str] = []
        for number, line in enumerate(lines):
            if number in fenced:
                self.lines.append(line)
            else:
                self._prose.append(line)
                self.lines += self._normalised(line)
        self.blocks = markdown.blocks("\n".join(self.lines))

    def _normalised(self, line: str) -> list[str]:
        """`**Findings:** none` is a heading and its content, and `• x` is a bullet."""
        label = _LABEL.fullmatch(line.rstrip()) if len(line) < 2000 else None
        key = markdown.title_key(label[1]) if label and label[0] != label[1] else ""
        if label and key in self._labels and not (key in self._markers and re.match(r"\W*\d", label[2] or "")):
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
        return Part(blocks, text.strip().removesuffix("\n---")) if spans else None

    def marked(self, key: str) -> list[str]:
        """What follows `KEY:` on each line that starts with it, bulleted, bold or in backticks."""
        pattern = re.compile(rf"[\s>#*_`]*{key}[*_`]*\s*[:：][*_`]*(.*)", 0 if "_" in key else re.IGNORECASE)
        matches = (pattern.match(_BULLET.sub("", line[:5000])) for line in self._prose)
        return [match[1].strip() for match in matches if match]
