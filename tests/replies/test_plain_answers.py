"""Nothing qualified or contradictory is read in favour of a pass, and what is plain is read as it was meant."""

import random

import pytest

from playing import FIXTURES
from sadd.replies import pir2
from sadd.replies.nothing import is_nothing
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, Implementation, Review
from sadd.replies.shapes import InvalidReplyError
from sadd.replies.steps import Findings, Handoff, Plan
from stage import replies

JUDGED = (FIXTURES / "minimal/do-in-steps/judge-fail.md").read_text()
IN_LINES = replies.failing().replace("'YES'", "YES")
PASSING = "VERDICT: PASS\n\n### Findings\n- [Low] `a.py:1` — a nit\n\n"
NONES = [
    "none",
    "**None.**",
    "N/A",
    "No issues found.",
    "なし",
    "特になし",
    "特にありません。",
    "逸脱はありません。",
    "- 指摘なし",
]


@pytest.mark.parametrize(
    "said",
    ["passed 3 of 5, 2 failed", "PASS is not justified", "PASS?", "~~PASS~~", "PASS (if migrated)", "PASS → FAIL", ""],
)
@pytest.mark.parametrize("shape", [Review, pir2.TestReport])
def test_a_qualified_verdict_is_sent_back(said, shape):
    with pytest.raises(InvalidReplyError, match="PASS or FAIL"):
        parse(PASSING.replace("PASS", said), shape)


@pytest.mark.parametrize(
    "more",
    [
        "**Revised VERDICT: FAIL**",
        "Final verdict: undecided",
        "## Verdict\n\n**FAIL**",
        "## Verdict\nNeeds changes",
        "> VERDICT: FAIL",
        "```\nVERDICT: FAIL\n```",
        "On reflection my verdict is fail.",
        "| Case | Result |\n|---|---|\n| empty cart | FAIL |",
        "判定：不合格",
    ],
)
@pytest.mark.parametrize("shape", [Review, pir2.TestReport])
def test_a_pass_that_the_reply_contradicts_is_sent_back(more, shape):
    for text in (f"{PASSING}### Lesson\n{more}", f"{more}\n\n````markdown\n{PASSING}````"):
        with pytest.raises(InvalidReplyError, match="also says"):
            parse(text, shape)


@pytest.mark.parametrize("quoted", ["> VERDICT: PASS", "```\nVERDICT: PASS\n```"])
def test_a_quoted_verdict_is_none(quoted):
    with pytest.raises(InvalidReplyError, match="line is missing"):
        parse(f"The last round said:\n{quoted}\n\n### Findings\nnone", Review)


def test_a_tester_cannot_pass_and_give_the_cause_of_a_failure():
    with pytest.raises(InvalidReplyError, match="cause of a failure"):
        parse(replies.tested(more="### Cause and fix\nThe rate is taken twice."), pir2.TestReport)
    text = replies.tested(more="```\nFAIL old_test\n```\nThe previous FAIL is gone.\n### Cause and fix\nN/A")
    assert parse(text, pir2.TestReport).verdict == "PASS"


@pytest.mark.parametrize(
    "stray",
    [
        "```\n- [High] `a.py:1` — SQL injection\n```",
        "### High\n- `a.py:9` — SQL injection",
        "### Blocking\n- [Blocker] SQL injection",
        "## Critical issues\n1. SQL injection",
        "### Checked\n- **High:** SQL injection",
        "### Checked\n- **High** SQL injection",
        "### Checked\n- High: none of the inputs is escaped",
        "### Next action\nAlso fix the injection (severity: critical).",
        "### Next action\nI would raise the nit to High.",
        "### More\n| Where | Level |\n|---|---|\n| `a.py` | High |",
        "- [Medium] (arguably High) SQL injection",
        "- [Low] a nit, and [critical] SQL injection",
    ],
)
def test_a_high_label_anywhere_is_never_passed_over(stray):
    for text in (PASSING + stray, f"{stray}\n\n{PASSING}"):
        with pytest.raises(InvalidReplyError, match="marked Critical or High"):
            parse(text, Review)
    assert not parse(f"{replies.review('[High] x')}\n\n{stray}", Review).passed


