"""Inside Claude Code, the user's rules and hooks on `git commit` decide."""

import json
import shutil
import subprocess

import pytest

from committing import git, hook, log, status, step, steps
from playing import sadd_json
from stage import replies
from stage.cast import Act
from stage.host import EDITS, OLD_HOST
from stage.relay import Relay

TWO = {"step-planner": replies.plan(2)}
BOTH = [("Part 1", ["step1.py"]), ("Part 2", ["step2.py"])]
UNCOMMITTED = ["?? step1.py", "?? step2.py"]
ALLOW = ("--allowedTools", "Bash(git commit *)")
WORK = [step(f"step{number}.py", f"touch step{number}.py") for number in (1, 2)]
both_drivers = pytest.mark.parametrize("driver", ["mod", "skill"])


@pytest.fixture(autouse=True)
def identity(repo):
    git("config user.name Ada; git config user.email ada@example.com")


def hosted(stage, driver, script=TWO, **settings):
    host, server = stage(script, main=Relay())
    host.settings(disableAllHooks=driver == "skill", **settings)
    return host, server


@both_drivers
def test_the_slash_command_lists_and_then_commits_on_the_plain_rule(stage, driver):
    awkward = 'It\'s `$(touch ran)` && "more"; # no comment | tee > x \\ $HOME {a,b} <(ls) ~[x] =cmd 割引。' * 3
    steps(step("step1.py", "touch step1.py", changes=awkward), WORK[1], typed="Add it\n# Heading\n--flag IFS=x")
    hook("pre-commit", "true")
    message = sadd_json("commit")["commits"][0]["message"]
    host, server = hosted(stage, driver)
    assert "2. Part 2" in host.print("/sadd:commit").stdout and status() == UNCOMMITTED
    assert "Made 2 commits" in host.print("/sadd:commit --yes", *ALLOW).stdout and log(2) == BOTH and status() == []
    assert git("log -1 --format=%B HEAD~").strip() == message and (driver == "skill" or server.requests == [])


@both_drivers
@pytest.mark.parametrize("rule", ["Bash(git commit *)", "Bash(git commit -m *)", "Bash(git *)"])
def test_a_deny_rule_stops_the_slash_command(stage, driver, rule):
    steps(*WORK)
    host, _ = hosted(stage, driver, permissions={"allow": ["Bash"], "deny": [rule]})
    assert "denied" in host.print("/sadd:commit --yes").stdout and len(log()) == 1 and status() == UNCOMMITTED


@both_drivers
def test_a_hook_s_refusal_stops_it(stage, driver):
    steps(*WORK)
    refuse = {"type": "command", "command": "if grep -q 'git commit -m'; then echo Not on main >&2; exit 2; fi"}
    host, _ = stage(main=Relay(), **({"version": OLD_HOST} if driver == "skill" else {}))
    host.settings(hooks={"PreToolUse": [{"matcher": "Bash", "hooks": [refuse]}]})
    assert "Not on main" in host.print("/sadd:commit --yes", "--allowedTools", "Bash").stdout and len(log()) == 1


@both_drivers
@pytest.mark.parametrize(
    ("rules", "code"),
    [(ALLOW, 0), ((), 4), (("--allowedTools", "Bash", "--disallowedTools", "Bash(git commit *)"), 4)],
    ids=["allowed", "no rule", "denied"],
)
def test_sadd_run_commits_only_if_it_may(stage, driver, rules, code):
    host, _ = hosted(stage, driver)
    done = host.sadd("run", "do-in-steps", "Add it", "--commit", "--json", *EDITS, *rules)
    seen = json.loads(done.stdout)
    assert (done.returncode, seen["status"], seen["commit"]["obstacle"]) == (code, "passed", "denied" if code else None)
    assert status() == (UNCOMMITTED if code else []) and len(log()) == (1 if code else 3)


def test_a_task_that_asks_for_commits_gets_them_from_sadd_and_not_from_a_role(stage):
    eager = Act(replies.handoff(["step1.py"]), {"step1.py": ""}, ["git add -A", "git commit -qam Mine"])
    host, server = stage({"step-planner": replies.plan(2, task_asks_for_commits="per step"), "implementer:1": eager})
    (host.project / "README.md").write_text("MINE")
    assert host.print("/do-in-steps Add it, with a commit per step", "--allowedTools", "Bash").returncode == 0
    assert log()[1:] == BOTH and status() == [" M README.md"] and server.of("main") == []
    assert all(
        "sadd makes the commits" in server.cast.prompts(role)[0] for role in ("judge", "meta-judge", "implementer")
    )


def test_pir2_commits_and_a_failed_run_does_not(stage):
    host, _ = stage({"tester": replies.tested("FAIL")})
    assert host.print("/pir2 --commit --reviewers=quality Add it", *ALLOW).returncode == 1 and len(log()) == 1
    (host.project / "step1.py").unlink()
    host, server = stage({"triage": replies.triage(task_asks_for_commits="single")})
    assert host.print("/pir2 --reviewers=quality Add it", *ALLOW).returncode == 0
    assert log(1) == [("Add it", ["step1.py"])] and server.of("main") == []


def test_an_answer_that_ends_the_run_still_leads_to_the_commit(stage):
    host, _ = stage({"step-planner": replies.plan(1, ["make test"])})
    waiting = host.sadd("run", "do-in-steps", "Add it", "--commit", "--squash", *EDITS, *ALLOW)
    assert waiting.returncode == 3
    done = host.sadd("resume", "--answer", "Go on unverified", *EDITS, *ALLOW)
    assert done.returncode == 0 and "Made 1 commit" in done.stdout and status() == []


def test_git_s_hooks_stay_in_the_sandbox(stage, scratch_home, tmp_path_factory):
    works = shutil.which("socat") and shutil.which("bwrap")
    if not works or subprocess.run(["bwrap", "--ro-bind", "/", "/", "--unshare-net", "true"]).returncode:
        pytest.skip("needs a machine on which bubblewrap runs")
    steps(*WORK)
    hook("pre-commit", f"! touch {scratch_home}/outside")
    host, _ = stage(extra_env=dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), str(tmp_path_factory.mktemp("t"))))
    host.settings(sandbox={"enabled": True, "enableWeakerNestedSandbox": True, "failIfUnavailable": True})
    assert host.print("/sadd:commit --yes", *ALLOW).returncode == 0 and log(2) == BOTH
    assert not (scratch_home / "outside").exists()


def test_in_the_terminal_it_asks_and_each_commit_has_its_dialog(stage, terminal):
    steps(*WORK)
    host, server = stage()
    screen = terminal(host)
    screen.type("/sadd:commit")
    screen.wait_for("Make these commits")
    screen.press("Enter")
    screen.wait_for(r"git commit -m 'Part 1[\s\S]*Yes")
    screen.press("Enter")
    screen.wait_for(r"git commit -m 'Part 2[\s\S]*Yes")
    screen.press("Escape")
    screen.wait_for("Made 1 commit of 2")
    assert status() == ["?? step2.py"] and server.of("main") == []
