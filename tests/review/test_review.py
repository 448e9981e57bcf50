"""/sadd:review on real repositories, with real checks."""

import sys

import pytest

from playing import git_files, play, sadd, tree
from sadd.errors import SaddError
from sadd.runs import lifecycle, receipt
from sadd.workflows.review.change import dropped_checks
from stage import replies, shop

CHECK = f'--check "{shop.TEST}"'
RIGHT = {"cart.py": shop.FILES["cart.py"] + "\n\ndef count(lines):\n    return len(lines)\n"}
BROKEN = {"cart.py": "def total(lines):\n    return 0\n"}
# Its test passes, but an empty cart no longer works.
REGRESSED = {"cart.py": "def total(lines):\n    return lines[0][0] * lines[0][1]\n"}
EMPTY_CART = {
    "priority": "Low",
    "description": "An empty cart fails.",
    "probe": "python3 -c 'import cart; cart.total([])'",
}
RED_TEST = "import unittest\n\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.fail()\n"


def review(script=None, typed=CHECK, **options):
    return play(script, typed, "review", **options)


def test_staged_unstaged_and_untracked_changes_are_judged_and_nothing_is_touched(repo):
    test = "import unittest\nimport cart\n\n\nclass T(unittest.TestCase):\n    def test_count(self):\n"
    shop.write(repo, RIGHT | {"test_count.py": test + "        self.assertEqual(cart.count([]), 0)\n", "a.env": "K=1"})
    shop.shell(repo, "git rm -q checkout.py; echo more >> README.md; git add README.md")
    before = tree(repo), git_files(repo)
    run = review(typed=f"{CHECK} Add a count")
    assert (run.status, run.roles, run.state.run.ledger.end.unverified) == ("passed", ["judge"], [])
    assert (tree(repo), git_files(repo)) == before
    (brief,) = run.cast.prompts("judge")
    assert all(
        text in brief for text in ("Add a count", "+def count", "-def checkout", "+more", "`test_count.py` (created)")
    )
    assert "`test_count.py`: fail without the change" in brief and "a.env" not in brief
    measured = receipt.build(run.state.run).measured
    assert [it["path"] for it in measured.files] == ["README.md", "cart.py", "checkout.py", "test_count.py"]
    assert not measured.user_edits and not measured.withheld
    for command in ("undo", "commit"):
        refused = sadd(command, "--yes")
        assert refused.returncode == 2 and "is a review" in refused.stderr
    assert "cart.py" in sadd("report", "--pr").stdout and (tree(repo), git_files(repo)) == before


def test_a_new_failure_fails_it_without_a_judge_and_an_old_one_does_not(repo):
    shop.write(repo, {"test_old.py": RED_TEST})
    shop.shell(repo, "git add -A; git commit -qm Red")
    shop.write(repo, RIGHT)
    run = review()
    assert run.status == "passed" and "red before the run" in run.summary and "unverified" not in run.summary
    shop.write(repo, BROKEN)
    run = review(typed="")
    assert (run.status, run.roles) == ("failed", []) and "test_total" in run.summary and "test_old" not in run.summary


def test_a_branch_is_measured_from_its_merge_base(repo):
    shop.shell(repo, "git branch work; echo x > theirs.py; git add -A; git commit -qm Theirs; git checkout -q work")
    shop.write(repo, RIGHT)
    shop.shell(repo, "git commit -qam 'Count the lines'; echo y > later.py")
    run = review(typed=f"--since main {CHECK}")
    assert run.state.run.so_far.paths == ["cart.py", "later.py"] and "Count the lines" in run.cast.prompts("judge")[0]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("", "no uncommitted change"),
        ("--since main", "Nothing has changed"),
        ("--since HEAD..HEAD", "no commit or branch"),
        ("--since Nope", "no commit or branch 'Nope'"),
    ],
)
def test_with_nothing_to_review_no_run_starts(repo, typed, said):
    with pytest.raises(SaddError, match=said):
        lifecycle.start("review", typed)
    assert not (repo / ".ai-pir-runs").exists()


def test_line_ends_modes_links_and_a_file_that_became_a_folder(repo):
    shop.shell(
        repo, "echo '*.py eol=crlf' > .gitattributes; git add -A; git commit -qm CRLF; rm *.py; git checkout -q ."
    )
    shop.shell(
        repo, "chmod +x cart.py; rm README.md; mkdir README.md; echo x > README.md/a; ln -s cart.py link; git add -A"
    )
    run = review()
    assert run.status == "passed" and run.state.run.so_far.paths == ["README.md", "README.md/a", "cart.py", "link"]
    assert "def total" not in run.cast.prompts("judge")[0]


