from concurrent.futures import ThreadPoolExecutor

import pytest

from playing import pir2, sadd, sadd_json
from stage import replies, shop
from stage.cast import Act

FAILS = replies.review("[High] `step1.py:1` — wrong → fix")
CERTAIN = "CAUSE_ESTABLISHED: yes — line 1\nSINGLE_FIX: yes\nSMALL_FIX: yes\nSAME_CAUSE: yes"
PROPOSALS = "PROPOSALS: 3\n### Proposals\n1. [M] First; risk: none\n2. [L] Second\n3. [L] Third"


def test_a_reviewer_who_always_finds_more_is_capped_then_tests_run_and_the_run_fails(repo):
    run = pir2({"reviewer:quality": FAILS})
    counts = [
        run.roles.count(role) for role in ("reviewer", "implementer", "refactor-advisor", "tester", "retrospector")
    ]
    assert (run.status, counts) == ("failed", [15, 3, 0, 1, 1])
    assert run.models("retrospector") == ["opus"]
    assert "- [ ] Fix the failing review" in (repo / ".ai-pir-runs/handoff.md").read_text()


def test_a_second_review_gets_its_own_findings_and_the_change_since(repo):
    run = pir2({"reviewer:quality": [FAILS]})
    assert FAILS in run.cast.prompts("implementer")[1]
    own, other = run.cast.prompts("reviewer", "quality")[1], run.cast.prompts("reviewer", "security")[1]
    assert FAILS in own and FAILS not in other and "-VERSION = 1\n+VERSION = 2" in other


@pytest.mark.parametrize("independent", [True, False])
def test_fixes_in_separate_files_are_split_only_if_the_checker_agrees(repo, independent):
    script = {
        "reviewer:quality": [FAILS],
        "reviewer:security": [FAILS.replace("step1.py", "cart.py")],
        "checker": [replies.block({"independent": independent})],
        "implementer:fix-1": Act(replies.implementation(["step1.py"]), {"step1.py": "fixed"}),
        "implementer:fix-2": Act(replies.implementation(["cart.py"]), {"cart.py": "fixed"}),
    }
    run = pir2(script)
    assert (run.status, run.roles.count("implementer")) == ("passed", 2 + independent)
    assert (run.session.folder / "implementation-02-fix-2.md").exists() == independent


@pytest.mark.parametrize("death", [Act(error=500), Act("")])
def test_only_the_reviewer_that_died_is_relaunched(repo, death):
    run = pir2({"reviewer:quality": [death]})
    assert (run.status, run.roles.count("reviewer")) == ("passed", 6) and "Inner loops: 0" in run.summary


def test_a_rate_limit_pauses_all_reviewers_behind_one_question(repo):
    run = pir2({"reviewer": [Act(error=429)] * 5})
    assert (run.status, len(run.actions), run.roles.count("reviewer")) == ("waiting", 1, 5)
    assert run.resume().go().status == "passed" and "Inner loops: 0" in run.summary


def test_a_failure_among_five_simultaneous_submits_survives(repo):
    tickets = [action["ticket"] for action in pir2(until="review/").actions]
    texts = [FAILS if "quality" in ticket else replies.review() for ticket in tickets]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda ticket, text: sadd("submit", ticket, typed=text), tickets, texts))
    assert [action["role"] for action in sadd_json("next")["actions"]] == ["implementer"]


@pytest.mark.parametrize(
    ("answers", "told", "applied"),
    [
        (["all"], "#3: [L] Third", "3. Left: 0."),
        (["7", "1,3"], "#3: [L] Third", "2. Left: 1."),
        (["custom", "Rename it."], "Rename it.", "0. Left: 3."),
    ],
)
def test_a_chosen_refactoring_is_applied_and_reviewed_again(repo, answers, told, applied):
    run = pir2({"refactor-advisor": PROPOSALS}).answer(*answers)
    assert told in run.cast.prompts("implementer")[1] and f"(1 Medium, 2 Low). Applied: {applied}" in run.summary
    assert (run.roles.count("reviewer"), run.roles.count("refactor-advisor")) == (10, 1)


def test_no_refactoring_goes_straight_to_the_test(repo):
    run = pir2({"refactor-advisor": PROPOSALS}).answer("none")
    assert run.roles.count("reviewer") == 5 and "Applied: 0. Left: 3." in run.summary
    assert "Second — Left, since you did not choose it" in run.summary


