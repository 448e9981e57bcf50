"""From a reply's text to a value of its declared type."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, TypeVar

from sadd import markdown
from sadd.messages import _
from sadd.patterns import pattern
from sadd.replies import yaml_data
from sadd.replies.coercion import convert, optional_text
from sadd.replies.sections import Document
from sadd.replies.shapes import (
    LARGEST_REPLY,
    InvalidReplyError,
    MarkdownReply,
    Marker,
    Section,
    Shape,
    YamlReply,
    fields,
    titles,
)
from sadd.text import printable, size

S = TypeVar("S", bound=Shape)
_OPENING = pattern(r"([ \t]*)(`{3,}|~{3,})[ \t]*([\w+-]*)[^`]*")
_MOST_BLOCKS = 50


def parse(text: str, shape: type[S]) -> S:
    if not text.strip():
        raise InvalidReplyError(_("The reply is empty. Your final message is the report."))
    # JSON can carry half of a surrogate pair, which nothing downstream can encode.
    text = text.encode(errors="replace").decode()
    if len(text.encode()) > LARGEST_REPLY:
        raise InvalidReplyError(_("The reply is over the limit of {limit}.").format(limit=size(LARGEST_REPLY)))
    text = printable("\n".join(markdown.split_lines(text)))
    reply: Any = _from_yaml(text, shape) if issubclass(shape, YamlReply) else _from_markdown(text, shape)
    if problems := list(reply.problems()):
        raise InvalidReplyError(*problems)
    return reply  # type: ignore[no-any-return]


def _yaml_and_chatter(text: str, shape: type[YamlReply]) -> tuple[str, str]:
    names = "|".join(field.name for field in fields(shape))
    key = re.compile(rf"^[ \t{{\"]*({names})\"?[ \t]*:", re.MULTILINE | re.IGNORECASE)
    lines = markdown.split_lines(text.lstrip("\ufeff"))
    text = "\n".join(lines)
    found = [block for block in _fenced(lines) if key.search(block)]
    if not found:
        start = next((number for number, line in enumerate(lines) if key.match(line)), None)
        if start is None:
            raise InvalidReplyError(
                _("No YAML block with the keys {keys} was found.").format(keys=names.replace("|", ", "))
            )
        if start and lines[start - 1].strip() == "{":
            found = ["\n".join(lines[start - 1 :]).rpartition("}")[0] + "}"]
        else:
            body = textwrap.dedent("\n".join(lines[start:])).split("\n")
            prose = (n for n, line in enumerate(body) if n and not re.match(r"\s|$|- |#|[a-z_]+:|[}\]]", line))
            found = ["\n".join(lines[start:][: next(prose, None)])]
    for block in found[:_MOST_BLOCKS]:
        text = text.replace(block, "", 1)
    # Blocks that each hold some of the keys are one mapping; a key given twice is then refused.
    return "\n".join(dict.fromkeys(map(textwrap.dedent, found))), text


def _fenced(lines: list[str]) -> Iterator[str]:
    """CommonMark would end a block at a fence that is indented inside one of its YAML strings."""
    opening, start = None, 0
    for number, line in enumerate(lines):
        if opening is None:
            opening, start = _OPENING.fullmatch(line), number + 1
        elif line.rstrip().startswith((opening[1] + opening[2], opening[2])) and not line.strip(" \t`~"):
            if opening[3].lower() in ("", "yaml", "yml", "json"):
                yield "\n".join(lines[start:number])
            opening = None
    if opening:
        raise InvalidReplyError(_("The reply is cut off: its last code block is never closed."))


def _from_yaml(text: str, shape: type[YamlReply]) -> YamlReply:
    source, chatter = _yaml_and_chatter(text, shape)
    names = "|".join([yaml_data.JUDGED, *(field.name for field in fields(shape))])
    if stray := re.search(rf"(?:^[ \t\"-]{{0,40}}|[{{,] ?\"?|`)({names})\"?:", chatter, re.MULTILINE):
        raise InvalidReplyError(
            _("`{key}:` also appears outside the YAML block. Give one block, and all in it.").format(key=stray[1])
        )
    data = yaml_data.load_prose(source)
    if not isinstance(data, dict):
        raise InvalidReplyError(_("The YAML must be a mapping."))
    if len(data) == 1 and data.keys().isdisjoint(field.name for field in fields(shape)):
        data = next((inner for inner in data.values() if isinstance(inner, dict)), data)
    return convert(shape.complete(data), shape)


def _from_markdown(text: str, shape: type[Shape]) -> Shape:
    markers = [field.note.key for field in fields(shape) if isinstance(field.note, Marker)]
    document = Document(text, titles(shape), markers)
    values: dict[str, object] = {}
    missing: list[str] = []
    problems: list[str] = []
    for field in fields(shape):
        note = field.note
        if isinstance(note, Marker) and (lines := document.marked(note.key)):
            values[field.name] = note.read(lines) if note.read else _one_value(note.key, lines)
        elif isinstance(note, Section) and (part := document.section((note.heading, *note.aliases))):
            if part.repeated and (note.required or note.read):
                raise InvalidReplyError(
                    _("`### {heading}` appears twice, with different content. Give it once.").format(
                        heading=note.heading
                    )
                )
            values[field.name] = note.read(part) if note.read else part.body() if field.type is str else part.items()
        elif note.required:
            missing.append(
                _("The `{key}:` line is missing.").format(key=note.key)
                if isinstance(note, Marker)
                else _("The `### {heading}` section is missing.").format(heading=note.heading)
            )
        if field.name in values and note.contradictions:
            problems += note.contradictions(values[field.name], document)
    reply = shape(**values)
    if not (isinstance(reply, MarkdownReply) and reply.is_request()):
        problems += missing
    if problems:
        raise InvalidReplyError(*problems)
    return reply


def _one_value(key: str, lines: list[str]) -> str:
    given = {optional_text(line, key) for line in lines} - {""}
    if len(given) > 1 or not all(lines):
        raise InvalidReplyError(
            _("Give one `{key}:` line with its value on that line, or leave it out.").format(key=key)
        )
    return given.pop() if given else ""
