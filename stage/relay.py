"""A scripted model for the skill driver. It knows only what the skill's body and the helper print."""

import json
import re
from collections.abc import Callable

from stage.server import Json, Request, call, say, texts

_COMMIT = re.compile(r"^COMMIT: [^\n]+\n(?P<ticks>`{3,})\n(?P<line>.*?)\n(?P=ticks)", re.MULTILINE | re.DOTALL)


def _parts(request: Request) -> list[Json]:
    return [part for message in request.body["messages"] for part in message["content"] if isinstance(part, dict)]


def last_output(request: Request, command: str) -> str | None:
    """What the latest Bash call that holds `command` printed."""
    calls = [it["id"] for it in _parts(request) if command in it.get("input", {}).get("command", "")]
    results = (it for it in _parts(request) if calls and it.get("tool_use_id") == calls[-1])
    return next((re.sub(r"(?s)<system-reminder>.*", "", "\n".join(texts(it))).strip() for it in results), None)


class Relay:
    """Answers for the relay and for the conversation. `slip` changes the calls that the relay was told to make."""

    def __init__(self, slip: Callable[[list[Json]], list[Json]] = lambda calls: calls) -> None:
        self._slip = slip
        # The most agents launched in one message.
        self.widest = 0

    def __call__(self, request: Request) -> list[Json]:
        return self._relay(request) if request.role == "relay" else self._converse(request)

    def _relay(self, request: Request) -> list[Json]:
        output = last_output(request, '/helpers/launch" relay ')
        if output is None:
            return [call("Bash", command=re.findall(r"```bash\n(.+)", request.text)[0])]
        if "This call has not run" in output:
            return [call("Bash", **[it for it in _parts(request) if it.get("name") == "Bash"][-1]["input"])]
        head, _, rest = output.partition("\n")
        if head.startswith("CALL"):
            calls = [call(tool, **json.loads(fields)) for tool, fields in re.findall(r"(?m)^(\w+) (\{.*)", rest)]
            self.widest = max(self.widest, sum(it["name"] == "Agent" for it in calls))
            return self._slip(calls)
        text = rest.strip() if head.startswith("FINISH") else output
        must_hand_back = any(tool["name"] == "SubagentHandback" for tool in request.body["tools"])
        return [call("SubagentHandback", message=text)] if must_hand_back else say(text)

    def _converse(self, request: Request) -> list[Json]:
        """Run a command's bash block, or show what a relay has reported."""
        if body := re.search(r"```bash\n(.+?)\n```.*What the user typed:\n\n", request.text, re.DOTALL):
            typed = next(text for text in texts(request.body["messages"]) if "What the user typed:" in text)
            if (output := last_output(request, "/helpers/launch")) is None:
                return [call("Bash", command=f"{body[1]} {typed.partition('What the user typed:')[2].strip()}".strip())]
            commit = _COMMIT.search(output)
            return [call("Bash", command=commit["line"], timeout=600_000)] if commit else say(output)
        reports = re.findall(r"(?s)<result>(.*?)</result>|The report follows:\n(.*?)</agent-message>", request.text)
        return say("".join(reports[-1]) if reports else "Nothing to do.")
