"""Replies that a real model wrote from the agent files and briefs. Only the paths in them were shortened."""

import re

import msgspec
import pytest

from playing import FIXTURES
from sadd.replies import pir2, retro, steps
from sadd.replies.parse import parse
from sadd.rules import scoring

REAL = FIXTURES / "real"
SHAPES = {
    "step-planner": steps.Plan,
    "meta-judge": steps.Rubric,
    "step-implementer": steps.Handoff,
    "judge": steps.Findings,
    "integration": steps.IntegrationFindings,
    "triage": pir2.Triage,
    "explorer": pir2.Explored,
    "planner": pir2.Blueprint,
    "implementer": pir2.Implementation,
    "reviewer": pir2.Review,
    "refactor-advisor": pir2.Refactoring,
    "tester": pir2.TestReport,
    "walkthrough": pir2.Walkthrough,
    "retrospector": retro.Retrospective,
}


def read(name):
    return parse((REAL / name).read_text(), SHAPES[name.partition("/")[0]])


@pytest.mark.parametrize("name", sorted(str(path.relative_to(REAL)) for path in REAL.glob("*/*.md")))
def test_each_is_valid_and_says_something(name):
    reply, text = read(name), (REAL / name).read_text()
    assert any(msgspec.structs.astuple(reply))
    if verdict := re.search(r"^VERDICT: (\w+)", text, re.MULTILINE):
        assert reply.verdict == verdict[1]


def test_a_plan_with_code_blocks_and_markers():
    plan = read("planner/python-slugify-plan-planner-1.md")
    assert (len(plan.steps), list(plan.flags), plan.full_suite) == (7, ["c", "f1"], "python -m pytest -q")
    assert plan.commands == [
        "python -m pytest -q tests/test_max_words.py tests/test_interface.py",
        "python -m pytest -q tests/test_release.py tests/test_cli.py",
    ]


def test_none_with_its_reason_is_not_offered_as_a_proposal():
    assert read("refactor-advisor/schedule-review-refactor-advisor-1.md").proposals == []


def test_a_handoff_in_japanese():
    handoff = read("step-implementer/semver-step-1-implementer-1.md")
    assert [claim.text for claim in handoff.claims] == [
        "src/semver/cli.py",
        "tests/test_pysemver-cli.py",
        "docs/usage/sort-versions.rst",
        "docs/usage/index.rst",
    ]
    assert (len(handoff.changes), handoff.decisions, len(handoff.warnings)) == (4, [], 1)


def test_a_rubric_and_its_judgement_give_a_score():
    rubric, findings = (read(f"{role}/inflection-step-1-{role}-1.md") for role in ("meta-judge", "judge"))
    assert list(findings.departures(rubric)) == [] and scoring.score(rubric, findings) == 5
