import random
from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages

import msgspec
import pytest

from playing import FIXTURES
from sadd import roles, workflows
from sadd.replies.describe import describe
from sadd.replies.nothing import is_nothing
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, Implementation, Refactoring, Review
from sadd.replies.shapes import InvalidReplyError
from stage import replies

MODULES = [import_module(found.name) for found in walk_packages(workflows.__path__, "sadd.workflows.")]
ROLES = list(dict.fromkeys(it for module in MODULES for it in vars(module).values() if isinstance(it, roles.Role)))


@pytest.mark.parametrize(
    "findings",
    [
        "### Findings\n- [High] `a.py:2` — wrong",
        "## 問題一覧\n* 【High】 `a.py:2` 誤り",
        "**Findings:**\n1. **High**: `a.py:2` is wrong",
        "### Findings\n#### High\n- `a.py:2` is wrong\n#### Low\nnone",
        "### Findings\n#### [High] A wrong total\n- Where: `a.py:2`\n- Fix: divide",
        "### Findings\n| # | Severity | Where |\n|---|---|---|\n| 1 | High | `a.py:2` |",
        "### Findings (1)\n[high] a.py:2 is wrong",
        "### Findings\n- `a.py:2` is wrong (severity: high)",
        "### Findings\n- Critical: none\n- High: `a.py:2` is wrong",
    ],
)
def test_a_high_finding_fails_a_review_that_says_pass(findings):
    review = parse(f"**VERDICT:** PASS\n\n{findings}", Review)
    assert [(found.severity, found.file) for found in review.findings] == [("High", "a.py")]
    assert not review.passed


@pytest.mark.parametrize(
    "text",
    [
        "VERDICT: PASS\n### Findings\nNo issues found.",
        "## Verdict: ✅ PASS\n### Findings\n- なし",
        "```markdown\nVERDICT: PASS\n\n### Findings\nnone\n```",
        "VERDICT: PASS\n### Findings\nnone\n### Checked\n```\n### Findings\n- [Low] x\n```",
        "VERDICT: PASS\n### Findings\n- [Low] `a.py:1` — high use is unlikely\n### Outside the remit\n- [High] x",
    ],
)
def test_passing_reviews(text):
    assert parse(text, Review).passed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("VERDICT: PASS", "Findings"),
        ("### Findings\nnone", "VERDICT"),
        ("VERDICT: maybe\n### Findings\nnone", "PASS or FAIL"),
        ("VERDICT: PASS\n### Findings\n- `a.py` loses data", "Start this finding"),
        ("VERDICT: PASS\n### Findings\n", "empty"),
    ],
)
def test_an_incomplete_review_is_never_a_pass(text, cause):
    with pytest.raises(InvalidReplyError, match=cause):
        parse(text, Review)


def test_two_verdicts_that_disagree_fail():
    assert not parse("VERDICT: PASS\n### Findings\nnone\n\nVERDICT: FAIL", Review).passed


@pytest.mark.parametrize("text", ["none", "None.", "_None_", "- N/A", "(none)", "なし。", "None — all steps are done."])
def test_nothing(text):
    assert is_nothing(text)


@pytest.mark.parametrize(
    "text", ["None of the callers work", "None. However, it leaks.", "none.py", "None.\n- It leaks"]
)
def test_something(text):
    assert not is_nothing(text)


@pytest.mark.parametrize(
    "text",
    [
        "- Tests to write: `test_a`\n- Static checks: `ruff check`\n- Test commands: `pytest a.py`, `pytest b.py`",
        "- **Test commands:**\n  - `pytest a.py` (covers `rate`)\n  - `pytest b.py`\n- Static checks: `ruff`",
        "#### Test commands\n```sh\n# both\n$ pytest a.py\npytest b.py\n```",
    ],
)
def test_only_test_commands_are_taken_from_verification(text):
    plan = replies.blueprint().replace("- Test commands: none", text)
    assert parse(plan, Blueprint).commands == ["pytest a.py", "pytest b.py"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("none", []),
        ("- **a**: renamed\n- b: OFF\n- `f1` — logic", ["a", "f1"]),
        ("| Flag | State |\n|---|---|\n| c | ON |\n| d | OFF |", ["c"]),
        ("- (e) ON: seven handlers\n- A small change otherwise", ["e"]),
    ],
)
def test_risk_flags(text, flags):
    assert list(parse(replies.blueprint(flags=text), Blueprint).flags) == flags


