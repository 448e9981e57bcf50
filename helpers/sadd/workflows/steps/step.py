"""One step: its plan, its attempts, and what it tells the steps after it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from sadd.engine.records import Checked
from sadd.engine.run import Run
from sadd.replies.parse import yaml_source
from sadd.replies.steps import Findings, Handoff, Issue, Item, PlannedStep, Rubric
from sadd.roles import Model
from sadd.rules import context, models
from sadd.text import line
from sadd.workflows.common.agents import Report, agent_for, model_for
from sadd.workflows.common.work import Work
from sadd.workflows.steps import cast
from sadd.workspace.changes import Change

Status = Literal["NOT RUN", "RUNNING", "PASS", "SKIPPED", "FAILED"]


@dataclass
class Attempt:
    passed: bool
    issues: list[Issue]
    # Empty if the attempt never reached a judge.
    score: str = ""
    unmet: list[Item] = field(default_factory=list)
    findings: Findings | None = None
    report: str = ""
    broken: list[Checked] = field(default_factory=list)


class Step:
    # Each is set before anything reads it: by `begin` and `draft`.
    work: Work
    rubric: Report[Rubric]
    handoff: Report[Handoff]

    def __init__(self, run: Run, number: int, plan: PlannedStep) -> None:
        self.run, self.number, self.plan = run, number, plan
        self.scope = f"step-{number}"
        self.status: Status = "NOT RUN"
        self.activity = ""
        self.attempts: list[Attempt] = []
        # The rubric's path, once there is one that asks no question.
        self.specification = ""
        # `retries` counts them all. `spent` is those since the requirements were last changed.
        self.retries = self.spent = 0
        self.guidance: list[str] = []
        self.answers: list[tuple[str, str]] = []
        self.changes: list[Change] = []
        self.beside: list[Step] = []

    @property
    def model(self) -> Model:
        tier = models.for_retry(models.implementer_model(self.plan), self.spent)
        return model_for(self.run, cast.IMPLEMENTER, tier)

    @property
    def specialist(self) -> str | None:
        first = model_for(self.run, cast.IMPLEMENTER, models.implementer_model(self.plan))
        return self.plan.agent if self.plan.agent in self.run.ledger.agents and first != "haiku" else None

    @property
    def agent(self) -> str:
        return agent_for(self.run, cast.IMPLEMENTER, self.specialist)

    @property
    def rubric_text(self) -> str:
        return yaml_source(self.rubric.text, Rubric)

    @property
    def scores(self) -> list[str]:
        return [attempt.score for attempt in self.attempts if attempt.score]

    @property
    def persistent(self) -> list[str]:
        """What went wrong in two or more attempts."""
        seen = Counter(
            problem
            for attempt in self.attempts
            for problem in dict.fromkeys(
                [f"{item.id}: {item.question}" for item in attempt.unmet] + [it.description for it in attempt.issues]
            )
        )
        return [problem for problem, times in seen.items() if times > 1]

    def entry(self) -> context.Entry:
        """What later steps are told about this one."""
        handoff, last = self.handoff.value, self.attempts[-1].findings if self.attempts else None
        caveat = " (skipped: its edits are unverified)" if self.status == "SKIPPED" else ""
        link = self.handoff.path.removeprefix(self.run.relative(""))
        interfaces = [change for change in handoff.changes if "`" in change]
        items = [
            *(f"Warning: {warning}" for warning in handoff.warnings),
            *interfaces,
            *(f"Decision: {decision}" for decision in handoff.decisions),
            *(f"Asked: {question} Answer: {answer}" for question, answer in self.answers),
            *(f"`{change.path}` {change.kind}" for change in self.changes[: context.PER_STEP]),
            *(change for change in handoff.changes if change not in interfaces),
            *(f"Optional: {improvement}" for improvement in (last.improvements if last else ())),
        ]
        return context.Entry(self.number, f"Step {self.number}, {line(self.plan.name, 80)}{caveat}: {link}", items)
