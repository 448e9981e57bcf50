"""A whole Japanese run shows no English, on the screen or in the files that are for people."""

import re

import pytest

import japanese
from japanese import TASK, JapaneseCast, english_in, false_claim, judgement
from playing import Play, sadd, sadd_json
from sadd import project
from sadd.drivers.board import Board
from sadd.notes import handoff, next_steps
from sadd.runs import lifecycle
from stage import replies, shop
from stage.cast import Act

# A role's own reply is kept as it came, under the role's name. These are sadd's.
OWN_FILES = (
    "summary.md", "receipt.*", "user-decisions.md", "next-steps.md", "handoff.md", "steps.md", "verify-*.md",
    "destructive-change-check.md", "feedback-conflict.md",
)  # fmt: skip
REJECTS = "VERDICT: FAIL\n\n### 問題一覧\n- [High] `step1.py:1` 割引が二重にかかる"
PROPOSES = "PROPOSALS: 2件\n### 提案一覧\n1. [M] 関数に分ける\n2. [L] 名前を変える"


class Watched(Play):
    """Keeps all that was on the screen along the way."""

    def __init__(self, workflow, script=None, typed=TASK):
        super().__init__(lifecycle.start(workflow, typed), JapaneseCast(script), cost=0.01)
        self.screen = []
        self.go()

    def submit(self, ticket, result):
        super().submit(ticket, result)
        drawn = Board().drawn(self.state)
        self.screen += [drawn["title"], drawn["facts"], *(f"{row.label} {row.detail}" for row in drawn["rows"])]
        for action in self.actions:
            self.screen += [action.get("label", ""), action.get("question", ""), *action.get("options", ())]
        return self

    def command(self, *args):
        done = sadd(*args)
        self.screen.append(done.stdout + done.stderr)

    def english(self):
        for args in (["status"], ["report"], ["runs"], ["undo"]):
            self.command(*args)
        files = [path for name in OWN_FILES for path in self.session.folder.glob(name)]
        files += [*self.root.glob("docs/plans/*"), *self.root.glob(".specs/reports/*")]
        files += filter(lambda path: path.exists(), [project.handoff_path(self.root)])
        read = {"screen": "\n".join([*self.screen, self.notices, self.summary])}
        read |= {path.name: path.read_text() for path in files}
        return {name: sorted(set(lines)) for name, text in read.items() if (lines := english_in(text))}


def headings(text):
    return [title.partition(":")[0] for title in re.findall(r"(?m)^#+ (.+)", text)]


def test_english_is_found():
    assert english_in("ステップ 1: passed\n`a b` は src/cart.py の PASS\n<b>Cost</b>") == ["ステップ 1: passed", "Cost"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [("合計は 1 回だけ割り引くようにしてください", "passed"), ("中止する", "stopped")],
    ids=["guided", "aborted"],
)
def test_do_in_steps(repo, answer, status):
    failures = [judgement(2, "割引が二重にかかる。")] * 4
    run = Watched("do-in-steps", {"implementer:1": [false_claim], "judge:2": failures}, f"--confirm {TASK}")
    run.command("status")
    assert run.answer("進める").gate == "escalation"
    run.command("tell", "金額は整数で扱う")
    assert run.answer(answer).status == status
    assert run.english() == {}
    assert "PHANTOM_CLAIM" in run.notices and "ステップ 2 は不合格でした" in run.notices
    assert "エスカレーション" in run.file("user-decisions.md") and '<html lang="ja">' in run.file("receipt.html")


def test_do_in_steps_with_a_red_check_and_a_skipped_step(repo):
    breaks = Act(replies.handoff(["cart.py"], "合計を変えた。"), {"cart.py": "def total(lines):\n    return 0\n"})
    run = Watched("do-in-steps", {"step-planner": replies.plan([japanese.step(1)], [shop.TEST]), "implementer": breaks})
    assert run.gate == "escalation" and run.answer("ステップをスキップする").status == "failed"
    assert run.english() == {}


