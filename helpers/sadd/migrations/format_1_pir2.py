"""The outcomes of a /pir2 or /brainstorm run in format 1."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from sadd.engine.interval import Interval
from sadd.engine.journal import Entry
from sadd.engine.records import Answer, Inspection, Judgement, Reply
from sadd.engine.run import Report, Run
from sadd.migrations.format_1 import Reader
from sadd.replies.pir2 import (
    Blueprint,
    FeedbackCheck,
    Implementation,
    Refactoring,
    Review,
    TestReport,
    Triage,
    Walkthrough,
)
from sadd.replies.retro import Retrospective
from sadd.replies.shapes import Shape
from sadd.rules.language import picked_numbers, resume_intent
from sadd.workflows.common.job import Outcome
from sadd.workflows.common.work import Work
from sadd.workflows.pir2 import implementing, notes, planning
from sadd.workflows.pir2.outcomes import (
    MAIN,
    SINGLE,
    Agreed,
    Assigned,
    Carried,
    Closed,
    Deferred,
    Designed,
    Drafted,
    Explorations,
    Extended,
    GaveUp,
    Opened,
    Part,
    Recorded,
    Refactor,
    Reflected,
    Replan,
    Reviewed,
    Round,
    Ruling,
    Tested,
    Triaged,
)
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro.proposals import Edit

_SHAPES: dict[str, Any] = {
    "triage": Triage,
    "planner": Blueprint,
    "implementer": Implementation,
    "reviewer": Review,
    "refactor-advisor": Refactoring,
    "tester": TestReport,
    "walkthrough": Walkthrough,
    "retrospector": Retrospective,
}


class Pir2Reader(Reader):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.done: list[Outcome] = []
        # The latest report under each ticket's subject, and the latest answer at each gate.
        self.reports: dict[str, Report[Any]] = {}
        self.answers: dict[str, Answer] = {}
        # What has come in since the last outcome.
        self.explored: list[Report[Shape]] = []
        self.built: list[Report[Implementation]] = []
        self.verdicts: list[bool] = []
        self.chosen = ""

    @property
    def job(self) -> Pir2Job:
        return Pir2Job(self.run, *self.done)

    def outcomes(self) -> Iterator[Outcome]:
        if not any(ticket.startswith("explore/") for ticket in self.launched):
            self._end_exploration()
        yield from self.done

    def _end_exploration(self) -> None:
        if not self.explored:
            return
        job, deep = (
            self.job,
            any(call.offer.model != "haiku" for call in self.run.ledger.calls if call.offer.role == "explorer"),
        )
        if not job.explorations:
            triage = self.reports["explore/triage"]
            design = (triage.value.design or "").rpartition("/")[2]
            is_listed = design in self.journal.read("explore/names-1", list[list[str]])[1]
            self.done.append(Triaged(triage, f"docs/brainstorm/{design}" if is_listed else ""))
        self.done.append(
            Explorations(self.explored, "plan" if job.plans else "design" if job.explorations else "survey", deep)
        )
        self.explored = []

    def _end_choice(self) -> None:
        if self.chosen and (decision := self.job.plan.value.choice):
            self.done += planning.choice_outcomes(decision, self.chosen)
        self.chosen = ""

    def on_reply(self, scope: str, role: str, ticket: str) -> None:
        subject = ticket.rpartition("-")[0]
        self.reports[subject] = report = self.report(_SHAPES.get(role, Shape))
        if scope == "explore" and role != "triage":
            self.explored.append(report)
        elif role == "planner":
            self.done.append(Drafted(report))
        elif role == "implementer" and not report.value.exploration:
            self.built.append(report)
        elif role == "refactor-advisor" and not report.value.proposals:
            self.done.append(Refactor([]))
        elif (
            role in ("walkthrough", "retrospector")
            and {"close/walkthrough", "retro/retrospector"} <= self.reports.keys()
        ):
            self.done.append(Reflected(self.reports["close/walkthrough"], self.reports["retro/retrospector"]))

    def on_entry(self, scope: str, entry: Entry) -> None:
        name, read = entry.name, self.journal.read
        if name == "explore/names-1" and "open/handoff-1" in self.journal.named:
            carried = read("open/handoff-1", Carried)
            resumes = resume_intent(self.run.task) == "plain" or self._choice("resume") == "resume"
            self.done.append(
                Opened("new" if not carried.exists else "resume" if resumes else "passive-notice", carried)
            )
        elif entry.kind == "offer" and name.startswith("plan/planner"):
            self._end_exploration()
            self._end_choice()
        elif name.startswith("file:docs/brainstorm/"):
            self.done.append(Designed(self.answers["brainstorm"].text, read(name, str)))
        elif name.startswith("file:docs/plans/"):
            self._end_choice()
            self.done.append(Recorded(read(name, str)))
        elif name.startswith("file:destructive-change-check.md"):
            self.done.append(planning.safeguards_for(self.job, in_full=self._choice("risk") != "yes"))
            self.answers.pop("risk", None)
        elif name.startswith("plan/notice"):
            self.done.append(Agreed(self.job.plan.value.titles))
        elif entry.kind == "inspection":
            self._inspect(read(name, Inspection))
        elif name == "close/walkthrough-1#1:offer" and not isinstance(self.job.last, Tested | GaveUp):
            self.done.append(Tested(None, passed=True, work=Interval(self.run.tree, 0, self.now)))
        elif name == "close/next-steps-1":
            advice, edits = read("retro/books-1", tuple[list[str], list[Edit]])
            is_settled = any(answer.gate == "proposals" for _, answer in self.run.ledger.decisions)
            handoff = read("close/handoff-1", str) if "close/handoff-1" in self.journal.named else "left as it was"
            self.done.append(Closed(advice, [] if is_settled else edits, handoff, read(name, str)))

    def _choice(self, gate: str) -> str:
        return self.answers[gate].choice if gate in self.answers else ""

    def on_answer(self, scope: str, answer: Answer) -> None:
        self._end_exploration()
        self.answers[answer.gate], job = answer, self.job
        match answer.gate, answer.choice:
            case "brainstorm", "skip":
                self.done.append(Designed())
            case "deviation", _:
                self.done += planning.deviation_outcomes(job.plan.value.deviation, answer)
            case "choice", _ if decision := job.plan.value.choice:
                self.chosen = f"{decision.options.get(answer.choice, '')}\n{answer.text}".strip()
            case "reading" | "direction", _:
                self.chosen += f"\nAsked what that means, the user answered: {answer.label} {answer.text}"
            case "feedback", _:
                check = Report(self.journal, FeedbackCheck, *self.reports["plan/checker"].stored)
                self.done += planning.feedback_outcomes(check.value.conflicts, answer)
            case "phantom", "proceed":
                self._end_round()
            case "main", "done":
                self._end_round_in_conversation(answer.text)
            case "main", "subagent":
                self._change_work(actor=SINGLE)
            case "unresolved", "accept":
                items = job.rounds[-1].unresolved
                self.done += [Ruling("unresolved", f"Accepted these as they are: {' '.join(items)}"), Deferred(items)]
            case "unresolved", "replan":
                self.done.append(Replan(f"The implementer left items unresolved. {answer.text}"))
            case "refactor", "none":
                self.done.append(Refactor(self.reports["review/refactor-advisor"].value.proposals))
            case "extension", "yes":
                report = self.reports["test/tester"]
                self.done.append(Extended(report, [it for it in report.value.extension[1] if it not in job.test_scope]))
            case "continuation", "no":
                self.done.append(GaveUp())

    def on_baseline(self, mark: str) -> None:
        job, subject = self.job, mark.replace("round-", "Round ")
        assigned = Assigned(
            Work(self.run.tree, self.now, self.now, subject=subject, scope="implement"), [Part()], "plan"
        )
        match job.last:
            case Agreed() if self.run.settings.actor == MAIN or (
                job.plan.value.main_actor and self._choice("actor") == "yes"
            ):
                assigned = replace(assigned, work=replace(assigned.work, actor=MAIN))
            case Agreed() if not job.rounds and not implementing.split_problem(job.plan.value):
                actor, parts = implementing.split(job.plan.value)
                assigned = replace(assigned, work=replace(assigned.work, actor=actor), parts=parts)
            case Round():
                said = self.answers["unresolved"].text
                self.done.append(Ruling("unresolved", f"Told the implementer: {said}"))
                assigned = replace(assigned, purpose="instructions", instructions=said)
            case Reviewed(passed=False, reports=reports):
                failing = [report for report in reports.values() if not report.value.passed]
                assigned = replace(assigned, purpose="review", parts=[Part(fixing=[*failing])])
            case Reviewed():
                proposals, said = self.reports["review/refactor-advisor"].value.proposals, self.answers["refactor"].text
                picked = picked_numbers(said, len(proposals)) if said else list(range(1, len(proposals) + 1))
                self.done.append(Refactor(proposals, picked or [], "" if picked else said))
                assigned = replace(assigned, purpose="refactor")
            case Tested():
                assigned = replace(assigned, purpose="test", parts=[Part(fixing=[job.tests[-1]])])
        self.done.append(assigned)
        self.built = []

    def _change_work(self, **changes: Any) -> Assigned:
        assigned = self.done[-1]
        assert isinstance(assigned, Assigned)
        self.done[-1] = changed = replace(assigned, work=replace(assigned.work, **changes))
        return changed

    def _inspect(self, inspection: Inspection) -> None:
        if not self._change_work(completion=inspection.completion).work.is_phantom:
            self._end_round()

    def _end_round(self) -> None:
        assigned, job = self._change_work(until=self.now), self.job
        reports = self.built if len(assigned.parts) > 1 or assigned.purpose == "review" else self.built[-1:]
        completed = [title for report in reports for title in notes.completed_titles(job, report.value)]
        self.done.append(Round(assigned.work, reports, completed))

    def _end_round_in_conversation(self, said: str) -> None:
        name, value = f"report of round {len(self.job.rounds) + 1}", implementing.own_report(self.job, said)
        if name not in self.journal.named:
            self.journal.append("report", name, Reply(value.summary, msgspec.Raw(msgspec.json.encode(value))))
        self.built = [Report(self.journal, Implementation, name, self.run.relative("implementation-01.md"))]
        self._end_round()

    def on_judgement(self, scope: str, judgement: Judgement) -> None:
        if judgement.role == "tester":
            self.done.append(
                Tested(self.reports["test/tester"], judgement.passed, Interval(self.run.tree, 0, self.now))
            )
            return
        self.verdicts.append(judgement.passed)
        if len(self.verdicts) == len(names := self.job.safeguards.reviewers):
            judged = next(moment.index for moment in self.run.tree.moments if moment.id == judgement.snapshot)
            reports = {name: self.reports[f"review/{name}"] for name in names}
            self.done.append(Reviewed(Interval(self.run.tree, 0, judged), reports, all(self.verdicts)))
            self.verdicts = []
