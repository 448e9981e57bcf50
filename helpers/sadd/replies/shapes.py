"""The vocabulary in which a reply's type is declared. Its format in the brief and its validator both follow from it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct

from sadd.patterns import pattern

if TYPE_CHECKING:
    from sadd.replies.sections import Part

LARGEST_REPLY = 1_000_000
MOST_STEPS = 100

_NOTHING = pattern(
    r"[\W_]*(?:(?:none|n/?a|nothing|null|nil|なし|無し|特になし|該当なし|ありません"
    r"|no (?:\w+ )?(?:issues?|findings?|items?|changes?|files?|problems?|proposals?|deviations?|conflicts?))"
    r"(?: (?:were |was |is |are )?(?:found|needed|identified|required|noted|changed|modified|remaining|to report))?"
    r"(?:[*_`)）\]]*\s*(?:[.。:;(（—–]|- )(?P<remark>.*)|[\W_]*))?",
    re.IGNORECASE | re.DOTALL,
)
# A remark after "none" is harmless only if it is short and says that all is well.
_HARMLESS = pattern(
    r"[\W_]*(?:(?:all|everything|the (?:plan|change|work|implementation)|this|it|follows|no|nothing|すべて|全て)"
    r"\b[^\n]{0,200})?",
    re.IGNORECASE,
)
_CAVEAT = pattern(
    r"\b(?:but|however|except|\w*though|(?:can)?not|skip\w*|miss\w*|needs?|fail\w*|block\w*|leak\w*|yet|still)\b|n't"
    r"|ただし|しかし|未",
    re.IGNORECASE,
)
_FILE_EXTENSION = pattern(r"\W*\w+\.\w")


class InvalidReplyError(Exception):
    """Each argument is one thing for the role to correct."""


class Shape(Struct, kw_only=True, omit_defaults=True):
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
    read: "Callable[[Part], object] | None" = None


@dataclass(frozen=True)
class Marker:
    key: str
    hint: str
    required: bool = False
    read: Callable[[list[str]], object] | None = None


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


def is_nothing(text: str) -> bool:
    """`none`, `なし`, `No issues found.` and the like, unless something worth reading follows."""
    match = _NOTHING.fullmatch(text.strip()) if len(text) < 1000 and not _FILE_EXTENSION.match(text) else None
    remark = (match["remark"] or "") if match else ""
    return bool(match and _HARMLESS.fullmatch(remark) and not _CAVEAT.search(remark))


def is_unset(value: str) -> bool:
    """For a field that is only given when it applies, such as a conflict, where a model may well write `false`."""
    return is_nothing(value) or value.strip("*`. ").lower() in ("false", "no")
