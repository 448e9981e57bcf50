"""A Markdown file of tick boxes that people also edit by hand. Every line that is not ours stays as it is."""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sadd import files, markdown
from sadd.errors import SaddError
from sadd.files import lock
from sadd.messages import N_, _, current, in_every_language, in_language, languages, speaking
from sadd.patterns import pattern
from sadd.text import one_line

_BOX = pattern(r"^\s*(?:[-*+・－]|\d+[.)])\s*[\[［](?P<mark>\s*(?:[xXｘＸ✓✔]\s*)?)[\]］](?!\()\s*(?P<text>.*?)\s*$")
_DONE = pattern(r"\s*<!-- done:.*?-->")
_LINE = pattern(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENT = pattern(r"^[ \t]*<!--.*?-->", re.MULTILINE | re.DOTALL)


# A file's headings in English, each with any further names that it goes by. The first holds the boxes.
Headings = Mapping[str, Sequence[str]]
_LAST_UPDATED = N_("Last updated")


@dataclass
class Box:
    text: str
    done: bool
    line: int


class Checklist:
    """It may be in any language, or in a mix of them."""

    def __init__(self, path: Path, headings: Headings) -> None:
        self.path, self._known, self._of_boxes = path, headings, next(iter(headings))
        if not path.is_file():
            raise SaddError(_("{path} does not exist. Create it first.").format(path=path))
        data = path.read_bytes()
        self._bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self.lines: list[str] = _LINE.findall(files.decode(data, path))
        self._newline = "\r\n" if b"\r\n" in data else "\n"
        self._parse()

    def _parse(self) -> None:
        text = _COMMENT.sub(lambda comment: re.sub(r"[^\r\n]", "", comment[0]), "".join(self.lines))
        blocks = markdown.outline(text)
        self._headings = [block for block in blocks if block.kind == "heading"]
        fenced = {line for block in blocks if block.kind == "fence" for line in range(block.start, block.end)}
        self._visible = {number: line for number, line in enumerate(_LINE.findall(text)) if number not in fenced}

    def save(self) -> None:
        files.write(self.path.resolve(), self._bom + "".join(self.lines).encode())

    @property
    def language(self) -> str:
        """That of the heading above the boxes."""
        titles = [heading.text for heading in self._headings]
        found = (it for it in languages() if markdown.is_titled(in_language(it, self._of_boxes), titles))
        return next(found, current())

    def _sections(self, wanted: str) -> list[range]:
        # A file with only the English headings needs no catalogue.
        are_english = {markdown.is_titled(it.text, list(self._known)) for it in self._headings if it.level > 1}
        names = [wanted] if are_english == {True} else [*in_every_language(wanted), *self._known[wanted]]
        found = []
        for index, heading in enumerate(self._headings):
            if markdown.is_titled(heading.text, names):
                ends = (later.start for later in self._headings[index + 1 :] if later.level <= heading.level)
                found.append(range(heading.end, next(ends, len(self.lines))))
        return found

    @property
    def boxes(self) -> list[Box]:
        sections = self._sections(self._of_boxes)
        if not sections:
            said = _("{path} has no '## {heading}' heading. Put it back above the boxes.")
            raise SaddError(said.format(path=self.path, heading=_(self._of_boxes)))
        numbers = sorted({number for section in sections for number in section if number in self._visible})
        matches = ((number, _BOX.match(self.lines[number])) for number in numbers if self._visible[number].strip())
        return [Box(_DONE.sub("", box["text"]), bool(box["mark"].strip()), number) for number, box in matches if box]

    @property
    def open(self) -> list[Box]:
        return [box for box in self.boxes if not box.done]

    def find(self, item: str) -> Box:
        return self.find_all([item])[0]

    def find_all(self, items: Sequence[str]) -> list[Box]:
        texts = [(_folded(box.text), box) for box in self.boxes] if items else []
        return [self._find(item, texts) for item in dict.fromkeys(items)]

    def _find(self, item: str, texts: Sequence[tuple[str, Box]]) -> Box:
        """The one box that reads `item`; failing that, whose label before a colon is `item`, or that contains it."""
        wanted = _folded(item)
        texts = texts if wanted else []
        matches = (
            [box for text, box in texts if text == wanted]
            or _labelled(wanted, texts)
            or [box for text, box in texts if wanted in text]
        )
        if len(matches) == 1:
            return matches[0]
        with speaking(self.language):
            raise self._no_single_box(item, matches)

    def _no_single_box(self, item: str, matches: Sequence[Box]) -> SaddError:
        boxes = matches or self.boxes
        if matches:
            said = _("'{item}' matches {count} boxes in {path}. Candidates:")
        else:
            said = _("'{item}' matches no box in {path}. Candidates:")
        rows = (_("line {number}: {text}").format(number=it.line + 1, text=it.text) for it in boxes[:50])
        candidates = "".join(f"\n  {row}" for row in rows) or " " + _("none")
        return SaddError(said.format(item=item, count=len(matches), path=self.path) + candidates)

    def tick(self, box: Box, when: str, reason: str = "") -> None:
        if not box.done:
            line = self.lines[box.line]
            body = line.rstrip("\r\n")
            ticked = _marked(body, "x")
            note = f" ({one_line(reason)})" if reason else ""
            self.lines[box.line] = f"{ticked}{note} <!-- done: {when} -->{line[len(body) :]}"

    def reopen(self, box: Box) -> None:
        if box.done:
            self.lines[box.line] = _DONE.sub("", _marked(self.lines[box.line], " "))

    def add(self, items: Sequence[str]) -> None:
        """Add a box for each item that has no open one yet."""
        known = {_folded(box.text) for box in self.open}
        if not all(map(str.strip, items)):
            raise SaddError(_("An item cannot be empty."))
        fresh = {_folded(item): one_line(item) for item in items if _folded(item) not in known}
        self.append(self._of_boxes, [f"- [ ] {item}" for item in fresh.values()])

    def append(self, heading: str, lines: Sequence[str]) -> None:
        """Add lines at the end of a section, which is made if it is missing."""
        if not lines:
            return
        if sections := self._sections(heading):
            at = sections[-1].stop
            while at > sections[-1].start and not self.lines[at - 1].strip():
                at -= 1
        else:
            at, lines = len(self.lines), ["", f"## {in_language(self.language, heading)}", *lines]
        if at and not self.lines[at - 1].endswith(("\n", "\r")):
            self.lines[at - 1] += self._newline
        self.lines[at:at] = [line + self._newline for line in lines]
        self._parse()

    def restamp(self, stamp: str, value: str) -> None:
        """`stamp` is an expression for what follows "Last updated:"."""
        for label in in_every_language(_LAST_UPDATED):
            expression = re.compile(rf"(?i)(\s*>?\s*{re.escape(label)}\s*[:：][^\S\r\n]*){stamp}")
            for number, line in self._visible.items():
                if expression.match(line):
                    self.lines[number] = expression.sub(lambda match: match[1] + value, self.lines[number], count=1)
                    return


@contextmanager
def editing(path: Path, headings: Headings) -> Iterator[Checklist]:
    """Locked and all-or-nothing: an error inside the block leaves the file as it was."""
    with lock(path):
        checklist = Checklist(path, headings)
        yield checklist
        checklist.save()


def create(path: Path, text: str) -> None:
    with lock(path):
        if path.exists():
            raise SaddError(
                _("{path} already exists, and may hold your notes. Add to it, or finish it first.").format(path=path)
            )
        files.write(path, text)


def _labelled(wanted: str, texts: Sequence[tuple[str, Box]]) -> list[Box]:
    """Before its colon, "Step 6: Implement" has the label `6` as well as `step 6`."""
    number = wanted.removeprefix("step ")
    for step in map(_folded, in_every_language("Step")):
        labels = (wanted, f"{step} {number}", f"{step}{number}")
        if found := [box for text, box in texts if text.partition(":")[0] in labels]:
            return found
    return []


def _marked(line: str, mark: str) -> str:
    """The first brackets of a box's line are the box."""
    return re.sub(r"[\[［][^\]］]*[\]］]", f"[{mark}]", line, count=1)


def _folded(text: str) -> str:
    return one_line(unicodedata.normalize("NFKC", text).replace("`", "")).casefold()
