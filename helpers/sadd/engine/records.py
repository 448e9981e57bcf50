"""What a journal holds. Stored data: a field may be added with a default, but never renamed or removed."""

from typing import Literal

from msgspec import Raw, Struct

from sadd.config import Settings
from sadd.git import GitState
from sadd.messages import _
from sadd.roles import Model
from sadd.rules.standing import CheckResult, Standing
from sadd.snapshots.changes import Change
from sadd.snapshots.completion import Completion
from sadd.snapshots.store import MAIN_TREE
from sadd.terms import term

Ending = Literal["passed", "failed", "stopped", "planned"]
Failure = Literal[
    "",
    "error",
    "limit",
    "login",
    "killed",
    "denied",
    "missing",
    "no model",
    "refused",
    "unread",
    "blocked",
    "unrecorded",
]
# The author of a change, where it is not the ticket of a role or a check.
USER = "user"
# The choice of an answer that may mean an option. It decides nothing, and the user is asked what they meant.
UNCLEAR = "unclear"


class Attachment(Struct, frozen=True):
    kind: Literal["file", "image", "plan"]
    # What the task calls it.
    name: str
    # A file's leads from the project's root, and any other's from the run's folder.
    path: str


class Start(Struct, kw_only=True):
    workflow: str
    task: str
    settings: Settings
    # Relative to the root, so that a project can move.
    cwd: str
    day: str
    conversation: str = ""
    plugin: str = ""
    # Of the workflow. Format 1 had none.
    revision: int = 0
    attachments: list[Attachment] = []
    # The text of the plan that `--plan` named.
    written_plan: str = ""
    # For `sadd apply`, the id of the run whose result it merges.
    applies: str = ""
    # Runs from before it was stored have none.
    language: str | None = None
    # What the user typed, where that only asked to go on with an earlier `task`.
    resume_words: str = ""


class Credit(Struct, frozen=True, array_like=True):
    """Who changed a file at a moment."""

    moment: int
    path: str
    author: str


class Moment(Struct, omit_defaults=True):
    """A snapshot, and how the tree got there from the one before."""

    index: int
    id: str
    tree: str
    git: GitState
    # Each is uncertain, unless this moment or a later one has a credit for it.
    changes: list[Change] = []
    # The user's.
    edits: list[Change] = []
    # The name of the step that it is the baseline of.
    mark: str = ""
    # The name of the working tree.
    on: str = MAIN_TREE
    credits: list[Credit] = []
    # The tickets that could have made the uncertain changes. Format 1 has None.
    suspects: list[str] | None = None
    # The uncertain changes that no report's claim can settle.
    unclaimable: list[str] = []
    # The check that was running.
    command: str = ""
    # Whether a role could have moved HEAD, the index or the stash.
    role_had_shell: bool = False
    # Files that a check has been seen to write each time that it runs.
    outputs: list[str] = []
    # Changed files that the baseline's rules ignore, and those that are closed to all but their owner.
    ignored: list[str] = []
    private: list[str] = []
    # For a created file, the one that it is a copy of. Those that `arrived` came from where no snapshot looks.
    origins: dict[str, str] = {}
    arrived: list[str] = []
    # Ignored places of which there is no copy, and which someone other than the user may have changed or removed.
    unsaved: list[str] = []
    # At the first moment, the user's uncommitted work.
    uncommitted: list[str] = []

    @property
    def is_git_suspect(self) -> bool:
        return self.mark != "away" if self.suspects is None else self.role_had_shell


class Offer(Struct):
    """An agent was asked for."""

    ticket: str
    role: str
    agent: str
    model: str
    label: str


class Usage(Struct, frozen=True, omit_defaults=True):
    """The host's own figures. `cost` is None where the driver has none."""

    tokens: int = 0
    cost: float | None = None
    seconds: float | None = None


class Reply(Struct, omit_defaults=True):
    text: str = ""
    value: Raw = Raw(b"null")
    errors: list[str] = []
    failure: Failure = ""
    warning: str = ""
    # The warning only says that the host's safety review could not run.
    unreviewed: bool = False
    usage: Usage = Usage()
    # An earlier agent was given this work in a message, so nothing was launched.
    continued: bool = False
    # The model that really answered, where the driver knows it.
    model: str = ""
    # When the usage limit that stopped it resets.
    resets_at: float | None = None
    # The `errors` in the run's language, unless that is English.
    translated_errors: list[str] = []
    # The host's id of the agent, where the driver knows it.
    agent: str = ""

    @property
    def complaints(self) -> list[str]:
        """The errors, for the user."""
        return self.translated_errors or self.errors


