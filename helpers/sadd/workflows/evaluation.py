"""One eval case: a ready-made change is put to the real meta-judge and judge, or to the reviewers."""

from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sadd import files
from sadd.engine.records import Checked, Ending
from sadd.engine.requests import Flow
from sadd.engine.run import Report, Run
from sadd.errors import SaddError
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, Implementation
from sadd.replies.shapes import Shape
from sadd.replies.steps import Handoff, PlannedStep
from sadd.rules.standing import CheckResult
from sadd.templates import render
from sadd.workflows.common.job import Job, Outcome, Phase
from sadd.workflows.common.work import Claims, Work, inspect
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.pir2.outcomes import Drafted, Reviewed, Round
from sadd.workflows.pir2.reviewing import review
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.steps import judging
from sadd.workflows.steps.building import specify
from sadd.workflows.steps.outcomes import Begun, Build, Prepared, Step
from sadd.workflows.steps.state import StepsJob

S = TypeVar("S", bound=Shape)

SUBMISSION = "submission.json"


class Submission(Struct):
    """The part of a case that the roles may see. Its truth and hidden test are not in it."""

    step: PlannedStep
    change: dict[str, str]
    summary: str
    check: str
    output: str
    reviewers: bool


class Evaluated(Outcome, frozen=True):
    passed: bool


class EvalJob(Job):
    SUMMARY = "summaries/eval.md"
    OUTCOMES = Evaluated


def next_phase(job: EvalJob) -> Phase | Ending:
    if isinstance(job.last, Evaluated):
        return "passed" if job.last.passed else "failed"
    return evaluate(job)


def evaluate(job: EvalJob) -> Phase:
    run, path = job.run, job.run.folder / SUBMISSION
    if not path.exists():
        raise SaddError("An eval run is started by `sadd eval`.")
    case = yield from run.fact("case", lambda: msgspec.json.decode(path.read_bytes(), type=Submission), Submission)
    yield from job.watch.first_snapshot()
    work = Work(run.tree, 0, 0, subject="Step 1", scope="step-1")
    return [Evaluated((yield from (_review(run, work, case) if case.reviewers else _judge(run, work, case))))]


def _judge(run: Run, work: Work, case: Submission) -> Flow[bool]:
    job = StepsJob(run, Prepared("eval", []), Begun(Step(1, case.step), work))
    step, rubric = yield from specify(job, job.steps[0], work)
    handoff = yield from _report(run, Handoff, "evals/handoff.md", case)
    build = Build(step, (yield from _apply(job, work, case, handoff.value)), rubric, handoff, "built")
    check = Checked("Step 1", build.work.end.id, case.check, "passed", CheckResult("passed", 0, case.output))
    job.checks.state = replace(
        job.checks.state, latest=[(yield from run.record("checked", "", lambda: check, Checked))]
    )
    findings = yield from judging.judge(job, build, [], build.work)
    if findings.value.is_request():
        return False
    attempt, judgement = yield from judging.decide(job, build, findings)
    yield from run.record("judgement", "", lambda: judgement, type(judgement))
    return attempt.passed


def _review(run: Run, work: Work, case: Submission) -> Flow[bool]:
    plan = yield from _report(run, Blueprint, "evals/plan.md", case)
    report = yield from _report(run, Implementation, "evals/implementation.md", case)
    job = Pir2Job(run, Drafted(plan), Round(work, [report]))
    yield from _apply(job, work, case, report.value)
    return all(isinstance(it, Reviewed) and it.passed for it in (yield from review(job)))


def _report(run: Run, shape: type[S], template: str, case: Submission) -> Flow[Report[S]]:
    text = render(template, case=case)
    return run.report(shape, parse(text, shape), text)


def _apply(job: Job, work: Work, case: Submission, report: Claims) -> Flow[Work]:
    def write() -> None:
        for path, content in case.change.items():
            files.write(work.tree.path / path, content)
        work.tree.written()

    yield from job.run.fact("apply the change", write)
    return (yield from inspect(job.run, (yield from job.watch.extend(work, work.scope)), [report]))


WORKFLOW = Workflow(EvalJob, next_phase, revision=1, usage="<task>", flags=("model", "strict"))
