"""`sadd commit` takes the run's changes, and nobody else's."""

import json
import random
import shutil
import tarfile

import pytest

from committing import LINES, changed_lines, commit_files, edit, git, log, sh, status, step, steps
from playing import FIXTURES, git_files, pir2, play, sadd, sadd_json, tree
from sadd.commits import committing
from sadd.commits.making import CommitMaker, run_directly
from sadd.commits.plan import Options
from sadd.commits.records import Attempt, is_due
from sadd.commits.repository import Repository
from sadd.errors import SaddError
from sadd.snapshots.objects import LARGEST_STORED
from stage import replies, shop
from stage.cast import Act

ONE = step("long.py", edit(3, "ONE"))
TWO = step("long.py new.py", f"{edit(10, 'TWO')}; echo x > new.py")
BOTH = [("Part 1", ["long.py"]), ("Part 2", ["long.py", "new.py"])]


@pytest.fixture(autouse=True)
def long_file(repo):
    commit_files({"long.py": LINES})


def test_it_lists_the_commits_and_changes_nothing_without_a_yes(repo):
    steps(ONE, TWO)
    before, listed = git_files(repo), sadd("commit")
    assert listed.returncode == 3 and "2. Part 2: `long.py`, `new.py`" in listed.stdout and "`--yes`" in listed.stdout
    assert [it["commit"] for it in sadd_json("commit")["commits"]] == [None, None] and git_files(repo) == before


def test_each_step_is_a_commit_and_the_reports_stay_out(repo):
    steps(ONE, TWO)
    before, made = tree(repo), sadd_json("commit", "--yes")
    assert log(2) == BOTH and changed_lines("show --format= HEAD~") == ["-line 3", "+ONE"]
    assert [it["commit"] for it in made["commits"]] == git("rev-parse HEAD~ HEAD").split()
    assert git("log -1 --format=%B").strip() == made["commits"][1]["message"]
    assert git("status --short") == "?? .specs/\n" and tree(repo) == before and git("diff-files") == ""


def test_squash_makes_one(repo):
    steps(ONE, TWO)
    assert sadd("commit", "--yes", "--squash").returncode == 0
    assert log(2) == [("Add files", ["long.py"]), ("Add a discount code", ["long.py", "new.py"])]


def test_the_user_s_lines_in_the_same_file_stay_staged_or_unstaged(repo):
    sh(f"{edit(15, 'STAGED')}; echo s > staged.py; git add -A; {edit(20, 'BEFORE')}; echo u > untracked.py")
    run = steps(ONE, TWO, until="step-2/judge")
    sh(edit(25, "DURING"))
    run.go()
    sh("sed -i s/ONE/AFTER/ long.py")
    before, done = tree(repo), sadd("commit", "--yes")
    assert changed_lines("diff HEAD~2 HEAD") == ["-line 3", "+ONE", "-line 10", "+TWO", "+x"] and tree(repo) == before
    assert changed_lines("diff --cached") == ["-line 15", "+STAGED", "+s"]
    assert changed_lines("diff") == ["-ONE", "+AFTER", "-line 20", "+BEFORE", "-line 25", "+DURING"]
    assert "`long.py`, `staged.py`, `untracked.py` stays out too. The checks ran with it" in done.stdout


@pytest.mark.parametrize(
    ("mine", "work", "path", "reason"),
    [
        (edit(4, "MINE"), ONE, "long.py", "same lines"),
        ("echo mine > draft.py", step("draft.py", "echo more >> draft.py"), "draft.py", "not committed"),
        ("seq 50 > draft.py", step("b.py", "mv draft.py b.py"), "b.py", "moved here"),
        ("seq 50 > local.env", step("b.py", "cp local.env b.py"), "b.py", "moved here"),
    ],
)
def test_changes_that_cannot_be_told_apart_stop_everything_until_included(repo, mine, work, path, reason):
    sh(mine)
    steps(step("a.py", "echo x > a.py"), work)
    before, refused = git_files(repo), sadd("commit", "--yes")
    assert refused.returncode == 1 and "cannot be told apart" in refused.stdout and git_files(repo) == before
    assert sadd_json("commit")["refused"] == {path: reason}
    assert sadd("commit", "--yes", "--include", path).returncode == 0 and status() == []
    assert log(2) == [("Part 1", ["a.py"]), ("Part 2", [path])]


