"""A role may stop to say that it lacks context, or that two steps conflict. Neither costs a retry."""

import re

from sadd.engine.requests import Flow
from sadd.replies.steps import Findings, Handoff
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.steps import cast
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Step


class ConflictError(Exception):
    """Halts the step, so that the planner can mend the plan."""

    def __init__(self, step: Step, reason: str, wishes: tuple[str, ...] = ()) -> None:
        self.step, self.reason, self.wishes = step, reason, wishes


def heed(job: StepsJob, step: Step, report: Handoff | Findings) -> Flow[bool]:
    """Whether the report was a signal, now answered, so that its role should run again."""
    if report.conflict:
        yield from _conflict(job, step, report.conflict)
    elif report.missing_context:
        step.answers.append((report.missing_context, (yield from _clarify(job, step, report.missing_context))))
    return report.is_request()


def _is_first(job: StepsJob, step: Step, kind: str) -> bool:
    job.signals[step.number, kind] += 1
    return job.signals[step.number, kind] == 1


def _conflict(job: StepsJob, step: Step, reason: str) -> Flow[None]:
    if _is_first(job, step, "conflict"):
        raise ConflictError(step, reason)
    while True:
        answer = yield from ask(job.run, step.scope, "conflict", step=step, reason=reason)
        if answer.choice == "replan":
            raise ConflictError(step, reason, (answer.text,) if answer.text else ())
        if words := (yield from words_for(job.run, step.scope, answer)):
            step.answers.append((reason, words))
            return


def _clarify(job: StepsJob, step: Step, question: str) -> Flow[str]:
    if _is_first(job, step, "missing context"):
        label = f"Clarify for step {step.number}"
        found = yield from consult(job.run, cast.CLARIFIER, f"{step.scope}/explorer", label, job=job, question=question)
        said = found.value.answer or found.text.strip()
        if not re.match(r"\W*(?:answer\W+)?(?:unknown|none|不明)\s*(?:$|[^\w\s])", said, re.IGNORECASE):
            return said
    return (yield from ask_about(job, step, question))


def ask_about(job: StepsJob, step: Step, question: str) -> Flow[str]:
    answer = yield from ask(job.run, step.scope, "question", step=step, question=question)
    return answer.text or "The user leaves this to your judgement. Take the most conventional reading, and say which."
