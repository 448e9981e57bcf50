"""What a /do-in-steps run knows so far."""

from collections import Counter
from dataclasses import dataclass

from sadd.engine.run import Run
from sadd.replies.steps import IntegrationFindings, Item
from sadd.rules import context
from sadd.text import line, plural
from sadd.workflows.common.job import Job, Row, RowState
from sadd.workflows.common.work import Work
from sadd.workflows.steps.step import Status, Step
from sadd.workspace.changes import Kind

REPORTS = ".specs/reports"
_STATES: dict[Status, RowState] = {
    "NOT RUN": "todo",
    "RUNNING": "active",
    "PASS": "done",
    "SKIPPED": "skipped",
    "FAILED": "failed",
}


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
            rows.append(Row(self._integration_state(), "Integration check"))
        return rows

    def _integration_state(self) -> RowState:
        if self.integrating:
            return "active"
        if self.integration is None:
            return "todo"
        return "done" if self.integration.passed else "failed"


def _detail(step: Step) -> str:
    scores = " → ".join(step.scores)
    retries = plural(step.retries, "retry", "retries") if step.retries else ""
    return " · ".join(filter(None, (step.model, scores, retries, step.activity if step.status == "RUNNING" else "")))
