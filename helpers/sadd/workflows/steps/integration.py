"""The last judgement: do the steps meet the task together?"""

from msgspec.structs import replace

from sadd import templates
from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import Judgement
from sadd.engine.requests import Flow
from sadd.messages import _
from sadd.replies.shapes import MOST_STEPS
from sadd.replies.steps import IntegrationFindings, Item, ItemResult, PlannedStep, key_of
from sadd.roles import AGENTS, Role
from sadd.rules import scoring
from sadd.workflows.common.asking import ask, consult
from sadd.workflows.common.grading import criteria_rows
from sadd.workflows.common.job import Phase
from sadd.workflows.common.passing import outdated_verdicts
from sadd.workflows.common.probes import issue_rows, raised, run_probes
from sadd.workflows.common.watching import Judged
from sadd.workflows.steps.building import list_finished_steps
from sadd.workflows.steps.outcomes import Integrated, Repair, Step
from sadd.workflows.steps.state import StepsJob

INTEGRATION = Role(AGENTS["judge"], "steps/integration", IntegrationFindings, alias="integration")
SCOPE = "integration"


def integration_checklist() -> list[Item]:
    return [
        Item("INT-1", _("Is the task met?"), "essential"),
        Item("INT-2", _("Do the steps work together?"), "essential"),
        Item("INT-3", _("Is it true that no project check newly fails?"), "essential"),
    ]


def integrate(job: StepsJob) -> Phase:
    run = job.run
    whole = yield from job.watch.whole_run(SCOPE)
    if outdated := (yield from outdated_verdicts(job, whole)):
        return [outdated]
    yield from list_finished_steps(job)
    judged = yield from job.watch.judge(whole, SCOPE, lambda it: _judge(job, it))
    path = yield from run.publish(
        run.settings.reports_dir,
        f"{job.prepared.name}-integration-{run.day}.md",
        lambda: templates.render("notes/judgement.md", it=judged.judgements[0], improvements=[]),
    )
    return [replace(judged.result, report=path)]


def _judge(job: StepsJob, work: Interval) -> Flow[Judged[Interval, Integrated]]:
    work = yield from job.checks.bring_up_to_date(work, "Integration", SCOPE)
    weakened = yield from job.checks.weakened("Whole run", work)
    notes, checklist = (yield from job.run.count_notes(SCOPE)), integration_checklist()
    report = yield from consult(
        job.run,
        INTEGRATION,
        f"{SCOPE}/integration",
        _("Integration check"),
        validate=lambda findings: findings.mismatches(checklist),
        job=job,
        work=work,
        checklist=checklist,
        weakened=weakened,
        copy=BaselineCopy(job.run, work),
    )
    results = {key_of(result.id): result for result in report.value.checklist_results}
    # A measurement can turn a YES to NO, and never the other way.
    if broken := ", ".join(check.command for check in job.checks.failing):
        results[key_of("INT-3")] = ItemResult(
            "INT-3", _("Measured by sadd: newly failing: {broken}").format(broken=broken), "NO"
        )
    findings = replace(report.value, checklist_results=list(results.values()))
    unmet = [(item, results[key_of(item.id)].evidence) for item in scoring.unmet(checklist, findings)]
    issues = raised(
        findings.issues, (yield from run_probes(job, work, "Integration", SCOPE, findings.issues)).regressions
    )
    passed = not unmet and all(issue.priority != "High" for issue in issues)
    judgement = Judgement(
        subject="Integration",
        role="integration",
        snapshot=work.end.id,
        passed=passed,
        summary=findings.summary,
        criteria=criteria_rows(checklist, findings),
        findings=issue_rows(issues),
    )
    return Judged(work, Integrated(report, passed, unmet, issues, work, notes=notes), [judgement], notes)


def offer_repair(job: StepsJob, failure: Integrated) -> Phase:
    without = ["repair"] if job.total >= MOST_STEPS else []
    answer = yield from ask(job.run, SCOPE, "integration", without=without, result=failure)
    if answer.choice != "repair":
        return [Repair(None)]
    job.checks.tolerate_nothing()
    return [Repair(repair_step(job.steps, sorted(job.steps_that_changed), failure, answer.text))]


def repair_step(steps: list[Step], changed: list[str], failure: Integrated, wish: str) -> Step:
    plan = PlannedStep(
        name=_("Repair the integration"),
        description=templates.render("briefs/steps/repair.md", result=failure, wish=wish),
        input=_("The work of all earlier steps."),
        output=_("The task met as a whole."),
        verification=_("Each finding no longer holds, and no project check newly fails."),
        files=changed[:20],
        depends_on=[step.number for step in steps],
        type="bug fix",
        artifact_type="code",
        complexity="high",
        scope="large",
        risk="medium",
    )
    return Step(max(step.number for step in steps) + 1, plan)
