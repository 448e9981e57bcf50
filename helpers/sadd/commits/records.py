"""What the journal keeps of each try at committing. Stored data: a field may only be added, with a default."""

from typing import Literal

from msgspec import Struct

from sadd import templates
from sadd.commits.repository import Repository
from sadd.engine.run import Run
from sadd.git import is_repository
from sadd.runs.session import State
from sadd.snapshots.changes import Change

KIND = "committed"
# The exit code of a run that passed, and whose commits were asked for but not all made.
NOT_COMMITTED = 4
Obstacle = Literal["", "error", "refused", "unchecked", "denied", "failed", "timed out", "swept", "moved"]


class Made(Struct):
    commit: str
    subject: str
    # The moment and path of each change in it, so that none is committed twice.
    taken: list[tuple[int, str]] = []


class Attempt(Struct, kw_only=True):
    base: str = ""
    made: list[Made] = []
    # For a run in a worktree, the branch that was made for them.
    branch: str = ""
    # Why the rest were not made, and what git, a hook or the host said.
    obstacle: Obstacle = ""
    output: str = ""
    # The files in which a hook staged lines that were to stay out, and those whose commit holds a hook's own edits.
    swept: list[str] = []
    rewritten: list[str] = []
    # What changed in the working tree while hooks ran, and the files of those that were put back.
    disturbed: list[Change] = []
    restored: list[str] = []
    # The files whose changes the checks ran with, and that stayed out.
    checked_with: list[str] = []
    # All of it, as the user was told.
    report: str = ""

    @property
    def brief(self) -> dict[str, object]:
        return {"commits": [it.commit for it in self.made], "obstacle": self.obstacle or None, "report": self.report}


def attempts(run: Run) -> list[Attempt]:
    return run.journal.values(KIND, Attempt)


def in_history(run: Run, head: str | None = None) -> list[Made]:
    """The run's commits that HEAD still has, oldest first."""
    tried = [attempt for attempt in attempts(run) if attempt.made]
    if not tried or not is_repository(run.root):
        return []
    repository = Repository(run.root)
    head = repository.head() if head is None else head
    found = {commit for base in {attempt.base for attempt in tried} for commit in repository.commits(base, head)}
    return list({made.commit: made for attempt in tried for made in attempt.made if made.commit in found}.values())


def is_wanted(state: State) -> bool:
    return state.status == "passed" and state.job.commits_wanted != "no"


def is_due(state: State) -> bool:
    """Whether the run's driver has yet to try the commits that were asked for."""
    journal = state.run.journal
    return is_wanted(state) and all(it.number < journal.of_kind("end")[0].number for it in journal.of_kind(KIND))


def outcome(state: State) -> Attempt | None:
    """What became of the commits that were asked for. A relay whose line was denied has recorded nothing."""
    if is_due(state):
        return Attempt(obstacle="denied", report=templates.render("commits/refusal.md", problem="not tried"))
    return attempts(state.run)[-1] if is_wanted(state) else None
