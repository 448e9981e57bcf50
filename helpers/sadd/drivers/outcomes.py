"""Reading what the host says became of an agent or a Bash call."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo, available_timezones

from sadd.drivers.pipe import Message
from sadd.engine.records import Failure, Reply, Usage
from sadd.messages import _
from sadd.replies.shapes import AFTERTHOUGHT
from sadd.roles import Model
from sadd.rules.standing import DECLINED, CheckResult

EXITED = "The check exited with"
_FAILURES: dict[str, Failure] = {
    "rate_limit": "limit",
    "billing_error": "limit",
    "model_not_found": "no model",
    "authentication_failed": "login",
    "oauth_org_not_allowed": "login",
    "account_on_hold": "login",
    "verification_required": "login",
    "cloud_credential_error": "login",
}
_OPENING = 8
_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def _total_usage(message: Message) -> Usage:
    """Over all the agent's turns so far."""
    tokens = sum(model.get(kind, 0) for model in message.get("usage") or () for kind in _TOKENS)
    return Usage(tokens, message.get("cost"))


def reply(message: Message, before: Usage | None) -> Reply:
    """`before` is what the same agent had used when it last answered."""
    if "deny" in message or "thrown" in message:
        return _failed_launch(message)
    failure: Failure
    total, earlier, error = _total_usage(message), before or Usage(), message.get("error", "")
    cost = None if total.cost is None else max(0, total.cost - (earlier.cost or 0))
    usage = Usage(max(0, total.tokens - earlier.tokens), cost, message.get("ms", 0) / 1000)
    if message["reason"] == "answer":
        failure = ""
    elif message["reason"] == "aborted":
        failure = "killed"
    elif message["reason"] == "refusal":
        failure, error = "refused", (message.get("refusal") or {}).get("explanation") or ""
    else:
        failure = _FAILURES.get(error, "error")
    text = message.get("detail") or error if failure else _whole_report(message)
    model = message.get("model", "")
    return Reply(
        text,
        failure=failure,
        warning=message.get("warning", ""),
        unreviewed=message.get("review") == "unavailable",
        usage=usage,
        continued=before is not None,
        model=next((name for name in get_args(Model) if name in model), model),
        agent=message.get("agentId", ""),
        resets_at=_resets_at(message) if failure == "limit" else None,
    )


def _resets_at(message: Message) -> float | None:
    """Only a subscription has these figures. Its error also names the time, as in "resets 3pm (Asia/Tokyo)"."""
    spent = [it["resetsAt"] for it in message.get("limits") or () if it["percentUsed"] >= 100 and it.get("resetsAt")]
    if spent:
        return max(datetime.fromisoformat(time).timestamp() for time in spent)
    said = re.search(r"resets (\d\d?)(?::([0-5]\d))?([ap])m(?: \(([\w/+-]+)\))?", message.get("detail") or "")
    if not said or (said[4] and said[4] not in available_timezones()):
        return None
    now = datetime.now(ZoneInfo(said[4]) if said[4] else None)
    then = now.replace(
        hour=int(said[1]) % 12 + 12 * (said[3] == "p"), minute=int(said[2] or 0), second=0, microsecond=0
    )
    return (then + timedelta(days=then < now - timedelta(minutes=30))).timestamp()


def _failed_launch(message: Message) -> Reply:
    """Two of the host's refusals speak of the mod's workings, so they are put in the user's terms."""
    text = message.get("thrown") or message["deny"]
    if re.match(r"Agent type .* not found", text):
        return Reply(text, failure="missing")
    if "cwd and isolation" in text:
        return Reply(_("Its definition sets `isolation`, but sadd's agents work in your own tree."), failure="denied")
    if "$.agent.call(Agent) produced no result" in text:
        return Reply(_("A hook deferred the launch."), failure="denied")
    return Reply(text, failure="denied" if "deny" in message else "error")


def _whole_report(message: Message) -> str:
    """Each answer of the agent's, with the pieces that an output limit made joined up again."""
    answers: list[str] = []
    piece = ""
    for step in message.get("said") or ():
        # One host asks for the rest and another for the whole answer again, and a model may give either.
        starts_again = step["text"].lstrip()[:_OPENING] == piece.lstrip()[:_OPENING]
        piece = step["text"] if starts_again else piece + step["text"]
        # The host's own report repeats the last piece, unless the agent handed it back with a tool.
        is_repeat = step["stop"] == "report" and any(it.strip().endswith(piece.strip()) for it in answers)
        if step["stop"] not in ("max_tokens", "tool_use", None) and piece.strip() and not is_repeat:
            answers.append(piece)
        piece = piece if step["stop"] in ("max_tokens", None) else ""
    return AFTERTHOUGHT.join(dict.fromkeys(answers)) or message.get("answer") or ""


def check(message: Message, log: Path) -> CheckResult:
    """Only the shell's own word on the exit code counts: the host reports several other things without an error."""
    text, record = message.get("text") or "", message.get("result")
    record, kept = record if isinstance(record, dict) else {}, str(log) if log.exists() else ""
    if message.get("timedOut"):
        return CheckResult("timed out", log=kept)
    if record.get("backgroundTaskId") or record.get("interrupted") or "Command timed out" in text:
        after = record.get("timedOutAfterMs")
        limit = (
            host_limit(after / 1000) if after else _("Claude Code, which interrupted it or moved it to the background")
        )
        return CheckResult("timed out", log=kept, limit=limit)
    if "deny" in message or "thrown" in message:
        said = message.get("deny") or message.get("thrown") or ""
        # The rest of the host's words for a refusal at the dialog are orders to a model.
        return CheckResult("denied", output=DECLINED if "doesn't want to" in said else said)
    if kept and (exited := re.search(rf"^{EXITED} (\d+)$", text, re.MULTILINE)):
        return CheckResult("failed" if int(exited[1]) else "passed", int(exited[1]), log=kept)
    return CheckResult("could not run", output=text, log=kept)


def host_limit(seconds: float) -> str:
    return _("Claude Code's own limit of {seconds:g} seconds on a Bash call (BASH_MAX_TIMEOUT_MS)").format(
        seconds=seconds
    )
