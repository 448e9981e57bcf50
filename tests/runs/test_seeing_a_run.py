"""What `status` and `runs` say of a wait, and of past runs."""

import time

from playing import play, sadd
from sadd.engine.records import Reply
from sadd.text import date_and_time
from stage import replies

ONE = {"step-planner": replies.plan(1)}


def test_a_wait_for_a_usage_limit_is_shown_and_a_resume_ends_it(repo):
    run, reset = play(ONE, until="step-1/judge"), time.time() + 3 * 86400
    run.submit("step-1/judge-1", Reply(failure="limit", resets_at=reset))
    run.submit(run.question["ticket"], run.question["options"][0])
    assert run.state.held_until == reset and f"usage limit until {date_and_time(reset)}" in sadd("status").stdout
    assert not run.resume().state.held_until and "usage limit" not in sadd("status").stdout


def test_past_runs_are_listed_with_their_outcome_and_cost(repo):
    play(ONE, "--check true First", cost=0.25)
    play(ONE, "Second", until="step-1").session.stop()
    second, first = sadd("runs").stdout.split("\n- ")
    assert "Second" in second and "**stopped**" in second and "**passed** · 4 agents finished · $1.00" in first
