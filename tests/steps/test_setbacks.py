import pytest

from playing import play
from sadd.engine.records import Reply
from sadd.errors import SaddError
from stage import replies
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}
LIAR = Act(replies.handoff(["cart.py"]))


def stuck(plan=2, **script):
    return play({"step-planner": replies.plan(plan), "judge:1": [replies.failing()] * 4, **script})


def test_a_phantom_edit_never_reaches_the_judge(repo):
    run = play({**ONE, "implementer": LIAR})
    assert (run.gate, run.roles.count("implementer"), run.roles.count("judge")) == ("phantom", 2, 0)
    assert "`cart.py` is claimed, but it is unchanged" in run.cast.prompts("implementer")[1]
    assert "PHANTOM_CLAIM" in run.file("verify-02.md")


def test_a_corrected_claim_costs_no_retry(repo):
    run = play({**ONE, "implementer": [LIAR]})
    assert run.status == "passed" and "| 4.2/5.0 | 0 | PASS |" in run.summary


@pytest.mark.parametrize("resumed", [False, True])
def test_a_phantom_can_be_fixed_by_hand(repo, resumed):
    run = play({**ONE, "implementer": LIAR})
    assert run.answer("Recheck").gate == "phantom"
    (repo / "cart.py").write_text("fixed")
    assert (run.resume(answer="A").go() if resumed else run.answer("A")).status == "passed"


def test_the_other_ways_out_of_a_phantom(repo):
    run = play({**ONE, "implementer": [LIAR, LIAR]}).answer("Write step1.py instead.")
    assert run.status == "passed" and "Write step1.py instead." in run.cast.prompts("implementer")[2]
    run = play({**ONE, "implementer": LIAR}).answer("Go to review knowingly")
    assert "claims files that did not change: `cart.py`" in run.cast.prompts("judge")[0]
    assert play({**ONE, "implementer": LIAR}).answer("Abort").status == "stopped"


def test_claims_accumulate_and_an_undeclared_file_is_shown_to_the_judge(repo):
    first = Act(replies.handoff(["a.py"]), {"a.py": "1", "sly.py": "1"})
    run = play({**ONE, "implementer": [first], "judge": [replies.failing()]})
    assert "not in the implementer's list: `sly.py`\n" in run.cast.prompts("judge")[1]


def test_a_retry_that_changes_nothing_escalates_at_once(repo):
    same = Act(replies.handoff(["a.py"]), {"a.py": "same"})
    run = play({**ONE, "implementer": same, "judge": replies.failing()})
    assert (run.gate, run.roles.count("judge")) == ("escalation", 1)
    assert "The retry changed nothing" in run.question["question"]


def test_guidance_buys_one_attempt(repo):
    run = stuck(**{"judge:1": replies.failing()}).answer("Provide guidance", "Use cents.")
    assert (run.gate, run.roles.count("judge")) == ("escalation", 5)


def test_modified_requirements_get_a_new_specification_and_budget_on_the_same_baseline(repo):
    run = stuck(**{"judge:1": [replies.failing()] * 7}).answer("2", "Only list the codes.")
    assert (run.status, len(run.cast.prompts("meta-judge", "1"))) == ("passed", 2)
    last = run.cast.prompts("judge", "1")[-1]
    assert "Only list the codes." in last and "Write part 1" not in last and "new file mode" in last


def test_a_skipped_step_is_called_unverified(repo):
    run = stuck().answer("Skip step")
    assert "depend on it and may fail: 2" in run.notices and "| SKIPPED |" in run.summary
    assert "unverified" in run.cast.prompts("implementer", "2")[0]


def test_a_run_with_nothing_but_skips_fails(repo):
    assert stuck(1).answer("skip").status == "failed"


def test_a_critical_step_cannot_be_skipped(repo):
    run = stuck([replies.step(1, critical=True)])
    assert "Skip step" not in run.question["options"]
    with pytest.raises(SaddError, match="not on offer"):
        run.answer("Skip step")


def test_abort_keeps_the_work_and_gives_a_partial_summary(repo):
    run = stuck().answer("Abort")
    assert run.status == "stopped" and (repo / "step1.py").exists()
    assert "| FAILED |" in run.summary and "| NOT RUN |" in run.summary


