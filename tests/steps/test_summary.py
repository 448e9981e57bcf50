"""What the implementer's reply gives to the summary and to later steps."""

import pytest

from playing import play
from sadd.replies.parse import parse
from sadd.replies.steps import Handoff
from stage import replies
from stage.cast import Act


def listing(files):
    return f"### Files Modified\n{files}\n\n### Key Changes Summary\n- `b.py` holds the codes.\n"


@pytest.mark.parametrize(
    ("files", "what"),
    [
        ("- `a.py` (modified) — adds `rate(code)`", "adds `rate(code)`"),
        ("- **`a.py`**: added a table", "added a table"),
        ("- Modified: a.py - rounds down", "rounds down"),
        ("- `a.py` (new, holds the table)", "holds the table"),
        ("- `a.py`（新規）：割引率の表を追加", "割引率の表を追加"),
        ("- `a.py`\n  - rounds down\n  - logs it", "rounds down; logs it"),
        ("| File | Status | Change |\n|---|---|---|\n| `a.py` | modified | rounds down |", "rounds down"),
        ("- `a.py` (modified)", ""),
        ("- `a.py` — edited", ""),
    ],
)
def test_a_claim_keeps_what_changed(files, what):
    assert [(claim.text, claim.what) for claim in parse(listing(files), Handoff).claims] == [("a.py", what)]


def test_files_modified_says_what_changed_in_each(repo):
    first = Act(listing("- `./a.py` (new) — the rate table\n- `b.py` (new)"), {"a.py": "1", "b.py": "1"})
    second = Act(listing("- `a.py` (modified) — rounds down"), {"a.py": "2"})
    summary = play({"step-planner": replies.plan(2), "implementer": [first, second]}).summary
    assert "in step 1, 2 — the rate table / rounds down" in summary and "in step 1 — `b.py` holds the codes." in summary


@pytest.mark.parametrize(
    ("said", "readiness"),
    [
        ("READINESS: HIGH", "HIGH"),
        ("- **Readiness:** low — no tests", "LOW — no tests"),
        ("READINESS: 中（テスト不足）", "MEDIUM（テスト不足）"),
        ("READINESS: n/a", ""),
    ],
)
def test_the_self_critique_and_the_readiness_have_their_places(said, readiness):
    handoff = parse(replies.handoff(["a.py"], more=f"### Self-Critique\nIt fits `cart.py`.\n{said}"), Handoff)
    assert (handoff.critique, handoff.readiness, len(handoff.changes)) == ("It fits `cart.py`.", readiness, 1)


def test_a_readiness_below_high_reaches_the_next_step_and_the_summary(repo):
    unsure = Act(replies.handoff(["a.py"], more="READINESS: LOW — the codes are stubs"), {"a.py": "1"})
    run = play({"step-planner": replies.plan(2), "implementer": [unsure]})
    first, second = run.cast.prompts("implementer")
    assert "### Self-Critique" in first and "READINESS: <" in first
    assert "Readiness: LOW — the codes are stubs" in second and "LOW — the codes are stubs" in run.summary
