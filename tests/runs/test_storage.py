"""Runs outlive what people do to their working trees."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from playing import Play, eventually, pir2, play, sadd, sadd_json, tree
from sadd import project
from sadd.runs.session import Session
from sadd.snapshots import store
from stage import replies, shop
from stage.cast import Act, Cast

ONE = {"step-planner": replies.plan(1)}
OVERWRITES = {**ONE, "implementer": Act(replies.handoff(["cart.py"]), {"cart.py": "THEIRS = 1\n"})}


def carry_on():
    return Play(Session.open(), Cast()).go()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A project with no repository."""
    shop.write(tmp_path / "plain", shop.FILES)
    monkeypatch.chdir(tmp_path / "plain")
    return tmp_path / "plain"


def test_the_journal_and_snapshots_are_private_and_out_of_the_tree(repo):
    run = play(ONE)
    assert run.session.journal.path.is_relative_to(repo / ".git/sadd")
    assert (repo / ".git/sadd").stat().st_mode & 0o777 == 0o700
    assert not [path for path in (repo / ".ai-pir-runs").rglob("*") if path.suffix in (".jsonl", ".pack")]


def test_git_clean_loses_neither_the_run_nor_an_overwritten_edit(repo):
    shop.shell(repo, "echo MINE >> cart.py")
    play(OVERWRITES, until="step-1/judge")
    shop.shell(repo, "git clean -fdxq")
    assert sadd("undo", "--yes").returncode == 0 and (repo / "cart.py").read_text().endswith("MINE\n")


def test_the_run_s_folder_and_the_handoff_are_written_again(repo):
    pir2(until="review/")
    shop.shell(repo, "echo MY NOTE >> .ai-pir-runs/handoff.md; git add -A; git commit -qm wip")
    sadd("next")
    before = {name for name in tree(repo / ".ai-pir-runs") if not name.endswith(".lock")}
    shop.shell(repo, "git clean -fdxq")
    sadd("start", "pir2", typed="resume")
    assert before <= set(tree(repo / ".ai-pir-runs"))
    run = carry_on()
    assert run.status == "passed" and "MY NOTE" in run.file("handoff.md") and "Warning" not in run.summary
    shop.shell(repo, "git clean -fdxq")
    sadd("report")
    assert "MY NOTE" in run.file("handoff.md") and run.summary in run.file("summary.md") and run.file("receipt.html")


def test_a_handoff_that_the_user_deleted_stays_deleted(repo):
    pir2({"tester": replies.tested("FAIL")})
    (repo / ".ai-pir-runs/handoff.md").unlink()
    play(ONE, until="plan")
    shop.shell(repo, "git clean -fdxq")
    sadd("next")
    assert not (repo / ".ai-pir-runs/handoff.md").exists()


def test_a_stash_of_everything_can_be_popped_after_a_look_at_the_run(repo):
    play(OVERWRITES)
    shop.shell(repo, "git stash -aq")
    assert sadd_json("status")["status"] == sadd_json("report")["status"] == "passed"
    shop.shell(repo, "git stash pop -q")
    assert sadd("undo", "--yes").returncode == 0 and shop.shell(repo, "git status --short") == ""


@pytest.mark.parametrize("kind", ["repo", "folder"])
def test_a_project_that_moves_keeps_its_run(request, kind, monkeypatch):
    root = request.getfixturevalue(kind)
    play(OVERWRITES, until="step-1/judge")
    monkeypatch.chdir(moved := root.rename(root.with_name("moved")))
    root.mkdir()
    assert sadd_json("status", cwd=root)["run"] is None
    assert carry_on().status == "passed"
    shutil.rmtree(moved / ".ai-pir-runs")
    assert sadd("undo", "--yes").returncode == 0 and (moved / "cart.py").read_text() == shop.FILES["cart.py"]


def test_without_git_the_runs_are_in_the_state_folder_and_a_copy_does_not_share_them(folder, scratch_home):
    run = play(ONE, until="step-1")
    assert run.session.private.is_relative_to(scratch_home / ".local/state/sadd")
    copy = shutil.copytree(folder, folder.with_name("copy"))
    assert sadd_json("status", cwd=copy)["run"] is None
    assert sadd_json("start", "pir2", typed="Other", cwd=copy)["status"] == "running"
    assert sadd_json("status")["run"] == run.session.id


