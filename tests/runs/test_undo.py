import pytest

from playing import git_files, pir2, play, sadd, sadd_json, tree
from sadd.runs import undo
from sadd.snapshots import objects
from stage import replies, shop
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}


@pytest.fixture
def dirty(repo):
    shop.shell(
        repo,
        """printf 'mine\\r\\n' >> cart.py; git add cart.py; echo more >> cart.py; git config core.autocrlf true
        echo key > key.pem; chmod 600 key.pem; ln -s cart.py link; echo secret > local.env""",
    )
    return repo


def one_step(paths, script):
    return play({**ONE, "implementer": Act(replies.handoff(paths), shell=[script])})


def test_undo_and_redo_are_byte_for_byte_on_a_dirty_tree(dirty):
    before, git = tree(dirty), git_files(dirty)
    work = "echo new > cart.py; rm key.pem link; chmod +x checkout.py; mkdir -p a/b; echo x > a/b/c.py"
    one_step(["cart.py", "key.pem", "link", "checkout.py", "a/"], work)
    after = tree(dirty)
    asking = sadd("undo")
    assert asking.returncode == 3 and tree(dirty) == after
    assert all(text in asking.stdout for text in ("restore `cart.py`", "delete `a/b/c.py`", "Not covered: dependency"))
    assert sadd("undo", "--yes").returncode == 0
    assert (tree(dirty), git_files(dirty)) == (before, git) and not (dirty / "a").exists()
    assert "undone" in sadd("resume").stderr and "Nothing was changed" in sadd("undo", "--yes").stdout
    sadd("undo", "--redo", "--yes")
    assert tree(dirty) == after


def test_undo_back_to_before_a_step_and_then_the_rest(dirty):
    before = tree(dirty)
    appends = lambda scene: Act(replies.handoff(["cart.py"]), shell=[f"echo {scene.subject} >> cart.py"])  # noqa: E731
    play({"implementer": appends})
    sadd("undo", "--step", "2", "--yes")
    assert (dirty / "cart.py").read_text().endswith("more\n1\n")
    assert "never began step 9" in sadd("undo", "--step", "9").stderr
    assert sadd("undo", "--yes").returncode == 0 and tree(dirty) == before


def test_pir2_is_undone_with_its_plan_record(dirty):
    before = tree(dirty)
    pir2()
    sadd("undo", "--yes")
    assert tree(dirty) == before


def test_files_that_no_role_claimed_need_their_own_yes(dirty):
    one_step(["a.py"], "echo x > a.py; echo x > maybe-mine.txt")
    assert sadd_json("undo", "--yes")["unclaimed"] == ["maybe-mine.txt"] and (dirty / "maybe-mine.txt").exists()
    assert sadd_json("undo", "--yes", "--unclaimed")["restored"] == ["maybe-mine.txt"]


def test_a_file_edited_since_is_refused(dirty):
    one_step(["a.py", "b.py"], "echo x > a.py; echo x > b.py")
    (dirty / "a.py").write_text("my later work")
    done = sadd("undo", "--yes")
    assert done.returncode == 1 and "`a.py`: edited since" in done.stdout
    assert (dirty / "a.py").read_text() == "my later work" and not (dirty / "b.py").exists()


def test_the_user_s_edits_during_the_run_are_kept(dirty):
    run = play({"implementer:1": Act(replies.handoff(["cart.py"]), shell=["echo step >> cart.py"])}, until="plan")
    shop.shell(dirty, "echo while-planning >> cart.py")
    run.go(until="step-3").session.stop()
    shop.shell(dirty, "echo while-stopped >> step2.py; echo x > notes.txt")
    run.resume().go()
    assert list(sadd_json("undo", "--yes", "--unclaimed")["refused"]) == ["step2.py"]
    assert (dirty / "cart.py").read_text().endswith("while-planning\n") and (dirty / "notes.txt").exists()


def test_a_file_that_was_ignored_at_the_baseline_is_never_deleted(dirty):
    one_step([".gitignore", "local.env"], ": > .gitignore; echo more >> local.env")
    sadd("undo", "--yes", "--unclaimed")
    assert (dirty / "local.env").read_text() == "secret\n"


def test_a_very_large_file_is_said_to_be_uncovered(dirty):
    with (dirty / "big.bin").open("wb") as big:
        big.truncate(objects.LARGEST_STORED + 1)
    one_step(["big.bin"], "echo x > big.bin")
    assert "over 50 MB" in sadd_json("undo", "--yes")["refused"]["big.bin"]


def test_edits_wiped_by_a_stash_come_back_from_an_unfinished_run(dirty):
    mine = (dirty / "cart.py").read_bytes()
    assert one_step(["a.py"], "git stash -q 2>&1; echo x > a.py").gate == "git-moved"
    sadd("undo", "--yes", "--unclaimed")
    assert (dirty / "cart.py").read_bytes() == mine


def test_nothing_is_written_through_a_link_that_took_a_folder_s_place(dirty, tmp_path):
    shop.write(dirty, {"d/f": "old"})
    one_step(["d/f"], "rm d/f")
    (tmp_path / "outside").mkdir()
    shop.shell(dirty, f"rmdir d; ln -s {tmp_path}/outside d")
    assert sadd("undo", "--yes").returncode == 1 and list((tmp_path / "outside").iterdir()) == []


def test_an_edit_to_gitignore_hides_nothing_from_the_judge_or_from_undo(dirty):
    (dirty / "notes").write_text("mine\n")
    before = tree(dirty)
    work = "printf 'notes\\nsly*\\n' >> .gitignore; echo SLY > sly.py; echo HIDDEN >> notes"
    run = one_step([".gitignore", "notes", "sly.py"], work)
    assert all(text in run.cast.prompts("judge")[0] for text in ("+SLY", "+HIDDEN"))
    assert sadd("undo", "--yes").returncode == 0 and tree(dirty) == before


def test_undo_reopens_the_handoff_s_boxes_and_redo_ticks_them(repo):
    shop.write(repo, {".ai-pir-runs/handoff.md": "## Remaining TODO\n- [x] Old\n- [ ] Add the table\n"})
    pir2(typed="resume")
    sadd("undo", "--yes")
    assert [item["done"] for item in sadd_json("handoff", "show")["items"]] == [True, False]
    sadd("undo", "--redo", "--yes")
    assert sadd_json("handoff", "show")["open"] == 0


def test_a_deleted_file_comes_back_with_its_permissions(dirty):
    (dirty / "README.md").chmod(0o664)
    one_step(["README.md"], "rm README.md")
    sadd("undo", "--yes")
    assert (dirty / "README.md").stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("stray", ["true", "echo x > stray.py"])
def test_a_file_that_is_edited_while_the_user_decides_is_named_as_refused(repo, stray):
    session = one_step(["a.py", "b.py"], f"echo a > a.py; echo b > b.py; {stray}").session
    plan = undo.prepare(session)
    shop.write(repo, {"a.py": "mine\n"})
    assert "b.py" in undo.carry_out(session, plan, unclaimed=False) and (repo / "a.py").read_text() == "mine\n"
    assert plan.refused == {"a.py": "edited just now"}
    assert [change.path for change in plan.unclaimed] == ["stray.py"] * (stray != "true")
