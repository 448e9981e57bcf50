"""The replies of /do-in-steps."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal

from sadd.messages import _
from sadd.replies import readers
from sadd.replies.claims import NO_OP, changed_files
from sadd.replies.nothing import is_unset
from sadd.replies.shapes import MOST_STEPS, InvalidReplyError, MarkdownReply, Marker, Record, Section, YamlReply
from sadd.snapshots.claims import Claim

Rating = Literal["low", "medium", "high"]


LeftOut = Annotated[list[str], "only what the task asks for and these steps drop, mock or simplify"]

Commits = Literal["no", "per step", "single"]
AsksForCommits = Annotated[
    Commits, "only if the user asked for them; sadd commits after the run, so plan no step for it"
]
AsksForGit = Annotated[bool, "true only if the user asked for another git operation, such as a new branch"]


class PlannedStep(Record, kw_only=True, omit_defaults=True):
    name: Annotated[str, "a short title"]
    description: Annotated[str, "the action and every requirement on it"]
    input: Annotated[str, "what it starts from, in a few words"]
    output: Annotated[str, "one line: what it delivers, and what later steps need from it"]
    verification: Annotated[str, "one line: how to tell that it worked"]
    files: Annotated[list[str], "those it should touch, from the project root"]
    read: Annotated[list[str], "the code that its builder has to see, each as `path:first-last`"] = []
    depends_on: Annotated[list[int], "earlier step numbers"]
    type: Annotated[str, "implementation, refactoring, bug fix, testing..."]
    artifact_type: Annotated[str, "code, documentation, configuration..."]
    complexity: Rating
    scope: Literal["small", "medium", "large"]
    risk: Rating
    critical: bool = False
    long_output: bool = False
    breaks_checks: bool = False
    agent: Annotated[str | None, "an installed specialist"] = None
    rationale: Annotated[str, "a few words on the ratings, which the user is shown"] = ""


def step_problems(steps: Sequence[PlannedStep], first: int = 1) -> Iterator[str]:
    if not 0 < len(steps) <= MOST_STEPS - first + 1:
        yield _("A plan has 1 to {most} steps, and this one has {count}.").format(
            most=MOST_STEPS, count=first - 1 + len(steps)
        )
        return
    for number, step in enumerate(steps, first):
        if not step.name or not step.description:
            yield _("Step {number} needs a name and a description.").format(number=number)
        if wrong := [other for other in step.depends_on if not 1 <= other < number]:
            yield _("Step {number} depends on {wrong}, but it may only depend on earlier steps.").format(
                number=number, wrong=wrong
            )
    if steps[-1].breaks_checks:
        yield _("The last step cannot have `breaks_checks`: no later step would mend them.")


class Plan(YamlReply, kw_only=True):
    task_name: Annotated[str, "kebab-case"]
    goal: Annotated[str | None, "only if the task leans on the conversation: the whole task, restated"] = None
    checks: Annotated[list[str], "the project's own test, lint and type commands"]
    task_asks_for_commits: AsksForCommits = "no"
    task_asks_for_git: AsksForGit = False
    left_out: LeftOut = []
    doubts: Annotated[list[str], "only what you could not open or confirm, and what you assumed instead"] = []
    question: Annotated[str | None, "for the user, in place of the steps: only if no sensible reading is safe"] = None
    steps: Annotated[list[PlannedStep], "required unless you ask a question"] = []

    @classmethod
    def complete(cls, data: dict[str, Any]) -> dict[str, Any]:
        return data if is_unset(str(data.get("question") or "none")) else {"task_name": "", "checks": []} | data

    def problems(self) -> Iterator[str]:
        return iter(()) if self.question else step_problems(self.steps)


class ProjectChecks(YamlReply, kw_only=True):
    checks: Annotated[list[str], "the project's own test, lint and type commands"]


class Replan(YamlReply, kw_only=True):
    diagnosis: Annotated[str, "was the split wrong, or a dependency missed?"]
    remedy: Literal["reorder", "merge", "insert"]
    left_out: LeftOut = []
    steps: Annotated[list[PlannedStep], "the halted step's replacement and all that follow"]


class Item(Record):
    id: Annotated[str, "C1, C2..."]
    question: Annotated[str, "yes or no, in at most 25 words"]
    importance: Literal["essential", "important", "optional", "pitfall"]


class Dimension(Record):
    name: str
    description: Annotated[str, "one sentence: what work that you would merge does on this axis"]
    weight: float


class Rubric(YamlReply, kw_only=True):
    checklist: Annotated[list[Item], "required unless you ask a question"] = []
    rubric_dimensions: Annotated[list[Dimension], "required unless you ask a question"] = []
    question: Annotated[str | None, "for the user, in place of everything above"] = None

    @classmethod
    def complete(cls, data: dict[str, Any]) -> dict[str, Any]:
        for key in _keys(data):
            if re.search(r"threshold|pass(?:ing)?[_ -]?(?:score|mark)|min(?:imum)?[_ -]?score", key, re.IGNORECASE):
                raise InvalidReplyError(
                    _("Remove `{key}`: a specification says nothing about what passes.").format(key=key)
                )
        return data

    def problems(self) -> Iterator[str]:
        if self.question:
            return
        if not self.checklist or not self.rubric_dimensions:
            yield _("`checklist` and `rubric_dimensions` both need at least one entry.")
        yield from _repeated(item.id for item in self.checklist)
        yield from _repeated(dimension.name for dimension in self.rubric_dimensions)
        for dimension in self.rubric_dimensions:
            if not (dimension.weight > 0 and math.isfinite(dimension.weight)):
                yield _("`{name}` needs a positive weight.").format(name=dimension.name)


class Handoff(MarkdownReply, kw_only=True):
    claims: Annotated[
        list[Claim],
        changed_files("Files Modified", "- `path` (new, modified or deleted) — what changed in it; one each"),
    ] = []
    changes: Annotated[
        list[str], Section("Key Changes Summary", "up to 5 short bullets; new interfaces in backticks")
    ] = []
    decisions: Annotated[list[str], Section("Decisions That Affect Later Steps", "bullets with reasons, or none")] = []
    warnings: Annotated[list[str], Section("Warnings for Subsequent Steps", "bullets, or none")] = []
    verification: Annotated[
        list[str], Section("Verification Points", "a line for each thing you ran, with its result")
    ] = []
    critique: Annotated[
        str,
        Section("Self-Critique", "a few words on each question, and any gap closed", ("自己批判", "自己レビュー")),
    ] = ""
    readiness: Annotated[
        str, Marker("READINESS", "for the next step: HIGH, or else MEDIUM or LOW and why", read=readers.readiness)
    ] = ""
    no_op: Annotated[str, NO_OP] = ""
    missing_context: Annotated[str, Marker("MISSING_CONTEXT", "only if you need a fact about an earlier step")] = ""
    conflict: Annotated[str, Marker("CONFLICT", "only if this step cannot be done without undoing another")] = ""

    def is_request(self) -> bool:
        return bool(self.missing_context or self.conflict)

    @property
    def doubt(self) -> str:
        """Its readiness, if that is less than HIGH."""
        return "" if self.readiness.startswith("HIGH") else self.readiness


class Clarification(MarkdownReply, kw_only=True):
    answer: Annotated[str, Section("Answer", "the answer with its sources as `path:line`, or the word unknown")] = ""


class ItemResult(Record):
    id: str
    evidence: Annotated[str, "`file:line`, or what you ran, in at most 8 words; for a fault, the issue's number"]
    answer: Literal["YES", "NO"]


class DimensionScore(Record):
    name: str
    evidence: Annotated[str, "one short sentence"]
    score: Annotated[int | None, "1 to 5, or N/A"]


class Issue(Record, omit_defaults=True):
    priority: Literal["High", "Medium", "Low"]
    description: Annotated[str, "one sentence: the input, and what goes wrong"]
    evidence: Annotated[str, "`file:line`"] = ""
    suggestion: Annotated[str, "a few words, unless the fix is plain"] = ""
    regression: Annotated[bool, "it worked before, and the task did not ask to change it"] = False
    probe: Annotated[str, "a `|` block: the shortest shell script that exits non-zero while the fault exists"] = ""
    asked_for: Annotated[bool, "the probe shows a change that the task asked for"] = False
    tests_only: Annotated[bool, "the code is right, and only its test is missing or weak"] = False

    @property
    def is_defect(self) -> bool:
        return self.regression or (self.priority != "Low" and not self.tests_only)


Issues = Annotated[list[Issue], "[] if there are none"]


class Answered(YamlReply, kw_only=True):
    summary: Annotated[str, "one short sentence"]
    checklist_results: Annotated[list[ItemResult], "every item, once"]

    def mismatches(self, checklist: Sequence[Item]) -> Iterator[str]:
        yield from _coverage("checklist_results", [r.id for r in self.checklist_results], [i.id for i in checklist])
        yield from (
            _("`{name}` has no evidence.").format(name=result.id)
            for result in self.checklist_results
            if not result.evidence
        )


class IntegrationFindings(Answered, kw_only=True):
    issues: Issues


class Findings(Answered, kw_only=True):
    rubric_scores: Annotated[list[DimensionScore], "every dimension, once"]
    issues: Issues
    improvements: Annotated[list[str], "one at most, that is no issue"] = []
    missing_context: Annotated[str | None, "a fact about an earlier step without which you cannot judge"] = None
    conflict: Annotated[str | None, "how this step's requirements contradict another's"] = None

    @classmethod
    def complete(cls, data: dict[str, Any]) -> dict[str, Any]:
        signals = (str(data.get(key, "")) for key in ("missing_context", "conflict"))
        halted = not all(map(is_unset, signals))
        return {"summary": "", "checklist_results": [], "rubric_scores": [], "issues": []} | data if halted else data

    def is_request(self) -> bool:
        return bool(self.missing_context or self.conflict)

    def departures(self, rubric: Rubric) -> Iterator[str]:
        if self.is_request():
            return
        yield from self.mismatches(rubric.checklist)
        names = [dimension.name for dimension in rubric.rubric_dimensions]
        yield from _coverage("rubric_scores", [score.name for score in self.rubric_scores], names)
        for score in self.rubric_scores:
            if score.score not in (None, 1, 2, 3, 4, 5):
                yield _("`{name}` needs an integer from 1 to 5.").format(name=score.name)
            if not score.evidence:
                yield _("`{name}` has no evidence.").format(name=score.name)
        if all(score.score is None for score in self.rubric_scores):
            yield _("At least one dimension must be scored.")


def key_of(name: str) -> str:
    return re.sub(r"[\s_`*-]+", "", name).casefold()


def _repeated(names: Iterable[str]) -> Iterator[str]:
    return (
        _("`{name}` appears {times} times.").format(name=name, times=times)
        for name, times in Counter(map(key_of, names)).items()
        if times > 1
    )


def _coverage(field: str, given: Sequence[str], wanted: Sequence[str]) -> Iterator[str]:
    given_keys, wanted_keys = set(map(key_of, given)), set(map(key_of, wanted))
    yield from (
        _("`{field}` lacks `{name}`.").format(field=field, name=name)
        for name in wanted
        if key_of(name) not in given_keys
    )
    yield from (
        _("`{name}` is not in the specification.").format(name=name)
        for name in given
        if key_of(name) not in wanted_keys
    )
    yield from _repeated(given)


def _keys(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        yield from data
    for value in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _keys(value)
