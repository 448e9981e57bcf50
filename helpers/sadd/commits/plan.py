"""Working out the commits: each is its parent's version of a file plus one step's changes, by a three-way merge."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from sadd.commits import messages, records
from sadd.commits.account import Account
from sadd.commits.blobs import Blobs, Version
from sadd.commits.repository import Entries, Repository, refusal
from sadd.commits.selection import Selection, may_bear_on_checks, select
from sadd.engine.secrets import Secrets
from sadd.files import within
from sadd.snapshots.listing import uncommitted
from sadd.snapshots.store import Snapshot
from sadd.workflows.common.job import Job

Refusal = Literal["same lines", "not committed", "moved here", "too large", "staged"]
# The position of a part, and a file's entry before and after a change of that part's.
Span = tuple[int, str, str]


@dataclass(frozen=True)
class Options:
    squash: bool = False
    unclaimed: bool = False
    # Files and folders to commit as they are in the working tree.
    include: Sequence[str] = ()


@dataclass
class Commit:
    message: str
    entries: Entries
    taken: list[tuple[int, str]] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


@dataclass
class Plan:
    """The commits that put a run's work on top of `base`. Entries are those of `blobs`."""

    job: Job
    account: Account
    repository: Repository
    blobs: Blobs
    base: str
    branch: str
    selection: Selection
    commits: list[Commit] = field(default_factory=list)
    # Any one of these stops all the commits.
    refused: dict[str, Refusal] = field(default_factory=dict)
    # The files as `base` has them, and as `git add` would take them from the working tree.
    before: Entries = field(default_factory=dict)
    working: Entries = field(default_factory=dict)
    # Every version of each file that the run made.
    written: set[Version] = field(default_factory=set)
    # The user's uncommitted files that the checks ran with.
    checked_with: list[str] = field(default_factory=list)

    @property
    def after(self) -> Entries:
        return {path: entry for commit in self.commits for path, entry in commit.entries.items()}

    @property
    def has_passed(self) -> bool:
        end = self.job.run.ledger.end
        return end is not None and end.status == "passed" and not self.job.unjudged

    @property
    def is_unchecked(self) -> bool:
        """Whether the last commit would differ from what passed, in more than the user's own work."""
        return bool(self.selection.missed) or not self.has_passed


def plan_commits(
    job: Job, account: Account, repository: Repository, blobs: Blobs, base: str, now: Snapshot, options: Options
) -> Plan:
    """`now` is a snapshot of the working tree that holds the work. Nothing is written to the repository."""
    committed = {key for made in records.in_history(job.run, base) for key in made.taken}
    selection = select(job, account, committed, unclaimed=options.unclaimed)
    plan = Plan(job, account, repository, blobs, base, repository.branch(), selection)
    planner = _Planner(plan, now, options)
    plan.commits = planner.commits(planner.entries_by_part())
    if selection.users and plan.commits:
        after, dirty = plan.after, {path for path, _ in uncommitted(repository.root)} - set(job.run.own_files.copies)
        theirs = (path for path in selection.users & dirty if path not in after or after[path] != plan.working[path])
        plan.checked_with = sorted(filter(may_bear_on_checks, theirs))
    return plan


