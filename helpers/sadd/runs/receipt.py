"""The receipt: what code measured, what models said and what the user decided, each tied to a snapshot."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct, field

from sadd import messages, templates
from sadd.engine.gates import TITLES
from sadd.engine.ledger import Call
from sadd.engine.records import Checked, Control, Grant, Inspection, Judgement, NewTest, Probed
from sadd.engine.run import Run
from sadd.engine.secrets import Secrets
from sadd.errors import SaddError
from sadd.messages import N_, _, pgettext
from sadd.snapshots.changes import Change
from sadd.terms import term
from sadd.text import dollars, printable, visible

LONGEST_DIFF = 1_000_000
MOST_DIFFED = 1000
_COMMAND = N_("command")
_OWN_WORDS = N_("In their own words")


class Decision(Struct):
    time: str
    gate: str
    question: str
    choice: str
    text: str

    @property
    def topic(self) -> str:
        return pgettext(TITLES, self.gate) if self.gate != _COMMAND else _(_COMMAND)

    @property
    def label(self) -> str:
        """An option's label was stored in the run's language already."""
        return _(_OWN_WORDS) if self.choice == _OWN_WORDS else term(self.choice)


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
    # Those in which a role then changed the user's new lines.
    overwritten: list[str]
    # Those of the `files` with a change that may be the user's.
    uncertain: list[str]
    # Ignored files that the run changed or may have, and ignored places that changed with no copy kept.
    ignored_files: list[dict[str, str]]
    unsaved: list[str]
    # Changed files whose content the receipt leaves out.
    withheld: list[str]
    checks: list[Checked]
    probes: list[Probed]
    new_tests: list[NewTest]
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
    # For a run that passed, whatever was not verified.
    unverified: list[str]
    undone: bool
    partly_undone: bool
    snapshot: str
    # None if the snapshots have been pruned.
    changed_since: list[str] | None
    measured: Measured
    said: list[Judgement]
    decisions: list[Decision]
    diff: str
    # What the user allowed for the whole run, in place of a dialog each time.
    granted: Grant = field(default_factory=Grant)

    @property
    def verdicts(self) -> dict[str, list[Judgement]]:
        grouped: dict[str, list[Judgement]] = {}
        for judgement in self.said:
            grouped.setdefault(judgement.subject, []).append(judgement)
        return grouped


def build(run: Run) -> Receipt:
    ledger, moments, calls = run.ledger, run.tree.moments, run.ledger.calls
    whole = run.so_far
    changes, changed_since, diff, withheld = whole.changes, None, "", set()
    with suppress(SaddError):  # Old snapshots are pruned, and the rest of the receipt does not need them.
        changed_since = [change.path for change in run.tree.since_last()] if moments else None
        if changes:
            secrets = Secrets(run)
            withheld = secrets.among(whole.paths)
            diff = secrets.masked(_diff(run, [it for it in whole.isolated() if it.path not in withheld]))

    began, total = run.journal.entries[0].at, _spend("Total", calls)
    total.seconds = round(ledger.seconds, 1)
    measured = Measured(
        files=[{"path": change.path, "change": change.kind} for change in changes],
        user_edits=sorted({edit.path for edit in whole.user_edits}),
        overwritten=ledger.overwritten,
        uncertain=whole.uncertain,
        ignored_files=[{"path": change.path, "change": change.kind} for change in whole.ignored],
        unsaved=whole.unsaved,
        withheld=sorted(withheld),
        checks=ledger.checks,
        probes=ledger.probes,
        new_tests=ledger.new_tests,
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
        status=ledger.status,
        unverified=ledger.end.unverified if ledger.end else [],
        undone=bool(ledger.undone) and not ledger.undone[-1].is_partial,
        partly_undone=bool(ledger.undone) and ledger.undone[-1].is_partial,
        snapshot=moments[-1].id if moments else "",
        changed_since=changed_since,
        measured=measured,
        said=ledger.judgements,
        decisions=decisions(run),
        diff=diff,
        granted=ledger.grant or Grant(),
    )


def _diff(run: Run, changes: Sequence[Change]) -> str:
    diff = visible(run.tree.store.objects.patch(changes[:MOST_DIFFED])) if changes else ""
    if len(diff) > LONGEST_DIFF or len(changes) > MOST_DIFFED:
        return diff[:LONGEST_DIFF] + "\n" + _("[The rest of the diff is too long for the receipt.]")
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
    return Span(offer.ticket, offer.role, call.model, offer.label, start, seconds, outcome)


def as_markdown(receipt: Receipt) -> str:
    return printable(templates.render("receipt/receipt.md", it=receipt))


def as_html(receipt: Receipt) -> str:
    return printable(templates.render("receipt/receipt.html", it=receipt, language=messages.current()))


def write(run: Run) -> Receipt:
    """Whatever else is missing from the run's folder is written again too."""
    receipt = build(run)
    # Files that a stash holds must stay away, or git would refuse to pop it.
    if run.own_files.are_aside or (not run.folder.exists() and run.view.is_stashed):
        return receipt
    run.view.write_again()
    run.view.write("receipt.md", as_markdown(receipt))
    run.view.write("receipt.html", as_html(receipt))
    return receipt


def decisions(run: Run) -> list[Decision]:
    made = [(at, it.gate, it.question, it.label or _OWN_WORDS, it.text) for at, it in run.ledger.decisions]
    for entry, control in run.journal.with_entries("control", Control):
        amount = _("none") if control.budget is None else dollars(control.budget)
        said = amount if control.action == "budget" else control.note
        made += [(entry.at, _COMMAND, "", control.action, said)] * (control.action not in ("restore", "reversed"))
    return [Decision(time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at)), *rest) for at, *rest in sorted(made)]


def write_decisions(run: Run) -> None:
    run.view.write("user-decisions.md", templates.render("notes/decisions.md", decisions=decisions(run)))
