"""Format 1 had no checkpoints. This reads a journal's entries in order, and works out what its phases would return."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from msgspec.structs import replace

from sadd.engine.authorship import Authored
from sadd.engine.journal import Entry
from sadd.engine.records import Answer, Checked, Judgement, Moment, Offer, Reply
from sadd.engine.run import Report, Run, Stored
from sadd.files import slug
from sadd.messages import _
from sadd.replies.shapes import Shape
from sadd.results import read_output
from sadd.workflows.common.checks import BEFORE
from sadd.workflows.common.job import Checkpoint, Outcome
from sadd.workflows.common.watching import WatchState
from sadd.workflows.steps.state import StepsJob

S = TypeVar("S", bound=Shape)


class Reader:
    """A request was named `<scope>/<what>-<number>`. Each launch added `#<try>`."""

    def __init__(self, run: Run) -> None:
        self.run, self.journal = run, run.journal
        self.checks = StepsJob(run).checks
        self.counts: dict[str, int] = {}
        # The indexes of the latest moment, and of the last one whose git state is known to have been looked at.
        self.now = self.seen = 0
        # The tickets of the agents that have yet to give a valid report.
        self.launched: set[str] = set()
        self._reply: Entry | None = None
        self._gate: Answer | None = None

    def checkpoint(self, revision: int) -> Checkpoint[Outcome]:
        """One checkpoint for all that was finished."""
        for entry in list(self.journal.entries):
            self._read(entry)
        outcomes = list(self.outcomes())
        # Format 1 compared only exit codes, so a check that is red is run again before anything rests on it.
        if any(check.result.status != "passed" for check in self.checks.latest) and not self.checks.failing:
            self.checks.state = replace(self.checks.state, latest=[])
        return Checkpoint(
            revision, outcomes, self.checks.state, WatchState({self.run.tree.name: self.seen}), self.counts
        )

    def _read(self, entry: Entry) -> None:
        scope, read = entry.name.partition("/")[0], self.journal.read
        if entry.kind in ("check", "answer") or entry.name.startswith("file:"):
            self._count(entry.name)
        match entry.kind:
            case "snapshot":
                moment = read(entry.name, Moment)
                self.now = moment.index
                if "-" in moment.mark:
                    self.seen = moment.index
                    self.on_baseline(moment.mark)
            case "offer":
                self.launched.add(read(entry.name, Offer).ticket)
            case "reply" if self._is_accepted(entry):
                ticket = entry.name.partition("#")[0]
                self.launched.discard(ticket)
                self._count(ticket)
                self._reply = entry
                self.on_reply(scope, read(f"{entry.name}:offer", Offer).role, ticket)
            case "answer" if (answer := read(entry.name, Answer)).choice != "stop":
                self._take_answer(scope, answer)
            case "checked":
                self._take_check(entry)
            case "judgement" if not (judgement := read(entry.name, Judgement)).stale:
                self.on_judgement(scope, judgement)
        self.on_entry(scope, entry)

    def _count(self, name: str) -> None:
        if found := re.match(r"file:(verify|implementation|review)-(\d+)", name) or re.fullmatch(
            r"(?!file:)(.+)-(\d+)", name
        ):
            self.counts[found[1]] = max(int(found[2]), self.counts.get(found[1], 0))

    def _is_accepted(self, entry: Entry) -> bool:
        """A report that the host warned of counts once it has been saved, which shows that the user took it."""
        reply, (ticket, _, attempt) = self.journal.read(entry.name, Reply), entry.name.partition("#")
        if reply.failure or reply.errors or f"{ticket}#{int(attempt) + 1}:offer" in self.journal.named:
            return False
        later = self.journal.entries[entry.number :]
        return not reply.warning or any(
            it.name.startswith((f"{ticket}/warning", f"{ticket}/unreviewed")) for it in later
        )

    def _take_answer(self, scope: str, answer: Answer) -> None:
        """The words for an option came as a question of their own."""
        if answer.gate == "words" and self._gate:
            answer = replace(self._gate, text=answer.text)
        self._gate = answer
        if answer.gate == "git-moved":
            self.seen = self.now
        self.on_answer(scope, answer)

    def _take_check(self, entry: Entry) -> None:
        stored, state = self._with_results(entry), self.checks.state
        check = stored.value
        if check.standing in ("denied", "timed out"):
            state = replace(state, waived=state.waived | {check.command: check.result})
        if check.subject == BEFORE:
            known = {check.command: stored}
            self.checks.state = replace(state, first=state.first | known, before=state.before | known)
        else:
            latest = state.latest if self.journal.entries[entry.number - 2].kind == "checked" else []
            self.checks.state = replace(state, latest=[*latest, stored], measured_at=self.now)

    def _with_results(self, entry: Entry) -> Stored[Checked]:
        """Format 1 kept only a check's output, and at most 10 KB of that."""
        check, name = self.journal.read(entry.name, Checked), f"results of {entry.name}"
        if name not in self.journal.named:
            result = check.result
            with NamedTemporaryFile() as log:
                Path(log.name).write_text(result.output)
                code = result.exit_code or int(result.status == "failed")
                results = read_output(Path(log.name), self.run.cwd, exit_code=code, command=check.command)
            if "\n[… cut …]\n" in result.output:
                results = replace(results, unread=_("An earlier release kept only a part of the output."))
            status = "could not run" if result.ran and results.missing else result.status
            self.journal.append("results", name, replace(check, result=replace(result, status=status, results=results)))
        return Stored(self.journal, Checked, name)

    def report(self, shape: type[S]) -> Report[S]:
        """The reply that has just been read. The entry after it saved its file, unless the run had been stopped."""
        assert self._reply
        following = [entry.name for entry in self.journal.entries[self._reply.number : self._reply.number + 1]]
        if following and (saved := re.fullmatch(r"file:(.+)-\d+", following[0])):
            name = saved[1]
        else:
            name = self._reply.name.partition("#")[0] + ".md"
            self.run.view.write(name, self.journal.read(self._reply.name, Reply).text)
        return Report(self.journal, shape, self._reply.name, self.run.relative(name))

    def on_baseline(self, mark: str) -> None: ...
    def on_reply(self, scope: str, role: str, ticket: str) -> None: ...
    def on_answer(self, scope: str, answer: Answer) -> None: ...
    def on_judgement(self, scope: str, judgement: Judgement) -> None: ...
    def on_entry(self, scope: str, entry: Entry) -> None: ...

    def outcomes(self) -> Iterator[Outcome]:
        yield from ()


def with_authors(run: Run, history: Sequence[Authored]) -> list[Authored]:
    """Format 1 named no authors. A change is a role's if a later report claimed it and no judge was at work."""
    moments, found = run.tree.moments, list(history)
    for position, it in enumerate(history):
        if it.suspects is None and it.is_uncertain and moments[it.moment].mark != "watched":
            later = {moment.id for moment in moments[it.moment :]}
            claims = (one for one in run.ledger.inspections if one.snapshot in later)
            subject = next((one.subject for one in claims if it.path in one.completion.declared), "")
            if subject or it.path in run.ledger.claimed:
                found[position] = dataclasses.replace(it, authors=(f"{slug(subject)}/implementer",))
    return found
