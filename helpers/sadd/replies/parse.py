"""From a reply's text to a value of its declared type."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, TypeVar

from sadd import markdown
from sadd.patterns import pattern
from sadd.replies import yaml_data
from sadd.replies.coercion import convert
from sadd.replies.nothing import is_unset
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


def parse(text: str, shape: type[S]) -> S:
    if not text.strip():
        raise InvalidReplyError("The reply is empty. Your final message is the report.")
    if len(text.encode()) > LARGEST_REPLY:
        raise InvalidReplyError(f"The reply is over the limit of {size(LARGEST_REPLY)}.")
    text = printable("\n".join(markdown.split_lines(text)))
    reply: Any = _from_yaml(text, shape) if issubclass(shape, YamlReply) else _from_markdown(text, shape)
    if problems := list(reply.problems()):
        raise InvalidReplyError(*problems)
    return reply  # type: ignore[no-any-return]


def yaml_source(text: str, shape: type[YamlReply]) -> str:
    """The YAML in a reply, without the chatter around it."""
    names = "|".join(field.name for field in fields(shape))
    key = re.compile(rf"^[ \t{{\"]*({names})\"?[ \t]*:", re.MULTILINE | re.IGNORECASE)
    lines = markdown.split_lines(text.lstrip("\ufeff"))
    found = list(dict.fromkeys(block for block in _fenced(lines) if key.search(block)))
    if found:
        # Blocks that each hold some of the keys are one mapping; a key given twice is then refused.
        return "\n".join(found)
    start = next((number for number, line in enumerate(lines) if key.match(line)), None)
    if start is None:
        raise InvalidReplyError(f"No YAML block with the keys {names.replace('|', ', ')} was found.")
    if start and lines[start - 1].strip() == "{":
        return "\n".join(lines[start - 1 :]).rpartition("}")[0] + "}"
    body = textwrap.dedent("\n".join(lines[start:])).split("\n")
    prose = (n for n, line in enumerate(body) if n and not re.match(r"\s|$|- |#|[a-z_]+:|[}\]]", line))
    return "\n".join(body[: next(prose, None)])


def _fenced(lines: list[str]) -> Iterator[str]:
    """CommonMark would end a block at a fence that is indented inside one of its YAML strings."""
    opening, start = None, 0
    for number, line in enumerate(lines):
        if opening is None:
            opening, start = _OPENING.fullmatch(line), number + 1
        elif line.rstrip().startswith((opening[1] + opening[2], opening[2])) and not line.strip(" \t`~"):
            if opening[3].lower() in ("", "yaml", "yml", "json"):
                yield textwrap.dedent("\n".join(lines[start:number]))
            opening = None
    if opening:
        raise InvalidReplyError("The reply is cut off: its last code block is never closed.")


def _from_yaml(text: str, shape: type[YamlReply]) -> YamlReply:
    data = yaml_data.load_prose(yaml_source(text, shape))
    if not isinstance(data, dict):
        raise InvalidReplyError("The YAML must be a mapping.")
    if len(data) == 1 and data.keys().isdisjoint(field.name for field in fields(shape)):
        data = next((inner for inner in data.values() if isinstance(inner, dict)), data)
    return convert(shape.complete(data), shape)


def _from_markdown(text: str, shape: type[Shape]) -> Shape:
    markers = [field.note.key for field in fields(shape) if isinstance(field.note, Marker)]
    document = Document(text, titles(shape), markers)
    values: dict[str, object] = {}
    missing = []
    for field in fields(shape):
        note = field.note
        if isinstance(note, Marker) and (lines := document.marked(note.key)):
            values[field.name] = note.read(lines) if note.read else "" if is_unset(lines[0]) else lines[0]
        elif isinstance(note, Section) and (part := document.section((note.heading, *note.aliases))):
            values[field.name] = note.read(part) if note.read else part.body() if field.type is str else part.items()
        elif note.required:
            what = f"`{note.key}:` line" if isinstance(note, Marker) else f"`### {note.heading}` section"
            missing.append(f"The {what} is missing.")
    reply = shape(**values)
    if missing and not (isinstance(reply, MarkdownReply) and reply.is_request()):
        raise InvalidReplyError(*missing)
    return reply
