"""Real accounts lack models and run into limits."""

import time

import pytest

from playing import play, sadd_json
from sadd.drivers import outcomes
from sadd.engine.records import Reply
from stage import replies
from stage.server import say

ONE = {"step-planner": replies.plan(1)}
RUN = ("run", "do-in-steps", "Add it", "--permission-mode", "acceptEdits")


def refusing(server, status, when):
    answer = server.answer
    server.answer = lambda request: status if when(request) else answer(request)


def models():
    return {agent["role"]: agent["model"] for agent in sadd_json("report")["measured"]["agents"]}


def test_with_no_access_to_opus_the_next_model_is_offered_once(stage):
    host, server = stage(ONE)
    refusing(server, 404, lambda request: "opus" in request.body["model"])
    asked = host.sadd(*RUN)
    assert asked.returncode == 3 and "Use sonnet in place of opus" in asked.stdout and "API error" not in asked.stdout
    assert host.sadd("resume", "--answer", "1", *RUN[3:]).returncode == 0 and set(models().values()) == {"sonnet"}


def test_resume_takes_a_model(stage):
    host, server = stage(ONE)
    refusing(server, 404, lambda request: "opus" in request.body["model"])
    host.sadd(*RUN)
    assert "Unknown model" in host.sadd("resume", "--model", "sonet").stderr
    assert host.sadd("resume", "--model", "haiku", *RUN[3:]).returncode == 0 and set(models().values()) == {"haiku"}


def test_the_receipt_and_the_summary_name_the_model_that_really_ran(stage):
    host, _ = stage(ONE, extra_env={"CLAUDE_CODE_SUBAGENT_MODEL": "haiku", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"})
    assert "| haiku |" in host.sadd(*RUN).stdout and set(models().values()) == {"haiku"}


def test_a_refusal_is_not_called_an_api_error(stage):
    host, server = stage(ONE)
    answer = server.answer
    server.answer = lambda it: [{**say("No.")[0], "declined": True}] if it.role == "judge" else answer(it)
    said = host.sadd(*RUN).stdout
    assert "declining the request" in said and "because of an API error" not in said


def limited(seconds):
    """A run whose judge has met a limit. Only a subscription's host gives the time, so the reply is made here."""
    run, resets = play(ONE, until="step-1/judge"), time.time() + seconds
    run.submit("step-1/judge-1", Reply(failure="limit", resets_at=resets))
    return run, resets


def test_a_usage_limit_says_when_it_resets(repo):
    run, resets = limited(7200)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(resets))
    assert f"resets at {when}" in run.question["question"] and when in run.question["options"][0]


@pytest.mark.parametrize("how", ["sadd resume --wait", "in the conversation"])
def test_a_run_that_waits_carries_on_after_the_reset(stage, how):
    (host, server), (_, resets) = stage(ONE), limited(8)
    asked_at = []
    refusing(server, 500, lambda _: asked_at.append(time.time()))
    done = host.sadd("resume", "--wait", *RUN[3:]) if "--" in how else host.print("/sadd:resume wait")
    assert done.returncode == 0 and min(asked_at) >= resets


@pytest.mark.parametrize(
    ("given", "hour"),
    [
        ({"limits": [{"percentUsed": 100, "resetsAt": "2030-01-01T09:00:00Z"}, {"percentUsed": 5}]}, 9),
        ({"detail": "You've hit your limit · resets 3pm (Asia/Tokyo)"}, 6),
    ],
)
def test_the_reset_is_read_from_the_host_s_figures_or_its_words(given, hour):
    assert time.gmtime(outcomes.reply({"reason": "error", "error": "rate_limit", **given}, None).resets_at)[3] == hour
