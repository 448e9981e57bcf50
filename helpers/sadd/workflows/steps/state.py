"""What a /do-in-steps run knows so far."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from sadd.engine.records import Checked
from sadd.engine.run import Run
from sadd.replies.parse import yaml_source
from sadd.replies.steps import Findings, Handoff, IntegrationFindings, Issue, Item, PlannedStep, Rubric
from sadd.roles import Model
from sadd.rules import context, models
from sadd.text import line, plural
from sadd.workflows.common.agents import Report, agent_for, model_for
from sadd.workflows.common.job import Job, Row, State
from sadd.workflows.common.work import Work
from sadd.workflows.steps import cast
from sadd.workspace.changes import Change, Kind

Status = Literal["NOT RUN", "RUNNING", "PASS", "SKIPPED", "FAILED"]
_STATES: dict[Status, State] = {
    "NOT RUN": "todo",
    "RUNNING": "active",
    "PASS": "done",
    "SKIPPED": "skipped",
    "FAILED": "failed",
}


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
    # Each is set before anything reads it: by `begin`, `specify` and `implement`.
    work: Work
    rubric: Report[Rubric]
    handoff: Report[Handoff]

    def __init__(self, run: Run, number: int, plan: PlannedStep) -> None:
        self.run, self.number, self.plan = run, number, plan
        self.scope = f"step-{number}"
        self.status: Status = "NOT RUN"
        self.activity = ""
        self.attempts: list[Attempt] = []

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


@dataclass
class Source:
    """Changes that were there before a step began."""

    title: str
    description: str
    paths: list[tuple[str, Kind]]


@dataclass
class Integration:
    passed: bool
    findings: IntegrationFindings
    unmet: list[Item]
    report: str


class StepsJob(Job):
    SUMMARY = "summaries/do-in-steps.md"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.name = self.goal = ""
        self.steps: list[Step] = []
        self.found: list[Source] = []
        self.signals: Counter[tuple[int, str]] = Counter()
        # Attempts made under each step number by steps that a conflict has since replaced.
        self.replaced_attempts: Counter[int] = Counter()
        # Checks that a skipped step left red. The judge sees them, but they send no work back.
        self.tolerated: set[str] = set()
        # The work of a step that a conflict halted, which its replacement takes over.
        self.inherited: Work | None = None
        self.integration: Integration | None = None
        self.integrating = False

    @property
    def pending(self) -> list[Step]:
        return [step for step in self.steps if step.status not in ("PASS", "SKIPPED")]

    @property
    def finished(self) -> list[Step]:
        return [step for step in self.steps if step.status in ("PASS", "SKIPPED")]

    @property
    def total(self) -> int:
        return self.steps[-1].number

    @property
    def edited_meanwhile(self) -> list[Source]:
        edits = self.run.timeline.user_edits(self.run.timeline.moments[0], self.run.now)
        paths = list(dict(edit.labelled for edit in edits).items())
        return [Source("The user's edits during the run", "Made while no role was editing.", paths)] if paths else []

    @property
    def decisions(self) -> list[tuple[Step, str]]:
        return [(step, decision) for step in self.finished for decision in step.handoff.value.decisions]

    def steps_that_changed(self, path: str) -> list[int]:
        return [step.number for step in self.steps if any(change.path == path for change in step.changes)]

    def title(self, step: Step) -> str:
        return f"Step {step.number}/{self.total}: {line(step.plan.name, 80)}"

    def carried(self, step: Step | None = None) -> str:
        entries = [earlier.entry() for earlier in self.finished]
        return context.carry(entries, step.plan.depends_on if step else (), "Older steps: steps.md")

    def progress(self) -> list[Row]:
        if not self.steps:
            return [Row("active", "Planning the steps")]
        rows = [Row(_STATES[step.status], f"{step.number}. {step.plan.name}", _detail(step)) for step in self.steps]
        if len(self.steps) > 1:
            result = self.integration
            state: State = (
                "active" if self.integrating else "todo" if not result else "done" if result.passed else "failed"
            )
            rows.append(Row(state, "Integration check"))
        return rows


def _detail(step: Step) -> str:
    scores = " → ".join(step.scores)
    retries = plural(step.retries, "retry", "retries") if step.retries else ""
    return " · ".join(filter(None, (step.model, scores, retries, step.activity if step.status == "RUNNING" else "")))
