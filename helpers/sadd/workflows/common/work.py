"""A piece of delegated work: whether its claims are real, and whose each file is when several agents share a tree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol, TypeVar

from msgspec.structs import replace

from sadd import templates
from sadd.engine.interval import Interval
from sadd.engine.records import Inspection
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.globs import covered
from sadd.snapshots.claims import Claim
from sadd.snapshots.completion import Completion, check_claims
from sadd.workflows.common.asking import ask
from sadd.workflows.common.job import Job

K = TypeVar("K")


class Claims(Protocol):
    claims: list[Claim]
    no_op: str


class Work(Interval, frozen=True, kw_only=True):
    """Everything that changed since its baseline, over however many attempts."""

    # What the user calls it, and what its tickets start with.
    subject: str
    scope: str
    actor: str = "implementer-subagent"
    # The last completion check.
    completion: Completion | None = None
    phantom_retries: int = 0
    escalated: bool = False

    @property
    def declared(self) -> list[str]:
        return self.completion.declared if self.completion else []

    @property
    def undeclared(self) -> list[str]:
        return sorted(set(self.paths) - set(self.declared))

    @property
    def is_phantom(self) -> bool:
        return self.completion is not None and self.completion.result == "PHANTOM_CLAIM"

    @property
    def is_gone(self) -> bool:
        """Whether the changes that it claimed have all been taken out again."""
        return not self.changes and any(change.path in self.declared for change in self.deltas)

    def report(self) -> str:
        return templates.render("notes/verify.md", work=self)


def begin_work(job: Job, subject: str, scope: str, mark: str) -> Flow[Work]:
    """Snapshot the tree before an edit. `sadd undo --step` finds that baseline by its `mark`."""
    baseline = yield from job.watch.take_snapshot(job.run.tree, scope, mark)
    return Work(job.run.tree, baseline.index, baseline.index, subject=subject, scope=scope)


def compare_claims(run: Run, work: Interval, reports: Sequence[Claims], declared: Sequence[str] = ()) -> Completion:
    """This reads the file system, so call it only inside a fact."""
    return check_claims(
        work.tree.store,
        work.tree.store.load(work.start.id),
        work.changes,
        [claim for report in reports for claim in report.claims],
        cwd=run.cwd_in(work.tree),
        no_op=any(report.no_op for report in reports),
        already_declared=declared,
    )


def save_report(run: Run, work: Work) -> Flow[str]:
    return run.save(f"verify-{run.count('verify'):02}.md", work.report)


def inspect(run: Run, work: Work, reports: Sequence[Claims]) -> Flow[Work]:
    """Run the completion check once."""

    def check() -> Inspection:
        return Inspection(work.subject, work.end.id, compare_claims(run, work, reports, work.declared))

    found = yield from run.record("inspection", work.subject, check, Inspection)
    checked = replace(work, completion=found.value.completion)
    yield from save_report(run, checked)
    return checked


@dataclass
class Restated:
    """Work that went back to its implementer, and the new reports on it."""

    work: Work
    reports: Sequence[Claims]


def verify(job: Job, work: Work, reports: Sequence[Claims], redo: Callable[[Work, str], Flow[Restated]]) -> Flow[Work]:
    """A false claim goes back to the implementer once, then to the user. `redo` gets the user's words, if any."""
    run = job.run
    for tries in count(1):
        work = yield from inspect(run, work, reports)
        if not work.completion or not work.is_phantom:
            break
        instructions = ""
        if tries == 1:
            yield from run.show("notices/phantom.md", work=work)
        else:
            answer = yield from ask(run, work.scope, "phantom", work=work, expects=work.completion.phantom or ["."])
            work = replace(work, escalated=True)
            if answer.choice == "proceed":
                break
            if not (instructions := answer.text):
                work = yield from job.watch.extend(work, work.scope)
                continue
        again = yield from redo(replace(work, phantom_retries=work.phantom_retries + 1), instructions)
        work, reports = again.work, again.reports
    return work


@dataclass
class Share:
    """One of several agents in a tree: what its tickets start with, what it was given to edit, and what it reported."""

    subject: str
    planned: Sequence[str]
    report: Claims


def owners(run: Run, work: Interval, shares: Mapping[K, Share]) -> Flow[dict[str, list[K]]]:
    """A changed file belongs to each agent that changed it, claimed it or was given it. Two make a collision."""
    found: dict[str, list[K]] = {change.path: [] for change in work.deltas}
    for key, share in shares.items():
        claims = run.fact(f"claimed {key}", lambda: compare_claims(run, work, [share.report]).declared, kind="claimed")
        planned = {path for place in share.planned for path in covered(place, found)}
        for path in planned.union((yield from claims), _written_by(share, work)).intersection(found):
            found[path].append(key)
    return found


def _written_by(share: Share, work: Interval) -> set[str]:
    """The files with a change that no other agent can have made."""
    writers = ((it.path, it.authors or (it.suspects if len(it.suspects or ()) == 1 else ())) for it in work.history)
    return {path for path, tickets in writers for it in tickets or () if it.rpartition("-")[0] == share.subject}
