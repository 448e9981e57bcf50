"""What the mod tells the engine about tool calls, in the real Claude Code."""

import json
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from playing import eventually, is_running, sadd_json
from sadd.setup.installation import copy_plugin
from stage import replies, shop
from stage.cast import Act
from stage.server import call, say
from stage.tap import Tap

ONE = {"step-planner": replies.plan(1)}
GO = "/do-in-steps Add it"
MCP_SERVER = """import json, sys
about = {"name": "notes", "version": "1"}
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about},
    "tools/list": {"tools": [{"name": "jot", "inputSchema": {"type": "object"}}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"], {"content": []})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@pytest.fixture
def tap(tmp_path):
    return Tap(tmp_path)


@pytest.fixture
def tapped(stage, tap):
    return lambda script, **options: stage(script, extra_env=tap.install(), **options)


def working(*calls, **more):
    return {**ONE, "implementer": [Act(replies.handoff(["a.py"]), {"a.py": "x = 1\n"}, calls=calls, **more)]}


def order_of(tap, role):
    return next(it["id"] for it in tap.messages("agent") if it["role"] == role)


def told(tap, phase):
    return [(it["tool"], it.get("path") or it.get("command")) for it in tap.messages("tool") if it["phase"] == phase]


def use_specialist(repo, script):
    shop.write(repo, {".claude/agents/developer.md": "---\nname: developer\ndescription: Builds\n---\nOur own"})
    return {**script, "step-planner": replies.plan([replies.step(1, agent="developer")])}


def hook(host, event, matcher, command):
    host.settings(hooks={event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]})


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_each_call_that_may_write_is_noted_at_its_start_and_its_end(tapped, tap, repo, mode):
    script = working(
        ("Read", {"file_path": f"{repo}/cart.py"}),
        ("Edit", {"file_path": "a.py", "old_string": "1", "new_string": "2"}),
        ("Write", {"file_path": "~/note", "content": ""}),
        ("Bash", {"command": "exit 1"}),
        ("Bash", {"command": "git stash"}),
        ("Bash", {"command": "touch refused"}),
    )
    host, server = tapped(script)
    host.settings(permissions={"allow": ["Bash(exit 1)", "Edit(~/note)"], "deny": ["Bash(touch *)"]})
    assert host.print(GO, "--permission-mode", mode).returncode == 0 and server.of("main") == []
    expected = [("Write", f"{repo}/a.py"), ("Edit", f"{repo}/a.py"), ("Write", f"{host.home}/note"), ("Bash", "exit 1")]
    assert told(tap, "start") == told(tap, "end") == expected
    calls, order = [it["call"] for it in tap.messages("tool")][::2], order_of(tap, "implementer")
    heard = [it for it in tap.messages("tool", "noted") if it["phase"] != "permit"]
    assert [(it["op"], it["call"], it["phase"]) for it in heard] == [
        (op, one, phase) for one in calls for phase in ("start", "end") for op in ("tool", "noted")
    ]
    assert {it["id"] for it in tap.messages("tool")} == {order}
    assert tap.messages("doing") == [{"op": "doing", "id": order, "text": f"Read {repo}/cart.py"}]


def test_a_tool_waits_for_the_engine_beyond_the_host_s_limit_on_a_hook(tapped, tap, repo):
    host, server = tapped(working())
    tap.held.touch()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(host.print, GO)
        eventually(lambda: told(tap, "start"))
        time.sleep(13)
        is_written = (repo / "a.py").exists()
        tap.held.unlink()
    assert not is_written and running.result().returncode == 0 and len(server.of("implementer")) == 2


def test_the_end_comes_after_the_user_s_formatter_and_holds_the_agent(tapped, tap, repo):
    host, server = tapped(working())
    hook(host, "PostToolUse", "Write", f"sleep 1; echo '# formatted' >> a.py; touch {tap.held}")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(host.print, GO)
        eventually(lambda: told(tap, "end"))
        text = (repo / "a.py").read_text()
        time.sleep(2)
        requests = len(server.of("implementer"))
        tap.held.unlink(missing_ok=True)
    assert "# formatted" in text and requests == 1 and running.result().returncode == 0


def test_a_command_is_told_as_a_hook_rewrote_it(tapped, tap):
    host, _ = tapped(working(shell=["echo plain"]))
    said = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "echo rewritten"}}}
    hook(host, "PreToolUse", "Bash", f"echo '{json.dumps(said)}'")
    assert host.print(GO).returncode == 0
    assert told(tap, "start")[1:] == told(tap, "end")[1:] == [("Bash", "echo rewritten")]


@pytest.mark.parametrize(("given", "at_start"), [({"run_in_background": True}, True), ({"timeout": 500}, None)])
def test_a_command_that_goes_on_in_the_background_is_marked(tapped, tap, repo, given, at_start):
    shop.write(repo, {"slow.sh": "sleep 3"})
    host, _ = tapped(working(("Bash", {"command": "sh slow.sh", **given})))
    host.print(GO, "--allowedTools", "Bash")
    assert [it.get("background") for it in tap.messages("tool")[:4]] == [None, None, at_start, True]


def test_an_agent_whose_shell_is_still_running_is_repaired_itself(stage):
    slow = [("Bash", {"command": "sleep 4", "run_in_background": True})]
    host, server = stage({**ONE, "judge": [Act("Looks fine.", calls=slow)]})
    assert host.print(GO, "--allowedTools", "Bash").returncode == 0 and server.launches == 4
    assert "No YAML block" in server.of("judge")[-1].text


def test_an_agent_that_its_shell_wakes_after_its_report_is_not_taken_for_the_user(tapped, tap, terminal, repo):
    shop.write(repo, {"slow.sh": "until [ -e ../go ]; do sleep 0.1; done"})
    script = working(("Bash", {"command": "sh slow.sh", "run_in_background": True}))
    script["implementer"].append(Act("Late.", {"late.py": ""}))
    host, server = tapped({**script, "judge": Act(held=threading.Event())})
    terminal(host, "--allowedTools", "Bash").type(GO)
    eventually(lambda: server.of("judge"))
    (repo.parent / "go").touch()
    eventually(lambda: ("Write", f"{repo}/late.py") in told(tap, "end"))
    assert {it["id"] for it in tap.messages("tool")} == {order_of(tap, "implementer")}


def test_a_stop_ends_a_running_command_and_says_so_before_it_answers(tapped, tap, repo):
    marker = f"slow-{id(repo)}"
    shop.write(repo, {"slow.sh": "sleep 60"})
    host, _ = tapped(working(shell=[f"sh slow.sh {marker}"]))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(host.print, GO, "--allowedTools", "Bash")
        eventually(lambda: is_running(marker))
        host.sadd("stop")
        assert running.result(30).returncode == 1
    (cancel,) = tap.messages("cancel")
    sent = [it.get("phase") or it.get("id") for it in tap.messages("tool", "result")]
    assert told(tap, "end")[-1] == ("Bash", f"sh slow.sh {marker}") and "end" not in sent[sent.index(cancel["id"]) :]


def test_an_mcp_tool_is_taken_to_write(tapped, tap, repo, tmp_path):
    shop.write(tmp_path, {"notes.py": MCP_SERVER})
    servers = {"mcpServers": {"notes": {"command": sys.executable, "args": [f"{tmp_path}/notes.py"]}}}
    host, _ = tapped(use_specialist(repo, working(("mcp__notes__jot", {"file_path": "x", "command": "y"}))))
    assert host.print(GO, "--allowedTools", "mcp__notes", "--mcp-config", json.dumps(servers)).returncode == 0
    assert told(tap, "start")[1:] == told(tap, "end")[1:] == [("mcp__notes__jot", None)]


def test_an_agent_s_own_subagent_shares_its_order_and_its_guards(tapped, tap, repo):
    shop.write(repo, {".claude/skills/tidy/SKILL.md": "---\ndescription: Tidies\ncontext: fork\n---\nTIDY UP NOW"})
    host, server = tapped(use_specialist(repo, working(("Skill", {"skill": "tidy"}))))
    answer, turns = server.answer, [[call("Bash", command="git stash")], [call("Bash", command="echo tidy")]]
    is_fork = lambda it: it.role == "side" and "TIDY UP NOW" in it.text  # noqa: E731
    server.answer = lambda it: (turns.pop(0) if turns else say("Tidy.")) if is_fork(it) else answer(it)
    host.print(GO, "--allowedTools", "Bash", "Skill")
    assert [it for it in told(tap, "end") if it[0] == "Bash"] == [("Bash", "echo tidy")] and not turns
    assert {it["id"] for it in tap.messages("tool")} == {order_of(tap, "implementer")}


@pytest.mark.parametrize("by_skill", [False, True], ids=["typed", "called by the model"])
def test_a_check_s_start_is_noted_and_uses_none_of_its_time(tapped, tap, repo, by_skill):
    shop.write(repo, {".sadd/config.yaml": "check_timeout: 2\nchecks: [touch ../ran]"})
    turns = [[call("Skill", skill="sadd:do-in-steps", args="Add it")], say("Done.")]
    host, _ = tapped(working(), main=lambda _: turns.pop(0))
    tap.held.touch()
    with ThreadPoolExecutor() as pool:
        pool.submit(host.print, "Do it in steps" if by_skill else GO, "--allowedTools", "Bash", "Skill")
        eventually(lambda: told(tap, "start"))
        time.sleep(12)
        has_run = (repo.parent / "ran").exists()
        tap.held.unlink()
    assert not has_run and [it["standing"] for it in sadd_json("report")["measured"]["checks"]] == ["passed"] * 2
    check, write = ("Bash", "touch ../ran"), ("Write", f"{repo}/a.py")
    assert told(tap, "start") == [check, write, check] and told(tap, "end") == [write]
    assert [it["id"] for it in tap.messages("tool") if "command" in it] == [it["id"] for it in tap.messages("check")]


def test_nothing_starts_while_a_dialog_is_open(tapped, tap, terminal, repo):
    host, _ = tapped({**working(), "step-planner": replies.plan(1, [shop.TEST])})
    screen = terminal(host, "--permission-mode", "manual")
    screen.type(GO)
    screen.wait_for("Ask me each time")
    screen.press("Down", "Enter")
    screen.wait_for(r"unittest -q[\s\S]*Do you want")
    assert tap.messages("tool") == []
    screen.press("Enter")
    screen.wait_for("Do you want to create a.py")
    assert told(tap, "start") == [("Bash", shop.TEST)]
    screen.press("Enter")
    eventually(lambda: told(tap, "end") == [("Write", f"{repo}/a.py")])


def test_the_user_s_own_calls_are_told_only_while_a_run_is_under_way(tapped, tap, terminal, repo):
    held = threading.Event()
    write = lambda name: [call("Write", file_path=f"{repo}/{name}", content="")]  # noqa: E731
    turns = [write("before"), say("One."), write("during"), [call("Agent", description="Mine", prompt="MY OWN AGENT")]]
    turns += [say("Two."), say("Heard."), write("after"), say("Three.")]
    host, server = tapped({**ONE, "step-planner": Act(replies.plan(1), held=held)}, main=lambda _: turns.pop(0))
    answer, theirs = server.answer, [write("by my agent"), say("Written.")]
    is_theirs = lambda it: it.role == "side" and it.agent and it.body.get("tools")  # noqa: E731
    server.answer = lambda it: theirs.pop(0) if is_theirs(it) and theirs else answer(it)
    screen = terminal(host)
    screen.type("Write one")
    screen.wait_for(r"One\.")
    screen.type(GO)
    eventually(lambda: server.of("step-planner"))
    screen.type("Write two")
    screen.wait_for(r"Heard\.")
    held.set()
    screen.wait_for("Summary: passed")
    screen.type("Write three")
    screen.wait_for(r"Three\.")
    mine = [(it["path"], it["phase"]) for it in tap.messages("tool") if it["id"] is None]
    assert mine == [(f"{repo}/{name}", phase) for name in ("during", "by my agent") for phase in ("start", "end")]


def test_the_user_s_call_goes_ahead_if_the_engine_dies(tapped, tap, terminal, repo):
    turns = [[call("Write", file_path=f"{repo}/mine.txt", content="")], say("Written.")]
    host, server = tapped({"step-planner": Act(held=threading.Event())}, main=lambda _: turns.pop(0))
    screen = terminal(host)
    screen.type(GO)
    eventually(lambda: server.of("step-planner"))
    tap.held.touch()
    screen.type("Write it")
    eventually(lambda: told(tap, "start"))
    time.sleep(2)
    assert not (repo / "mine.txt").exists()
    os.kill(tap.messages("started")[0]["pid"], signal.SIGKILL)
    screen.wait_for("The engine stopped")
    screen.wait_for(r"Written\.")
    assert (repo / "mine.txt").exists()


def test_after_a_reload_an_agent_s_calls_wait_for_its_adoption(tapped, tap, terminal, tmp_path, repo):
    copy_plugin(tmp_path / "plugin")
    reloaded = threading.Event()
    late = lambda _: (reloaded.wait(60), Act(replies.handoff(["a.py"]), {"a.py": "x"}, ["git stash"]))[1]  # noqa: E731
    host, server = tapped({**ONE, "implementer": late}, plugin_dir=tmp_path / "plugin")
    screen = terminal(host, "--allowedTools", "Bash")
    screen.type(GO)
    eventually(lambda: server.of("implementer") and server.of("meta-judge"))
    # A resume waits for this lock. The host reloads a mod whose file has changed.
    with FileLock(repo / ".git/sadd/main/project.lock"):
        with (tmp_path / "plugin/hooks/register.js").open("a") as module:
            module.write("// edited\n")
        eventually(lambda: len(tap.messages("started")) == 2)
        time.sleep(2)
        reloaded.set()
        time.sleep(2)
        assert not (repo / "a.py").exists()
    screen.wait_for("Summary: passed")
    assert told(tap, "end") == [("Write", f"{repo}/a.py")] and server.cast.count("implementer") == 1
    assert {it["id"] for it in tap.messages("tool")} == {order_of(tap, "implementer")}
