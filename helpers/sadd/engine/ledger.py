"""What a journal says happened, read without its workflow, so that any later release can report on any run."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from msgspec.structs import replace

from sadd.engine.journal import Entry, Journal
from sadd.engine.records import (
    UNCLEAR,
    Answer,
    Checked,
    Control,
    CutShort,
    End,
    Grant,
    Inspection,
    Judgement,
    NewTest,
    Offer,
    Probed,
    Reply,
    Start,
    Usage,
    Weakened,
)
from sadd.errors import SaddError
from sadd.messages import _
from sadd.roles import LOWER, Model


def offer_name(launch: str) -> str:
    return f"{launch}:offer"


@dataclass
class Call:
    offer: Offer
    reply: Reply
    began: float
    ended: float

    @property
    def launched(self) -> bool:
        return not self.reply.continued and self.reply.failure not in ("denied", "missing")

    @property
    def model(self) -> str:
        return self.reply.model or self.offer.model

    @property
    def group(self) -> str:
        """The step or phase, which is the first part of the ticket."""
        return self.offer.ticket.partition("/")[0]


class Ledger:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    @property
    def start(self) -> Start:
        if not self._journal.path.exists():
            raise SaddError(_("Run {run} has been deleted.").format(run=self._journal.path.parent.name))
        if not self._journal.of_kind("start"):
            raise self._journal.damaged(1, _("the run's first entry is missing"))
        return self._journal.values("start", Start)[0]

    @property
    def end(self) -> End | None:
        return next(iter(self._journal.values("end", End)), None)

    @property
    def agents(self) -> list[str]:
        """The specialists that the host had installed."""
        return next(iter(self._journal.values("agents", list[str])), [])

    @property
    def controls(self) -> list[Control]:
        return self._journal.values("control", Control)

    def _last_of(self, *actions: str) -> Control | None:
        return next((control for control in reversed(self.controls) if control.action in actions), None)

    @property
    def stopped(self) -> bool:
        last = self._last_of("stop", "resume")
        return last is not None and last.action == "stop"

    @property
    def status(self) -> str:
        return self.end.status if self.end else "stopped" if self.stopped else "unfinished"

    @property
    def last_resume(self) -> int:
        """The number of its journal entry, or 0."""
        controls = self._journal.with_entries("control", Control)
        return max((entry.number for entry, control in controls if control.action == "resume"), default=0)

    @property
    def reversals(self) -> list[Control]:
        """The undos and restores that still stand, oldest first."""
        stack: list[Control] = []
        for control in self.controls:
            if control.action in ("undo", "restore"):
                stack.append(control)
            elif control.action == "reversed":
                begun = stack.pop()
                done = replace(begun, changes=control.changes, taken=control.taken, is_partial=control.is_partial)
                stack += [done] * bool(done.changes)
            elif control.action == "redo" and stack:
                last = stack.pop()
                changes = [change for change in last.changes if change.path in control.left]
                taken = [it for it in last.taken if it[1] in control.left]
                stack += [replace(last, changes=changes, taken=taken, is_partial=True, boxes=[])] * bool(changes)
        return stack

    @property
    def undone(self) -> list[Control]:
        return [control for control in self.reversals if control.action == "undo"]

    @property
    def denied(self) -> set[str]:
        """The files that the host has said may not be read."""
        return {path for paths in self._journal.values("denied", list[str]) for path in paths}

    @property
    def denied_patterns(self) -> list[str]:
        """What the command line of any host that has relayed this run closed to Read."""
        return [it for patterns in self._journal.values("denied patterns", list[str]) for it in patterns]

    @property
    def overwritten(self) -> list[str]:
        """The files in which a role has changed lines that the user wrote during its turn."""
        return sorted({path for paths in self._journal.values("overwritten", list[str]) for path in paths})

    def voided(self, subject: str) -> list[tuple[str, str]]:
        """The findings of the verdicts on it that have gone stale since the last one that held."""
        given = (it for it in reversed(self.judgements) if it.subject == subject)
        return list(dict.fromkeys(row for it in takewhile(lambda it: it.stale, given) for row in it.findings))

    @property
    def budget(self) -> float | None:
        raised = self._last_of("budget")
        return raised.budget if raised else self.start.settings.budget_usd

    def usable(self, wanted: Model) -> Model:
        """The model that the user has put in its place during the run, if any."""
        model = next((control.model for control in reversed(self.controls) if control.model), wanted)
        lacking = self._journal.values("lacking model", str)
        while model in lacking and model in LOWER:
            model = LOWER[model]
        return model

    @property
    def spent(self) -> float:
        return sum(reply.usage.cost or 0 for reply in self._replies)

    @property
    def notes(self) -> list[str]:
        return [it.note for it in self.controls if it.action in ("resume", "note", "relayed note") and it.note]

    @property
    def grant(self) -> Grant | None:
        """None until the user has made their one permission decision."""
        return next(iter(self._journal.values("grant", Grant)), None)

    @property
    def puts_off_checks(self) -> bool:
        """Whether no check is to run before there is a plan. That is settled before the first snapshot."""
        return bool(self._journal.of_kind("checks put off"))

    def offered(self, launch: str) -> Entry | None:
        return self._journal.named.get(offer_name(launch))

    def was_interrupted(self, ticket: str) -> bool:
        """Whether it had been launched before the last resume."""
        offers, resumed = self._journal.with_entries("offer", Offer), self.last_resume
        return any(offer.ticket == ticket and entry.number < resumed for entry, offer in offers)

    @property
    def active(self) -> bool:
        return not self.end and not self.stopped

    @property
    def calls(self) -> list[Call]:
        calls = []
        for entry, reply in self._journal.with_entries("reply", Reply):
            offered = offer_name(entry.name)
            began = entry.at - reply.usage.seconds if reply.usage.seconds else self._journal.named[offered].at
            calls.append(Call(self._journal.read(offered, Offer), reply, began, entry.at))
        for entry, cut in self._journal.with_entries("cut short", CutShort):
            calls.append(Call(cut.offer, cut.reply, entry.at - (cut.reply.usage.seconds or 0), entry.at))
        return sorted(calls, key=lambda call: call.ended)

    def used_by(self, agent: str) -> Usage | None:
        """Over all its earlier work. None for an agent that has had none."""
        used = [reply.usage for reply in self._replies if agent and reply.agent == agent]
        return Usage(sum(it.tokens for it in used), sum(it.cost or 0 for it in used)) if used else None

    @property
    def _replies(self) -> list[Reply]:
        return self._journal.values("reply", Reply) + [it.reply for it in self._journal.values("cut short", CutShort)]

    @property
    def launches(self) -> Counter[str]:
        return Counter(call.offer.role for call in self.calls if call.launched)

    @property
    def decisions(self) -> list[tuple[float, Answer]]:
        answers = self._journal.with_entries("answer", Answer)
        return [(entry.at, answer) for entry, answer in answers if answer.choice != UNCLEAR]

    @property
    def waives_review(self) -> bool:
        """Whether the user accepts, for the rest of the run, reports that the host's safety review could not check."""
        return any((answer.gate, answer.choice) == ("unreviewed", "always") for _, answer in self.decisions)

    @property
    def inspections(self) -> list[Inspection]:
        return self._journal.values("inspection", Inspection)

    @property
    def weakened(self) -> list[tuple[str, str]]:
        """The signs of weakened tests that were still there at each subject's last look."""
        latest = {found.subject: found.signs for found in self._journal.values("weakened", Weakened)}
        return sorted({sign for signs in latest.values() for sign in signs})

    @property
    def checks(self) -> list[Checked]:
        return self._journal.values("checked", Checked)

    @property
    def probes(self) -> list[Probed]:
        return self._journal.values("probed", Probed)

    @property
    def new_tests(self) -> list[NewTest]:
        """Each subject's latest."""
        latest = {rows[0].subject: rows for rows in self._journal.values("new tests", list[NewTest]) if rows}
        return [row for rows in latest.values() for row in rows]

    @property
    def judgements(self) -> list[Judgement]:
        return self._journal.values("judgement", Judgement)

    @property
    def claimed(self) -> set[str]:
        """The changed files that some role said it had changed."""
        lists = [inspection.completion.declared for inspection in self.inspections]
        return {path for paths in lists + self._journal.values("claimed", list[str]) for path in paths}

    @property
    def warnings(self) -> list[str]:
        return self._journal.values("warning", str)

    @property
    def written(self) -> set[str]:
        """The files in the project that the engine wrote."""
        return set(self._journal.values("written", str)) - {""}

    @property
    def seconds(self) -> float:
        return (self._journal.of_kind("end") or self._journal.entries)[-1].at - self._journal.entries[0].at
