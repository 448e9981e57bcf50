"""`--parallel`: independent steps are built at the same time in one tree, and each is judged on its own files."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from sadd.engine.requests import Flow, together
from sadd.rules.places import covers, overlap
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.watching import look, went_stale
from sadd.workflows.common.work import inspect
from sadd.workflows.steps.building import begin, draft, implement, receive, settle
from sadd.workflows.steps.judging import decide, judge
from sadd.workflows.steps.state import StepsJob
from sadd.workflows.steps.step import Step

MOST_AT_ONCE = 8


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


def build_together(job: StepsJob, steps: Sequence[Step]) -> Flow[None]:
    run, scope = job.run, steps[0].scope
    yield from begin(job, steps)
    for step in steps:
        step.beside = [other for other in steps if other is not step]
    yield from together(*(draft(job, step) for step in steps))
    yield from look(run, scope)
    collided = yield from _share_out(job, steps)
    built = run.now
    judged = yield from _judge_together(job, [step for step in steps if step not in collided])

    # Passes are settled first, while the tree is still the one that their judges saw. Then come the steps whose
    # files a red check names, since whichever step is next has to mend it.
    red = " ".join(f"{check.command} {check.result.output}" for check in newly_red(job.checks.latest))

    def urgency(step: Step) -> tuple[bool, bool]:
        named = any(PurePosixPath(path).stem in red for path in step.work.paths)
        return not (step in judged and step.attempts[-1].passed), not named

    for step in sorted(steps, key=urgency):
        step.work.elsewhere += run.timeline.deltas(built, run.now)
        if step in collided:
            yield from implement(job, step, collided=collided[step])
        elif step not in judged:
            yield from receive(job, step)
        yield from settle(job, step, judged=step in judged)


def _share_out(job: StepsJob, steps: Sequence[Step]) -> Flow[dict[Step, list[str]]]:
    """Give each changed file to the steps that claimed or planned it. Return those that had to share any."""
    run = job.run
    deltas = run.timeline.deltas(steps[0].work.baseline, run.now)
    owners: dict[str, list[Step]] = {change.path: [] for change in deltas}
    for step in steps:
        claimed = set((yield from step.work.claimed_by(step.handoff.value)))
        for path, owning in owners.items():
            if path in claimed or any(covers(planned, path) for planned in step.plan.files):
                owning.append(step)
    collided = {}
    for step in steps:
        step.work.elsewhere = [change for change in deltas if owners[change.path] and step not in owners[change.path]]
        if shared := [path for path, owning in owners.items() if step in owning and len(owning) > 1]:
            collided[step] = shared
    if collided:
        yield from run.show(steps[0].scope, "notices/collided.md", collided=collided)
    return collided


def _judge_together(job: StepsJob, steps: Sequence[Step]) -> Flow[list[Step]]:
    """Return the steps that got a verdict. Anything out of the ordinary is left to the usual path, in order."""
    run, ready = job.run, []
    for step in steps:
        if not step.handoff.value.is_request():
            yield from inspect(step.work, [step.handoff.value])
            if not step.work.is_phantom:
                ready.append(step)
    if not ready:
        return []
    scope = ready[0].scope
    checks = yield from job.checks.measure(f"Steps {', '.join(str(step.number) for step in ready)}", scope)
    if any(check.command not in job.tolerated for check in newly_red(checks)):
        return []
    verdicts, snapshot = (yield from together(*(judge(job, step, checks) for step in ready))), run.now.id
    if (yield from went_stale(run, scope, [path for step in ready for path in step.work.paths], 1)):
        return []
    judged = []
    for step, findings in zip(ready, verdicts, strict=True):
        if not findings.is_request():
            step.attempts.append((yield from decide(job, step, findings, snapshot)))
            judged.append(step)
    return judged
