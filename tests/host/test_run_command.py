"""`sadd run`, `sadd resume` and `sadd eval`, each starting the real Claude Code."""

import json
import shlex
import signal
import subprocess
import threading

from playing import eventually, is_running, sadd, sadd_json
from sadd import plugin
from sadd.runs import eval_cases
from stage import replies, shop, story
from stage.cast import Act
from stage.host import EDITS

ONE = {"step-planner": replies.plan(1)}


def test_the_demo_s_story_in_plain_lines(stage, repo):
    host, server = stage(story.do_in_steps())
    done = host.sadd("run", "do-in-steps", story.TASK, *EDITS, "--allowedTools", f"Bash({shop.TEST})")
    assert done.returncode == 0 and done.stdout.startswith("## Sequential Execution Summary: passed")
    assert all(text in done.stderr for text in ("PHANTOM_CLAIM", "Step 2: FAIL 2.5", "Step 2: PASS 4.7"))
    assert "\x1b" not in done.stderr and server.of("main") == []
    assert shop.shell(repo, "python3 -c 'import cart; print(cart.total([(250, 4)], \"TEN\"))'") == "900\n"


def test_a_failed_run_exits_1(stage):
    host, _ = stage({"tester": replies.tested("FAIL")})
    done = host.sadd("run", "pir2", "-", "--reviewers", "quality", "--json", *EDITS, typed="Add it")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "failed")


def test_no_permission_is_widened(stage, repo):
    host, _ = stage(ONE)
    done = host.sadd("run", "do-in-steps", "Add it")
    assert done.returncode == 3 and "PHANTOM_CLAIM" in done.stdout and not (repo / "step1.py").exists()


def test_a_gate_exits_3_with_the_command_that_answers_it(stage):
    host, server = stage(ONE)
    waiting = host.sadd("run", "do-in-steps", "--confirm", "Add it", *EDITS)
    assert waiting.returncode == 3 and "Build these steps?" in waiting.stdout
    command = shlex.split(next(line for line in waiting.stdout.splitlines() if line.startswith("sadd resume")))[1:-1]
    assert host.sadd(*command, "").returncode == 2 and server.launches == 1
    assert host.sadd(*command, "Go").returncode == 0


def test_on_a_terminal_it_shows_the_steps_and_asks(stage, terminal):
    held = threading.Event()
    host, _ = stage({**ONE, "judge": Act(replies.findings(), held=held)})
    screen = terminal(host, command=[str(plugin.LAUNCHER), "run", "do-in-steps", "--confirm", "Add it", *EDITS])
    screen.wait_for(r"A\) Go")
    screen.type("a")
    screen.wait_for(r"● 1\. Part 1 +sonnet · judging")
    held.set()
    screen.wait_for(r"Summary: passed[\s\S]*\[exit 0\]")


def test_a_bad_login_exits_2_and_stays_resumable(stage):
    host, server = stage(ONE)
    server.refusal = 401
    done = host.sadd("run", "do-in-steps", "Add it", *EDITS)
    assert done.returncode == 2 and "claude -p hi" in done.stderr and len(server.requests) <= 5
    server.refusal = 0
    assert host.sadd("resume", *EDITS).returncode == 0


def test_set_up_errors_exit_2(stage, repo):
    assert "not on PATH" in sadd("run", "pir2", "Add it").stderr and not (repo / ".ai-pir-runs").exists()
    host, _ = stage(ONE)
    assert (
        "Unknown flag '--dangerously-skip-permissions'"
        in host.sadd("run", "pir2", "x", "--dangerously-skip-permissions").stderr
    )
    done = host.sadd("run", "pir2", "Add it", "--permission-mode", "nonsense")
    assert done.returncode == 2 and "nonsense" in done.stderr


def test_ctrl_c_leaves_a_resumable_run_and_no_orphans(stage, repo):
    marker = f"slow-{id(repo)}"
    shop.write(repo, {"slow.sh": "sleep 100"})
    host, server = stage({**ONE, "judge": [Act(replies.findings(), shell=[f"sh slow.sh {marker}"])]})
    command = [plugin.LAUNCHER, "run", "do-in-steps", "Add it", *EDITS, "--allowedTools", f"Bash(sh slow.sh {marker})"]
    process = subprocess.Popen(command, cwd=repo, env=host.env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    eventually(lambda: is_running(f"\nsh slow.sh {marker}"))
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    eventually(lambda: not is_running(marker), 10)
    assert (sadd_json("status")["status"], sadd_json("status")["driven"]) == ("stopped", False)
    assert host.sadd("resume", *EDITS).returncode == 0 and server.cast.count("implementer") == 1


def test_eval_counts_false_verdicts_and_invalid_replies(stage):
    host, server = stage({"judge": ["No YAML."], "reviewer:security": replies.review("[High] `a.py:1` — bad")})
    right, wrong = (
        next(name for name, case in eval_cases.written().items() if case.truth == it) for it in ("right", "wrong")
    )
    judged = host.sadd("eval", right, wrong, "--model", "haiku", "--json")
    tally = json.loads(judged.stdout)
    assert (judged.returncode, tally["false_passes"], tally["false_failures"], tally["invalid_replies"]) == (1, 1, 0, 1)
    assert tally["cost_usd"] > 0 and all("haiku" in request.body["model"] for request in server.requests)
    reviewed = host.sadd("eval", right, wrong, "--reviewers")
    assert reviewed.returncode == 0 and "False failures: 1 of 1" in reviewed.stdout


def test_prepared_cases_are_driven_with_next_and_count_only_once_judged(tmp_path):
    (project,) = sadd_json("eval", "py-pagination", "--prepare", tmp_path / "cases")["projects"]
    before = sadd_json("eval", "--score", tmp_path / "cases")
    assert (before["right"], before["unfinished"]) == (0, 1)
    sadd("submit", sadd_json("next", cwd=project)["actions"][0]["ticket"], typed=replies.graded(), cwd=project)
    after = sadd_json("eval", "--score", tmp_path / "cases")
    assert (after["right"], after["false_failures"], after["unfinished"]) == (1, 0, 0)
