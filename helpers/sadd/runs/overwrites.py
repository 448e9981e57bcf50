"""A role that writes a file from what it read earlier wipes out whatever the user has saved there meanwhile."""

from sadd import templates
from sadd.engine.authorship import Authored, Witness
from sadd.engine.records import Moment
from sadd.engine.requests import Launch
from sadd.engine.run import Run
from sadd.snapshots.changes import Change
from sadd.snapshots.restore import revert


def put_back(run: Run, launch: Launch) -> None:
    """Merge in again each edit that the user made while this agent worked. Name those that cannot be."""
    tree, offer = run.tree, run.ledger.offered(launch.name)
    begun = (
        sum(entry.number < offer.number for entry, _ in run.journal.with_entries("snapshot", Moment)) if offer else 0
    )
    histories: dict[str, list[Authored]] = {}
    for it in run.so_far.history:
        histories.setdefault(it.path, []).append(it)
    mended, lost = [], []
    for path, history in histories.items():
        latest = history[-1]
        if latest.moment < begun or launch.ticket not in (latest.authors or latest.suspects or ()):
            continue
        saved = [it for it in history if it.is_the_user_s and it.change.new]
        # The agent could see these lines, and the task may need them gone. So they are only named.
        seen, found = [it for it in saved if it.moment < begun], next(it for it in history if it.moment >= begun)
        if seen and _missing_lines(run, seen, latest.change.new) - _missing_lines(run, seen, found.change.old):
            lost.append(path)
        edits = [it for it in saved if it.moment >= begun]
        if not edits or not _missing_lines(run, edits, latest.change.new):
            continue
        inverse = [Change(path, it.change.new, it.change.old) for it in reversed(edits)]
        merged = tree.store.objects.without(latest.change.new, inverse)
        if merged and merged != latest.change.new:
            mended.append((Change(path, merged, latest.change.new), tree.moments[edits[-1].moment].id))
        else:
            lost.append(path)
    if mended:
        snapshots = {change.path: tree.store.load(name) for change, name in mended}
        lost += revert(tree.store, [change for change, _ in mended], lambda path: [snapshots[path]])
        tree.written()
        witness, tree.witness = tree.witness, Witness()
        tree.observe()
        tree.witness = witness
    if lost := list(dict.fromkeys(lost)):
        run.journal.append("overwritten", "", lost)
    if mended or lost:
        back = [change.path for change, _ in mended if change.path not in lost]
        run.journal.append("notice", "", templates.render("notices/overwritten.md", back=back, lost=lost))


def _missing_lines(run: Run, edits: list[Authored], entry: str) -> set[bytes]:
    """The lines that the user added and that are gone. One that has only been formatted is not."""

    def lines(entry: str) -> set[bytes]:
        (content,) = run.tree.store.objects.contents([entry]) if entry else [b""]
        return {line.translate(None, b" \t\r\"',;") for line in content.split(b"\n")} - {b""}

    added: set[bytes] = set()
    for edit in edits:
        now = lines(edit.change.new)
        added = (added & now) | (now - lines(edit.change.old))
    return added - lines(entry)
