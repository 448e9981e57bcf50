"""`--parallel`: independent steps are built at the same time in one tree, and each is judged on its own files."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from msgspec.structs import replace

from sadd.engine.interval import Interval
from sadd.engine.records import Judgement
from sadd.engine.requests import Flow, together
from sadd.globs import overlap
from sadd.workflows.common.job import Phase
from sadd.workflows.common.new_tests import prove
from sadd.workflows.common.watching import Judged
from sadd.workflows.common.work import Share, inspect, owners
from sadd.workflows.steps.building import draft, implement, take_handoff, update_rubric
from sadd.workflows.steps.judging import decide, judge, settle
from sadd.workflows.steps.outcomes import Attempt, Begun, Build, Step
from sadd.workflows.steps.state import StepsJob

MOST_AT_ONCE = 8

Verdicts = list[tuple[Build, Attempt, Judgement]]


def independent(job: StepsJob) -> list[Step]:
    """The next step, with each later one that needs no unfinished step and shares no file with one before it."""
    first, *rest = pending = job.pending
    chosen = [first]
    if job.inherited or not _can_share(first):
        return chosen
    unfinished = {step.number for step in pending}
    for position, step in enumerate(rest, 1):
        if len(chosen) == MOST_AT_ONCE or not _can_share(step):
            break
        clashes = any(overlap(step.plan.files, earlier.plan.files) for earlier in pending[:position])
        if not clashes and unfinished.isdisjoint(step.plan.depends_on):
            chosen.append(step)
    return chosen


def _can_share(step: Step) -> bool:
    return bool(step.plan.files) and not step.plan.breaks_checks


def draft_together(job: StepsJob, begun: Sequence[Begun]) -> Phase:
    drafts = yield from together(*(draft(job, one) for one in begun))
    batch = yield from job.watch.extend(drafts[-1].work, drafts[0].step.scope)
    shares = {
        build.step.number: Share(f"{build.step.scope}/implementer", build.step.plan.files, build.handoff.value)
        for build in drafts
    }
    owned = yield from owners(job.run, batch, shares)
    builds = []
    for build in drafts:
        number = build.step.number
        elsewhere = [change for change in batch.deltas if owned[change.path] and number not in owned[change.path]]
        collided = [path for path, steps in owned.items() if number in steps and len(steps) > 1]
        work = replace(build.work, until=batch.until, elsewhere=elsewhere)
        builds.append(replace(build, work=work, collided=collided, stage="queued" if collided else "batched"))
    if numbers := [build.step.number for build in builds if build.collided]:
        yield from job.run.show("notices/collided.md", numbers=numbers)
    return builds


def judge_together(job: StepsJob, batch: Sequence[Build]) -> Phase:
    """Give each step its first attempt. Anything out of the ordinary waits for the step's turn alone."""
    builds = {build.step.number: replace(build, stage="queued") for build in batch}
    ready: list[Build] = []
    for build in builds.values():
        if not build.handoff.value.is_request():
            work = yield from inspect(job.run, build.work, [build.handoff.value])
            ready += [] if work.is_phantom else [replace(build, work=work)]
    if not ready:
        return list(builds.values())
    scope, subject = ready[0].step.scope, f"Steps {', '.join(str(build.step.number) for build in ready)}"

    def check_and_judge(work: Interval) -> Flow[Judged[Interval, Verdicts]]:
        work = yield from job.checks.measure(work, subject, scope)
        if not job.checks.blocking:
            ready[:] = yield from together(*(update_rubric(job, build) for build in ready))
        current = [] if job.checks.blocking else [replace(it, work=it.work.up_to(work.end)) for it in ready]
        judges, verdicts = [], []
        for build in current:
            tests = yield from prove(job, build.work, build.work.subject, build.step.scope)
            judges.append(partial(judge, job, build, tests, work))
        reports = yield from together(*(launch() for launch in judges))
        for build, findings, again in zip(current, reports, judges, strict=True):
            if not findings.value.is_request():
                verdicts.append((build, *(yield from decide(job, build, findings, again))))
        return Judged(work, verdicts, [judgement for _, _, judgement in verdicts], min(it.notes for it in ready))

    first = ready[0].work
    judged = yield from job.watch.judge(Interval(first.tree, first.since, first.until), scope, check_and_judge)
    for build, attempt, judgement in judged.result:
        build = yield from settle(job, build, attempt, judgement)
        builds[build.step.number] = build if build.is_finished else replace(build, stage="queued")
    return list(builds.values())


def most_urgent(job: StepsJob) -> Build:
    """The step whose turn it is already; else the first that has a file which a red check names; else the first."""
    red = " ".join(f"{check.command} {check.result.output}" for check in job.checks.failing)
    return max(
        job.open_builds,
        key=lambda it: (it.stage != "queued", any(PurePosixPath(path).stem in red for path in it.work.paths if red)),
    )


def take_turn(job: StepsJob, build: Build) -> Phase:
    """Bring a step to where it would be if it had been built alone."""
    judged, work = build.work, (yield from job.watch.extend(build.work, build.step.scope))
    build = replace(build, work=replace(work, elsewhere=work.elsewhere + work.after(build.work).deltas))
    if build.collided:
        return [(yield from implement(job, replace(build, collided=[]), collided=build.collided))]
    if build.attempts and build.attempts[-1].passed:
        # Its files may have changed since it was judged, and asking for tests would hide that.
        is_as_judged = work.after(judged).touched.isdisjoint(judged.paths)
        return [replace(build, stage="weak tests" if build.weak_tests and is_as_judged else "built")]
    if build.attempts:
        return [replace(build, stage="retrying" if build.step.spent else "stuck")]
    return [(yield from take_handoff(job, build))]
