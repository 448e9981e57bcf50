"""YAML from models and from people: loaded as plain text values, then converted by the type that is wanted."""

import re
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from sadd.patterns import pattern
from sadd.replies.shapes import InvalidReplyError, fields, is_nothing, is_struct, is_unset, without_none
from sadd.templates import printable

T = TypeVar("T")
DEEPEST = 50

_PLAIN_VALUE = pattern(r"(\s*(?:- +)?[\w-]+: +|\s*- +(?![\w-]+:(?: |$)))(\S.*?)\s*")
_WELL_QUOTED = pattern(r"""(?:"(?:[^"\\]|\\["\\/nt])*"|'(?:[^']|'')*'|[\[{].*|[|>][+-]?\d?)\s*(?:#.*)?""")
_NUMBER = pattern(r"\W*?(-?\d*\.?\d+(?:e-?\d+)?)\s*(?:/\s*5(?:\.0)?|out of 5)?\s*(%)?\W*?(?:[(—–].*|- .*)?", re.S)
_WORDS = {"true": "yes", "false": "no", "y": "yes", "n": "no", "on": "yes", "off": "no", "critical": "high"}


def load(text: str) -> Any:
    """Every scalar stays a string, so `NO`, `1.10` and `on` keep their spelling."""
    import yaml

    stack: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.AliasEvent):
                raise InvalidReplyError("YAML aliases (`*name`) are not allowed. Write the value out, or quote it.")
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append([])
                if len(stack) > DEEPEST + 1:
                    raise InvalidReplyError(f"The YAML nests more than {DEEPEST} levels deep.")
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                stack[-1].append(_mapping(items) if isinstance(event, yaml.MappingEndEvent) else items)
            elif isinstance(event, yaml.ScalarEvent):
                stack[-1].append(printable(event.value))
    except yaml.YAMLError as error:
        reason = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InvalidReplyError(f"The YAML does not parse: {reason}") from None
    documents = [document for document in stack[0] if document]
    if len(documents) > 1:
        raise InvalidReplyError("There are several YAML documents. Give one.")
    return documents[0] if documents else ""


def load_prose(text: str) -> Any:
    """As `load`, but forgiving of unquoted prose that holds `#12` or a colon, or starts with a backtick or a quote."""
    try:
        return load(_quote_prose(text, r" #\w") if " #" in text else text)
    except InvalidReplyError as error:
        try:
            return load(_quote_prose(text, r" #\w|: |:$|^[`\"'@%]|^\*\*"))
        except InvalidReplyError:
            raise error from None


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping = {}
    for key, value in zip(map(str, items[::2]), items[1::2], strict=True):
        if key in mapping:
            raise InvalidReplyError(f"The key `{key}` appears twice in one mapping.")
        mapping[key] = value
    return mapping


def _quote_prose(text: str, trouble: str) -> str:
    lines, block_indent = [], None
    for line in text.split("\n"):
        if block_indent is not None and line.strip() and len(line) - len(line.lstrip()) <= block_indent:
            block_indent = None
        match = _PLAIN_VALUE.fullmatch(line) if block_indent is None and len(line) < 5000 else None
        if match and match[2][0] in "|>":
            block_indent = len(line) - len(line.lstrip(" -" if ":" in match[1] else " "))
        if match and not _WELL_QUOTED.fullmatch(match[2]) and re.search(trouble, match[2]):
            lines.append(match[1] + msgspec.json.encode(match[2]).decode())
        else:
            lines.append(line)
    return "\n".join(lines)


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
