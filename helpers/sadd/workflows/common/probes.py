"""A finding may carry a script that fails while its fault exists. The engine runs it without the work and with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import Probed
from sadd.engine.requests import Flow
from sadd.messages import _
from sadd.replies.steps import Issue
from sadd.rules.guards import guards
from sadd.rules.standing import CheckResult
from sadd.workflows.common.commands import probe_setup, run_command
from sadd.workflows.common.job import Job


@dataclass
class Probing:
    # These fail the work whatever its score: those marked as regressions, and those shown to be.
    regressions: list[Issue]
    # The defects whose own probe passes on the work.
    unreproduced: list[Issue]


def run_probes(job: Job, work: Interval, subject: str, scope: str, issues: Sequence[Issue]) -> Flow[Probing]:
    """A probe that shows a regression joins the checks, so that it has to be green from now on."""
    found, unrun = Probing([], []), []
    # A probe of a weak test breaks the new code on purpose, and so fails only where that code is.
    for issue in (it for it in issues if it.regression or not it.tests_only):
        probed = (yield from _probe(job, work, subject, scope, issue)) if issue.probe else None
        is_shown = bool(probed and probed.shows_change)
        unrun += [issue.probe] * bool(probed and not probed.now.ran and not issue.asked_for)
        if probed and probed.now.status == "passed" and issue.is_defect:
            found.unreproduced.append(issue)
        if issue.regression or (is_shown and not issue.asked_for):
            found.regressions.append(issue)
            if is_shown:
                job.checks.keep_probe(issue.probe, subject)
    job.checks.note_unrun_probes(subject, unrun)
    return found


def _probe(job: Job, work: Interval, subject: str, scope: str, issue: Issue) -> Flow[Probed]:
    run, copy = job.run, BaselineCopy(job.run, work)
    # The host's guards are for the roles' own calls, and this is a role's command too.
    refusals = [it.reason for it in guards(git_allowed=False) if it.denies_command(issue.probe)]
    if refusals:
        before = now = CheckResult("denied", output=refusals[0])
    else:
        setup = probe_setup(run, work, issue.probe)
        before = now = (yield from run_command(run, work, f"{scope}/probe", issue.probe, setup=setup)).value
    if now.ran:
        script = re.sub(rf"{re.escape(str(work.tree.path))}(?![\w.-])", lambda _: str(copy.path), issue.probe)
        before = (yield from run_command(run, work, f"{scope}/probe", script, copy)).value
    probed = Probed(subject, issue.description, issue.probe, before, now)
    yield from run.record("probed", subject, lambda: probed, Probed)
    yield from run.show("notices/probed.md", probe=probed)
    return probed


def raised(issues: Sequence[Issue], found: Sequence[Issue]) -> list[Issue]:
    """The issues, with those `found` to be regressions first, and High. A weak test is never High."""
    others = (it for it in issues if it not in found)
    return [
        *(replace(it, priority="High", regression=True, tests_only=False) for it in found),
        *(replace(it, priority="Medium") if it.tests_only and it.priority == "High" else it for it in others),
    ]


def issue_rows(issues: Sequence[Issue]) -> list[tuple[str, str]]:
    return [(issue.priority, _described(issue)) for issue in issues]


def _described(issue: Issue) -> str:
    text = " — ".join(filter(None, (issue.description, issue.evidence, issue.suggestion)))
    if issue.tests_only:
        return _("Needs a better test: {text}").format(text=text)
    return _("Regression: {text}").format(text=text) if issue.regression else text
