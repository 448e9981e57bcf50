"""Taking snapshots between agents, noticing what they should not have done, and keeping verdicts current."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sadd.engine.authorship import Authored, Witness
from sadd.engine.interval import Interval
from sadd.engine.records import Judgement, Moment
from sadd.engine.requests import Fact, Flow
from sadd.engine.reversal import Reversal
from sadd.engine.run import Run
from sadd.engine.tree import Tree
from sadd.workflows.common.asking import ask

W = TypeVar("W", bound=Interval)
T = TypeVar("T")


class WatchState(Struct, frozen=True, omit_defaults=True):
    # For each tree, the index of the last moment whose git state was looked at.
    seen: dict[str, int] = {}
    # Files that the user says have no bearing on a verdict.
    unwatched: list[str] = []


@dataclass
class Judged(Generic[W, T]):
    """What one round of judging found about `work`. There are no `judgements` if it never reached a judge."""

    work: W
    result: T
    judgements: Sequence[Judgement] = ()
    # How many of the user's notes the judges took into account.
    notes: int = 0


@dataclass
class Watch:
    run: Run
    state: WatchState
    git_allowed: Callable[[], bool]

    def first_snapshot(self) -> Flow[Interval]:
        """Nothing edits before it, so on a large tree it can be taken while the first agents read."""
        tree = self.run.tree
        name = self.run.name("first snapshot")
        now = yield Fact(name, "snapshot", lambda: tree.capture("start"), Moment, lambda: tree.store.is_warming_up)
        return Interval(tree, 0, now.index)

    def take_snapshot(self, tree: Tree, scope: str, mark: str = "") -> Flow[Moment]:
        """If a role may have moved HEAD, the index or the stash, that is put to the user."""
        now = yield from self.run.fact(f"snapshot {scope}", lambda: tree.capture(mark), Moment, "snapshot")
        unseen = Interval(tree, self.state.seen.get(tree.name, 0), now.index)
        steps = pairwise([unseen.start, *unseen.moments])
        moved = {new.index: new.git.moved_since(old.git) for old, new in steps if new.is_git_suspect}
        if any(moved.values()) and not self.git_allowed():
            # A stash or a reset makes no file, so a new one that nobody has claimed is left alone.
            lost = [
                it
                for it in unseen.history
                if moved.get(it.moment) and not it.is_the_user_s and (it.change.old or it.is_the_run_s)
            ]
            said, paths = [one for some in moved.values() for one in some], sorted({it.path for it in lost})
            if (yield from ask(self.run, scope, "git-moved", moved=said, paths=paths)).choice == "restore":
                now = yield from self._restore(tree, lost, scope, mark)
        self.state = replace(self.state, seen=self.state.seen | {tree.name: now.index})
        return now

    def extend(self, work: W, scope: str) -> Flow[W]:
        """`work` up to this moment."""
        return work.up_to((yield from self.take_snapshot(work.tree, scope)))

    def whole_run(self, scope: str) -> Flow[Interval]:
        """All that the run has done up to this moment, at which no agent is at work."""
        return self.extend(Interval(self.run.tree, 0, 0), scope)

    def _restore(self, tree: Tree, lost: Sequence[Authored], scope: str, mark: str) -> Flow[Moment]:
        """It is an undo like any other, and `sadd undo --redo` takes it back."""

        def restore() -> dict[str, str]:
            reversal = Reversal.of(self.run, lost).work_out()
            reversal.carry_out("restore")
            # The user chose it, so what it changed is theirs.
            tree.witness = Witness()
            return reversal.refused

        refused = yield from self.run.fact(f"restore {scope}", restore, dict[str, str])
        now = yield from self.run.fact(f"snapshot {scope}", lambda: tree.capture(mark), Moment, "snapshot")
        yield from self.run.show("notices/restored.md", refused=refused)
        return now

    def judge(self, work: W, scope: str, judge_once: Callable[[W], Flow[Judged[W, T]]]) -> Flow[Judged[W, T]]:
        """Have the work judged, and again whenever files changed or a note came meanwhile. Each verdict is recorded."""
        tries = 1
        while True:
            judged = yield from judge_once(work)
            if not judged.judgements:
                break
            work, stale = yield from self.went_stale(judged.work, scope, tries)
            tries += stale
            stale = (yield from self.missed_a_note(judged.notes, scope)) or stale
            for judgement in judged.judgements:
                said = replace(judgement, stale=stale)
                yield from self.run.record("judgement", judgement.subject, lambda: said, Judgement)
            judged.work = work
            if not stale:
                break
        return judged

    def went_stale(self, judged: W, scope: str, tries: int = 1) -> Flow[tuple[W, bool]]:
        """The work up to this moment, and whether files changed while read-only roles were looking at it."""
        work = yield from self.extend(judged, scope)
        meanwhile = work.after(judged)
        touched = meanwhile.touched & {*meanwhile.paths, *judged.paths}
        paths = sorted(touched.difference(self.state.unwatched))
        if paths and tries == 1:
            yield from self.run.show("notices/stale.md", paths=paths)
        elif paths and (yield from self.is_let_be(scope, paths)):
            return work, False
        return work, bool(paths)

    def missed_a_note(self, known: int, scope: str) -> Flow[bool]:
        """Whether the user has given more notes than a verdict knew of. If so, they are told that it does not count."""
        is_missed = (yield from self.run.count_notes(scope)) > known
        if is_missed:
            yield from self.run.show("notices/before-the-note.md")
        return is_missed

    def is_let_be(self, scope: str, paths: list[str]) -> Flow[bool]:
        """Ask whether files that keep changing have no bearing on the result."""
        if (yield from ask(self.run, scope, "stale", paths=paths)).choice != "accept":
            return False
        self.state = replace(self.state, unwatched=self.state.unwatched + paths)
        return True
