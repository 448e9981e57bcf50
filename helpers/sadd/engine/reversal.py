"""Taking chosen changes back out of the working tree by a three-way merge, so that everyone else's lines stay."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from sadd.engine.authorship import Authored
from sadd.engine.records import Control
from sadd.engine.run import Run
from sadd.files import on_disk
from sadd.messages import _
from sadd.snapshots.changes import Change
from sadd.snapshots.objects import FINGERPRINT, LARGEST_STORED
from sadd.snapshots.restore import revert
from sadd.snapshots.store import Snapshot
from sadd.text import code, size


def _no_copy() -> str:
    return _("unreadable or over {limit}, so there is no copy of it").format(limit=size(LARGEST_STORED))


@dataclass
class Reversal:
    """In each change, `new` is what is there now and `old` is what will take its place."""

    run: Run
    # By path: the changes to take out, and the ids of the snapshots from just before them.
    chosen: dict[str, list[Change]]
    before: dict[str, list[str]]
    # The moment and path of each, which the journal keeps so that none is taken out twice.
    taken: list[tuple[int, str]] = field(default_factory=list)
    is_redo: bool = False
    changes: list[Change] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, history: Sequence[Authored]) -> "Reversal":
        reversal = cls(run, {}, {})
        already = {key for control in run.ledger.reversals for key in control.taken}
        for it in history:
            if (it.moment, it.path) not in already:
                reversal.chosen.setdefault(it.path, []).append(it.change)
                reversal.before.setdefault(it.path, []).append(run.tree.moments[it.moment - 1].id)
                reversal.taken.append((it.moment, it.path))
        return reversal

    def _now(self) -> tuple[Snapshot, dict[str, str]]:
        now = self.run.tree.snapshot(hold=self.chosen)
        return now, self.run.tree.store.objects.entries(now.tree, list(self.chosen))

    def work_out(self) -> "Reversal":
        """What cannot be brought back is not taken away. Call it inside a transaction."""
        objects, (now, entries) = self.run.tree.store.objects, self._now()
        arrived = {path for moment in self.run.tree.moments for path in moment.arrived}
        for path, changes in sorted(self.chosen.items()):
            current = entries.get(path, "")
            wanted = objects.without(current, changes)
            if wanted == current or path in self.refused:
                continue
            if wanted is None and current:
                self.refused[path] = _(
                    "edited since, in or next to the run's lines (`sadd versions` has each version of it)"
                )
            elif wanted is None:
                self.refused[path] = _("deleted or moved since the run changed it")
            elif path in now.fingerprinted:
                self.refused[path] = _no_copy()
            elif not wanted and path in arrived and not self.is_redo:
                self.refused[path] = _("it seems to have been moved here, so it may be the only copy")
            else:
                self.changes.append(Change(path, wanted, current))
        kept = [change for change in self.changes if change.old]
        for change, content in zip(kept, objects.contents([change.old for change in kept]), strict=True):
            self.refused |= {change.path: _no_copy()} if content.startswith(FINGERPRINT) else {}
        self._keep_last_copies()
        return self

    def _stranded(self, coming_back: set[str]) -> dict[str, str]:
        """The moved files that would be deleted although they are not put back where they came from."""
        origins = {new: old for moment in self.run.tree.moments for new, old in moment.origins.items()}
        # A file that the run made and then moved is its own, wherever it is now.
        made = {path for path, changes in self.chosen.items() if not changes[0].old and path not in origins}
        stranded: dict[str, str] = {}
        if self.is_redo:
            return stranded
        for path in (change.path for change in self.changes if not change.old and change.path in origins):
            places = [path]
            while (origin := origins.get(places[-1])) and origin not in places:
                places.append(origin)
            if places[-1] not in made and not any(it in coming_back or self._is_there(it) for it in places[1:]):
                stranded[path] = _("it is the only copy of {path}, which does not come back").format(
                    path=code(places[-1])
                )
        return stranded

    def _is_there(self, path: str) -> bool:
        return on_disk(self.run.root, path).is_file() or on_disk(self.run.root, path).is_symlink()

    def _keep_last_copies(self) -> None:
        self.refused |= self._stranded({it.path for it in self.changes if it.old and it.path not in self.refused})
        self.changes = [change for change in self.changes if change.path not in self.refused]

    def carry_out(self, action: Literal["undo", "restore", "redo"], boxes: Sequence[str] = ()) -> list[str]:
        """Return the paths that were changed. Call it inside a transaction. What it replaces is saved first."""
        run, store = self.run, self.run.tree.store
        now, entries = self._now()
        self.refused |= {it.path: _("edited just now") for it in self.changes if entries.get(it.path, "") != it.new}
        self._keep_last_copies()
        store.save(now, run.id)
        if action != "redo":
            begun = Control(action, snapshot=now.id, changes=self.changes, boxes=list(boxes), is_partial=True)
            run.journal.append("control", "", begun)
        load = cache(store.load)
        blocked = revert(store, self.changes, lambda path: list(map(load, self.before[path])))
        self.refused |= dict.fromkeys(blocked, _("something else is in its way"))
        if stranded := self._stranded(set()):
            revert(store, [Change(path, entries[path], "") for path in stranded], lambda path: [now])
            self.refused |= stranded
        run.tree.written()
        # A merged file is in no other snapshot, and a redo needs it.
        store.save(self._now()[0], run.id)
        done = [change for change in self.changes if change.path not in self.refused]
        if action == "redo":
            run.journal.append("control", "", Control("redo", changes=done, left=list(self.refused)))
        else:
            taken = [key for key in self.taken if key[1] not in self.refused]
            ended = Control("reversed", changes=done, taken=taken, is_partial=bool(self.refused))
            run.journal.append("control", "", ended)
        return [change.path for change in done]
