"""The replies of /pir2."""

from collections.abc import Iterator
from typing import Annotated, Literal

from sadd.messages import _
from sadd.replies import readers, verdicts
from sadd.replies.claims import NO_OP, changed_files
from sadd.replies.findings import OUTSIDE_THE_REMIT, Finding, read_findings, stray_findings
from sadd.replies.plan_parts import Decision, decision, risk_flags, test_commands
from sadd.replies.readers import Topic
from sadd.replies.shapes import MOST_STEPS, MarkdownReply, Marker, Record, Section, YamlReply
from sadd.replies.steps import AsksForCommits, AsksForGit, Issue
from sadd.snapshots.claims import Claim
from sadd.text import one_line

Lesson = Annotated[str, Section("Lesson", "optional: one line that would help the next run in this project")]
Verdict = Annotated[
    str, Marker("VERDICT", "PASS or FAIL", required=True, read=verdicts.read, contradictions=verdicts.contradictions)
]
Exploration = Annotated[
    list[Topic],
    Section(
        "EXPLORATION_NEEDED", "only to have a large question explored first: `- [haiku] topic`", read=readers.topics
    ),
]


class Triage(YamlReply, kw_only=True):
    brainstorm: bool
    design: Annotated[str | None, "the listed design document that covers this task"] = None
    tech_validator: Annotated[bool, "true only if a new dependency must be chosen"]
    task_asks_for_commits: AsksForCommits = "no"
    task_asks_for_git: AsksForGit = False
    explorers: Annotated[list[Topic], "1 to 3"]


class Explored(MarkdownReply, kw_only=True):
    files: Annotated[str, Section("Relevant files", "- `path` — its purpose; to change, or for reference")] = ""
    conventions: Annotated[str, Section("Conventions", "with `path:line`, and M of N siblings")] = ""
    helpers: Annotated[str, Section("Helpers", "what can be reused, and what the framework already does")] = ""
    impact: Annotated[str, Section("Impact", "direct and indirect callers, dependencies, risks")] = ""
    sources: Annotated[str, Section("Searches and sources", "searches behind any claim of absence; URLs")] = ""
    requests: Annotated[str, Section("Requests", "ideas and questions for the caller")] = ""


class TechChoice(MarkdownReply, kw_only=True):
    requirement: Annotated[str, Section("Requirement", "what the dependency must do")] = ""
    comparison: Annotated[str, Section("Comparison", "a table: version, licence, last release, advisories, fit")] = ""
    choice: Annotated[str, Section("Choice", "library, version, install command and a small example")] = ""
    rejected: Annotated[str, Section("Why the others lost", "and what moving to one later would cost")] = ""


class Shard(YamlReply, kw_only=True):
    shard_id: Annotated[str, "letters, digits, - and _"]
    purpose: str = ""
    allowed_paths: list[str] = []
    forbidden_paths: list[str] = []
    depends_on: Annotated[list[str], "must be none"] = []


class Unit(YamlReply, kw_only=True):
    unit_id: Annotated[str, "UNIT_1, UNIT_2..."]
    purpose: str = ""
    main_files: list[str] = []
    depends_on: Annotated[list[str], "earlier units"] = []


