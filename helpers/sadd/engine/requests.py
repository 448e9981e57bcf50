"""What a workflow can yield. Each request's result is stored in the journal under its `name`."""

import shlex
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

from sadd.engine.records import Answer, Offer, Reply
from sadd.roles import Role
from sadd.rules.standing import CheckResult

T = TypeVar("T")
U = TypeVar("U")


@dataclass
class Fact:
    """Something that the engine finds out or does by itself, once: a snapshot, a file read or written, the date."""

    name: str
    kind: str
    compute: Callable[[], object]
    result: Any


@dataclass(kw_only=True)
class Launch:
    name: str
    offer: Offer
    role: Role[Any]
    # For the brief's template, which is rendered only if the launch is still open.
    values: Mapping[str, object]
    # What is wrong with a well-formed reply, given what was asked.
    validate: Callable[[Any], Iterable[str]]
    rejected: Reply | None = None
    # The files that it is likely to edit, which tells its unfinished work from the user's after a crash.
    expects: Sequence[str] = ()

    kind: ClassVar = "reply"
    result: ClassVar = Reply

    @property
    def ticket(self) -> str:
        return self.offer.ticket


@dataclass(kw_only=True)
class Ticketed:
    name: str
    expects: Sequence[str] = ()

    @property
    def ticket(self) -> str:
        return self.name


@dataclass(kw_only=True)
class Check(Ticketed):
    command: str

    kind: ClassVar = "check"
    result: ClassVar = CheckResult

    def from_elsewhere(self, folder: Path) -> str:
        """A check runs in the folder where the run was started, even if it is resumed from another."""
        return f"cd {shlex.quote(str(folder))} && {self.command}"


@dataclass(kw_only=True)
class Ask(Ticketed):
    """`gate` is a key in `templates/gates/`. `options` come before the gate's own, and `without` removes some."""

    gate: str
    values: Mapping[str, object] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    without: Sequence[str] = ()

    kind: ClassVar = "answer"
    result: ClassVar = Answer


@dataclass(kw_only=True)
class Converse(Ask):
    """Work for the user's own conversation, told by the template `brief`. With no conversation, it is its gate."""

    brief: str


@dataclass
class Together:
    flows: Sequence["Flow[Any]"]


Action: TypeAlias = Launch | Check | Ask
Flow: TypeAlias = Generator[Fact | Together | Action, Any, T]


def together(*flows: Flow[T]) -> Flow[list[T]]:
    """Run flows side by side. No branch may depend on how far another has got, or take a snapshot."""
    results: list[T] = yield Together(flows)
    return results


def both(first: Flow[T], second: Flow[U]) -> Flow[tuple[T, U]]:
    """As `together`, for two flows with results of different types."""
    one, other = yield Together((first, second))
    return one, other
