"""The format section of a brief, written from the reply's type."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from sadd.replies.shapes import Marker, Shape, YamlReply, fields, is_struct, without_none


def describe(shape: type[Shape]) -> str:
    if issubclass(shape, YamlReply):
        return "\n".join(["```yaml", *_skeleton(shape), "```"])
    return "\n".join(["```", *_outline(shape), "```"])


def _skeleton(shape: Any) -> Iterator[str]:
    for field in fields(shape):
        kind = without_none(field.type)
        item = _item_type(kind)
        hint = "; ".join(filter(None, ("" if field.required else "optional", field.note)))
        remark = f"  # {hint}" if hint else ""
        if is_struct(item):
            yield f"{field.name}:{remark}"
            yield from (f"  {line}" for line in _list_item(item))
        else:
            yield f"{field.name}: {_placeholder(kind)}{remark}"


def _item_type(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is list else None


def _list_item(shape: Any) -> Iterator[str]:
    return (f"{'-' if number == 0 else ' '} {line}" for number, line in enumerate(_skeleton(shape)))


def _placeholder(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " | ".join(get_args(kind))
    if get_origin(kind) is list:
        return f"[{_placeholder(get_args(kind)[0])}]"
    return {str: "text", bool: "true | false", int: "integer", float: "number"}.get(kind, "mapping")


def _outline(shape: type[Shape]) -> Iterator[str]:
    for field in fields(shape):
        if isinstance(field.note, Marker):
            yield f"{field.note.key}: <{field.note.hint}>"
            continue
        yield f"### {field.note.heading}"
        yield f"<{field.note.hint}>"
        item = _item_type(field.type)
        if is_struct(item) and field.note.hint.endswith("YAML"):
            yield from _list_item(item)
