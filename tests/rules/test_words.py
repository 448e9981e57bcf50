import random

import pytest

from sadd import flags
from sadd.config import Settings
from sadd.errors import SaddError
from sadd.rules.language import is_japanese, resume_intent

KNOWN = ("model", "strict", "check", "budget", "reviewers", "all-reviewers")


@pytest.mark.parametrize(
    ("typed", "task", "found"),
    [
        ("--strict fix it --model opus", "fix it", [("strict", ""), ("model", "opus")]),
        ("make the CLI accept --dry-run", "make the CLI accept --dry-run", []),
        ("explain --strict mode", "explain --strict mode", []),
        ('--check "pytest -k \\"a b\\"" go', "go", [("check", 'pytest -k "a b"')]),
        ("go --check='make test' --budget=2", "go", [("check", "make test"), ("budget", "2")]),
        ("--check “npm test” go", "go", [("check", "npm test")]),
        ("--reviewers=a, b go", "go", [("reviewers", "a, b")]),
        ("-- --dry-run is broken", "--dry-run is broken", []),
        ("it's\n  two lines --strict", "it's\n  two lines", [("strict", "")]),
    ],
)
def test_flags_come_off_either_end(typed, task, found):
    assert flags.split(typed, KNOWN) == (task, found)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("--strikt go", "Did you mean --strict"),
        ("--model", "needs a value"),
        ("--model gpt go", "Unknown model 'gpt'"),
        ("--budget lots go", "amount of dollars"),
        ("--budget nan go", "amount of dollars"),
        ("x" * 200_001, "200 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_flag_is_named(typed, message):
    with pytest.raises(SaddError, match=message):
        flags.apply(Settings(), flags.split(typed, KNOWN)[1])


def test_named_reviewers_beat_all_reviewers_in_either_order():
    for typed in ("--all-reviewers --reviewers=security go", "--reviewers=security --all-reviewers go"):
        assert flags.apply(Settings(), flags.split(typed, KNOWN)[1]).reviewers == ["security"]


def test_any_task_comes_through_whole():
    chance = random.Random(1)
    pieces = ["'", '"', "\\", "\n", " ", "$(x)", "--nope", "`", "{{ x }}", "割引", "a,", "="]
    for _ in range(300):
        task = "do " + "".join(chance.choices(pieces, k=12)) + " it"
        assert flags.split(f"--strict {task} --budget 1", KNOWN)[0] == task


@pytest.mark.parametrize(
    ("task", "intent"),
    [
        ("resume", "plain"),
        ("Please carry on from the handoff.", "plain"),
        ("前回の続きをお願いします", "plain"),
        ("引き継いで", "plain"),
        ("add resume upload", "mixed"),
        ("続きを読むボタンを追加", "mixed"),
        ("退会手続きを実装", "none"),
        ("fix the resumed state", "none"),
    ],
)
def test_resume_words(task, intent):
    assert resume_intent(task) == intent


def test_the_language_is_that_of_the_prose_unless_configured():
    assert is_japanese("割引を追加する")
    assert not is_japanese("Show `ようこそ` on the home page")
    assert is_japanese("Add a discount", "ja")
