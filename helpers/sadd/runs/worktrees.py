"""What becomes of a run in a worktree once it has ended: it is applied, committed or given up, and then pruned."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from filecmp import cmp
from pathlib import Path

from msgspec.structs import replace

from sadd import project
from sadd.engine import run_index, worktree
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.git import Git
from sadd.messages import _, listing
from sadd.runs import lifecycle
from sadd.runs.session import Session, speak_as_latest
from sadd.snapshots.listing import uncommitted
from sadd.workflows.applying import result_of


def applications(home: Path, run: str) -> list[Session]:
    """The runs that have merged this one's result, oldest first."""
    found = []
    for session in (Session(home, other) for other in run_index.run_ids(home) if other >= run[:15]):
        with suppress(SaddError):  # A damaged run is passed over.
            session.journal.refresh()
            if session.ledger.start.applies == run and session.journal.of_kind("applied"):
                found.append(session)
    return found


def last_applied(run: Run) -> str:
    """The id of the worktree's snapshot that was last merged into the user's tree and not taken out again."""
    standing = [it for it in applications(run.home or run.root, run.id) if not it.ledger.undone]
    return standing[-1].journal.values("applied", str)[-1] if standing else ""


def to_apply(root: Path, wanted: str | None) -> Session:
    """With no id, it is the only run that is still to be applied."""
    if wanted is None and not worktree.home_of(root):
        sessions = [Session(it.open(), run) for run, it in worktree.of_project(root).items()]
        waiting = [it for it in sessions if it.read().tree.moments and not is_finished_with(it)] or sessions
        if len(waiting) != 1:
            speak_as_latest(root)
            named = listing(it.id for it in waiting)
            raise SaddError(
                _("Say which run with --run: {named}.").format(named=named)
                if named
                else _("No run here has used `--worktree`.")
            )
        wanted = waiting[0].id
    session = Session.open(wanted)
    run = session.read()
    if not run.home:
        raise SaddError(_("Run {run} did its work in your own tree, so there is nothing to apply.").format(run=run.id))
    if run.ledger.active or not run.tree.moments:
        raise SaddError(_("Run {run} has not ended. Wait for it, or stop it first.").format(run=run.id))
    return session


def checks_of(source: Session) -> list[str]:
    """Those that the user's rules let run in the worktree."""
    checks = source.read().ledger.checks
    return list(dict.fromkeys(it.command for it in checks if it.result.ran and not it.is_probe))


def start_applying(source: Session) -> Session:
    run = source.read()
    home = run.home or run.root
    folder = home / run.start.cwd
    settings = replace(run.settings, checks=checks_of(source), worktree=False, commit=False, squash=False)
    begun = replace(run.start, workflow="apply", settings=settings, applies=run.id, attachments=[], revision=1)
    before = last_applied(run)
    session = lifecycle.open_run(home, replace(begun, cwd=run.start.cwd if folder.is_dir() else ".", written_plan=""))
    with session.journal.transaction():
        session.journal.append("applied before", "", before)
    return session


def is_finished_with(session: Session) -> bool:
    """Whether the run's work is in the user's tree or on a branch, or has been given up."""
    run = session.read()
    if run.ledger.active or session.is_driven:
        return False
    if not run.tree.moments:
        return True
    changes = [it.path for it in result_of(run, last_applied(run))[0] if it.path not in run.ledger.written]
    return not changes or _is_on_a_branch(run, changes)


def _may_go(session: Session) -> bool:
    """A stopped run can still be resumed, and an ignored file goes neither to a branch nor with a merge."""
    run = session.read()
    if not run.tree.moments:
        return is_finished_with(session)
    with session.journal.transaction():  # So that one snapshot serves both questions.
        if not (run.ledger.end or run.ledger.undone) or not is_finished_with(session):
            return False
        _, ignored, now = result_of(run)
    by_hand = {it.path for it in run.tree.store.changes(run.tree.store.load(run.tree.moments[-1].id), now)}
    written = by_hand | {it.path for it in run.so_far.history if not it.is_by_check}
    twins = ((run.root / path, (run.home or run.root) / path) for path in written.intersection(ignored))
    return all(not ours.is_file() or (theirs.is_file() and cmp(ours, theirs, shallow=False)) for ours, theirs in twins)


def _is_on_a_branch(run: Run, paths: list[str]) -> bool:
    """A file that held the user's uncommitted lines from the start is never clean, so it only has to be untouched."""
    dirty = {path for path, _ in uncommitted(run.root)}.intersection(paths)
    branches = Git(run.root)("for-each-ref", "--contains", "HEAD", "refs/heads", "refs/remotes")
    if not branches or not dirty:
        return bool(branches)
    taken = {path for entry in run.journal.values("on a branch", list[str]) for path in entry}
    taken -= {it.path for it in run.so_far.history if it.is_the_user_s or it.is_uncertain}
    return dirty <= taken.difference(change.path for change in run.tree.since_last())


def prune(home: Path, describe: Callable[[Session], str], *, dry_run: bool) -> tuple[list[str], list[str]]:
    """The ids of the worktrees' runs that go, and of those that stay. Each one's description and notes are kept."""
    gone, kept = list[str](), list[str]()
    with project.lock(home) if worktree.of_project(home) else nullcontext():
        for run, it in worktree.of_project(home).items():
            status = run_index.overview(it.open(), run).status
            never_began = run not in run_index.run_ids(it.path)
            goes = never_began or (status != "damaged" and _may_go(Session(it.path, run)))
            (gone if goes else kept).append(run)
            if goes and not dry_run:
                if not never_began and (session := Session(it.path, run)).read().ledger.end:
                    it.leave_at_home("pull-request.md", describe(session).encode())
                for notes in (it.path / project.RUNS / run).glob("handoff*.md"):
                    it.leave_at_home(notes.name, notes.read_bytes())
                it.send_handoff_home(replacing=False)
                it.remove()
    return gone, kept