class Blueprint(MarkdownReply, kw_only=True):
    overview: Annotated[str, Section("Overview", "the goal and the approach", ("概要",))] = ""
    steps: Annotated[
        list[str],
        Section(
            "Implementation steps",
            "numbered; each opens with one line that says what it does, then `file`, function, means",
            ("実装ステップ",),
            required=True,
        ),
    ] = []
    decisions: Annotated[list[str], Section("Key decisions", "optional: bullets, each with its reason")] = []
    rules: Annotated[
        str, Section("Applicable rules", "the sources you read, even if none applied", ("適用される既存ルール",))
    ] = ""
    patterns: Annotated[str, Section("Pattern comparison", "precedents, and every site a repeated change reaches")] = ""
    read: Annotated[
        list[str], Section("Code to read", "bullets of `path:first-last`, which the implementer is then shown")
    ] = []
    flags: Annotated[
        dict[str, str],
        Section(
            "Risk flags",
            "`- f1: evidence` for each flag that is on, or none",
            ("リスクフラグ",),
            required=True,
            read=risk_flags,
        ),
    ] = {}
    commands: Annotated[
        list[str],
        Section(
            "Verification",
            "three bullets: `- Tests to write: …`, `- Static checks: …`, `- Test commands:` each in backticks",
            ("テスト・検証方法",),
            read=test_commands,
        ),
    ] = []
    full_suite: Annotated[str, Marker("FULL_SUITE", "only if the project's CLAUDE.md names one: the command")] = ""
    golden_check: Annotated[str, Marker("GOLDEN_CHECK", "only if golden or snapshot tests exist: their command")] = ""
    reference: Annotated[str, Marker("REFERENCE_PORT", "only if the task ports a reference: where it is")] = ""
    main_actor: Annotated[str, Marker("MAIN_ACTOR", "only if the user's own conversation should implement: why")] = ""
    exclusions: Annotated[
        list[str],
        Section("Out of scope", "optional: what the plan leaves out, each led by [asked for] or [not asked for]"),
    ] = []
    deviation: Annotated[
        str,
        Section(
            "Pattern deviation",
            "only if you depart from one: existing shape (M of N), yours, why, and the conforming alternative",
            ("既存パターン逸脱の事前申告",),
        ),
    ] = ""
    choice: Annotated[
        Decision | None,
        Section(
            "USER_DECISION_REQUIRED",
            "only if needed: why, lines `(A) …` and `(B) …` with trade-offs, then `Recommendation: A`",
            read=decision,
        ),
    ] = None
    doubts: Annotated[
        list[str], Section("Doubts", "only what you could not open or confirm, and what you assumed")
    ] = []
    question: Annotated[str, Marker("QUESTION", "for the user, in place of a plan: only if a fact is missing")] = ""
    exploration: Exploration = []
    shards: Annotated[
        list[Shard], Section("IMPLEMENTATION_SHARDS", "only for parallel work, as YAML", read=readers.records(Shard))
    ] = []
    units: Annotated[
        list[Unit], Section("IMPLEMENTATION_UNITS", "only for large, ordered work, as YAML", read=readers.records(Unit))
    ] = []
    lesson: Lesson = ""

    @property
    def titles(self) -> list[str]:
        """Each step's first line, by which the handoff and the plan record know it."""
        return [one_line(step.partition("\n")[0]) for step in self.steps]

    @property
    def scope_cuts(self) -> list[str]:
        """What is left out, unless the planner says plainly that the task never asked for it."""
        return [item for item in self.exclusions if not item.lower().lstrip("*`_ ").startswith("[not asked for]")]

    def is_request(self) -> bool:
        return bool(self.exploration or self.question)

    def problems(self) -> Iterator[str]:
        if not self.steps and not self.is_request():
            yield _("`Implementation steps` has no numbered steps.")
        if len(self.steps) > MOST_STEPS:
            yield _("A plan has at most {most} steps, and this one has {count}.").format(
                most=MOST_STEPS, count=len(self.steps)
            )


class Implementation(MarkdownReply, kw_only=True):
    claims: Annotated[list[Claim], changed_files("Changed files", "- `path` — what changed, one each")] = []
    summary: Annotated[str, Section("Summary", "what now works, and how", ("概要",))] = ""
    checks: Annotated[str, Section("Checks", "each static check and its result; say that tests were not run")] = ""
    completed: Annotated[
        list[str],
        Section("Completed steps", "plan step numbers, and the text of any handoff item done", read=readers.numbers),
    ] = []
    todos: Annotated[list[str], Section("New TODOs", "optional: follow-up work that blocks nothing")] = []
    skipped: Annotated[list[str], Section("Skipped proposals", "only when refactoring: `- #2: why`")] = []
    unresolved: Annotated[
        str,
        Section(
            "Unresolved items",
            "none, or bullets of 1 to 3 sentences tagged [departure], [out of scope] or [decision]",
            ("注意点・未解決事項",),
            required=True,
            read=readers.owed,
        ),
    ] = ""
    no_op: Annotated[str, NO_OP] = ""
    exploration: Exploration = []
    lesson: Lesson = ""

    def is_request(self) -> bool:
        return bool(self.exploration)


class Review(MarkdownReply, kw_only=True):
    verdict: Verdict = ""
    checked: Annotated[str, Section("Checked", "your role, and in two or three lines what you checked")] = ""
    findings: Annotated[
        list[Finding],
        Section(
            "Findings",
            "- [Severity] `file:line` — problem → fix; or none",
            ("問題一覧",),
            required=True,
            read=read_findings,
            contradictions=stray_findings,
        ),
    ] = []
    better_tests: Annotated[
        list[str], Section("Better tests", "only where the code is right, but a test is missing or weak: bullets")
    ] = []
    notes: Annotated[str, Section(OUTSIDE_THE_REMIT, "optional: notes that do not affect the verdict")] = ""
    action: Annotated[str, Section("Next action", "one line")] = ""
    exploration: Exploration = []
    lesson: Lesson = ""

    def is_request(self) -> bool:
        return bool(self.exploration)

    @property
    def passed(self) -> bool:
        """A FAIL over lesser findings, such as a weak test, sends nothing back."""
        is_grave = any(found.severity in ("Critical", "High") for found in self.findings)
        return not is_grave and (self.verdict == "PASS" or bool(self.findings or self.better_tests))


