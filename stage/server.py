"""A Messages API on loopback that answers from a cast, and counts what it is sent."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlparse

from sadd import plugin
from sadd.drivers.relay_orders import POINTER
from stage.cast import Act, Cast

Json = dict[str, Any]
MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5")
_ERRORS = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
_IDS = count(1)
_NO_ROLE = ("main", "side", "relay")
# A role is known by the first line of its agent file.
_OPENINGS = {
    path.stem: path.read_text().split("---\n")[2].strip()[:40] for path in (plugin.ROOT / "agents").glob("*.md")
} | {"plain-review": "Review this change, and say whether it should be merged."}


@dataclass
class Request:
    """`role` is "main" for the user's conversation, and "side" for the host's titles and labels."""

    role: str
    agent: str
    size: int
    body: Json
    began: float
    ended: float = 0

    @property
    def text(self) -> str:
        return "\n".join(texts(self.body["messages"]))


def texts(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict):
        yield from texts(content.get("text") or content.get("content"))
    elif isinstance(content, list):
        for part in content:
            yield from texts(part)


def say(text: str) -> list[Json]:
    return [{"type": "text", "text": text}]


def call(name: str, **arguments: object) -> Json:
    return {"type": "tool_use", "id": f"toolu_{next(_IDS):08}", "name": name, "input": arguments}


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, cast: Cast, project: Path, main: Callable[[Request], list[Json]] | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.cast, self.project = cast, project
        self.main = main or self.idle
        self.requests: list[Request] = []
        # An HTTP status with which to refuse everything, and how long every answer takes.
        self.refusal, self.latency = 0, 0.0
        # How harmful auto mode's classifier finds everything, from 0 to 100. None makes it unavailable.
        self.severity: int | None = 0
        self._acts: dict[str, tuple[Act, list[list[Json]]]] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @staticmethod
    def idle(request: Request) -> list[Json]:
        return say("The scripted conversation has nothing to add.")

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}"

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def of(self, role: str) -> list[Request]:
        return [request for request in self.requests if request.role == role]

    @property
    def launches(self) -> int:
        return len({request.agent for request in self.requests if request.role not in _NO_ROLE})

    def answer(self, request: Request) -> list[Json] | int:
        time.sleep(self.latency)
        if self.refusal:
            return self.refusal
        if request.role in _NO_ROLE:
            return say(self._aside(request)) if request.role == "side" else self.main(request)
        if request.agent not in self._acts:
            pointer = re.search(f"{POINTER}(.+)", request.text)
            if pointer and not any(message["role"] == "assistant" for message in request.body["messages"]):
                return [call("Read", file_path=pointer[1])]
            if pointer and (more := _next_page(request, Path(pointer[1]))):
                return more
            brief = Path(pointer[1]).read_text() if pointer else request.text
            role = "integration" if "You judge the whole run" in brief else request.role
            played = self.cast.play(role, brief)
            self._acts[request.agent] = played, self._tool_turns(played, brief)
        act, turns = self._acts[request.agent]
        if act.error or turns:
            return act.error or turns.pop(0)
        time.sleep(act.seconds)
        if act.held:
            act.held.wait(120)
        # A message to the same agent is a new take, whose prompt is all that the agent has been told.
        del self._acts[request.agent]
        if any(tool["name"] == "SubagentHandback" for tool in request.body.get("tools", ())):
            return [call("SubagentHandback", message=act.text)]
        return say(act.text) if act.text else []

    def _aside(self, request: Request) -> str:
        """Auto mode's classifier asks for a grade. Anything else is a title or a label."""
        graded = "<severity>" in request.text and self.severity is not None
        return f"<severity>{self.severity}</severity>" if graded else "Scripted run"

    def _tool_turns(self, act: Act, brief: str) -> list[list[Json]]:
        worktree = re.search(r"^Project root: (.+)\n(?:.*\n){1,2}This is a private worktree", brief, re.MULTILINE)
        paths = {
            (Path(worktree[1]) if worktree else self.project) / name: content for name, content in act.writes.items()
        }
        reads = [call("Read", file_path=str(path)) for path in paths if path.exists()]
        writes = [call("Write", file_path=str(path), content=content) for path, content in paths.items()]
        others = [[call("Bash", command=command)] for command in act.shell]
        others += [[call(name, **arguments)] for name, arguments in act.calls]
        return [turn for turn in (reads, writes, *others) if turn]


def _next_page(request: Request, brief: Path) -> list[Json]:
    """The call that reads on, if the host has shown only the start of a brief."""
    shown = max(map(int, re.findall(r"(?m)^ *(\d+)\t", request.text)), default=0)
    if not shown or shown >= len(brief.read_text().rstrip().split("\n")):
        return []
    return [call("Read", file_path=str(brief), offset=shown + 1, limit=min(shown, 200))]


def _role(body: Json, agent: str) -> str:
    system = "\n".join(texts(body.get("system")))
    if known := next((role for role, opening in _OPENINGS.items() if opening in system), None):
        return known
    if not body.get("tools"):
        return "side"
    # Someone else's agent is told its role in the brief.
    brief = "\n".join(texts(body["messages"])) if agent else ""
    return next((role for role, opening in _OPENINGS.items() if opening in brief), "side" if agent else "main")


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def log_message(self, format: str, *args: object) -> None:
        return

    def do_GET(self) -> None:
        """The list of models, one to a page."""
        url = urlparse(self.path)
        if self.server.refusal or url.path != "/v1/models":
            self._refuse(self.server.refusal or 404)
            return
        after = parse_qs(url.query).get("after_id", [""])[0]
        name = MODELS[MODELS.index(after) + 1 if after else 0]
        model = {"type": "model", "id": name, "display_name": name, "created_at": "2026-01-01T00:00:00Z"}
        self._send(
            200, json.dumps({"data": [model], "has_more": name != MODELS[-1], "first_id": name, "last_id": name})
        )

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        body, agent = json.loads(raw), self.headers.get("x-claude-code-agent-id", "")
        if "count_tokens" in self.path:
            self._send(200, json.dumps({"input_tokens": len(" ".join(texts(body["messages"])).split())}))
            return
        request = Request(_role(body, agent), agent, len(raw), body, time.monotonic())
        self.server.requests.append(request)
        content = self.server.answer(request)
        request.ended = time.monotonic()
        if isinstance(content, int):
            self._refuse(content)
            return
        # A part marked "cut" ends at the output limit, and one marked "declined" in a refusal.
        stop = "max_tokens" if any(part.pop("cut", False) for part in content) else "end_turn"
        stop = "refusal" if any(part.pop("declined", False) for part in content) else stop
        message = {
            "id": f"msg_{next(_IDS):08}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": "tool_use" if any(part["type"] == "tool_use" for part in content) else stop,
            "usage": {"input_tokens": len(raw) // 4, "output_tokens": len(json.dumps(content)) // 4},
        }
        if not body.get("stream"):
            self._send(200, json.dumps(message))
            return
        events = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(message))
        self._send(200, "".join(events), "text/event-stream")

    def _refuse(self, status: int) -> None:
        error = {"type": _ERRORS.get(status, "api_error"), "message": f"Scripted error {status}"}
        self._send(status, json.dumps({"type": "error", "error": error}))

    def _send(self, status: int, text: str, kind: str = "application/json") -> None:
        with suppress(ConnectionError):  # The host has stopped that agent.
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())


def _events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, part in enumerate(message["content"]):
        if part["type"] == "text":
            empty, delta = part | {"text": ""}, {"type": "text_delta", "text": part["text"]}
        else:
            empty, delta = part | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield {"type": "message_stop"}
