"""From a judge's findings to a verdict. Only a defect fails the work: not marks alone, and not a weak test."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from sadd.engine.records import Judgement
from sadd.engine.requests import Flow
from sadd.engine.run import Report
from sadd.messages import _
from sadd.replies.steps import Answered, Findings, Issue, Item, Rubric, key_of
from sadd.rules import scoring
from sadd.terms import term
from sadd.workflows.common.job import Job
from sadd.workflows.common.probes import issue_rows, raised, run_probes
from sadd.workflows.common.work import Work

# Launches a judge, and tells it of the findings that their own probes did not reproduce.
Judge = Callable[[Sequence[Issue]], Flow[Report[Findings]]]


@dataclass
class Grade:
    report: Report[Findings]
    issues: list[Issue]
    unmet: list[Item]
    judgement: Judgement


def problems(rubric: Rubric, findings: Findings) -> Iterator[str]:
    """What a judge has to put right before its reply counts."""
    yield from list(findings.departures(rubric)) or scoring.unsupported(rubric, findings)


def grade(job: Job, work: Work, rubric: Rubric, report: Report[Findings], again: Judge) -> Flow[Grade]:
    """A probe that passes may only be badly written, so a verdict that rests on such probes gets a second judge."""
    graded, unreproduced = yield from _grade_once(job, work, rubric, report)
    if unreproduced and not (second := (yield from again(unreproduced))).value.is_request():
        graded, unreproduced = yield from _grade_once(job, work, rubric, second)
    job.checks.note_unreproduced(work.subject, is_so=bool(unreproduced))
    return graded


def _grade_once(job: Job, work: Work, rubric: Rubric, report: Report[Findings]) -> Flow[tuple[Grade, list[Issue]]]:
    """Also return the findings that were not reproduced, if the work would have failed but for that."""
    findings, strict = report.value, job.run.settings.strict
    probing = yield from run_probes(job, work, work.subject, work.scope, findings.issues)
    dropped, value = probing.unreproduced, scoring.score(rubric, findings)
    issues = raised(
        [it for it in findings.issues if it not in dropped], [it for it in probing.regressions if it not in dropped]
    )
    defects = [it for it in issues if it.is_defect]
    passed = scoring.passes(value, defects, strict=strict)
    if not passed and not defects and (dropped or any(it.tests_only for it in issues)):
        # What the marks were taken off for is worth a better test, at the most.
        passed, issues = True, [replace(it, priority="Medium") if it.tests_only else it for it in issues]
    issues += [Issue("Low", _("Not reproduced by its probe: {text}").format(text=it.description)) for it in dropped]
    scores = [(it.name, f"{it.score}/5" if it.score else "N/A", it.evidence) for it in findings.rubric_scores]
    judgement = Judgement(
        subject=work.subject,
        role="judge",
        snapshot=work.end.id,
        passed=passed,
        score=scoring.shown(value),
        summary=findings.summary,
        criteria=criteria_rows(rubric.checklist, findings) + scores,
        findings=issue_rows(issues),
    )
    had_passed = scoring.passes(value, raised(dropped, probing.regressions), strict=strict)
    graded = Grade(report, issues, scoring.unmet(rubric.checklist, findings), judgement)
    return graded, dropped if passed and not had_passed else []


def criteria_rows(checklist: Sequence[Item], findings: Answered) -> list[tuple[str, str, str]]:
    given = {key_of(result.id): result for result in findings.checklist_results}
    results = ((item, given[key_of(item.id)]) for item in checklist)
    return [
        (f"{item.id} ({term(item.importance)}) {item.question}", result.answer, result.evidence)
        for item, result in results
    ]
