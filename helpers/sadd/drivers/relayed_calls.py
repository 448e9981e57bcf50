"""What became of the relay's tool calls. Only the host's records count, and nothing that the relay says."""

import html
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from sadd import files
from sadd.drivers import outcomes
from sadd.drivers.pipe import Message
from sadd.drivers.transcripts import Call, Row, Transcript, Transcripts
from sadd.engine.records import Failure, Reply
from sadd.messages import _
from sadd.rules.standing import CheckResult

_HAND_BACK = "SubagentHandback"
_IN_BACKGROUND = re.compile(
    r"Async agent launched.*?agentId: (\w+)|Command [^\n]*?background[^\n]*?ID: (\w+)", re.DOTALL
)
_NOTIFICATION = re.compile(r"<task-notification>\s*<task-id>(\w+)</task-id>.*?<status>(\w+)</status>(.*)", re.DOTALL)
_REFUSED = re.compile(r"(?i)\bdenied\b|\bpermissions?\b|PreToolUse")
_UNREVIEWED = "unavailable when reviewing"


class UnreadableError(Exception):
    """An agent has ended, and its transcript does not hold its report. It may be that the host has yet to write it."""


class UndeliveredError(Exception):
    """Auto mode's review of a report reaches the relay only with its next request, and is recorded only then."""


@dataclass
class Ending:
    status: str
    # All that the host told the relay, which quotes the agent.
    text: str


def seconds_allowed(call: Call) -> float:
    """How long the host lets this Bash call run."""
    usual = int(os.environ.get("BASH_DEFAULT_TIMEOUT_MS") or 120_000)
    most = max(usual, int(os.environ.get("BASH_MAX_TIMEOUT_MS") or 600_000))
    asked = str(call.input.get("timeout"))
    return min(int(asked) if asked.isdecimal() else usual, most) / 1000


def background_id(call: Call) -> str:
    """The id that TaskStop takes, if the call has left something running."""
    found = _IN_BACKGROUND.match(call.result or "")
    return found[1] or found[2] if found else ""


def ending(transcripts: Transcripts, call: Call) -> Ending | None:
    """None for as long as the call, or what it has left running, goes on."""
    if call.result is None:
        return None
    if not (task := background_id(call)):
        return Ending("failed" if call.is_error else "completed", call.result)
    # Whichever agent a notification is for, its place in the queue is recorded in the conversation's transcript.
    main = transcripts.main()
    notifications = map(_NOTIFICATION.match, main.queue if main else ())
    return next((Ending(it[2], html.unescape(it[3])) for it in notifications if it and it[1] == task), None)


def reply(transcripts: Transcripts, relay: Transcript, call: Call, brief: str, lines: int = 0) -> Reply | None:
    """None while the agent is at work. `brief` is the file that it was told to read, which has so many `lines`."""
    if not (ended := ending(transcripts, call)):
        return None
    agent = transcripts.launched_by(call)
    if call.is_error and not agent:
        return outcomes.reply({"thrown" if "InputValidationError" in ended.text else "deny": ended.text}, None)
    if ended.status in ("killed", "stopped") or (call.is_error and "interrupted by user" in ended.text):
        return outcomes.reply({"reason": "aborted"}, None)
    if not agent or not agent.rows:
        raise UnreadableError(
            _("Claude Code has kept no transcript of the agent in {folder}.").format(folder=transcripts.folder)
        )
    message = read_agent(agent, ended)
    if message["reason"] == "answer":
        if unread := _unread(agent, brief, lines):
            failure, detail = unread
            return replace(outcomes.reply(message | {"reason": "error", "detail": detail}, None), failure=failure)
        warning = _review(relay, agent, ended)
        message |= {"warning": warning, "review": "unavailable" if _UNREVIEWED in warning else ""}
    return outcomes.reply(message, None)


def _unread(agent: Transcript, path: str, lines: int) -> tuple[Failure, str] | None:
    """Why the agent cannot have seen all of its brief, if that is so."""
    tries = [it for it in agent.calls.values() if it.result is not None and Path(path).name in str(it.input)]
    read = [it for it in tries if not it.is_error]
    if not read and (refusal := next((it.result for it in tries if _REFUSED.search(it.result or "")), None)):
        said = _("Let agents read {path} and the files beside it. Claude Code said: {refusal}")
        return "blocked", said.format(path=path, refusal=re.sub(r"</?tool_use_error>", "", refusal))
    if not read:
        return "unread", _("The agent answered without having read its brief, {path}.").format(path=path)
    if missed := set(range(1, lines + 1)).difference(*(_lines_shown(it, Path(path)) for it in read)):
        said = _("The agent answered without having read line {line} of its brief, {path}, which has {lines} lines.")
        return "unread", said.format(line=min(missed), path=path, lines=lines)
    return None


def _lines_shown(call: Call, brief: Path) -> set[int]:
    """Read numbers its lines. What another tool has printed, such as `cat`, is compared with the file."""
    if call.tool == "Read":
        return {int(number) for number in re.findall(r"(?m)^ *(\d+)(?:[\t→]|$)", call.result or "")}
    printed = {"", *(line.strip() for line in (call.result or "").split("\n"))}
    lines = files.read_text(brief, missing="").split("\n")
    return {number for number, line in enumerate(lines, 1) if line.strip() in printed}


