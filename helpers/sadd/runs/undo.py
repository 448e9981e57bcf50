"""Taking a run's changes back out of the working tree, and putting them in again."""

from dataclasses import dataclass, field
from itertools import takewhile

from sadd.engine.authorship import Authored
from sadd.engine.interval import Interval
from sadd.engine.records import Moment
from sadd.engine.reversal import Reversal
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.git import staged
from sadd.messages import _, listing
from sadd.migrations.format_1 import with_authors
from sadd.runs.session import Session
from sadd.snapshots.changes import Change


@dataclass
class Undo:
    run: Run
    # Of the changes that are known to be the run's, and of the uncertain ones too.
    careful: Reversal
    whole: Reversal
    # The moment to go back to. None for a redo.
    since: Moment | None = None
    unclaimed: list[Change] = field(init=False)

    def __post_init__(self) -> None:
        # It is fixed now, or a file that is refused later on would pass for one of these.
        careful = set(self.careful.changes)
        self.unclaimed = [change for change in self.whole.changes if change not in careful]

    @property
    def redo(self) -> bool:
        return self.since is None

    @property
    def claimed(self) -> list[Change]:
        return self.careful.changes

    @property
    def refused(self) -> dict[str, str]:
        """Not those that a yes to the uncertain changes would bring back."""
        offered = {change.path for change in self.unclaimed}
        return {path: why for path, why in self.careful.refused.items() if path not in offered} | self.whole.refused

    def staged(self, paths: list[str]) -> list[str]:
        return sorted(staged(self.run.root).intersection(paths))

    @property
    def unsaved(self) -> list[str]:
        return Interval(self.run.tree, self.since.index, self.run.so_far.until).unsaved if self.since else []


def prepare(session: Session, step: int | None = None, *, redo: bool = False) -> Undo:
    run = session.read()
    if session.is_driven and run.ledger.active:
        raise SaddError(_("The run is still going. Stop it first, with /sadd:stop or `sadd stop`."))
    with session.journal.transaction():
        if run.settings.base and not run.so_far.deltas:
            raise SaddError(
                _("Run {run} is a review, and changed nothing. To undo another run, name it with --run.").format(
                    run=run.id
                )
            )
        if redo:
            return _prepare_redo(run)
        start = _moment_before(run, step)
        run.tree.store.load(start.id)  # It says so if the run's snapshots have been pruned.
        if run.ledger.active:
            session.observe(crashed=True)
        kept = _other_steps(run, start) if step else set()
        history = with_authors(run, Interval(run.tree, start.index, run.so_far.until).history)
        wanted = [it for it in history if not it.is_the_user_s and not _belongs_to(it, kept)]
        reports, edited = _reports(run, start, kept)

        def reversal_of(changes: list[Authored]) -> Reversal:
            reversal = Reversal.of(run, changes + reports)
            reversal.refused |= dict.fromkeys(edited, _("edited since the run wrote it"))
            return reversal.work_out()

        certain = [it for it in wanted if it.is_the_run_s]
        careful = reversal_of(certain)
        return Undo(run, careful, careful if certain == wanted else reversal_of(wanted), start)


def _prepare_redo(run: Run) -> Undo:
    if not run.ledger.reversals:
        raise SaddError(_("Nothing in run {run} is undone, so there is nothing to redo.").format(run=run.id))
    last = run.ledger.reversals[-1]
    chosen = {change.path: [Change(change.path, change.new, change.old)] for change in last.changes}
    reversal = Reversal(run, chosen, {path: [last.snapshot] for path in chosen}, is_redo=True).work_out()
    return Undo(run, reversal, reversal)


def _moment_before(run: Run, step: int | None) -> Moment:
    if not run.tree.moments:
        raise SaddError(_("Run {run} has not changed anything, so there is nothing to undo.").format(run=run.id))
    marks = ("start",) if step is None else (f"step-{step}", f"round-{step}")
    found = next((moment for moment in run.tree.moments if moment.mark in marks), None)
    if found is None:
        begun = [moment.mark.rpartition("-")[2] for moment in run.tree.moments if "-" in moment.mark]
        raise SaddError(
            _("Run {run} never began step {step}. It began: {begun}.").format(
                run=run.id, step=step, begun=listing(dict.fromkeys(begun)) or _("none")
            )
        )
    return found


def _other_steps(run: Run, start: Moment) -> set[str]:
    """Those that began before this one, or together with it. Later ones are built on it, and go with it."""
    moments = run.tree.moments
    beside = takewhile(lambda moment: moment.mark.startswith("step-"), moments[start.index :])
    return {moment.mark for moment in (*moments[: start.index], *beside)} - {start.mark}


def _belongs_to(change: Authored, steps: set[str]) -> bool:
    tickets = change.authors or change.suspects or ()
    return bool(tickets) and all(ticket.partition("/")[0] in steps for ticket in tickets)


def _reports(run: Run, start: Moment, kept: set[str]) -> tuple[list[Authored], list[str]]:
    """The timeline leaves out what the engine wrote. Also return those that someone has edited."""
    own = {path for path in run.ledger.written if not any(f"-{step}-" in path for step in kept if "-" in step)}
    changes = [it for it in run.tree.store.objects.compare(start.tree, run.tree.moments[-1].tree) if it.path in own]
    reports = [Authored(start.index + 1, change, ("sadd",), None, is_ignored=False) for change in changes]
    return reports, [change.path for change in changes if run.own_files.was_edited(change.path)]


def carry_out(session: Session, undo: Undo, *, unclaimed: bool) -> list[str]:
    """Return the paths that were changed. Any that moved while the user was deciding join `refused`."""
    session.stop()
    reversal = undo.whole if unclaimed else undo.careful
    if not reversal.changes and not undo.redo:
        return []
    with session.journal.transaction():
        boxes = session.workflow.on_undo(undo.run, undo.since)
        return reversal.carry_out("redo" if undo.redo else "undo", boxes)