def test_a_project_with_no_commit_yet_and_no_known_check(repo):
    shop.shell(repo, "git update-ref -d HEAD")
    run = review({"step-planner": replies.block({"checks": [shop.TEST]})}, "")
    assert (run.status, run.roles) == ("passed", ["step-planner", "judge"])


def test_a_check_that_comes_with_the_change_has_to_pass_outright(repo):
    shop.write(repo, {"check.sh": "exit 1\n"})
    shop.shell(repo, "chmod +x check.sh")
    run = review(typed="--check ./check.sh")
    assert run.status == "failed" and "did not run without the change" in run.summary


def test_a_probe_that_shows_a_regression_fails_it(repo):
    shop.write(repo, REGRESSED)
    run = review({"judge": replies.graded(EMPTY_CART)})
    assert run.status == "failed" and "passed without the change, failed with it" in run.summary


def test_only_a_defect_fails_it(repo):
    shop.write(repo, RIGHT)
    weak = {"priority": "High", "description": "Nothing tests count.", "tests_only": True}
    weak["probe"] = "! grep -rq 'def count' --include=*.py ."
    unshown = replies.graded({"priority": "High", "description": "It feels wrong."})
    run = review({"judge": [replies.graded(score=2), unshown, replies.graded(weak, score=2, no=[5])]}).answer("Retry")
    assert "shows a defect" in run.launched[1]["errors"][0] and "Show this issue" in run.asked[0]["question"]
    assert run.status == "passed" and "Medium: Needs a better test: Nothing tests count." in run.summary


def test_a_finding_that_its_probe_does_not_reproduce_goes_to_a_second_judge(repo):
    shop.write(repo, RIGHT)
    run = review({"judge": replies.graded(EMPTY_CART | {"regression": True}, no=[2])})
    assert run.roles == ["judge"] * 2 and "were not reproduced" in run.cast.prompts("judge")[1]
    assert "passed, unverified: a finding in Review was not reproduced" in run.summary
    shop.write(repo, REGRESSED)
    sloppy = replies.graded(EMPTY_CART | {"priority": "High", "probe": "true"})
    assert review({"judge": [sloppy, replies.graded(EMPTY_CART)]}).status == "failed"


def test_reviewers_join_the_judge_only_when_a_flag_asks(repo):
    shop.write(repo, RIGHT | {".sadd/config.yaml": "reviewers: [quality]\n"})
    assert review().roles == ["judge"]
    run = review({"reviewer:security": replies.review("[High] `cart.py:5` — a hole")}, "--reviewers=security,quality")
    assert (run.status, sorted(run.roles)) == ("failed", ["judge", "reviewer", "reviewer"]) and "a hole" in run.summary
    with pytest.raises(SaddError, match="Did you mean security"):
        lifecycle.start("review", "--reviewers=securty")


@pytest.mark.parametrize(("edit", "status", "judges"), [({"new.py": "X = 1\n"}, "passed", 2), (BROKEN, "failed", 1)])
def test_an_edit_meanwhile_is_checked_and_judged_too(repo, edit, status, judges):
    shop.write(repo, RIGHT)
    run = review(until="review/judge")
    shop.write(repo, edit)
    assert (run.go().status, run.roles.count("judge")) == (status, judges)
    assert status == "failed" or "new.py" in run.cast.prompts("judge")[1]


def test_a_change_that_is_taken_back_meanwhile_does_not_pass(repo):
    shop.write(repo, RIGHT)
    run = review(until="review/judge")
    shop.write(repo, shop.FILES)
    assert run.go().status == "stopped" and "nothing to review" in run.summary


@pytest.mark.parametrize("prefix", ["", "env PYTHONPATH=lib "])
def test_an_editable_install_does_not_put_the_change_in_the_baseline(repo, prefix):
    shop.shell(repo, "mkdir lib; git mv cart.py lib; echo .venv >> .gitignore; git commit -qam Move")
    shop.shell(repo, f"{sys.executable} -m venv --without-pip .venv")
    (next(repo.glob(".venv/lib/*/site-packages")) / "shop.pth").write_text(f"{repo}/lib\n")
    shop.write(repo / "lib", BROKEN)
    run = review(typed=f'--check "{prefix}.venv/bin/python -m unittest -q"')
    assert run.status == "failed" and "newly red" in run.summary


def test_a_copy_that_lacks_a_build_cannot_vouch_for_a_failure(repo):
    needy = RED_TEST.replace("self.fail()", "open('dist/built').close()")
    shop.write(repo, {"test_old.py": RED_TEST, "test_built.py": needy, ".gitignore": "dist\n", "dist/built": ""})
    shop.shell(repo, "git add -A; git commit -qm Red")
    shop.write(repo, RIGHT)
    assert "could not show whether it did before" in review().summary


