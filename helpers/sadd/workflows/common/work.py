"""A piece of delegated work, and the free evidence about it: are its claims real, and were tests weakened?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Protocol

from sadd import templates
from sadd.engine.records import Inspection, Moment, Weakened
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.rules import weakening
from sadd.workflows.common.asking import ask
from sadd.workflows.common.watching import look
from sadd.workspace.changes import Change
from sadd.workspace.claims import Claim
from sadd.workspace.completion import Completion, check_claims

WHOLE_RUN = "Whole run"


class Claims(Protocol):
    claims: list[Claim]
    no_op: str


@dataclass
class Work:
    """Everything that changed since `baseline`, over however many attempts."""

    run: Run
    scope: str
    subject: str
    baseline: Moment
    actor: str = "implementer-subagent"
    # Changes that other agents made in the same tree meanwhile.
    elsewhere: list[Change] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)
    completion: Completion | None = None
    phantom_retries: int = 0
    escalated: bool = False

    @property
    def changes(self) -> list[Change]:
        return self.run.timeline.between(self.baseline, self.run.now, self.elsewhere)

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def undeclared(self) -> list[str]:
        return sorted(set(self.paths) - set(self.declared))

    def compare(self, reports: Sequence[Claims]) -> Completion:
        """Reads the file system, so call it only inside a fact."""
        return check_claims(
            self.run.store,
            self.run.store.load(self.baseline.id),
            self.changes,
            [claim for report in reports for claim in report.claims],
            cwd=self.run.cwd,
            no_op=any(report.no_op for report in reports),
            already_declared=self.declared,
        )

    def claimed_by(self, report: Claims) -> Flow[list[str]]:
        """The changed files that one of several reports claims."""
        alone = replace(self, declared=[])
        found = yield from self.run.fact(
            f"{self.scope}/claimed", lambda: alone.compare([report]).declared, kind="claimed"
        )
        return found

    def report(self) -> str:
        return templates.render("notes/verify.md", work=self)

    def save_report(self) -> Flow[str]:
        return self.run.save(f"verify-{int(self.run.name('verify').rpartition('-')[2]):02}.md", self.report)


def inspect(work: Work, reports: Sequence[Claims]) -> Flow[None]:
    """Run the completion check once."""
    run = work.run
    found = yield from run.fact(
        f"{work.scope}/inspection",
        lambda: Inspection(work.subject, run.now.id, work.compare(reports)),
        Inspection,
        "inspection",
    )
    work.completion, work.declared = found.completion, found.completion.declared
    yield from work.save_report()


def is_phantom(work: Work) -> bool:
    return work.completion is not None and work.completion.result == "PHANTOM_CLAIM"


def verify(work: Work, reports: Sequence[Claims], redo: Callable[[str], Flow[Sequence[Claims]]]) -> Flow[None]:
    """A false claim goes back to the implementer once, then to the user. `redo` gets the user's words, if any."""
    run = work.run
    for tries in count(1):
        yield from inspect(work, reports)
        if work.completion is None or not is_phantom(work):
            return
        instructions = ""
        if tries == 1:
            yield from run.show(work.scope, "notices/phantom.md", work=work)
        else:
            work.escalated = True
            answer = yield from ask(run, work.scope, "phantom", work=work, expects=work.completion.phantom or ["."])
            if answer.choice == "proceed":
                return
            if not (instructions := answer.text):
                yield from look(run, work.scope)
                continue
        work.phantom_retries += 1
        reports = yield from redo(instructions)


def weakened_tests(
    run: Run, subject: str, scope: str, changes: Sequence[Change], commands: Sequence[str]
) -> Flow[list[tuple[str, str]]]:
    def scan() -> Weakened:
        named = {word.removeprefix("./") for command in commands for word in command.split()}
        relevant = [change for change in changes if weakening.is_relevant(change.path) or change.path in named]
        entries = [entry for change in relevant for entry in (change.old, change.new) if entry]
        contents = run.store.objects.contents(entries)
        texts = {entry: content.decode(errors="replace") for entry, content in zip(entries, contents, strict=True)}
        signs = [
            (it.path, sign)
            for it in relevant
            for sign in weakening.signs(it.path, texts.get(it.old), texts.get(it.new), is_check=it.path in named)
        ]
        return Weakened(subject, signs)

    return (yield from run.fact(f"{scope}/weakened", scan, Weakened, "weakened")).signs