def test_pir2(repo):
    script = {
        "planner": [japanese.blueprint("### 既存パターン逸脱の事前申告\n既存の実装はすべて関数だが、クラスにする。")],
        "implementer": [false_claim],
        "reviewer:security": [REJECTS],
        "refactor-advisor": PROPOSES,
    }
    run = Watched("pir2", script).answer("承認する")
    run.command("stop")
    run.resume().go()
    assert run.answer("1").status == "passed"
    assert run.english() == {}
    own = [
        "PIR² 完了サマリー",
        "タスク",
        "実装記録",
        "変更ファイル",
        "レビュー結果",
        "決定論的完了検証",
        "リファクタ提案",
    ]
    own += ["テスト結果", "再探索ループ回数", "作業ディレクトリ", "振り返り"]
    assert [title for title in headings(run.summary) if title in own] == own
    (record,) = repo.glob("docs/plans/*")
    own = [f"{TASK} 実装記録", "目標", "実装計画", "設計詳細", "実装ログ"]
    assert [title for title in headings(record.read_text()) if title in own] == own
    assert not next_steps.read(run.session.folder).open and "中断後に再開しました" in run.file("next-steps.md")


def test_a_pir2_that_fails_and_its_resume(repo):
    run = Watched("pir2", {"tester": "VERDICT: FAIL\n\n### Results\n- 1000 円が 800 円になった。"})
    assert run.status == "failed" and run.english() == {}
    assert "失敗したテストを修正する" in handoff.read(project.handoff_path(repo)).open[0].text
    assert Watched("pir2", typed="resume").english() == {}


@pytest.mark.parametrize("workflow", ["brainstorm", "retro"])
def test_the_small_workflows(repo, workflow):
    shop.write(repo, {".sadd/config.yaml": "language: ja\n"})
    run = Watched(workflow, typed=TASK if workflow == "brainstorm" else "")
    if workflow == "brainstorm":
        run.answer("割引は辞書で持つ。")
    assert run.english() == {}


def test_a_saved_plan_is_read_back_with_the_user_s_edits(repo):
    steps = [japanese.step(1, critical=True, type="bug fix"), japanese.step(2)]
    run = Watched("do-in-steps", {"step-planner": replies.plan(steps, [shop.TEST])}, f"--plan-only {TASK}")
    assert run.status == "planned" and run.english() == {}
    (saved,) = repo.glob("docs/plans/*")
    text = (
        saved.read_text()
        .replace("複雑さ 中, 規模 小", "複雑さ高、規模：大", 1)
        .replace("- 依存先: 1", "- 依存先：なし")
    )
    saved.write_text(text.replace("## ステップ 2", "## 説明を書く\n\n使い方を書く。\n\n## ステップ 2"))
    job = Watched("do-in-steps", typed=f"--plan {saved}").state.job
    first, added, last = job.plan.steps
    assert (first.complexity, first.scope, first.risk, first.critical) == ("high", "large", "low", True)
    assert (first.type, first.files, first.description) == ("bug fix", ["step1.py"], "割引の処理を書く。")
    assert (added.name, last.depends_on, job.commands) == ("説明を書く", [], [shop.TEST])


def test_a_written_plan_for_pir2(repo):
    shop.write(
        repo, {"plan.md": "# 割引を追加する\n\n## チェック\n\n- なし\n\n## ステップ 1: 割引表\n\n`step1.py` を書く。\n"}
    )
    run = Watched("pir2", typed="--plan plan.md")
    assert run.status == "passed" and run.english() == {}


def test_the_user_s_words_stay_text(repo):
    words = "%(task)s {name} {{ 7 * 7 }} 100% <script>を表示して"
    run = Watched("pir2", typed=f"カートに {words}")
    assert "%(task)s {name} {{ 7 \\* 7 }} 100%" in run.summary
    assert "&lt;script&gt;" in run.file("receipt.html") and "<script>" not in run.file("receipt.html")


def test_json_and_briefs_stay_english(repo):
    run = Watched("do-in-steps", {"implementer:1": [false_claim]})
    receipt = sadd_json("report")
    assert (receipt["status"], receipt["measured"]["total"]["name"]) == ("passed", "Total")
    assert [it["subject"] for it in receipt["said"]] == ["Step 1", "Step 2", "Integration"]
    again = run.cast.prompts("implementer", "1")[1]
    assert "is claimed, but it is unchanged" in again and "Write prose in Japanese" in again


def test_next_steps_from_the_command_line(repo):
    sadd("next-steps", "create", "--language", "ja")
    assert "未完了 11 件" in sadd("next-steps", "tick", "5.7", "Step 6", "ステップ 7", "--skipped", "不要").stdout
    sadd("next-steps", "log", "再開")
    shown = sadd("next-steps", "show").stdout
    assert english_in(shown) == [] and headings(shown)[1:] == ["残ステップ", "中断・再開ログ"]