def read_agent(agent: Transcript, ended: Ending) -> Message:
    """In the form in which the mod tells of an agent, so that `outcomes.reply` reads both."""
    if agent.damage:
        raise UnreadableError(agent.damage)
    spoken = [row for row in agent.rows if row.type in ("user", "assistant")]
    turns = [list(rows) for _id, rows in groupby((it for it in spoken if it.type == "assistant"), _message_id)]
    real = [turn for turn in turns if not turn[-1].is_api_error_message]
    took = re.findall(r"duration_ms(?:: |>)(\d+)", ended.text)
    message: Message = {
        # Each row of a message repeats its usage.
        "usage": [{kind: n for kind, n in (it[-1].message.usage or {}).items() if isinstance(n, int)} for it in real],
        "model": real[-1][-1].message.model if real else "",
        "ms": int(took[-1]) if took else 0,
    }
    if real and _stop(real[-1]) == "refusal":
        return message | {"reason": "refusal"}
    if turns and (last := turns[-1][-1]).is_api_error_message:
        return message | {"reason": "error", "error": str(last.error), "detail": last.text}
    if agent.is_torn or ended.status != "completed" or not turns or not _is_final(agent, turns[-1], spoken, ended):
        raise UnreadableError(
            _("The transcript {path} ends before the agent's report. It may have reached its limit of turns.").format(
                path=agent.path
            )
        )
    return message | {"reason": "answer", "said": list(_steps(spoken))}


def _message_id(row: Row) -> str:
    return row.message.id


def _stop(turn: list[Row]) -> str | None:
    return next((row.message.stop_reason for row in reversed(turn) if row.message.stop_reason), None)


def _is_final(agent: Transcript, turn: list[Row], spoken: list[Row], ended: Ending) -> bool:
    if calls := [agent.calls[block.id] for row in turn for block in row.blocks("tool_use")]:
        return any(map(_is_handed_back, calls))
    if spoken[-1] is not turn[-1] or not turn[-1].text or _stop(turn) not in ("end_turn", "stop_sequence", None):
        return False
    # With no stop reason, more may be missing. But if this is the report, the host's quotation ends as it does.
    end, quoted = re.sub(r"\W", "", turn[-1].text)[-60:], re.sub(r"\W", "", ended.text)
    return bool(_stop(turn) or (end and re.search(rf"{end}(?:agentId|result|usage|$)", quoted)))


def _is_handed_back(call: Call) -> bool:
    return call.tool == _HAND_BACK and call.result is not None and not call.is_error


def _steps(spoken: list[Row]) -> Iterator[Message]:
    """What the agent said each time, and why it stopped."""
    runs = [list(rows) for _is_agent, rows in groupby(spoken, lambda row: row.type == "assistant" and row.message.id)]
    # The result of a message's first tool call may be written before the rest of the message.
    with_tools = {row.message.id for row in spoken if row.blocks("tool_use")}
    for turn, following in zip(runs, [*runs[1:], []], strict=True):
        if turn[0].type != "assistant" or turn[0].is_api_error_message:
            continue
        told = "".join(row.text for row in following if row.type == "user")
        if turn[0].message.id in with_tools:
            stop = "tool_use"
        elif _stop(turn) == "max_tokens" or told.startswith("Output token limit hit"):
            stop = "max_tokens"
        else:
            stop = "end_turn"
        yield {"text": "".join(row.text for row in turn), "stop": stop}
        for block in (block for row in turn for block in row.blocks("tool_use") if block.name == _HAND_BACK):
            yield {"text": str(block.input.get("message", "")), "stop": "report"}


def _review(relay: Transcript, agent: Transcript, ended: Ending) -> str:
    """What auto mode's safety review has to say about the report, if anything."""
    if any(map(_is_handed_back, agent.calls.values())):
        origins = (row.attachment.get("origin") or row.origin or {} for row in relay.rows)
        if not (delivered := [origin for origin in origins if origin.get("senderTaskId") == agent.id]):
            raise UndeliveredError
        return "\n".join(dict.fromkeys(filter(None, (origin.get("handbackNote") for origin in delivered))))
    own = "\n".join(row.text for row in agent.rows if row.type == "assistant")
    found = re.findall(rf"(?:SECURITY WARNING:|Note: [^\n]*{_UNREVIEWED})[^\n]*", ended.text.replace("</result>", "\n"))
    return "\n".join(line for line in found if line.strip() not in own)


def check(call: Call, log: Path, timeout: float) -> CheckResult:
    """`timeout` is what the call was told to ask for."""
    text, allowed = call.result or "", seconds_allowed(call)
    if background_id(call) or "Command timed out" in text:
        result = outcomes.check({"timedOut": True}, log)
        return replace(result, limit=outcomes.host_limit(allowed) if allowed < int(timeout) else "")
    is_refused = call.is_error and not text.startswith("Exit code")
    if outcomes.EXITED not in text and log.exists() and not log.stat().st_size:
        log.unlink()  # What the host said is then the only output.
    result = outcomes.check({"deny" if is_refused else "text": text}, log)
    # The line of a simple command says 1 for any failure.
    return replace(result, exit_code=None) if result.exit_code == 1 else result
