"""The whole of /sadd:review: which phase follows from what has happened so far."""

from sadd.engine.records import Ending
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.engine.run_index import earlier_checks
from sadd.snapshots.committed import messages_since
from sadd.workflows.common.job import Phase
from sadd.workflows.common.plans import find_checks
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.review import change
from sadd.workflows.review.assessing import assess
from sadd.workflows.review.state import Assessed, Baselined, Opened, ReviewJob


def next_phase(job: ReviewJob) -> Phase | Ending:
    match job.last:
        case None:
            return open_review(job)
        case Opened() as opened:
            return learn_baseline(job, opened)
        case Assessed(work=work) if not work.changes:
            return "stopped"
        case Assessed() as assessed:
            return "passed" if assessed.passed else "failed"
    return assess(job)


def open_review(job: ReviewJob) -> Phase:
    run = job.run
    work = yield from change.take(job)
    messages = yield from run.fact("commit messages", lambda: messages_since(run.root, run.settings.base), str)
    checks = yield from _checks(run)
    yield from run.show("notices/reviewing.md", work=work, checks=checks)
    return [Opened(work, checks, messages)]


def _checks(run: Run) -> Flow[list[str]]:
    if run.settings.checks is not None:
        return run.settings.checks
    earlier = yield from run.fact("earlier checks", lambda: earlier_checks(run.root, run.id, run.start.cwd), list[str])
    return earlier or (yield from find_checks(run))


def learn_baseline(job: ReviewJob, opened: Opened) -> Phase:
    yield from job.checks.learn_in_copy(opened.work)
    return [Baselined()]


WORKFLOW = Workflow(
    ReviewJob,
    next_phase,
    revision=1,
    usage="[what was asked] [--since REV] [--reviewers=a,b] [--check COMMAND]",
    flags=("since", "reviewers", "all-reviewers", "check", "model", "strict", "budget"),
    takes="optional task",
    settle=change.settle,
)
