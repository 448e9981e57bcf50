"""The whole of /pir2: which phase follows from what has happened so far."""

from collections.abc import Collection
from pathlib import Path

from sadd.config import Settings
from sadd.engine.records import Ending
from sadd.errors import SaddError
from sadd.messages import _
from sadd.workflows.common.job import Outdated, Phase, Shelved
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.pir2 import closing, exploring, implementing, notes, planning, reviewing, testing
from sadd.workflows.pir2.outcomes import (
    Agreed,
    Approved,
    Assigned,
    Confirmed,
    Deferred,
    Designed,
    Drafted,
    Explorations,
    Extended,
    GaveUp,
    Opened,
    Refactor,
    Reflected,
    Replan,
    Reviewed,
    Round,
    Safeguards,
    Tested,
)
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.retro.proposals import offer_and_tell

MOST_INNER_LOOPS = 3


def next_phase(job: Pir2Job) -> Phase | Ending:
    match job.last:
        case None:
            return exploring.open_run(job)
        case Opened() if job.run.start.written_plan:
            return planning.take_written(job)
        case Opened():
            return exploring.survey(job)
        case Explorations(purpose="survey") if exploring.needs_design(job):
            return exploring.brainstorm(job)
        case Designed(text=text) if text:
            return exploring.explore_design(job)

        case Explorations() | Designed() | Replan():
            return planning.draft(job)
        case Drafted() if planning.needs_exploration(job):
            return exploring.explore_for_plan(job)
        case Drafted():
            return planning.put_to_user(job)
        case Approved() if job.run.settings.confirm:
            return planning.confirm(job)
        case Approved() | Confirmed() if job.run.settings.plan_only:
            return planning.shelve(job)
        case Shelved():
            return "planned"
        case Approved() | Confirmed():
            return planning.weigh_risk(job)
        case Safeguards():
            return planning.check_feedback(job)

        case Agreed():
            return implementing.assign_plan(job)
        case Assigned() as assigned:
            return implementing.implement(job, assigned)
        case Round() as done if done.unresolved:
            return implementing.settle_unresolved(job, done)

        case Round() | Deferred() | Refactor(stale=True) | Outdated():
            return reviewing.review(job)
        case Reviewed(passed=True) if not job.refactor:
            return reviewing.offer_refactorings(job)
        case Reviewed(passed=False) if job.inner_loops < MOST_INNER_LOOPS:
            return reviewing.assign_fixes(job)

        case Reviewed() | Refactor() | Extended():
            return testing.test(job)
        case Tested(passed=False) if testing.may_go_on(job):
            return testing.assign_fix(job)
        case Tested() | GaveUp():
            return closing.reflect(job)
        case Reflected() as reflected:
            return closing.close(job, reflected)
    return job.ending


def refuse_strict(_root: Path, settings: Settings, _flags: Collection[str]) -> Settings:
    """Only a quick run has a score, and that is started as /do-in-steps."""
    if settings.strict:
        raise SaddError(_("In /pir2, --strict goes with --quick. If it is part of the task, put it in backticks."))
    return settings


WORKFLOW = Workflow(
    Pir2Job,
    next_phase,
    revision=2,
    usage="<task> [--quick] [--plan FILE] [--confirm] [--plan-only] [--reviewers=a,b] [--check COMMAND] [--budget USD]"
    " [--worktree] [--commit]",
    flags=(
        "quick",
        "strict",
        "reviewers",
        "all-reviewers",
        "actor",
        "skip-tester",
        "confirm",
        "plan-only",
        "worktree",
        "plan",
        "model",
        "check",
        "budget",
        "commit",
        "squash",
    ),
    settle=refuse_strict,
    on_abort=notes.note_abort,
    afterwards=lambda job: offer_and_tell(job.run, job.closed.proposals if job.closed else []),
    continues=notes.run_to_continue,
    takes_over=notes.task_to_take_over,
    on_resume=notes.note_resume,
    on_undo=notes.take_back_ticks,
)
