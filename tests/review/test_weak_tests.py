"""A weak test on right code asks for a better test, and marks alone send nothing back."""

import pytest
import yaml

from playing import pir2, play
from stage import replies, shop
from stage.cast import Act, usual

ONE = {"step-planner": replies.plan(1, [shop.TEST])}
TEST = "import unittest\nimport step1\n\n\nclass T(unittest.TestCase):\n"
TEST += "    def test_it(self):\n        assert step1.VERSION == %d\n"


def weak():
    data = yaml.safe_load(replies.findings((2, 4)).strip("`").removeprefix("yaml"))
    return replies.block(data | {"issues": [{"priority": "High", "description": "No test.", "tests_only": True}]})


def adding(writes):
    return Act(replies.handoff(sorted({"step1.py", *writes})), writes)


def test_the_implementer_adds_the_test_and_no_retry_or_judge_is_spent(repo):
    run = play(ONE | {"judge": [weak()], "implementer": [usual, adding({"test_step1.py": TEST % 1})]})
    assert (run.status, run.roles.count("judge"), run.state.job.steps[0].retries) == ("passed", 1, 0)
    assert "Only better tests are needed" in run.cast.prompts("implementer")[1]
    assert "`test_step1.py`: fail without the change" in run.summary and "No test." not in run.summary


def test_a_step_is_asked_once_and_judged_again_if_its_source_changes(repo):
    run = play(ONE | {"judge": weak(), "implementer": [usual, adding({"step1.py": "VERSION = 5\n"})]})
    assert (run.status, run.roles.count("judge"), run.roles.count("implementer")) == ("passed", 2, 2)
    assert "No test." in run.summary


def test_a_better_test_that_fails_sends_the_step_back(repo):
    run = play(ONE | {"judge": [weak()], "implementer": [usual, adding({"test_step1.py": TEST % 3})]})
    assert (run.status, run.state.job.steps[0].retries) == ("passed", 1)


def test_steps_that_were_built_side_by_side_are_asked_too(repo):
    plan = replies.plan([replies.step(1), replies.step(2, depends_on=[])], [shop.TEST])
    script = {"step-planner": plan, "judge:1": [weak()], "implementer:1": [usual, adding({"test_step1.py": TEST % 1})]}
    run = play(script, "--parallel Add a discount code")
    assert (run.status, run.roles.count("judge"), run.roles.count("implementer")) == ("passed", 2, 3)


def test_low_marks_with_no_defect_go_back_to_the_judge_and_not_to_the_implementer(repo):
    run = play(ONE | {"judge": [replies.findings((2, 2))]})
    assert (run.status, run.roles.count("implementer")) == ("passed", 1)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (
            replies.review(verdict="FAIL") + "\n\n### Better tests\n- Try an empty cart.",
            "better test: Try an empty cart.",
        ),
        (replies.review("[Medium] `step1.py:1` — untested", verdict="FAIL"), "untested"),
        (replies.review(verdict="FAIL"), "passed"),
    ],
)
def test_a_reviewer_s_fail_without_a_defect_starts_no_round(repo, reply, said):
    run = pir2({"reviewer": [reply]}, "--reviewers=quality Add a discount code")
    assert (run.status, run.roles.count("implementer")) == ("passed", 1) and said in run.summary
