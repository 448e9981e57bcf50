"""A run passes only if the very tree that it ends with was checked, and its verdicts are about code that is there."""

import random

import pytest

from playing import pir2, play, run_check, sadd_json, tree
from stage import replies, shop
from stage.cast import Act, usual

CHECK = f"--check '{shop.TEST}' Add it"
BREAK = "echo 'def total(lines): return 0' > cart.py"


def test_a_pull_that_breaks_a_check_at_the_very_end_is_no_pass(repo):
    run = play({"step-planner": replies.plan(2)}, CHECK, until="integration/")
    run.session.stop()
    shop.shell(repo, f"{BREAK}; git commit -qm pulled cart.py")
    run.resume().go()
    assert run.gate == "integration" and "INT-3: Measured by sadd" in run.question["question"]


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_a_harmless_pull_costs_a_run_of_the_checks_and_no_verdict(repo, workflow):
    last = "step-1/judge" if workflow == "do-in-steps" else "close/"
    run = play({"step-planner": replies.plan(1)}, CHECK, workflow, until=last)
    run.session.stop()
    shop.shell(repo, "echo more >> README.md; git commit -qm pulled README.md")
    checks, run.launched = len(run.commands), []
    assert run.resume().go().status == "passed" and len(run.commands) == checks + 1
    assert run.roles in (["judge"], ["walkthrough", "retrospector"])


def test_a_step_whose_file_the_user_edits_is_judged_again_before_the_next_begins(repo):
    run = play({"judge:2": Act(replies.findings())}, until="step-2/judge")
    run.session.stop()
    shop.shell(repo, "echo MINE >> step1.py")
    run.launched = []
    run.resume().go()
    assert [it["ticket"] for it in run.launched[:3]] == ["step-2/judge-1", "step-1/judge-2", "step-3/meta-judge-1"]
    assert "step2.py" not in run.cast.prompts("judge", "1")[1].partition("## The step's change")[2]
    assert run.status == "passed"


def test_work_that_was_stashed_is_built_again(repo):
    run = play({"step-planner": replies.plan(2)}, until="integration/")
    run.session.stop()
    shop.shell(repo, "git stash -uq")
    run.resume().go()
    assert run.status == "passed" and (repo / "step1.py").exists() and (repo / "step2.py").exists()
    assert "no longer in the tree" in run.cast.prompts("implementer", "1")[1]


def test_a_stash_that_is_popped_again_costs_nothing(repo):
    run = play(until="step-3/judge")
    for command in ("git stash -uq", "git stash pop -q"):
        run.session.stop()
        shop.shell(repo, command)
        run.resume()
    assert run.go().status == "passed" and run.roles.count("judge") == 3


def test_a_later_step_that_removes_an_earlier_one_s_work_unclaimed_reopens_it(repo):
    run = play({"implementer:2": [Act(replies.handoff(["step2.py"]), {"step2.py": "x"}, ["rm step1.py"])]})
    assert run.status == "passed" and (repo / "step1.py").exists()


def test_reviewed_code_that_the_tester_changes_is_reviewed_again(repo):
    run = pir2({"tester": [Act(replies.tested(), {"step1.py": "PATCHED = 1\n"})]})
    assert run.status == "passed" and "+PATCHED" in run.cast.prompts("reviewer")[-1]
    assert run.roles.count("walkthrough") == 1


def test_a_tester_that_always_meddles_ends_at_a_question(repo):
    assert pir2({"tester": Act(replies.tested(), shell=["date +%N >> step1.py"])}).gate == "stale"


@pytest.mark.parametrize("priority", ["High", "Critical"])
def test_a_serious_issue_fails_the_integration_check(repo, priority):
    said = replies.integration().replace(
        "issues: []", f"issues: [{{priority: {priority}, description: It charges twice.}}]"
    )
    run = play({"integration": said})
    assert run.gate == "integration" and "It charges twice." in run.question["question"]


