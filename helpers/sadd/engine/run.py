"""What a workflow holds: the run's settings and trees, and the ways to find out or do something exactly once."""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args, get_origin

import msgspec

from sadd import files, host, project, templates
from sadd.engine import worktree
from sadd.engine.interval import Interval
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.own_files import OwnFiles, RunFolder
from sadd.engine.records import Reply
from sadd.engine.requests import Fact, Flow
from sadd.engine.tree import Tree
from sadd.errors import SaddError
from sadd.messages import _
from sadd.replies.parse import parse
from sadd.replies.shapes import InvalidReplyError, Shape
from sadd.rules.language import language_of
from sadd.snapshots.store import MAIN_TREE, Store

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
S_co = TypeVar("S_co", bound=Shape, covariant=True)

# Stands between a phase's number and the rest of a request's name.
IN_PHASE = " > "


class Stored(Generic[T_co]):
    """A value that is in the journal already, so that another entry holds only its name."""

    def __init__(self, journal: Journal, kind: type[T_co], name: str) -> None:
        self._journal, self._kind, self.stored = journal, kind, (name,)

    @cached_property
    def value(self) -> T_co:
        return self._journal.read(self.stored[0], self._kind)


class Report(Generic[S_co]):
    """A role's valid reply. `path` leads from the project's root to its file."""

    def __init__(self, journal: Journal, shape: type[S_co], name: str, path: str) -> None:
        self._reply, self._shape = Stored(journal, Reply, name), shape
        self.path, self.stored = path, (name, path)

    @property
    def text(self) -> str:
        return self._reply.value.text

    @cached_property
    def value(self) -> S_co:
        """The text is the record. What was parsed from it serves only for as long as it fits the reply's type."""
        try:
            return msgspec.json.decode(self._reply.value.value, type=self._shape)
        except msgspec.ValidationError:
            try:
                return parse(self.text, self._shape)
            except InvalidReplyError as error:
                raise SaddError(
                    _(
                        "This release of sadd cannot read the report {path}: {reason} The run can still be stopped or "
                        "undone, and a new one started."
                    ).format(path=self.path, reason=error.args[0])
                ) from None