def test_a_staged_version_that_is_nowhere_else_is_never_replaced(repo):
    sh(f"{edit(3, 'STAGED')}; git add long.py; git show HEAD:long.py > long.py")
    steps(ONE)
    assert sadd_json("commit", "--yes")["refused"] == {"long.py": "staged"} and "STAGED" in git("show :long.py")


@pytest.mark.parametrize("how", ["add long.py new.py", "add -N new.py", "update-index --skip-worktree long.py"])
def test_the_run_s_files_may_already_be_in_the_index(repo, how):
    steps(ONE, TWO)
    git(how)
    assert sadd("commit", "--yes").returncode == 0 and log(2) == BOTH and status() == []
    assert git("ls-files -v long.py")[0] == ("S" if "skip" in how else "H")


def test_what_was_staged_in_the_middle_of_the_run_gives_way_to_the_later_step(repo):
    run = steps(ONE, step("long.py", "sed -i s/ONE/TWO/ long.py"), until="step-1/judge")
    git("add long.py")
    run.go().answer(*["accept"] * (run.status == "waiting"))
    assert sadd("commit", "--yes").returncode == 0 and status() == [] and "TWO" in git("show HEAD:long.py")


def test_deletions_modes_links_and_odd_names(repo):
    commit_files({"d/f": "1", "e": "2"})
    odd = r"""echo 1 > "$(printf 'caf\351')"; echo 1 > ':a b*'; echo 1 > ./-n"""
    work = step(
        "d e/ cart.py link", f"rm -r d e; echo x > d; mkdir e; echo x > e/f; chmod +x cart.py; ln -s d link; {odd}"
    )
    steps(work)
    assert sadd("commit", "--yes", "--unclaimed").returncode == 0 and status() == []
    assert [row[:6] for row in git("ls-tree HEAD cart.py d link").splitlines()] == ["100755", "100644", "120000"]


# What stays out.


def test_an_uncertain_change_is_named_and_needs_a_decision_if_the_checks_may_rest_on_it(repo):
    steps(step("a.py", "echo x > a.py; echo '{}' > package-lock.json; echo n > notes.md; touch tmp.py; rm tmp.py"))
    waiting, seen = sadd("commit", "--yes"), sadd_json("commit")
    assert waiting.returncode == 3 and "never checked" in waiting.stdout and log(1)[0][0] == "Add files"
    assert seen["left_out"] == {"notes.md": "uncertain", "package-lock.json": "uncertain"}
    assert seen["unchecked"] == ["package-lock.json"]
    assert sadd("commit", "--yes", "--unchecked").returncode == 0 and log(1) == [("Part 1", ["a.py"])]
    assert sadd("commit", "--yes", "--include", "package-lock.json").returncode == 0 and status() == ["?? notes.md"]
    assert sadd("commit", "--yes", "--unclaimed").returncode == 0 and status() == []


def test_a_formatter_s_edits_go_in_and_a_check_s_output_and_ignored_files_do_not(repo):
    commit_files({"fmt.sh": "sed -i 's/  */ /g' *.py; date +%N > coverage.xml; echo same > built.txt"})
    work = step("a.py local.env .gitignore gen/", "echo 'B  =  2' > a.py; echo x > local.env; mkdir gen; touch gen/g")
    work.shell[0] += "; echo gen/ >> .gitignore"
    steps(work, typed="--check 'sh fmt.sh' Add it")
    made = sadd_json("commit", "--yes")
    assert made["left_out"] == {
        "coverage.xml": "output",
        "built.txt": "output",
        "local.env": "ignored",
        "gen/g": "ignored",
    }
    assert git("show HEAD:a.py") == "B = 2\n" and status() == ["?? built.txt", "?? coverage.xml"]
    assert "cannot be included" in sadd("commit", "--include", "local.env").stderr
    assert "nothing to include" in sadd("commit", "--include", "nowhere").stderr


@pytest.mark.parametrize("kind", ["submodule", "untracked", "ignored"])
def test_another_repository_s_files_stay_out(repo, kind):
    shop.create(repo / "lib", {"rate.py": "RATE = 1\n"})
    if kind != "untracked":
        sh("git add lib 2> /dev/null" if kind == "submodule" else "echo lib/ >> .gitignore; git add .gitignore")
        git("commit -qm Library")
    steps(step("a.py lib/rate.py", "echo x > a.py; echo 'RATE = 2' > lib/rate.py"))
    assert sadd_json("commit", "--yes")["obstacle"] == "unchecked"
    assert sadd_json("commit", "--yes", "--unchecked")["left_out"] == {"lib/rate.py": "nested"}
    assert log(1) == [("Part 1", ["a.py"])] and git("-C lib status --short") == " M rate.py\n"


