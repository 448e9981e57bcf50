"""Step 8: the engine runs the checks, the tester uses the feature, and a failure goes round again."""

from pathlib import Path

from sadd.engine.records import Judgement
from sadd.engine.requests import Flow
from sadd.replies.pir2 import Tested
from sadd.workflows.common.agents import Report, consult
from sadd.workflows.common.asking import ask
from sadd.workflows.common.checks import newly_red
from sadd.workflows.common.watching import look
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.records import tick
from sadd.workflows.pir2.state import Pir2Job

SCOPE = "test"
MOST_OUTER_LOOPS = 3


def choose_scope(job: Pir2Job) -> Flow[None]:
    """The commands to test with, chosen at planning so that they can first run before any edit."""
    run, plan = job.run, job.plan.value
    scope = dict.fromkeys(plan.commands, "plan") | dict.fromkeys(run.settings.checks or (), "configuration")
    if job.risk.golden_check and plan.golden_check:
        scope.setdefault(plan.golden_check.strip("`"), "golden check")
    suite = plan.full_suite.strip("`")
    if job.risk.full_suite and suite and (yield from run.fact("plan/suite", lambda: _names_suite(run.root, suite))):
        scope.setdefault(suite, "full suite")
    job.test_with(scope)


def _names_suite(root: Path, command: str) -> bool:
    guides = (root / "CLAUDE.md", root / ".claude" / "CLAUDE.md")
    return any(guide.is_file() and command.encode() in guide.read_bytes() for guide in guides)


def test(job: Pir2Job) -> Flow[bool]:
    run = job.run
    job.enter("Test")
    yield from job.checks.measure("Test", SCOPE)
    # Only the tester can excuse a failure as the same one as before.
    if job.skip_tester and not any(check.result.status == "failed" for check in job.checks.latest):
        job.test_passed = True
        yield from tick(job, "8", skipped="--skip-tester")
        return True

    report = yield from _tester(job)
    if (yield from _extend_scope(job, report.value)):
        yield from job.checks.measure("Test", SCOPE)
        report = yield from _tester(job)
    broken = newly_red(job.checks.latest)
    job.test_passed = report.value.verdict == "PASS" and not broken
    judgement = Judgement(
        subject="Test",
        role="tester",
        snapshot=run.now.id,
        passed=job.test_passed,
        summary=report.value.cause or report.value.results,
        findings=[("High", f"Measured by sadd: `{check.command}` is {check.standing}.") for check in broken],
    )
    yield from run.record("judgement", SCOPE, judgement)
    yield from tick(job, "8")
    if not job.test_passed:
        job.outer_loops += 1
        job.failures.append(report)
        yield from run.show(SCOPE, "notices/tested.md", report=report, broken=broken)
    return job.test_passed


def _tester(job: Pir2Job) -> Flow[Report[Tested]]:
    run, before = job.run, job.run.now
    file = f"test-{len(job.tests) + 1:02}.md"
    report = yield from consult(run, cast.TESTER, f"{SCOPE}/tester", "Test", file=file, job=job)
    job.tests.append(report)
    if run.timeline.between(before, (yield from look(run, SCOPE))):
        yield from job.checks.measure("Test", SCOPE)
    return report


def _extend_scope(job: Pir2Job, report: Tested) -> Flow[bool]:
    request, commands = report.extension
    wanted = [command for command in commands if command not in job.test_scope]
    if not wanted or (yield from ask(job.run, SCOPE, "extension", request=request, commands=wanted)).choice == "no":
        return False
    job.test_with(job.test_scope | dict.fromkeys(wanted, "the tester's request"))
    return True


def may_go_on(job: Pir2Job) -> Flow[bool]:
    """After the third failure, one more round needs all four conditions and the user's word."""
    if job.outer_loops != MOST_OUTER_LOOPS:
        return job.outer_loops < MOST_OUTER_LOOPS
    last = job.tests[-1].value
    if not (last.established and last.single and last.small and last.same):
        return False
    return (yield from ask(job.run, SCOPE, "continuation", report=last)).choice == "yes"
