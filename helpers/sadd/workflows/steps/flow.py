"""The whole of /do-in-steps: which phase follows from what has happened so far."""

from sadd.engine.records import Ending
from sadd.workflows.common.job import Phase, Shelved
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.steps import building, integration, judging, parallel, planning, quick
from sadd.workflows.steps.outcomes import Build, ChecksNamed, Halted, Integrated, Planned, Repair
from sadd.workflows.steps.signals import halting_on_conflict
from sadd.workflows.steps.state import StepsJob


def next_phase(job: StepsJob) -> Phase | Ending:
    match job.last:
        case None:
            return quick.plan(job) if job.run.settings.quick else planning.plan(job)
        case Planned(agreed=False) as proposal:
            return planning.confirm(job, proposal)
        case Planned() as planned if job.run.settings.plan_only:
            return planning.shelve(job, planned)
        case Shelved():
            return "planned"
        case Planned() as planned:
            return planning.prepare(job, planned)
        case ChecksNamed():
            return quick.learn_baseline(job)
        case Halted() as halted:
            return planning.replan(job, halted)
        case Integrated(passed=False) as failure:
            return integration.offer_repair(job, failure)
        case Integrated():
            return "passed"
        case Repair(step=None):
            return "failed"
    if job.begun or job.open_builds:
        return halting_on_conflict(next_phase_of_step(job))
    if job.pending:
        return building.begin(job, parallel.independent(job) if job.run.settings.parallel else job.pending[:1])
    if not any(build.stage == "passed" for build in job.finished):
        return "failed"
    return "passed" if len(job.steps) == 1 else integration.integrate(job)


def next_phase_of_step(job: StepsJob) -> Phase:
    if len(job.begun) > 1:
        return parallel.draft_together(job, list(job.begun.values()))
    if job.begun:
        return building.draft_alone(job, *job.begun.values())
    if batch := [build for build in job.open_builds if build.stage == "batched"]:
        return parallel.judge_together(job, batch)
    match build := parallel.most_urgent(job):
        case Build(stage="queued"):
            return parallel.take_turn(job, build)
        case Build(stage="built"):
            return judging.assess(job, build)
        case Build(stage="weak tests"):
            return judging.ask_for_tests(job, build)
        case Build(stage="retrying" | "guided"):
            return building.rework(job, build)
    return judging.escalate(job, build)


WORKFLOW = Workflow(
    quick.job_for,
    next_phase,
    revision=3,
    usage="<task> [--quick] [--plan FILE] [--confirm] [--plan-only] [--parallel] [--strict] [--check COMMAND]"
    " [--budget USD] [--worktree] [--commit]",
    flags=(
        "quick",
        "model",
        "strict",
        "confirm",
        "plan-only",
        "worktree",
        "plan",
        "parallel",
        "check",
        "budget",
        "commit",
        "squash",
    ),
    settle=quick.refuse_other_flags,
)
