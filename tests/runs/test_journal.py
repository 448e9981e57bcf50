import json
import random
import shutil
import subprocess
import time
from collections import Counter

import pytest

from playing import play, sadd, sadd_json
from sadd import plugin
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Cast


def test_a_second_submit_changes_nothing_and_next_can_be_repeated(repo):
    run = play(until="step-2")
    before = run.session.journal.path.read_bytes()
    assert sadd_json("submit", "step-1/judge-1", typed=replies.failing()) == sadd_json("next") == sadd_json("next")
    assert run.session.journal.path.read_bytes() == before


@pytest.mark.parametrize(
    ("args", "typed", "message"),
    [
        (["submit", "../../x"], "x", "no ticket"),
        (["submit", "step-1/judge-1"], "x" * 1_000_001, "limit of 1 MB"),
        (["submit", "step-1/judge-1"], b"\xff\xfe", "not UTF-8"),
        (["next", "--run", "../.."], "", "There is no run"),
        (["start", "do-in-steps"], " \n", "Usage: /do-in-steps <task>"),
        (["start", "do-in-steps"], "--fast go", "Unknown flag '--fast'"),
        (["start", "do-in-step"], "go", "Did you mean do-in-steps?"),
        (["start", "pir2"], "Something else", "one run at a time"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_a_clear_message_and_loses_nothing(repo, args, typed, message):
    journal = play(until="step-1/judge").session.journal.path
    before, done = journal.read_bytes(), sadd(*args, "--json", typed=typed)
    assert done.returncode == 2 and message in done.stderr and message in json.loads(done.stdout)["error"]
    assert journal.read_bytes() == before and len(list(repo.glob(".ai-pir-runs/2*"))) == 1


def test_a_check_s_result_must_say_how_it_ended(repo):
    play(typed="--check true go", until="before")
    assert "--exit-code" in sadd("submit", "before/check-1").stderr
    sadd("submit", "before/check-1", "--exit-code", "0", typed=b"\x1b[31mred \xff")
    assert Session.open().peek().run.ledger.checks[0].result.output == "red \ufffd"


def test_a_torn_entry_is_dropped_and_asked_for_again(repo):
    run = play(until="step-2")
    path = run.session.journal.path
    shutil.rmtree(repo / ".specs")
    path.write_bytes(path.read_bytes().partition(b'consult step-1/judge"')[0] + b"consult step-1/ju")
    assert [action["ticket"] for action in sadd_json("next")["actions"]] == ["step-1/judge-1"]
    assert (
        sadd_json("submit", "step-1/judge-1", typed=replies.findings())["actions"][0]["ticket"] == "step-2/meta-judge-1"
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [*lines[:4], b"garbage\n", *lines[5:]],
        lambda lines: lines[:4] + lines[5:],
        lambda lines: [line.replace(b"step", b"stop") if n == 4 else line for n, line in enumerate(lines)],
    ],
)
def test_other_damage_is_reported_and_not_erased(repo, damage):
    path = play(until="step-2").session.journal.path
    damaged = b"".join(damage(path.read_bytes().splitlines(keepends=True)))
    path.write_bytes(damaged)
    done = sadd("next")
    assert done.returncode == 2 and "damaged at line 5" in done.stderr
    assert "set aside" in sadd("stop").stdout and sadd("start", "pir2", typed="go").returncode == 0
    assert path.read_bytes() == damaged


def test_a_journal_from_a_newer_release_is_refused(repo):
    path = play(until="step-1").session.journal.path
    path.write_bytes(path.read_bytes().replace(b'{"format":2', b'{"format":3'))
    assert "newer sadd" in sadd("status").stderr


def test_the_same_run_is_found_from_a_subfolder(repo):
    run = play(until="step-2")
    (repo / "a/b").mkdir(parents=True)
    assert sadd_json("status", cwd=repo / "a/b")["run"] == run.session.id
    assert "✓ 1. Part 1" in sadd("status", cwd=repo / "a/b").stdout


@pytest.mark.parametrize("seed", range(3))
def test_sigkill_at_any_point_loses_no_result_and_repeats_no_launch(repo, seed):
    chance, cast = random.Random(seed), Cast({"step-planner": replies.plan(2), "judge:2": [replies.failing()]})
    view, launched, said, kills = sadd_json("start", "do-in-steps", typed="go"), Counter(), {}, 0
    while view["status"] == "running":
        action = view["actions"][0]
        ticket, journal = action["ticket"], repo / ".git/sadd/main/runs" / view["run"] / "journal.jsonl"
        assert ticket not in [call.offer.ticket for call in Session.open().read().ledger.calls]
        if ticket not in said:
            act = cast.play(action["role"], action["prompt"])
            shop.write(repo, act.writes)
            said[ticket] = act.text
            launched[action["role"]] += 1
        size = journal.stat().st_size
        process = subprocess.Popen(
            [plugin.LAUNCHER, "submit", ticket], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        process.stdin.write(said[ticket].encode())
        process.stdin.close()
        # Most kills are aimed at the moments just after the result is written, while the engine is at work.
        while chance.random() < 0.998 and process.poll() is None and journal.stat().st_size == size:
            time.sleep(0.001)
        time.sleep(chance.random() * 0.06)
        process.kill()
        kills += process.wait() == -9
        view = sadd_json("next")
    assert kills and view["status"] == "passed"
    assert launched == {"step-planner": 1, "meta-judge": 2, "implementer": 3, "judge": 3, "integration": 1}
