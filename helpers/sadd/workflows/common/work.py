"""A piece of delegated work, and whether its claims are real."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Protocol

from sadd import templates
from sadd.engine.records import Inspection, Moment
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.workflows.common.asking import ask
from sadd.workflows.common.watching import look
from sadd.workspace.changes import Change
from sadd.workspace.claims import Claim
from sadd.workspace.completion import Completion, check_claims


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

    @property
    def is_phantom(self) -> bool:
        return self.completion is not None and self.completion.result == "PHANTOM_CLAIM"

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
        return self.run.fact(f"{self.scope}/claimed", lambda: alone.compare([report]).declared, kind="claimed")

    def report(self) -> str:
        return templates.render("notes/verify.md", work=self)

    def save_report(self) -> Flow[str]:
        return self.run.save(f"verify-{self.run.count('verify'):02}.md", self.report)


def inspect(work: Work, reports: Sequence[Claims]) -> Flow[Completion]:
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
    return found.completion


def verify(work: Work, reports: Sequence[Claims], redo: Callable[[str], Flow[Sequence[Claims]]]) -> Flow[None]:
    """A false claim goes back to the implementer once, then to the user. `redo` gets the user's words, if any."""
    run = work.run
    for tries in count(1):
        completion = yield from inspect(work, reports)
        if not work.is_phantom:
            return
        instructions = ""
        if tries == 1:
            yield from run.show(work.scope, "notices/phantom.md", work=work)
        else:
            work.escalated = True
            answer = yield from ask(run, work.scope, "phantom", work=work, expects=completion.phantom or ["."])
            if answer.choice == "proceed":
                return
            if not (instructions := answer.text):
                yield from look(run, work.scope)
                continue
        work.phantom_retries += 1
        reports = yield from redo(instructions)