# Kinds of run.


def test_retries_join_their_step_and_a_skipped_step_gets_no_commit(repo):
    tries = [step("long.py", edit(3, "WRONG")), step("long.py", "sed -i s/WRONG/ONE/ long.py")]
    bad = lambda scene: step("long.py bad.py", f"{edit(30, 'BAD')}; echo {scene.take} > bad.py")  # noqa: E731
    judges = {"judge:1": [replies.failing()], "judge:2": replies.failing()}
    assert steps(tries, bad, TWO, script=judges).answer("Skip step").status == "passed"
    assert sadd_json("commit", "--yes")["unchecked"] == ["bad.py", "long.py"]
    assert sadd("commit", "--yes", "--unchecked").returncode == 0
    assert log(2) == [("Part 1", ["long.py"]), ("Part 3", ["long.py", "new.py"])]
    assert "WRONG" not in git("log -p") and changed_lines("diff") == ["-line 30", "+BAD"]


def test_parallel_steps_get_their_own_files(repo):
    plan = replies.plan([replies.step(number, depends_on=[]) for number in (1, 2, 3)])
    play({"step-planner": plan, "judge:2": [replies.failing()]}, "--parallel Add it")
    assert sadd("commit", "--yes").returncode == 0 and status() == []
    assert log(3) == [(f"Part {number}", [f"step{number}.py"]) for number in (1, 2, 3)]


def test_a_step_that_is_reworked_on_top_of_a_later_one(repo):
    rework = step("long.py", "sed -i s/TWO/AGAIN/ long.py")
    judges = {"judge:1": [replies.findings(), replies.failing()]}
    run = steps([ONE, rework], step("long.py", edit(4, "TWO")), script=judges, until="integration/")
    sh(edit(30, "MINE"))
    assert run.go().status == "passed" and sadd("commit", "--yes").returncode == 0
    assert changed_lines("show --format= HEAD") == ["-line 4", "+AGAIN"] and changed_lines("diff") == [
        "-line 30",
        "+MINE",
    ]


def test_pir2_is_one_commit_whatever_its_rounds(repo):
    rounds = [Act(replies.implementation([path]), {path: "x\n"}) for path in ("a.py", "b.py")]
    pir2({"implementer": rounds, "reviewer:quality": [replies.review("[High] `a.py:1` — wrong")]})
    assert sadd("commit", "--yes").returncode == 0 and log(1) == [("Add a discount code", ["a.py", "b.py"])]
    assert git("status --short") == "?? docs/\n" and "Add a discount table." in git("log -1")


def test_work_done_in_the_conversation_is_uncertain(repo):
    run = pir2(typed="--actor main Add it")
    sh("echo x > a.py")
    assert run.answer("done").status == "passed" and sadd_json("commit")["left_out"] == {"a.py": "uncertain"}
    assert sadd("commit", "--yes", "--unclaimed").returncode == 0 and log(1) == [("Add it", ["a.py"])]


def test_a_stopped_run_s_passed_steps_can_be_committed_and_the_run_goes_on(repo):
    run = steps(ONE, TWO, typed="--commit Add it", until="step-2/judge")
    assert "still going" in sadd("commit").stderr
    sadd("stop")
    assert "has not passed" in sadd("commit", "--yes").stdout and log(1)[0][0] == "Add files"
    assert sadd("commit", "--yes", "--unchecked").returncode == 0 and status() == [" M long.py", "?? new.py"]
    assert run.resume().go().status == "passed" and is_due(run.session.peek())
    assert sadd("commit", "--yes").returncode == 0 and log(2) == BOTH


def test_a_run_with_nothing_passed_and_a_project_with_no_repository(repo):
    pir2({"tester": replies.tested("FAIL")})
    assert "nothing to commit" in sadd_json("commit", "--yes")["error"]
    shutil.rmtree(repo / ".git")
    steps(ONE)
    assert "not a git repository" in sadd("commit").stderr


