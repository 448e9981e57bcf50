"""Every agent, declared once. A workflow's `Role` gives one a brief and a reply type."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from sadd.replies.shapes import Shape

S = TypeVar("S", bound=Shape)
Model = Literal["haiku", "sonnet", "opus", "fable"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]

LOWER: dict[Model, Model] = {"fable": "opus", "opus": "sonnet", "sonnet": "haiku"}

SEARCH = ("Read", "Grep", "Glob")
SHELL = ("Read", "Bash")
EDIT = ("Read", "Bash", "Edit", "Write")
WEB = ("WebFetch", "WebSearch")


@dataclass(frozen=True)
class Agent:
    """Rendered to `agents/<name>.md` from `templates/agents/<name>.md.j2`."""

    name: str
    description: str
    model: Model
    tools: tuple[str, ...]
    # Thinking is billed as output. A role that plans, builds or gives a verdict keeps the host's usual amount.
    effort: Effort = "medium"

    @property
    def tools_in_file(self) -> tuple[str, ...]:
        """The mod defines the agent again where these differ.

        Without the mod, every role has to read its brief from a file. That doubles the meta-judge's requests, and so
        the cost of the search tools that it seldom uses.
        """
        return ("Read",) if not self.tools or self.name == "meta-judge" else self.tools


@dataclass(frozen=True)
class Role(Generic[S]):
    """One use of an agent: `brief` names a template in `templates/briefs/`."""

    agent: Agent
    brief: str
    reply: type[S]
    alias: str = ""

    @property
    def name(self) -> str:
        return self.alias or self.agent.name


AGENTS = {
    agent.name: agent
    for agent in (
        Agent("step-planner", "Splits a task into steps", "opus", SEARCH),
        Agent("meta-judge", "Writes a step's rubric", "opus", SEARCH, "low"),
        Agent("implementer", "Builds one piece of work", "sonnet", EDIT),
        Agent("judge", "Grades one step", "opus", SHELL),
        Agent("triage", "Picks what to explore", "sonnet", (), "low"),
        Agent("explorer", "Maps existing code", "sonnet", SEARCH + WEB, "low"),
        Agent("tech-validator", "Chooses a dependency", "sonnet", SHELL + WEB),
        Agent("planner", "Plans a change", "opus", SEARCH),
        Agent("checker", "Answers one narrow question", "sonnet", ()),
        Agent("reviewer", "Reviews from one angle", "sonnet", SEARCH),
        Agent("refactor-advisor", "Proposes clean-ups", "sonnet", SEARCH, "low"),
        Agent("tester", "Tries a change for real", "sonnet", EDIT),
        Agent("walkthrough", "Explains a change", "sonnet", SEARCH, "low"),
        Agent("retrospector", "Learns from a run", "sonnet", SEARCH, "low"),
        Agent("meta-retrospector", "Tunes the workflow", "opus", SEARCH),
    )
}
NAMES = (*AGENTS, "integration")
REVIEWERS = ("correctness", "consistency", "quality", "security", "architecture")
FIDELITY_REVIEWER = "reference-fidelity"