class _Planner:
    def __init__(self, plan: Plan, now: Snapshot, options: Options) -> None:
        self._plan, self._options, self._selection = plan, options, plan.selection
        self._run, self._last = plan.job.run, len(plan.account.parts) - 1
        self._secrets = Secrets(self._run)
        self._arrived = {path for moment in self._run.tree.moments for path in moment.arrived}
        selection, repository, places = plan.selection, plan.repository, frozenset(options.include)

        paths = {*selection.chosen, *selection.left_out}
        named = self._run.tree.store.objects.entries(now.tree, options.include).keys() & places
        self._included = {path for path in paths if within(path, places) or "." in places} | named
        paths |= named
        if unknown := [it for it in places - {"."} if not any(within(path, {it}) for path in self._included)]:
            raise refusal("nothing to include", paths=unknown)
        for path in repository.nested(paths):
            selection.drop(path, "nested", matters=path in selection.chosen or path in selection.missed)
        for path in repository.ignored([it for it in paths if selection.left_out.get(it) != "nested"]):
            selection.drop(path, "ignored")
        barred = {path for path in paths if selection.left_out.get(path) in ("nested", "ignored")}
        if places & barred:
            raise refusal("cannot include", paths=sorted(places & barred))
        self._paths = sorted(paths - barred)

        origins = {origin for path in selection.chosen for origin in self._secrets.with_origins(path)}
        plan.before = plan.blobs.take(repository.entries(plan.base, origins.union(self._paths)))
        held = self._run.tree.store.objects.entries(now.tree, self._paths)
        self._raw = {path: held.get(path, "") for path in self._paths}
        changes = [it.change for rows in selection.chosen.values() for _, it in rows]
        versions = {(it.path, entry) for it in changes for entry in (it.old, it.new)} | set(self._raw.items())
        self._added = plan.blobs.as_added(versions, self._raw)
        self._keeps_modes = not repository.is_off("core.filemode")
        plan.working = {path: self._as_added(path, entry) or "" for path, entry in self._raw.items()}

    def _as_added(self, path: str, raw: str) -> str | None:
        entry, before = self._added[path, raw], self._plan.before[path]
        if self._keeps_modes or not entry or not entry.startswith("100"):
            return entry
        return (before if before.startswith("100") else "100644")[:6] + entry[6:]

    def entries_by_part(self) -> dict[int, Entries]:
        found: dict[int, Entries] = {}
        for path in self._paths:
            entries = self._entries_of(path)
            for position, entry in entries.items():
                found.setdefault(position, {})[path] = entry
            if [self._plan.before[path], *entries.values()][-1] == self._plan.working[path]:
                self._forget_if_settled(path)
        return found

    def _forget_if_settled(self, path: str) -> None:
        """Nothing of the file stays out, as when a stray file was made and removed again."""
        if self._selection.left_out.get(path) != "gone":
            self._selection.left_out.pop(path, None)
            self._selection.missed.discard(path)

    def _entries_of(self, path: str) -> dict[int, str]:
        """What each part leaves in the file."""
        before, working, rows = self._plan.before[path], self._plan.working[path], self._selection.chosen.get(path, [])
        spans, is_checks_only = self._spans(path), all(it.is_by_check for _, it in rows)
        entries = None if spans is None else self._merged(before, spans)
        if path in self._included or (spans is None and self._is_only_the_run_s(path)):
            return (entries or {}) | {rows[-1][0] if rows else self._last: working}
        if not rows:
            return {}
        if is_checks_only and not before:
            self._selection.drop(path, "output")
        elif working == before and (entries is None or [before, *entries.values()][-1] != before):
            # The user has stashed or discarded the change, or has committed it with edits of their own.
            self._selection.drop(path, "gone", matters=entries is not None)
        elif entries is None and is_checks_only:
            self._selection.drop(path, "reformatted")
        elif entries is None:
            self._plan.refused[path] = "too large" if spans is None else "same lines" if before else "not committed"
        elif not before and self._holds_users_content(path):
            self._plan.refused[path] = "moved here"
        else:
            return entries
        return {}

    def _is_only_the_run_s(self, path: str) -> bool:
        is_shared = path in self._selection.users or path in self._selection.left_out
        return not is_shared and self._selection.chosen[path][-1][1].change.new == self._raw[path]

    def _holds_users_content(self, path: str) -> bool:
        """Whether a new file is a moved or copied one that was never committed."""
        origins = [origin for origin in self._secrets.with_origins(path)[1:] if not self._plan.before[origin]]
        is_theirs = not self._selection.users.isdisjoint(origins) or bool(self._secrets.among(origins))
        return is_theirs or path in self._arrived

    def _spans(self, path: str) -> list[Span] | None:
        """None if there is no copy of one of the versions. A retry joins the attempt that it follows."""
        spans: list[Span] = []
        for position, it in self._selection.chosen.get(path, []):
            old, new = self._as_added(path, it.change.old), self._as_added(path, it.change.new)
            if old is None or new is None:
                return None
            self._plan.written.add((path, new))
            if spans and spans[-1][0] == position and spans[-1][2] == old:
                old = spans.pop()[1]
            spans.append((position, old, new))
        return spans

    def _merged(self, entry: str, spans: Sequence[Span]) -> dict[int, str] | None:
        """None if one of the spans conflicts."""
        merge, entries = self._plan.blobs.merge, {}
        if spans and entry != (first := spans[0][1]):
            # The user may have committed the file as some step left it, and the steps up to there are then in it.
            for done, (_, _, new) in reversed(list(enumerate(spans, 1))):
                if new != first and merge(entry, first, new) == entry:
                    spans = spans[done:]
                    break
        for position, old, new in spans:
            if (merged := merge(entry, old, new)) is None:
                return None
            entries[position] = entry = merged
        return entries

    def commits(self, by_part: dict[int, Entries]) -> list[Commit]:
        plan, current, positions = self._plan, dict(self._plan.before), sorted(by_part)
        style = messages.Style.of(plan.repository.subjects(plan.base), f"{plan.branch} {plan.account.task}")
        taken: dict[int, list[tuple[int, str]]] = {}
        for position, it in (row for rows in self._selection.chosen.values() for row in rows):
            taken.setdefault(position, []).append((it.moment, it.path))
        commits = []
        for group in [positions] if self._options.squash else [[position] for position in positions]:
            entries = {path: entry for position in group for path, entry in by_part[position].items()}
            if entries := {path: entry for path, entry in sorted(entries.items()) if entry != current[path]}:
                current |= entries
                parts = [plan.account.parts[position] for position in group]
                keys = [key for position in group for key in taken.get(position, ())]
                commits.append(Commit(messages.message(plan.account, parts, list(entries), style), entries, keys))
        return commits
