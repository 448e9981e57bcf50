"""Without the mod: a scripted relay that knows only what the skill's body and the helper's output tell it."""

import pytest

from playing import eventually, is_running, sadd_json
from stage import replies, shop
from stage.cast import Act
from stage.host import OLD_HOST
from stage.relay import Relay

ONE = {"step-planner": replies.plan(1)}


def without_mod(stage, script, old=False, **options):
    host, server = stage(script, main=Relay(**options), **({"version": OLD_HOST} if old else {}))
    host.settings(**({} if old else {"disableAllHooks": True}))
    return host, server


@pytest.mark.parametrize("old", [False, True], ids=["hooks disabled", "older host"])
@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_both_workflows_run_to_the_end(stage, repo, workflow, old):
    host, server = without_mod(stage, {"judge:2": [replies.failing(), "No YAML."]}, old)
    task = 'fix it\'s "a&b" $(touch ran) $1 `x`\nsecond line'
    done = host.print(f"/{workflow} {task}")
    assert "FINISHED: passed" in done.stdout, done.stdout
    assert all(task in scene.prompt for scene in server.cast.scenes) and not (repo / "ran").exists()
    assert server.main.widest == (5 if workflow == "pir2" else 2)


def test_a_check_obeys_the_rules_and_code_reads_its_exit_status(stage):
    breaks = Act(replies.handoff(["cart.py"]), {"cart.py": "def total(lines):\n    return 0\n"})
    mends = Act(replies.handoff(["cart.py"]), {"cart.py": shop.FILES["cart.py"] + "# mended\n"})
    host, _ = without_mod(stage, {"step-planner": replies.plan(1, [shop.TEST]), "implementer": [breaks, mends]})
    assert "was denied" in host.print("/do-in-steps Add it").stdout
    assert (
        "was denied"
        in host.print("/sadd:resume", "--allowedTools", "Bash", "--disallowedTools", "Bash(python3 *)").stdout
    )
    assert "FINISHED: passed" in host.print("/sadd:resume", "--allowedTools", f"Bash({shop.TEST})").stdout
    assert [it["standing"] for it in sadd_json("report")["measured"]["checks"]] == ["passed", "newly red", "passed"]


def test_a_watcher_ends_at_the_timeout(stage, repo):
    marker = f"watch-{id(repo)}"
    shop.write(
        repo,
        {
            ".sadd/config.yaml": f"check_timeout: 1\nchecks: [sh watch.sh {marker}]",
            "watch.sh": "while :; do sleep 1; done",
        },
    )
    host, _ = without_mod(stage, ONE)
    assert "timed out" in host.print("/do-in-steps Add it", "--allowedTools", "Bash(sh *)").stdout
    eventually(lambda: not is_running(marker), 10)


def test_a_headless_gate_waits_and_resume_answers_it(stage):
    host, _ = without_mod(stage, ONE)
    assert "Build these steps?" in host.print("/do-in-steps --confirm Add it").stdout
    assert sadd_json("status")["status"] == "waiting"
    assert "FINISHED: passed" in host.print("/sadd:resume Go").stdout


def test_a_relay_that_skips_a_ticket_cannot_make_the_run_pass(stage):
    host, server = without_mod(stage, {}, skips="review/security")
    host.print("/pir2 Add it")
    status = sadd_json("status")
    assert (status["status"], [it["ticket"] for it in status["actions"]]) == ("running", ["review/security-1"])
    assert server.cast.count("reviewer") == 4


def test_a_budget_that_cannot_be_kept_is_refused(stage):
    host, server = without_mod(stage, ONE)
    assert "cannot be kept" in host.print("/do-in-steps --budget 1 Add it").stdout and server.launches == 0
    assert "FINISHED: passed" in host.print("/sadd:resume --budget none").stdout


def test_background_agents_and_a_gate_in_the_terminal(stage, terminal):
    host, server = without_mod(stage, ONE)
    # A skill's own allowed-tools lapse with each notice from a background agent.
    screen = terminal(host, "--allowedTools", "Bash(*/helpers/launch* relay *)")
    screen.type("/do-in-steps --confirm Add it")
    screen.wait_for(r"1\. Go")
    screen.press("Enter")
    screen.wait_for("FINISHED: passed")
    assert server.main.waited and server.launches == 4


def test_sadd_run_works_without_the_mod(stage):
    host, _ = without_mod(stage, ONE)
    assert host.sadd("run", "do-in-steps", "Add it", "--permission-mode", "acceptEdits").returncode == 0
