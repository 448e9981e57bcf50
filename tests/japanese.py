"""A cast that answers in Japanese, and a way to find the English in what a person then reads."""

import html
import re

from stage import replies, shop
from stage.cast import Act, Cast

TASK = "カートに割引コードを追加して"
# Names of products, models and formats, which a Japanese engineer leaves as they are, and two of PIR²'s own labels.
_NAMES = r"sadd|Claude Code|[Gg]it|Esc|haiku|sonnet|opus|stash|run:|関連 artifact|最新 plan"
_MARKUP = r"(?s:<style>.*?</style>|<pre.*?</pre>|<code>.*?</code>|<!--.*?-->|```.*?```)|`[^`]*`|<[^>]*>"
_NOT_PROSE = r"# prettier-ignore|\d{8}-\d{6}[\w-]*|[!-~]*(?:/|--|\.[a-z])[!-~]*|\b[0-9a-f]{7,}\b|sadd:[\w-]+|" + _NAMES


def english_in(text):
    """The lines with a word in lower case, other than code, paths, commands and names."""
    prose = re.sub(_NOT_PROSE, " ", html.unescape(re.sub(_MARKUP, " ", text)))
    return [line.strip() for line in prose.splitlines() if re.search(r"[A-Za-z][a-z]", line)]


def step(number, **changes):
    words = {"description": "割引の処理を書く。", "input": "カートの実装。", "output": "割引のモジュール。"}
    words |= {"name": f"割引その {number}", "verification": "読み込める。", "rationale": "既知のパターン。"}
    return replies.step(number, **words | changes)


def judgement(score, *issues):
    return replies.block(
        {
            "summary": "合計額を確認した。",
            "checklist_results": [{"id": "CK-1", "evidence": "2 行目。", "answer": "YES"}],
            "rubric_scores": [{"name": name, "evidence": "実行した。", "score": score} for name in ("正しさ", "適合")],
            "issues": [{"priority": "High", "description": issue} for issue in issues],
        }
    )


def blueprint(more=""):
    return (
        "### 概要\n割引表を追加する。\n\n### 実装ステップ\n1. `step1.py` に割引表を追加する\n\n"
        f"### リスクフラグ\n- f2: 合計額の計算が変わる。\n\n"
        f"### テスト・検証方法\n- テストコマンド: `{shop.TEST}`\n\n{more}"
    )


def work(scene, *, is_honest=True):
    path = f"step{scene.subject or 1}.py"
    said = f"### 変更ファイル一覧\n- `{path}` — 割引表を追加\n\n### Key Changes Summary\n- 割引率を返す。\n\n"
    said += "### Completed steps\n- 1\n\n### 注意点・未解決事項\n特にありません。"
    return Act(said, {path: f"VERSION = {scene.take}\n"} if is_honest else {})


def false_claim(scene):
    return work(scene, is_honest=False)


_USUAL = {
    "step-planner": replies.plan([step(1), step(2)], [shop.TEST]),
    "meta-judge": replies.block(
        {
            "checklist": [{"id": "CK-1", "question": "不明なコードを無視するか？", "importance": "essential"}],
            "rubric_dimensions": [
                {"name": name, "description": "観点。", "weight": 0.5} for name in ("正しさ", "適合")
            ],
        }
    ),
    "implementer": work,
    "judge": judgement(5),
    "integration": replies.block(
        {
            "summary": "通しで確認した。",
            "checklist_results": [{"id": f"INT-{n}", "evidence": "実行した。", "answer": "YES"} for n in (1, 2, 3)],
            "issues": [],
        }
    ),
    "triage": replies.triage(explorers=[{"topic": "カート", "model": "haiku"}]),
    "explorer": "### Relevant files\n- `cart.py` — 合計を計算する",
    "planner": blueprint(),
    "checker": replies.block({"conflicts": [], "defects": [], "independent": True, "narrow": "表だけ。", "wider": []}),
    "reviewer": "VERDICT: PASS\n\n### 問題一覧\n- 指摘なし",
    "tester": "VERDICT: PASS\n\n### Results\n- 1000 円が 900 円になった。",
    "walkthrough": "### Short\n割引コードを使える。\n\n### Full\n表が 1 つある。\n\n### Lesson\n金額は整数。",
    "retrospector": "### Summary\n大きな問題はなかった。",
}


class JapaneseCast(Cast):
    """The script's lines come first. After them, everyone does honest work and says so in Japanese."""

    def __init__(self, script=None):
        script = {key: it if isinstance(it, list) else [it] * 20 for key, it in (script or {}).items()}
        super().__init__(_USUAL | {key: it + [_USUAL.get(key.partition(":")[0])] * 20 for key, it in script.items()})
