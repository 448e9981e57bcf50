"""Reading what the host says became of an agent or a Bash call."""

import re

from sadd.drivers.pipe import Message
from sadd.engine.records import Failure, Reply, Usage
from sadd.rules.standing import CheckResult

_LIMITS = ("rate_limit", "billing_error")
_LOGINS = ("authentication_failed", "oauth_org_not_allowed", "account_on_hold", "cloud_credential_error")
_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def total_usage(message: Message) -> Usage:
    """Over all the agent's turns so far."""
    tokens = sum(model.get(kind, 0) for model in message.get("usage") or () for kind in _TOKENS)
    return Usage(tokens, message.get("cost"))


def reply(message: Message, before: Usage | None) -> Reply:
    """`before` is what the same agent had used when it last answered."""
    if "deny" in message or "thrown" in message:
        missing = re.search(
            r"not found|unknown agent|no agent", message.get("thrown") or message["deny"], re.IGNORECASE
        )
        failure: Failure = "missing" if missing else "denied" if "deny" in message else "error"
        return Reply(message.get("thrown") or message["deny"], failure=failure)
    total, earlier, error = total_usage(message), before or Usage(), message.get("error", "")
    cost = None if total.cost is None else max(0, total.cost - (earlier.cost or 0))
    usage = Usage(max(0, total.tokens - earlier.tokens), cost, message.get("ms", 0) / 1000)
    if message["reason"] == "answer":
        failure = ""
    elif message["reason"] == "aborted":
        failure = "killed"
    else:
        failure = "limit" if error in _LIMITS else "login" if error in _LOGINS else "error"
    text = message.get("detail") or error if failure else message["text"]
    return Reply(
        text,
        failure=failure,
        warning=message.get("warning", ""),
        unreviewed=message.get("review") == "unavailable",
        usage=usage,
        continued=before is not None,
    )


def check(message: Message) -> CheckResult:
    """Only a plain success is a pass: the host reports several other things without an error."""
    text, record = message.get("text") or "", message.get("result")
    record = record if isinstance(record, dict) else {}
    if message.get("timedOut") or record.get("backgroundTaskId") or record.get("interrupted"):
        return CheckResult("timed out")
    if exited := re.match(r"Exit code (\d+)\n?", text) if message.get("isError") else None:
        return CheckResult("failed", int(exited[1]), text[exited.end() :])
    if "deny" in message or "thrown" in message or message.get("isError"):
        return CheckResult("denied", output=message.get("deny") or message.get("thrown") or text)
    # grep, diff and test exit 1 to say "no", which the host explains instead of reporting.
    if meaning := record.get("exitMeaning") or record.get("returnCodeInterpretation"):
        return CheckResult("failed", 1, f"{text}\n{meaning}")
    return CheckResult("passed", 0, text)
