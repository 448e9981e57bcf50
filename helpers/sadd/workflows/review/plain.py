"""What `sadd eval` compares a review with: one agent, asked to review the change, with none of sadd's evidence."""

from sadd.engine.records import Ending, Judgement
from sadd.errors import SaddError
from sadd.messages import _
from sadd.replies.pir2 import Verdict
from sadd.replies.shapes import MarkdownReply
from sadd.roles import SHELL, Agent, Role
from sadd.workflows.common.asking import consult
from sadd.workflows.common.job import Job, Outcome, Phase
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.review import change


class PlainReview(MarkdownReply, kw_only=True):
    verdict: Verdict = ""


# It has no agent file, and the host's own general agent plays it. Its model is the judge's.
PLAIN = Role(Agent("plain-review", "", "opus", SHELL), "review/plain", PlainReview)


class Evaluated(Outcome, frozen=True):
    passed: bool


class PlainJob(Job):
    SUMMARY = "summaries/eval.md"
    OUTCOMES = Evaluated


def next_phase(job: PlainJob) -> Phase | Ending:
    if isinstance(job.last, Evaluated):
        return "passed" if job.last.passed else "failed"
    return evaluate(job)


def evaluate(job: PlainJob) -> Phase:
    run = job.run
    if not run.settings.base:
        raise SaddError(_("An earlier release prepared this case. Prepare it again with `sadd eval`."))
    work = yield from change.take(job)
    report = yield from consult(
        run,
        PLAIN,
        f"{change.SCOPE}/plain",
        _("Plain review"),
        model=run.settings.models.get("judge"),
        specialist="general-purpose",
        work=work,
    )
    passed = report.value.verdict == "PASS"
    said = Judgement(subject=work.subject, role=PLAIN.name, snapshot=work.end.id, passed=passed, summary=report.text)
    yield from run.record("judgement", work.subject, lambda: said, Judgement)
    return [Evaluated(passed)]


WORKFLOW = Workflow(
    PlainJob,
    next_phase,
    revision=2,
    usage="<task>",
    flags=("since", "model"),
    takes="optional task",
    settle=change.settle,
)
