"""Checks through the real Claude Code: in their own shell, and under the user's rules, hooks and sandbox."""

import json
import shutil
import subprocess

import pytest

from playing import sadd_json
from stage import replies, shop
from stage.cast import Act
from stage.relay import Relay
from stage.server import call, say, texts

ONE = {"step-planner": replies.plan(1)}
GO = "/do-in-steps Add it"


def checks():
    return [
        (check["standing"], check["result"].get("output", "")) for check in sadd_json("report")["measured"]["checks"]
    ]


def configure(repo, *commands, more=""):
    shop.write(repo, {".sadd/config.yaml": f"checks: {json.dumps(commands)}\n{more}"})


def hook(host, event, code, matcher=""):
    (host.home / "hook.py").write_text(f"import json, sys\ngiven = json.load(sys.stdin)\n{code}")
    host.settings(
        hooks={event: [{"matcher": matcher, "hooks": [{"type": "command", "command": f"python3 {host.home}/hook.py"}]}]}
    )


@pytest.mark.parametrize("driver", ["mod", "skill"])
def test_a_cd_moves_nobody_s_shell(stage, repo, driver):
    shop.write(repo, {"web/where.sh": "pwd", "where.sh": "pwd"})
    configure(repo, "cd web && sh where.sh", "sh where.sh")
    work = Act(replies.handoff(["a.py"]), {"a.py": ""}, ["pwd"])
    host, server = stage({**ONE, "implementer": work}, main=Relay())
    host.settings(disableAllHooks=driver == "skill")
    host.print(GO, "--allowedTools", "Bash(sh *)" if driver == "mod" else "Bash")
    assert checks() == [("passed", f"{repo}/web"), ("passed", str(repo))] * 2
    assert f"{repo}/web" not in server.of("implementer")[-1].text


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_a_configured_check_runs_at_the_root_on_its_plain_rule(stage, repo, mode):
    shop.write(repo, {"sub/keep": "", "where.sh": "pwd"})
    configure(repo, "sh where.sh")
    host, _ = stage({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": ""})}, project=repo / "sub")
    assert host.print(GO, "--permission-mode", mode, "--allowedTools", "Bash(sh where.sh)").returncode == 0
    assert checks() == [("passed", str(repo))] * 2


@pytest.mark.parametrize("driver", ["mod", "skill"])
def test_a_pipe_hides_no_failure_and_long_output_keeps_its_end(stage, repo, driver):
    shop.write(repo, {"noisy.sh": "seq 20000; ! grep -s 'VERSION = 1' step1.py"})
    configure(repo, "sh noisy.sh | cat")
    host, server = stage(ONE, main=Relay())
    host.settings(disableAllHooks=driver == "skill")
    host.print(GO, "--allowedTools", "Bash")
    assert [standing for standing, _ in checks()] == ["passed", "newly red", "passed"]
    assert "20000\nVERSION = 1" in server.cast.prompts("implementer")[1]


@pytest.mark.parametrize("rules", [{"deny": ["Bash(touch *)"]}, {"ask": ["Bash(touch ran)"]}])
def test_a_rule_on_the_plain_command_stands(stage, repo, rules):
    configure(repo, "touch ran")
    host, _ = stage(ONE)
    host.settings(permissions={"allow": ["Bash"], **rules})
    assert "was denied" in host.print(GO).stdout and not (repo / "ran").exists()


@pytest.mark.parametrize("decision", ["deny", "ask"])
@pytest.mark.parametrize("test", ["== 'touch ran'", "!= 'touch ran'"], ids=["on the command", "on the line around it"])
def test_a_hook_s_refusal_stands(stage, repo, decision, test):
    configure(repo, "touch ran")
    host, _ = stage(ONE)
    said = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}}
    hook(host, "PreToolUse", f"if given['tool_input']['command'] {test}:\n    print({json.dumps(said)!r})", "Bash")
    said = host.print(GO, "--allowedTools", "Bash").stdout
    assert "A hook of yours blocked" in said and not (repo / "ran").exists()


