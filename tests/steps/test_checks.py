import pytest

from playing import play, run_check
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


def test_a_check_that_was_red_before_is_shown_as_such(repo):
    shop.write(repo, BREAKS.writes)
    run = play(plan())
    prompt = run.cast.prompts("judge")[0]
    assert "red before the run" in prompt and "0 != 1000" in prompt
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
    shop.write(repo, {"test_other.py": shop.FILES["test_cart.py"].replace("[(250, 4)]), 1000", "[]), 0")})
    cheat = Act(replies.handoff(["cart.py", "test_cart.py"]), {**BREAKS.writes, "test_cart.py": skipping})
    run = play({**plan(), "implementer": cheat})
    for text in (run.cast.prompts("judge")[0], run.summary, run.file("receipt.md"), run.file("receipt.html")):
        assert "skip, only or expected-failure markers added: 1" in text and "now skipped" in text


def test_what_a_check_leaves_behind_is_nobody_s_change(repo):
    shop.shell(repo, "git rm -q .gitignore; git commit -qm x")
    run = play(plan(), "--check 'mkdir -p __pycache__; date +%N > __pycache__/x' Add it")
    assert run.status == "passed" and "`__pycache__/x`" not in run.summary


OLD_FAILURE = (
    "import unittest\n\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.fail('known')\n"
)
ONE = {"step-planner": replies.plan(1)}


def checked(command, script=()):
    return play({**ONE, **dict(script)}, f'--check "{command}" Add it')


def standings(run):
    return [check.standing for check in run.state.run.ledger.checks]


def test_an_old_failure_excuses_only_itself(repo):
    shop.write(repo, {"test_old.py": OLD_FAILURE})
    run = play({**plan(), "implementer": [BREAKS, MENDS]})
    assert standings(run) == ["red before the run", "newly red", "red before the run"] and run.status == "passed"
    assert "Failing now, and not before: `test_cart.CartTest.test_total`" in run.cast.prompts("implementer")[1]


def test_a_linter_s_old_complaint_may_move_but_a_new_one_counts(repo):
    shop.write(repo, {"a.py": "TODO one\n"})
    moves, adds = (Act(replies.handoff(["a.py"]), {"a.py": text}) for text in ("\nTODO one\n", "TODO two\nTODO one\n"))
    run = checked("! grep -rn TODO .", {"implementer": [adds, moves]})
    assert standings(run) == ["red before the run", "newly red", "red before the run"]


def test_junit_xml_names_the_failures_of_a_silent_runner(repo):
    cases = '<testcase classname="c" name="old"><failure/></testcase><testcase classname="c" name="new">$F</testcase>'
    script = "F=$(grep -qs 'VERSION = 1' step1.py && echo '<failure/>'); mkdir -p out.env; cat > out.env/r.xml <<E\n"
    shop.write(repo, {"run.sh": f"{script}<testsuite>{cases}</testsuite>\nE\nexit 1"})
    run = checked("sh run.sh")
    assert standings(run) == ["red before the run", "newly red", "red before the run"]


@pytest.mark.parametrize("command", ["false", "sh lint.sh && python3 -m unittest", "python3 -m unittest -f"])
def test_a_failure_that_could_hide_another_is_no_pass(repo, command):
    shop.write(repo, {"lint.sh": "echo 'a.py:1: too long'; exit 1", "test_a_old.py": OLD_FAILURE})
    run = checked(command)
    assert run.gate == "not-run" and "could be hiding" in run.question["question"] and "judge" not in run.roles
    run.answer("Send the work back")
    assert run.roles.count("implementer") == 2
    run.answer("Go on unverified")
    assert "passed, unverified: you went on without" in run.summary.partition("\n")[0]
    assert "passed, unverified" in run.file("receipt.md").partition("\n")[0] and "Unverified" in run.file(
        "receipt.html"
    )


@pytest.mark.parametrize("command", ["no-such-runner -q", ".venv/bin/pytest", "python3 -m nosuchrunner", "nope | tail"])
def test_a_missing_program_asks_before_the_first_edit(repo, command):
    run = checked(command)
    assert "could not run" in run.question["question"] and "implementer" not in run.roles
    assert "passed, unverified" in run.answer("Go on unverified").summary


def test_a_program_that_is_installed_at_the_gate_is_then_a_real_check(repo):
    run = checked("sh later.env")
    shop.write(repo, {"later.env": "test ! -e step1.py"})
    assert run.answer("Retry").gate == "escalation" and standings(run)[:2] == ["passed", "newly red"]


def test_a_test_file_that_the_plan_will_write_may_be_missing_at_first(repo):
    run = checked("python3 step1.py")
    assert standings(run) == ["could not run", "passed"] and "unverified" not in run.summary


def test_a_suite_that_no_longer_runs_a_test_could_not_run(repo):
    run = play({**plan(), "implementer": Act(replies.handoff(["test_cart.py"]), shell=["rm test_cart.py"])})
    assert run.gate == "not-run" and "now runs none" in run.question["question"]


@pytest.mark.parametrize("ending", ["| tail -1", "2>&1 | cat", "|| true"])
def test_a_pipe_hides_no_failure(repo, ending):
    run = checked(f"{shop.TEST} {ending}", {"implementer": [BREAKS, MENDS]})
    assert standings(run) == ["passed", "newly red", "passed"]