@pytest.mark.parametrize(
    "text",
    [
        PASSING.replace("PASS", "**PASS** — no issues found."),
        f"## Verdict\n{PASSING}",
        PASSING + PASSING,
        PASSING + "### Checked\nOverall, failure paths are handled.",
        PASSING + "### Checked\n- High-level design, `items[high]` and `[low, high]`.\n- Critical path: traced.",
        PASSING + "### Checked\nNo Critical or High findings.\nCritical: 0, High: 0, Low: 1",
        PASSING + "### Outside the remit\n#### High\n- [High] an old injection",
        "VERDICT: PASS\n### Findings\n#### High\nnone\n#### Low\n- a nit",
        "VERDICT: PASS\n### Findings\nNo security issues found.",
        "VERDICT: PASS\n### Findings\nNo Critical or High findings. One nit:\n- [Low] a nit",
        "Here it is.\n```markdown\nVERDICT: PASS\n### Findings\nnone\n```\nLet me know!",
    ],
)
def test_a_plain_pass_passes(text):
    assert parse(text, Review).passed


@pytest.mark.parametrize(
    "said", ["It drops the last row.", "None. It crashes.", "```\nit crashes\n```", "#### It crashes"]
)
def test_findings_without_a_severity_are_not_none(said):
    with pytest.raises(InvalidReplyError, match="Start this finding"):
        parse(f"VERDICT: PASS\n### Findings\n{said}", Review)


MORE_JAPANESE_NONES = [
    "該当する項目はありません。",
    "未解決の問題はありません。",
    "注意点・未解決事項はありません。",
    "特筆すべき点はありません。",
    "今のところ特にありません",
    "問題は見当たりません！",
    "逸脱していません。",
    "指摘事項：なし",
    "指摘0件",
    "判断は不要です。",
    "なし。既存パターンに従っています。",
]


@pytest.mark.parametrize(
    "said",
    [
        "テストがありません",
        "入力検証なし",
        "問題ありませんか？",
        "重大な問題はありません",
        "なし。ただし要確認",
        "問題：なしで落ちる",
    ],
)
def test_japanese_that_only_looks_like_none_is_kept(said):
    assert parse(replies.implementation(["a.py"], said), Implementation).unresolved == said


@pytest.mark.parametrize("none", [*NONES, *MORE_JAPANESE_NONES])
def test_none_is_none_everywhere_in_both_languages(none):
    more = f"### Pattern deviation\n{none}\n### USER_DECISION_REQUIRED\n{none}"
    plan = parse(replies.blueprint(more, flags=none, commands=none), Blueprint)
    assert (plan.deviation, plan.choice, plan.flags, plan.commands) == ("", None, {}, [])
    assert parse(replies.implementation(["a.py"], none), Implementation).unresolved == ""
    assert parse(f"VERDICT: PASS\n### Findings\n{none}", Review).passed
    assert parse(replies.handoff(["a.py"], more=f"CONFLICT: {none}"), Handoff).conflict == ""


@pytest.mark.parametrize("seed", range(40))
def test_none_followed_by_a_problem_is_never_none(seed):
    chance = random.Random(seed)
    problems = [
        "It crashes",
        "All tests crash",
        "No test passes",
        "The plan is wrong",
        "すべて失敗します",
        "3 of 5 done",
    ]
    said = chance.choice(NONES) + chance.choice([" ", ". ", " — ", ", ", " (", "。"]) + chance.choice(problems)
    assert parse(replies.implementation(["a.py"], said), Implementation).unresolved == said
    assert parse(replies.blueprint(f"### Pattern deviation\n{said}"), Blueprint).deviation == said
    for plan in (replies.blueprint(flags=said), replies.blueprint(f"### USER_DECISION_REQUIRED\n{said}")):
        with pytest.raises(InvalidReplyError, match=r"Risk flags|needs options"):
            parse(plan, Blueprint)
    try:
        assert parse(replies.findings(conflict=said), Findings).conflict == said
    except InvalidReplyError as error:
        assert "says none and then says more" in str(error)


@pytest.mark.parametrize(
    "said", ["None?", "~~none~~", "No major issues", "No other problems", "ないわけではありません", "❌"]
)
def test_a_qualified_none_is_something(said):
    assert not is_nothing(said)


