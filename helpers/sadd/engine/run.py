"""What a workflow holds: the run's settings, and the ways to find out or do something exactly once."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sadd import templates
from sadd.engine.journal import Journal
from sadd.engine.ledger import Ledger
from sadd.engine.records import Moment
from sadd.engine.requests import Fact, Flow
from sadd.engine.timeline import Timeline
from sadd.rules.language import is_japanese
from sadd.workspace import files, host
from sadd.workspace.changes import Change
from sadd.workspace.snapshots import Store

T = TypeVar("T")
_PUBLISHED = "published"


class Run:
    """Made afresh for each replay."""

    def __init__(self, root: Path, journal: Journal) -> None:
        self.root, self.journal = root, journal
        self.folder = journal.path.parent
        self.id = self.folder.name
        self.store = Store(root)
        self.ledger = Ledger(journal)
        self.timeline = Timeline(journal, self.store)
        self.start = self.ledger.start
        self.task, self.settings = self.start.task, self.start.settings
        self.cwd = root / self.start.cwd
        self.day = self.start.day
        self.japanese = is_japanese(self.task, self.settings.language)
        self.git_allowed = False
        # The index of the last moment whose git state was looked at.
        self.seen = 0
        # Files that the user says have no bearing on a verdict.
        self.unwatched: set[str] = set()
        self._uses: Counter[str] = Counter()

    @cached_property
    def memory(self) -> Path:
        return host.memory_folder(self.root, self.cwd)

    @property
    def now(self) -> Moment:
        """The tree as the workflow last saw it."""
        return self.timeline.moments[self.seen]

    @property
    def changes(self) -> list[Change]:
        """The run's work so far."""
        moments = self.timeline.moments
        return self.timeline.between(moments[0], self.now) if moments else []

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    def count(self, base: str) -> int:
        self._uses[base] += 1
        return self._uses[base]

    def name(self, base: str) -> str:
        """`step-2/judge` gives `step-2/judge-1`, then `-2`. Only requests with the same base share a count."""
        return f"{base}-{self.count(base)}"

    def relative(self, name: str) -> str:
        """The path from the project's root to a file in the run's folder."""
        return f"{self.folder.parent.name}/{self.id}/{name}"

    def fact(self, base: str, compute: Callable[[], T], result: Any = Any, kind: str = "fact") -> Flow[T]:
        value: T = yield Fact(self.name(base), kind, compute, result)
        return value

    def snapshot(self, base: str, mark: str = "", *, idle: bool = False) -> Flow[Moment]:
        """`idle` says that no role could have edited anything since the last one, so any change is the user's."""
        return self.fact(f"{base}/snapshot", lambda: self.timeline.capture(mark, lambda _: idle), Moment, "snapshot")

    def record(self, kind: str, scope: str, value: T) -> Flow[T]:
        """Put something that the workflow has worked out into the ledger."""
        return self.fact(f"{scope}/{kind}", lambda: value, type(value), kind)

    def show(self, base: str, template: str, /, **values: object) -> Flow[str]:
        """Put Markdown before the user, without waiting."""
        return self.fact(f"{base}/notice", lambda: templates.render(template, run=self, **values), kind="notice")

    def tell(self, base: str, text: str) -> Flow[str]:
        return self.fact(f"{base}/notice", lambda: text, kind="notice")

    def save(self, name: str, text: Callable[[], str]) -> Flow[str]:
        """Write a file in the run's folder, and return its path from the root."""
        yield from self.fact(f"file:{name}", lambda: files.write(self.folder / name, text()))
        return self.relative(name)

    def publish(self, path: str, text: Callable[[], str]) -> Flow[str]:
        """Write a file in the project. Behind a symlink that leads out of it, the file goes to the run's folder."""

        def write() -> str:
            target = (self.root / path).parent.resolve() / Path(path).name
            if not target.is_relative_to(self.root) or any(map(Path.is_file, target.parents)):
                target = self.folder / target.name
            name, content = str(target.relative_to(self.root)), text().encode()
            # Whatever someone has added to an earlier version stays, above the new one.
            theirs = target.read_bytes() if self.was_edited(name) else b""
            if not theirs.endswith(content):
                files.write(target, theirs + b"\n---\n\n" + content if theirs else content)
            files.write(self.folder / _PUBLISHED / target.name, content)
            return name

        return self.fact(f"file:{path}", write, kind="written")

    def was_edited(self, path: str) -> bool:
        """Whether a file that this run published now holds something else."""
        file = self.root / path
        copy = self.folder / _PUBLISHED / file.name
        return copy.is_file() and file.is_file() and file.read_bytes() != copy.read_bytes()
