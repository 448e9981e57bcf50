"""Making a reply or a check's output ready for the journal."""

import msgspec

from sadd.engine.records import Reply
from sadd.engine.requests import Launch
from sadd.replies.parse import parse
from sadd.replies.shapes import LARGEST_REPLY, InvalidReplyError
from sadd.rules.standing import CheckResult
from sadd.text import printable

_LONGEST_OUTPUT = 10_000


def validated(launch: Launch, reply: Reply) -> Reply:
    if reply.failure:
        return reply
    try:
        value = parse(reply.text, launch.role.reply)
        errors = list(launch.validate(value))
    except InvalidReplyError as error:
        value, errors = None, list(error.args)
    text = reply.text if len(reply.text) <= LARGEST_REPLY else ""
    data = msgspec.Raw(msgspec.json.encode(None if errors else value))
    return msgspec.structs.replace(reply, text=text, value=data, errors=[error[:500] for error in errors[:20]])


def trimmed(result: CheckResult) -> CheckResult:
    output = printable(result.output).strip()
    if len(output) > _LONGEST_OUTPUT:
        output = f"{output[:2000]}\n[… cut …]\n{output[2000 - _LONGEST_OUTPUT :]}"
    return msgspec.structs.replace(result, output=output)
