"""Free evidence for a judge, the reviewers and the receipt: were the tests made easier to pass?"""

from collections.abc import Sequence

from sadd.engine.records import Weakened
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.rules import weakening
from sadd.workflows.common.checks import Checks
from sadd.workflows.common.work import Work
from sadd.workspace.changes import Change

# Rows of path and what was seen there.
Signs = list[tuple[str, str]]


def weakened_tests(checks: Checks, scope: str, work: Work | None = None) -> Flow[Signs]:
    """In one piece of work, or else in the whole run."""
    run = checks.run

    def scan() -> Weakened:
        subject, changes = (work.subject, work.changes) if work else ("Whole run", run.changes)
        return Weakened(subject, _signs(run, changes, checks.commands))

    return (yield from run.fact(f"{scope}/weakened", scan, Weakened, "weakened")).signs


def _signs(run: Run, changes: Sequence[Change], commands: Sequence[str]) -> Signs:
    named = {word.removeprefix("./") for command in commands for word in command.split()}
    relevant = [change for change in changes if weakening.is_relevant(change.path) or change.path in named]
    entries = [entry for change in relevant for entry in (change.old, change.new) if entry]
    contents = run.store.objects.contents(entries)
    texts = {entry: content.decode(errors="replace") for entry, content in zip(entries, contents, strict=True)}
    return [
        (it.path, sign)
        for it in relevant
        for sign in weakening.signs(it.path, texts.get(it.old), texts.get(it.new), is_check=it.path in named)
    ]
