"""`--quick`: code makes a plan of one step, so that an implementer and a judge are the only agents."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sadd.config import Settings
from sadd.engine.requests import Action, Flow
from sadd.engine.run import Report, Run
from sadd.engine.run_index import earlier_checks
from sadd.errors import SaddError
from sadd.files import slug
from sadd.messages import _, listing
from sadd.patterns import pattern
from sadd.replies.parse import parse
from sadd.replies.quick import QuickHandoff, QuickHandoffWithChecks
from sadd.replies.steps import Findings, Handoff, Plan, PlannedStep
from sadd.roles import AGENTS, Role
from sadd.rules.guards import guards
from sadd.text import code
from sadd.workflows.common.job import Outcome, Phase, Row
from sadd.workflows.steps.outcomes import Build, ChecksNamed, Planned
from sadd.workflows.steps.state import StepsJob

JUDGE = Role(AGENTS["judge"], "quick/judge", Findings)

_FLAGS = ("quick", "model", "strict", "worktree", "check", "budget", "commit", "squash")
_CANNOT_FAIL = pattern(r"(?:^|\|\||;)\s*(?:(?:\S*/)?true|:|exit(?: 0)?|(?:echo|printf)\b[^;&|]*)[\s;]*$")


def refuse_other_flags(_root: Path, settings: Settings, flags: Collection[str]) -> Settings:
    if settings.quick and (others := [f"--{flag}" for flag in dict.fromkeys(flags) if flag not in _FLAGS]):
        said = _("--quick does not go with {flags}: a quick run has no plan, and only an implementer and a judge.")
        raise SaddError(said.format(flags=listing(others)))
    return settings


class QuickJob(StepsJob):
    SUMMARY = "summaries/quick.md"

    @property
    def named_checks(self) -> list[str]:
        named = self.latest(ChecksNamed)
        return named.checks if named else []

    @property
    def commands(self) -> list[str]:
        return self.named_checks or super().commands

    @property
    def lacks_checks(self) -> bool:
        """Only the first draft names them, so that no retry can drop one that it fails."""
        return self.run.settings.checks is None and not self.commands and not self.builds

    @property
    def handoff_shape(self) -> type[QuickHandoff]:
        return QuickHandoffWithChecks if self.lacks_checks else QuickHandoff

    @property
    def implementer(self) -> Role[Any]:
        return Role(AGENTS["implementer"], "quick/implement", self.handoff_shape)

    @property
    def judge(self) -> Role[Findings]:
        return JUDGE

    @property
    def failing_in_copy_too(self) -> list[str]:
        """A copy may fail for what it lacks, or import the changed tree. So its failure proves no old one."""
        excused = (check.command for check in self.checks.latest if check.standing == "red before the run")
        return [command for command in excused if command in self.named_checks]

    @property
    def unjudged(self) -> list[str]:
        said = _("{command} fails, and only a copy of the project says that it did before")
        return [said.format(command=code(command)) for command in self.failing_in_copy_too]

    @property
    def may_expect_a_commit(self) -> bool:
        """Only `--commit` makes one, since no planner reads the task."""
        said = " ".join([self.run.task, *self.run.ledger.notes])
        return not self.run.settings.commit and bool(re.search(r"(?i)(?<![\w-])commit\b|コミット", said))

    @property
    def key_reports(self) -> list[str]:
        return [build.handoff.path for build in self.builds.values()]

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        return super().progress(open_requests) if self.steps else [Row("active", _("Checks without the change"))]


def job_for(run: Run) -> StepsJob:
    return QuickJob(run) if run.settings.quick else StepsJob(run)


def plan(job: StepsJob) -> Phase:
    run, checks = job.run, list[str]()
    if run.settings.checks is None:
        project = run.home or run.root
        checks = yield from run.fact(
            "earlier checks", lambda: earlier_checks(project, run.id, run.start.cwd), list[str]
        )
    value = Plan(task_name=slug(run.task), checks=checks, steps=[_only_step(run.task)])
    planned = Planned((yield from run.report(Plan, value, "")), agreed=True)
    yield from run.show("notices/quick.md", job=job.after(planned))
    yield from job.checks.start()
    return [planned]


def _only_step(task: str) -> PlannedStep:
    """Every brief holds the task, so the step adds no text to it. Its ratings choose sonnet."""
    return PlannedStep(
        name=task.partition("\n")[0],
        description="",
        input="",
        output="",
        verification="",
        files=[],
        depends_on=[],
        type="",
        artifact_type="",
        complexity="medium",
        scope="small",
        risk="low",
    )


def problems(reply: object) -> Iterator[str]:
    """The host's guards are for a role's own calls, and a check that it names is a role's command too."""
    for command in reply.checks if isinstance(reply, QuickHandoffWithChecks) else ():
        if _CANNOT_FAIL.search(command):
            yield _("{command} cannot fail, so it is no check.").format(command=code(command))
        elif any(guard.denies_command(command) for guard in guards(git_allowed=False)):
            yield _("{command} changes git's state or the run's, so it is no check.").format(command=code(command))


def as_handoff(run: Run, report: Report[Any]) -> Flow[Report[Handoff]]:
    """The report of either kind of implementer, in the form that a step keeps."""
    if not isinstance(report.value, QuickHandoff):
        return report
    return (yield from run.report(Handoff, report.value.as_handoff(), report.text, report.path))


def outcomes_of_draft(job: QuickJob, build: Build) -> list[Outcome]:
    """The implementer names what a planner would have: the step, and the checks if none are known."""
    said, step = parse(build.handoff.text, job.handoff_shape), build.step
    build = replace(build, step=replace(step, plan=replace(step.plan, name=said.subject or step.plan.name)))
    checks = said.checks if isinstance(said, QuickHandoffWithChecks) else []
    return [build, ChecksNamed(list(dict.fromkeys(checks)))] if checks else [build]


def learn_baseline(job: StepsJob) -> Phase:
    """The work is in the tree by now, so the named checks get their baseline in a copy without it."""
    (build,) = job.open_builds
    yield from job.checks.learn_in_copy(build.work)
    return [build]
