"""The outcomes of a /do-in-steps run in format 1."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from sadd.engine.interval import Interval
from sadd.engine.journal import Entry
from sadd.engine.records import Answer, Inspection, Judgement
from sadd.engine.run import Report, Run
from sadd.globs import covers
from sadd.migrations.format_1 import Reader
from sadd.replies.steps import Findings, Handoff, IntegrationFindings, Plan, Replan, Rubric
from sadd.workflows.common.job import Outcome
from sadd.workflows.common.work import Work
from sadd.workflows.steps import integration, judging
from sadd.workflows.steps.outcomes import (
    Attempt,
    Begun,
    Build,
    Integrated,
    Planned,
    Prepared,
    Repair,
    Replanned,
    Source,
    Stage,
    Step,
)
from sadd.workflows.steps.state import StepsJob


@dataclass
class _Draft:
    """A step that has begun."""

    step: Step
    work: Work
    stage: Stage = "built"
    rubric: Report[Rubric] | None = None
    handoff: Report[Handoff] | None = None
    judge: Report[Findings] | None = None
    attempts: list[Attempt] = field(default_factory=list)
    # What one of its roles last asked.
    question: str = ""
    # In a parallel batch, the files that its first draft claimed, and whether it has been built again since.
    claimed: list[str] | None = None
    rebuilt: bool = False

    @property
    def build(self) -> Build | None:
        if not self.rubric or not self.handoff:
            return None
        return Build(self.step, self.work, self.rubric, self.handoff, self.stage, self.attempts)

    @property
    def is_open(self) -> bool:
        return self.stage not in ("passed", "skipped")

    def owns(self, path: str) -> bool:
        return path in (*self.work.declared, *(self.claimed or ())) or covers(self.step.plan.files, path)


class StepsReader(Reader):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.planned: Planned | None = None
        self.steps: list[Step] = []
        self.drafts: dict[str, _Draft] = {}
        self.current = ""
        self.remedy: Replan | None = None
        self.inherited: Work | None = None
        self.integration: Report[IntegrationFindings] | None = None
        self.ending: list[Outcome] = []

    def on_baseline(self, mark: str) -> None:
        step = next(step for step in self.steps if step.scope == mark)
        since = self.inherited.since if self.inherited else self.now
        self.drafts[mark] = _Draft(
            step, Work(self.run.tree, since, self.now, subject=f"Step {step.number}", scope=mark)
        )
        self.inherited, self.ending = None, []

    def on_reply(self, scope: str, role: str, ticket: str) -> None:
        if scope == "plan":
            self.planned = Planned(self.report(Plan), agreed=not self.run.settings.confirm)
            self.steps = [Step(number, step) for number, step in enumerate(self.planned.report.value.steps, 1)]
        elif scope == "integration":
            self.integration = self.report(IntegrationFindings)
        elif role == "step-planner":
            self.remedy = self.report(Replan).value
        elif role == "meta-judge":
            draft, rubric = self.drafts[scope], self.report(Rubric)
            draft.question, draft.rubric = rubric.value.question or "", None if rubric.value.question else rubric
        elif role == "judge":
            draft = self.drafts[scope]
            draft.judge = self.report(Findings)
            draft.question = draft.judge.value.missing_context or draft.judge.value.conflict or ""
        elif role == "implementer":
            draft, handoff = self.drafts[scope], self.report(Handoff)
            # One that stopped to ask something has yet to be heard, as a queued step has.
            draft.stage = "queued" if handoff.value.is_request() and not draft.attempts else "built"
            draft.handoff, draft.rebuilt = handoff, draft.claimed is not None
            draft.question = handoff.value.missing_context or handoff.value.conflict or draft.question

    def on_entry(self, scope: str, entry: Entry) -> None:
        if not (draft := self.drafts.get(scope)):
            return
        if entry.kind in ("offer", "check", "judgement"):
            self.current = scope
        if entry.kind == "claimed":
            draft.claimed = self.journal.read(entry.name, list[str])
        elif entry.kind == "inspection":
            draft.work = replace(draft.work, completion=self.journal.read(entry.name, Inspection).completion)
        elif entry.kind == "snapshot" and self.journal.entries[entry.number - 2].kind == "checked":
            broken = [check for check in self.checks.blocking if check.value.subject == draft.work.subject]
            if broken and not draft.step.plan.breaks_checks:
                self._add_attempt(draft, judging.broken_attempt(broken))

    def on_judgement(self, scope: str, judgement: Judgement) -> None:
        if self.integration and scope == "integration":
            items = zip(integration.integration_checklist(), judgement.criteria, strict=True)
            unmet = [(item, evidence) for item, (_, answer, evidence) in items if answer == "NO"]
            issues, whole = self.integration.value.issues, Interval(self.run.tree, 0, self.now)
            self.ending = [Integrated(self.integration, judgement.passed, unmet, issues, whole, self.integration.path)]
        elif (build := (draft := self.drafts[scope]).build) and draft.judge:
            attempt = judging.score(StepsJob(self.run), build, draft.judge)
            self._add_attempt(draft, replace(attempt, passed=judgement.passed, report=draft.judge.path))

    def _add_attempt(self, draft: _Draft, attempt: Attempt) -> None:
        draft.attempts.append(attempt)
        if attempt.passed:
            self._finish(draft, "passed")
        else:
            draft.step, draft.stage = judging.after_failure(draft.step, self.run.settings.max_retries)

    def _finish(self, draft: _Draft, stage: Stage) -> None:
        draft.stage, draft.work = stage, replace(draft.work, until=self.now)
        self.checks.accept(skipped=stage == "skipped")

    def on_answer(self, scope: str, answer: Answer) -> None:
        draft = self.drafts.get(scope)
        if self.planned and answer.gate == "confirm":
            self.planned = replace(self.planned, agreed=answer.choice == "go")
        elif answer.gate == "integration" and isinstance(failure := self.ending[0], Integrated):
            self.ending.append(Repair(None))
            if answer.choice == "repair":
                self.steps.append(integration.repair_step(self.steps, [], failure, answer.text))
                self.ending = []
                self.checks.tolerate_nothing()
        elif draft and self.remedy and (answer.gate, answer.choice) == ("remedy", "go"):
            self.drafts = {name: other for name, other in self.drafts.items() if not other.is_open}
            self.steps, self.inherited = [other.step for other in self.drafts.values()], draft.work
            first = max((step.number for step in self.steps), default=0) + 1
            self.steps += [Step(number, step) for number, step in enumerate(self.remedy.steps, first)]
        elif draft and answer.gate in ("question", "conflict") and answer.choice != "replan":
            said = answer.text or answer.label
            draft.step = replace(draft.step, answers=[*draft.step.answers, (draft.question, said)])
        elif draft and (answer.gate, answer.choice) == ("escalation", "skip"):
            self._finish(draft, "skipped")
        elif draft and answer.gate == "escalation" and answer.text:
            draft.step = judging.after_escalation(draft.step, answer.choice, answer.text, self.run.settings.max_retries)
            draft.stage = "guided"
            if answer.choice == "modify":
                draft.rubric = draft.handoff = None

    def outcomes(self) -> Iterator[Outcome]:
        if self.planned:
            yield self.planned
        if self.inherited:
            self.on_baseline(next(step.scope for step in self.steps if step.scope not in self.drafts))
        if not self.drafts:
            return
        yield Prepared(self.journal.read("plan/name-1", str), self.journal.read("plan/found-1", list[Source]))
        drafts = list(self.drafts.values())
        yield Replanned(self.steps, drafts[0].work)
        for draft in drafts:
            yield self._outcome_of(draft, [other for other in drafts if other is not draft])
        yield from self.ending

    def _outcome_of(self, draft: _Draft, others: list[_Draft]) -> Outcome:
        work = replace(draft.work, until=self.now) if draft.is_open else draft.work
        if draft.claimed is not None:
            theirs = (it for it in work.deltas if not draft.owns(it.path) and any(one.owns(it.path) for one in others))
            work = replace(work, elsewhere=list(theirs))
        draft.work, scope = work, draft.step.scope
        # Until a batch's files have been shared out, none of its drafts is known to be whole.
        is_in_batch = draft.is_open and any(other.is_open for other in others)
        if not (build := draft.build) or (is_in_batch and draft.claimed is None):
            return Begun(draft.step, work)
        if not draft.is_open:
            return build
        shared = [path for path in draft.claimed or () if not draft.rebuilt and any(it.owns(path) for it in others)]
        if draft.stage in ("built", "queued") and any(it.startswith(f"{scope}/implementer") for it in self.launched):
            return replace(build, stage="guided")
        if draft.claimed is not None and not (shared or draft.rebuilt or draft.attempts):
            return replace(build, stage="batched")
        return replace(build, stage="queued", collided=shared) if shared or scope != self.current else build
