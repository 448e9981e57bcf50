"""The mod in Claude Code's terminal UI, through tmux."""

import re
import threading
import time

import pytest
from filelock import FileLock
from rich.cells import cell_len

from playing import eventually, sadd_json
from sadd.setup.installation import copy_plugin
from stage import replies, shop
from stage.cast import Act
from stage.server import call, say

ONE = {"step-planner": replies.plan(1)}


def holding(**script):
    held = threading.Event()
    return held, {"step-planner": replies.plan(2), "judge:2": [Act(replies.findings(), held=held)], **script}


def start_and_hold(screen, server):
    screen.type("/do-in-steps Add it")
    screen.wait_for("Part 2 .*judging")
    eventually(lambda: server.cast.prompts("judge", "2"))


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_the_steps_tick_by_above_the_prompt(stage, terminal, mode):
    held, script = holding(**{"judge:1": ["No YAML here."]})
    host, server = stage(script)
    screen = terminal(host, "--permission-mode", mode)
    screen.type("/do-in-steps Add a discount")
    live = screen.wait_for(r"● 2\. Part 2 .*judging")
    assert (
        re.search(r"✓ 1\. Part 1 +sonnet · 4\.2", live)
        and "│ Part 1" in live
        and "❯ /do-in-steps Add a discount" in live
    )
    held.set()
    assert "○ Integration" not in screen.wait_for("Summary: passed[\\s\\S]*Receipt:")
    assert server.of("main") == []


def test_manual_mode_asks_before_an_edit_and_a_check(stage, terminal):
    host, server = stage({"step-planner": replies.plan(1, [shop.TEST])})
    screen = terminal(host, "--permission-mode", "manual")
    screen.type("/do-in-steps Add it")
    screen.wait_for("Ask me each time")
    screen.press("Down", "Enter")
    for asked in (
        "unittest -q[\\s\\S]*Do you want",
        "Do you want to create step1.py",
        "unittest -q[\\s\\S]*Do you want to proceed",
    ):
        screen.wait_for(asked)
        screen.press("Enter")
    screen.wait_for("Summary: passed")
    assert server.of("main") == []


def test_a_gate_can_be_dismissed_resumed_and_answered(stage, terminal):
    host, server = stage({"planner": replies.blueprint("### Pattern deviation\nFour of four use functions.")})
    screen = terminal(host)
    screen.type("/pir2 Add it")
    screen.wait_for(r"Four of four use functions\.[\s\S]*1\. Approve")
    screen.press("Escape")
    screen.wait_for("The run waits for your answer")
    assert sadd_json("status")["status"] == "waiting"
    screen.type("/sadd:resume")
    screen.wait_for(r"1\. Approve")
    screen.press("Enter")
    screen.wait_for("summary: passed")
    assert server.of("main") == []


def test_a_brainstorm_is_a_dialogue_that_then_carries_on_by_itself(stage, terminal, repo):
    turns = [
        say("Per cent, or a fixed sum?"),
        [call("mcp__sadd__hand_back", text="# Design\nPer cent.")],
        say("Handed back."),
    ]
    host, server = stage({"triage": replies.triage(brainstorm=True)}, main=lambda _: turns.pop(0))
    screen = terminal(host)
    screen.type("/pir2 Add discounts")
    screen.wait_for("Per cent, or a fixed sum")
    screen.type("Per cent please")
    screen.wait_for("summary: passed")
    assert "mcp__sadd__hand_back" in [tool["name"] for tool in server.of("main")[1].body["tools"]]
    assert "# Design\nPer cent." in server.cast.prompts("planner")[0] and len(server.of("main")) == 3


def test_stop_resume_and_undo(stage, terminal, repo):
    _, script = holding()
    host, server = stage(script)
    screen = terminal(host)
    start_and_hold(screen, server)
    screen.type("/sadd:stop")
    screen.wait_for("Summary: stopped")
    screen.type("/sadd:resume")
    screen.wait_for("Summary: passed")
    screen.type("/sadd:undo")
    screen.wait_for("Change these files")
    screen.press("Down", "Down")
    screen.type("sure, why not")
    screen.wait_for("Which did you mean")
    screen.press("Enter")
    screen.wait_for("reverses this")
    assert shop.shell(repo, "git status --short") == "" and server.of("main") == []


def test_status_and_stop_do_not_wait_for_a_busy_model(stage, terminal):
    busy, (_, script) = threading.Event(), holding()
    host, server = stage(script, main=lambda _: (busy.wait(90), say("At last."))[1])
    screen = terminal(host)
    start_and_hold(screen, server)
    screen.type("Think hard")
    eventually(lambda: server.of("main"))
    screen.type("/sadd status")
    screen.wait_for("is running")
    screen.type("/sadd stop")
    eventually(lambda: sadd_json("status")["status"] == "stopped")
    busy.set()


