"""The last judgement: do the steps meet the task together?"""

from itertools import count

from sadd import templates
from sadd.engine.records import Judgement
from sadd.engine.requests import Flow
from sadd.replies.shapes import MOST_STEPS
from sadd.replies.steps import IntegrationFindings, Item, PlannedStep, key_of
from sadd.rules import scoring
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.watching import went_stale
from sadd.workflows.common.weakened import weakened_tests
from sadd.workflows.steps import cast
from sadd.workflows.steps.judging import criteria_rows, issue_rows
from sadd.workflows.steps.state import REPORTS, Integration, StepsJob
from sadd.workflows.steps.step import Step

SCOPE = "integration"
CHECKLIST = (
    Item("INT-1", "Is the task met?", "essential"),
    Item("INT-2", "Do the steps work together?", "essential"),
    Item("INT-3", "Is it true that no project check newly fails?", "essential"),
)


def integrate(job: StepsJob) -> Flow[bool]:
    run = job.run
    job.integrating = True
    for tries in count(1):
        # A step that passed was checked on this very tree.
        if tries > 1 or job.steps[-1].status != "PASS":
            yield from job.checks.measure("Integration", SCOPE)
        findings, snapshot = (yield from _judge(job)), run.now.id
        stale = yield from went_stale(run, SCOPE, run.paths, tries)
        unmet = scoring.unmet(CHECKLIST, findings)
        judgement = Judgement(
            subject="Integration",
            role="integration",
            snapshot=snapshot,
            passed=not unmet,
            stale=stale,
            summary=findings.summary,
            criteria=criteria_rows(CHECKLIST, findings),
            findings=issue_rows(findings.issues),
        )
        yield from run.record("judgement", SCOPE, judgement)
        if not stale:
            break
    path = yield from run.publish(
        f"{REPORTS}/{job.name}-integration-{run.day}.md",
        lambda: templates.render("notes/judgement.md", it=judgement, improvements=[]),
    )
    job.integrating, job.integration = False, Integration(not unmet, findings, unmet, path)
    return not unmet


def _judge(job: StepsJob) -> Flow[IntegrationFindings]:
    weakened = yield from weakened_tests(job.checks, SCOPE)
    report = yield from consult(
        job.run,
        cast.INTEGRATION,
        f"{SCOPE}/integration",
        "Integration check",
        validate=lambda findings: findings.mismatches(CHECKLIST),
        job=job,
        checklist=CHECKLIST,
        weakened=weakened,
    )
    broken = ", ".join(check.command for check in newly_red(job.checks.latest))
    for result in report.value.checklist_results:
        # A measurement can turn a YES to NO, and never the other way.
        if broken and key_of(result.id) == key_of("INT-3"):
            result.answer, result.evidence = "NO", f"Measured by sadd: newly failing: {broken}"
    return report.value


def plan_repair(job: StepsJob) -> Flow[bool]:
    """Whether the user added a step to mend what the integration check found."""
    without = ["repair"] if job.total >= MOST_STEPS else []
    answer = yield from ask(job.run, SCOPE, "integration", without=without, result=job.integration)
    if answer.choice != "repair":
        return False
    repair = PlannedStep(
        name="Repair the integration",
        description=templates.render("briefs/steps/repair.md", result=job.integration, wish=answer.text),
        input="The work of all earlier steps.",
        output="The task met as a whole.",
        verification="Each finding no longer holds, and no project check newly fails.",
        files=job.run.paths[:20],
        depends_on=[step.number for step in job.steps],
        type="bug fix",
        artifact_type="code",
        complexity="high",
        scope="large",
        risk="medium",
    )
    job.steps.append(Step(job.run, job.total + 1, repair))
    job.checks.tolerated.clear()
    return True
