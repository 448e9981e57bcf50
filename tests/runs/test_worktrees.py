"""Runs in worktrees of their own, while the user goes on working."""

import shutil
import subprocess
import sys

import pytest

from playing import play, sadd, sadd_json, tree
from sadd.engine import run_index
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
    assert run.gate == "not-run" and "not in the tree that it is to check" in run.question["question"]


def test_it_needs_a_commit(repo):
    shop.shell(repo, "git checkout -q --orphan empty")
    assert "at least one commit" in sadd("start", "pir2", typed="--worktree Add it").stderr


@pytest.mark.parametrize(
    ("check", "is_trusted"),
    [(f"PYTHONPATH=. {CHECK}", False), (CHECK.replace("-c", "-I -c"), False), (f"PYTHONPATH=lib {CHECK}", True)],
)
def test_a_check_that_keeps_an_editable_install_from_being_redirected_is_no_pass(repo, editable, check, is_trusted):
    (editable / "rates.pth").write_text(f"{repo}/lib\n")
    assert task("one", check=check).status == ("passed" if is_trusted else "waiting")


def test_an_install_that_leads_to_the_worktree_does_not_vouch_for_the_user_s_tree(repo, editable):
    (editable / "rates.pth").write_text(f"{repo}/lib\n")
    check = "python3 -c 'import os, rates; assert rates.RATE == 1 or not os.access(rates.ONE, 0)'"
    shop.write(repo, {"lib/rates.py": "RATE = 1\nONE = 'one.py'\n"})
    (editable / "rates.pth").write_text(f"{task('one', check=check).root}/lib\n")
    shop.shell(repo, "echo 'RATE = 22' >> lib/rates.py")
    assert sadd("apply", "--yes").returncode == 1


def test_setup_runs_outside_the_user_s_python_environment(repo, editable, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(editable.parents[2]))
    shop.write(repo, {".sadd/config.yaml": "setup: echo $VIRTUAL_ENV $PATH > seen"})
    seen = (task("one").root / "seen").read_text()
    assert "/usr/bin" in seen and str(editable.parents[2]) not in seen


def test_prune_keeps_a_stopped_run_and_a_changed_ignored_file(repo):
    stopped = task("one", until="step-1")
    stopped.session.stop()
    secret = task("two", "echo key > prod.env")
    sadd("apply", "--run", "add-two", "--yes")
    assert sadd_json("prune")["worktrees_kept"] == [stopped.session.id, secret.session.id]
    shutil.copy(secret.root / "prod.env", repo)
    assert sadd_json("prune")["pruned"] == [secret.session.id]
    assert "two" in (repo / f".ai-pir-runs/{secret.session.id}-pull-request.md").read_text()


def test_prune_keeps_lines_that_were_typed_in_the_worktree_and_stayed_off_the_branch(repo):
    shop.write(repo, {"long.py": LINES})
    shop.shell(repo, "git add -A; git commit -qm long")
    run = task("one", "sed -i 's/^line 3$/ONE/' long.py", ["long.py"], until="step-1/judge")
    shop.shell(run.root, "echo MINE >> long.py")
    assert run.go().status == "passed" and sadd_json("commit", "--yes")["branch"]
    assert sadd_json("prune")["pruned"] == []
    assert "not in these commits: `long.py`" in sadd("report", "--pr").stdout


@pytest.mark.parametrize("is_edited_at_home", [False, True])
def test_the_handoff_comes_home_and_neither_version_is_lost(repo, is_edited_at_home):
    shop.write(repo, {".ai-pir-runs/handoff.md": "- [ ] Old\n"})
    (task("one").root / ".ai-pir-runs/handoff.md").write_text("- [ ] New\n")
    theirs = "- [ ] Mine\n" if is_edited_at_home else "- [ ] Old\n"
    shop.write(repo, {".ai-pir-runs/handoff.md": theirs})
    sadd("apply", "--yes")
    assert (
        sadd_json("prune")["pruned"] and ("New" in (repo / ".ai-pir-runs/handoff.md").read_text()) != is_edited_at_home
    )
    assert {it.read_text() for it in repo.glob(".ai-pir-runs/*handoff.md")} == {"- [ ] New\n", theirs}


def test_applying_work_that_did_not_pass_does_not_make_it_pass(repo):
    task("one", until="step-1/judge").session.stop()
    assert sadd_json("apply", "--yes")["unverified"] == ["the run that did the work has not passed"]
    assert sadd("commit", "--yes").returncode == 3 and "has not passed" in sadd("report", "--pr").stdout


def test_what_the_roles_said_goes_with_the_merge(repo):
    task("one")
    sadd("apply", "--yes")
    described = sadd("report", "--pr").stdout
    assert "Judged by models: Step 1 PASS" in described and "gives a code's rate" in described


def test_applying_again_brings_only_what_is_new(repo):
    run = task("one", "echo x > stray.py", ["stray.py"])
    sadd("apply", "--yes")
    shop.shell(run.root, "echo 'X = 2' > one.py; rm stray.py")
    assert "after the run" in sadd_json("apply", "--run", "add-one", "--yes")["unverified"][0]
    assert (repo / "one.py").read_text() == "X = 2\n" and not (repo / "stray.py").exists()


def test_line_end_rules_cause_no_conflict(repo):
    shop.shell(repo, "git config core.autocrlf input; printf 'a\\r\\nb\\r\\n' > dos.py; git add -A; git commit -qm dos")
    task("one", "sed -i s/a/c/ dos.py", ["dos.py"])
    assert sadd("apply", "--yes").returncode == 0 and (repo / "dos.py").read_bytes() == b"c\r\nb\r\n"


def test_a_change_in_a_submodule_stays_off_the_branch(repo, tmp_path):
    inner = shop.create(tmp_path / "inner")
    shop.shell(repo, f"git -c protocol.file.allow=always submodule -q add {inner} lib; git commit -qm lib")
    task("one", "echo x >> lib/cart.py", ["lib/cart.py"])
    assert sadd_json("commit", "--yes", "--unchecked")["commits"][0]["files"] == ["one.py"]


def test_a_model_cannot_apply_since_the_checks_would_pass_no_rule(repo, monkeypatch):
    task("one")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "a")
    assert "Type /sadd:apply" in sadd("apply", "--yes").stderr and not (repo / "one.py").exists()


def test_a_damaged_run_at_home_does_not_stop_an_apply(repo):
    run = task("one")
    shop.write(run_index.folder_of(repo, f"{run.session.id}-other"), {"journal.jsonl": "damaged\n"})
    assert "one.py" in sadd_json("apply", "--run", run.session.id)["files"]


@pytest.mark.parametrize("mine", ["mv lib elsewhere; ln -s elsewhere lib", "rm -r lib; echo mine > lib"])
def test_nothing_is_applied_where_a_folder_has_become_a_link_or_a_file(repo, mine):
    shop.shell(repo, "mkdir lib; echo old > lib/old.py; git add -A; git commit -qm Lib")
    task("one", "echo new > lib/old.py; echo new > lib/new.py", ["lib/old.py", "lib/new.py"])
    shop.shell(repo, mine)
    before = tree(repo)
    assert sadd_json("apply", "--yes")["conflicts"] == ["lib/new.py", "lib/old.py"] and tree(repo) == before
