from pathlib import Path

import pytest

from playing import Play, pir2, play
from sadd.errors import SaddError
from sadd.runs import lifecycle
from stage import replies, shop
from stage.cast import Act

OLD = "# PIR² Handoff\n## 残 TODO\n- [x] Finished part\n- [ ] Add the table\n## 既知の問題 / 要確認\n私のメモ\n"


@pytest.fixture
def path(repo):
    shop.write(repo, {".ai-pir-runs/handoff.md": OLD})
    return repo / ".ai-pir-runs/handoff.md"


def test_an_unfinished_step_and_a_new_todo_stay_for_next_time(repo):
    report = replies.implementation(["a.py"], more="### New TODOs\n- Add expiry dates", completed="none")
    run = pir2({"implementer": Act(report, {"a.py": "x"})}, "割引を追加する")
    text = (repo / ".ai-pir-runs/handoff.md").read_text()
    assert "## 残 TODO\n\n- [ ] Add the table in `step1.py`\n- [ ] Add expiry dates\n" in text
    assert "未完了の項目が 2 件" in run.summary and "Remaining TODO" not in run.cast.prompts("reviewer")[0]


@pytest.mark.parametrize("task", ["resume", "前回の続きをお願いします"])
def test_resume_plans_the_open_items_and_skips_the_brainstorm(path, task):
    run = pir2({"triage": replies.triage(brainstorm=True)}, task)
    assert run.status == "passed" and "Plan only its unticked items" in run.cast.prompts("planner")[0]
    assert (
        not path.exists()
        and "私のメモ" in run.file("handoff.md")
        and "- [x] Add the table" in run.file("next-steps.md")
    )


def test_another_task_leaves_the_handoff_alone(path):
    run = pir2(typed="退会手続きを実装")
    assert run.status == "passed" and path.read_text() == OLD and "以前の実行の引き継ぎ" in run.notices


@pytest.mark.parametrize(("answer", "kept"), [("Run it as a new task", True), ("Resume the handoff", False)])
def test_a_resume_word_in_a_task_never_resumes_silently(path, answer, kept):
    run = pir2(typed="add resume upload")
    assert (run.gate, run.roles) == ("resume", [])
    run.answer(answer)
    assert path.exists() == kept


def test_resume_continues_the_run_that_was_cut_short(repo):
    first = pir2(until="review/")
    second = Play(lifecycle.start("pir2", "resume"), first.cast).go()
    assert second.session.folder == first.session.folder and second.status == "passed" and "planner" not in second.roles


def test_resume_with_nothing_to_resume_says_so(repo):
    with pytest.raises(SaddError, match="no handoff to resume"):
        pir2(typed="resume")


def test_a_damaged_handoff_draws_a_warning_and_is_kept(path):
    path.write_text("my notes, with the heading gone")
    run = pir2(typed="resume")
    assert run.status == "passed" and "Warning" in run.summary and path.read_text() == "my notes, with the heading gone"


def test_a_handoff_that_becomes_unreadable_draws_a_warning_too(path, monkeypatch):
    read_bytes = Path.read_bytes

    def refuse(file):  # No mode would keep root out.
        if file == path:
            raise PermissionError(13, "Permission denied", str(file))
        return read_bytes(file)

    run = pir2(typed="resume", until="implement")
    monkeypatch.setattr(Path, "read_bytes", refuse)
    run.go()
    assert run.status == "passed" and "Permission denied" in run.summary and path.read_text() == OLD


def test_brainstorm_alone_saves_a_design_and_writes_no_code(repo):
    run = play(typed="Discount codes", workflow="brainstorm").answer("# Design\nOne table.")
    assert (run.status, run.roles) == ("passed", ["triage", "explorer"])
    assert shop.shell(repo, "git status --short") == "?? docs/\n" and "discount-codes.md" in run.summary


def left_open(task):
    report = replies.implementation(["a.py"], completed="none")
    return pir2({"implementer": Act(report, {"a.py": task})}, task)


@pytest.mark.parametrize(
    ("task", "typed", "language"),
    [
        ("認証機能追加", "resume", "ja"),
        ("Add a discount\n\n" + "It has many rules. " * 40 + "The end.", "carry on", "en"),
        ("Add a discount", "続きを実装して", "ja"),
    ],
    ids=["Japanese", "long", "resumed in Japanese"],
)
def test_a_resumed_task_keeps_its_name_and_language(repo, task, typed, language):
    left_open(task)
    for later in (left_open(typed), pir2(typed=typed)):
        run = later.state.run
        assert (run.task, run.start.language, later.state.job.mode) == (task, language, "resume")
        assert "resume" not in run.id and "carry-on" not in later.state.job.record_path
    assert later.status == "passed" and not (repo / ".ai-pir-runs/handoff.md").exists()


def test_a_handoff_without_a_run_gives_its_name_and_language(path):
    path.write_text(OLD.replace("## 残", "> タスク：Discount codes\n## 残"))
    run = pir2(typed="resume")
    assert (run.state.run.task, run.state.run.language) == ("Discount codes", "ja")
    assert "Write prose in Japanese" in run.cast.prompts("planner")[0]


def test_the_configured_language_beats_the_handoff_s(path, repo):
    shop.write(repo, {".sadd/config.yaml": "language: en"})
    assert pir2(typed="resume", until="explore").state.run.language == "en"
