"""A scripted main conversation for the skill driver. It knows only what the skill's body and the helper print."""

import re
from collections.abc import Generator

from stage.server import Json, Request, call, say, texts

Turns = Generator[list[Json], Request, None]
_FENCED = r"(?P<ticks>`{3,})\n(?P<text>.*?)\n(?P=ticks)\n"
_AGENT = re.compile(
    r"^AGENT (?P<ticket>\S+)[^\n]*\nsubagent_type: (?P<agent>\S+)\nmodel: (?P<model>\S+)\n"
    r"description: (?P<label>[^\n]+)\n"
    rf"save its final message to: (?P<file>[^\n]+)\nprompt:\n{_FENCED}",
    re.MULTILINE | re.DOTALL,
)
_CHECK = re.compile(rf"^CHECK \S+\n[^\n]*?(?P<ms>\d+):\n{_FENCED}(?P<after>.*?)\n\n", re.MULTILINE | re.DOTALL)
_COMMIT = re.compile(rf"^COMMIT: [^\n]+\n{_FENCED}", re.MULTILINE | re.DOTALL)
_ASK = re.compile(
    rf"^ASK \S+\noptions: (?P<options>[^\n]+)\nsave the user's answer to: (?P<file>[^\n]+)\n{_FENCED}",
    re.MULTILINE | re.DOTALL,
)


def _result(request: Request, used: Json) -> Json:
    parts = (part for message in request.body["messages"] for part in message["content"] if isinstance(part, dict))
    return next(part for part in parts if part.get("tool_use_id") == used["id"])


def _text(request: Request, used: Json) -> str:
    return "\n".join(texts(_result(request, used)))


def _report(text: str) -> str:
    """An agent's own words, without what the host adds around them."""
    return re.split(r"\n\s*agentId: \w+|\n<usage>", text)[0]


class Relay:
    """`skips` names tickets that this relay will not carry out."""

    def __init__(self, skips: str = "") -> None:
        self._skips = skips
        self._turns: Turns | None = None
        # The most agents launched in one message, and whether any ran in the background.
        self.widest, self.waited = 0, False

    def __call__(self, request: Request) -> list[Json]:
        if not any(message["role"] == "assistant" for message in request.body["messages"]):
            self._turns = self._relay(request)
            return next(self._turns)
        try:
            return self._turns.send(request) if self._turns else say("Nothing to do.")
        except StopIteration:
            return say("Nothing more to do.")

    def _relay(self, request: Request) -> Turns:
        body = re.search(r"```bash\n(.+?)\n```.*What the user typed:\n\n(.*)", request.text, re.DOTALL)
        if not body:
            yield say("No skill told me what to do.")
            return
        typed = next(text for text in texts(request.body["messages"]) if "What the user typed:" in text)
        task = typed.partition("What the user typed:")[2].strip()
        command = f"{body[1]} {task}".strip()
        if " relay begin " in body[1]:
            request = yield [begin := call("Bash", command=body[1])]
            told = _text(request, begin).splitlines()
            yield [call("Write", file_path=told[1], content=task)]
            command = told[told.index("Then run:") + 1]
        while True:
            request = yield [listing := call("Bash", command=command)]
            output = _text(request, listing) + "\n"
            if commit := _COMMIT.search(output):
                request = yield [committing := call("Bash", command=commit["text"], timeout=600_000)]
                output += _text(request, committing)
            then = re.search(r"^THEN run: (.+)", output, re.MULTILINE)
            agents = [
                it for it in _AGENT.finditer(output) if not (self._skips and it["ticket"].startswith(self._skips))
            ]
            check, ask = _CHECK.search(output), _ASK.search(output)
            can_ask = any(tool["name"] == "AskUserQuestion" for tool in request.body["tools"])
            if not then or not (agents or check or (ask and can_ask)):
                yield say(output)
                return
            command = then[1]
            if agents:
                yield from self._launch(agents)
            if check:
                request = yield [ran := call("Bash", command=check["text"], timeout=int(check["ms"]))]
                yield from self._after_check(check, request, ran)
            if ask and can_ask:
                yield from self._ask(ask)

    def _after_check(self, check: re.Match[str], request: Request, ran: Json) -> Turns:
        if_denied, if_timed_out = re.findall(r"(?i)run: (.+)", check["after"])
        said = _text(request, ran)
        if background := re.search(r"background.*?ID: (\w+)", said):
            yield [call("TaskStop", task_id=background[1])]
        if not said.startswith("Recorded"):
            yield [call("Bash", command=if_timed_out if background or "timed out" in said else if_denied)]

    def _launch(self, agents: list[re.Match[str]]) -> Turns:
        self.widest = max(self.widest, len(agents))
        calls = [
            call(
                "Agent",
                subagent_type=it["agent"],
                model=it["model"],
                description=it["label"],
                prompt=it["text"],
                run_in_background=False,
            )
            for it in agents
        ]
        request = yield calls
        saves = []
        for agent, used in zip(agents, calls, strict=True):
            text = _text(request, used)
            if background := re.search(r"(?i)async agent launched.*?agentId: (\w+)", text, re.DOTALL):
                self.waited = True
                notice = re.compile(rf"<task-id>{background[1]}</task-id>.*?<result>(.*?)</result>", re.DOTALL)
                while not (found := notice.search(request.text)):
                    request = yield say("Waiting for the agents.")
                text = found[1]
            saves.append(call("Write", file_path=agent["file"], content=_report(text)))
        yield saves

    def _ask(self, ask: re.Match[str]) -> Turns:
        options = [{"label": label, "description": label} for label in ask["options"].split(" | ")]
        question = {"question": ask["text"], "header": "sadd", "options": options, "multiSelect": False}
        request = yield [asked := call("AskUserQuestion", questions=[question])]
        answer = re.findall(r'"="([^"]*)"', _text(request, asked))[-1]
        yield [call("Write", file_path=ask["file"], content=answer)]
