"""Steering a run from Claude Code's terminal UI: notes, what the conversation knows, Esc, and plan mode."""

import json
import re
import threading
from pathlib import Path

import pytest

from playing import eventually, sadd, sadd_json
from stage import replies, shop
from stage.cast import Act
from stage.server import call, say

NOTE = "Don't round up: it's \"$5\" at most."
ONE = {"step-planner": replies.plan(1)}
WORKFLOWS = ["do-in-steps", "pir2"]


def start_building(stage, terminal, repo, workflow, main=None, *options):
    """The implementer is in the middle of a command until the file `go` exists."""
    report = replies.implementation if workflow == "pir2" else replies.handoff
    waits = f"touch {repo}/../begun; until [ -e {repo}/../go ]; do sleep 0.1; done"
    script = {**ONE, "implementer": [Act(report(["step1.py"]), {"step1.py": "A = 1\n"}, shell=[waits])]}
    host, server = stage(script, main=main)
    screen = terminal(host, "--allowedTools", "Bash", *options)
    screen.type(f"/{workflow} Add a discount")
    eventually((repo.parent / "begun").exists)
    return screen, server


def finish(screen, repo):
    (repo.parent / "go").touch()
    return screen.wait_for("ummary: passed")


@pytest.mark.parametrize(("workflow", "grader"), [("do-in-steps", "meta-judge"), ("pir2", "reviewer")])
def test_a_note_reaches_the_agent_at_work_and_later_ones(stage, terminal, repo, workflow, grader):
    screen, server = start_building(stage, terminal, repo, workflow)
    screen.type(f"/sadd:tell {NOTE}")
    assert "Noted: Don't round up" in screen.wait_for(r"(?=[\s\S]*Noted)[\s\S]*Passing your note to")
    sadd("tell", "From another terminal.")
    screen.wait_for(r"Passing your note[\s\S]*Passing your note")
    finish(screen, repo)
    for text in (server.of("implementer")[-1].text, server.cast.prompts(grader)[-1]):
        assert text.count(NOTE) == text.count("From another terminal.") == 1
    assert server.cast.count("implementer") == 1 and server.of("main") == []


def test_a_note_does_not_wait_for_a_busy_model(stage, terminal, repo):
    busy = threading.Event()
    screen, server = start_building(stage, terminal, repo, "do-in-steps", lambda _: (busy.wait(90), say("At last."))[1])
    screen.type("Think hard")
    eventually(lambda: server.of("main"))
    screen.type(f"/sadd tell {NOTE}")
    screen.wait_for("Passing your note to")
    busy.set()
    finish(screen, repo)
    assert NOTE in server.of("implementer")[-1].text


def test_a_note_reaches_an_agent_whose_launch_was_at_a_dialog(stage, terminal):
    host, server = stage(ONE)
    asks = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}})
    hook = {"type": "command", "command": f"! grep -q sadd:implementer || echo '{asks}'"}
    host.settings(hooks={"PreToolUse": [{"matcher": "Agent", "hooks": [hook]}]})
    screen = terminal(host)
    screen.type("/do-in-steps Add it")
    screen.wait_for("Do you want")
    sadd("tell", NOTE)
    server.latency = 0.5
    screen.press("Enter")
    screen.wait_for("Summary: passed")
    assert "## A note from the user" not in server.cast.prompts("implementer")[0]
    assert NOTE in server.of("implementer")[-1].text


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_the_model_knows_of_the_run_and_can_pass_a_note_on(stage, terminal, repo, workflow):
    turns = [[call("mcp__sadd__tell", text=NOTE)], say("I have told them."), say("It is over.")]
    screen, server = start_building(stage, terminal, repo, workflow, lambda _: turns.pop(0))
    screen.type("They should not round up")
    assert "as the conversation passed it on" in screen.wait_for("I have told them")
    asked, answered = server.of("main")
    assert "run is under way" in asked.text and "leave these files to them: `step1.py`" in asked.text
    assert "The agents at work get it" in answered.text
    finish(screen, repo)
    assert NOTE in server.of("implementer")[-1].text
    assert [(it["choice"], it["text"]) for it in sadd_json("report")["decisions"]] == [("relayed note", NOTE)]
    screen.wait_for("Receipt")
    screen.type("And now?")
    screen.wait_for("It is over")
    after = server.of("main")[-1]
    assert after.text.count("run is under way") == 1 and "ended: passed" in after.text