@pytest.mark.parametrize("name", ["steps", "parallel", "conflict", "pir2", "borrowed"])
def test_a_run_stored_in_format_1(tmp_path, monkeypatch, name):
    with tarfile.open(FIXTURES / f"format-1/cuts/{name}.tar.xz") as archive:
        cut = next(it for it in json.load(archive.extractfile(f"{name}/cuts.json")) if it["note"] == "finished")
        folder = f"{name}/{cut['folder']}"
    shutil.unpack_archive(FIXTURES / f"format-1/cuts/{name}.tar.xz", tmp_path)
    monkeypatch.chdir(tmp_path / folder)
    made = sadd_json("commit", "--yes", "--unchecked")
    assert made["commits"] and all(it["commit"] for it in made["commits"])
    assert {row[3:] for row in status()} == {"README.md", "notes.txt", *made["left_out"]}
    assert "My uncommitted line" not in git("log -p") and bool(made["left_out"]) == (name in ("steps", "conflict"))


# States of the repository.


def test_an_unborn_branch(repo):
    sh("rm -rf .git; git init -q -b main; git add cart.py")
    steps(step("a.py", "echo x > a.py"), step("a.py", "echo y >> a.py"))
    assert sadd("commit", "--yes").returncode == 0 and log() == [("Part 1", ["a.py"]), ("Part 2", ["a.py"])]
    assert "A  cart.py" in status()


def test_a_detached_head(repo):
    git("checkout -q --detach")
    steps(ONE)
    assert "git switch -c" in sadd("commit", "--yes").stdout and git("rev-parse HEAD~") == git("rev-parse main")


def test_a_linked_worktree_and_a_subfolder(repo, monkeypatch):
    git("worktree add -q ../side; mkdir ../side/sub")
    monkeypatch.chdir(repo / "../side")
    steps(ONE, step("sub/a.py", "echo x > sub/a.py; echo y > sub/b.py"))
    assert sadd("commit", "--yes", "--include", "b.py", cwd="sub").returncode == 0 and status() == []
    assert git("rev-parse side~2") == git("rev-parse main")


def test_a_repository_with_sha_256(repo):
    sh(f"rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm Start; {edit(30, 'MINE')}")
    steps(ONE, TWO)
    assert sadd("commit", "--yes").returncode == 0 and log(2) == BOTH and changed_lines("diff") == ["-line 30", "+MINE"]


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_an_operation_in_progress_is_left_alone(repo, operation):
    sh("git checkout -qb other; echo 1 > cart.py; git commit -qam 1; git checkout -q main")
    sh("echo 2 > cart.py; git commit -qam 2")
    steps(step("a.py", "echo x > a.py"))
    sh(f"! git {operation} other > /dev/null 2>&1; git add cart.py")
    before, done = git_files(repo), sadd("commit", "--yes")
    assert done.returncode == 2 and f"A {operation} is in progress" in done.stderr and git_files(repo) == before


def test_a_locked_index_stops_it_before_any_commit(repo):
    steps(ONE)
    (repo / ".git/index.lock").touch()
    assert "index.lock" in sadd("commit", "--yes").stderr and log(1)[0][0] == "Add files"


def test_running_it_twice_and_again_after_a_reset(repo):
    steps(ONE, TWO)
    sadd("commit", "--yes")
    again = sadd("commit", "--yes")
    assert again.returncode == 0 and "nothing left" in again.stdout and len(log()) == 4
    git("reset -q HEAD~")
    assert sadd("commit", "--yes").returncode == 0 and log(2) == BOTH and len(log()) == 4


@pytest.mark.parametrize("is_dirty", [False, True])
def test_what_the_user_has_committed_already_is_not_committed_again(repo, is_dirty):
    steps(ONE, step("long.py new.py", "sed -i s/ONE/TWO/ long.py; echo x > new.py"))
    sh(f"{edit(20, 'MINE')}; git commit -qam Mine; {edit(30, 'MORE') if is_dirty else ''}")
    assert sadd("commit", "--yes").returncode == 0 and log(2) == [("Mine", ["long.py"]), ("Part 2", ["new.py"])]


def test_a_change_that_the_user_has_thrown_away_does_not_come_back(repo):
    steps(ONE, TWO)
    git("checkout -q long.py")
    made = sadd_json("commit", "--yes")
    assert (made["left_out"], made["obstacle"]) == ({"long.py": "gone"}, "unchecked")


def test_a_commit_or_staging_after_the_list_stops_it(repo):
    session = steps(ONE).session
    with committing.prepare(session, Options()) as prepared:
        assert "under way" in sadd("commit", "--yes").stderr
        git("commit -qm Mine --allow-empty")
        with pytest.raises(SaddError, match="has changed since"):
            prepared.carry_out(run_directly, unchecked=False)
    assert status() == [" M long.py"]


