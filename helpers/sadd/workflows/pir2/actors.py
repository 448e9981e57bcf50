"""Who implements a round: one agent, shards side by side, units in order, or the user's own conversation."""

from collections.abc import Sequence
from functools import partial

from sadd.engine.requests import Flow, together
from sadd.replies.pir2 import Implementation
from sadd.rules import division
from sadd.rules.places import covers
from sadd.text import codes
from sadd.workflows.common.agents import Report, consult
from sadd.workflows.common.asking import ask, converse
from sadd.workflows.common.watching import look
from sadd.workflows.common.work import Work
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.exploring import with_explorer
from sadd.workflows.pir2.state import Part, Pir2Job

SCOPE = "implement"
SINGLE, SHARDS, UNITS, MAIN = "implementer-subagent", "implementer-shards", "implementer-sequential", "main"
Reports = list[Report[Implementation]]


def choose(job: Pir2Job) -> Flow[tuple[str, list[Part]]]:
    """On any doubt, one implementer."""
    run, plan = job.run, job.plan.value
    if run.settings.actor == MAIN:
        return MAIN, [Part()]
    if plan.main_actor and (yield from ask(run, SCOPE, "actor", reason=plan.main_actor)).choice == "yes":
        return MAIN, [Part()]
    if job.rounds or not (plan.shards or plan.units):
        return SINGLE, [Part()]
    both = "it has both shards and units" if plan.shards and plan.units else ""
    if problem := both or (division.shard_problem(plan.shards) if plan.shards else division.unit_problem(plan.units)):
        yield from run.tell(SCOPE, f"One implementer builds the whole plan, since its split is not valid: {problem}.")
        return SINGLE, [Part()]
    if plan.shards:
        job.shards = [Part(it.shard_id, it.purpose, it.allowed_paths, it.forbidden_paths) for it in plan.shards]
        return SHARDS, job.shards
    units = sorted(plan.units, key=lambda unit: division.unit_number(unit.unit_id))
    return UNITS, [Part(f"unit-{it.unit_id.upper()}", f"{it.purpose} ({', '.join(it.main_files)})") for it in units]


def delegate(job: Pir2Job, work: Work, parts: Sequence[Part], **why: object) -> Flow[Reports]:
    job.implementation_index += 1
    reports: Reports = []
    for batch in [[part] for part in parts] if work.actor == UNITS else [parts]:
        reports += yield from together(*(_implementer(job, part, list(reports), why) for part in batch))
        yield from look(job.run, SCOPE)
    if len(parts) > 1 and (defects := (yield from _seam_defects(job, work, parts, reports))):
        return reports + (yield from delegate(job, work, [Part()], defects=defects, pieces=reports))
    return reports


def _implementer(job: Pir2Job, part: Part, earlier: Reports, why: dict[str, object]) -> Flow[Report[Implementation]]:
    suffix = f"-{part.name}" if part.name else ""

    launch = partial(
        consult,
        job.run,
        cast.IMPLEMENTER,
        f"{SCOPE}/implementer{suffix}",
        f"Implement {part.name}".strip(),
        expects=part.allowed or job.planned_files,
        file=f"implementation-{job.implementation_index:02}{suffix}.md",
        job=job,
        part=part,
        earlier=earlier,
        why=why,
    )
    return with_explorer(job, f"{SCOPE}/for{suffix}", launch)


def _seam_defects(job: Pir2Job, work: Work, parts: Sequence[Part], reports: Reports) -> Flow[list[str]]:
    run, defects = job.run, []
    owners: dict[str, str] = {}
    for part, report in zip(parts, reports, strict=True):
        claimed = yield from work.claimed_by(report.value)
        for path in claimed if part.allowed else ():
            allowed = any(covers(place, path) for place in part.allowed)
            if not allowed or any(covers(place, path) for place in part.forbidden):
                defects.append(f"Shard {part.name} edited {path}, outside its allowed paths.")
            if owners.setdefault(path, part.name) != part.name:
                defects.append(f"Shards {owners[path]} and {part.name} both edited {path}; one edit may be lost.")
    places = [place for part in parts for place in part.allowed]
    stray = [path for path in work.paths if path not in owners and not any(covers(it, path) for it in places)]
    if places and stray:
        defects.append(f"No shard was allowed to edit {codes(stray)}.")
    check = yield from consult(
        run, cast.SEAM_CHECKER, f"{SCOPE}/checker", "Check that the parts fit", job=job, work=work, reports=reports
    )
    return defects + check.value.defects


def in_conversation(job: Pir2Job, work: Work) -> Flow[bool]:
    """Whether the user's conversation did the work. Its changes are recorded, and there are no claims to check."""
    run = job.run
    answer = yield from converse(run, SCOPE, "main", "pir2/main", expects=["."], job=job)
    yield from look(run, SCOPE)
    if answer.choice == "subagent":
        return False
    job.implementation_index += 1
    text = answer.text or "Implemented in the user's conversation."
    path = yield from run.save(f"implementation-{job.implementation_index:02}.md", lambda: text)
    completed = [str(number) for number in range(1, len(job.plan.value.steps) + 1)]
    job.implementations.append(Report(Implementation(summary=text, completed=completed), text, path))
    yield from work.save_report()
    return True
