"""`--parallel`: independent steps are built at the same time in one tree, and each is judged on its own files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sadd.engine.records import Moment
from sadd.engine.requests import Flow, together
from sadd.rules.places import covers, overlap
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.watching import look, went_stale
from sadd.workflows.common.work import inspect
from sadd.workflows.steps.building import begin, draft, heed_implementer, implement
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


@dataclass
class Batch:
    """Steps that were built together, and that now go on one at a time."""

    job: StepsJob
    built: Moment
    # The files that each had to share with another.
    collided: dict[Step, list[str]]
    steps: list[Step]

    def catch_up(self, step: Step) -> Flow[None]:
        """Bring a step to where it would be if it had been built alone."""
        run = self.job.run
        step.work.elsewhere += run.timeline.deltas(self.built, run.now)
        if step in self.collided:
            yield from implement(self.job, step, collided=self.collided[step])
        elif not step.attempts:
            yield from heed_implementer(self.job, step)


def build_together(job: StepsJob, steps: Sequence[Step]) -> Flow[Batch]:
    run, scope = job.run, steps[0].scope
    yield from begin(job, steps)
    for step in steps:
        step.beside = [other for other in steps if other is not step]
    yield from together(*(draft(job, step) for step in steps))
    yield from look(run, scope)
    collided = yield from _share_out(job, steps)
    built = run.now
    yield from _judge_together(job, [step for step in steps if step not in collided])
    return Batch(job, built, collided, _most_urgent_first(job, steps))


def _most_urgent_first(job: StepsJob, steps: Sequence[Step]) -> list[Step]:
    """Passes, while the tree is still the one that their judges saw; then those whose files a red check names."""
    red = " ".join(f"{check.command} {check.result.output}" for check in newly_red(job.checks.latest))

    def urgency(step: Step) -> tuple[bool, bool]:
        passed = any(attempt.passed for attempt in step.attempts)
        return passed, any(PurePosixPath(path).stem in red for path in step.work.paths)

    return sorted(steps, key=urgency, reverse=True)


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


def _judge_together(job: StepsJob, steps: Sequence[Step]) -> Flow[None]:
    """Give each step its first attempt. Anything out of the ordinary is left to the usual path, in order."""
    run, ready = job.run, []
    for step in steps:
        if not step.handoff.value.is_request():
            yield from inspect(step.work, [step.handoff.value])
            if not step.work.is_phantom:
                ready.append(step)
    if not ready:
        return
    scope = ready[0].scope
    checks = yield from job.checks.measure(f"Steps {', '.join(str(step.number) for step in ready)}", scope)
    if job.checks.blocking:
        return
    verdicts, snapshot = (yield from together(*(judge(job, step, checks) for step in ready))), run.now.id
    if (yield from went_stale(run, scope, [path for step in ready for path in step.work.paths])):
        return
    for step, findings in zip(ready, verdicts, strict=True):
        if not findings.is_request():
            step.attempts.append((yield from decide(job, step, findings, snapshot)))