def test_an_empty_answer_decides_nothing(repo):
    run = stuck()
    with pytest.raises(SaddError, match="empty answer"):
        run.answer(" \n")
    assert run.session.peek().status == "waiting"


def test_an_invalid_reply_is_asked_for_once_more_and_then_pauses(repo):
    run = play({**ONE, "judge": ["Looks fine.", "", "Still fine."]})
    assert "No YAML block" in run.cast.prompts("judge")[1] and run.gate == "invalid"
    assert run.resume().go().status == "passed" and "| 0 | PASS |" in run.summary


def test_a_safety_warning_reaches_the_user_before_the_report_is_used(repo):
    run = play(ONE, until="step-1/judge")
    run.submit("step-1/judge-1", Reply(replies.findings(), warning="It tried to leave the sandbox."))
    assert "leave the sandbox" in run.question["question"]
    run.answer("Discard it and run the role again")
    assert (run.status, run.roles.count("judge")) == ("passed", 1)


def test_the_meta_judge_may_ask_the_user(repo):
    run = play({**ONE, "meta-judge": [replies.block({"question": "Per cent or cents?"})]})
    assert "implementer" in run.roles and "Per cent or cents?" in run.question["question"]
    run.answer("Per cent.")
    assert "Answer: Per cent." in run.cast.prompts("meta-judge")[1] and run.status == "passed"


def test_missing_context_goes_to_the_clarifier_and_then_to_the_user(repo):
    signal = "MISSING_CONTEXT: What does rate() return?"
    script = {"implementer:2": [signal], "explorer": "### Answer\nPer cent (step1.py:1)."}
    run = play({**script, "judge:2": [replies.block({"missing_context": "Is zero allowed?"})]})
    assert "Handoff of step 1" in run.cast.prompts("explorer")[0]
    assert "Per cent (step1.py:1)." in run.cast.prompts("implementer", "2")[1]
    run.answer("Zero is fine.")
    assert run.roles.count("explorer") == 1 and "Zero is fine." in run.cast.prompts("implementer", "3")[0]
    assert "had to ask: What does rate() return?" in run.summary and "| 1 | PASS" not in run.summary


def test_what_the_clarifier_does_not_know_goes_to_the_user(repo):
    run = play({**ONE, "implementer": ["MISSING_CONTEXT: Which codes?"], "explorer": "unknown"})
    assert run.answer("Leave it to the agents").status == "passed"


def test_a_conflict_is_replanned_with_the_user_s_consent(repo):
    merged = replies.step(2, name="Merged")
    remedy = replies.block({"diagnosis": "A missed dependency.", "remedy": "merge", "steps": [merged]})
    halted = Act("CONFLICT: Step 3 undoes this.", {"half.py": "x"})
    run = play({"step-planner": [replies.plan(3), remedy, remedy], "implementer:2": [halted, "CONFLICT: Again."]})
    assert run.gate == "remedy" and "A missed dependency." in run.question["question"]
    assert run.answer("Keep the names.", "Go").gate == "conflict"
    run.answer("Keep the table in one module.")
    assert run.status == "passed" and "| 2 | Merged |" in run.summary and "| 3 |" not in run.summary
    assert len(run.cast.prompts("judge", "1")) == 1 and "half.py" in run.cast.prompts("judge", "2")[0]


def test_a_failed_integration_can_be_repaired_or_stated(repo):
    run = play({"step-planner": replies.plan(2), "integration": [replies.integration("YES", "NO", "YES")] * 2})
    run.answer("Connect the table.")
    assert "Connect the table." in run.cast.prompts("implementer", "3")[0]
    run.answer("Finish with the failure stated")
    assert run.status == "failed" and "Not met: INT-2" in run.summary


def test_gates_speak_japanese_to_a_japanese_task_and_take_either_language(repo):
    run = play({**ONE, "judge": [replies.failing()] * 4}, "割引コードを追加する")
    assert (
        run.question["options"][0] == "修正方針を指示する" and "Write prose in Japanese" in run.cast.prompts("judge")[0]
    )
    assert run.answer("Abort").status == "stopped"
