"""One eval case: a ready-made change is put to the real meta-judge and judge, or to the reviewers."""

import msgspec
from msgspec import Struct

from sadd.engine.records import Checked, Ending
from sadd.engine.requests import Flow
from sadd.errors import SaddError
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, Implementation
from sadd.replies.steps import Handoff, PlannedStep
from sadd.rules.standing import CheckResult
from sadd.templates import render
from sadd.workflows.common.agents import Report
from sadd.workflows.common.job import Job, Workflow
from sadd.workflows.common.watching import look
from sadd.workflows.common.work import Claims, Work, inspect
from sadd.workflows.pir2.reviewing import review_round
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.steps.building import begin
from sadd.workflows.steps.judging import decide, judge, specify
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Step
from sadd.workspace import files

SUBMISSION = "submission.json"


class Submission(Struct):
    """The part of a case that the roles may see. Its truth and hidden test are not in it."""

    step: PlannedStep
    change: dict[str, str]
    summary: str
    check: str
    output: str
    reviewers: bool


class EvalJob(Job):
    SUMMARY = "summaries/eval.md"


def evaluate(job: EvalJob) -> Flow[Ending]:
    path = job.run.folder / SUBMISSION
    if not path.exists():
        raise SaddError("An eval run is started by `sadd eval`.")
    case = yield from job.run.fact("case", lambda: msgspec.json.decode(path.read_bytes(), type=Submission), Submission)
    passed = yield from (_review(job, case) if case.reviewers else _judge(job, case))
    return "passed" if passed else "failed"


def _judge(outer: EvalJob, case: Submission) -> Flow[bool]:
    run, job = outer.run, StepsJob(outer.run)
    step = Step(run, 1, case.step)
    job.name, job.steps = "eval", [step]
    yield from begin(job, [step])
    yield from specify(job, step)
    text = render("evals/handoff.md", case=case)
    step.handoff = Report(parse(text, Handoff), text, "")
    yield from _apply(step.work, case, step.handoff.value)
    check = Checked("Step 1", run.now.id, case.check, "passed", CheckResult("passed", 0, case.output))
    findings = yield from judge(job, step, [check])
    if findings.is_request():
        return False
    return (yield from decide(job, step, findings, run.now.id)).passed


def _review(outer: EvalJob, case: Submission) -> Flow[bool]:
    run, job = outer.run, Pir2Job(outer.run)
    job.reviewers = run.settings.usual_reviewers
    plan, report = render("evals/plan.md", case=case), render("evals/implementation.md", case=case)
    job.plans.append(Report(parse(plan, Blueprint), plan, ""))
    job.implementations.append(Report(parse(report, Implementation), report, ""))
    yield from _apply(Work(run, "implement", "Round 1", run.now), case, job.implementations[0].value)
    return (yield from review_round(job))


def _apply(work: Work, case: Submission, report: Claims) -> Flow[None]:
    run = work.run
    for path, content in case.change.items():
        yield from run.fact("apply", lambda: files.write(run.root / path, content))
    yield from look(run, work.scope)
    yield from inspect(work, [report])


WORKFLOW = Workflow(EvalJob, evaluate, usage="<task>", flags=("model", "strict"))
