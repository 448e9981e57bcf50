import random

import pytest

from playing import FIXTURES
from sadd.replies.parse import parse
from sadd.replies.shapes import InvalidReplyError
from sadd.replies.steps import Findings, Plan, Rubric
from stage import replies

CLEAN = (FIXTURES / "minimal/do-in-steps/judge-fail.md").read_text()
BARE = CLEAN.replace("```yaml\n", "").replace("```", "")
HABITS = {
    "chatter": lambda text: f"Here is my view: it fails.\n\n```python\nx = 1\n```\n\n{text}\nLet me know!",
    "a fraction": lambda text: text.replace("score: 4", "score: 4/5"),
    "a decimal": lambda text: text.replace("score: 2", "score: 2.0"),
    "lower case": lambda text: text.replace("YES", "yes").replace("High", "high"),
    "booleans": lambda text: text.replace("answer: NO", "answer: false"),
    "none": lambda text: text.replace("improvements: []", "improvements:\n  - None"),
    "a verdict": lambda text: text.replace("issues:", "verdict: PASS\ntotal: 5\nissues:"),
    "a document marker": lambda text: text.replace("```yaml\n", "```yml\n---\n"),
    "colours": lambda text: text.replace("taken twice", "\x1b[31mtaken\x1b[0m twice"),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_habits_reads_as_the_clean_reply(seed):
    chance, text = random.Random(seed), CLEAN
    for habit in HABITS.values():
        text = habit(text) if chance.random() < 0.5 else text
    assert parse(text, Findings) == parse(CLEAN, Findings)


@pytest.mark.parametrize(
    "text",
    [
        f"My findings follow.\n\n{BARE}\nThat is all: thanks.",
        "```\nevaluation:\n" + "".join(f"  {line}\n" for line in BARE.splitlines()) + "```",
        CLEAN.replace("issues:", "```\n\nAnd then:\n\n```yaml\nissues:"),
        CLEAN + CLEAN,
    ],
    ids=["unfenced", "wrapped", "two blocks", "repeated"],
)
def test_other_layouts(text):
    assert parse(text, Findings) == parse(CLEAN, Findings)


@pytest.mark.parametrize("prose", ["It fails: the rate doubles.", "`total()` is wrong.", '"TEN" gives 810.'])
def test_unquoted_prose_keeps_its_words(prose):
    assert parse(CLEAN.replace("The discount is taken twice.", prose), Findings).summary == prose


def test_a_fence_inside_a_string_does_not_end_the_block():
    text = CLEAN.replace("The discount is taken twice.", "|\n  See:\n  ```\n  x\n  ```")
    assert parse(text, Findings).issues[0].priority == "High"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Looks good to me!", "No YAML block"),
        (CLEAN[:-60], "cut off"),
        (BARE.partition("issues:")[0], "`issues`"),
        (CLEAN.replace("improvements: []", "issues: []"), "twice"),
        (CLEAN.replace("improvements: []", "b: *a"), "aliases"),
        (CLEAN.replace("improvements: []", "a: " + "[" * 51 + "]" * 51), "50 levels"),
        (CLEAN.replace("answer: YES", "answer: partly"), "answer"),
        (CLEAN.replace("answer: YES", "answer: yes and no"), "answer"),
        (CLEAN.replace("score: 2", "score: 3.5"), "score"),
        (CLEAN.replace("score: 2", "score: 4/10"), "score"),
        (CLEAN + "x" * 1_000_000, "1 MB"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_reply_gets_its_cause(text, cause):
    with pytest.raises(InvalidReplyError, match=cause):
        parse(text, Findings)


@pytest.mark.parametrize(
    ("text", "shape", "cause"),
    [
        (replies.rubric().replace("checklist:", "pass_threshold: 4\nchecklist:"), Rubric, "pass_threshold"),
        (replies.rubric().replace("P-0", "CK-1"), Rubric, "2 times"),
        (replies.rubric().replace("0.25", "0"), Rubric, "positive weight"),
        (replies.rubric().replace("0.25", "inf"), Rubric, "weight"),
        (replies.plan([replies.step(1, depends_on=[1])]), Plan, "earlier steps"),
        (replies.plan([replies.step(1, breaks_checks=True)]), Plan, "last step"),
        (replies.plan(101), Plan, "1 to 100 steps"),
        (replies.plan(0), Plan, "1 to 100 steps"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_plans_and_rubrics_are_checked(text, shape, cause):
    with pytest.raises(InvalidReplyError, match=cause):
        parse(text, shape)


def test_findings_must_cover_the_rubric_exactly():
    rubric = parse(replies.rubric(pitfalls=2), Rubric)
    problems = list(parse(replies.findings((9, 4)).replace("Fit", "Flair"), Findings).departures(rubric))
    assert problems == [
        "`checklist_results` lacks `P-1`.",
        "`rubric_scores` lacks `Fit`.",
        "`Flair` is not in the specification.",
        "`Correctness` needs an integer from 1 to 5.",
    ]


def test_a_hash_in_prose_is_no_comment_and_false_is_no_signal():
    text = CLEAN.replace("taken twice.", "issue #12 again").replace("priority: High", "priority: High  # sure")
    findings = parse(text.replace("improvements: []", "conflict: false\nmissing_context: no"), Findings)
    assert findings.summary == "The discount is issue #12 again"
    assert (findings.issues[0].priority, findings.conflict, findings.missing_context) == ("High", None, None)


def test_an_escaped_control_character_never_reaches_a_path():
    assert parse(replies.plan([replies.step(1, files=["a\0b"])]), Plan).steps[0].files == ["ab"]
