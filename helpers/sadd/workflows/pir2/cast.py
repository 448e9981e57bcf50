"""The roles of this workflow. Each brief's format section and each validator follow from the reply type."""

from sadd.replies import pir2
from sadd.roles import AGENTS, Role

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
