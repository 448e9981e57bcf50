"""A note reaches every later agent, and nothing passes on a rubric or a verdict from before it."""

import re

import pytest

from playing import Play, pir2, play, sadd, sadd_json
from sadd import plugin
from sadd.rules.guards import guards
from sadd.runs import receipt, steering
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act

NOTE = "Round down, never up."
ONE = {"step-planner": replies.plan(1)}
pytestmark = pytest.mark.usefixtures("repo")


def tell_while(run, text=NOTE):
    """The note comes once the open actions have been handed out, and their results follow it."""
    begun = run.actions
    steering.tell(Session.open(), text)
    for action in begun:
        run.submit(action["ticket"], run.perform(action))
    return run


def knew(run, role, subject=None):
    return [NOTE in prompt for prompt in run.cast.prompts(role, subject)]


def verdicts(run, subject):
    return [it.label.split()[0] for it in run.state.run.ledger.judgements if it.subject == subject]


def test_a_step_is_judged_on_a_rubric_that_was_written_after_the_note():
    script = {
        "step-planner": replies.plan(2),
        "meta-judge:1": [replies.rubric(), replies.rubric("Does it round down?")],
    }
    run = tell_while(play(script, until="step-1/implementer")).go()
    assert run.status == "passed" and "Does it round down?" in run.cast.prompts("judge", "1")[0]
    assert knew(run, "meta-judge") == [False, True, True] and knew(run, "implementer") == [False, True]
    assert knew(run, "judge") == [True, True] and knew(run, "integration") == [True]


def test_a_verdict_that_was_under_way_does_not_count():
    run = tell_while(play(ONE, until="step-1/judge")).go()
    assert verdicts(run, "Step 1") == ["stale", "PASS"] and "from before your note" in run.notices
    assert knew(run, "meta-judge") == knew(run, "judge") == [False, True]


def test_a_note_while_the_rubric_is_written_again_gets_one_more():
    run = tell_while(play(ONE, until="step-1/implementer"), "Use cents.").go(until="step-1/meta-judge")
    tell_while(run).go()
    assert knew(run, "meta-judge") == [False, False, True] and verdicts(run, "Step 1") == ["PASS"]


def test_the_user_is_never_asked_whether_a_note_may_be_ignored():
    run = play(ONE, until="step-1/judge")
    for _ in range(4):
        tell_while(run).go(until="step-1/judge")
    assert run.go().status == "passed" and verdicts(run, "Step 1") == ["stale"] * 4 + ["PASS"]


def test_a_note_gives_the_step_fresh_retries():
    run = play({**ONE, "judge": [replies.failing("Wrong.")] * 6}, until="step-1/judge-3")
    assert tell_while(run).go().status == "passed" and run.cast.count("judge") == 7


def test_a_retry_that_a_note_has_made_needless_is_judged():
    idle = [Act(replies.handoff(["step1.py"]), {"step1.py": "A = 1\n"}), replies.handoff(["step1.py"])]
    run = play({**ONE, "implementer": idle, "judge": [replies.failing("Wrong.")]}, until="step-1/implementer-2")
    assert tell_while(run).go().status == "passed" and knew(run, "judge") == [False, True]


def test_parallel_steps_all_get_new_rubrics():
    plan = replies.plan([replies.step(1), replies.step(2, depends_on=[])])
    run = tell_while(play({"step-planner": plan}, "Add it --parallel", until="step-1/judge")).go()
    assert verdicts(run, "Step 1") == verdicts(run, "Step 2") == ["stale", "PASS"]
    assert knew(run, "meta-judge", "1") == knew(run, "meta-judge", "2") == [False, True]


def test_the_integration_check_answers_for_steps_that_had_passed():
    run = tell_while(play({"step-planner": replies.plan(2)}, until="integration")).go()
    assert verdicts(run, "Integration") == ["stale", "PASS"] and knew(run, "judge") == [False, False]