MEDDLING = [
    BREAK,
    "git checkout -q HEAD cart.py",
    "echo '# note' >> README.md; git commit -qm pulled README.md",
    "echo '# mine' >> step1.py",
    "rm -f step1.py",
    "git stash -uq",
    "git stash pop -q || git reset -q",
    "echo 'broken(' > test_broken.py",
    "rm -f test_broken.py",
]
OLD_FAILURE = "import unittest\n\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.fail()\n"


@pytest.mark.parametrize("seed", range(24))
def test_whatever_the_user_does_meanwhile(repo, seed):
    chance, workflow = random.Random(seed), ["do-in-steps", "pir2"][seed % 2]
    if seed % 3 == 0:
        shop.write(repo, {"test_old.py": OLD_FAILURE})
        shop.shell(repo, "git add -A; git commit -qm old")
    judged, checked = {}, []

    def code():
        return {name: content for name, content in tree(repo).items() if not name.startswith((".specs", "docs/"))}

    def judge(scene):
        judged[scene.role, scene.subject] = code()
        return usual(scene)

    def implementer(scene):
        mend = ["git checkout -q HEAD cart.py; rm -f test_broken.py"] * (chance.random() < 0.7)
        return Act(usual(scene).text, usual(scene).writes, mend)

    steps = replies.plan([replies.step(number, depends_on=[]) for number in range(1, 2 + seed % 4 // 2)])
    script = {
        "step-planner": steps,
        "implementer": implementer,
        **dict.fromkeys(("judge", "reviewer", "integration"), judge),
    }
    run = play(script, CHECK + " --parallel" * (seed % 8 == 2), workflow, until=("step-", "implement/"))
    meddlings = 4
    while run.state.active:
        assert len(run.launched) < 200
        if meddlings and chance.random() < 0.25:
            meddlings, stopping = meddlings - 1, chance.random() < 0.6
            if stopping:
                run.session.stop()
            shop.shell(repo, f"({chance.choice(MEDDLING)}) > /dev/null 2>&1")
            if stopping or chance.random() < 0.5:
                run.resume()
        elif action := next((it for it in run.actions if it["kind"] in ("agent", "check")), None):
            if action["ticket"].partition("/")[2].startswith("check"):
                checked.append(code())
            run.submit(action["ticket"], run.perform(action))
        else:
            choices = {"git-moved": "accept", "stale": "again", "not-run": "fix", "integration": "finish"}
            run.submit(run.question["ticket"], choices.get(run.gate, "abort"))

    if run.status == "passed":
        assert checked[-1] == code() and sadd_json("report")["changed_since"] == []
        assert "FAIL: test_total" not in (output := run_check(shop.TEST, repo).output) and "ERROR" not in output
        for (role, subject), seen in judged.items():
            files = [f"step{subject}.py"] if role == "judge" else run.state.run.so_far.paths
            assert all(seen.get(name) == code().get(name) for name in files if name.startswith("step"))


def test_pir2_builds_again_what_the_user_has_taken_out(repo):
    run = pir2(until="close/")
    (repo / "step1.py").unlink()
    assert run.go().status == "passed" and (repo / "step1.py").exists() and run.roles.count("reviewer") == 10


def test_source_that_the_tester_edits_outside_the_change_is_reviewed(repo):
    run = pir2({"tester": [Act(replies.tested(), shell=["echo 'SLY = 1' >> checkout.py"])]})
    assert (
        run.status == "passed"
        and run.roles.count("reviewer") == 10
        and "checkout.py" in run.cast.prompts("reviewer")[-1]
    )


def test_whatever_the_tester_lists_as_a_regression_fails_the_test(repo):
    listed = replies.block([{"priority": "Medium", "description": "An empty cart now raises."}])
    run = pir2({"tester": [replies.tested(more=f"### Regressions\n{listed}")]})
    assert "An empty cart now raises." in run.cast.prompts("implementer")[1]


def test_the_user_s_edit_to_ignored_source_has_the_checks_run_again(repo):
    shop.shell(repo, "echo _version.py >> .gitignore; echo 'V = 1' > _version.py")
    run = play({"step-planner": replies.plan(1)}, "--check 'python3 _version.py' Add it", until="step-1/judge")
    (repo / "_version.py").write_text("broken(")
    assert run.go().status != "passed"
