"""From YAML's plain text values to the type that is wanted, reading `4/5`, `NO` and `none` as they were meant."""

import re
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing, is_unset
from sadd.replies.shapes import InvalidReplyError, fields, is_struct, without_none

T = TypeVar("T")
_NUMBER = pattern(r"\W*?(-?\d*\.?\d+(?:e-?\d+)?)\s*(?:/\s*5(?:\.0)?|out of 5)?\s*(%)?\W*?(?:[(—–].*|- .*)?", re.S)
_WORDS = {"true": "yes", "false": "no", "y": "yes", "n": "no", "on": "yes", "off": "no", "critical": "high"}


def convert(data: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(_coerce(data, kind), kind, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidReplyError(str(error).replace("$.", "")) from None


def _coerce(value: Any, kind: Any) -> Any:
    plain = without_none(kind)
    empty = isinstance(value, str) and is_nothing(value)
    if get_origin(plain) is list:
        items = [] if empty else value if isinstance(value, list) else [value]
        keep = (item for item in items if not (isinstance(item, str) and is_nothing(item)))
        return [_coerce(item, get_args(plain)[0]) for item in keep]
    if plain is not kind and isinstance(value, str) and is_unset(value):
        return None
    if is_struct(plain) and isinstance(value, dict):
        given = {re.sub(r"[ -]", "_", key.strip("* ").lower()): item for key, item in value.items()}
        wanted = [field for field in fields(plain) if field.name in given]
        blank = {field.name for field in wanted if given[field.name] in ("", "null", "~") and not field.required}
        return {field.name: _coerce(given[field.name], field.type) for field in wanted if field.name not in blank}
    if get_origin(plain) is dict and isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return {str(key): _coerce(item, get_args(plain)[1]) for key, item in pairs}
    if plain is str:
        return _as_text(value).strip()
    return _scalar(value, plain) if isinstance(value, str) else value


def _scalar(value: str, kind: Any) -> object:
    first = re.match(r"\W*(\w+)\W*?(?:$|[(—–,.:;]|- )", value[:200])
    word = first[1].lower() if first else value
    if kind is bool:
        return {"yes": True, "no": False}.get(_WORDS.get(word, word), value)
    if get_origin(kind) is Literal:
        options = {option.lower(): option for option in get_args(kind)}
        return options.get(value.lower()) or options.get(word) or options.get(_WORDS.get(word, ""), value)
    if kind in (int, float) and (number := _NUMBER.fullmatch(re.sub(r"(?i)^step[ -]?", "", value[:200]))):
        return float(number[1]) / 100 if number[2] else float(number[1])
    return value


def _as_text(value: Any) -> str:
    """An unquoted `- Rename: this` is a mapping to YAML and a sentence to its writer."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_as_text(item)}" for key, item in value.items())
    return "; ".join(map(_as_text, value)) if isinstance(value, list) else str(value)