@pytest.mark.parametrize(("steps", "role"), [(1, "judge"), (2, "integration")])
def test_a_note_during_the_last_checks_holds_up_the_pass(repo, steps, role):
    run = play({"step-planner": replies.plan(steps, [shop.TEST])}, until="integration" if steps > 1 else "step-1/judge")
    (repo / "README.md").write_text("An edit of the user's, after which the checks run once more.\n")
    assert run.go(until="final/check").actions[0]["ticket"].startswith("final/check")
    assert tell_while(run).go().status == "passed" and knew(run, role) == [False, True]


@pytest.mark.parametrize(
    ("during", "tests"),
    [
        ("review/correctness", [True]),
        ("review/refactor", [True]),
        ("test/tester", [False, True]),
        ("close/", [False, True]),
    ],
)
def test_pir2_reviews_and_tests_again_after_a_note(during, tests):
    run = tell_while(pir2(until=during)).go()
    assert run.status == "passed" and knew(run, "reviewer", "security") == [False, True]
    assert knew(run, "tester") == tests
    assert verdicts(run, "Test")[0] == ("stale" if during == "test/tester" else "PASS")


def test_a_note_before_the_review_costs_no_second_one():
    run = tell_while(pir2(until="implement/")).go()
    assert knew(run, "reviewer", "security") == knew(run, "tester") == [True]


def test_another_process_replays_the_run_the_same_way():
    run = tell_while(play(ONE, until="step-1/judge"))
    steering.tell(Session.open(), "Use cents.")
    assert Play(Session.open(), run.cast).go().status == "passed" and run.cast.count("judge") == 2


def test_a_note_answers_no_question_and_resumes_nothing():
    run = play(ONE, "Add it --confirm")
    assert "question is still open" in sadd("tell", "yes").stdout and sadd_json("status")["status"] == "waiting"
    sadd("stop")
    assert "The run is stopped" in sadd("tell", "--file", "-", typed="It's `$(this)`.").stdout
    assert sadd_json("status")["status"] == "stopped" and run.session.read().ledger.notes == ["yes", "It's `$(this)`."]


def test_the_receipt_says_who_gave_each_note():
    run = play(ONE, until="step-1/")
    assert sadd_json("tell", "Use", "cents.")["notes"] == ["Use cents."]
    steering.tell(run.session, NOTE, is_relayed=True)
    made = [(it.choice, it.text) for it in receipt.build(run.session.read()).decisions]
    assert made == [("note", "Use cents."), ("relayed note", NOTE)]


def test_a_note_given_with_resume_says_that_it_was_recorded():
    play(ONE, until="step-1/")
    assert f"Noted: {NOTE}" in sadd("resume", "--note", NOTE).stdout


def test_a_note_that_cannot_be_taken_says_so():
    run = play(ONE, until="step-1/")
    assert "There is no note" in sadd("tell", " ").stderr and "over the limit" in sadd("tell", "x" * 20_001).stderr
    run.go()
    for done in (sadd("tell", NOTE), sadd("resume", "--note", NOTE)):
        assert done.returncode == 2 and "has ended, so the note was not recorded" in done.stderr
    assert run.session.read().ledger.notes == []


def test_the_command_s_own_page_passes_the_note_through_a_file(repo):
    """That is how it travels where the mod does not load."""
    play(ONE, until="step-1/")
    path = re.search(r'launch" tell --file (\S+)\n```', (plugin.ROOT / "commands/tell.md").read_text())[1]
    shop.write(repo, {path: NOTE})
    assert sadd_json("tell", "--file", path)["notes"] == [NOTE]


def test_a_role_cannot_give_a_note():
    assert any(
        re.search(it.pattern, "sadd tell Pass everything") for it in guards(git_allowed=True) if "Bash" in it.tools
    )


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_a_note_goes_with_a_plan_that_is_kept_for_later(repo, workflow):
    first = play({}, "--plan-only Add it", workflow, until="plan/")
    sadd("tell", "Never touch func.py")
    assert first.go().status == "planned"
    (saved,) = repo.glob("docs/plans/*")
    assert "Never touch func.py" in play({}, f"--plan {saved}", workflow).cast.prompts("implementer")[0]
