"""Step 6: a round of implementation, by one agent, shards side by side, units in order or the user's conversation."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from msgspec.structs import replace

from sadd.engine.requests import Flow, together
from sadd.engine.run import Report
from sadd.globs import covers
from sadd.messages import _
from sadd.replies.pir2 import Blueprint, Implementation, SeamCheck
from sadd.roles import AGENTS, Role
from sadd.rules import division
from sadd.text import codes
from sadd.workflows.common.asking import ask, consult, converse, words_for
from sadd.workflows.common.job import Phase
from sadd.workflows.common.work import Restated, Share, Work, begin_work, owners, save_report, verify
from sadd.workflows.pir2 import notes
from sadd.workflows.pir2.exploring import with_explorer
from sadd.workflows.pir2.outcomes import MAIN, SHARDS, SINGLE, UNITS, Assigned, Deferred, Part, Replan, Round, Ruling
from sadd.workflows.pir2.state import Pir2Job

IMPLEMENTER = Role(AGENTS["implementer"], "pir2/implement", Implementation)
SEAM_CHECKER = Role(AGENTS["checker"], "pir2/check-seams", SeamCheck)
SCOPE = "implement"

Reports = list[Report[Implementation]]


def assign_plan(job: Pir2Job) -> Phase:
    """The checks run first, while the tree is untouched. On any doubt, one implementer builds the whole plan."""
    run, plan = job.run, job.plan.value
    if not job.rounds:
        yield from job.checks.learn(job.planned_files)
    actor, parts = SINGLE, [Part()]
    if run.settings.actor == MAIN or (
        plan.main_actor and (yield from ask(run, SCOPE, "actor", reason=plan.main_actor)).choice == "yes"
    ):
        actor = MAIN
    elif not job.rounds and (problem := split_problem(plan)):
        yield from run.tell(
            "split",
            _("One implementer builds the whole plan, since its split is not valid: {problem}.").format(
                problem=problem
            ),
        )
    elif not job.rounds:
        actor, parts = split(plan)
    return [(yield from assign(job, "plan", parts, actor))]


def split_problem(plan: Blueprint) -> str:
    if plan.shards and plan.units:
        return _("it has both shards and units")
    return (
        division.shard_problem(plan.shards) if plan.shards else division.unit_problem(plan.units) if plan.units else ""
    )


def split(plan: Blueprint) -> tuple[str, list[Part]]:
    if plan.shards:
        return SHARDS, [Part(it.shard_id, it.purpose, it.allowed_paths, it.forbidden_paths) for it in plan.shards]
    units = sorted(plan.units, key=lambda unit: division.unit_number(unit.unit_id))
    parts = [Part(f"unit-{it.unit_id.upper()}", f"{it.purpose} ({', '.join(it.main_files)})") for it in units]
    return (UNITS, parts) if parts else (SINGLE, [Part()])


def assign(
    job: Pir2Job,
    purpose: Literal["plan", "review", "test", "refactor", "instructions"],
    parts: Sequence[Part] = (Part(),),
    actor: str = "",
) -> Flow[Assigned]:
    number = len(job.rounds) + 1
    work = yield from begin_work(job, f"Round {number}", SCOPE, mark=f"round-{number}")
    return Assigned(replace(work, actor=actor or (SHARDS if len(parts) > 1 else SINGLE)), list(parts), purpose)


def implement(job: Pir2Job, assigned: Assigned) -> Phase:
    work, reports = (
        (yield from _in_conversation(job, assigned.work)) if assigned.work.actor == MAIN else (assigned.work, [])
    )
    if not reports:
        work, reports = yield from _delegate_and_verify(job, replace(assigned, work=work))
    for report in reports:
        yield from notes.note_progress(job, report.value)
    done = Round(work, reports, [title for report in reports for title in notes.completed_titles(job, report.value)])
    yield from notes.tick(job, "6", "6-3")
    yield from notes.tick(job, "6.5", skipped="" if done.unresolved else _("nothing unresolved"))
    return [done]


def _in_conversation(job: Pir2Job, work: Work) -> Flow[tuple[Work, Reports]]:
    """Its changes are recorded, and there are no claims to check. No report means that a subagent is wanted."""
    run = job.run
    answer = yield from converse(run, SCOPE, "main", "pir2/main", expects=["."], job=job)
    work = yield from job.watch.extend(work, SCOPE)
    if answer.choice == "subagent":
        return replace(work, actor=SINGLE), []
    yield from save_report(run, work)
    report = own_report(job, answer.text)
    path = yield from run.save(f"implementation-{run.count('implementation'):02}.md", lambda: report.summary)
    return work, [(yield from run.report(Implementation, report, report.summary, path))]


def own_report(job: Pir2Job, said: str) -> Implementation:
    completed = [str(number) for number in range(1, len(job.plan.value.steps) + 1)]
    return Implementation(summary=said or _("Implemented in the user's conversation."), completed=completed)


def _delegate_and_verify(job: Pir2Job, assigned: Assigned) -> Flow[tuple[Work, Reports]]:
    parts = assigned.parts
    work, reports = yield from _delegate(job, assigned.work, parts, assigned=assigned)

    def restate(work: Work, correction: str) -> Flow[Restated]:
        whole = Part(fixing=[report for part in parts for report in part.fixing])
        after, again = yield from _delegate(job, work, [whole], assigned=assigned, phantom=work, correction=correction)
        # The new report replaces a single implementer's, unless that left something unresolved.
        # Of shards or units, it only corrects the claims.
        reports[:] = [*(it for it in reports if len(parts) > 1 or it.value.unresolved), *again]
        return Restated(after, [report.value for report in again])

    return (yield from verify(job, work, [report.value for report in reports], restate)), reports


def _delegate(job: Pir2Job, work: Work, parts: Sequence[Part], **why: object) -> Flow[tuple[Work, Reports]]:
    index = job.run.count("implementation")
    reports: Reports = []
    for batch in [[part] for part in parts] if work.actor == UNITS else [parts]:
        reports += yield from together(*(_implementer(job, work, part, index, list(reports), why) for part in batch))
        work = yield from job.watch.extend(work, SCOPE)
    if len(parts) > 1 and (defects := (yield from _seam_defects(job, work, parts, reports))):
        work, repairs = yield from _delegate(job, work, [Part()], defects=defects, pieces=reports)
        return work, reports + repairs
    return work, reports


def _implementer(
    job: Pir2Job, work: Work, part: Part, index: int, earlier: Reports, why: dict[str, object]
) -> Flow[Report[Implementation]]:
    suffix = f"-{part.name}" if part.name else ""
    match list(why.values()):
        case [Assigned(purpose="review" | "test")]:
            is_first_fix = len(job.implementations) == 1
        case _:
            is_first_fix = False
    launch = partial(
        consult,
        job.run,
        IMPLEMENTER,
        f"{SCOPE}/implementer{suffix}",
        _("Implement {name}").format(name=part.name) if part.name else _("Implement"),
        cwd=job.run.cwd_in(work.tree),
        expects=part.allowed or job.planned_files,
        file=f"implementation-{index:02}{suffix}.md",
        continues=is_first_fix and not part.name,
        job=job,
        work=work,
        part=part,
        earlier=earlier,
        why=why,
    )
    return with_explorer(job, f"{SCOPE}/for{suffix}", launch)


def _seam_defects(job: Pir2Job, work: Work, parts: Sequence[Part], reports: Reports) -> Flow[list[str]]:
    shards = {part.name: part for part in parts if part.allowed}
    shares = {
        it.name: Share(f"{SCOPE}/implementer-{it.name}", it.allowed, report.value)
        for it, report in zip(parts, reports, strict=True)
        if it.allowed
    }
    owned = (yield from owners(job.run, work, shares)) if shares else {}
    defects = []
    for path, names in owned.items():
        for name in names:
            if not covers(shards[name].allowed, path) or covers(shards[name].forbidden, path):
                defects.append(f"Shard {name} edited {path}, outside its allowed paths.")
        if len(names) > 1:
            defects.append(f"Shards {' and '.join(names)} both edited {path}, or were meant to; an edit may be lost.")
    if stray := [path for path in work.paths if owned.get(path) == []]:
        defects.append(f"No shard was allowed to edit {codes(stray)}.")
    label = _("Check that the parts fit")
    check = yield from consult(job.run, SEAM_CHECKER, f"{SCOPE}/checker", label, job=job, work=work, reports=reports)
    return defects + check.value.defects


def settle_unresolved(job: Pir2Job, done: Round) -> Phase:
    """Step 6.5."""
    run, items = job.run, done.unresolved
    while True:
        answer = yield from ask(run, SCOPE, "unresolved", items=items)
        if answer.choice == "accept":
            yield from notes.write_plan_record(job.after(Deferred(items)))
            return [Ruling("unresolved", f"Accepted these as they are: {' '.join(items)}"), Deferred(items)]
        if answer.choice == "replan":
            return [Replan(f"The implementer left items unresolved, so the user wants a new plan. {answer.text}")]
        if instructions := (yield from words_for(run, SCOPE, answer)):
            assigned = replace((yield from assign(job, "instructions")), instructions=instructions)
            return [Ruling("unresolved", f"Told the implementer: {instructions}"), assigned]
