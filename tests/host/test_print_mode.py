"""The mod in the real Claude Code, under `claude -p`."""

import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench import jobs
from playing import eventually, is_running, sadd_json
from sadd import plugin
from sadd.setup.installation import copy_plugin
from stage import replies, shop
from stage.cast import Act
from stage.host import EDITS
from stage.server import call, say

ONE = {"step-planner": replies.plan(1)}
GO = "/do-in-steps Add it"


def test_job_a_takes_12_launches_and_no_main_request(stage):
    host, server = stage(jobs.job_a())
    done = host.print(f"/do-in-steps {jobs.TASK}")
    assert done.returncode == 0 and "Sequential Execution Summary: passed" in done.stdout
    assert (server.launches, len(server.requests), server.of("main")) == (12, 17, [])
    assert [request.body["model"].split("-")[1] for request in server.of("implementer")][::2] == [
        "haiku",
        "sonnet",
        "sonnet",
        "opus",
    ]
    assert sadd_json("report")["measured"]["total"]["cost_usd"] > 0


def test_job_b_takes_12_launches_and_no_main_request(stage):
    host, server = stage(jobs.job_b())
    done = host.print(f"/pir2 {jobs.TASK}")
    assert done.returncode == 0 and "PIR² summary: passed" in done.stdout
    assert (server.launches, len(server.requests), server.of("main")) == (13, 14, [])
    assert not server.of("triage")[0].body.get("tools")


def test_the_five_reviewers_are_in_flight_at_once(stage):
    everyone = threading.Barrier(5, timeout=30)
    host, server = stage({"reviewer": lambda _: (everyone.wait(), replies.review())[1]})
    assert host.print("/pir2 Add it").returncode == 0 and len(server.of("reviewer")) == 5


def test_awkward_text_and_awkward_folders(stage, tmp_path):
    project, copy = shop.create(tmp_path / "it's a repo"), tmp_path / "My Plugins/p"
    copy_plugin(copy)
    host, server = stage(ONE, project=project, plugin_dir=copy)
    task = 'fix it\'s "a&b" *.py $HOME $(touch ran) `x` {{ x }}\nand a second line'
    assert host.print(f"/do-in-steps {task}").returncode == 0
    assert all(task in request.text for request in server.requests) and not (project / "ran").exists()
    empty = host.print("/do-in-steps")
    assert empty.returncode == 2 and "Usage" in empty.stdout and server.of("main") == []


def test_checks_go_through_the_bash_tool_and_its_rules(stage, repo):
    breaks = Act(replies.handoff(["cart.py"]), {"cart.py": "def total(lines):\n    return 0\n"})
    mends = Act(replies.handoff(["cart.py"]), {"cart.py": shop.FILES["cart.py"] + "# mended\n"})
    host, server = stage({"step-planner": replies.plan(1, [shop.TEST]), "implementer": [breaks, mends]})
    denied = host.print(GO)
    assert denied.returncode == 3 and f"Bash({shop.TEST})" in denied.stdout and not (repo / "__pycache__").exists()
    assert host.print("/sadd:resume", "--allowedTools", f"Bash({shop.TEST})").returncode == 0
    assert "0 != 1000" in server.cast.prompts("implementer")[1]
    assert [it["standing"] for it in sadd_json("report")["measured"]["checks"]] == ["passed", "newly red", "passed"]


def test_a_grep_that_finds_nothing_is_not_green(stage):
    host, _ = stage(ONE)
    host.print("/do-in-steps --check 'grep -q absent cart.py' Add it")
    assert sadd_json("report")["measured"]["checks"][0]["standing"] == "red before the run"


def test_a_watcher_ends_at_the_timeout_with_no_orphan(stage, repo):
    marker = f"watch-{id(repo)}"
    shop.write(
        repo,
        {
            ".sadd/config.yaml": f"check_timeout: 1\nchecks: [sh watch.sh {marker}]",
            "watch.sh": "while :; do sleep 1; done",
        },
    )
    host, server = stage(ONE)
    done = host.print(GO, "--allowedTools", "Bash(sh *)")
    assert done.returncode == 3 and "timed out after 1 seconds" in done.stdout and server.of("main") == []
    eventually(lambda: not is_running(marker), 10)


def test_an_invalid_reply_is_repaired_by_the_same_agent(stage):
    host, server = stage({**ONE, "judge": ["Looks fine."]})
    assert host.print(GO).returncode == 0
    first, second = server.of("judge")
    assert first.agent == second.agent and "No YAML block" in second.text and server.of("main") == []


@pytest.mark.parametrize("death", [Act(error=400), Act("")])
def test_only_the_reviewer_that_died_is_tried_again(stage, death):
    host, server = stage({"reviewer:quality": [death]})
    done = host.print("/pir2 Add it")
    assert done.returncode == 0 and "Inner loops: 0" in done.stdout
    assert len(server.cast.prompts("reviewer")) == 6 and server.of("main") == []


