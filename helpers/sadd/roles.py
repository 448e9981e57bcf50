"""Every role, declared once. Its agent file, its brief's format section and its validator follow from this."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from sadd.replies import pir2, retro, steps
from sadd.replies.shapes import Shape

S = TypeVar("S", bound=Shape)
Model = Literal["haiku", "sonnet", "opus", "fable"]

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
        Agent("meta-judge", "Writes a step's rubric", "opus", SEARCH),
        Agent("implementer", "Builds one piece of work", "sonnet", EDIT),
        Agent("judge", "Grades one step", "opus", SHELL),
        Agent("triage", "Picks what to explore", "sonnet", ()),
        Agent("explorer", "Maps existing code", "sonnet", SEARCH + WEB),
        Agent("tech-validator", "Chooses a dependency", "sonnet", SHELL + WEB),
        Agent("planner", "Plans a change", "opus", SEARCH),
        Agent("checker", "Answers one narrow question", "sonnet", ()),
        Agent("reviewer", "Reviews from one angle", "sonnet", SEARCH),
        Agent("refactor-advisor", "Proposes clean-ups", "sonnet", SEARCH),
        Agent("tester", "Tries a change for real", "sonnet", EDIT),
        Agent("walkthrough", "Explains a change", "sonnet", SEARCH),
        Agent("retrospector", "Learns from a run", "sonnet", SEARCH),
        Agent("meta-retrospector", "Tunes the workflow", "opus", SEARCH),
    )
}
NAMES = (*AGENTS, "integration")

STEP_PLANNER = Role(AGENTS["step-planner"], "steps/plan", steps.Plan)
REPLANNER = Role(AGENTS["step-planner"], "steps/replan", steps.Replan)
META_JUDGE = Role(AGENTS["meta-judge"], "steps/specify", steps.Rubric)
STEP_IMPLEMENTER = Role(AGENTS["implementer"], "steps/implement", steps.Handoff)
JUDGE = Role(AGENTS["judge"], "steps/judge", steps.Findings)
INTEGRATION = Role(AGENTS["judge"], "steps/integration", steps.IntegrationFindings, alias="integration")
CLARIFIER = Role(AGENTS["explorer"], "steps/clarify", steps.Clarification)

TRIAGE = Role(AGENTS["triage"], "pir2/triage", pir2.Triage)
EXPLORER = Role(AGENTS["explorer"], "pir2/explore", pir2.Explored)
TECH_VALIDATOR = Role(AGENTS["tech-validator"], "pir2/validate", pir2.TechChoice)
PLANNER = Role(AGENTS["planner"], "pir2/plan", pir2.Blueprint)
IMPLEMENTER = Role(AGENTS["implementer"], "pir2/implement", pir2.Implementation)
REVIEWER = Role(AGENTS["reviewer"], "pir2/review", pir2.Review)
REFACTOR_ADVISOR = Role(AGENTS["refactor-advisor"], "pir2/refactor", pir2.Refactoring)
TESTER = Role(AGENTS["tester"], "pir2/test", pir2.Tested)
WALKTHROUGH = Role(AGENTS["walkthrough"], "pir2/walkthrough", pir2.Walkthrough)
FEEDBACK_CHECKER = Role(AGENTS["checker"], "pir2/check-feedback", pir2.FeedbackCheck)
READING_CHECKER = Role(AGENTS["checker"], "pir2/check-reading", pir2.Reading)
SEAM_CHECKER = Role(AGENTS["checker"], "pir2/check-seams", pir2.SeamCheck)
SPLIT_CHECKER = Role(AGENTS["checker"], "pir2/check-split", pir2.SplitCheck)

RETROSPECTOR = Role(AGENTS["retrospector"], "retro/retrospect", retro.Retrospective)
META_RETROSPECTOR = Role(AGENTS["meta-retrospector"], "retro/meta", retro.MetaReview)
DREAMER = Role(AGENTS["meta-retrospector"], "retro/dream", retro.Dream)

REVIEWERS = ("correctness", "consistency", "quality", "security", "architecture")
FIDELITY_REVIEWER = "reference-fidelity"
