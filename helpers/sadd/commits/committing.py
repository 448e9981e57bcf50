"""Committing a run's work to the user's own branch: listing the commits, and then making them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from sadd import host, templates
from sadd.commits import records
from sadd.commits.account import account_of, masker
from sadd.commits.blobs import Blobs
from sadd.commits.making import CommitMaker, Runner
from sadd.commits.plan import Options, Plan, plan_commits
from sadd.commits.records import Attempt
from sadd.commits.repository import Entries, Repository, refusal
from sadd.commits.staging import Staging
from sadd.engine import run_index
from sadd.files import numbered, slug
from sadd.runs.session import Session
from sadd.snapshots.ignored import CACHES
from sadd.snapshots.restore import revert
from sadd.snapshots.store import Snapshot

_LONGEST_OUTPUT = 4000


@contextmanager
def prepare(session: Session, options: Options) -> Iterator["Committing"]:
    """This changes nothing in the repository."""
    state, repository = session.peek(), Repository(session.root)
    run, current = state.run, run_index.current_id(session.root) or session.id
    if state.active or (current != run.id and run_index.ledger_of(run.root, current).active):
        raise refusal("still going", run=run.id if state.active else current)
    if run.settings.base:
        raise refusal("review", run=run.id)
    account = account_of(state.job)
    if not account.parts:
        raise refusal("nothing passed", run=run.id)
    repository.refuse_if_busy()
    run.tree.store.load(run.tree.moments[0].id)  # It says so if the run's snapshots have been pruned.
    store = run.tree.store
    try:
        lock = FileLock(store.folder / "commit.lock").acquire(timeout=0)
    except Timeout:
        raise refusal("committing") from None
    with lock, TemporaryDirectory(dir=store.folder) as scratch:
        blobs = Blobs(repository, store.objects, Path(scratch))
        plan = plan_commits(state.job, account, repository, blobs, repository.head(), _snapshot(session), options)
        yield Committing(session, plan, Staging(plan))


def _snapshot(session: Session) -> Snapshot:
    with session.journal.transaction():
        return session.read().tree.snapshot()


def record(session: Session, attempt: Attempt) -> None:
    with session.journal.transaction():
        session.journal.append(records.KIND, "", attempt)


@dataclass
class Committing:
    session: Session
    plan: Plan
    staging: Staging

    def carry_out(self, runner: Runner, *, unchecked: bool) -> Attempt:
        """`unchecked` agrees to commits that differ from what passed. Whatever happens is in the journal."""
        plan, attempt = (
            self.plan,
            Attempt(base=self.plan.base, checked_with=self.plan.checked_with + sorted(self.plan.selection.missed)),
        )
        if plan.refused:
            attempt.obstacle = "refused"
        elif plan.commits and plan.is_unchecked and not unchecked:
            attempt.obstacle = "unchecked"
        try:
            if plan.commits and not attempt.obstacle:
                self._make(runner, attempt)
        except BaseException:
            attempt.obstacle = "error"
            raise
        finally:
            if attempt.made and plan.job.run.home:
                attempt.branch = self._put_on_a_branch(attempt)
            if attempt.output:
                attempt.output = masker(plan.job.run)(attempt.output).strip()[-_LONGEST_OUTPUT:]
            attempt.report = templates.render("commits/made.md", plan=plan, attempt=attempt)
            record(self.session, attempt)
        return attempt

    def _put_on_a_branch(self, attempt: Attempt) -> str:
        """The worktree stays detached, or git would not let the user switch to the branch."""
        run, git = self.plan.job.run, self.plan.repository.git
        listed = git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads").decode(errors="replace")
        tips = dict(line.split() for line in listed.splitlines())
        earlier = [it.branch for it in records.attempts(run) if tips.get(it.branch) == attempt.base]
        in_use = git("worktree", "list", "--porcelain").decode(errors="replace").split()
        # No branch can be named as a folder of another.
        free = (it for it in numbered(f"sadd{'-' if 'sadd' in tips else '/'}{slug(run.task)}") if it not in tips)
        name = next((it for it in earlier if f"refs/heads/{it}" not in in_use), None) or next(free)
        git("update-ref", "-m", "sadd commit", f"refs/heads/{name}", attempt.made[-1].commit)
        if not attempt.obstacle and not self.plan.selection.missed:
            with run.journal.transaction():
                run.journal.append("on a branch", "", sorted({path for it in self.plan.commits for path in it.entries}))
        return name

    def _make(self, runner: Runner, attempt: Attempt) -> None:
        plan, store = self.plan, self.plan.job.run.tree.store
        before = _snapshot(self.session) if plan.repository.hooks else None
        if before:
            store.save(before, self.session.id)

        def working(paths: Collection[str]) -> Entries:
            held = store.objects.entries(before.tree, list(paths)) if before else {}
            raw = {path: held.get(path, "") for path in paths}
            return {path: entry or "" for (path, _), entry in plan.blobs.as_added(raw.items(), raw).items()}

        with TemporaryDirectory(dir=host.temp_folder()) as scratch:
            maker = CommitMaker(plan.repository, plan.blobs, Path(scratch), working, runner)
            self.staging.stage()
            try:
                maker.make(plan.commits, attempt)
            finally:
                self.staging.settle()
                if before:
                    self._clear_up_after_hooks(before, maker, attempt)

    def _clear_up_after_hooks(self, before: Snapshot, maker: CommitMaker, attempt: Attempt) -> None:
        """Work that a hook has set aside and not brought back is put back. Its other edits stay, and are named."""
        store, now = self.plan.job.run.tree.store, _snapshot(self.session)
        changes = [it for it in store.changes(before, now) if CACHES.isdisjoint(it.path.split("/"))]
        attempt.disturbed = [it for it in changes if not before.ignores(it.path) and not now.ignores(it.path)]
        if attempt.disturbed:
            store.save(now, self.session.id)
            suspects = [it for it in attempt.disturbed if it.old and it.path not in attempt.rewritten]
            emptied = maker.emptied([it.path for it in suspects])
            lost = [it for it in suspects if not it.new or it.path in emptied]
            blocked = revert(store, lost, lambda _: [before])
            attempt.restored = [it.path for it in lost if it.path not in blocked]