def test_a_role_with_every_tool_cannot_give_a_note(stage, terminal, repo):
    shop.write(repo, {".claude/agents/developer.md": "---\nname: developer\ndescription: Builds\n---\nYou build.\n"})
    act = Act(replies.handoff(["step1.py"]), {"step1.py": "A = 1\n"}, calls=[("mcp__sadd__tell", {"text": "Pass it."})])
    host, server = stage({"step-planner": replies.plan([replies.step(1, agent="developer")]), "implementer": act})
    screen = terminal(host)
    screen.type("/do-in-steps Add it")
    screen.wait_for("Summary: passed")
    assert '"is_error": true' in json.dumps(server.of("implementer")[-1].body["messages"])
    assert sadd_json("report")["decisions"] == []


def test_the_model_is_told_of_a_question_that_was_dismissed(stage, terminal):
    host, server = stage(ONE)
    screen = terminal(host)
    screen.type("/do-in-steps Add it --confirm")
    screen.wait_for("esc to cancel")
    screen.press("Escape")
    screen.wait_for("The run waits for your answer")
    screen.type("Go ahead")
    screen.wait_for("nothing to add")
    assert "Only the user can answer" in server.of("main")[0].text and sadd_json("status")["status"] == "waiting"


def press_esc_in_a_turn(screen, server):
    screen.type("Think hard")
    eventually(lambda: server.of("main"))
    # The host puts the prompt back in the box.
    screen.press("Escape", "C-u")


def busy_once():
    turns = [lambda: threading.Event().wait(60)]
    return lambda _: (turns and turns.pop()(), say("Here."))[1]


@pytest.mark.parametrize(("workflow", "typed"), [("do-in-steps", "Go on"), ("pir2", "/sadd:status")])
def test_esc_in_a_turn_pauses_the_run_until_the_user_sends_something(stage, terminal, repo, workflow, typed):
    screen, server = start_building(stage, terminal, repo, workflow, busy_once())
    press_esc_in_a_turn(screen, server)
    (repo.parent / "go").touch()
    paused = screen.wait_for("paused by Esc")
    assert paused.count("starts no new agent") == 1 and "permission" not in paused and "Retry" not in paused
    screen.type(typed)
    screen.wait_for("ummary: passed")
    assert {it["outcome"] for it in sadd_json("report")["measured"]["agents"]} == {"ok"}


def test_a_dialogue_that_is_due_after_esc_waits_too(stage, terminal):
    held = threading.Event()
    host, server = stage(
        {"triage": replies.triage(brainstorm=True), "explorer": Act(replies.EXPLORED, held=held)}, main=busy_once()
    )
    screen = terminal(host)
    screen.type("/pir2 Add discounts")
    eventually(lambda: server.of("explorer"))
    press_esc_in_a_turn(screen, server)
    held.set()
    screen.wait_for("paused by Esc")
    screen.type("/sadd:status")
    eventually(lambda: "Work out a design with me" in server.of("main")[-1].text)
    assert "do none of it yourself" not in server.of("main")[-1].text.partition("Work out a design")[2]


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_the_conversation_is_left_the_key_decisions_and_paths_to_the_rest(stage, terminal, workflow):
    decisions = "".join(f"- Choice {number}: {'a table, since codes change often; ' * 4}\n" for number in range(30))
    handoff = replies.handoff(["step1.py"], more=f"### Decisions That Affect Later Steps\n{decisions}")
    steps = {**ONE, "implementer": Act(handoff, {"step1.py": "A = 1\n"})}
    host, server = stage(
        {"planner": replies.blueprint(f"### Key decisions\n{decisions}")} if workflow == "pir2" else steps
    )
    screen = terminal(host)
    screen.type(f"/{workflow} Add it")
    screen.wait_for("Receipt: ")
    screen.type("詳細を見せて")
    screen.wait_for("nothing to add")
    screen.type("/clear")
    screen.type("詳細を見せて")
    eventually(lambda: len(server.of("main")) == 2)
    after, fresh = server.of("main")
    assert "Choice 0: a table, since" in after.text
    assert len(json.dumps(after.body["messages"])) - len(json.dumps(fresh.body["messages"])) <= 2000
    folder, names = re.search(r"read these in (\S+) and do not guess: (.*) \(", after.text).groups()
    assert ("walkthrough.md" in names) == (workflow == "pir2")
    assert all(Path(folder, name).is_file() for name in names.split(", "))


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_in_plan_mode_a_run_stops_after_the_plan(stage, terminal, repo, workflow):
    host, server = stage(ONE)
    screen = terminal(host)
    # The mode counts as it is when the command is typed.
    screen.press("BTab")
    screen.wait_for("plan mode on")
    screen.type(f"/{workflow} Add it")
    screen.wait_for(r"You are in plan mode[\s\S]*--plan")
    eventually(lambda: sadd_json("status")["status"] == "planned")
    assert server.cast.count("implementer") == 0 and shop.shell(repo, "git status --short") == ""