@pytest.mark.parametrize(
    ("answer", "skipped", "counts", "why"),
    [
        ("3", "none", "Applied: 1. Left: 2.", "Third — Applied"),
        ("all", "- #2 and #3: they change the API", "Applied: 1. Left: 2.", "skipped it: they change the API"),
        (
            "2と3",
            "- 提案２：挙動が変わる",
            "Applied: 1. Left: 2.",
            "Second — Left, since the implementer skipped it: 挙動",
        ),
        ("2", "- It would change the rounding", "Applied: 0. Left: 3.", "skipped it: It would change the rounding"),
        ("none: the release is today", "", "Applied: 0. Left: 3.", "did not choose it: the release is today"),
    ],
)
def test_the_summary_counts_refactorings_and_says_why_each_was_left(repo, answer, skipped, counts, why):
    reports = [replies.implementation(["a.py"], more=f"### Skipped proposals\n{it}") for it in ("none", skipped)]
    builds = [Act(report, {"a.py": f"A = {number}\n"}) for number, report in enumerate(reports)]
    run = pir2({"refactor-advisor": PROPOSALS, "implementer": builds}).answer(answer)
    assert counts in run.summary and why in run.summary


def test_a_refactoring_that_the_run_never_reached_is_not_counted_as_applied(repo):
    run = pir2({"refactor-advisor": PROPOSALS})
    run.submit(run.question["ticket"], "2").session.stop()
    summary = run.session.peek().summary
    assert "Applied: 0. Left: 3." in summary and "Second — Left, since the run ended first" in summary


def test_a_failure_after_refactoring_keeps_the_counter_running(repo):
    reviews = [FAILS, FAILS, replies.review(), FAILS]
    run = pir2({"refactor-advisor": PROPOSALS, "reviewer:quality": reviews}).answer("1")
    assert run.status == "failed" and "Inner loops: 3" in run.summary


def test_three_failed_tests_end_the_run_unless_all_four_conditions_hold(repo):
    run = pir2({"tester": replies.tested("FAIL", CERTAIN.replace("SMALL_FIX: yes", "SMALL_FIX: no"))})
    assert (run.status, run.roles.count("tester"), run.roles.count("reviewer")) == ("failed", 3, 15)


@pytest.mark.parametrize(("answer", "tests"), [("Y", 4), ("N", 3)])
def test_the_continuation_gate_opens_once(repo, answer, tests):
    run = pir2({"tester": replies.tested("FAIL", CERTAIN)}).answer(answer)
    assert (run.status, run.roles.count("tester")) == ("failed", tests)


def test_a_failed_test_resets_the_inner_counter(repo):
    reviews = [FAILS, FAILS, replies.review(), FAILS, FAILS]
    run = pir2({"tester": [replies.tested("FAIL")], "reviewer:quality": reviews})
    assert run.status == "passed" and "Inner loops: 4" in run.summary


def test_a_red_check_fails_whatever_the_tester_says(repo):
    run = pir2({"planner": replies.blueprint(commands="`test ! -e step1.py`")})
    assert run.status == "failed" and "newly red" in run.cast.prompts("implementer")[1]


def test_a_check_that_was_red_before_is_excused_but_a_new_test_is_not(repo):
    assert pir2({"planner": replies.blueprint(commands="`echo old complaint; false`")}).status == "passed"
    failing = Act(replies.implementation(["test_new.py"]), {"test_new.py": "assert False"})
    plan = replies.blueprint(commands="`python3 -m unittest test_new`").replace("step1.py", "test_new.py")
    run = pir2({"planner": plan, "implementer": failing}, until="implement/implementer-2")
    assert "newly red" in run.actions[0]["prompt"]


def test_what_the_tester_changes_is_checked_again_and_listed_as_not_reviewed(repo):
    shop.write(repo, {"golden": "old"})
    plan = replies.blueprint(commands="`cat golden`")
    run = pir2({"planner": plan, "tester": Act(replies.tested(), {"golden": "new"})})
    assert run.status == "passed" and "not reviewed: `golden`" in run.summary
    assert [check.result.output for check in run.state.run.ledger.checks] == ["old", "old", "new"]


@pytest.mark.parametrize(("answer", "commands"), [("yes", ["echo more"]), ("no", [])])
def test_a_wider_test_scope_needs_approval(repo, answer, commands):
    run = pir2({"tester": replies.tested(more="### TEST_SCOPE 拡大要請\nIt may reach checkout.\n- `echo more`")})
    assert run.commands == []
    assert run.answer(answer).commands == commands and run.status == "passed"


def test_a_red_check_costs_no_review(repo):
    run = pir2({"planner": replies.blueprint(commands="`! grep -s 'VERSION = 1' step1.py`")})
    assert run.status == "passed" and run.roles[3:6] == ["implementer", "implementer", "reviewer"]


def test_a_failing_extension_is_not_called_newly_red(repo):
    run = pir2({"tester": replies.tested(more="### Scope extension request\n- `false`")}).answer("yes")
    assert run.status == "failed" and "`false`: red, and not run before" in run.summary