def test_a_rate_limit_pauses_without_using_a_retry(stage):
    host, _ = stage({**ONE, "judge": [Act(error=429)]}, extra_env={"CLAUDE_CODE_MAX_RETRIES": "0"})
    paused = host.print(GO)
    assert paused.returncode == 3 and "rate or spending limit" in paused.stdout
    assert "| 0 | PASS |" in host.print("/sadd:resume").stdout


def test_roles_are_denied_git_state_commands_and_the_run_s_own_files(stage, repo):
    (repo / "README.md").write_text("MINE")
    calls = [("Write", {"file_path": f"{repo}/.ai-pir-runs/current", "content": "x"})]
    work = Act(replies.handoff(["a.py"]), {"a.py": "x"}, ["git stash", "git status"], calls)
    host, server = stage({**ONE, "implementer": work})
    assert host.print(GO, "--allowedTools", "Bash").returncode == 0
    told = server.of("implementer")[-1].text
    assert "uncommitted work. Edit, move" in told and "not for roles to edit" in told and "On branch main" in told
    assert (repo / "README.md").read_text() == "MINE"


def test_the_user_s_deny_rule_on_an_agent_is_honoured(stage):
    host, server = stage(ONE)
    host.settings(permissions={"deny": ["Agent(sadd:judge)"]})
    done = host.print(GO)
    assert done.returncode == 3 and "your permission rules" in done.stdout and server.of("judge") == []


def test_a_brief_holds_nothing_that_a_read_rule_denies(stage, repo):
    shop.write(repo, {"secret.txt": "OLD_SECRET"})
    plan = replies.plan([replies.step(1, files=["secret.txt", "cart.py"])])
    work = Act(replies.handoff(["secret.txt"]), shell=["sh edit.sh"])
    shop.write(repo.parent, {"new": "NEW_SECRET"})
    shop.write(repo, {"edit.sh": "cp ../new secret.txt"})
    host, server = stage({"step-planner": plan, "implementer": work})
    host.settings(permissions={"deny": ["Read(./secret.txt)"], "allow": ["Bash(sh edit.sh)"]})
    assert host.print(GO).returncode == 0
    assert not any("_SECRET" in request.text for request in server.requests)
    assert "def total" in server.of("meta-judge")[0].text and "`secret.txt` (modified)" in server.of("judge")[0].text


def test_an_installed_specialist_is_offered_and_launched(stage, repo):
    shop.write(
        repo,
        {".claude/agents/developer.md": "---\nname: developer\ndescription: Builds\n---\nthe team's developer"},
    )
    host, server = stage({"step-planner": replies.plan([replies.step(1, agent="developer")])})
    assert host.print(GO).returncode == 0
    assert "`developer`" in server.of("step-planner")[0].text
    assert "the team's developer" in json.dumps(server.of("implementer")[0].body["system"])


def test_the_conversation_reaches_the_planner_and_hears_back_briefly(stage):
    host, server = stage(ONE, main=lambda _: say("We agreed on a table of codes."))
    host.print("How should discounts work?")
    assert host.print("/do-in-steps do what we discussed", "--continue").returncode == 0
    assert "We agreed on a table of codes." in server.of("step-planner")[0].text and len(server.of("main")) == 1
    host.print("What happened?", "--continue")
    heard = server.of("main")[-1].text
    assert "ended: passed" in heard and "Step-by-Step" not in heard


@pytest.mark.parametrize("name", ["sadd:do-in-steps", "do-in-steps"])
def test_the_mod_takes_over_when_the_model_calls_the_skill(stage, name):
    turns = [[call("Skill", skill=name, args="Add it")], say("It passed.")]
    host, server = stage(ONE, main=lambda _: turns.pop(0))
    assert "It passed." in host.print("Do this in steps", "--allowedTools", "Skill").stdout
    assert "Summary: passed" in server.of("main")[1].text and server.of("relay") == []


def test_another_conversation_is_untouched_and_cannot_start_a_second_run(stage):
    held = threading.Event()
    host, server = stage({**ONE, "judge": Act(replies.findings(), held=held)}, main=lambda _: say("Hello from B."))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(host.print, GO)
        eventually(lambda: server.of("judge"))
        chat, second, resumed = host.print("Hi"), host.print("/pir2 Other"), host.print("/sadd:resume")
        held.set()
    assert chat.stdout.strip() == "Hello from B." and "add-it" not in server.of("main")[0].text
    assert second.returncode == 2 and "-add-it is running, and a working tree takes one run" in second.stdout
    assert "is under way already" in resumed.stdout
    assert first.result().returncode == 0 and len(server.of("judge")) == 1


