"""Runs in worktrees of their own, while the user goes on working."""

import shutil
import subprocess
import sys

import pytest

from playing import play, sadd, sadd_json, tree
from stage import replies, shop
from stage.cast import Act

LINES = "".join(f"line {number}\n" for number in range(40))


@pytest.fixture(autouse=True)
def typed_by_the_user(monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID", raising=False)


def task(name, script="", claims=(), check="true", workflow="do-in-steps", **options):
    said = (replies.handoff if workflow == "do-in-steps" else replies.implementation)([f"{name}.py", *claims])
    cast = {
        "step-planner": replies.plan(1),
        "implementer": Act(said, {f"{name}.py": "X = 1\n"}, [script] * bool(script)),
    }
    return play(cast, f'--worktree --check "{check}" Add {name}', workflow, **options)


def test_two_tasks_go_on_at_once_and_every_edit_ends_where_it_belongs(repo):
    shop.write(repo, {"long.py": LINES})
    shop.shell(repo, "git add -A; git commit -qm long; sed -i 's/^line 10$/BEFORE/' long.py")
    one = task("one", "sed -i 's/^line 3$/ONE/' long.py", ["long.py"], until="step-1/impl")
    two = task("two", "sed -i 's/^line 20$/TWO/' long.py", ["long.py"], workflow="pir2", until="implement/")
    assert "Say which with --run" in sadd("stop").stderr and len(sadd_json("status")["beside"]) == 1
    shop.shell(repo, "sed -i 's/^line 30$/DURING/' long.py; echo mine > notes.txt")
    mine = tree(repo)
    assert one.go().status == two.go().status == "passed" and tree(repo) == mine

    assert "Say which run" in sadd("apply", "--yes").stderr and sadd("apply", "--run", "add-one").returncode == 3
    assert sadd_json("apply", "--run", "add-one", "--yes")["status"] == "passed"
    assert sadd_json("commit", "--run", "add-two", "--yes")["branch"] == "sadd/add-two"
    assert (repo / "long.py").read_text() == mine["long.py"][0].decode().replace("line 3\n", "ONE\n")
    assert shop.shell(repo, "git show sadd/add-two:long.py") == LINES.replace("line 20", "TWO")
    assert (repo / "one.py").exists() and not (repo / "two.py").exists() and (repo / "notes.txt").exists()

    assert len(sadd_json("prune")["pruned"]) == 2 and len(shop.shell(repo, "git worktree list").splitlines()) == 1
    assert sadd("undo", "--yes").returncode == 0 and tree(repo) == mine


def test_a_worktree_starts_from_the_tree_as_it_is_and_lies_outside_it(repo):
    shop.shell(
        repo,
        """echo more >> cart.py; git add cart.py; echo again >> cart.py
        rm README.md; mkdir README.md; echo x > README.md/a
        ln -s cart.py link; echo key > local.env; chmod 600 local.env; git update-index --assume-unchanged checkout.py
        echo hidden >> checkout.py; git init -q inner; echo y > inner/b""",
    )
    status = shop.shell(repo, "git status --short")
    run = task("one", until="plan")
    assert tree(run.root) == tree(repo) and not run.root.is_relative_to(repo)
    assert shop.shell(repo, "git status --short") == status and shop.shell(repo, "git branch").count("\n") == 1


def test_the_user_s_own_run_goes_on_beside_it(repo):
    task("one", until="step-1")
    assert play().status == "passed" and [it["status"] for it in sadd_json("runs")["runs"]].count("unfinished") == 1


def test_a_conflict_changes_nothing(repo):
    task("one", "echo theirs >> cart.py", ["cart.py"])
    shop.shell(repo, "echo mine >> cart.py")
    before, done = tree(repo), sadd("apply", "--yes")
    assert done.returncode == 1 and "conflict in `cart.py`" in done.stdout and tree(repo) == before


def test_the_checks_run_again_after_the_merge_and_it_can_be_undone_and_redone(repo):
    run = task("one", check="! ls one.py mine.py")
    shop.write(repo, {"mine.py": ""})
    before, done = tree(repo), sadd("apply", "--yes")
    assert done.returncode == 1 and "newly red" in done.stdout and (repo / "one.py").exists()
    sadd("undo", "--run", run.session.id, "--yes")
    assert tree(repo) == before and (run.root / "one.py").exists() and sadd_json("prune")["pruned"] == []
    sadd("undo", "--run", run.session.id, "--redo", "--yes")
    assert (repo / "one.py").exists()


def test_what_was_applied_can_be_committed_in_the_user_s_tree(repo):
    task("one")
    sadd("apply", "--yes")
    assert sadd_json("commit", "--yes")["commits"][0]["files"] == ["one.py"]


def test_prune_keeps_work_that_is_nowhere_else(repo):
    kept, edited, given_up = task("one"), task("two"), task("three")
    sadd("apply", "--run", edited.session.id, "--yes")
    (edited.root / "two.py").write_text("by hand")
    sadd("undo", "--run", given_up.session.id, "--yes")
    done = sadd_json("prune")
    assert (done["pruned"], done["worktrees_kept"]) == ([given_up.session.id], [kept.session.id, edited.session.id])


def test_a_worktree_that_was_swept_away_or_whose_project_moved_comes_back(repo, monkeypatch):
    run = task("one")
    shutil.rmtree(run.root)
    shop.shell(repo, "git worktree prune")
    monkeypatch.chdir(moved := repo.rename(repo.with_name("moved")))
    assert sadd("apply", "--yes").returncode == 0 and (moved / "one.py").exists()


def test_setup_prepares_the_worktree_and_is_no_part_of_the_work(repo):
    shop.write(repo, {".sadd/config.yaml": "setup: [test -e ready, touch made]"})
    run = task("one", check="test -e made")
    assert run.gate == "setup" and "implementer" not in run.roles
    (run.root / "ready").touch()
    assert run.answer("Retry").status == "passed" and run.state.run.so_far.paths == ["one.py"]
    assert not (repo / "made").exists()


@pytest.fixture
def editable(repo, tmp_path, monkeypatch):
    """A package in `lib/`, which the Python on PATH imports from the user's own tree."""
    shop.write(repo, {"lib/rates.py": "RATE = 1\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site,) = (tmp_path / "env").glob("lib/*/site-packages")
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin", prepend=":")
    return site


CHECK = "python3 -c 'import rates; assert rates.RATE == 1'"


def test_an_editable_install_is_pointed_at_the_worktree(repo, editable):
    (editable / "rates.pth").write_text(f"{repo}/lib\n")
    run = task("one", "echo 'RATE = 2' > lib/rates.py", ["lib/rates.py"], CHECK, until="step-1/implementer-2")
    assert "newly red" in run.actions[0]["prompt"]


@pytest.mark.parametrize("how", ["import", "command", "link"])
def test_a_check_that_still_uses_the_user_s_tree_is_no_pass(repo, editable, how):
    shop.write(
        editable, {"rates.py": f"import sys; del sys.modules['rates']; sys.path.insert(0, '{repo}/lib'); import rates"}
    )
    shop.write(
        repo, {".sadd/config.yaml": f"setup: mkdir node_modules && ln -s {repo}/lib node_modules/lib" * (how == "link")}
    )
    run = task("one", check={"import": CHECK, "command": f"cd {repo} && true", "link": "true"}[how])
    assert run.gate == "not-run" and "from your own tree" in run.question["question"]


def test_it_needs_a_commit(repo):
    shop.shell(repo, "git checkout -q --orphan empty")
    assert "at least one commit" in sadd("start", "pir2", typed="--worktree Add it").stderr
