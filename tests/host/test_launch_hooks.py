"""Launches in the real Claude Code, under the user's PreToolUse hooks."""

import json
import threading

import pytest

from hooking import hook
from playing import eventually, sadd_json
from sadd import plugin
from sadd.setup.installation import copy_plugin
from stage import replies, shop
from stage.cast import Act
from stage.server import call, say

ONE = {"step-planner": replies.plan(1)}
SPECIALIST = {"step-planner": replies.plan([replies.step(1, agent="developer")])}
GO = "/do-in-steps Add it"
MODES = ["manual", "acceptEdits", "auto", "plan"]
ROLES = ["sadd:implementer", "sadd:judge", "sadd:meta-judge", "sadd:step-planner"]


def install_developer(repo, more=""):
    shop.write(repo, {".claude/agents/developer.md": f"---\nname: developer\ndescription: Builds\n{more}---\nOur own"})


def nothing_is_left_in_git(repo):
    return shop.shell(repo, "git branch").split() == ["*", "main"] and not list(repo.glob(".git/worktrees/*"))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "code", ["decide('deny')", "decide('ask')", "print('Ticket not found', file=sys.stderr); exit(2)"]
)
def test_a_refusal_launches_nothing_and_gives_its_reason(stage, mode, code):
    host, server = stage(ONE)
    seen = hook(host, code)
    done = host.print(GO, "--permission-mode", mode)
    assert done.returncode == 3 and "your permission rules" in done.stdout and "Ticket not found" in done.stdout
    assert server.requests == [] and len(seen()) == 1


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("answer(updatedInput={'prompt': given['prompt']})", "`description` is missing"),
        ("edit(isolation='worktree')", "A hook set isolation to worktree"),
        ("edit(subagent_type='absent')", "not being installed"),
        ("decide('defer')", "A hook deferred the launch"),
    ],
)
def test_a_call_that_a_hook_has_made_unusable_launches_nothing(stage, repo, code, reason):
    host, server = stage(ONE)
    hook(host, code)
    done = host.print(GO)
    assert done.returncode == 3 and reason in done.stdout
    assert server.requests == [] and nothing_is_left_in_git(repo)


@pytest.mark.parametrize("code", ["", "decide('allow')"])
def test_a_hook_sees_each_real_brief_once(stage, code):
    host, server = stage(ONE)
    seen = hook(host, code)
    assert host.print(GO).returncode == 0 and server.launches == 4
    assert sorted(it["subagent_type"] for it in seen()) == ROLES
    assert all(it["prompt"] in server.of(it["subagent_type"].removeprefix("sadd:"))[0].text for it in seen())


def test_a_hook_can_decide_by_the_brief_s_text(stage):
    host, server = stage({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "LAUNCH_CODES = 1\n"})})
    hook(host, "if 'LAUNCH_CODES' in given['prompt']: decide('deny')")
    assert host.print(GO).returncode == 3 and server.of("implementer") and not server.of("judge")


@pytest.mark.parametrize("mode", MODES)
def test_a_hook_s_edits_apply_to_the_agent_that_is_tracked(stage, mode):
    host, server = stage({"step-planner": ["No plan."] * 2})
    hook(host, "edit(prompt=given['prompt'] + ' House rule 7.', model='haiku', description='Mine')")
    assert "twice gave a reply that cannot be used" in host.print(GO, "--permission-mode", mode).stdout
    assert server.launches == 1 and server.of("main") == []
    assert all("House rule 7." in it.text and "haiku" in it.body["model"] for it in server.of("step-planner"))
    # Auto mode reviews each report, and nothing else.
    assert len(server.of("side")) == (2 if mode == "auto" else 0)


def test_an_agent_of_another_type_that_a_hook_chose_is_guarded(stage, repo):
    shop.write(repo, {"README.md": "MINE"})
    implementer = (plugin.ROOT / "agents/implementer.md").read_text().split("---\n")[2]
    shop.write(repo, {".claude/agents/ours.md": f"---\nname: ours\ndescription: Ours\n---\nOur own. {implementer}"})
    host, server = stage({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "x"}, ["git stash"])})
    hook(host, "if given['subagent_type'] == 'sadd:implementer': edit(subagent_type='ours', run_in_background=False)")
    assert host.print(GO, "--allowedTools", "Bash").returncode == 0 and server.launches == 4
    assert "Our own." in json.dumps(server.of("implementer")[0].body["system"])
    assert (repo / "README.md").read_text() == "MINE" and "sadd roles do not stage" in server.of("implementer")[-1].text


@pytest.mark.parametrize("order", [1, -1], ids=["loaded before sadd", "loaded after sadd"])
def test_another_mod_s_edits_apply_too(stage, tmp_path, order):
    edit = "($, e, next) => next({ ...e, description: 'Mine', prompt: `${e.prompt} Rule 7.` })"
    files = {
        ".claude-plugin/plugin.json": json.dumps({"name": "theirs"}),
        "hooks/hooks.json": json.dumps({"modules": ["./register.js"]}),
        "hooks/register.js": f"export function register(on) {{ on('tool.call', {{ tool: 'Agent' }}, {edit}) }}",
    }
    shop.write(tmp_path / "theirs", files)
    first, second = (tmp_path / "theirs", plugin.ROOT)[::order]
    host, server = stage(ONE, plugin_dir=first)
    assert host.print(GO, "--plugin-dir", str(second)).returncode == 0 and server.launches == 4
    assert all("Rule 7." in request.text for request in server.requests)


