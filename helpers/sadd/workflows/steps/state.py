"""Where a /do-in-steps run stands, as its outcomes so far tell it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from msgspec.structs import replace

from sadd.engine.interval import Interval
from sadd.engine.requests import Action, Ask, Check, Launch
from sadd.engine.run import Run
from sadd.messages import _, ngettext
from sadd.replies.steps import Commits, Findings, Handoff, Plan
from sadd.roles import AGENTS, Model, Role
from sadd.rules import context, scoring
from sadd.snapshots.claims import readings
from sadd.text import line
from sadd.workflows.common.asking import agent_for, model_for
from sadd.workflows.common.job import Job, Outcome, Outdated, Row, RowState, Verdict
from sadd.workflows.common.small_change import is_small
from sadd.workflows.common.work import Work
from sadd.workflows.steps.outcomes import (
    Begun,
    Build,
    Integrated,
    Planned,
    Prepared,
    Repair,
    Replanned,
    Source,
    Step,
    StepsOutcome,
)

IMPLEMENTER = Role(AGENTS["implementer"], "steps/implement", Handoff)
JUDGE = Role(AGENTS["judge"], "steps/judge", Findings)

Status = Literal["NOT RUN", "RUNNING", "PASS", "SKIPPED", "FAILED"]
_STATUSES: dict[str, Status] = {"passed": "PASS", "skipped": "SKIPPED", "stuck": "FAILED"}
_ROW_STATES: dict[Status, RowState] = {
    "NOT RUN": "todo",
    "RUNNING": "active",
    "PASS": "done",
    "SKIPPED": "skipped",
    "FAILED": "failed",
}


class StepsJob(Job):
    SUMMARY = "summaries/do-in-steps.md"
    OUTCOMES = StepsOutcome
    BUILDS = True

    def __init__(self, run: Run, *coming: Outcome) -> None:
        super().__init__(run, *coming)
        self._steps: dict[int, Step] = {}
        # By step number: those that still need their first draft, and the latest build of all that have one.
        self.begun: dict[int, Begun] = {}
        self.builds: dict[int, Build] = {}
        # Attempts made under each step number by steps that a conflict has since replaced.
        self.replaced_attempts: Counter[int] = Counter()
        for outcome in self.history:
            self._take_in(outcome)

    def _take_in(self, outcome: Outcome) -> None:
        match outcome:
            case Planned(report=report):
                self._steps = {number: Step(number, step) for number, step in enumerate(report.value.steps, 1)}
            case Begun(step=step):
                self._steps[step.number], self.begun[step.number] = step, outcome
            case Build(step=step):
                self._steps[step.number], self.builds[step.number] = step, outcome
                self.begun.pop(step.number, None)
            case Replanned(steps=steps):
                self.replaced_attempts.update({it.step.number: len(it.attempts) for it in self.open_builds})
                self.begun, self.builds = {}, {number: it for number, it in self.builds.items() if it.is_finished}
                self._steps = {it.number: it for it in (*(done.step for done in self.builds.values()), *steps)}
            case Outdated(subjects=subjects):
                again = {n: replace(it, stage="queued") for n, it in self.builds.items() if it.work.subject in subjects}
                self.builds |= again
            case Repair(step=Step() as step):
                self._steps[step.number] = step

    @cached_property
    def plan(self) -> Plan | None:
        planned = self.latest(Planned)
        return planned.report.value if planned else None

    @property
    def commands(self) -> list[str]:
        planned = self.latest(Planned)
        is_the_plan_s = planned and (planned.is_edited or self.run.settings.checks is None)
        return self.plan.checks if self.plan and is_the_plan_s else super().commands

    @property
    def implementer(self) -> Role[Any]:
        return IMPLEMENTER

    @property
    def judge(self) -> Role[Findings]:
        return JUDGE

    @property
    def was_trivial(self) -> bool:
        """One step with the lowest ratings, which needed no retry and changed little."""
        step, *others = self.steps
        is_easy = (step.plan.complexity, step.plan.scope, step.plan.risk) == ("low", "small", "low")
        return is_easy and not (others or step.plan.critical or step.retries) and is_small(self.run.so_far)

    @property
    def has_plan(self) -> bool:
        return bool(self.plan)

    @property
    def planned_files(self) -> list[str]:
        return [path for step in self.steps for path in step.plan.files]

    @property
    def key_decisions(self) -> list[str]:
        return [decision for _, build in sorted(self.builds.items()) for decision in build.handoff.value.decisions]

    @property
    def key_reports(self) -> list[str]:
        return [planned.report.path for planned in self.every(Planned)[-1:]]

    @property
    def answers(self) -> list[tuple[str, str]]:
        planned = self.latest(Planned)
        return planned.answers if planned else []

    @property
    def git_allowed(self) -> bool:
        return bool(self.plan and self.plan.task_asks_for_git)

    @property
    def commits_in_task(self) -> Commits:
        return self.plan.task_asks_for_commits if self.plan else "no"

    @property
    def goal(self) -> str:
        return (self.plan.goal or "") if self.plan else ""

    @property
    def prepared(self) -> Prepared:
        return self.every(Prepared)[-1]

    @property
    def steps(self) -> list[Step]:
        return [self._steps[number] for number in sorted(self._steps)]

    @property
    def total(self) -> int:
        return max(self._steps)

    @property
    def finished(self) -> list[Build]:
        return [build for _, build in sorted(self.builds.items()) if build.is_finished]

    @property
    def open_builds(self) -> list[Build]:
        return [build for _, build in sorted(self.builds.items()) if not build.is_finished]

    @property
    def pending(self) -> list[Step]:
        return [step for step in self.steps if self.status(step) not in ("PASS", "SKIPPED")]

    @property
    def inherited(self) -> Work | None:
        """The work of a step that a conflict halted, until its replacement has taken it over."""
        latest = next((it for it in reversed(self.history) if isinstance(it, Replanned | Begun)), None)
        return latest.inherited if isinstance(latest, Replanned) and latest.steps[0].number not in self.builds else None

    @property
    def integration(self) -> Integrated | None:
        return self.latest(Integrated)

    @property
    def verdicts(self) -> list[Verdict]:
        """Of several steps, one that has passed is not reopened for a note: the integration check answers for it."""
        passed = [
            Verdict(build.work.subject, build.work, notes=build.notes if len(self._steps) == 1 else None)
            for build in self.finished
            if build.stage == "passed"
        ]
        whole = self.last if isinstance(self.last, Integrated) else None
        return [*passed, Verdict("Integration", whole.work, notes=whole.notes)] if whole else passed

    def claimed_after(self, moment: int) -> set[str]:
        works = [build.work for build in self.builds.values()] + [it for it in [self.inherited] if it]
        return {path for work in works if work.until > moment for path in work.declared}

    def status(self, step: Step) -> Status:
        if step.number in self.begun:
            return "RUNNING"
        return _STATUSES.get(self.builds[step.number].stage, "RUNNING") if step.number in self.builds else "NOT RUN"

    def title(self, step: Step) -> str:
        return _("Step {number}/{total}: {name}").format(
            number=step.number, total=self.total, name=line(step.plan.name, 80)
        )

    def model(self, step: Step) -> Model:
        return model_for(
            self.run, IMPLEMENTER, scoring.model_for_retry(scoring.implementer_model(step.plan), step.spent)
        )

    def model_used(self, step: Step) -> str:
        """The one that last built it, or else the one that will."""
        return self._models_used.get(step.scope) or self.model(step)

    @cached_property
    def _models_used(self) -> dict[str, str]:
        return {call.group: call.model for call in self.run.ledger.calls if call.offer.role == "implementer"}

    def specialist(self, step: Step) -> str | None:
        first = model_for(self.run, IMPLEMENTER, scoring.implementer_model(step.plan))
        return step.plan.agent if step.plan.agent in self.run.ledger.agents and first != "haiku" else None

    def agent(self, step: Step) -> str:
        return agent_for(self.run, IMPLEMENTER, self.specialist(step))

    def sources(self, work: Interval) -> list[Source]:
        """The changes in the tree that no step made."""
        paths = list(dict(edit.labelled for edit in work.whole_run.user_edits).items())
        meanwhile = Source("The user's edits during the run", "Made while no role was editing.", paths)
        return [*self.prepared.found, *([meanwhile] if paths else [])]

    @cached_property
    def steps_that_changed(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for build in self.finished:
            for path in build.work.paths:
                found.setdefault(path, []).append(build.step.number)
        return found

    @cached_property
    def what_changed(self) -> dict[str, list[str]]:
        """For each file, in its implementers' words."""
        found: dict[str, list[str]] = {}
        for build in (self.builds[number] for number in sorted(self.builds)):
            handoff, paths = build.handoff.value, build.work.paths
            said = {path: it.what for it in handoff.claims for path in readings(it, self.run.root, self.run.cwd)}
            for path in paths:
                name = path.rpartition("/")[2]
                about = (change for change in handoff.changes if name in change or len(paths) == 1)
                if (what := said.get(path) or next(about, "")) and what not in found.get(path, ()):
                    found.setdefault(path, []).append(what)
        return found

    def carried(self, step: Step | None = None) -> str:
        """What the finished steps tell `step`."""
        entries = [self._entry(build) for build in self.finished]
        return context.carry(entries, step.plan.depends_on if step else (), "Older steps: steps.md")

    def _entry(self, build: Build) -> context.Entry:
        step, handoff, last = build.step, build.handoff.value, build.attempts[-1].findings if build.attempts else None
        caveat = " (skipped: its edits are unverified)" if build.stage == "skipped" else ""
        link = build.handoff.path.removeprefix(self.run.relative(""))
        interfaces = [change for change in handoff.changes if "`" in change]
        items = [
            *(f"Warning: {warning}" for warning in handoff.warnings),
            *([f"Readiness: {handoff.doubt}"] if handoff.doubt else ()),
            *interfaces,
            *(f"Decision: {decision}" for decision in handoff.decisions),
            *(f"Asked: {question} Answer: {answer}" for question, answer in step.answers),
            *(f"`{change.path}` {change.kind}" for change in build.work.changes[: context.PER_STEP]),
            *(change for change in handoff.changes if change not in interfaces),
            *(f"Optional: {improvement}" for improvement in (last.improvements if last else ())),
        ]
        return context.Entry(step.number, f"Step {step.number}, {line(step.plan.name, 80)}{caveat}: {link}", items)

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        if not self.steps:
            return [Row("active", _("Planning the steps"))]
        activities = {it.ticket.partition("/")[0]: _activity(it) for it in open_requests if not isinstance(it, Ask)}
        rows = [self._row(step, activities.get(step.scope, "")) for step in self.steps]
        if len(self.steps) > 1:
            ended: RowState = "todo" if not self.integration else "done" if self.integration.passed else "failed"
            rows.append(Row("active" if "integration" in activities else ended, _("Integration check")))
        return rows

    def _row(self, step: Step, activity: str) -> Row:
        scores = " → ".join(self.builds[step.number].scores) if step.number in self.builds else ""
        retries = (
            ngettext("{count} retry", "{count} retries", step.retries).format(count=step.retries)
            if step.retries
            else ""
        )
        detail = " · ".join(filter(None, (self.model(step), scores, retries, activity)))
        return Row(_ROW_STATES[self.status(step)], f"{step.number}. {step.plan.name}", detail)


def _activity(request: Launch | Check) -> str:
    return (
        _("checking") if isinstance(request, Check) else _("judging") if request.role.name == "judge" else _("building")
    )
