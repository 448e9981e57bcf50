"""What the real Claude Code sends past the prompt cache."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench import cache, jobs
from hooking import hook
from playing import eventually, sadd
from sadd.roles import REVIEWERS
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act
from stage.host import EDITS

GO = "/pir2 Add a discount code"
FAILS_ONCE = {"reviewer:security": [replies.review("[High] `step1.py:1` — the code is not escaped")]}


def uncached(server, role):
    sizes = zip(server.requests, cache.input_bytes(server.requests), strict=True)
    return [size for request, (_, size) in sizes if request.role == role]


def agents(server, role):
    return list(dict.fromkeys(request.agent for request in server.of(role)))


def reviewed(server):
    return sorted(scene.subject for scene in server.cast.scenes if scene.role == "reviewer")


@pytest.mark.parametrize("mode", [EDITS, ("--permission-mode", "auto")])
def test_reviewers_share_a_prefix_and_the_diff_is_in_no_system_text(stage, mode):
    host, server = stage(jobs.job_b())
    assert host.print(GO, *mode).returncode == 0
    first, *others = uncached(server, "reviewer")
    assert first > 15_000 and len(others) == 4 and max(others) < 2000
    assert reviewed(server) == sorted(REVIEWERS) and len(agents(server, "reviewer")) == 5
    for request in server.of("reviewer"):
        system = [request.body["system"], *(it for it in request.body["messages"] if it["role"] == "system")]
        assert "diff --git" in request.text and "diff --git" not in json.dumps(system)


def test_a_hook_sees_each_reviewers_role_and_one_that_rewords_the_brief_is_obeyed(stage):
    host, server = stage()
    seen = hook(host, "edit(prompt=given['prompt'] + ' Be kind.')")
    assert host.print(GO).returncode == 0
    assert all(any(f"REVIEWER_ROLE: {name}" in it["prompt"] for it in seen()) for name in REVIEWERS)
    assert reviewed(server) == sorted(REVIEWERS) and all("Be kind." in it.text for it in server.of("reviewer"))


def test_every_reviewer_gets_its_role_when_glob_is_denied_and_the_first_has_an_api_error(stage):
    host, server = stage({"reviewer:correctness": [Act(error=400)]})
    assert host.print(GO, "--disallowedTools", "Glob").returncode == 0
    assert set(reviewed(server)) == set(REVIEWERS)


def test_the_same_reviewers_and_implementer_go_on_with_only_what_is_new(stage):
    host, server = stage(FAILS_ONCE)
    assert host.print(GO).returncode == 0
    assert (len(agents(server, "reviewer")), len(agents(server, "implementer"))) == (5, 1)
    assert reviewed(server) == sorted(REVIEWERS * 2)
    for request in server.of("reviewer")[5:]:
        news = json.dumps(request.body["messages"][-2:])
        assert "+VERSION = 2" in news and "The plan" not in news
    assert "the code is not escaped" in server.cast.prompts("implementer")[1]


def test_reviewers_start_afresh_when_the_user_has_edited_since(stage, repo):
    def fix(scene):
        shop.write(repo, {"cart.py": "MINE = 1\n"})
        return Act(replies.implementation(["step1.py"]), {"step1.py": "VERSION = 2\n"})

    first = Act(replies.implementation(["step1.py"]), {"step1.py": "VERSION = 1\n"})
    host, server = stage(FAILS_ONCE | {"implementer": [first, fix]})
    assert host.print(GO).returncode == 0
    assert len(agents(server, "reviewer")) == 10


@pytest.mark.parametrize("flag", ["", " --quick"])
def test_only_the_first_retry_has_the_same_implementer_and_every_judge_is_new(stage, flag):
    fault = {"priority": "High", "description": "The rate is taken twice."}
    failure = replies.graded(fault, score=2) if flag else replies.failing()
    named = Act(replies.handoff(["step1.py"], more="SUBJECT: Add a rate"), {"step1.py": "RATE = 1\n"})
    host, server = stage({"step-planner": replies.plan(1), "implementer": [named], "judge": [failure, failure]})
    assert host.print(f"/do-in-steps Add it{flag}").returncode == 0
    takes = [[it for it in server.of("implementer") if it.agent == agent] for agent in agents(server, "implementer")]
    assert ["The rate is taken twice." in some[0].text for some in takes] == [False, True]
    assert "The rate is taken twice." in takes[0][-1].text and takes[0][-1].text.count("The overall task") == 1
    assert len(agents(server, "judge")) == 3
    sent = sum(request.size // 4 for request in server.requests)
    assert sent <= sum(call.reply.usage.tokens for call in Session.open().ledger.calls) < 1.1 * sent


def test_a_retry_gets_a_new_agent_where_messages_are_denied(stage):
    host, server = stage({"step-planner": replies.plan(1), "judge": [replies.failing()]})
    assert host.print("/do-in-steps Add it", "--disallowedTools", "SendMessage").returncode == 0
    assert len(agents(server, "implementer")) == 2


def test_each_role_has_its_effort_which_the_configuration_can_change(stage, repo):
    shop.write(repo, {".sadd/config.yaml": "effort: {judge: high}\n"})
    host, server = stage({"step-planner": replies.plan(1)})
    assert host.print("/do-in-steps Add it").returncode == 0
    efforts = {request.role: request.body["output_config"]["effort"] for request in server.requests}
    assert efforts == {"step-planner": "medium", "meta-judge": "low", "implementer": "medium", "judge": "high"}


@pytest.mark.parametrize("asks_for_git", [False, True])
def test_roles_keep_the_users_instructions_and_hear_of_git_only_if_the_task_does(stage, repo, asks_for_git):
    shop.write(repo, {"CLAUDE.md": "Amounts are in cents."})
    host, server = stage({"step-planner": replies.plan(1, task_asks_for_git=asks_for_git)})
    assert host.print("/do-in-steps Add it").returncode == 0
    told = server.of("implementer")[0].text
    assert "Amounts are in cents." in told and "Primary working directory" in told
    assert ("gitStatus" in told, "Co-Authored-By" in told) == (asks_for_git, asks_for_git)


def test_what_a_stopped_agent_has_used_is_counted(stage, repo):
    never = threading.Event()
    slow = Act(calls=[("Read", {"file_path": str(repo / "cart.py")})], held=never)
    host, server = stage({"step-planner": replies.plan(1), "judge": slow})
    with ThreadPoolExecutor() as pool:
        running = pool.submit(host.print, "/do-in-steps Add it")
        eventually(lambda: server.of("judge")[1:])
        sadd("stop")
        assert running.result().returncode == 1
    never.set()
    ledger = Session.open().read().ledger
    (cut,) = (call for call in ledger.calls if call.offer.role == "judge")
    assert cut.launched and cut.reply.usage.cost and cut.reply.usage.tokens >= server.of("judge")[0].size // 4
    assert ledger.spent == pytest.approx(sum(call.reply.usage.cost for call in ledger.calls))