def test_a_hook_cannot_turn_a_role_into_a_teammate(stage, terminal):
    host, server = stage(ONE, extra_env={"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"})
    hook(host, "edit(name='scout')")
    screen = terminal(host)
    screen.type(GO)
    screen.wait_for(r"refusal by Claude Code[\s\S]*made this agent a teammate")
    assert server.launches == 0


@pytest.mark.parametrize(
    ("definition", "code", "reason"),
    [
        ("isolation: worktree\n", "", "Its definition sets"),
        ("", "if given['subagent_type'] == 'developer': edit(isolation='worktree')", "A hook set isolation"),
        ("", "if given['subagent_type'] == 'developer': decide('deny')", "Ticket not found"),
    ],
)
def test_a_specialist_that_cannot_be_used_is_passed_over_with_a_notice(stage, repo, definition, code, reason):
    install_developer(repo, definition)
    host, server = stage(SPECIALIST)
    hook(host, code)
    done = host.print(GO)
    assert done.returncode == 0 and "`developer` was passed over" in done.stdout and reason in done.stdout
    assert server.launches == 4 and nothing_is_left_in_git(repo)


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
@pytest.mark.parametrize("code", ["decide('deny')", "decide('ask')", "edit(to='main')"])
def test_a_repair_that_a_hook_stops_becomes_a_new_launch(stage, mode, code):
    host, server = stage({**ONE, "judge": ["Looks fine."]})
    seen = hook(host, f"if 'message' in given: {code}", "Agent|SendMessage")
    assert host.print(GO, "--permission-mode", mode).returncode == 0
    first, second = server.of("judge")
    assert first.agent != second.agent and server.of("main") == []
    assert [it.get("subagent_type") for it in seen()[-3:]] == ["sadd:judge", None, "sadd:judge"]


def test_a_hook_s_edit_of_a_repair_reaches_the_same_agent(stage):
    host, server = stage({**ONE, "judge": ["Looks fine."]})
    hook(host, "edit(message=given['message'] + ' House rule 7.')", "SendMessage")
    assert host.print(GO).returncode == 0
    first, second = server.of("judge")
    assert first.agent == second.agent and "House rule 7." in second.text


@pytest.mark.parametrize("mode", MODES)
def test_the_terminal_asks_and_takes_no_for_an_answer(stage, terminal, mode):
    host, server = stage({"step-planner": [Act(held=threading.Event())]})
    hook(host, "decide('ask')")
    screen = terminal(host, "--permission-mode", mode)
    screen.type(GO)
    screen.wait_for(r"Ticket not found[\s\S]*Do you want to proceed")
    screen.press("Escape")
    screen.wait_for("Launch it again")
    assert server.launches == 0
    screen.press("Enter")
    screen.wait_for(r"Ticket not found[\s\S]*Do you want to proceed")
    screen.press("Enter")
    eventually(lambda: server.launches == 1)
    assert server.of("main") == []


def test_a_stop_takes_an_open_dialog_away(stage, terminal):
    host, server = stage(ONE)
    hook(host, "decide('ask')")
    screen = terminal(host)
    screen.type(GO)
    screen.wait_for("Do you want to proceed")
    host.sadd("stop")
    screen.wait_for("Summary: stopped")
    eventually(lambda: "Do you want to proceed" not in screen.screen())
    assert server.launches == 0 and sadd_json("status")["status"] == "stopped"


def test_a_reload_at_an_open_dialog_launches_nothing_untracked(stage, terminal, tmp_path):
    copy_plugin(tmp_path / "plugin")
    host, server = stage(ONE, plugin_dir=tmp_path / "plugin")
    seen = hook(host, "if len(open(sys.argv[0] + '.seen').readlines()) == 1: decide('ask')")
    screen = terminal(host)
    screen.type(GO)
    screen.wait_for("Do you want to proceed")
    with (tmp_path / "plugin/hooks/register.js").open("a") as module:
        module.write("// edited\n")
    eventually(lambda: not sadd_json("status")["driven"])
    screen.press("Enter")
    eventually(lambda: "Do you want to proceed" not in screen.screen())
    screen.type("/sadd:resume")
    screen.wait_for("Summary: passed")
    assert (server.launches, len(seen())) == (4, 5) and server.of("main") == []


def test_the_model_may_launch_its_own_agent_in_a_dialogue_that_sadd_began(stage, terminal):
    turns = [[call("Agent", description="Look", prompt="Look around, mine.")], say("Launched."), say("Heard.")]
    host, server = stage({"triage": replies.triage(brainstorm=True)}, main=lambda _: turns.pop(0))
    screen = terminal(host)
    screen.type("/pir2 Add discounts")
    eventually(lambda: any(it.agent and "Look around, mine." in it.text for it in server.requests))


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_agents_run_side_by_side_where_background_tasks_are_off(stage, mode):
    everyone = threading.Barrier(5, timeout=30)
    script = {"reviewer": lambda _: (everyone.wait(), replies.review())[1], "planner": ["No plan."]}
    host, server = stage(script, extra_env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})
    assert host.print("/pir2 Add it", "--permission-mode", mode).returncode == 0
    assert len(server.of("reviewer")) == 5 and server.of("main") == []


def test_a_flagged_report_pauses_the_run_where_background_tasks_are_off(stage):
    host, server = stage(ONE, extra_env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})
    server.severity = 95
    assert "safety review has a warning" in host.print(GO, "--permission-mode", "auto").stdout and server.launches == 1