def test_undo_after_it_rewrites_no_history_and_says_what_to_do(repo):
    steps(ONE, TWO)
    sadd("commit", "--yes")
    revert = next(line for line in sadd("undo").stdout.splitlines() if line.startswith("git revert"))
    assert sadd_json("undo", "--yes")["commits"] == git("rev-parse HEAD~ HEAD").split()
    assert log(2) == BOTH and status() == [" M long.py", " D new.py"] and "nothing left" in sadd("commit").stdout
    sadd("undo", "--redo", "--yes")
    sh(f"GIT_EDITOR=: {revert}")
    assert git("diff HEAD~4") == ""


def test_steps_that_were_undone_are_not_committed(repo):
    steps(ONE, TWO)
    sadd("undo", "--step", 2, "--yes")
    assert sadd("commit", "--yes").returncode == 0 and log(1) == BOTH[:1] and status() == []


def test_the_commits_can_be_made_in_another_worktree(repo, tmp_path):
    session = steps(ONE, TWO).session
    git("worktree add -q --detach ../side")
    with committing.prepare(session, Options()) as prepared:
        plan = prepared.plan
        maker = CommitMaker(Repository(tmp_path / "side"), plan.blobs, tmp_path / "home", lambda _: {})
        tip = maker.make(plan.commits, Attempt(base=plan.base))
    assert git(f"log --format=%s main..{tip}") == "Part 2\nPart 1\n" and status() == [" M long.py", "?? new.py"]


# As for the user's own commit.


@pytest.mark.parametrize(
    ("set_up", "is_converted"),
    [
        ("git config core.autocrlf true", True),
        ("git config core.autocrlf input", True),
        ("echo '* text=auto' > .gitattributes", True),
        ("git commit -qam crlf; git config core.autocrlf true", False),
        ("git commit -qam crlf; echo '* text=auto' > .gitattributes", False),
        ("git commit -qam crlf", False),
    ],
)
def test_line_ends_are_converted_as_by_git_add(repo, set_up, is_converted):
    sh(f"sed -i 's/$/\\r/' long.py; {set_up}; git config core.safecrlf false; {edit(30, 'MINE')}")
    steps(ONE)
    assert sadd("commit", "--yes").returncode == 0 and changed_lines("diff") == ["-line 30", "+MINE"]
    assert git("show HEAD:long.py") == LINES.replace("line 3\n", "ONE\n").replace(
        "\n", "\n" if is_converted else "\r\n"
    )


def test_a_clean_filter_applies(repo):
    commit_files({"strip.sh": "grep -v OUTPUT", ".gitattributes": "long.py filter=strip\n"})
    sh(f"git config filter.strip.clean 'sh ./strip.sh'; {edit(30, 'MINE')}")
    steps(step("long.py", f"{edit(3, 'ONE')}; echo OUTPUT >> long.py"))
    assert sadd("commit", "--yes").returncode == 0 and changed_lines("show --format=") == ["-line 3", "+ONE"]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_are_committed_as_pointers(repo):
    sh("git lfs install --local; git lfs track '*.bin'; echo old > a.bin; git add -A; git commit -qm LFS")
    steps(step("a.bin huge.bin", f"echo new > a.bin; truncate -s {LARGEST_STORED + 1} huge.bin"))
    assert sadd("commit", "--yes").returncode == 0 and status() == [] and "OK" in git("lfs fsck")
    assert f"size {LARGEST_STORED + 1}" in git("show HEAD:huge.bin") and git("cat-file --filters HEAD:a.bin") == "new\n"


def test_a_file_too_large_for_a_snapshot_is_read_from_the_tree(repo):
    steps(step("huge", f"truncate -s {LARGEST_STORED + 1} huge"))
    sh("echo mine >> huge")
    assert sadd_json("commit")["refused"] == {"huge": "too large"}
    sh(f"truncate -s {LARGEST_STORED + 1} huge")
    assert sadd("commit", "--yes").returncode == 0 and git("cat-file -s HEAD:huge") == f"{LARGEST_STORED + 1}\n"


