"""What the user has typed and said, from the transcripts. A forked skill sees none of it, and no model retypes it."""

import re
from datetime import datetime

from sadd.drivers.transcripts import Row, Transcript
from sadd.errors import SaddError
from sadd.messages import _

_COMMAND = re.compile(r"^The rest is for the engine, not for you:\n/([\w-]+)(.*)", re.MULTILINE | re.DOTALL)
# How the host records an interruption, a slash command, a shell line and an agent's end.
_NOT_THE_USER_S = ("[Request interrupted", "<command-", "<local-command", "<bash-", "<task-notification")


def command_of(relay: Transcript, main: Transcript | None) -> tuple[str, str]:
    """The name of the skill that forked this relay, and its arguments."""
    first = next(row for row in relay.rows if row.type in ("user", "assistant"))
    # A prompt that a model wrote for the Agent tool is not the host's own.
    if not first.is_meta or not (found := _COMMAND.search(first.text)):
        raise SaddError(_("This command is for sadd's own skills, inside Claude Code."))
    name, filled_in = found[1], found[2].strip()
    # The host escapes what would read as inline shell in a skill's body. The conversation has it as it was typed.
    typed = (text for row in reversed(main.rows if main else ()) for text in _arguments(row, name))
    return name, next((text for text in typed if _unescaped(text) == _unescaped(filled_in)), filled_in)


def _arguments(row: Row, name: str) -> list[str]:
    called = [str(it.input.get("args", "")) for it in row.blocks("tool_use") if it.name == "Skill"]
    typed = re.fullmatch(rf"/(?:sadd:)?{name}\s(.*)", row.queued or row.text, re.DOTALL)
    return [typed[1].strip()] if typed else called


def _unescaped(text: str) -> str:
    return re.sub(r"[\s\\]", "", text)


def _current_branch(main: Transcript) -> list[Row]:
    """What was rewound, or replaced by a summary, stays in the file. Past a lost row, the file's order stands."""
    rows = [row for row in main.rows if row.uuid]
    places = {row.uuid: place for place, row in enumerate(rows)}
    branch, place = [], len(rows) - 1
    while place >= 0:
        branch.append(rows[place])
        parent = rows[place].parent_uuid
        place = min(places.get(parent, place), place - 1) if parent else -1
    return branch[::-1]


def _is_spoken(row: Row) -> bool:
    is_message = row.type in ("user", "assistant") and not row.is_meta and not row.is_api_error_message
    is_command = re.match(r"/sadd:[\w-]+(?:\s|$)", row.text)
    return is_message and bool(row.text.strip()) and not row.text.startswith(_NOT_THE_USER_S) and not is_command


def messages(main: Transcript) -> list[tuple[str, str]]:
    """Pairs of speaker and text."""
    return [(row.type, row.text) for row in _current_branch(main) if _is_spoken(row)]


def last_answer(main: Transcript, since: float) -> str:
    """The last thing that the user has typed after that time, or chosen in a dialog."""
    for row in reversed(_current_branch(main)):
        if row.type == "user" and row.timestamp and datetime.fromisoformat(row.timestamp).timestamp() > since:
            chosen = row.tool_use_result.get("answers") if isinstance(row.tool_use_result, dict) else None
            if isinstance(chosen, dict) and len(chosen) == 1:
                return str(*chosen.values())
            if _is_spoken(row) and not row.is_compact_summary and (row.origin or {}).get("kind", "human") == "human":
                return row.text
    return ""
