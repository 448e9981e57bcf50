"""Answers as people really type them."""

from contextlib import suppress

import pytest

from playing import play, sadd, sadd_json
from sadd.engine.gates import Gate, declared
from sadd.engine.records import UNCLEAR
from sadd.engine.requests import Ask
from sadd.errors import SaddError
from sadd.rules.answers import confirmed
from stage import replies
from stage.cast import Act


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
                values={"step": {"number": 1}, "label": "Custom"},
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
        ("escalation", "4 - not 3 - is the count of tax rates", "guidance", "4 - not 3 - is the count of tax rates"),
        ("risk", "yes: no reviewer knows this code", "yes", "no reviewer knows this code"),
        ("escalation", "Modify requirements: only list them", "modify", "only list them"),
        ("question", "yes", "answer", "yes"),
        ("not-run", "(B)", "unverified", ""),
        ("escalation", "中止", "abort", ""),
        ("escalation", "ステップをスキップしてください", "skip", ""),
        ("escalation", "空行はスキップしてパースして", "guidance", "空行はスキップしてパースして"),
        ("escalation", "Abort if the payment gateway fails", "guidance", "Abort if the payment gateway fails"),
        ("deviation", "承認します", "approve", ""),
        ("not-run", "Aでお願いします", "retry", ""),
        ("refactor", "1と3でお願いします", "custom", "1と3でお願いします"),
        ("words", "no", "back", ""),
        ("words", "やっぱりなしで", UNCLEAR, "やっぱりなしで"),
        ("question", "never mind", UNCLEAR, "never mind"),
        ("question", "stpo", UNCLEAR, "stpo"),
    ],
)
def test_what_an_answer_means(read, gate, said, choice, text):
    assert read(gate, said) == (choice, text)


HESITANT = [
    "never mind",
    "yes, stop",
    "don't abort",
    "not worth it, skip",
    "pull the plug",
    "no further changes",
    "I'll fix it manually",
    "abrot",
    "やめて",
    "はい、中止で",
    "中止しないで",
    "いらない",
    "承認しません",
    "やっぱりなしで",
    "ちょっと待って",
    "仕様が変わったので中止します",
]


@pytest.mark.parametrize("typed", ["Add it", "割引を追加"])
def test_no_gate_acts_on_words_that_may_mean_an_option(repo, monkeypatch, typed):
    run = play(typed=typed, until="plan").state.run
    monkeypatch.setattr(Gate, "_filled", lambda _, source, *rest: source)
    for name in (name for name, it in declared().items() if not it.is_open and name != "meaning"):
        for said in HESITANT:
            with suppress(SaddError):
                choice = Gate(run, Ask(name="a", ticket="a", gate=name)).read(said).choice
                assert choice == UNCLEAR, (name, said)


def stuck(typed="Add it"):
    return play({"step-planner": replies.plan(2), "judge:1": [replies.failing()] * 4}, typed)


@pytest.mark.parametrize(("typed", "said", "meant"), [("Add it", "give up", "Abort"), ("割引を追加", "やめて", "中止")])
def test_an_unclear_answer_is_asked_about_and_costs_nothing(repo, typed, said, meant):
    run = stuck(typed)
    launched = len(run.launched)
    assert run.answer(said).gate == "meaning" and said in run.question["question"]
    assert run.answer("hmm").gate == "meaning"
    assert (run.answer(meant).status, len(run.launched)) == ("stopped", launched)
    assert len(sadd_json("report")["decisions"]) == 1


def test_the_words_can_stand_as_guidance(repo):
    run = stuck().answer("Skip blanks", "As my own words")
    assert run.status == "passed" and "Skip blanks" in run.cast.prompts("implementer")[4]


def test_submit_and_resume_ask_too(repo):
    run = stuck("割引を追加")
    (asked,) = sadd_json("submit", run.question["ticket"], typed="もういい")["actions"]
    assert asked["gate"] == "meaning" and "中止する" in asked["options"]
    assert [it["gate"] for it in sadd_json("resume", "飛ばして")["actions"]] == ["meaning"]
    assert sadd("resume", "ステップをスキップする", "--json").returncode == 0
    assert all(it["ticket"].startswith("step-2") for it in sadd_json("status")["actions"])


@pytest.mark.parametrize("said", ["やめて", "throw in the towel"])
def test_resume_does_not_retry_on_words_that_may_mean_stop(repo, said):
    run = play({"step-planner": [Act("", error=500)] * 3})
    assert run.gate == "interrupted" and run.resume(said).gate == "meaning"
    assert run.resume().gate == "meaning" and run.answer("Retry").roles.count("step-planner") > 1


def test_a_number_typed_in_a_dialog_counts_what_the_dialog_shows(repo):
    state = stuck().answer("give up").state
    gate = Gate(state.run, state.questions[0])
    assert gate.shortlist(3) == ["Skip step", "Abort", "As my own words"]
    assert gate.read(gate.as_in_shortlist("2", 3)).choice == "abort"


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("はい", "Go ahead"),
        ("進めてください", "Go ahead"),
        ("Bでお願いします", "With everything"),
        ("やめて", "Cancel"),
        ("No.", "Cancel"),
        ("yes, but not cart.py", ""),
        ("中止しない", ""),
        ("ok?", ""),
    ],
)
def test_what_confirms_an_undo_a_commit_or_a_merge(said, meant):
    assert confirmed(said, ["Go ahead", "With everything", "Cancel"]) == meant
