"""Step 8: the engine runs the checks, the tester uses the feature, and a failure goes round again."""

from msgspec.structs import replace

from sadd.engine.records import Judgement
from sadd.replies.pir2 import TestReport
from sadd.roles import AGENTS, Role
from sadd.workflows.common.asking import ask, consult
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.job import Phase
from sadd.workflows.pir2.implementing import assign
from sadd.workflows.pir2.notes import tick
from sadd.workflows.pir2.outcomes import Assigned, Extended, GaveUp, Part, Tested
from sadd.workflows.pir2.state import Pir2Job

TESTER = Role(AGENTS["tester"], "pir2/test", TestReport)
SCOPE = "test"
MOST_OUTER_LOOPS = 3


def test(job: Pir2Job) -> Phase:
    run = job.run
    if not job.tests and not job.test:
        yield from tick(job, "7.5", skipped="" if job.refactor else "the review did not pass")
    work = yield from job.checks.measure((yield from job.watch.whole_run(SCOPE)), "Test", SCOPE)
    # Only the tester can excuse a failure as the same one as before.
    if job.safeguards.skip_tester and not any(check.result.status == "failed" for check in job.checks.latest):
        yield from tick(job, "8", skipped="--skip-tester")
        return [Tested(None, passed=True)]
    file, cwd = f"test-{len(job.tests) + 1:02}.md", run.cwd_in(work.tree)
    report = yield from consult(run, TESTER, f"{SCOPE}/tester", "Test", cwd=cwd, file=file, job=job, work=work)
    tried = yield from job.watch.extend(work, SCOPE)
    if tried.after(work).changes:
        tried = yield from job.checks.measure(tried, "Test", SCOPE)
    request, commands = report.value.extension
    wanted = [command for command in commands if command not in job.test_scope and not isinstance(job.last, Extended)]
    if wanted and (yield from ask(run, SCOPE, "extension", request=request, commands=wanted)).choice == "yes":
        return [Extended(report, wanted)]
    broken = newly_red(job.checks.latest)
    judgement = Judgement(
        subject="Test",
        role="tester",
        snapshot=tried.end.id,
        passed=report.value.verdict == "PASS" and not broken,
        summary=report.value.cause or report.value.results,
        findings=[("High", f"Measured by sadd: `{check.command}` is {check.standing}.") for check in broken],
    )
    yield from run.record("judgement", "Test", lambda: judgement, Judgement)
    yield from tick(job, "8")
    if not judgement.passed:
        yield from run.show("notices/tested.md", report=report, broken=broken)
    return [Tested(report, judgement.passed)]


def may_go_on(job: Pir2Job) -> bool:
    """After the third failure, one more round needs all four conditions, and then the user's word."""
    if job.outer_loops != MOST_OUTER_LOOPS:
        return job.outer_loops < MOST_OUTER_LOOPS
    last = job.tests[-1].value
    return bool(last.established and last.single and last.small and last.same)


def assign_fix(job: Pir2Job) -> Phase:
    report = job.tests[-1]
    is_extra = job.outer_loops == MOST_OUTER_LOOPS
    if is_extra and (yield from ask(job.run, SCOPE, "continuation", report=report.value)).choice != "yes":
        return [GaveUp()]
    shards = (part for part in job.every(Assigned)[0].parts if part.allowed)
    shard = next((part for part in shards if part.name == report.value.shard.strip("`")), Part())
    return [(yield from assign(job, "test", [replace(shard, fixing=[report])]))]
