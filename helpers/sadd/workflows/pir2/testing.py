"""Step 8: the engine runs the checks, the tester uses the feature, and a failure goes round again."""

from msgspec.structs import replace

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.records import Judgement
from sadd.messages import _
from sadd.replies.pir2 import TestReport
from sadd.roles import AGENTS, Role
from sadd.terms import term
from sadd.workflows.common.asking import ask, consult
from sadd.workflows.common.job import Outdated, Phase
from sadd.workflows.common.passing import outdated_verdicts
from sadd.workflows.common.probes import issue_rows, raised, run_probes
from sadd.workflows.pir2.implementing import assign
from sadd.workflows.pir2.notes import tick
from sadd.workflows.pir2.outcomes import Assigned, Extended, GaveUp, Part, Tested
from sadd.workflows.pir2.state import Pir2Job

TESTER = Role(AGENTS["tester"], "pir2/test", TestReport)
SCOPE = "test"
MOST_OUTER_LOOPS = 3


def test(job: Pir2Job) -> Phase:
    run = job.run
    work = yield from job.watch.whole_run(SCOPE)
    if job.review and job.review.passed and (outdated := (yield from outdated_verdicts(job, work))):
        return [outdated]
    if not run.counted("step 7.5 of next-steps"):
        yield from tick(job, "7.5", skipped="" if job.refactor else _("the review did not pass"))
    work = yield from job.checks.bring_up_to_date(work, "Test", SCOPE)
    if job.safeguards.skip_tester and not job.checks.failing:
        yield from tick(job, "8", skipped="--skip-tester")
        return [Tested(None, passed=True, work=work)]
    file, cwd, copy = f"test-{len(job.tests) + 1:02}.md", run.cwd_in(work.tree), BaselineCopy(run, work)
    notes = yield from run.count_notes(SCOPE)
    report = yield from consult(
        run, TESTER, f"{SCOPE}/tester", _("Test"), cwd=cwd, copy=copy, file=file, job=job, work=work
    )
    work = yield from job.checks.bring_up_to_date((yield from job.watch.extend(work, SCOPE)), "Test", SCOPE)
    request, commands = report.value.extension
    wanted = [command for command in commands if command not in job.test_scope and not isinstance(job.last, Extended)]
    if wanted and (yield from ask(run, SCOPE, "extension", request=request, commands=wanted)).choice == "yes":
        return [Extended(report, wanted)]
    broken = job.checks.failing
    # They stand under the heading "Regressions".
    listed = [
        replace(it, regression=it.regression or not (it.asked_for or it.tests_only)) for it in report.value.issues
    ]
    issues = raised(listed, (yield from run_probes(job, work, "Test", SCOPE, listed)).regressions)
    unshown = [("Low", _("Unverified: {text}").format(text=said)) for said in [report.value.unverified] if said]
    serious = [issue for issue in issues if issue.priority == "High"]
    stale = yield from job.watch.missed_a_note(notes, SCOPE)
    judgement = Judgement(
        subject="Test",
        role="tester",
        snapshot=work.end.id,
        passed=report.value.verdict == "PASS" and not broken and not serious,
        stale=stale,
        summary=report.value.cause or report.value.results,
        findings=[
            (
                "High",
                _("Measured by sadd: `{command}`: {standing}.").format(command=it.command, standing=term(it.standing)),
            )
            for it in broken
        ]
        + issue_rows(issues)
        + unshown,
    )
    yield from run.record("judgement", "Test", lambda: judgement, Judgement)
    if stale:
        return [Outdated(["Review", "Test"])]
    yield from tick(job, "8")
    if not judgement.passed:
        yield from run.show("notices/tested.md", report=report, findings=judgement.findings)
    return [Tested(report, judgement.passed, work, serious)]


def may_go_on(job: Pir2Job) -> bool:
    """After the third failure, one more round needs all four conditions, and then the user's word."""
    if job.outer_loops != MOST_OUTER_LOOPS:
        return job.outer_loops < MOST_OUTER_LOOPS
    last = job.test.report.value if job.test and job.test.report else None
    return bool(last and last.established and last.single and last.small and last.same)


def assign_fix(job: Pir2Job) -> Phase:
    if not (report := job.test and job.test.report):
        return [(yield from assign(job, "test"))]
    is_extra = job.outer_loops == MOST_OUTER_LOOPS
    if is_extra and (yield from ask(job.run, SCOPE, "continuation", report=report.value)).choice != "yes":
        return [GaveUp()]
    shards = (part for part in job.every(Assigned)[0].parts if part.allowed)
    shard = next((part for part in shards if part.name == report.value.shard.strip("`")), Part())
    return [(yield from assign(job, "test", [replace(shard, fixing=[report])]))]
