"""From YAML's plain text values to the type that is wanted, reading `4/5`, `NO` and `none` as they were meant."""

import re
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from sadd.messages import _
from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing, is_unset, opening, opens_with_none, plain
from sadd.replies.shapes import InvalidReplyError, fields, is_struct, without_none

T = TypeVar("T")
_NUMBER = pattern(r"(?:step[ -]?)?(\d{1,9}(?:\.\d{1,20})?|\.\d{1,20}) *(?:/ *5(?:\.0)?|out of 5|(%))?")
_WORDS = {"true": "yes", "false": "no", "y": "yes", "n": "no", "on": "yes", "off": "no", "critical": "high"}


def convert(data: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(_coerce(data, kind, ""), kind, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidReplyError(str(error).replace("$.", "")) from None


def optional_text(value: str, key: str) -> str:
    """The value of a field that is only given when it applies, or nothing."""
    if is_unset(value):
        return ""
    if opens_with_none(value):
        raise InvalidReplyError(
            _("`{key}` says none and then says more. Write none alone, or only what applies.").format(key=key)
        )
    return value


def _coerce(value: Any, kind: Any, key: str) -> Any:
    wanted = without_none(kind)
    if get_origin(wanted) is list:
        items = value if isinstance(value, list) else [value]
        # `.` and `*` have no word in them, but they are paths.
        keep = (it for it in items if it in (".", "*", "**") or not (isinstance(it, str) and is_nothing(it)))
        return [_coerce(item, get_args(wanted)[0], key) for item in keep]
    if is_struct(wanted) and isinstance(value, dict):
        return _record(value, wanted)
    if get_origin(wanted) is dict and isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return {str(name): _coerce(item, get_args(wanted)[1], key) for name, item in pairs}
    if wanted is str:
        text = _as_text(value).strip()
        return text if kind is str else optional_text(text, key) or None
    return _scalar(value, kind, key) if isinstance(value, str) else value


def _record(mapping: dict[str, Any], kind: Any) -> dict[str, Any]:
    record = {}
    for field in fields(kind):
        given = [item for key, item in mapping.items() if re.sub(r"[ -]", "_", key.strip("* ").lower()) == field.name]
        if len(given) > 1:
            raise InvalidReplyError(_("The key `{key}` appears twice in one mapping.").format(key=field.name))
        if given and (field.required or given[0] not in ("", "null", "~")):
            record[field.name] = _coerce(given[0], field.type, field.name)
    return record


def _scalar(value: str, kind: Any, key: str) -> object:
    wanted = without_none(kind)
    # No remark can make these two more favourable than they are. A number beside N/A would be a score after all.
    if wanted is not kind and opening(value) in ("n/a", "na", "not applicable", "null") and not re.search(r"\d", value):
        return None
    word = opening(value) if opening(value) in ("high", "critical") else plain(value) or ""
    if wanted in (int, float):
        # `plain` takes a leading minus or point for a bullet or a full stop.
        number = _NUMBER.fullmatch(f".{word}" if value.startswith(".") else word)
        if number and not re.match(r"\W*[-<>]", value):
            return float(number[1]) / (100 if number[2] else 1)
        expected = _("one number")
    elif wanted is bool or get_origin(wanted) is Literal:
        options = {"yes": True, "no": False} if wanted is bool else {it.lower(): it for it in get_args(wanted)}
        if (said := word if word in options else _WORDS.get(word, "")) in options:
            return options[said]
        expected = _(" or ").join(get_args(wanted) or ("true", "false"))
    else:
        return value
    raise InvalidReplyError(
        _("`{key}` must be {expected} with no remark or comment, not `{value}`.").format(
            key=key, expected=expected, value=value[:80]
        )
    )


def _as_text(value: Any) -> str:
    """An unquoted `- Rename: this` is a mapping to YAML and a sentence to its writer."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_as_text(item)}" for key, item in value.items())
    return "; ".join(map(_as_text, value)) if isinstance(value, list) else str(value)