def test_a_project_that_becomes_a_repository_keeps_its_run(folder):
    play(ONE, until="step-1/judge").session.stop()
    shop.create(folder, {})
    sadd("resume", "--json")
    shop.shell(folder, "git clean -fdxq")
    assert carry_on().status == "passed"


@pytest.mark.parametrize("place", ["../other", "other", ".claude/worktrees/other"])
@pytest.mark.parametrize("detached", [False, True])
def test_another_worktree_never_disturbs_a_run(repo, place, detached):
    shop.shell(repo, "echo early >> README.md; git stash -q" + "; git checkout -q --detach" * detached)
    shop.shell(repo, f"git worktree add -q {'--detach' * detached} {place}")
    run = play(ONE, until="step-1")
    assert sadd_json("start", "pir2", typed="Other", cwd=repo / place)["status"] == "running"
    shop.shell(repo / place, "git stash pop -q; git commit -qam mine; echo x >> cart.py; git stash -q; echo x > new.py")
    assert run.go().status == "passed" and run.state.run.so_far.paths == ["step1.py"]
    assert sadd_json("status", cwd=repo / place)["workflow"] == "pir2"
    assert project.private_folder(repo / place).is_relative_to(repo / ".git/sadd")


def test_a_stash_in_the_run_s_own_worktree_is_still_caught(repo):
    shop.shell(repo, "git worktree add -q ../other; echo MINE >> README.md")
    run = play({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "x"}, ["git stash -q"])})
    assert "the stash changed" in run.question["question"]


def test_prunes_at_the_same_time_all_succeed(repo):
    for _ in range(6):
        play(ONE, until="step-1").session.stop()
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda _: sadd_json("prune", "--keep", "0"), range(6)))
    assert sorted(len(one["pruned"]) for one in done) == [0] * 5 + [5]


def test_a_large_tree_s_first_snapshot_is_taken_beside_the_planner(repo, monkeypatch):
    monkeypatch.setattr(store, "_FEW_FILES", 2)
    # The other process cannot take it while this lock is held.
    with store.Store(repo)._lock():
        run = play(ONE, "--check true Add it", until="plan")
        assert [action["kind"] for action in run.actions] == ["agent"] and not run.state.run.tree.moments
    eventually(lambda: not store.Store(repo).is_warming_up)
    assert [action["kind"] for action in sadd_json("next")["actions"]] == ["agent", "check"]
    assert run.go().status == "passed" and run.state.run.so_far.paths == ["step1.py"]


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_nothing_that_could_edit_starts_before_the_first_snapshot(repo, workflow):
    late = store.Store(repo)
    late.names()
    late._warming.touch()  # As if the other process had died.
    meddler = Act("### Choice\nNone.", {"cart.py": "MEDDLED"})
    run = play({"triage": replies.triage(tech_validator=True), "tech-validator": meddler}, workflow=workflow)
    assert run.status == "passed" and sadd("versions", "cart.py", "1").stdout == shop.FILES["cart.py"]


def test_a_sparse_index_is_no_obstacle(repo):
    shop.shell(
        repo, "mkdir a b; echo 1 | tee a/f b/f; git add -A; git commit -qm x; git sparse-checkout set --sparse-index a"
    )
    assert play(ONE).state.run.so_far.paths == ["step1.py"]


def test_a_stash_in_a_detached_worktree_of_the_run_s_own_is_caught(repo, monkeypatch):
    shop.shell(repo, "git worktree add -q --detach ../other; echo MINE >> ../other/cart.py")
    shop.shell(repo, "touch -c -t 202001010000 .git/worktrees/other/ORIG_HEAD")
    monkeypatch.chdir(repo.parent / "other")
    assert (
        play({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": ""}, ["git stash -q"])}).gate == "git-moved"
    )


def test_a_new_worktree_with_a_removed_one_s_name_does_not_take_over_its_run(repo, monkeypatch):
    shop.shell(repo, "git worktree add -q --detach ../other")
    monkeypatch.chdir(repo.parent / "other")
    play(until="step-2")
    shop.shell(repo, "git worktree remove -f ../other; git worktree add -q --detach ../other")
    monkeypatch.chdir(repo.parent / "other")
    assert sadd_json("status")["run"] is None


def test_a_recursive_grep_does_not_find_its_own_command_in_the_journal(repo):
    assert play(ONE, "--check '! grep -rq FORBIDDEN .' Add it").status == "passed"
