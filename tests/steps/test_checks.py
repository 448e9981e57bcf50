import pytest

from playing import play
from sadd.rules.standing import CheckResult
from stage import replies, shop
from stage.cast import Act

BREAKS = Act(replies.handoff(["cart.py"]), {"cart.py": "def total(lines):\n    return 0\n"})
MENDS = Act(replies.handoff(["cart.py"]), {"cart.py": shop.FILES["cart.py"] + "# mended\n"})


def plan(*steps):
    return {"step-planner": replies.plan(steps or 1, [shop.TEST])}


def test_a_newly_red_check_sends_the_work_back_without_a_judge(repo):
    run = play({**plan(), "implementer": [BREAKS, MENDS]})
    assert run.roles.count("judge") == 1 and "| 1 | PASS |" in run.summary
    assert "0 != 1000" in run.cast.prompts("implementer")[1]


def test_a_check_that_was_red_before_is_shown_as_such_with_both_outputs(repo):
    shop.write(repo, BREAKS.writes)
    run = play(plan())
    prompt = run.cast.prompts("judge")[0]
    assert "red before the run" in prompt and prompt.count("0 != 1000") == 2
    assert (
        run.status == "passed"
        and "red before the run" in run.summary
        and "red before the run" in run.file("receipt.md")
    )


def test_a_check_that_turned_green_is_not_excused_again(repo):
    shop.write(repo, BREAKS.writes)
    run = play({**plan(replies.step(1), replies.step(2)), "implementer:1": MENDS, "implementer:2": BREAKS})
    assert run.gate == "escalation" and not run.cast.prompts("judge", "2")


def test_a_check_that_a_skipped_step_left_red_blocks_again_once_it_is_mended(repo):
    script = {"implementer:1": BREAKS, "implementer:2": MENDS, "implementer:3": BREAKS}
    run = play({**plan(*map(replies.step, (1, 2, 3))), **script}).answer("Skip step")
    assert run.question["ticket"].startswith("step-3/escalation") and not run.cast.prompts("judge", "3")


def test_a_step_may_break_the_checks_if_the_plan_says_so(repo):
    steps = plan(replies.step(1, breaks_checks=True), replies.step(2))
    run = play({**steps, "implementer:1": BREAKS, "implementer:2": MENDS})
    assert run.status == "passed" and "newly red" in run.cast.prompts("judge", "1")[0]


def test_a_measured_failure_overrules_the_integration_judge(repo):
    run = play({**plan(replies.step(1), replies.step(2)), "implementer:1": BREAKS}).answer("Skip step")
    assert run.gate == "integration" and "INT-3: Measured by sadd" in run.question["question"]


@pytest.mark.parametrize("status", ["denied", "timed out"])
def test_a_check_that_did_not_run_opens_one_gate_and_is_never_green(repo, status):
    run = play(plan(replies.step(1), replies.step(2)), checks=[CheckResult(status)] * 2)
    assert run.question["options"] == ["Retry", "Go on unverified", "Stop"]
    assert (f"Bash({shop.TEST})" in run.question["question"]) == (status == "denied")
    run.answer("Retry", "Go on unverified")
    assert len(run.commands) == 2 and f"{status}, so it is unverified" in run.summary
    assert f"| {status} |" in run.file("receipt.md")


def test_configured_checks_override_the_plan_and_run_beside_the_planner(repo):
    shop.write(repo, {".sadd/config.yaml": "checks: ['false']"})
    run = play(plan(), "--check true Add it", until="plan")
    assert [action["kind"] for action in run.actions] == ["agent", "check"]
    assert set(run.go().commands) == {"true"}


def test_a_skipped_test_is_shown_although_the_check_is_green(repo):
    skipping = shop.FILES["test_cart.py"].replace("    def test", "    @unittest.skip('later')\n    def test")
    cheat = Act(replies.handoff(["cart.py", "test_cart.py"]), {**BREAKS.writes, "test_cart.py": skipping})
    run = play({**plan(), "implementer": cheat})
    for text in (run.cast.prompts("judge")[0], run.summary, run.file("receipt.md"), run.file("receipt.html")):
        assert "skip, only or expected-failure markers added: 1" in text


def test_what_a_check_leaves_behind_is_nobody_s_change(repo):
    shop.shell(repo, "git rm -q .gitignore; git commit -qm x")
    run = play(plan(), "--check 'mkdir -p __pycache__; date +%N > __pycache__/x' Add it")
    assert run.status == "passed" and "`__pycache__/x`" not in run.summary