def test_modes_are_left_alone_where_git_is_told_to(repo):
    git("config core.fileMode false")
    steps(step("long.py a.py", f"{edit(3, 'ONE')}; touch a.py; chmod +x a.py long.py"))
    assert sadd("commit", "--yes").returncode == 0 and "100755" not in git("ls-tree HEAD")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_the_user_s_identity_and_signature(repo, monkeypatch, scratch_home):
    steps(ONE)
    for name in [name for name in shop.GIT_ENV if name != "GIT_CONFIG_NOSYSTEM"]:
        monkeypatch.delenv(name)
    settings = "[user]\nuseConfigOnly = true\nsigningKey = ~/key\n[gpg]\nformat = ssh\n[commit]\ngpgSign = true\n"
    shop.write(scratch_home, {".gitconfig": settings})
    sh("ssh-keygen -q -t ed25519 -N '' -f ~/key")
    assert "who you are" in sadd("commit", "--yes").stdout and status() == [" M long.py"]
    shop.write(scratch_home, {".gitconfig": settings + "[user]\nname = Ada\nemail = ada@example.com\n"})
    assert sadd("commit", "--yes").returncode == 0
    assert all(text in git("cat-file commit HEAD") for text in ("author Ada", "committer Ada", "SSH SIGNATURE"))


# Any mixture of the user's edits and the run's.


@pytest.mark.parametrize("seed", range(20))
def test_the_user_s_staged_and_unstaged_bytes_survive(repo, seed):
    """Every edit replaces a line of its own, so what HEAD, the index and the tree must hold is known exactly."""
    chance, names, count = random.Random(seed), ["long.py", "other.py"], seed % 3 + 1
    commit_files({"other.py": LINES})
    # With neighbouring lines, it may refuse.
    free = [(name, number) for name in names for number in range(0, 40, 1 if seed % 4 == 0 else 2)]
    chance.shuffle(free)
    edits = []

    def text(name, *whose):
        mine = {number: who for who, path, number in edits if path == name and who in whose}
        return "".join(f"{mine.get(number, 'line')} {number}\n" for number in range(40))

    def write(who):
        edits.append((who, *free.pop()))
        shop.write(repo, {name: text(name, *(it[0] for it in edits)) for name in names})
        return edits[-1][1]

    def user(*kinds):
        for kind in chance.choices(kinds, k=chance.randint(0, 4)):
            name = write(kind)
            if kind == "staged":
                (repo / ".git/draft").write_text(text(name, "staged"))
                git(f"update-index --cacheinfo 100644,$(git hash-object -w .git/draft),{name}")

    def implementer(scene):
        return replies.handoff(sorted({write(f"step{scene.subject}") for _ in range(chance.randint(1, 3))}))

    user("staged", "unstaged")
    run = steps(*[implementer] * count, until=f"step-{chance.randint(1, count)}/judge")
    user("unstaged")
    assert run.go().status == "passed"
    user("staged", "unstaged")
    refuse_at = chance.choice([None, None, chance.randint(1, count)])
    before, calls = tree(repo), []

    def runner(call):
        calls.append(call)
        return ("failed", "") if len(calls) == refuse_at else run_directly(call)

    with committing.prepare(run.session, Options()) as prepared:
        attempt = prepared.carry_out(runner, unchecked=False)
    made = [f"step{number + 1}" for number in range(len(attempt.made))]
    assert len(made) == (refuse_at - 1 if refuse_at else count) or (attempt.obstacle, seed % 4) == ("refused", 0)
    assert tree(repo) == before
    for name in names:
        assert git(f"show :{name}") == text(name, "staged", *made)
        for back in range(len(made) + 1):
            assert git(f"show HEAD~{back}:{name}") == text(name, *made[: len(made) - back])


def test_a_tracked_file_goes_in_although_a_rule_would_ignore_it(repo):
    commit_files({".gitignore": "long.py\n"})
    steps(ONE)
    assert sadd_json("commit", "--yes")["left_out"] == {} and log(1) == [("Part 1", ["long.py"])]


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_many_files_of_any_content_are_committed_byte_for_byte(repo, hash_name):
    sh(f"rm -rf .git; git init -q --object-format={hash_name}; git add -A; git commit -qm Start")
    contents = ["", "\n", "no line end", "\0\n\0", "done\nblob\ndata 1\n", *(f"{number}\n" for number in range(150))]
    written = {f"many/{number}.txt": content for number, content in enumerate(contents)}
    steps(Act(replies.handoff(list(written)), written))
    assert sadd("commit", "--yes").returncode == 0 and status() == [] and git("fsck --no-dangling 2>&1") == ""
    assert {path: git(f"show HEAD:{path}") for path in written} == written