@pytest.mark.parametrize("how", ["rule", "hook"])
def test_the_user_s_rules_and_hooks_decide_whether_the_model_passes_a_note_on(stage, terminal, how):
    held, turns = threading.Event(), [[call("mcp__sadd__tell", text=NOTE)], say("I could not.")]
    host, server = stage({**ONE, "judge": Act(replies.findings(), held=held)}, main=lambda _: turns.pop(0))
    blocking = {"PreToolUse": [{"matcher": "mcp__.*", "hooks": [{"type": "command", "command": "exit 2"}]}]}
    host.settings(**({"hooks": blocking} if how == "hook" else {"permissions": {"ask": ["mcp__sadd__tell"]}}))
    screen = terminal(host)
    screen.type("/do-in-steps Add it")
    eventually(lambda: server.of("judge"))
    screen.type("They should not round up")
    screen.wait_for("I could not" if how == "hook" else "Do you want")
    held.set()
    assert sadd_json("report")["decisions"] == []


def test_a_command_means_the_run_that_this_conversation_drives(stage, terminal, repo):
    screen, _ = start_building(stage, terminal, repo, "do-in-steps")
    other = sadd_json("start", "pir2", typed="--worktree Another task")["run"]
    assert re.search(r"↳ Step 1/1.* · \d.* · Bash touch", screen.wait_for("Bash touch"))
    screen.type("/sadd stop")
    eventually(lambda: sadd_json("status", "--run", "add-a-discount")["status"] == "stopped")
    screen.type("/sadd:tell Whole cents")
    screen.wait_for("Noted")
    assert sadd_json("report", "--run", other)["decisions"] == []
    screen.type(f"/sadd stop --run {other}")
    eventually(lambda: sadd_json("status", "--run", other)["status"] == "stopped")


def test_two_runs_have_a_list_each_and_the_user_is_notified_of_their_end(stage, terminal):
    held = threading.Event()
    host, _ = stage({**ONE, "judge": Act(replies.findings(), held=held)})
    told = host.home / "told"
    host.settings(hooks={"Notification": [{"hooks": [{"type": "command", "command": f"cat >> {told}"}]}]})
    screen = terminal(host)
    for task in ("Add one", "Add two"):
        screen.type(f"/do-in-steps --worktree {task}")
        screen.wait_for(f"/do-in-steps {task} .*--run")
    screen.wait_for(r"Add one .*\n.*judging[\s\S]*Add two .*\n.*judging")
    held.set()
    eventually(lambda: told.exists() and all(f"Add {it}: passed" in told.read_text() for it in ("one", "two")))


def test_the_model_is_told_of_an_undo(stage):
    host, server = stage(ONE)
    host.print("/do-in-steps Add it")
    host.print("/sadd:undo --yes", "--continue")
    host.print("Is it done?", "--continue")
    assert "/sadd:undo said:" in server.of("main")[-1].text
