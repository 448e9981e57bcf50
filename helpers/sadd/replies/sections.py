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
_MARKER = pattern(
    r"[\s>#*_`+-]*(?:\d+[.)]\s[\s*`]*)?([A-Za-z]+(?:_[A-Z]+)*)[*_`]*\s*(?:[:：]|$)(?:[*_`]+(?=\s|$))?(.*)"
)
# Each way of numbering a list. Markdown knows only `1. ` and `1) `.
_NUMBERINGS = (
    pattern(r"\d{1,3}(?:[.)]\s+|(?:．(?![０-９])|）|[.)、](?=[^ -~]|`))\s*)"),
    pattern(r"[①-⑳][.．:：]?\s*"),
    pattern(r"[(（]\d{1,3}[)）]\s*"),
    pattern(r"(?:Step|ステップ|手順) ?\d{1,3}[.．:：]\s*"),
)
_ANY_CASE = ("VERDICT", "PROPOSALS", "READINESS")


@dataclass
class Part:
    """The inside of one section."""

    blocks: list[Block]
    text: str
    # Whether a marker line was taken out of it.
    marked: bool = False
    # Whether its heading appears again, over other text.
    repeated: bool = False

    def body(self) -> str:
        return "" if is_nothing(self.text) else self.text.strip()

    def items(self) -> list[str]:
        """Each top-level bullet, row or paragraph, with whatever hangs under it."""
        if is_nothing(self.text):
            return []
        groups: list[list[str]] = []
        headed = bool(self.blocks) and self.blocks[0].kind == "heading"
        bulleted = "" if headed else _as_bullets(self.text)
        blocks = markdown.blocks(bulleted) if bulleted else self.blocks
        listed = any(block.kind in ("item", "row") for block in blocks)
        for block in blocks:
            leads = block.kind == "row" or (block.kind, block.level) == ("item", 1)
            if block.kind == "heading" if headed else leads or (not listed and block.kind == "text"):
                groups.append([])
            if groups:
                groups[-1].append(block.text.strip().replace("\t", " | "))
        return [item for item in map("\n".join, groups) if not is_nothing(item)]


def _as_bullets(text: str) -> str:
    """A list numbered `1．` or `①` as Markdown, or nothing if it is not one. Any other numbering is part of an item."""
    lines = text.split("\n")
    fenced = {n for block in markdown.outline(text) if block.kind == "fence" for n in range(block.start, block.end)}
    prose = [(number, line) for number, line in enumerate(lines) if number not in fenced]
    numbering = next((it for _, line in prose for it in _NUMBERINGS if it.match(line)), None)
    marks = {number: mark for number, line in prose if numbering and (mark := numbering.match(line))}
    is_markdown = all(re.fullmatch(r"[0-9]+[.)][ \t]+", mark[0]) for mark in marks.values())
    if is_markdown or lines[0].startswith(("- ", "* ", "+ ")):
        return ""
    lines = [f"- {line[marks[n].end() :]}" if n in marks else f"  {line}" for n, line in enumerate(lines)]
    return "\n".join(lines[min(marks) :])


class Document:
    """`titles` are all the headings that the reply may have. Each ends the section before it, whatever its rank."""

    def __init__(self, text: str, titles: Sequence[str], markers: Sequence[str] = ()) -> None:
        self._titles = set(map(markdown.title_key, titles))
        self._markers = markers
        self._read(text)
        whole = self.source.strip()
        wrapped = _WRAPPED.search(whole) or _BARE_FENCE.fullmatch(whole)
        if wrapped and not any(self._title(block) for block in self.blocks):
            # The empty heading ends the last section where the fence did.
            self._read(f"{whole[: wrapped.start()]}\n{wrapped[2]}\n#\n{whole[wrapped.end() :]}")

    def _read(self, text: str) -> None:
        lines = markdown.split_lines(text.lstrip("\ufeff").replace("\0", ""))
        self.source = "\n".join(lines)
        outline = markdown.outline(self.source)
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
        if marker := self._marker(line):
            self._marked.append(marker)
            self._marker_lines.append(len(self.lines))
            return [""]
        label = _LABEL.fullmatch(line.rstrip()) if len(line) < 2000 else None
        labels = self._titles if line.startswith("#") and label and label[2] else self._labels
        if label and label[0] != label[1] and markdown.title_key(label[1]) in labels:
            rank = len(line) - len(line.lstrip("#"))
            return [f"{'#' * (rank or 3)} {label[1]}", *([label[2].strip()] if label[2] else [])]
        return [re.sub(r"^(\s*)[•・‣◦]\s*", r"\1- ", line).replace("\u00a0", " ")]

    def _marker(self, line: str) -> tuple[str, str] | None:
        match = _MARKER.match(line[:5000])
        key, value = (match[1], match[2].strip()) if match else ("", "")
        # "Conflict: none so far" is prose, and "Proposals:" is a heading unless a number follows.
        is_title = markdown.title_key(key) in self._titles and not key.isupper() and not re.match(r"\W*\d", value)
        if key.upper() in _ANY_CASE:
            # A quoted verdict is somebody else's.
            key = key.upper() if re.match(r"[^>:：]*[:：]", line) else ""
        return (key, value) if key in self._markers and not is_title else None

    def _title(self, block: Block) -> str:
        key = markdown.title_key(block.text) if block.kind == "heading" else ""
        return key if key in self._titles else ""

    def _spans(self, names: Sequence[str]) -> list[range]:
        """The lines under each heading that has one of these names."""
        wanted = set(map(markdown.title_key, names))
        spans: list[range] = []
        rank = 0
        for block in self.blocks:
            if block.kind == "heading" and (self._title(block) or block.level <= rank):
                if rank:
                    spans[-1] = range(spans[-1].start, block.start)
                rank = block.level if self._title(block) in wanted else 0
                if rank:
                    spans.append(range(block.end, len(self.lines)))
        return spans

    def section(self, names: Sequence[str]) -> Part | None:
        """A heading that appears twice gives one section, in which a mere copy counts once."""
        spans = self._spans(names)
        texts = {"\n".join(self.lines[it.start : it.stop]).strip().removesuffix("\n---").strip(): it for it in spans}
        inside = {number for span in texts.values() for number in span}
        blocks = [block for block in self.blocks if block.start in inside]
        marked, repeated = not inside.isdisjoint(self._marker_lines), len(texts.keys() - {""}) > 1
        return Part(blocks, "\n\n".join(texts).strip(), marked, repeated) if spans else None

    def without(self, name: str) -> str:
        """All the text but that of one section."""
        inside = {number for span in self._spans([name]) for number in span}
        return "\n".join(line for number, line in enumerate(self.lines) if number not in inside)

    def marked(self, key: str) -> list[str]:
        """What follows `KEY:` on each line that starts with it, bulleted, bold or in backticks."""
        return [value for marker, value in self._marked if marker == key]