class Run:
    def __init__(self, root: Path, journal: Journal) -> None:
        self.root, self.journal, self.ledger = root, journal, Ledger(journal)
        self.id = journal.path.parent.name
        self.own_files, self.view = OwnFiles(root), RunFolder(root, journal.path.parent)
        self.folder = self.view.path
        self._trees: dict[str, Tree] = {}
        self.tree = self.open_tree(MAIN_TREE)
        self.start = self.ledger.start
        self.task, self.settings, self.day = self.start.task, self.start.settings, self.start.day
        self.cwd = root / self.start.cwd
        # The user's own tree, for a run in a worktree.
        self.home = worktree.home_of(root)
        self.language = self.start.language or language_of(self.task, self.settings.language)
        journal.revive = self._revive
        self.begin_phase("", {})

    @property
    def so_far(self) -> Interval:
        """The whole run up to the latest snapshot. That differs between replays, so no flow may depend on it."""
        return Interval(self.tree, 0, len(self.tree.moments) - 1)

    @cached_property
    def memory(self) -> Path:
        return host.memory_folder(self.root, self.cwd)

    def open_tree(self, name: str) -> Tree:
        """The project's own working tree, or a further one among the temporary files."""
        if name not in self._trees:
            if name == MAIN_TREE:
                store = Store(self.root)
            else:
                unique = f"{zlib.crc32(bytes(self.journal.path)):08x}-{name}"
                store = Store(self.root, unique, host.temp_folder() / unique)
            self._trees[name] = Tree(name, store, self.journal, self.own_files)
        return self._trees[name]

    def cwd_in(self, tree: Tree) -> Path:
        """The folder in `tree` that stands for the one where the user started."""
        return tree.path / self.start.cwd

    def _revive(self, kind: Any, stored: Any) -> object:
        if kind is Tree:
            return self.open_tree(stored)
        return get_origin(kind)(self.journal, *get_args(kind), *stored)

    def begin_phase(self, phase: str, counts: Mapping[str, int]) -> None:
        """`counts` are those that the finished phases reached."""
        self._phase, self._earlier_counts = phase, counts
        self._names: Counter[str] = Counter()
        self.counts: dict[str, int] = {}

    def name(self, meaning: str) -> str:
        """A request's name in the journal. Only the very same request, made again in one phase, gets a number."""
        self._names[meaning] += 1
        return f"{self._phase}{IN_PHASE}{meaning}" + (f" #{self._names[meaning]}" if self._names[meaning] > 1 else "")

    def count(self, what: str) -> int:
        """1, then 2 and so on through the whole run. These numbers are for people, and no result is found by one."""
        self.counts[what] = self.counted(what) + 1
        return self.counts[what]

    def counted(self, what: str) -> int:
        return self.counts.get(what) or self._earlier_counts.get(what, 0)

    def ticket(self, base: str) -> str:
        return f"{base}-{self.count(base)}"

    def relative(self, name: str) -> str:
        """The path from the project's root to a file in the run's folder."""
        return f"{project.RUNS}/{self.id}/{name}"

    def fact(self, meaning: str, compute: Callable[[], T], result: Any = Any, kind: str = "fact") -> Flow[T]:
        value: T = yield Fact(self.name(meaning), kind, compute, result)
        return value

    def count_notes(self, scope: str) -> Flow[int]:
        """How many notes the user has given by now. Every brief from here on holds them."""
        return self.fact(f"count notes {scope}", lambda: len(self.ledger.notes), int)

    def record(self, kind: str, meaning: str, compute: Callable[[], T], result: type[T]) -> Flow[Stored[T]]:
        """Put something that the workflow has worked out into the ledger."""
        name = self.name(f"{kind} {meaning}")
        yield Fact(name, kind, compute, result)
        return Stored(self.journal, result, name)

    def report(self, shape: type[S_co], value: Shape, text: str, path: str = "") -> Flow[Report[S_co]]:
        """A report that no agent wrote."""
        reply = Reply(text, msgspec.Raw(msgspec.json.encode(value)))
        stored = yield from self.record("report", shape.__name__, lambda: reply, Reply)
        return Report(self.journal, shape, *stored.stored, path)

    def show(self, template: str, /, **values: object) -> Flow[str]:
        """Put Markdown before the user, without waiting."""
        return self.fact(f"show {template}", lambda: templates.render(template, run=self, **values), kind="notice")

    def tell(self, meaning: str, text: str) -> Flow[str]:
        return self.fact(f"show {meaning}", lambda: text, kind="notice")

    def save(self, name: str, text: Callable[[], str]) -> Flow[str]:
        """Write a file in the run's folder, and return its path from the root."""
        yield from self.fact(f"save {name}", lambda: self.view.write(name, text()))
        return self.relative(name)

    def publish(self, folder: str | None, name: str, text: Callable[[], str]) -> Flow[str]:
        """Write a file in the project. With no folder, or behind a link that leads out, it goes to the run's folder."""

        def write() -> str:
            place = (self.root / (folder or "")).resolve()
            if not folder or not place.is_relative_to(self.root) or any(map(Path.is_file, (place, *place.parents))):
                self.view.write(name, text())
                return self.relative(name)
            path = str((place / name).relative_to(self.root))
            self.own_files.publish(path, templates.render("notes/unlinted.md", text=text()).encode())
            self.tree.written()
            return path

        return self.fact(f"publish {folder}/{name}", write, kind="written")

    def adopt_report(self, path: str, author: "Run") -> None:
        """A file that another run published is still sadd's own after a merge has brought it here."""
        files.write(self.own_files.copies[path], author.own_files.copies[path].read_bytes())
        self.journal.append("written", "", path)
