"""What a Japanese run says, word for word."""

from playing import pir2, play, sadd
from sadd.text import closed_up
from stage import replies
from stage.cast import Act

TASK = "割引を追加して"


def implemented(what, content, more=""):
    return Act(f"### Changed files\n- `step1.py` — {what}\n\n{more}### Unresolved items\nなし", {"step1.py": content})


def test_the_summary_says_what_changed_and_why_a_proposal_was_left(repo):
    proposals = "PROPOSALS: 3件\n### 提案一覧\n" + "".join(f"{n}. [L] `step1.py:1` — 名前を変える\n" for n in "123")
    skipped = "### Skipped proposals\n- 提案3は、公開APIが変わるため見送りました。\n\n"
    work = [implemented("表を追加", "X = 1\n"), implemented("関数に分割", "X = 2\n", skipped)]
    summary = pir2({"implementer": work, "refactor-advisor": proposals}, TASK).answer("1と3だけ適用して").summary
    assert "表を追加 / 関数に分割" in summary and ": 公開APIが変わるため" in summary
    assert "正確性、" in summary and "。 " not in summary


def test_a_failed_test_is_still_open_in_the_pull_request(repo):
    assert pir2({"tester": "VERDICT: FAIL\n\n### Results\n- 順序が変わった。"}, TASK).status == "failed"
    assert "最後のテストは不合格です: 順序が変わった。" in sadd("report", "--pr").stdout


def test_next_steps_follows_its_file_or_else_the_latest_run(repo):
    play({"step-planner": replies.plan(1)}, TASK)
    assert "まだありません" in sadd("next-steps", "show").stderr
    sadd("next-steps", "create", "--language", "ja")
    refused = sadd("next-steps", "tick", "99").stderr
    assert "99" in refused and "matches" not in refused


def test_only_prose_loses_the_space_between_sentences():
    assert (
        closed_up("甲。 乙。 `丙。 丁` | 戊。 |\n```\n己。 庚\n```") == "甲。乙。`丙。 丁` | 戊。 |\n```\n己。 庚\n```"
    )
