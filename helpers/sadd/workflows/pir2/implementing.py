"""Step 6: a round of implementation, its completion check, and whatever it leaves unresolved."""

from collections.abc import Sequence

from sadd.engine.requests import Flow
from sadd.replies.pir2 import Implementation
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.common.watching import baseline
from sadd.workflows.common.work import Work, verify
from sadd.workflows.pir2 import actors, handing_off, records
from sadd.workflows.pir2.actors import MAIN, SCOPE, SHARDS, SINGLE, Reports
from sadd.workflows.pir2.planning import agree_plan
from sadd.workflows.pir2.state import Part, Pir2Job


def build(job: Pir2Job) -> Flow[None]:
    actor, parts = yield from actors.choose(job)
    yield from implement(job, parts, actor)


def fix_test_failure(job: Pir2Job) -> Flow[None]:
    job.inner_loops, report = 0, job.tests[-1]
    shard = next((part for part in job.shards if part.name == report.value.shard.strip("`")), Part())
    yield from implement(job, [Part(shard.name, shard.purpose, shard.allowed, shard.forbidden, [report])], tested=True)


def implement(job: Pir2Job, parts: Sequence[Part], actor: str = "", **why: object) -> Flow[Reports]:
    run = job.run
    job.enter("Implement")
    number = len(job.rounds) + 1
    actor = actor or (SHARDS if len(parts) > 1 else SINGLE)
    work = Work(run, SCOPE, f"Round {number}", (yield from baseline(run, f"round-{number}")), actor)
    job.rounds.append(work)
    reports: Reports = []
    if actor == MAIN and (yield from actors.in_conversation(job, work)):
        yield from handing_off.note_progress(job, job.implementations[-1].value)
    else:
        work.actor = SINGLE if actor == MAIN else actor
        reports = yield from _delegate_and_verify(job, work, parts, why)
    yield from records.tick(job, "6", "6-3")
    yield from _unresolved_gate(job, reports)
    return reports


def _delegate_and_verify(job: Pir2Job, work: Work, parts: Sequence[Part], why: dict[str, object]) -> Flow[Reports]:
    reports = yield from actors.delegate(job, work, parts, **why)

    def restate(correction: str) -> Flow[list[Implementation]]:
        whole = Part(fixing=[report for part in parts for report in part.fixing])
        again = yield from actors.delegate(job, work, [whole], **why, phantom=work, correction=correction)
        # The new report replaces a single implementer's, but only corrects the claims of shards or units.
        reports[:] = [*(reports if len(parts) > 1 else ()), *again]
        return [report.value for report in again]

    yield from verify(work, [report.value for report in reports], restate)
    job.implementations += reports
    for report in reports:
        yield from handing_off.note_progress(job, report.value)
    return reports


def _unresolved_gate(job: Pir2Job, reports: Reports) -> Flow[None]:
    run = job.run
    items = [text for report in reports if (text := report.value.unresolved or _no_op(report.value))]
    yield from records.tick(job, "6.5", skipped="" if items else "nothing unresolved")
    while items:
        answer = yield from ask(run, SCOPE, "unresolved", items=items)
        if answer.choice == "accept":
            job.deferred += items
            job.rulings.append(f"Accepted these as they are: {' '.join(items)}")
            yield from records.write_plan_record(job)
            return
        if answer.choice == "replan":
            yield from agree_plan(
                job, f"The implementer left items unresolved, so the user wants a new plan. {answer.text}"
            )
            yield from build(job)
            return
        if instructions := (yield from words_for(run, SCOPE, answer)):
            job.rulings.append(f"Told the implementer: {instructions}")
            yield from implement(job, [Part()], instructions=instructions, unresolved=items)
            return


def _no_op(report: Implementation) -> str:
    return report.no_op and f"NO_OP_JUSTIFIED: {report.no_op}"
