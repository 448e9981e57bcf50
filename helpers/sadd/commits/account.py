"""What a run did and why, in the words that its roles already wrote. Messages and pull requests are made from it."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sadd import masking
from sadd.engine.run import Run
from sadd.engine.secrets import Secrets
from sadd.errors import SaddError
from sadd.text import one_line, printable
from sadd.workflows.common.job import Job

if TYPE_CHECKING:
    from sadd.workflows.pir2.state import Pir2Job
    from sadd.workflows.steps.state import StepsJob

T = TypeVar("T")
LONGEST_SUBJECT = 72
# The kind of the entry in which `sadd apply` keeps the account of the run that did the work.
CARRIED = "carried account"
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) |(?<=[。！？])")


class Part(Struct, kw_only=True):
    """Work that passed as one, and so becomes one commit: a step, or all of a /pir2 run."""

    title: str
    # What its tickets start with, and the moment at which it began.
    scope: str = ""
    since: int = 0
    # The planner's word for it, such as "bug fix".
    kind: str = ""
    purpose: str = ""
    changes: list[str] = []
    decisions: list[str] = []


class Account(Struct, kw_only=True):
    task: str
    # Several ways to name the whole, the best first.
    titles: list[str] = []
    outcome: str = ""
    parts: list[Part] = []
    # The names of the steps that were skipped or are unfinished, by what their tickets start with.
    not_passed: dict[str, str] = {}
    left_open: list[str] = []
    not_verified: list[str] = []
    # In a carried account, the subject and label of each last verdict.
    verdicts: list[tuple[str, str]] = []

    @property
    def title(self) -> str:
        titles = [title for title in map(first_sentence, self.titles) if title] or [first_sentence(self.task)]
        return next((title for title in titles if len(title) <= LONGEST_SUBJECT), titles[0])

    @property
    def decisions(self) -> list[str]:
        return list(dict.fromkeys(decision for part in self.parts for decision in part.decisions))


def account_of(job: Job) -> Account:
    """No text in it holds a credential."""
    match job.run.start.workflow:
        case "do-in-steps":
            account = _of_steps(cast("StepsJob", job))
        case "pir2":
            account = _of_pir2(cast("Pir2Job", job))
        case "apply":
            account = _of_applied(job.run)
        case _:
            account = Account(task=job.run.task)
    return masked(account, masker(job.run))


def _of_steps(job: "StepsJob") -> Account:
    task = job.goal or job.run.task
    parts = [
        Part(
            title=build.step.plan.name,
            scope=build.step.scope,
            since=build.work.since,
            kind=f"{build.step.plan.type} {build.step.plan.artifact_type}",
            # YAML's folding leaves only one line end between paragraphs.
            purpose=re.split(r"(?<=[.。:])\n", build.step.plan.description)[0],
            changes=build.handoff.value.changes,
            decisions=build.handoff.value.decisions,
        )
        for build in job.finished
        if build.stage == "passed"
    ]
    name = job.plan.task_name.replace("-", " ").capitalize() if job.plan else ""
    return Account(
        task=task,
        titles=[parts[0].title] if len(job.steps) == len(parts) == 1 else [task, name],
        parts=parts,
        not_passed={step.scope: step.plan.name for step in job.steps if job.status(step) != "PASS"},
        left_open=job.plan.left_out if job.plan else [],
    )


def _of_pir2(job: "Pir2Job") -> Account:
    if not job.plans:
        return Account(task=job.run.task)
    plan, is_resumed = job.plan.value, job.mode == "resume"
    todos = [todo for report in job.implementations for todo in report.value.todos]
    account = Account(
        task=job.run.task,
        # The task of a resumed handoff names the whole work, and this is only the rest of it.
        titles=[plan.overview] if is_resumed else [job.run.task, plan.overview],
        outcome=job.reflected.walkthrough.value.short if job.reflected else "",
        left_open=list(dict.fromkeys([*job.deferred, *todos, *plan.scope_cuts])),
        not_verified=[report.value.unverified for report in job.tests[-1:] if report.value.unverified],
    )
    if job.ending == "passed":
        account.parts = [Part(title=account.title, purpose=plan.overview, decisions=plan.decisions)]
    return account


def _of_applied(run: Run) -> Account:
    """The worktree's own account, which was merged as one change."""
    source = next(iter(run.journal.values(CARRIED, Account)), Account(task=run.task))
    parts = source.parts
    changes = [change for part in parts for change in ([part.title] if parts[1:] else part.changes)]
    kind, purpose = (parts[0].kind, parts[0].purpose) if len(parts) == 1 else ("", "")
    whole = Part(title=source.title, kind=kind, purpose=purpose, changes=changes, decisions=source.decisions)
    return replace(source, parts=[whole] * (run.ledger.status == "passed"))


def masker(run: Run) -> Callable[[str], str]:
    known: set[str] = set()
    with suppress(SaddError):  # The snapshots have been pruned. Replies were masked as they came in.
        known = Secrets(run).values
    # Searching the environment is slow, so it waits until a text holds one of its values.
    values = [value for value in os.environ.values() if len(value) >= 8]
    in_environment = cache(masking.known_in_environment)
    return lambda text: masking.mask(text, known | in_environment() if any(it in text for it in values) else known)


def masked(record: T, mask: Callable[[str], str]) -> T:
    """Call it before any text is cut or escaped, which would leave a credential that is no longer recognised."""

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: walk(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(walk, value))
        return mask(value) if isinstance(value, str) else value

    return msgspec.convert(walk(msgspec.to_builtins(record)), type(record))


def first_sentence(text: str) -> str:
    first_line = printable(text).strip().partition("\n")[0].lstrip("#*- ")
    return _SENTENCE_END.split(one_line(first_line))[0].rstrip(".。:* ")


def opening(text: str, most: int = 600) -> str:
    """The first paragraph on one line, cut at the end of a sentence if it is longer than `most`."""
    paragraph = one_line(re.split(r"\n\s*\n", re.sub(r"\A#+ (.*)\s*", r"\1\n", printable(text).strip()))[0])
    paragraph = re.sub(r"(?<![\w`*])\*\*(?=\S)([^*]+)\*\*", r"\1", paragraph)
    if len(paragraph) <= most:
        return paragraph
    ends = [end.start() for end in _SENTENCE_END.finditer(paragraph, 0, most)]
    return paragraph[: ends[-1]] if ends else paragraph[: most - 1] + "…"
