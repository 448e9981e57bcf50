import pytest

from playing import Play, pir2, play, sadd, sadd_json
from sadd.engine.records import Reply
from sadd.errors import SaddError
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act, Cast

FOUR = {"step-planner": replies.plan(4)}
ONE = {"step-planner": replies.plan(1)}


def carry_on(script=None):
    return Play(Session.open(), Cast(script)).go()


@pytest.mark.parametrize("stopped", [True, False])
def test_resume_launches_only_what_is_left_and_credits_the_user(repo, stopped):
    play(FOUR, until="step-3")
    if stopped:
        assert sadd_json("stop")["status"] == "stopped" and sadd_json("next")["actions"] == []
    (repo / "README.md").write_text("MINE")
    whose = "credited to you, the user: `README.md`" if stopped else "by the unfinished work or by you: `README.md`"
    assert whose in sadd_json("resume", "--note", "Mind the rounding.")["notices"][0]
    run = carry_on()
    assert run.status == "passed" and {action["ticket"][:6] for action in run.launched} == {
        "step-3",
        "step-4",
        "integr",
    }
    before, _, change = run.cast.prompts("judge", "3")[0].partition("## Specification")
    if stopped:
        assert "README.md" in before and "README.md" not in change and "README.md" not in run.summary
    else:
        assert "The user may have made the changes to `README.md`" in change and "Perhaps changed by you" in run.summary
    assert all("Mind the rounding." in scene.prompt for scene in run.cast.scenes)


def test_an_interrupted_implementer_s_edits_stay_its_own(repo):
    play(ONE, until="step-1")
    (repo / "step1.py").write_text("VERSION = 1\n")
    sadd("resume", "--json")
    run = carry_on()
    assert "was interrupted" in run.cast.prompts("implementer")[0]
    assert (run.status, run.roles.count("implementer")) == ("passed", 1)


def test_a_result_that_arrives_after_a_stop_is_kept(repo):
    run = play(ONE, until="step-1/judge")
    run.session.stop()
    assert run.submit("step-1/judge-1", Reply(replies.findings())).status == "stopped"
    assert run.resume().status == "passed"


def test_resume_takes_a_gate_s_answer_but_never_makes_one_up(repo):
    play({**ONE, "judge": [replies.failing()] * 4})
    assert sadd_json("resume")["status"] == "waiting"
    assert sadd("resume", "--answer", "").returncode == 2
    waiting = sadd("resume")
    assert waiting.returncode == 3 and "sadd resume --answer" in waiting.stdout
    assert "Use cents." in sadd_json("resume", "Use cents.")["actions"][0]["prompt"]


def test_a_stopped_run_makes_way_and_cannot_resume_beside_another(repo):
    first = play(until="step-1")
    first.session.stop()
    play(until="step-1")
    with pytest.raises(SaddError, match="one run at a time"):
        first.resume()


@pytest.mark.parametrize("raised", [lambda run: run.answer("$20"), lambda run: run.resume(budget="20").go()])
def test_the_budget_pauses_before_the_next_launch_and_can_be_raised(repo, raised):
    run = play(typed="--budget 2 Add it", cost=1.0)
    assert (run.gate, run.roles) == ("budget", ["step-planner", "meta-judge", "implementer"])
    with pytest.raises(SaddError, match=r"already cost \$3.00"):
        run.answer("2.5")
    assert raised(run).status == "passed" and "$11.00" in run.summary


@pytest.mark.parametrize(
    "command", ["git add -A", "git add -A; git commit -qm x", "git stash -q", "git checkout -qb other"]
)
def test_a_moved_git_state_is_put_to_the_user(repo, command):
    (repo / "README.md").write_text("MINE")
    run = play({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "x"}, [command])})
    assert run.gate == "git-moved" and "judge" not in run.roles
    assert run.answer("Go on as it is").status == "passed"


def test_a_tester_s_checkout_is_caught_and_the_user_s_edits_come_back(repo):
    (repo / "README.md").write_text("MINE")
    run = pir2({"tester": [Act(replies.tested(), shell=["git checkout -qf --detach"])]})
    assert "HEAD moved" in run.question["question"] and "README.md" in run.question["question"]
    run.answer("Restore those files and go on")
    assert (repo / "README.md").read_text() == "MINE" and run.status == "passed"


def test_git_is_left_alone_when_the_task_asks_for_it(repo):
    branches = Act(replies.handoff(["a.py"]), {"a.py": "x"}, ["git switch -qc discounts"])
    assert play({"step-planner": replies.plan(1, task_asks_for_git=True), "implementer": branches}).status == "passed"


def test_an_edit_by_the_judge_makes_its_verdict_stale(repo):
    meddling = [Act(replies.findings(), {"step1.py": text}) for text in "ab"]
    run = play({**ONE, "judge": [*meddling, replies.failing()]})
    assert (run.gate, run.roles.count("judge")) == ("stale", 2)
    run.answer("Judge again")
    assert "stale 4.2 → stale 4.2 → FAIL 2.5 → PASS 4.2" in run.file("receipt.md")


def test_the_user_can_say_that_a_busy_file_does_not_matter(repo):
    logging = Act(replies.findings(), shell=["date +%N > step1.py"])
    run = play({"judge": logging}).answer("These files do not affect the verdict")
    assert (run.status, run.roles.count("judge")) == ("passed", 4)


def test_without_the_host_a_brief_holds_only_what_a_role_claimed(repo):
    shop.write(repo, {"secret.txt": "OLD_SECRET", "local.env": "IGNORED_SECRET"})
    plan = replies.plan([replies.step(1, files=["secret.txt", "local.env", "../../etc/passwd"])])
    work = Act(
        replies.handoff(["a.py", "local.env"]), {"a.py": "CLAIMED", "secret.txt": "NEW_SECRET", "local.env": "SECRET"}
    )
    run = play({"step-planner": plan, "implementer": work})
    assert not any("SECRET" in scene.prompt for scene in run.cast.scenes)
    assert "+CLAIMED" in run.cast.prompts("judge")[0] and "`secret.txt` (modified)" in run.cast.prompts("judge")[0]


def test_reports_never_follow_a_link_out_of_the_project(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo / ".specs").symlink_to(tmp_path / "outside")
    assert play(ONE).status == "passed" and list((tmp_path / "outside").iterdir()) == []


def test_prune_keeps_the_latest_and_any_handoff(repo):
    for task in ("one", "two"):
        (repo / "step1.py").unlink(missing_ok=True)
        pir2(typed=task)
    latest = play(until="step-1").session.id
    assert len(sadd_json("prune", "--keep", "0", "--dry-run")["pruned"]) == 2
    sadd("prune", "--keep", "0")
    assert [path.parent.name for path in repo.glob(".git/sadd/main/runs/*/journal.jsonl")] == [latest]
    assert len(list(repo.glob(".ai-pir-runs/*-handoff.md"))) == 2 and sadd("next").returncode == 0
