"""`sadd eval` on commits, driven with `next` and `submit`."""

import json
from pathlib import Path

import pytest
import yaml

from playing import Play, sadd, sadd_json
from sadd.runs import eval_cases
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Cast

CAUSE = "It forgets the empty cart."
PROBED = {"priority": "High", "description": "No lines, no total.", "probe": "python3 -c 'import cart; cart.total([])'"}


@pytest.fixture
def bug(repo):
    """A commit that passes its tests, and a later one that mends it."""
    shop.write(repo, {"cart.py": "def total(lines):\n    return lines[0][0] * lines[0][1]\n"})
    shop.shell(repo, "git tag v1.0; git commit -qam 'Speed up --check totals'")
    shop.write(
        repo, {"cart.py": shop.FILES["cart.py"] + "# put right later\n", ".sadd/rules/judge.md": "Mind the cents."}
    )
    shop.shell(repo, "git add -A; git commit -qm Mended; git tag v1.1")
    return shop.shell(repo, "git rev-parse HEAD~1").strip()


def finish(project, monkeypatch, script=None):
    with monkeypatch.context() as patch:
        patch.chdir(project)
        return Play(Session.open(), Cast(script)).go()


def test_a_commit_becomes_a_case_that_hides_its_truth_and_runs_again(repo, bug, tmp_path, monkeypatch):
    options = ("--truth", "wrong", "--cause", CAUSE, "--check", shop.TEST, "--setup", "touch lock; echo x >> README.md")
    ((name, project),) = sadd_json("eval", "--commit", "HEAD~1", *options, "--prepare", tmp_path / "a")["cases"].items()
    run = finish(project, monkeypatch, {"judge": replies.graded(PROBED)})
    (brief,) = run.cast.prompts("judge")
    assert (
        "Speed up --check totals" in brief and "Mind the cents." in brief and run.state.run.so_far.paths == ["cart.py"]
    )
    stored = shop.shell(Path(project), "git cat-file --batch-all-objects --batch; git tag; find . -type f | xargs cat")
    assert "v1.0" in stored and not [
        it for it in (CAUSE, "put right later", "v1.1", bug[:10], str(repo)) if it in stored + brief
    ]
    (result,) = sadd_json("eval", "--score", tmp_path / "a")["cases"]
    assert (result["verdict"], result["shown_by"], result["agents"], result["cause"]) == (
        "FAIL",
        "regression probe",
        1,
        CAUSE,
    )
    assert result["reply_bytes"] == len(replies.graded(PROBED))

    for mode, agents in (("plain", 1), ("reviewers", 5)):
        (project,) = sadd_json("eval", name, f"--{mode}", "--prepare", tmp_path / mode)["projects"]
        finish(project, monkeypatch)
        scored = sadd("eval", "--score", tmp_path / mode, "--json")
        (result,) = json.loads(scored.stdout)["cases"]
        assert (scored.returncode, result["mode"], result["verdict"], result["agents"]) == (1, mode, "PASS", agents)


def test_a_case_that_cannot_be_laid_out_does_not_stop_the_others(repo, bug, tmp_path):
    case = {"repository": "someone/shop", "commit": bug, "truth": "wrong", "lines": 2, "check": shop.TEST, "fix": "abc"}
    others = {"a": {"setup": ["echo no compiler; false"]}, "b": {"repository": "someone/else"}, "c": {}}
    shop.write(repo, {f".sadd/evals/{name}.yaml": yaml.safe_dump(case | it) for name, it in others.items()})
    done = sadd("eval", "--only", "saved", "--clones", tmp_path, "--prepare", tmp_path / "cases", "--json")
    assert done.returncode == 2 and "no compiler" in done.stderr and "not a clone of someone/else" in done.stderr
    assert json.loads(done.stdout)["failed"] == ["a", "b"] and len(list((tmp_path / "cases").iterdir())) == 1
    assert "both --commit" in sadd("eval", "--commit", "HEAD", "--prepare", tmp_path / "x").stderr


def test_saving_a_commit_again_keeps_what_is_not_given(repo, bug):
    name = eval_cases.save(repo, eval_cases.CommitCase(commit=bug, truth="wrong", cause=CAUSE, task="Mine", check="a"))
    eval_cases.save(repo, eval_cases.CommitCase(commit="HEAD~1", truth="wrong", check="b"))
    case = eval_cases.saved(repo)[name]
    assert (case.commit, case.cause, case.task, case.checks) == (bug, CAUSE, "Mine", ["b"])


def test_every_case_from_public_history_is_complete():
    for case in eval_cases.history().values():
        assert case.repository and len(case.commit) == 40 and case.task and case.checks
        assert bool(case.cause) == (case.truth == "wrong")