class Answer(Struct, omit_defaults=True):
    choice: str
    text: str = ""
    gate: str = ""
    question: str = ""
    label: str = ""


class Control(Struct, omit_defaults=True):
    """What the user did to the run from outside."""

    # A "relayed note" is one that the conversation's model passed on.
    action: Literal["stop", "resume", "note", "relayed note", "budget", "undo", "restore", "reversed", "redo"]
    note: str = ""
    budget: float | None = None
    # For a resume, the model for every role from now on.
    model: Model | None = None
    snapshot: str = ""
    changes: list[Change] = []
    # The tick boxes in the workflow's notes that an undo opened again.
    boxes: list[str] = []
    # An undo or a restore is recorded before it starts, and "reversed" follows with what it really did: the moment and
    # path of each change that it took out, and whether any of the run's own were left.
    taken: list[tuple[int, str]] = []
    is_partial: bool = False
    # The files that a redo could not put back.
    left: list[str] = []


class Grant(Struct):
    """What the user has allowed for the whole run. Both are empty if they would rather be asked each time."""

    commands: list[str] = []
    # From the project's root.
    files: list[str] = []


class Inspection(Struct):
    subject: str
    snapshot: str
    completion: Completion


class Weakened(Struct):
    subject: str
    # Rows of path and what was seen there.
    signs: list[tuple[str, str]]


class Checked(Struct):
    subject: str
    snapshot: str
    command: str
    standing: Standing
    result: CheckResult
    # What fails now that did not fail before, or why that cannot be told.
    new_failures: list[str] = []
    doubt: str = ""
    flaky: bool = False
    # Tests that ran at the run's start and no longer do. The names are there only where the output gives them.
    vanished: list[str] = []
    vanished_count: int = 0
    newly_skipped: list[str] = []
    newly_skipped_count: int = 0
    # Whether the command is a judge's probe, which must stay green once it has shown a regression.
    is_probe: bool = False

    @property
    def losses(self) -> list[tuple[str, int, list[str]]]:
        """Rows of what became of some tests, how many they are, and their names."""
        rows = ("gone", self.vanished_count, self.vanished), ("skipped", self.newly_skipped_count, self.newly_skipped)
        return [row for row in rows if row[1]]


class Probed(Struct):
    """A finding's script, run without the work and with it."""

    subject: str
    finding: str
    script: str
    before: CheckResult
    now: CheckResult

    @property
    def outcome(self) -> str:
        if not self.now.ran:
            return _("not run ({status})").format(status=term(self.now.status))
        return _("{before} without the change, {now} with it").format(
            before=term(self.before.status), now=term(self.now.status)
        )

    @property
    def shows_change(self) -> bool:
        return (self.before.status, self.now.status) == ("passed", "failed")


class NewTest(Struct):
    """How a new or changed test file does on the source as it was before the work."""

    subject: str
    file: str
    result: Literal["fail without the change", "pass without the change", "not shown"]
    # The tests that fail without the change, or why nothing was shown.
    detail: str = ""


class Judgement(Struct, kw_only=True, omit_defaults=True):
    """`passed` and `score` were computed by code. The rest is what a model said."""

    subject: str
    role: str
    snapshot: str
    passed: bool
    score: str = ""
    stale: bool = False
    summary: str = ""
    # Rows of criterion, result and evidence.
    criteria: list[tuple[str, str, str]] = []
    # Rows of severity and text.
    findings: list[tuple[str, str]] = []

    @property
    def label(self) -> str:
        verdict = _("stale") if self.stale else "PASS" if self.passed else "FAIL"
        return f"{verdict} {self.score}".strip()


class End(Struct):
    status: Ending
    summary: str
    changes: list[Change]
    # For a run that passed, whatever was not verified.
    unverified: list[str] = []


class CutShort(Struct):
    """An agent that was stopped at work. Its launch stays open, but what it used is spent."""

    offer: Offer
    reply: Reply