def test_a_hook_s_rewrite_is_what_runs(stage, repo):
    configure(repo, "echo plain")
    host, _ = stage(ONE)
    rewrite = """{'hookEventName': 'PreToolUse', 'updatedInput': {'command': "echo 'rewritten'"}}"""
    answer = f"print(json.dumps({{'hookSpecificOutput': {rewrite}}}))"
    hook(host, "PreToolUse", f"if given['tool_input']['command'] == 'echo plain':\n    {answer}", "Bash")
    assert host.print(GO).returncode == 0 and checks()[0] == ("passed", "rewritten")


def test_a_check_stays_in_the_sandbox_and_can_use_the_copy(stage, repo, scratch_home, tmp_path_factory):
    works = shutil.which("socat") and shutil.which("bwrap")
    if not works or subprocess.run(["bwrap", "--ro-bind", "/", "/", "--unshare-net", "true"]).returncode:
        pytest.skip("needs a machine on which bubblewrap runs")
    configure(repo, f"! touch {scratch_home}/outside")
    issue = replies.block({"issues": [{"priority": "Low", "description": "d", "probe": "test ! -e step1.py"}]})
    # The sandbox keeps a socket there, whose path has to be short.
    temp = dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), str(tmp_path_factory.mktemp("t")))
    host, _ = stage({**ONE, "judge": replies.findings().replace("issues: []\n```", issue[8:])}, extra_env=temp)
    host.settings(sandbox={"enabled": True, "enableWeakerNestedSandbox": True, "failIfUnavailable": True})
    host.print(GO, "--allowedTools", "Bash")
    (probe,) = sadd_json("report")["measured"]["probes"]
    assert checks()[0][0] == "passed" and not (scratch_home / "outside").exists()
    assert (probe["before"]["status"], probe["now"]["status"]) == ("passed", "failed")


def test_a_timeout_names_the_host_s_limit_when_that_is_what_cut_it(stage, repo):
    shop.write(repo, {"slow.sh": "sleep 30"})
    configure(repo, "sh slow.sh", more="check_timeout: 100")
    host, server = stage(ONE, extra_env={"BASH_DEFAULT_TIMEOUT_MS": "1000", "BASH_MAX_TIMEOUT_MS": "1000"})
    said = host.print(GO, "--allowedTools", "Bash").stdout
    assert "own limit of 1 seconds" in said and "check_timeout" not in said and server.of("main") == []


def test_new_tests_are_tried_on_the_check_s_own_exact_rule(stage, repo):
    test = "import unittest\nimport cart\n\nclass T(unittest.TestCase):\n    def test(self):\n        cart.NEW\n"
    files = {"cart.py": shop.FILES["cart.py"] + "NEW = 1\n", "test_new.py": test}
    host, _ = stage(
        {"step-planner": replies.plan(1, [shop.TEST]), "implementer": Act(replies.handoff(list(files)), files)}
    )
    assert "fail without the change" in host.print(GO, "--allowedTools", f"Bash({shop.TEST})").stdout


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_a_stop_hook_s_question_does_not_replace_the_report(stage, mode):
    host, server = stage({"reviewer:quality": [replies.review("[High] `step1.py:1` — wrong")]})
    answer = server.answer
    tidy = [call("SubagentHandback", message="All tidy.")] if mode == "auto" else say("All tidy.")
    server.answer = lambda it: tidy if "TIDY?" in "".join(texts(it.body["messages"][-1:])) else answer(it)
    hook(
        host,
        "SubagentStop",
        "if not given['stop_hook_active']:\n    print(json.dumps({'decision': 'block', 'reason': 'TIDY?'}))",
    )
    done = host.print("/pir2 --reviewers=quality Add it", "--permission-mode", mode)
    assert done.returncode == 0 and "Inner loops: 1" in done.stdout


@pytest.mark.parametrize("goes_on_at", [70, 0])
def test_a_report_that_the_output_limit_split_is_taken_whole(stage, goes_on_at):
    host, server = stage(ONE)
    answer, whole = server.answer, replies.findings()
    pieces = [[{**say(whole[:70])[0], "cut": True}], say(whole[goes_on_at:])]
    server.answer = lambda request: pieces.pop(0) if request.role == "judge" else answer(request)
    assert host.print(GO).returncode == 0 and len(server.of("judge")) == 2
