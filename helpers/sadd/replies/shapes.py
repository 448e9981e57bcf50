"""The vocabulary in which a reply's type is declared. Its format in the brief and its validator both follow from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct

from sadd.replies.sections import Document, Part

LARGEST_REPLY = 1_000_000
MOST_STEPS = 100
# Stands between an agent's report and what it said when a hook then asked it one more thing.
AFTERTHOUGHT = "\n\n# Said afterwards\n\n"


class InvalidReplyError(Exception):
    """Each argument is one thing for the role to correct."""


class Record(Struct, forbid_unknown_fields=True):
    """Part of a reply. A stored one with a field that has since been renamed is refused, and not read without it."""


class Shape(Record, kw_only=True, omit_defaults=True):
    def problems(self) -> Iterator[str]:
        """What is wrong beyond the types of the fields."""
        yield from ()


class YamlReply(Shape):
    """One YAML mapping. A field's annotation is its hint: `name: Annotated[str, "a short title"]`."""

    @classmethod
    def complete(cls, data: dict[str, Any]) -> dict[str, Any]:
        """A look at the raw mapping before it is converted: refuse a forbidden key, or excuse a missing one."""
        return data


class MarkdownReply(Shape):
    """Headed sections and `KEY: value` lines. A field is annotated with a `Section` or a `Marker`."""

    def is_request(self) -> bool:
        """Whether the role stopped to ask for something, so that the sections it owes are not due yet."""
        return False


@dataclass(frozen=True)
class Section:
    heading: str
    hint: str
    aliases: tuple[str, ...] = ()
    required: bool = False
    read: Callable[[Part], object] | None = None
    # What the rest of the reply says against the value that was read.
    contradictions: Callable[[Any, Document], Iterator[str]] | None = None


@dataclass(frozen=True)
class Marker:
    key: str
    hint: str
    required: bool = False
    read: Callable[[list[str]], object] | None = None
    contradictions: Callable[[Any, Document], Iterator[str]] | None = None


@dataclass(frozen=True)
class Field:
    name: str
    type: Any
    note: Any
    required: bool


@cache
def fields(shape: type[Struct]) -> list[Field]:
    hints = get_type_hints(shape, include_extras=True)
    found = []
    for field in msgspec.structs.fields(shape):
        hint = hints[field.name]
        kind, note = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, "")
        found.append(Field(field.name, kind, note, field.required))
    return found


def titles(shape: type[Struct]) -> list[str]:
    sections = [field.note for field in fields(shape) if isinstance(field.note, Section)]
    return [title for section in sections for title in (section.heading, *section.aliases)]


def without_none(kind: Any) -> Any:
    optional = get_origin(kind) in (Union, UnionType)
    return next(member for member in get_args(kind) if member is not NoneType) if optional else kind


def is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)
