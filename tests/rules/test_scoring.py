import itertools
from collections import Counter
from fractions import Fraction

import msgspec
import pytest

from sadd.replies.parse import parse
from sadd.replies.steps import Findings, Issue, PlannedStep, Rubric
from sadd.rules import scoring
from stage import replies


def score(rubric, findings):
    return scoring.score(parse(rubric, Rubric), parse(findings, Findings))


def test_two_pitfalls_and_a_medium_issue_fail_but_a_low_one_passes():
    value = score(replies.rubric(pitfalls=2), replies.findings((4, 5), pitfalls=("YES", "YES")))
    assert (value, scoring.shown(value)) == (Fraction("3.75"), "3.7")
    assert not scoring.passes(value, [Issue("Medium", "")])
    assert scoring.passes(value, [Issue("Low", "")])
    assert not scoring.passes(value, [], strict=True)


@pytest.mark.parametrize(("importance", "expected"), [("essential", 1), ("important", 2), ("optional", "4.25")])
def test_an_unmet_item_caps_the_score(importance, expected):
    findings = replies.findings().replace("'YES'", "'NO'")
    assert score(replies.rubric().replace("essential", importance), findings) == Fraction(expected)


def test_the_score_never_falls_below_one():
    assert score(replies.rubric(), replies.findings((1, 1), pitfalls=("YES",))) == 1


def test_a_dimension_that_does_not_apply_is_dropped():
    assert score(replies.rubric(), replies.findings(("N/A", 3))) == 3


def test_weights_that_floats_cannot_hold_still_give_exactly_four():
    rubric = replies.rubric().replace("0.75", "0.1").replace("0.25", "0.7")
    assert score(rubric, replies.findings((4, 4))) == 4


@pytest.mark.parametrize(
    ("value", "priority", "passes"),
    [
        ("4", "Medium", True),
        ("5", "High", False),
        ("3.99", "Medium", False),
        ("3", "Low", True),
        ("2.99", "Low", False),
    ],
)
def test_the_verdict_table(value, priority, passes):
    assert scoring.passes(Fraction(value), [Issue(priority, "")]) is passes


def model(**ratings):
    return scoring.implementer_model(msgspec.convert(replies.step(1, **ratings), PlannedStep))


def test_the_model_matrix():
    levels, scopes = ("low", "medium", "high"), ("small", "medium", "large")
    table = {(c, s, r): model(complexity=c, scope=s, risk=r) for c, s, r in itertools.product(levels, scopes, levels)}
    assert Counter(table.values()) == {"opus": 16, "sonnet": 8, "haiku": 3}
    assert table["medium", "large", "low"] == table["low", "large", "medium"] == "sonnet"
    assert table["medium", "large", "medium"] == "opus"


def test_flags_only_raise_the_tier():
    assert model(complexity="low", critical=True) == "opus"
    assert model(complexity="low", long_output=True) == "sonnet"
    assert model(complexity="high", long_output=True) == "opus"
