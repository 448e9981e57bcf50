"""A later release never mistakes what a stored run has recorded."""

import os
import subprocess
from contextlib import suppress

import pytest

from playing import Play, play, sadd, sadd_json
from sadd.engine.interval import Interval
from sadd.engine.replay import Replay
from sadd.engine.requests import together
from sadd.runs.session import Session
from sadd.setup.installation import copy_plugin
from sadd.workflows.common.asking import AbortedError, ask
from stage import replies, shop
from stage.cast import Act, Cast

BREAKS = Act(replies.handoff(["cart.py"]), {"cart.py": "def total(lines):\n    return 0\n"})
SCRIPT = {"step-planner": replies.plan(2, [shop.TEST, "true"]), "implementer:2": BREAKS}


@pytest.fixture
def release(tmp_path, monkeypatch):
    """`release(file, old, new)` changes a copy of the plugin, which the `sadd` command then runs."""
    copy_plugin(tmp_path / "next")
    monkeypatch.setattr("sadd.plugin.LAUNCHER", tmp_path / "next/helpers/launch")

    def change(file, old, new):
        path = tmp_path / "next/helpers/sadd" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return change


def run_checks(view):
    while (action := view["actions"][0])["kind"] == "check":
        assert not action["ticket"].startswith("before")
        done = subprocess.run(action["command"], shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        view = sadd_json("submit", action["ticket"], "--exit-code", done.returncode, typed=done.stdout)
    return action


def test_a_renamed_request_is_noticed_and_the_baseline_still_stands(repo, release):
    journal = play(SCRIPT, until="step-2/check-2").session.journal.path
    release("workflows/common/commands.py", 'f"check {', 'f"command {')
    before = journal.read_bytes()
    assert "does not ask for" in sadd("next").stderr and journal.read_bytes() == before
    action = run_checks(sadd_json("resume"))
    assert action["ticket"] == "step-2/implementer-2" and "newly red" in action["prompt"]


def test_a_new_revision_starts_only_the_open_phase_again(repo, release):
    play(SCRIPT, until="step-2/check-2")
    release("workflows/common/commands.py", 'f"check {', 'f"command {')
    release("workflows/steps/flow.py", "revision=", "revision=1 + ")
    assert run_checks(sadd_json("next"))["ticket"] == "step-2/implementer-2"
    with pytest.raises(Exception, match="newer sadd"):
        Session.open().peek()


def test_a_renamed_field_is_read_again_from_the_reply_s_text(repo, release):
    warned = replies.handoff(["a.py"], more="### Warnings for Subsequent Steps\n- Mind the cents.")
    play({"implementer:1": Act(warned, {"a.py": "x"})}, until="step-2")
    release("replies/steps.py", "    warnings: ", "    cautions: ")
    release("workflows/steps/state.py", "handoff.warnings", "handoff.cautions")
    assert "Warning: Mind the cents." in sadd_json("resume")["actions"][1]["prompt"]


def test_a_run_that_can_no_longer_be_read_can_still_be_stopped_and_undone(repo, release):
    play(until="step-2")
    release("replies/steps.py", "    task_name: ", "    title: ")
    assert (
        "cannot read the report" in sadd("resume").stderr and "/sadd:stop" in sadd("start", "pir2", typed="go").stderr
    )
    assert sadd("stop").returncode == 0 and sadd_json("report")["status"] == "stopped"
    assert sadd_json("undo", "--yes")["refused"] == {} and not (repo / "step1.py").exists()
    assert sadd_json("start", "pir2", typed="go")["status"] == "running"


def test_an_exception_in_one_branch_reaches_the_workflow_and_ends_the_others(repo):
    session = play(until="plan").session
    run = session.read()

    def failing():
        yield from run.fact("first", lambda: 1)
        raise AbortedError

    def flow():
        run.begin_phase("test", {})
        with suppress(AbortedError):
            yield from together(ask(run, "one", "confirm"), failing(), run.fact("late", lambda: 2))
        yield from ask(run, "after", "confirm")

    for _ in range(2):
        replay = Replay(session.journal, live=True)
        replay.advance(flow())
        assert [action.ticket for action in replay.actions] == ["after/confirm-1"]
        assert replay.used == {"test > first"}


def test_a_second_tree_has_its_own_index_and_timeline(repo):
    run = play(until="step-2")
    main, other = run.state.run.tree, run.state.run.open_tree("copy")
    shop.write(other.path, {"cart.py": "COPY"})
    moments = len(main.moments)
    for content in ("one", "two"):
        (other.path / "new.py").write_text(content)
        with run.session.journal.transaction():
            run.session.journal.append("snapshot", "", other.capture())
    assert Interval(other, 0, 1).touched == {"new.py"} and len(main.moments) == moments
    assert run.go().status == "passed" and run.state.run.so_far.paths == ["step1.py", "step2.py", "step3.py"]


def test_agents_and_checks_carry_the_folder_where_the_run_began(repo):
    (repo / "sub").mkdir()
    os.chdir(repo / "sub")
    play(typed="--check true Add it", until="plan")
    os.chdir(repo)
    assert [action["cwd"] for action in Play(Session.open(), Cast()).actions] == [str(repo / "sub")] * 2
