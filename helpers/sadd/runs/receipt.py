"""The receipt: what code measured, what models said and what the user decided, each tied to a snapshot."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from sadd import templates
from sadd.engine.ledger import Call
from sadd.engine.records import Checked, Inspection, Judgement
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.runs.decisions import Decision, decisions
from sadd.workspace import files
from sadd.workspace.changes import Change

LONGEST_DIFF = 1_000_000
MOST_DIFFED = 1000


class Spend(Struct):
    name: str
    agents: int
    tokens: int
    # None where the driver had no figures.
    cost_usd: float | None
    seconds: float


class Span(Struct):
    ticket: str
    role: str
    model: str
    label: str
    start: float
    seconds: float
    outcome: str


class Measured(Struct):
    files: list[dict[str, str]]
    user_edits: list[str]
    checks: list[Checked]
    claims: list[Inspection]
    weakened_tests: list[tuple[str, str]]
    total: Spend
    by_role: list[Spend]
    by_step: list[Spend]
    agents: list[Span]

    @property
    def last_checks(self) -> list[Checked]:
        return list({check.command: check for check in self.checks}.values())

    @property
    def undeclared(self) -> list[str]:
        latest = {claim.subject: claim.completion for claim in self.claims}
        return sorted({path for completion in latest.values() for path in completion.undeclared})

    @property
    def phantoms(self) -> list[Inspection]:
        return [claim for claim in self.claims if claim.completion.result == "PHANTOM_CLAIM"]


class Receipt(Struct):
    run: str
    workflow: str
    task: str
    status: str
    undone: bool
    snapshot: str
    # None if the snapshots have been pruned.
    changed_since: list[str] | None
    measured: Measured
    said: list[Judgement]
    decisions: list[Decision]
    diff: str

    @property
    def verdicts(self) -> dict[str, list[Judgement]]:
        grouped: dict[str, list[Judgement]] = {}
        for judgement in self.said:
            grouped.setdefault(judgement.subject, []).append(judgement)
        return grouped


def build(run: Run) -> Receipt:
    ledger, moments, calls = run.ledger, run.timeline.moments, run.ledger.calls
    changes = run.timeline.between(moments[0], moments[-1]) if moments else []
    changed_since, diff = None, ""
    with suppress(SaddError):  # Old snapshots are pruned, and the rest of the receipt does not need them.
        changed_since = [change.path for change in run.timeline.since_last()] if moments else None
        diff = _diff(run, changes) if changes else ""

    began, total = run.journal.entries[0].at, _spend("Total", calls)
    total.seconds = round(ledger.seconds, 1)
    measured = Measured(
        files=[{"path": change.path, "change": change.kind} for change in changes],
        user_edits=sorted({edit.path for moment in moments for edit in moment.edits}),
        checks=ledger.checks,
        claims=ledger.inspections,
        weakened_tests=ledger.weakened,
        total=total,
        by_role=_grouped(calls, lambda call: call.offer.role),
        by_step=_grouped(calls, lambda call: call.group),
        agents=sorted((_span(call, began) for call in calls), key=lambda span: span.start),
    )
    return Receipt(
        run=run.id,
        workflow=run.start.workflow,
        task=run.task,
        status=ledger.end.status if ledger.end else "stopped" if ledger.stopped else "unfinished",
        undone=bool(ledger.undone),
        snapshot=moments[-1].id if moments else "",
        changed_since=changed_since,
        measured=measured,
        said=ledger.judgements,
        decisions=decisions(run),
        diff=diff,
    )


def _diff(run: Run, changes: Sequence[Change]) -> str:
    diff = run.store.objects.patch(changes[:MOST_DIFFED])
    if len(diff) > LONGEST_DIFF or len(changes) > MOST_DIFFED:
        return diff[:LONGEST_DIFF] + "\n[The rest of the diff is too long for the receipt.]"
    return diff


def _spend(name: str, calls: Sequence[Call]) -> Spend:
    costs = [call.reply.usage.cost for call in calls if call.reply.usage.cost is not None]
    return Spend(
        name,
        sum(call.launched for call in calls),
        sum(call.reply.usage.tokens for call in calls),
        round(sum(costs), 6) if costs else None,
        round(sum(call.ended - call.began for call in calls), 1),
    )


def _grouped(calls: Sequence[Call], key: Callable[[Call], str]) -> list[Spend]:
    groups: dict[str, list[Call]] = {}
    for call in calls:
        groups.setdefault(key(call), []).append(call)
    return [_spend(name, members) for name, members in groups.items()]


def _span(call: Call, began: float) -> Span:
    offer, outcome = call.offer, call.reply.failure or ("invalid" if call.reply.errors else "ok")
    start, seconds = round(max(0, call.began - began), 2), round(call.ended - call.began, 2)
    return Span(offer.ticket, offer.role, offer.model, offer.label, start, seconds, outcome)


def as_markdown(receipt: Receipt) -> str:
    return templates.render("receipt/receipt.md", it=receipt)


def write(run: Run) -> Receipt:
    receipt = build(run)
    files.write(run.folder / "receipt.md", as_markdown(receipt))
    files.write(run.folder / "receipt.html", templates.render("receipt/receipt.html", it=receipt))
    return receipt
