"""YAML from models and from people, loaded as plain text values."""

import re
from typing import Any

import msgspec

from sadd.patterns import pattern
from sadd.replies.shapes import InvalidReplyError
from sadd.text import one_line, printable

DEEPEST = 50

_PLAIN_VALUE = pattern(r"(\s*(?:- +)?[\w-]+: +|\s*- +(?![\w-]+:(?: |$)))(\S.*?)\s*")
_WELL_QUOTED = pattern(r"""(?:"(?:[^"\\]|\\["\\/nt])*"|'(?:[^']|'')*'|[\[{].*|[|>][+-]?\d?)\s*(?:#.*)?""")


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
        reason = one_line(str(error).replace('in "<unicode string>",', "at"))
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