@pytest.mark.parametrize("runner", ["unittest", "pytest -q", "pytest -q --tb=no"])
@pytest.mark.parametrize("order", [1, -1], ids=["git first", "git last"])
def test_a_broken_test_that_cannot_pass_in_a_copy_is_no_old_failure(repo, runner, order):
    steps = ["open('.git/HEAD').close()", "self.assertEqual(__import__('cart').total([]), 0)"][::order]
    shop.write(repo, {"test_old.py": RED_TEST.replace("self.fail()", "; ".join(steps))})
    shop.shell(repo, "git add -A; git commit -qm Needy")
    shop.write(repo, REGRESSED)
    run = review(typed=f'--check "{sys.executable} -m {runner}"')
    assert "passed, unverified" in run.summary and "could not show whether it did before" in run.summary


@pytest.mark.parametrize("runner", ["unittest", "pytest -q"])
def test_an_old_failure_may_move_and_name_its_folder(repo, runner):
    red = RED_TEST.replace("self.fail()", "self.fail(f'{object()} {__file__}')")
    shop.write(repo, {"test_old.py": red + "\n    def test_mended(self):\n        self.fail()\n"})
    shop.shell(repo, "git add -A; git commit -qm Red")
    shop.write(repo, {"test_old.py": "# Moved.\n" + red + "\n    def test_then(self):\n        pass\n"})
    run = review(typed=f'--check "{sys.executable} -m {runner}"')
    assert (run.status, run.state.run.ledger.end.unverified) == ("passed", [])


INNER = "git init -q lib; cd lib; echo a > a.py; git add -A; git -c user.name=a -c user.email=a@b commit -qm A; cd .."
SUBMODULE = f"{INNER}; git add lib 2>&1; git commit -qm Lib; git config diff.ignoreSubmodules all"


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        (f"{SUBMODULE}; echo b >> lib/a.py", "lib"),
        (f"{SUBMODULE}; echo b > lib/b.py", "lib"),
        (f"{SUBMODULE}; git -C lib -c user.name=a -c user.email=a@b commit -qm B --allow-empty", "lib"),
        (INNER, "lib"),
        ("git update-index --assume-unchanged README.md; echo b >> README.md", "README.md"),
        ("git update-index --skip-worktree README.md; echo b >> README.md", "README.md"),
    ],
    ids=["edited submodule", "new file in it", "moved submodule", "nested", "assume-unchanged", "skip-worktree"],
)
def test_a_change_that_is_left_out_makes_a_pass_unverified(repo, edit, path):
    shop.shell(repo, edit)
    with pytest.raises(SaddError, match=f"Only `{path}` changed"):
        lifecycle.start("review", CHECK)
    shop.write(repo, RIGHT)
    before = git_files(repo)
    assert f"passed, unverified: the change in `{path}` was left out" in review().summary and git_files(repo) == before


def test_what_has_not_changed_is_not_left_out(repo):
    shop.shell(
        repo, f"{SUBMODULE}; touch lib/a.py; git update-index --skip-worktree README.md; git worktree add -q other"
    )
    shop.write(repo, RIGHT)
    assert review().state.run.ledger.end.unverified == []


def test_a_change_cannot_quietly_drop_the_check_that_it_fails(repo):
    shop.write(repo, {".sadd/config.yaml": f"checks: ['{shop.TEST}']\n"})
    shop.shell(repo, "git add -A; git commit -qm Checks")
    shop.write(repo, BROKEN | {".sadd/config.yaml": "checks: ['true']\n"})
    assert f"passed, unverified: the change drops the check `{shop.TEST}`" in review(typed="").summary


def test_a_stopped_review_goes_on_in_its_language(repo):
    shop.write(repo, RIGHT)
    run = review(typed=f"{CHECK} 件数を返す関数を追加する", until="review/judge")
    assert "レビューを再開" in lifecycle.stop(run.session).summary
    assert "## 変更のレビュー: " in run.resume().go().summary and run.status == "passed"


@pytest.mark.parametrize(
    ("before", "dropped"),
    [
        ("checks: none", []),
        ("checks: [", []),
        ("checks: true", []),
        ("checks: make test", ["make test"]),
        ("checks: [make test, true]\nan_old_key: 1", ["make test"]),
    ],
)
def test_the_earlier_checks_are_read_as_a_run_reads_them(repo, before, dropped):
    shop.write(repo, {".sadd/config.yaml": before})
    shop.shell(repo, "git add -A; git commit -qm Checks")
    shop.write(repo, {".sadd/config.yaml": "checks: ['true']\n"})
    assert dropped_checks(repo, "HEAD", ["true"]) == dropped
