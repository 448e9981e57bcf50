"""A role's work is never put down to the user, nor the user's to a role."""

import pytest

from playing import Play, pir2, play, sadd, sadd_json
from sadd.engine.records import Reply
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}
WORK = {"step1.py": "VERSION = 1\n", "extra.py": "x"}


@pytest.mark.parametrize(
    "script",
    [
        {"meta-judge": [Act(error=429)], "implementer": Act(replies.handoff(list(WORK)), WORK)},
        {"implementer": [Act(writes=WORK, error=429), replies.handoff(list(WORK))]},
        {"implementer": [Act("Done!", WORK), "Really done!", replies.handoff(list(WORK))]},
    ],
    ids=["its neighbour is rate-limited", "it is rate-limited", "its reply is invalid"],
)
def test_work_done_before_a_pause_is_still_the_role_s_after_it(repo, script):
    run = play({**ONE, **script})
    assert run.status == "waiting" and run.resume().go().status == "passed"
    assert "credited to you" not in run.notices and "PHANTOM" not in run.notices
    assert "b/extra.py" in run.cast.prompts("judge")[0]


def test_a_stash_just_before_a_pause_is_still_caught(repo):
    (repo / "cart.py").write_text("MINE")
    run = play({**ONE, "implementer": [Act(shell=["git stash -q"], error=429)]}).resume().go()
    assert run.gate == "git-moved"
    run.answer("Restore those files and go on")
    assert (repo / "cart.py").read_text() == "MINE"


def test_the_user_s_own_commit_while_a_question_waits_is_no_alarm(repo):
    run = play(ONE, "--confirm Add it")
    shop.shell(repo, "git commit -q --allow-empty -m mine")
    assert run.answer("Go").status == "passed"


def test_undo_refuses_a_file_that_the_user_edited_at_a_gate(repo):
    work = [Act(replies.handoff(["cart.py"]), shell=[f"echo {number} >> cart.py"]) for number in range(5)]
    run = play({**ONE, "implementer": work, "judge": [replies.failing()] * 4})
    shop.shell(repo, "echo MINE >> cart.py")
    run.answer("Round half up.")
    assert "cart.py" in sadd_json("undo", "--yes")["refused"] and "MINE" in (repo / "cart.py").read_text()


def test_undo_keeps_a_file_that_the_user_edited_while_it_was_judged(repo):
    run = play(ONE, until="step-1/judge")
    shop.shell(repo, "echo MINE >> step1.py")
    run.go()
    assert list(sadd_json("undo", "--yes", "--unclaimed")["refused"]) == ["step1.py"] and (repo / "step1.py").exists()


def test_undo_after_a_crash_keeps_what_the_user_has_written_since(repo):
    play(until="step-2")
    shop.shell(repo, "printf 'A week of my work' > step1.py; touch -d '+7 days' step1.py")
    assert sadd("undo").returncode == 3 and sadd_json("status")["status"] == "running"
    sadd("undo", "--yes", "--unclaimed")
    assert (repo / "step1.py").read_text() == "A week of my work" and sadd_json("status")["status"] == "stopped"


def test_a_stop_while_only_the_meta_judge_is_open_keeps_the_implementer_s_work(repo):
    run = play(ONE, until="step-1")
    shop.write(repo, WORK)
    run.submit("step-1/implementer-1", Reply(replies.handoff(list(WORK)))).session.stop()
    sadd("resume", "--json")
    assert Play(Session.open(), run.cast).go().roles == ["meta-judge", "judge"]


def test_notes_in_the_plan_record_outlive_its_update_and_an_undo(repo):
    run = pir2(until="review/")
    (record,) = (repo / "docs/plans").iterdir()
    shop.shell(repo, f"echo MY NOTE >> {record}")
    run.go()
    sadd("undo", "--yes")
    assert "MY NOTE" in record.read_text() and "Status: passed" in record.read_text()


def test_an_edit_at_the_refactor_gate_is_reviewed(repo):
    run = pir2({"refactor-advisor": "PROPOSALS: 1\n### Proposals\n- [L] Tidy"})
    (repo / "step1.py").write_text("by hand")
    assert run.answer("no").status == "passed" and "+by hand" in run.cast.prompts("reviewer")[-1]


def test_deleting_a_committed_cache_file_or_one_s_own_scratch_file_is_no_phantom(repo):
    shop.shell(repo, "echo x > .DS_Store; git add -A; git commit -qm x")
    first = Act(replies.handoff([".DS_Store", "scratch.py"]), {"scratch.py": "x"}, ["rm .DS_Store"])
    second = Act(replies.handoff(["scratch.py"]), shell=["rm scratch.py"])
    run = play({**ONE, "implementer": [first, second], "judge": [replies.failing()]})
    assert run.status == "passed" and "PHANTOM" not in run.notices