def test_a_negated_pipe_keeps_its_meaning(repo):
    run = checked("! (cat step1.py; exit 1) 2>&1 | grep 'VERSION = 1'")
    assert standings(run) == ["passed", "newly red", "passed"]


def test_with_no_check_the_headline_says_so(repo):
    assert play(ONE).summary.startswith("## Sequential Execution Summary: passed, unverified: there is no check")


def failing_on(*runs):
    bad = "|".join(map(str, runs))
    return {"flaky.sh": f"echo x >> runs.env; case $(wc -l < runs.env) in {bad}) echo bad; exit 1; esac"}


def test_a_flake_is_not_blamed_on_the_work(repo):
    shop.write(repo, failing_on(2))
    run = checked("sh flaky.sh")
    assert run.roles.count("implementer") == 1 and "passed, but flaky" in run.summary


def test_a_flake_at_the_baseline_excuses_nothing(repo):
    shop.write(repo, failing_on(1, 3, 4))
    assert standings(checked("sh flaky.sh")) == ["passed", "newly red", "passed"]


def test_the_escalation_gate_can_run_the_checks_again(repo):
    shop.write(repo, failing_on(2, 3))
    run = checked("sh flaky.sh", {"implementer": MENDS})
    assert run.question["options"][0] == "Run the checks again"
    assert run.answer("Run the checks again").status == "passed" and run.roles.count("implementer") == 2


def test_the_whole_output_is_kept_and_the_brief_quotes_its_end(repo):
    run = checked("seq 200000; ! grep -s 'VERSION = 1' step1.py")
    assert run.file("checks/step-1.check-1.log").endswith("200000\nVERSION = 1\n")
    prompt = run.cast.prompts("implementer")[1]
    assert "VERSION = 1\n```" in prompt and len(prompt) < 20_000


def test_a_test_that_the_user_mends_while_the_planner_works_is_not_excused(repo):
    shop.write(repo, BREAKS.writes)
    run = play({**ONE, "implementer": BREAKS}, f"--check '{shop.TEST}' Add it", until="plan")
    run.submit("before/check-1", run_check(shop.TEST, repo))
    shop.write(repo, MENDS.writes)
    assert run.go().gate == "escalation"


def test_what_a_check_reformats_is_checked_again_and_its_output_file_is_not(repo):
    shop.write(repo, {"fmt.sh": "sed -i 's/VERSION/Version/' step*.py 2>&1; date +%N > coverage.txt"})
    run = play({"step-planner": replies.plan(2)}, "--check 'sh fmt.sh; true' Add it")
    assert run.status == "passed" and [it.subject for it in run.state.run.ledger.checks].count("Step 2") == 2


def test_a_plan_that_leaves_out_part_of_the_task_is_put_to_the_user(repo):
    run = play({"step-planner": [replies.plan(1, left_out=["Expiry dates"]), replies.plan(1)]})
    assert run.gate == "scope" and run.answer("no").status == "passed"
    assert "Leave out nothing" in run.cast.prompts("step-planner")[1]


def test_a_suite_whose_tests_do_not_load_asks_before_the_first_edit(repo):
    shop.shell(repo, "sed -i '1i import not_installed' test_*.py")
    run = checked(shop.TEST)
    assert run.gate == "not-run" and "not_installed" in run.question["question"] and "implementer" not in run.roles


def test_a_suite_that_half_loads_is_no_pass(repo):
    shop.write(repo, {"test_half.py": "import not_installed"})
    run = checked(shop.TEST)
    assert run.gate == "not-run" and "Tests did not load" in run.question["question"] and "judge" not in run.roles


@pytest.mark.parametrize(
    ("command", "text", "passes"),
    [
        ("make test", "test:\n\t{test}\n\tsh lint.sh\n", False),
        ("make test", "test: unit lint\nunit:\n\t{test}\nlint:\n\ttrue\n", False),
        ("make test", "test:\n\ttrue\n\t{test}\n\nother:\n\ttrue\n", True),
        ("sh all.sh", "set -e\n{test}\n{test} test_cart\n", False),
        ("sh all.sh", "set -eu\n# Lint, then test.\ntrue\n{test}\n", True),
    ],
)
def test_an_old_failure_is_excused_only_if_it_keeps_nothing_else_from_running(repo, command, text, passes):
    shop.write(
        repo, {"test_a_old.py": OLD_FAILURE, **dict.fromkeys(("Makefile", "all.sh"), text.format(test=shop.TEST))}
    )
    assert checked(command).status == ("passed" if passes else "waiting")


def test_a_green_suite_that_fails_twice_in_different_tests_is_no_pass(repo):
    holds = "assert not os.path.exists('step1.py') or os.path.getsize('runs.env') % 2"
    cases = "".join(f"    def test_{number}(self):\n        {holds} == {number}\n" for number in (0, 1))
    test = "import os, unittest\nclass T(unittest.TestCase):\n" + cases
    shop.write(repo, {"test_race.py": test})
    run = checked(f"printf x >> runs.env; {shop.TEST}")
    assert run.gate == "not-run" and "different tests" in run.question["question"]