def test_stop_from_a_terminal_ends_the_agents_at_once(stage):
    host, server = stage({**ONE, "judge": [Act(replies.findings(), held=threading.Event())]})
    with ThreadPoolExecutor() as pool:
        running = pool.submit(host.print, GO)
        eventually(lambda: server.of("judge"))
        assert "is **running**" in host.print("/sadd:status").stdout
        assert "still going" in host.sadd("undo", "--yes").stderr
        host.sadd("stop")
        assert running.result(30).returncode == 1 and "Summary: stopped" in running.result().stdout
    assert host.print("/sadd:resume").returncode == 0 and server.cast.count("implementer") == 1
    assert "Measured by code" in host.print("/sadd:report").stdout and server.of("main") == []


def test_the_budget_is_kept_with_the_host_s_figures(stage):
    host, server = stage(ONE)
    assert host.print(f"{GO} --budget 0.001").returncode == 3 and server.launches == 1
    assert host.print("/sadd:resume --budget 5").returncode == 0


def test_a_run_resumes_once_the_plugin_s_folder_is_back(stage, tmp_path):
    copy = tmp_path / "plugin"
    copy_plugin(copy)
    moves = lambda _: (shutil.move(copy, tmp_path / "away"), replies.findings())[1]  # noqa: E731
    host, server = stage({"step-planner": replies.plan(2), "judge:1": moves}, plugin_dir=copy)
    lost = host.print(GO)
    assert lost.returncode == 2 and "Put it back" in lost.stdout
    shutil.move(tmp_path / "away", copy)
    assert host.print("/sadd:resume").returncode == 0 and len(server.cast.prompts("judge", "1")) == 1


def test_no_process_starts_while_no_run_is_active(stage, tmp_path):
    shop.write(tmp_path, {"spy": f"#!/bin/sh\ntouch {tmp_path}/started\n"})
    (tmp_path / "spy").chmod(0o755)
    turns = [[call("Bash", command="git status")], say("Clean.")]
    host, _ = stage(main=lambda _: turns.pop(0), extra_env={"SADD_PYTHON": str(tmp_path / "spy")})
    assert "Clean." in host.print("Status?").stdout and not (tmp_path / "started").exists()
    assert "The engine stopped" in host.print(GO).stdout and (tmp_path / "started").exists()


@pytest.mark.parametrize(
    "target", [".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "skills", "agents", "commands"]
)
def test_the_host_finds_the_plugin_valid(stage, target):
    host, _ = stage(plugin_dir=None)
    done = host.run(host.command("plugin", "validate", "--strict", str(plugin.ROOT / target)))
    assert done.returncode == 0, done.stdout


def test_an_agent_denied_on_the_command_line_is_honoured_in_auto_mode_too(stage):
    host, server = stage(ONE)
    done = host.print(GO, "--permission-mode", "auto", "--disallowedTools", "Agent(sadd:step-planner)")
    assert done.returncode == 3 and server.launches == 0


def test_a_report_that_the_host_flags_pauses_the_run(stage):
    host, server = stage(ONE)
    server.severity = 95
    done = host.print(GO, "--permission-mode", "auto")
    assert done.returncode == 3 and "safety review has a warning" in done.stdout and server.launches == 1


def test_reports_that_the_host_cannot_review_need_one_decision(stage):
    host, server = stage(ONE)
    server.severity = None
    assert "could not check" in host.print(GO, "--permission-mode", "auto").stdout
    assert host.print("/sadd:resume Yes, for the rest of this run", "--permission-mode", "auto").returncode == 0


def test_the_user_s_own_skill_of_the_same_name_is_not_taken_over(stage, repo):
    shop.write(repo, {".claude/skills/brainstorm/SKILL.md": "---\ndescription: Mine\n---\nMy own way to think."})
    turns = [[call("Skill", skill="brainstorm")], say("Done.")]
    host, server = stage(main=lambda _: turns.pop(0))
    host.print("Think", "--allowedTools", "Skill")
    assert "My own way to think." in server.of("main")[1].text and server.launches == 0


def test_a_killed_host_leaves_a_run_that_resumes(stage, repo):
    host, server = stage({"step-planner": replies.plan(2), "judge:2": [Act(held=threading.Event())]})
    process = subprocess.Popen(host.command("-p", GO, *EDITS), cwd=repo, env=host.env, stdin=subprocess.DEVNULL)
    eventually(lambda: server.cast.prompts("judge", "2"))
    process.kill()
    process.wait()
    eventually(lambda: not sadd_json("status")["driven"])
    assert host.print("/sadd:resume").returncode == 0
    assert (server.cast.count("implementer"), server.cast.count("judge")) == (2, 3)


def test_an_agent_that_leaves_a_background_shell_is_counted_once(stage):
    slow = [("Bash", {"command": "sleep 2", "run_in_background": True})]
    work = Act(replies.handoff(["a.py"]), {"a.py": "x"}, calls=slow)
    host, server = stage({**ONE, "implementer": [work, replies.handoff(["a.py"])]})
    done = host.print(GO, "--allowedTools", "Bash(sleep *)")
    assert done.returncode == 0 and "1 implementer" in done.stdout and server.of("main") == []
