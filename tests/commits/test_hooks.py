"""The user's git hooks run as for their own commit, and cost them nothing."""

import subprocess

import pytest

from committing import LINES, changed_lines, commit_files, edit, git, hook, log, sh, status, step, steps
from playing import sadd, sadd_json, tree
from sadd import plugin

ONE = step("long.py", edit(3, "ONE  1"))
TWO = step("new.py", "echo 'TWO  2' > new.py")
STAGED = "$(git diff --cached --name-only)"
FORMAT = f"sed -i 's/  */ /g' {STAGED}"


@pytest.fixture(autouse=True)
def long_file(repo):
    commit_files({"long.py": LINES})


@pytest.mark.parametrize("folder", [".git/hooks", ".husky/_"])
def test_each_hook_runs_once_for_each_commit_and_sees_only_that_commit(repo, folder):
    sh(f"git config core.hooksPath {folder}; git config commit.verbose true; echo s > mine.py; git add mine.py")
    steps(ONE, TWO)
    hook("pre-commit", f'echo "pre {STAGED} in $PWD" >> .git/seen', folder)
    hook("commit-msg", 'echo "Signed-off-by: hook" >> "$1"', folder)
    hook("post-commit", "git log -1 --format='post %s' >> .git/seen", folder)
    made = sadd_json("commit", "--yes")["commits"]
    assert sh("cat .git/seen") == f"pre long.py in {repo}\npost Part 1\npre new.py in {repo}\npost Part 2\n"
    assert git("log -1 --format=%B").strip() == made[1]["message"] + "\nSigned-off-by: hook"


@pytest.mark.parametrize(
    ("name", "test"), [("pre-commit", "git diff --cached | grep -q TWO"), ("commit-msg", "grep -q 'Part 2' $1")]
)
def test_a_hook_that_fails_half_way_loses_nothing_and_the_rest_can_follow(repo, name, test):
    sh(f"{edit(30, 'STAGED')}; git add long.py")
    steps(ONE, TWO)
    git("add -N new.py")
    hook(name, f"if {test}; then echo Not today; exit 1; fi")
    before, done = tree(repo), sadd("commit", "--yes")
    assert done.returncode == 1 and "Made 1 commit of 2" in done.stdout and "Not today" in done.stdout
    assert status() == ["M  long.py", " A new.py"] and tree(repo) == before
    hook(name, "")
    assert sadd("commit", "--yes").returncode == 0 and log(2) == [("Part 1", ["long.py"]), ("Part 2", ["new.py"])]
    assert changed_lines("diff --cached") == ["-line 30", "+STAGED"]


def test_a_hook_s_own_staged_edits_are_committed_and_named(repo):
    steps(ONE, TWO, step("last.py", "touch last.py"))
    hook("pre-commit", f"{FORMAT}; date +%N > stamp; git add stamp {STAGED}")
    assert sadd_json("commit", "--yes")["rewritten"] == ["long.py", "new.py", "stamp"] and status() == []
    assert git("show HEAD:new.py") == "TWO 2\n" and "ONE 1" in git("show HEAD:long.py")
    assert "nothing left" in sadd("commit").stdout


@pytest.mark.parametrize("script", [f"{FORMAT}; git add {STAGED}", "git add -A"])
def test_a_hook_cannot_sweep_in_the_user_s_lines(repo, script):
    sh(edit(30, "MINE  3"))
    steps(ONE)
    hook("pre-commit", script)
    hook("post-commit", "touch .git/pushed")
    before, done = tree(repo), sadd("commit", "--yes")
    assert done.returncode == 1 and "a hook staged all of" in done.stdout and not (repo / ".git/pushed").exists()
    assert log(1)[0][0] == "Add files" and status() == [" M long.py"] and tree(repo) == before


def test_a_hook_that_would_sweep_in_a_later_step_passes_with_squash(repo):
    steps(ONE, step("long.py", edit(10, "TWO")))
    hook("pre-commit", f"{FORMAT}; git add {STAGED}")
    assert sadd_json("commit", "--yes")["swept"] == ["long.py"]
    assert sadd("commit", "--yes", "--squash").returncode == 0 and status() == []


def test_a_hook_that_rewrites_and_fails_leaves_its_edits_to_be_included(repo):
    steps(ONE)
    hook("pre-commit", f"{FORMAT}; git diff --quiet")
    assert "`--include FILE` commits it as it is now" in sadd("commit", "--yes").stdout
    assert "ONE  1" in sadd("versions", "long.py", 2).stdout
    assert sadd("commit", "--yes", "--include", "long.py").returncode == 0 and status() == []


def test_a_hook_that_sets_the_unstaged_lines_aside_sees_exactly_the_commit(repo):
    sh(edit(30, "MINE"))
    steps(ONE, step("long.py", edit(10, "TWO")))
    aside = "git diff > .git/aside; git checkout -q -- ."
    hook("pre-commit", f"{aside}; grep -v line long.py >> .git/seen; git apply .git/aside")
    before, made = tree(repo), sadd_json("commit", "--yes")
    assert sh("cat .git/seen") == "ONE  1\nONE  1\nTWO\n" and tree(repo) == before and not made["disturbed"]


@pytest.mark.parametrize(
    "script",
    ["git stash -q -u --keep-index; exit 1", "git stash -q; exit 1", "git stash -q --keep-index; git stash pop -q"],
    ids=["never popped", "the index too", "popped with a conflict"],
)
def test_work_that_a_hook_stashes_comes_back(repo, script):
    sh(f"{edit(30, 'MINE')}; echo mine > notes.txt; echo s >> cart.py; git add cart.py")
    steps(ONE, step("long.py", "sed -i s/ONE/TWO/ long.py"))
    hook("pre-commit", script)
    before, done = tree(repo), sadd("commit", "--yes")
    assert done.returncode == 1 and "has been put back" in done.stdout and tree(repo) == before
    assert status() == ["M  cart.py", " M long.py", "?? notes.txt"]


def test_a_post_commit_hook_that_amends(repo):
    steps(ONE, TWO)
    hook("post-commit", "test -e stamp || { touch stamp; git add stamp; git commit -q --amend --no-edit; }")
    assert sadd("commit", "--yes").returncode == 0 and status() == []
    assert log(2) == [("Part 1", ["long.py", "stamp"]), ("Part 2", ["new.py"])]


@pytest.mark.parametrize("signal", ["INT", "KILL"])
def test_being_killed_half_way_reverses_nothing_in_the_index(repo, signal):
    steps(ONE, TWO)
    hook("pre-commit", f"git diff --cached --quiet new.py || {{ kill -{signal} $(cat .git/pid); sleep 1; exit 1; }}")
    subprocess.run(["sh", "-c", 'echo $$ > .git/pid; exec "$0" commit --yes', plugin.LAUNCHER], capture_output=True)
    assert log(1)[0][0] == "Part 1" and status() == (["A  new.py"] if signal == "KILL" else ["?? new.py"])
    hook("pre-commit", "")
    assert sadd("commit", "--yes").returncode == 0 and status() == [] and len(log()) == 4