@pytest.mark.parametrize(
    "text",
    [
        "Why.\n(A) A table\n(B) A service\nRecommendation: B",
        "- **(A)** A table\n- **(B)** A service (recommended)",
        "A. A table\nB. A service\n\n推奨: (B)",
        "(A) A table (not recommended)\n(B) A service\n**Recommended:** option B, since it scales.",
    ],
)
def test_a_decision(text):
    choice = parse(replies.blueprint(f"### USER_DECISION_REQUIRED\n{text}"), Blueprint).choice
    assert (list(choice.options), choice.recommended) == (["A", "B"], "B")


def test_japanese_headings():
    text = "### 変更ファイル一覧\n- `a.py` — 追加\n\n### 注意点・未解決事項\nなし\n\nCompleted steps: 1, 3-4"
    report = parse(text, Implementation)
    assert ([claim.text for claim in report.claims], report.unresolved) == (["a.py"], "")
    assert report.completed == ["1", "3", "4"]
    assert len(parse("PROPOSALS: 1件\n### 提案一覧\n- [M] まとめる", Refactoring).proposals) == 1


def test_the_count_of_proposals_is_not_their_heading():
    assert parse("PROPOSALS: 0", Refactoring).proposals == []


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.brief)
def test_mangled_text_is_read_or_refused_but_never_crashes(role):
    chance = random.Random(role.brief)
    samples = [path.read_text() for path in sorted(FIXTURES.glob("minimal/*/*.md"))]
    own = describe(role.reply).strip("`")
    noise = [*"`*#-:|[]{}\"'\n\t \x00\u2028", "```", "\n### ", "\n- ", "なし", "9" * 5000, "\n  - "]

    for _ in range(120):
        text = list(chance.choice([own, f"```{own}```", chance.choice(samples)]))
        for _ in range(chance.randrange(6)):
            at = chance.randrange(len(text))
            text[at : at + chance.choice([0, 1, 30])] = [chance.choice(noise)]
        with suppress(InvalidReplyError):
            value = parse("".join(text), role.reply)
            # What is accepted must survive the journal.
            assert msgspec.json.decode(msgspec.json.encode(value), type=role.reply) == value


@pytest.mark.parametrize("said", ["NOT PASS", "INCONCLUSIVE (could not confirm PASS)", "passable"])
def test_pass_counts_only_as_the_leading_word(said):
    with pytest.raises(InvalidReplyError, match="PASS or FAIL"):
        parse(replies.review(verdict=said), Review)


@pytest.mark.parametrize(
    "finding",
    ["[High] `None` (the default) crashes", "[Critical] Null: it crashes", "It treats (low) stock wrongly [High]"],
)
def test_a_finding_is_not_lost_to_its_wording(finding):
    assert not parse(replies.review(finding, verdict="PASS"), Review).passed


@pytest.mark.parametrize("said", ["None. Step 2 was skipped.", "No changes: step 2 needs a key.", "None. Ask the DBA."])
def test_a_remark_after_none_is_an_unresolved_item(said):
    assert parse(replies.implementation(["a.py"], said), Implementation).unresolved == said


def test_a_report_cut_off_at_its_last_heading_is_invalid_and_an_unfinished_step_is_not_completed():
    with pytest.raises(InvalidReplyError, match="cut off"):
        parse(replies.implementation(["a.py"], ""), Implementation)
    assert parse(replies.implementation(["a.py"], completed="- 1\n- 2: NOT done"), Implementation).completed == ["1"]
