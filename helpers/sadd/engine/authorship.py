"""Whose is a change? The tree is snapshotted whenever something starts or stops that could write to it."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from sadd.engine.records import USER, Moment
from sadd.engine.requests import Action, Ask, Check, has_tool
from sadd.globs import covers
from sadd.patterns import pattern
from sadd.snapshots.changes import Change

_PLAIN_WORDS = r"""(?:[ \t]+(?:[^\s;&|<>`$()'"]|'[^']*'|"[^"`$]*")+)*"""
_LOOKS = (
    rf"(?:sleep|ls|cat|head|tail|wc|grep|rg|pwd|cd|echo|true|git (?:status|diff|log|show|grep|blame)){_PLAIN_WORDS}"
)
_ONLY_LOOKS = pattern(rf"\s*{_LOOKS}(?:\s*(?:&&|[;|\n])\s*{_LOOKS})*\s*")
_REWRITES = pattern(
    r"\b(?:\w*fmt|format|black|isort|prettier|biome|pre-commit|gen|generate|codegen|sed|perl|patch|apply|mv|cp|rm|tee)\b"
    r"|--(?:fix|write|update)|(?<![\d>])>(?!&| ?/dev/)|<<|\bpython\S* -c|\bnode -e"
)


def only_looks(command: str) -> bool:
    return "--output" not in command and bool(_ONLY_LOOKS.fullmatch(command))


class Activity(Struct, frozen=True, omit_defaults=True):
    """Something that may be writing to the tree."""

    ticket: str
    kind: Literal[
        # A tool that writes the one file in `places`.
        "edit",
        # The shell of a role that edits, and that of one that is told only to read.
        "shell",
        "reading shell",
        "check",
        # The run waits for the user or their conversation to do its work in `places`.
        "question",
    ]
    places: tuple[str, ...] = ()
    command: str = ""


def unobserved(request: Action, root: Path) -> list[Activity]:
    """All that an open request may be doing, where the driver does not say."""
    if isinstance(request, Check):
        return [Activity(request.ticket, "check", command=request.command)] * request.cwd.is_relative_to(root)
    if isinstance(request, Ask):
        return [Activity(request.ticket, "question", tuple(request.expects))] * bool(request.expects)
    kind: Literal["shell", "reading shell"] = "shell" if has_tool(request, "Edit") else "reading shell"
    # Someone else's agent has tools of its own.
    has_shell = has_tool(request, "Bash") or not request.offer.agent.startswith("sadd:")
    return [Activity(request.ticket, kind)] * has_shell


@dataclass(frozen=True)
class Witness:
    """What has been under way since the last snapshot. With nothing, every change is the user's."""

    activities: Sequence[Activity] = ()
    # Whether it is unknown when they stopped.
    crashed: bool = False
    # After a crash, the time by which they had surely stopped.
    dead_by: float = math.inf

    def _of(self, *kinds: str) -> list[Activity]:
        return [activity for activity in self.activities if activity.kind in kinds]

    @property
    def role_had_shell(self) -> bool:
        return bool(self._of("shell", "reading shell"))

    @property
    def command(self) -> str:
        return next((check.command for check in self._of("check")), "")

    def authors(self, path: str, outputs: Collection[str]) -> list[str]:
        """Those who certainly changed the file."""
        editors = sorted({edit.ticket for edit in self._of("edit") if path in edit.places})
        if editors == [USER] and (asking := self._asking(path)):
            return asking
        if not editors and path in outputs and not self.crashed:
            return [it.ticket for it in self._of("check") or self._of("shell", "reading shell")][:1]
        return [ticket for ticket in editors if ticket != USER] or editors

    def suspects(self, path: str, *, git_moved: bool) -> list[str]:
        """Those who could have. A role that only reads could have if git moved, or if its command names the file."""
        name = PurePosixPath(path).name
        readers = [it for it in self._of("reading shell") if git_moved or name in it.command]
        return [it.ticket for it in (*self._of("shell", "check"), *readers)] + self._asking(path)

    def may_have_changed(self, path: str) -> bool:
        """Whether a role may have. What a check does to ignored files is not worth a word."""
        return bool(self._of("shell") or self._asking(path))

    @property
    def is_rewriting(self) -> bool:
        """Whether a role's command is of a kind that changes source, for all that is known of it."""
        return any(not it.command or _REWRITES.search(it.command) for it in self._of("shell"))

    def _asking(self, path: str) -> list[str]:
        return [question.ticket for question in self._of("question") if covers(question.places, path)]


@dataclass(frozen=True)
class Authored:
    """One change to one file, with what is known of who made it."""

    moment: int
    change: Change
    # Tickets, or the user. With none, it is uncertain.
    authors: tuple[str, ...]
    suspects: Sequence[str] | None
    is_ignored: bool

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def is_by_check(self) -> bool:
        tickets = self.authors or self.suspects or ()
        return bool(tickets) and all(re.search(r"/check-\d+$", ticket) for ticket in tickets)

    @property
    def is_uncertain(self) -> bool:
        return not self.authors

    @property
    def is_the_user_s(self) -> bool:
        return self.authors == (USER,)

    @property
    def is_the_run_s(self) -> bool:
        return not self.is_uncertain and not self.is_the_user_s


def history_of(moments: Sequence[Moment]) -> list[Authored]:
    """A later moment may settle who made an earlier one's change."""
    authors: dict[tuple[int, str], tuple[str, ...]] = {}
    for credit in (credit for moment in moments for credit in moment.credits):
        authors[credit.moment, credit.path] = (*authors.get((credit.moment, credit.path), ()), credit.author)
    history = []
    for moment in moments:
        ignored = set(moment.ignored)
        rows = [(change, authors.get((moment.index, change.path), ())) for change in moment.changes]
        for change, by in rows + [(edit, (USER,)) for edit in moment.edits]:
            history.append(Authored(moment.index, change, by, moment.suspects, change.path in ignored))
    return history
