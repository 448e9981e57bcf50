"""What a workflow can yield. Each request's result is stored in the journal under its `name`."""

import re
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

from sadd.engine.records import Answer, Offer, Reply
from sadd.project import RUNS
from sadd.roles import Role
from sadd.rules.standing import CheckResult

T = TypeVar("T")
U = TypeVar("U")

_GREP = f'grep() {{ command grep --exclude-dir=.git --exclude-dir={RUNS} "$@"; }}; '


@dataclass
class Fact:
    """Something that the engine finds out or does by itself, once: a snapshot, a file read or written, the date."""

    name: str
    kind: str
    compute: Callable[[], object]
    result: Any
    # While this says so, computing it would hold up agents that could be at work already.
    is_slow: Callable[[], bool] = lambda: False


@dataclass(kw_only=True)
class Ticketed:
    """A request to the outside world. Its `name` says what is asked, and its `ticket` is a short handle for drivers."""

    name: str
    ticket: str
    # The files that are likely to be edited meanwhile, which tells unfinished work from the user's after a crash.
    expects: Sequence[str] = ()
    # Makes whatever must be on disk while the request is open. It is called again and again.
    prepare: Callable[[], None] = lambda: None


@dataclass(kw_only=True)
class Launch(Ticketed):
    offer: Offer
    role: Role[Any]
    cwd: Path
    # For the brief's template, which is rendered only if the launch is still open.
    values: Mapping[str, object]
    # What is wrong with a well-formed reply, given what was asked.
    validate: Callable[[Any], Iterable[str]]
    rejected: Reply | None = None
    # The time before which it is not to start, since a usage limit has yet to reset.
    not_before: float = 0
    # The ticket of an earlier launch whose agent may be given this work too, and then needs only what is new.
    continues: str = ""
    kind: ClassVar = "reply"
    result: ClassVar = Reply


@dataclass(kw_only=True)
class Check(Ticketed):
    """`command` is what the user's rules and hooks decide on. The shell runs `script`, in `cwd`."""

    command: str
    cwd: Path
    # When it was asked for. A JUnit file from before then is not its own.
    since: float
    # A wider command, which will do if the user's rules allow that one alone.
    instead: str = ""
    # Shell lines that come first.
    setup: str = ""
    # The output of a failure that sadd's own files may have caused. They are then out of the project while it runs.
    after_failure: str | None = None
    kind: ClassVar = "check"
    result: ClassVar = CheckResult

    @property
    def preamble(self) -> str:
        """With pipefail, a pipe hides no failure. Where its status is negated or tested, pipefail could hide one."""
        has_pipe = "|" in self.command and not re.search(r"\|\||(?:^|[\s;&(])(?:!|if|while|until)\s", self.command)
        # The journal holds the command itself, so a search of the whole project would always find something.
        greps = re.search(r"\bgrep\b[^|;&]* (?:-\w*[rR]|--recursive)", self.command)
        return self.setup + "set -o pipefail; " * has_pipe + _GREP * bool(greps)

    @property
    def script(self) -> str:
        return self.preamble + self.command


@dataclass(kw_only=True)
class Ask(Ticketed):
    """`gate` is a key in `templates/gates.yaml`. `options` come before the gate's own, and `without` removes some."""

    gate: str
    values: Mapping[str, object] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    without: Sequence[str] = ()
    # What the user has typed at this gate, if the question is now what they meant by it.
    unclear: str = ""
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
    """Run flows side by side. No branch may depend on how far another has got. An exception in one ends them all."""
    results: list[T] = yield Together(flows)
    return results


def both(first: Flow[T], second: Flow[U]) -> Flow[tuple[T, U]]:
    """As `together`, for two flows with results of different types."""
    one, other = yield Together((first, second))
    return one, other


def has_tool(request: Action, tool: str) -> bool:
    return isinstance(request, Launch) and tool in request.role.agent.tools
