"""The project's skills and MCP servers, and the web, for the roles that can use them.

Each costs bytes in every request, so a role's agent file names none, and the mod defines the agent again when needed.
The same goes for an effort that the user has set.
"""

import re

from msgspec import Struct

from sadd.config import Settings
from sadd.engine.briefs import system_prompt
from sadd.roles import AGENTS, WEB

_PLANNERS = ("step-planner", "planner", "explorer")
_BUILDERS = ("implementer", "tester")
_POINTS_TO_THE_WEB = r"https?://|\bwww\.|(?i:\b(?:ticket|issue|web|online|RFC)\b)|\b[A-Z]{2,}-\d+|チケット|ウェブ"


class Installed(Struct, frozen=True):
    # Where each skill comes from, and the plugin that brought it, if any.
    skills: list[tuple[str, str]] = []
    mcp_tools: list[str] = []


def agents_with_tools(installed: Installed, task: str, settings: Settings) -> list[dict[str, object]]:
    has_skills = any(source != "built-in" and plugin != "sadd" for source, plugin in installed.skills)
    servers = sorted({"__".join(tool.split("__")[:2]) for tool in installed.mcp_tools} - {"mcp__sadd"})
    mcp = [*servers, "ToolSearch"] if servers else []
    extra = dict.fromkeys(_BUILDERS, ["Skill"] * has_skills + mcp)
    web = [*WEB] * bool(re.search(_POINTS_TO_THE_WEB, task))
    extra |= dict.fromkeys(_PLANNERS, mcp + web)
    if settings.quick:
        # Nobody else can open what the task points to.
        extra["implementer"] = extra["implementer"] + web
    tools = {name: tuple(dict.fromkeys([*agent.tools, *extra.get(name, ())])) for name, agent in AGENTS.items()}
    return [
        {
            "name": name,
            "description": f"{agent.description}, for sadd only.",
            "model": agent.model,
            "effort": settings.effort.get(name, agent.effort),
            "prompt": system_prompt(agent),
            "tools": tools[name],
        }
        for name, agent in AGENTS.items()
        if name in settings.effort or tools[name] != agent.tools_in_file
    ]