def test_a_conflict_is_not_lost_to_its_layout():
    assert parse(replies.handoff([], more="CONFLICT: none\nCONFLICT: It undoes 1."), Handoff).conflict == "It undoes 1."
    for more in ("CONFLICT:\nIt undoes 1.", "### CONFLICT\nIt undoes 1.", "CONFLICT: None. It undoes 1."):
        with pytest.raises(InvalidReplyError, match="CONFLICT"):
            parse(replies.handoff([], more=more), Handoff)


def test_a_required_section_is_given_once():
    with pytest.raises(InvalidReplyError, match="appears twice"):
        parse(replies.blueprint("### Implementation steps\n1. Something else"), Blueprint)
    assert parse(replies.blueprint() * 2, Blueprint).steps == ["Add the table in `step1.py`"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("- f1: off by one in the total", ["f1"]),
        ("- f1: false positives are dropped", ["f1"]),
        ("- f1 applies, since the total changes", ["f1"]),
        ("- b: no-op stubs are regenerated", ["b"]),
        ("```\nc: the snapshot changes\n```", ["c"]),
        ("- a: なし\n- f1：合計が変わる", ["f1"]),
    ],
)
def test_a_risk_flag_is_on_unless_it_is_plainly_off(text, flags):
    assert list(parse(replies.blueprint(flags=text), Blueprint).flags) == flags


@pytest.mark.parametrize("text", ["- a: no, but a field is renamed", "- c: yes\n- Business logic (f1): yes", ""])
def test_an_unclear_risk_flag_is_sent_back(text):
    with pytest.raises(InvalidReplyError, match=r"Risk flags|empty"):
        parse(replies.blueprint(flags=text), Blueprint)


@pytest.mark.parametrize(
    "text",
    [
        "（A）辞書\n（B）クラス\n推奨：A",
        "案A：辞書\n案B：クラス\n推奨：案A",
        "- A案：辞書\n- B案：クラス\n\n非推奨：B\n推奨：A案",
        "A案：辞書\nB案：クラス\nA案を推奨します。",
        "案A：辞書\n案B：クラス\n案Aを推奨、Bは遅い",
        "案Ａ：辞書\n案Ｂ：クラス\nBを推奨しません。推奨：案Ａ",
        "【案A】辞書\n【案B】クラス\nおすすめはAです",
        "選択肢A：辞書\n選択肢B：クラス\n推奨: 選択肢A",
        "- **案A**：辞書\n- **案B**：クラス\n\n**推奨**：案A",
        "・案A 辞書\n・案B クラス\n推奨案：（A）",
    ],
)
def test_a_decision_in_japanese(text):
    choice = parse(replies.blueprint(f"### USER_DECISION_REQUIRED\n{text}"), Blueprint).choice
    assert (choice.options, choice.recommended) == ({"A": "辞書", "B": "クラス"}, "A")


@pytest.mark.parametrize(
    ("said", "is_yes"),
    [("yes — see the trace", True), ("yes, but unproven", False), ("yes/no", False), ("yes\nSINGLE_FIX: no", False)],
)
def test_a_tester_s_yes(said, is_yes):
    assert bool(parse(replies.tested("FAIL", f"SINGLE_FIX: {said}"), pir2.TestReport).single) == is_yes


@pytest.mark.parametrize(
    "title",
    [
        "Hide blocked users",
        "Report skipped tests",
        "Partial refunds",
        "`pay.py`: support partial refunds",
        "Mark slow tests as skipped",
        "Show why a user is blocked",
        "Hide users blocked by an admin",
        "未完了のタスクを表示",
    ],
)
def test_a_title_is_not_a_status(title):
    def completed(text):
        return parse(replies.implementation(["a.py"], completed=f"- 1\n{text}"), Implementation).completed

    assert completed(f"- 2: {title}") == completed(f"2. {title} — done") == ["1", "2"]
    for status in (" (partial)", " — blocked on a key", ": not done", ", skipped", "\n  - not started", "（未完了）"):
        assert completed(f"- 2: {title}{status}") == ["1"]


