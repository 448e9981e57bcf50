"""The roles of this workflow. Each brief's format section and each validator follow from the reply type."""

from sadd.replies import steps
from sadd.roles import AGENTS, Role

STEP_PLANNER = Role(AGENTS["step-planner"], "steps/plan", steps.Plan)
REPLANNER = Role(AGENTS["step-planner"], "steps/replan", steps.Replan)
META_JUDGE = Role(AGENTS["meta-judge"], "steps/specify", steps.Rubric)
IMPLEMENTER = Role(AGENTS["implementer"], "steps/implement", steps.Handoff)
JUDGE = Role(AGENTS["judge"], "steps/judge", steps.Findings)
INTEGRATION = Role(AGENTS["judge"], "steps/integration", steps.IntegrationFindings, alias="integration")
CLARIFIER = Role(AGENTS["explorer"], "steps/clarify", steps.Clarification)
