"""Answers as people really type them."""

import pytest

from playing import play
from sadd.engine.gates import Gate
from sadd.engine.requests import Ask
from sadd.errors import SaddError


@pytest.fixture
def read(repo):
    run = play(until="plan").state.run

    def chosen(gate, said):
        answer = Gate(
            run,
            Ask(
                name="a",
                ticket="a",
                gate=gate,
                values={"step": {"number": 1}},
                without=["recheck"] * (gate == "escalation"),
            ),
        ).read(said)
        return answer.choice, answer.text

    return chosen


@pytest.mark.parametrize(
    ("gate", "said", "choice", "text"),
    [
        ("deviation", "yes", "approve", ""),
        ("deviation", "Yes, that is fine", "approve", "that is fine"),
        ("deviation", "no: keep functions", "refuse", "keep functions"),
        ("integration", "No.", "finish", ""),
        ("refactor", "いいえ", "none", ""),
        ("refactor", "2", "custom", "2"),
        ("confirm", "OK", "go", ""),
        ("confirm", "yes, but rename step 2", "change", "yes, but rename step 2"),
        ("escalation", "４", "abort", ""),
        ("escalation", "4 - not 3 - is the count", "guidance", "4 - not 3 - is the count"),
        ("escalation", "skip the validation", "guidance", "skip the validation"),
        ("escalation", "Modify requirements: only list them", "modify", "only list them"),
        ("question", "yes", "answer", "yes"),
        ("not-run", "(B)", "unverified", ""),
    ],
)
def test_what_an_answer_means(read, gate, said, choice, text):
    assert read(gate, said) == (choice, text)


@pytest.mark.parametrize(
    ("gate", "said"), [("escalation", "yes"), ("escalation", "stop"), ("deviation", "Hmm, why?"), ("git-moved", "ok")]
)
def test_an_unclear_answer_decides_nothing(read, gate, said):
    with pytest.raises(SaddError, match="Answer: "):
        read(gate, said)