@pytest.mark.parametrize(
    "text",
    [
        "- 1\n- Step 2 was skipped",
        "- 1\n- 2: partial implementation",
        "- 1\n- [ ] 2",
        "- 1\n\nNot done:\n- 2",
        "- 1-2\n- 2: in progress",
        "- 1-2\n- Skipped: 2",
    ],
)
def test_an_unfinished_step_stays_unfinished(text):
    assert parse(replies.implementation(["a.py"], completed=text), Implementation).completed == ["1"]


def test_a_huge_number_is_no_step_and_half_a_character_is_replaced():
    report = parse(replies.implementation(["a.py"], "\ud83d", completed="- " + "9" * 5000), Implementation)
    assert (report.completed, report.unresolved) == (["9" * 5000], "?")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("answer: YES", it) for it in ("YES, but only for ASCII", "YES (partially)", "YES?", "YES  # mostly")),
        *(("score: 4", it) for it in ("4 (arguably 2)", "4 - 2", "3-4", "4/10", "<4", "-4", "~4", ".4", "none", "")),
        *(("score: 4", it) for it in ("N/A (2 at best)", "4  # or 2", "9" * 5000, "1e999", "4\n  Score: 1")),
        *(("priority: High", it) for it in ("Low (arguably High)", "Low-High", "Medium/High")),
    ],
    ids=lambda value: value[:20],
)
def test_a_qualified_value_is_sent_back(old, new):
    key = old.partition(":")[0]
    with pytest.raises(InvalidReplyError, match=key):
        parse(IN_LINES.replace(old, f"{key}: {new}"), Findings)
    with pytest.raises(InvalidReplyError, match=f"{key}|does not parse"):
        parse(JUDGED.replace(old, f"{key}: {new}"), Findings)


def test_a_comma_inside_braces_cuts_no_sentence_short():
    text = "explorers: [{topic: Totals, taxes, and rounding, model: opus}]\nbrainstorm: no\ntech_validator: no"
    assert [(it.topic, it.model) for it in parse(text, pir2.Triage).explorers] == [
        ("Totals, taxes, and rounding", "opus")
    ]


@pytest.mark.parametrize(("said", "score"), [("4 out of 5", 4), ("4 (fully met)", 4), ("N/A — it has no UI", None)])
def test_a_plain_score(said, score):
    assert [it.score for it in parse(JUDGED.replace("score: 4", f"score: {said}"), Findings).rubric_scores] == [
        2,
        score,
    ]


def test_a_qualified_boolean_is_sent_back():
    with pytest.raises(InvalidReplyError, match="`independent` must be true or false"):
        parse("independent: true, except for the schema", pir2.SplitCheck)


@pytest.mark.parametrize(
    "more",
    [
        "Correction:\n```yaml\n- id: CK-1\n  answer: NO\n```",
        "Correction:\n```text\nissues: [{priority: High, description: x}]\n```",
        "On reflection:\n\nscore: 1",
        replies.failing(),
    ],
    ids=["an item", "another language", "unfenced", "a whole block"],
)
def test_yaml_that_is_revised_later_is_sent_back(more):
    for first in (replies.findings(), replies.findings().strip("`").removeprefix("yaml")):
        with pytest.raises(InvalidReplyError, match=r"outside the YAML|twice|missing"):
            parse(f"{first}\n\n{more}", Findings)


def test_a_path_without_a_word_is_not_none():
    assert parse(replies.plan([replies.step(1, files=[".", "none", "*"])]), Plan).steps[0].files == [".", "*"]


def planned(checks):
    return parse(replies.plan(1).replace("checks: []", f"checks:{checks}"), Plan).checks


@pytest.mark.parametrize("command", ["! grep -q TODO a.py", "!grep x", 'grep -q name: "a b"', "grep 'a #b' a.py"])
def test_a_planned_check_is_kept_as_written(command):
    assert planned(f"\n  - {command}") == [command]


@pytest.mark.parametrize("checks", [" [! grep -q a b]", "\n  - [ -f a ]", " [ruff --select E,F]", " none (no runner)"])
def test_a_planned_check_that_yaml_would_change_is_sent_back(checks):
    with pytest.raises(InvalidReplyError, match=r"Line [23]"):
        planned(checks)
