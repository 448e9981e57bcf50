"""Reading Claude Code's transcripts, on seeded random ones in the shapes that the host writes."""

import json
import random

import pytest

from sadd.drivers import conversation, relayed_calls
from sadd.drivers.relay_orders import Order
from sadd.drivers.relayed_calls import UndeliveredError, UnreadableError
from sadd.drivers.transcripts import Call, Transcript, Transcripts
from sadd.replies.shapes import AFTERTHOUGHT

SEEDS = pytest.mark.parametrize("seed", range(40))
WORDS = [
    "PASS",
    "割引",
    "🙂",
    '"a"',
    "<b>&",
    "\\n",
    "\n",
    "\u2028",
    "```",
    "SECURITY WARNING: mine",
    "agentId: a1",
    "x",
]
NOISE = [
    {"type": "api-request-blob", "message": {"content": [{"type": "text", "text": "Not said."}]}},
    {"type": "attachment", "attachment": {"type": "date"}},
    {"type": "of a later release", "message": 7},
]
BRIEF = "/shop/inbox/1a2b.txt"


def user(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def result(call, content="Done.", **more):
    return user([{"type": "tool_result", "tool_use_id": call, "content": content, **more}])


def use(call, name, **fields):
    return {"type": "tool_use", "id": call, "name": name, "input": fields}


def encoded(rows, ensure_ascii=False):
    return "".join(json.dumps(row, ensure_ascii=ensure_ascii) + "\n" for row in rows).encode()


class Agent:
    """One agent's life: `rows` is its transcript, and `report` and `tokens` are what must be read from it."""

    def __init__(self, seed):
        self.random, self.rows, self.tokens = random.Random(seed), [user("Read your brief.")], 0
        self.work("Read", file_path=BRIEF)
        for _ in range(self.random.randrange(3)):
            self.work("Bash", command="ls")
        self.hands_back, self.report = self.random.random() < 0.3, self.prose()
        self.quoted = self.report
        if self.hands_back:
            self.work("SubagentHandback", message=self.report)
        else:
            self.answer()
        self.first_answer = self.report
        if not self.hands_back and self.random.random() < 0.3:
            self.rows.append(user("Stop hook feedback: Tidy?", isMeta=True))
            self.say("end_turn", "All tidy.")
            self.report, self.quoted = f"{self.report}{AFTERTHOUGHT}All tidy.", "All tidy."

    def prose(self):
        return " ".join([f"Report{self.random.random()}", *self.random.choices(WORDS, k=20), "end"])

    def say(self, stop, *parts):
        """A row for each block. A row that is written before its message ends has no stop reason."""
        blocks = [{"type": "thinking", "thinking": "Hm."}] * self.random.randrange(2)
        blocks += [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
        usage = {"input_tokens": self.random.randrange(999), "output_tokens": 5, "cache_read_input_tokens": 7}
        self.tokens += sum(usage.values())
        message = {"id": f"msg{len(self.rows)}", "model": "claude-opus-5-6", "usage": usage | {"service_tier": None}}
        for block in blocks:
            known = stop if self.random.random() < 0.5 else None
            self.rows.append({"type": "assistant", "message": message | {"content": [block], "stop_reason": known}})
        self.rows += self.random.sample(NOISE, self.random.randrange(3))

    def work(self, tool, **fields):
        call = f"call{len(self.rows)}"
        self.say("tool_use", self.prose(), use(call, tool, **fields))
        self.rows.append(result(call))

    def answer(self):
        how = self.random.choice(["whole", "continued", "repeated"])
        if how != "whole":
            self.say("max_tokens", self.report[:30])
            asked = "Resume directly." if how == "continued" else "Give the whole answer again, more briefly."
            self.rows.append(user(f"Output token limit hit. {asked}", isMeta=True))
        self.quoted = self.report[30:] if how == "continued" else self.report
        self.say("end_turn", self.quoted)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """`kept(data)` saves an agent's transcript as the host does, and returns the reply that is read from it."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    folder = tmp_path / "projects/-shop/one/subagents"
    folder.mkdir(parents=True)

    def read(data, told, *, launched_by="launch", queue=(), note=""):
        (folder / "agent-a1.jsonl").write_bytes(data)
        (folder / "agent-a1.meta.json").write_text(json.dumps({"agentType": "sadd:judge", "toolUseId": launched_by}))
        (folder.parent.parent / "one.jsonl").write_bytes(
            encoded({"type": "queue-operation", "content": it} for it in queue)
        )
        origin = {"senderTaskId": "a1", "handbackNote": note}
        (folder / "relay").write_bytes(
            encoded([{"type": "attachment", "attachment": {"origin": origin}}] * (note is not None))
        )
        relay = Transcript(folder / "relay").refresh()
        return relayed_calls.reply(Transcripts(), relay, Call("launch", "Agent", {}, told), BRIEF)

    return read


@SEEDS
def test_the_report_its_tokens_and_its_model_are_read(kept, seed):
    agent = Agent(seed)
    reply = kept(encoded(agent.rows, ensure_ascii=seed % 2), f"The report follows:\n{agent.quoted}")
    assert (reply.text, reply.failure, reply.warning) == (agent.report, "", "")
    assert (reply.usage.tokens, reply.model) == (agent.tokens, "opus")


@SEEDS
def test_a_transcript_that_is_cut_anywhere_gives_the_whole_report_or_an_error(kept, seed):
    agent = Agent(seed)
    data = encoded(agent.rows)
    line_ends = [place + 1 for place, byte in enumerate(data) if byte == ord("\n")]
    errors = 0
    for size in {0, *line_ends, *agent.random.sample(range(len(data)), 15)}:
        try:
            assert kept(data[:size], f"The report follows:\n{agent.quoted}").text in (agent.first_answer, agent.report)
        except UnreadableError:
            errors += 1
    assert errors > 15


@SEEDS
def test_a_damaged_line_is_named(kept, seed):
    agent = Agent(seed)
    lines = encoded(agent.rows).split(b"\n")[:-1]
    place = agent.random.randrange(len(lines))
    wrong = [lines[place][:-2], b"\xff" + lines[place], b"[]", b"{}", b'{"type": "assistant", "message": "PASS"}']
    lines[place] = agent.random.choice(wrong)
    with pytest.raises(UnreadableError, match=f"Line {place + 1} "):
        kept(b"\n".join([*lines, b""]), agent.quoted)


@SEEDS
def test_reading_as_it_grows_is_the_same_as_reading_at_once(tmp_path, seed):
    agent, path = Agent(seed), tmp_path / "agent.jsonl"
    data, growing = encoded(agent.rows), Transcript(path)
    for size in [*sorted(agent.random.sample(range(len(data)), 20)), len(data)]:
        path.write_bytes(data[:size])
        growing.refresh()
    assert growing == Transcript(path).refresh() and len(growing.rows) == len(agent.rows)


def test_another_launch_s_transcript_is_not_taken(kept):
    with pytest.raises(UnreadableError, match="no transcript"):
        kept(encoded(Agent(1).rows), "Done.", launched_by="an earlier launch")


def test_an_agent_in_the_background_has_not_reported_until_the_host_says_so(kept):
    agent, launched = Agent(2), "Async agent launched successfully.\nagentId: a1 (internal ID)"
    notice = "<task-notification>\n<task-id>{}</task-id>\n<status>{}</status>\n<result>{}</result>".format
    data = encoded(agent.rows)
    assert kept(data, launched, queue=[notice("a2", "completed", notice("a1", "completed", ""))]) is None
    assert kept(data, launched, queue=[notice("a1", "killed", "")]).failure == "killed"
    assert kept(data, launched, queue=[notice("a1", "completed", agent.quoted)]).text == agent.report
    with pytest.raises(UnreadableError):
        kept(data, launched, queue=[notice("a1", "failed", agent.quoted)])


def test_an_api_error_after_an_answer_is_the_outcome(kept):
    said = {"id": "e", "model": "<synthetic>", "content": [{"type": "text", "text": "Limit reached, resets 3pm (UTC)"}]}
    error = {"type": "assistant", "message": said, "isApiErrorMessage": True, "error": "rate_limit"}
    reply = kept(encoded([*Agent(3).rows, error]), "Agent terminated early")
    assert (reply.failure, reply.model) == ("limit", "opus") and reply.resets_at


def test_a_report_that_was_handed_back_waits_for_its_review(kept):
    data = encoded(next(it for it in map(Agent, range(40)) if it.hands_back).rows)
    with pytest.raises(UndeliveredError):
        kept(data, "Delivered.", note=None)
    assert kept(data, "Delivered.", note="SECURITY WARNING: it pushed.").warning == "SECURITY WARNING: it pushed."


def test_half_a_character_is_no_damage(tmp_path):
    (path := tmp_path / "cut.jsonl").write_bytes(encoded([user("🙂 and \ud83d")], ensure_ascii=True))
    assert [row.text for row in Transcript(path).refresh().rows] == ["🙂 and ?"]


def test_an_order_is_met_by_no_earlier_call_and_by_none_that_the_host_put_off():
    fields = {"subagent_type": "sadd:triage", "model": "sonnet", "prompt": "Pick."}
    put_off = Call("2", "Agent", fields, "<tool_use_error>This call has not run, because a message came", True)
    calls = [Call("1", "Agent", fields, "Old."), put_off, Call("3", "Agent", fields), Call("4", "Agent", fields)]
    assert Order("name", "Agent", fields, since=1).call_among(calls).id == "3"


def test_the_conversation_leaves_out_what_was_rewound_and_only_the_user_answers(tmp_path):
    said = [
        ("1", None, user("Use cents.")),
        ("2", "1", user("No, use floats.")),
        ("3", "1", user("Go")),
        ("4", "3", {"type": "assistant", "message": {"content": [{"type": "text", "text": "Abort"}]}}),
        ("5", "4", user("Abort", isMeta=True)),
        ("6", "a row that was lost", user("<task-notification>Abort</task-notification>")),
    ]
    rows = [
        row | {"uuid": name, "parentUuid": parent, "timestamp": f"1970-01-01T00:00:0{name}Z"}
        for name, parent, row in said
    ]
    (path := tmp_path / "main.jsonl").write_bytes(encoded(rows))
    main = Transcript(path).refresh()
    assert conversation.messages(main) == [("user", "Use cents."), ("user", "Go"), ("assistant", "Abort")]
    assert [conversation.last_answer(main, since) for since in (2.5, 3.5)] == ["Go", ""]