class Refactoring(MarkdownReply, kw_only=True):
    count: Annotated[int, Marker("PROPOSALS", "how many", required=True, read=readers.count)] = 0
    proposals: Annotated[
        list[str],
        Section(
            "Proposals",
            "numbered, Medium first: [M] or [L] `file:line` — now → suggested; precedent; risk",
            ("提案一覧",),
            read=readers.suggestions,
        ),
    ] = []
    rejected: Annotated[str, Section("Rejected ideas", "optional: what you weighed and dropped")] = ""

    def problems(self) -> Iterator[str]:
        if self.count and not self.proposals:
            yield _("`PROPOSALS: {count}` needs the proposals listed under `### Proposals`.").format(count=self.count)


class TestReport(MarkdownReply, kw_only=True):
    verdict: Verdict = ""
    results: Annotated[str, Section("Results", "each command; expected against actual for each hands-on check")] = ""
    issues: Annotated[
        list[Issue], Section("Regressions", "only if old behaviour has changed, as YAML", read=readers.records(Issue))
    ] = []
    data: Annotated[str, Section("Data created", "optional: files and records that you added")] = ""
    unverified: Annotated[str, Section("Unverified", "what you could not show, or none")] = ""
    cause: Annotated[
        str, Section("Cause and fix", "only on FAIL: the cause, established or suspected, and the fix")
    ] = ""
    established: Annotated[str, Marker("CAUSE_ESTABLISHED", "on FAIL: yes or no — evidence", read=readers.affirmed)] = (
        ""
    )
    single: Annotated[str, Marker("SINGLE_FIX", "on FAIL: yes if there is exactly one fix", read=readers.affirmed)] = ""
    small: Annotated[
        str, Marker("SMALL_FIX", "on FAIL: yes if it is within 3 files or one layer", read=readers.affirmed)
    ] = ""
    same: Annotated[
        str, Marker("SAME_CAUSE", "on FAIL: yes if the previous report names this cause", read=readers.affirmed)
    ] = ""
    shard: Annotated[str, Marker("FAULT_IN_SHARD", "on FAIL, only if it lies wholly in one shard's files: its id")] = ""
    extension: Annotated[
        tuple[str, list[str]],
        Section(
            "Scope extension request",
            "only to have more commands run: the failure, the reason, and a bullet per command in backticks",
            ("TEST_SCOPE 拡大要請",),
            read=lambda part: (part.body(), readers.commands(part)),
        ),
    ] = ("", [])
    lesson: Lesson = ""

    def problems(self) -> Iterator[str]:
        if self.verdict == "PASS" and (self.cause or self.established or self.shard):
            yield _(
                "The verdict is PASS, but the reply gives the cause of a failure. Say FAIL, or leave the cause out."
            )


class Walkthrough(MarkdownReply, kw_only=True):
    short: Annotated[str, Section("Short", "the short version")] = ""
    full: Annotated[str, Section("Full", "the full version; use #### for any heading inside it")] = ""
    lesson: Annotated[str, Section("Lesson", "one line: what this run teaches about the project")] = ""


class FeedbackConflict(Record):
    file: str
    line: Annotated[str, "the clashing line of feedback, quoted"]
    clash: Annotated[str, "the exclusion or scope cut that it contradicts"]
    remedy: str


class FeedbackCheck(YamlReply, kw_only=True):
    conflicts: Annotated[list[FeedbackConflict], "[] if there are none"]


class Reading(YamlReply, kw_only=True):
    narrow: Annotated[str, "the narrowest reading: its scope, what changes and what stays"]
    wider: Annotated[list[str], "each wider reading; [] if only one reading is possible"]
    unclear: Annotated[list[Literal["reach", "target", "preserved"]], "what the answer leaves open"] = []
    plan_lines: Annotated[list[str], "the lines of the plan that it affects, quoted"] = []


class SeamCheck(YamlReply, kw_only=True):
    defects: Annotated[list[str], "each with its files; [] if the parts fit"]


class SplitCheck(YamlReply, kw_only=True):
    independent: Annotated[bool, "true only if every condition holds"]
    reason: str = ""
