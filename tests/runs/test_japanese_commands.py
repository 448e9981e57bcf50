"""What the commands say about a Japanese run, and what stays the same in every language."""

import io
import re

import pytest
import rich.console
from rich.cells import cell_len

from committing import step, steps
from japanese import TASK, english_in
from playing import pir2, play, sadd, sadd_json
from sadd import messages
from sadd.cli.rich_markdown import TerminalMarkdown
from sadd.drivers.board import Board
from sadd.errors import SaddError
from sadd.runs import lifecycle
from sadd.terms import term
from sadd.text import codes, duration, fit, width
from stage import replies
from stage.cast import Act

ONE = {"step-planner": replies.plan([replies.step(1, name="割引表")])}
TWO = {"step-planner": replies.plan([replies.step(1, name="割引表"), replies.step(2, name="API に割引を適用する")])}


def said(*args, **options):
    done = sadd(*args, **options)
    assert english_in(re.sub("「.*?」", "", done.stdout + done.stderr)) == []
    return done.stdout + done.stderr


def test_status_runs_and_stop(repo):
    play(TWO, TASK, until="step-2/judge")
    status = said("status")
    assert "**実行中**" in status and "判定 ステップ 2/2: API に割引を適用する" in status and "○ 統合チェック" in status
    assert "**未完了**" in said("runs")
    assert "を停止しました" in said("stop") and "**停止**" in said("status")
    assert "削除対象の実行は 0 件です" in said("prune", "--dry-run")


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["status", "--run", "{nope}"], "実行「{nope}」はありません"),
        (["undo", "--step", "9"], "ステップ 9 を開始していません"),
        (["undo", "--redo"], "やり直すものがありません"),
        (["submit", "%(x)s{0}"], "チケット「%(x)s{0}」はありません"),
        (["resume", "--answer", "はい"], "回答待ちの質問はありません"),
        (["resume", "--budget", "たくさん"], "「たくさん」は使えません"),
        (["resume", "--model", "sonet"], "sonnet の誤りではありませんか"),
        (["versions", "none.py"], "版がありません"),
        (["apply"], "`--worktree` を使った実行はありません"),
        (["commit"], "が進行中です"),
    ],
)
def test_errors_about_a_run(repo, args, expected):
    play(TWO, TASK, until="step-2/judge")
    assert expected in said(*args)


def test_errors_in_starting_a_japanese_task(repo):
    assert "--strict の誤りではありませんか" in said("start", "do-in-steps", typed=f"--strikt {TASK}")
    assert "計画がありません" in said("start", "do-in-steps", typed=f"--plan none.md {TASK}")
    play(TWO, "Add a discount code", until="step-1")
    with pytest.raises(SaddError, match="同時に進められる実行は 1 つだけ"):
        lifecycle.start("pir2", TASK)


def test_undo_names_what_it_does_and_what_it_refuses(repo):
    work = Act(replies.handoff(["cart.py", "new.py"]), shell=["echo 'A = 1' > cart.py; touch new.py"])
    play({**ONE, "implementer": work}, TASK)
    (repo / "cart.py").write_text("A = 2\n")
    asking = said("undo")
    assert "削除: `new.py`" in asking and "後から編集されています" in asking and "`--yes` を付けて" in asking
    assert "件のファイルを変更しました" in said("undo", "--yes")
    assert "取り消し済み" in said("status") and "取り消されています" in said("resume")
    assert "| 実行前 |" in said("versions", "cart.py")
    assert sadd_json("versions", "cart.py")["versions"][0]["from"] == "before the run"


def test_commit(repo):
    steps(step("a.py", "touch a.py"), typed=TASK, script=ONE)
    assert "`--yes` を付けてください" in said("commit")
    assert "1 件のコミットを作成しました" in said("commit", "--yes")
    assert "1 件のコミットは残り" in sadd("undo").stdout


def test_apply(repo):
    steps(step("a.py", "touch a.py"), typed=f"--worktree --check true {TASK}")
    assert "新規作成: `a.py`" in said("apply")
    assert "合格" in said("apply", "--yes") and "反映済み" in said("apply")


def test_a_model_hears_in_english_what_the_user_reads_in_japanese(repo):
    run = play({"step-planner": [" ", replies.plan(1)]}, TASK, until="plan")
    run.submit(run.actions[0]["ticket"], run.perform(run.actions[0]))
    assert "応答が空です" in said("status")
    (again,) = run.actions
    assert again["errors"] == ["The reply is empty. Your final message is the report."]
    assert again["errors"][0] in again["prompt"] and "応答が空です" not in again["prompt"]


def test_the_gate_for_an_invalid_reply(repo):
    question = play({"step-planner": " "}, TASK).question["question"]
    assert "応答が空です" in question and english_in(question) == []


def test_why_a_run_is_unverified(repo):
    play(ONE, TASK)
    seen = sadd_json("status")
    assert (seen["status"], seen["unverified"]) == ("passed", ["実行できるチェックがない"])
    assert "合格（未検証）" in sadd("status").stdout


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_a_run_replays_alike_in_any_language(repo, workflow):
    run = play({"judge:1": [replies.failing()]}, f"--check true {TASK}", workflow, until="plan")
    while run.actions:
        with messages.speaking(messages.ENGLISH):
            requests = [it.name for it in run.session.peek().requests]
        assert requests == [it.name for it in run.state.requests]
        run.submit(run.actions[0]["ticket"], run.perform(run.actions[0]))
    ledger = run.state.run.ledger
    assert run.status == "passed" and all(it.subject.isascii() for it in (*ledger.checks, *ledger.judgements))


def test_the_live_list_has_a_column_of_details(repo):
    drawn = Board().drawn(pir2({}, TASK * 5, until="test/tester").state)
    assert [row.label.strip() for row in drawn["rows"]] == ["探索", "計画", "実装", "レビュー", "テスト", "振り返り"]
    assert {cell_len(row.label) for row in drawn["rows"]} == {8}
    assert "✓ セキュリティ" in drawn["rows"][3].detail and "一時停止" in drawn["facts"]
    assert cell_len(drawn["title"]) <= len("/pir2 ") + 50


def test_a_narrow_table_lines_up_and_loses_nothing():
    screen = io.StringIO()
    table = f"| タスク | 結果 |\n|---|---|\n| {TASK * 3} | PASS |\n| Add it | FAIL |"
    rich.console.Console(file=screen, width=40).print(TerminalMarkdown(table))
    rows = screen.getvalue().splitlines()
    assert len({cell_len(row[: found.start()]) for row in rows if (found := re.search("結果|PASS|FAIL", row))}) == 1
    assert TASK * 3 in re.sub(r"\s|PASS", "", screen.getvalue())


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("割引コード", 10, "割引コード"),
        ("割引コード", 9, "割引コー…"),
        ("割引コード", 8, "割引コ…"),
        ("ｶｰﾄ cart", 6, "ｶｰﾄ c…"),
        ("か\u3099き\u3099く\u3099", 5, "か\u3099き\u3099…"),
        ("discount", 5, "disc…"),
    ],
)
def test_text_is_cut_by_its_width(text, columns, expected):
    assert fit(text, columns) == expected and width(expected) == cell_len(expected) <= columns


def test_figures_and_stored_values():
    with messages.speaking("ja"):
        assert (duration(75), codes([]), codes("abc", 1)) == ("1 分 15 秒", "なし", "`a` ほか 2 件")
        assert (term("Step 12"), term("Review: security")) == ("ステップ 12", "レビュー: セキュリティ")
        assert term("Review: {mine}") == "レビュー: {mine}" and term("Cancel") == "Cancel"
