"""A role may stop to ask a question, or to say that two steps conflict. Neither costs a retry."""

import re

from msgspec.structs import replace

from sadd.engine.requests import Flow
from sadd.messages import _
from sadd.replies.steps import Clarification, Findings, Handoff
from sadd.roles import AGENTS, Role
from sadd.workflows.common.asking import ask, consult, words_for
from sadd.workflows.common.job import Phase
from sadd.workflows.common.work import Work
from sadd.workflows.steps.outcomes import Halted, Step
from sadd.workflows.steps.state import StepsJob

CLARIFIER = Role(AGENTS["explorer"], "steps/clarify", Clarification)


class ConflictError(Exception):
    """Halts the step, so that the planner can mend the plan."""

    def __init__(self, halted: Halted) -> None:
        self.halted = halted


def halting_on_conflict(phase: Phase) -> Phase:
    try:
        return (yield from phase)
    except ConflictError as conflict:
        return [conflict.halted]


def answer_request(job: StepsJob, step: Step, work: Work, report: Handoff | Findings) -> Flow[Step]:
    """The step with the answer to what `report` asks, for its role to run again."""
    if job.run.settings.quick:
        # There is no other step to explore, and no plan to mend.
        return (yield from ask_user(job, step, report.conflict or report.missing_context or ""))
    if report.conflict:
        return (yield from _settle_conflict(job, Halted(step, work, report.conflict)))
    question = report.missing_context or ""
    if not step.clarified:
        step, label = replace(step, clarified=True), _("Clarify for step {number}").format(number=step.number)
        found = yield from consult(job.run, CLARIFIER, f"{step.scope}/explorer", label, job=job, question=question)
        said = found.value.answer or found.text.strip()
        if not re.match(r"\W*(?:answer\W+)?(?:unknown|none|不明)\s*(?:$|[^\w\s])", said, re.IGNORECASE):
            return _with_answer(step, question, said)
    return (yield from ask_user(job, step, question))


def ask_user(job: StepsJob, step: Step, question: str) -> Flow[Step]:
    answer = yield from ask(job.run, step.scope, "question", step=step, question=question)
    left_open = "The user leaves this to your judgement. Take the most conventional reading, and say which."
    return _with_answer(step, question, answer.text or left_open)


def _settle_conflict(job: StepsJob, halted: Halted) -> Flow[Step]:
    """A step's first conflict goes to the planner, and any later one to the user."""
    step = halted.step
    if not any(earlier.step.number == step.number for earlier in job.every(Halted)):
        raise ConflictError(halted)
    while True:
        answer = yield from ask(job.run, step.scope, "conflict", step=step, reason=halted.reason)
        if answer.choice == "replan":
            raise ConflictError(replace(halted, wishes=[answer.text] if answer.text else []))
        if words := (yield from words_for(job.run, step.scope, answer)):
            return _with_answer(step, halted.reason, words)


def _with_answer(step: Step, question: str, answer: str) -> Step:
    return replace(step, answers=[*step.answers, (question, answer)])