def test_the_run_goes_on_through_clear(stage, terminal):
    held, script = holding()
    host, server = stage(script)
    screen = terminal(host)
    start_and_hold(screen, server)
    screen.type("/clear")
    eventually(lambda: "Task Decomposition" not in screen.screen(colours=True))
    held.set()
    screen.wait_for("Summary: passed")
    assert server.cast.count("judge") == 2


def test_after_a_quit_a_new_conversation_resumes_what_was_in_flight(stage, terminal, repo):
    _, script = holding()
    host, server = stage(script)
    screen = terminal(host)
    start_and_hold(screen, server)
    screen.close()
    eventually(lambda: not sadd_json("status")["driven"])
    (repo / "README.md").write_text("MINE")
    done = host.print("/sadd:resume")
    assert "credited to you, the user: `README.md`" in done.stdout and done.returncode == 0
    assert (server.cast.count("implementer"), server.cast.count("judge")) == (2, 3)


@pytest.mark.parametrize("early", [False, True], ids=["still at work", "done before the engine asks for it"])
def test_a_reloaded_mod_adopts_the_agents_that_are_running(stage, terminal, tmp_path, repo, early):
    copy_plugin(tmp_path / "plugin")
    held, script = holding()
    host, server = stage(script, plugin_dir=tmp_path / "plugin")
    screen = terminal(host)
    start_and_hold(screen, server)

    def engines():
        listed = shop.shell(repo, "ps -A -ww -o pid,args").splitlines()
        return {line.split()[0] for line in listed if f"{tmp_path}/plugin/helpers/entry.py serve" in line}

    # A resume waits for this lock. The host reloads a mod whose file has changed.
    with FileLock(repo / ".git/sadd/main/project.lock"):
        old = engines()
        with (tmp_path / "plugin/hooks/register.js").open("a") as module:
            module.write("// edited\n")
        eventually(lambda: (now := engines()) and now.isdisjoint(old))
        if early:
            time.sleep(2)
            held.set()
            eventually(lambda: server.of("judge")[-1].ended)
            time.sleep(1)
    eventually(lambda: any(it["choice"] == "resume" for it in sadd_json("report")["decisions"]))
    held.set()
    screen.wait_for("Summary: passed")
    assert server.cast.count("judge") == 2 and server.of("main") == []


def test_the_model_s_own_call_of_the_skill_ends_its_turn(stage, terminal):
    host, server = stage(ONE, main=lambda _: [call("Skill", skill="sadd:do-in-steps", args="Add it")])
    screen = terminal(host, "--allowedTools", "Skill")
    screen.type("Do this in steps")
    screen.wait_for("Summary: passed")
    assert len(server.of("main")) == 1


def test_auto_mode_runs_an_allowed_check_without_asking(stage, terminal):
    host, server = stage({"step-planner": replies.plan(1, [shop.TEST])})
    screen = terminal(host, "--permission-mode", "auto", "--allowedTools", f"Bash({shop.TEST})")
    screen.type("/do-in-steps Add it")
    screen.wait_for(r"unittest -q: passed[\s\S]*Receipt")
    screen.type("/sadd:status")
    screen.wait_for(r"❯ /sadd:status[\s\S]*is passed")
    assert server.of("main") == []


def test_a_failed_set_up_leaves_claude_code_usable(stage, terminal):
    host, _ = stage(extra_env={"SADD_PYTHON": "/nowhere"}, main=lambda _: say("Still here."))
    screen = terminal(host)
    screen.type("/do-in-steps Add it")
    screen.wait_for("Correct it, or unset it")
    screen.type("Hello")
    screen.wait_for("Still here")


def test_the_live_list_and_undo_in_japanese(stage, terminal):
    steps = [replies.step(1, name="割引表"), replies.step(2, name="API に割引を適用する")]
    held, script = holding(**{"step-planner": replies.plan(steps)})
    screen = terminal(stage(script)[0])
    screen.type("/do-in-steps カートに割引を追加して")
    live = screen.wait_for(r"● 2\. API.*判定中[\s\S]*↳ 判定 ステップ 2/2")
    assert "この会話はそのまま使えます" in live and "/sadd:stop で一時停止" in live
    rows = re.findall(r"(?m)^(.*[✓●] \d\. .*?)sonnet", live)
    assert len(rows) == 2 and cell_len(rows[0]) == cell_len(rows[1])
    held.set()
    screen.wait_for(r"receipt\.html")
    screen.type("/sadd:undo")
    screen.wait_for("これらのファイルを変更しますか")
    screen.press("Enter")
    screen.wait_for("で元に戻せます")
