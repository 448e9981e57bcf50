"""Roles get the project's skills and MCP servers, and a project with none pays nothing for that."""

import json
import sys

import pytest

from stage import replies, shop
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}
GO = "/do-in-steps Add it"
SKILL = {".claude/skills/money/SKILL.md": "---\nname: money\ndescription: For prices\n---\nUSE WHOLE CENTS.\n"}
TRACKER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    result = {
        "initialize": {
            "protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": {"name": "t", "version": "1"}
        },
        "tools/list": {"tools": [{"name": "ticket", "description": "Reads one", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "THE TICKET SAYS"}]},
    }.get(asked["method"], {})
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"""


def tools(server, role):
    return {tool["name"] for tool in server.of(role)[0].body["tools"]}


def building(*calls):
    return Act(replies.handoff(["a.py"]), {"a.py": ""}, calls=calls)


def test_a_project_with_none_pays_nothing(stage):
    host, server = stage(ONE)
    host.print(GO)
    assert tools(server, "implementer") == {"Read", "Bash", "Edit", "Write"}
    assert tools(server, "step-planner") == {"Read", "Grep", "Glob"}


def test_an_implementer_loads_the_project_s_skill(stage, repo):
    shop.write(repo, SKILL)
    host, server = stage({**ONE, "implementer": building(("Skill", {"skill": "money"}))})
    assert host.print(GO).returncode == 0 and "USE WHOLE CENTS" in server.of("implementer")[-1].text
    assert "Skill" not in tools(server, "judge")


def test_a_role_cannot_start_a_run_of_its_own(stage, repo):
    shop.write(repo, SKILL)
    host, server = stage({**ONE, "implementer": building(("Skill", {"skill": "sadd:pir2", "args": "More"}))})
    assert host.print(GO).returncode == 0 and "cannot steer" in server.of("implementer")[-1].text


def test_a_rule_on_the_agent_still_holds(stage, repo):
    shop.write(repo, SKILL)
    host, server = stage(ONE)
    host.settings(permissions={"deny": ["Agent(sadd:implementer)"]})
    assert host.print(GO).returncode == 3 and not server.of("implementer")


@pytest.mark.parametrize("allowed", [True, False])
def test_planners_and_implementers_use_a_server_under_the_user_s_rules(stage, scratch_home, allowed):
    (scratch_home / "tracker.py").write_text(TRACKER)
    servers = {"mcpServers": {"tracker": {"command": sys.executable, "args": [str(scratch_home / "tracker.py")]}}}
    call = ("mcp__tracker__ticket", {})
    host, server = stage({"step-planner": Act(replies.plan(1), calls=[call]), "implementer": building(call)})
    host.print(GO, "--mcp-config", json.dumps(servers), *("--allowedTools", "mcp__tracker") * allowed)
    assert ["THE TICKET SAYS" in server.of(role)[-1].text for role in ("step-planner", "implementer")] == [allowed] * 2


def test_a_planner_gets_the_web_for_a_task_that_points_to_it(stage):
    host, server = stage(ONE)
    host.print("/do-in-steps Do what https://tracker.example/7 asks")
    assert "WebFetch" in tools(server, "step-planner") and "WebFetch" not in tools(server, "implementer")
