"""YAML from models and from people, loaded as plain text values."""

import re
import shlex
from itertools import pairwise
from typing import Any

import msgspec

from sadd.messages import N_, _
from sadd.patterns import pattern
from sadd.replies.nothing import is_nothing, opens_with_none
from sadd.replies.shapes import InvalidReplyError
from sadd.text import one_line, printable

DEEPEST = 50
# The keys on which a verdict rests. A comment after one of them is part of what was said.
JUDGED = "answer|score|priority"

_PLAIN_VALUE = pattern(r"(\s*(?:- +)?[\w-]+: +|\s*- +(?![\w-]+:(?: |$)))(\S.*)")
_WELL_QUOTED = pattern(r"""(?:"(?:[^"\\]|\\["\\/nt])*"|'(?:[^']|'')*'|[\[{].*|[|>][+-]?\d?)\s*(?:#.*)?""")
_QUOTE_IT = N_("Put the whole value in single quotes, and double any single quote inside it.")


def load(text: str) -> Any:
    """Every scalar stays a string, so `NO`, `1.10` and `on` keep their spelling."""
    import yaml

    text = text.removeprefix("\ufeff")
    stack: list[list[Any]] = [[]]
    opened: list[Any] = []
    events: Any = yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        for previous, event in pairwise(events):
            start = event.start_mark.index
            if isinstance(event, yaml.NodeEvent) and (change := _change(event, text, stack, opened)):
                number = text.count("\n", 0, start)
                line = text.split("\n")[number].strip()[:120]
                raise InvalidReplyError(
                    _("Line {number} (`{line}`): {change}").format(number=number + 1, line=line, change=change)
                )
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append([])
                opened.append(event)
                if len(stack) > DEEPEST + 1:
                    raise InvalidReplyError(
                        _("The YAML nests more than {deepest} levels deep.").format(deepest=DEEPEST)
                    )
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                opened.pop()
                stack[-1].append(_mapping(items) if isinstance(event, yaml.MappingEndEvent) else items)
            elif isinstance(event, yaml.ScalarEvent):
                items = stack[-1]
                in_braces = bool(opened) and isinstance(opened[-1], yaml.MappingStartEvent) and opened[-1].flow_style
                has_colon = ":" in text[previous.end_mark.index : start]
                if in_braces and len(items) > 2 and len(items) % 2 and not has_colon:
                    # In `{answer: YES, but slowly}` YAML takes the rest of the value for a key of its own.
                    items[-2:] = [f"{items[-2]}, {items[-1]}"]
                else:
                    items.append(printable(event.value))
    except (yaml.YAMLError, ValueError) as error:
        reason = one_line(str(error).replace('in "<unicode string>",', "at"))
        raise InvalidReplyError(_("The YAML does not parse: {reason}").format(reason=reason)) from None
    documents = [document for document in stack[0] if document]
    if len(documents) > 1:
        raise InvalidReplyError(_("There are several YAML documents. Give one."))
    return documents[0] if documents else ""


def _change(event: Any, text: str, stack: list[list[Any]], opened: list[Any]) -> str:
    """How YAML would turn this node into something that was not written, and what to write instead."""
    import yaml

    def follows_checks(depth: int) -> bool:
        is_mapping = len(opened) >= depth and isinstance(opened[-depth], yaml.MappingStartEvent)
        return is_mapping and len(stack[-depth]) % 2 == 1 and str(stack[-depth][-1]).lower() == "checks"

    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return _("YAML aliases (`*name`) are not allowed. Write the value out, or quote it.")
    if event.anchor or event.tag:
        return _("YAML drops a leading `{sign}` with the word that it begins. {remedy}").format(
            sign="!" if event.tag else "&", remedy=_(_QUOTE_IT)
        )
    if follows_checks(1) and isinstance(event, yaml.SequenceStartEvent):
        return ""
    if not (follows_checks(1) or follows_checks(2)):
        return ""
    if not isinstance(event, yaml.ScalarEvent):
        return _("YAML reads `: `, `[` or `{{` in a command as its own syntax. {remedy}").format(remedy=_(_QUOTE_IT))
    return _change_to_command(event.value, text[start:end], text[end : end + 2])


def _change_to_command(command: str, written: str, after: str) -> str:
    if opens_with_none(command) and not is_nothing(command):
        return _("This is not a command. Write `checks: []` if there are none.")
    if written.startswith('"') and re.search(r"\\[0abefrv_NLP]", written.replace("\\\\", "")):
        return _("YAML replaces a backslash and the letter after it inside double quotes. Use single quotes.")
    if written.startswith(("'", '"', "|", ">")):
        return ""
    if "\n" in written:
        return _(
            "YAML joins this line and the next into one command. Start each command with `- `, at the same indent."
        )
    if command.startswith("-") or (" " in command and re.match(r",[^\s\]]", after)):
        return _("YAML reads the brackets or a comma of this command as a list. {remedy}").format(remedy=_(_QUOTE_IT))
    try:
        shlex.split(command)
    except ValueError:
        return _(
            "The command ends inside its quotes, since YAML stops at ` #`, and at a comma in brackets. {remedy}"
        ).format(remedy=_(_QUOTE_IT))
    return ""


def load_prose(text: str) -> Any:
    """As `load`, but forgiving of unquoted prose that holds `#12` or a colon, or starts with a backtick or a quote."""
    try:
        return load(_quote_prose(text, r" #\w") if " #" in text else text)
    except InvalidReplyError as error:
        try:
            return load(_quote_prose(text, r" #\w|: |:$|^[`\"'@%!&]|^\*\*"))
        except InvalidReplyError:
            raise error from None


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping = {}
    for key, value in zip(map(str, items[::2]), items[1::2], strict=True):
        if key in mapping:
            raise InvalidReplyError(_("The key `{key}` appears twice in one mapping.").format(key=key))
        mapping[key] = value
    return mapping


def _quote_prose(text: str, trouble: str) -> str:
    lines, block_indent = [], None
    for line in text.split("\n"):
        if block_indent is not None and line.strip() and len(line) - len(line.lstrip()) <= block_indent:
            block_indent = None
        match = _PLAIN_VALUE.fullmatch(line.rstrip()) if block_indent is None and len(line) < 5000 else None
        if match and match[2][0] in "|>":
            block_indent = len(line) - len(line.lstrip(" -" if ":" in match[1] else " "))
        remarked = match and re.match(rf"[\s-]*(?:{JUDGED}): .* #", line)
        if match and (remarked or (not _WELL_QUOTED.fullmatch(match[2]) and re.search(trouble, match[2]))):
            lines.append(match[1] + msgspec.json.encode(match[2]).decode())
        else:
            lines.append(line)
    return "\n".join(lines)
