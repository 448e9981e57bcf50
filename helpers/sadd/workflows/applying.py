"""`sadd apply`: a worktree's result is merged into the user's tree by a run of its own, which can be undone."""

from dataclasses import dataclass

from sadd.engine import run_index, worktree
from sadd.engine.authorship import Activity, Witness
from sadd.engine.journal import Journal
from sadd.engine.records import Ending
from sadd.engine.run import Run
from sadd.messages import _
from sadd.snapshots.changes import Change
from sadd.snapshots.restore import has_room, revert
from sadd.snapshots.store import Snapshot, Store
from sadd.text import codes
from sadd.workflows.common.job import Job, Outcome, Phase
from sadd.workflows.common.workflow import Workflow

SCOPE = "apply"


@dataclass
class Merge:
    """In each change, `new` is what the user's tree has now and `old` is what will take its place."""

    changes: list[Change]
    conflicts: list[str]
    # Ignored files that the run changed, which belong to each tree alone.
    left_out: list[str]
    source: Snapshot


def result_of(run: Run, since: str = "") -> tuple[list[Change], list[str], Snapshot]:
    """All that differs in a worktree from its start or from the snapshot `since`, and the ignored files that do.

    The user's own touches are included.
    """
    tree = run.tree
    with run.journal.transaction():
        now = tree.snapshot()
    outputs = {path for moment in tree.moments for path in moment.outputs}
    changes = [
        it for it in tree.store.changes(tree.store.load(since) if since else tree.first, now) if it.path not in outputs
    ]
    kept = {it.path for it in tree.without_noise(changes)} | run.ledger.written
    ignored = {path for moment in tree.moments for path in moment.ignored}
    left_out = [it.path for it in changes if it.path in ignored or tree.first.ignores(it.path)]
    kept.difference_update(left_out)
    return [it for it in changes if it.path in kept], left_out, now


def work_out(source: Run, store: Store, since: str) -> Merge:
    """This changes nothing in the user's tree, which is that of `store`. `since` is what was last applied."""
    theirs, left_out, snapshot = result_of(source, since)
    paths, objects = [change.path for change in theirs], store.objects
    here = store.look(paths)
    objects.fetch(source.tree.store.objects, [entry for it in theirs for entry in (it.old, it.new) if entry])
    ours, changes, conflicts = objects.entries(here.tree, paths), [], []
    unstored = {*here.fingerprinted, *snapshot.fingerprinted}
    leaving = {change.path for change in theirs if not change.new}
    for change in theirs:
        current = ours.get(change.path, "")
        merged = objects.merge(current, change.old, change.new)
        if merged == current:
            continue
        is_blocked = merged and not current and not has_room(store.root, change.path, leaving)
        if merged is None and change.path in source.ledger.written:
            left_out.append(change.path)  # Another run's report has the same name.
        elif merged is None or change.path in unstored or is_blocked:
            conflicts.append(change.path)
        else:
            changes.append(Change(change.path, merged, current))
    return Merge(changes, conflicts, left_out, snapshot)


class Applied(Outcome, frozen=True):
    conflicts: list[str]


class ApplyJob(Job):
    SUMMARY = "summaries/apply.md"
    OUTCOMES = Applied
    BUILDS = True

    @property
    def unjudged(self) -> list[str]:
        return self.run.journal.values("unjudged", str)

    @property
    def conflicts(self) -> list[str]:
        return [path for applied in self.every(Applied) for path in applied.conflicts]


def next_phase(job: ApplyJob) -> Phase | Ending:
    if job.last is None:
        return _apply(job)
    return "failed" if job.conflicts or job.checks.failing else "passed"


def _apply(job: ApplyJob) -> Phase:
    run = job.run
    job.checks.may_ask = False
    yield from job.checks.start()
    yield from job.checks.learn([])
    before = yield from job.watch.whole_run(SCOPE)
    if conflicts := (yield from run.fact("merge", lambda: _merge(run), list[str])):
        return [Applied(conflicts)]
    yield from job.checks.measure((yield from job.watch.extend(before, SCOPE)), "After the merge", SCOPE)
    return [Applied([])]


def _merge(run: Run) -> list[str]:
    root, source_id = run_index.locate(run.root, run.start.applies)
    source = Journal(run_index.folder_of(root, source_id))
    source.refresh()
    worked = Run(root, source)
    merge = work_out(worked, run.tree.store, "".join(run.journal.values("applied before", str)))
    if not merge.conflicts:
        paths = tuple(change.path for change in merge.changes)
        run.tree.snapshot(hold=paths)
        run.tree.observe()
        revert(run.tree.store, merge.changes, lambda _: [merge.source])
        run.tree.written()
        run.tree.witness = Witness([Activity(f"{SCOPE}/merge-1", "edit", paths)])
        for path in worked.ledger.written.intersection(paths):
            run.adopt_report(path, worked)
        run.tree.observe()
        worked.tree.store.save(merge.source, worked.id)
        run.journal.append("applied", "", merge.source.id)
        for reason in _unjudged(worked):
            run.journal.append("unjudged", "", reason)
        worktree.of_project(run.root)[worked.id].send_handoff_home(replacing=True)
    return merge.conflicts


def _unjudged(source: Run) -> list[str]:
    if source.ledger.status != "passed":
        return [_("the run that did the work has not passed")]
    edited = [change.path for change in source.tree.since_last()]
    return [_("{paths} changed in the worktree after the run").format(paths=codes(edited))] if edited else []


WORKFLOW = Workflow(ApplyJob, next_phase, revision=1, usage="", flags=("check",))
