"""A step's judge, the verdict that code draws from the findings, and what follows from it."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from sadd import templates
from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import Checked, Judgement, NewTest
from sadd.engine.requests import Flow
from sadd.engine.run import Report, Stored
from sadd.messages import _
from sadd.replies.steps import Findings, Issue
from sadd.rules import scoring
from sadd.rules.standing import RED
from sadd.rules.weakening import is_test_code
from sadd.terms import term
from sadd.text import code, line
from sadd.workflows.common.asking import ask, consult, words_for
from sadd.workflows.common.grading import Judge, grade, problems
from sadd.workflows.common.job import Phase
from sadd.workflows.common.new_tests import prove
from sadd.workflows.common.watching import Judged
from sadd.workflows.common.work import Work
from sadd.workflows.steps.building import implement, update_rubric, verify_claims
from sadd.workflows.steps.outcomes import Attempt, Begun, Build, Stage, Step
from sadd.workflows.steps.signals import answer_request
from sadd.workflows.steps.state import StepsJob


def assess(job: StepsJob, build: Build) -> Phase:
    """Free evidence comes before a paid judge: first the claims, then the project's checks."""
    build = replace(build, work=(yield from job.watch.extend(build.work, build.step.scope)))
    if not (build.attempts and build.attempts[-1].passed):
        build = yield from verify_claims(job, build)

    def check_and_judge(work: Work) -> Flow[Judged[Work, Attempt]]:
        nonlocal build
        may_fail = build.step.plan.breaks_checks
        work = yield from job.checks.measure(work, work.subject, work.scope, may_fail=may_fail)
        if work.is_gone:
            return Judged(work, Attempt(False, [Issue("High", _("The step's changes are no longer in the tree."))]))
        if job.checks.blocking and not may_fail:
            return Judged(work, broken_attempt(job.checks.blocking))
        tests = yield from prove(job, work, work.subject, work.scope)
        build = yield from update_rubric(job, build)
        while (findings := (yield from judge(job, replace(build, work=work), tests, work))).value.is_request():
            build = replace(build, step=(yield from answer_request(job, build.step, work, findings.value)))
        current = replace(build, work=work)
        attempt, judgement = yield from decide(job, current, findings, partial(judge, job, current, tests, work))
        return Judged(work, attempt, [judgement], build.notes)

    judged = yield from job.watch.judge(build.work, build.step.scope, check_and_judge)
    return [(yield from settle(job, replace(build, work=judged.work), judged.result, *judged.judgements))]


def broken_attempt(broken: list[Stored[Checked]]) -> Attempt:
    issues = [Issue("High", _complaint(check.value)) for check in broken]
    return Attempt(passed=False, issues=issues, broken=broken)


def _complaint(check: Checked) -> str:
    if check.standing == "red, and not run before":
        said = _("The check {command} fails, and has no result from before the work.")
    elif check.standing in RED:
        said = _("The probe {command} newly fails.") if check.is_probe else _("The check {command} newly fails.")
    elif check.is_probe:
        said = _("The probe {command} gave no result: {standing}.")
    else:
        said = _("The check {command} gave no result: {standing}.")
    return said.format(command=code(line(check.command, 200)), standing=term(check.standing))


def judge(
    job: StepsJob, build: Build, tests: list[NewTest], left_out: Interval, unreproduced: Sequence[Issue] = ()
) -> Flow[Report[Findings]]:
    """The judge's copy of the project is without the changes of `left_out`."""
    step, work = build.step, build.work
    weakened = yield from job.checks.weakened(work.subject, work)
    return (
        yield from consult(
            job.run,
            job.judge,
            f"{step.scope}/judge",
            _("Judge {step}").format(step=job.title(step)),
            cwd=job.run.cwd_in(work.tree),
            validate=partial(problems, build.rubric.value),
            job=job,
            step=step,
            work=work,
            handoff=build.handoff,
            rubric=build.rubric.value,
            weakened=weakened,
            tests=tests,
            unreproduced=unreproduced,
            copy=BaselineCopy(job.run, left_out),
        )
    )


def score(job: StepsJob, build: Build, report: Report[Findings]) -> Attempt:
    rubric, findings = build.rubric.value, report.value
    value = scoring.score(rubric, findings)
    passed = scoring.passes(value, findings.issues, strict=job.run.settings.strict)
    return Attempt(passed, findings.issues, scoring.shown(value), scoring.unmet(rubric.checklist, findings), report)


def decide(job: StepsJob, build: Build, report: Report[Findings], again: Judge) -> Flow[tuple[Attempt, Judgement]]:
    it = yield from grade(job, build.work, build.rubric.value, report, again)
    return Attempt(it.judgement.passed, it.issues, it.judgement.score, it.unmet, it.report), it.judgement


def settle(job: StepsJob, build: Build, attempt: Attempt, judgement: Judgement | None = None) -> Flow[Build]:
    """Write the attempt's report, and pass the step or send it back."""
    if judgement:
        attempt = replace(attempt, report=(yield from _write_reports(job, build, attempt, judgement)))
    build = replace(build, attempts=[*build.attempts, attempt])
    if attempt.passed:
        return replace(build, stage="weak tests") if build.weak_tests else _accept(job, build)
    if judgement:
        yield from job.run.show("notices/failed.md", step=build.step, attempt=attempt)
    step, stage = after_failure(build.step, job.run.settings.max_retries)
    return replace(build, step=step, stage=stage)


def _accept(job: StepsJob, build: Build) -> Build:
    job.checks.accept(skipped=False)
    return replace(build, stage="passed")


def ask_for_tests(job: StepsJob, passed: Build) -> Phase:
    """It spends no retry. The verdict stands if nothing but tests has changed, none is weaker, and the checks pass."""
    yield from job.run.show("notices/weak-tests.md", step=passed.step, issues=passed.weak_tests)
    build = yield from implement(job, replace(passed, was_asked_for_tests=True), weak_tests=passed.weak_tests)
    build = yield from verify_claims(job, build)
    work = yield from job.checks.bring_up_to_date(build.work, build.work.subject, build.work.scope)
    build, since = replace(build, work=work), work.after(passed.work)
    touched = since.touched.difference(job.checks.state.outputs).intersection(work.paths + passed.work.paths)
    is_broken = job.checks.blocking and not build.step.plan.breaks_checks
    if is_broken or not all(map(is_test_code, touched)) or (yield from job.checks.weakened(work.subject, since)):
        return [build]
    if touched:
        yield from prove(job, work, work.subject, work.scope)
        *earlier, last = build.attempts
        left = [issue for issue in last.issues if issue not in passed.weak_tests]
        build = replace(build, attempts=[*earlier, replace(last, issues=left)])
    return [_accept(job, build)]


def after_failure(step: Step, max_retries: int) -> tuple[Step, Stage]:
    if step.spent >= max_retries:
        return step, "stuck"
    return replace(step, retries=step.retries + 1, spent=step.spent + 1), "retrying"


def _write_reports(job: StepsJob, build: Build, attempt: Attempt, judgement: Judgement) -> Flow[str]:
    """Every attempt's stays in the run's folder, and the project gets the latest."""
    run, step = job.run, build.step
    name, number = f"{job.prepared.name}-{step.scope}", len(build.attempts) + 1 + job.replaced_attempts[step.number]

    def report() -> str:
        improvements = attempt.findings.improvements if attempt.findings else []
        return templates.render("notes/judgement.md", it=judgement, improvements=improvements)

    yield from run.publish(run.settings.reports_dir, f"{name}-{run.day}.md", report)
    return (yield from run.save(f"{name}-attempt-{number}.md", report))


def escalate(job: StepsJob, build: Build) -> Phase:
    run, step, words = job.run, build.step, ""
    dependants = [later.number for later in job.steps if step.number in later.plan.depends_on]
    last = next((attempt for attempt in reversed(build.attempts) if attempt.score or attempt.broken), None)
    without = ["skip"] * step.plan.critical + ["recheck"] * (not last or not last.broken)
    while not words:
        answer = yield from ask(
            run, step.scope, "escalation", without=without, step=step, build=build, dependants=dependants
        )
        if answer.choice == "recheck":
            return [replace(build, stage="built", step=replace(step, spent=max(step.spent, run.settings.max_retries)))]
        if answer.choice == "skip":
            if dependants:
                yield from run.show("notices/skipped.md", step=step, dependants=dependants)
            job.checks.accept(skipped=True)
            return [replace(build, stage="skipped")]
        words = yield from words_for(run, step.scope, answer)
    if answer.choice == "modify":
        job.checks.drop_probes(build.work.subject)
    step = after_escalation(step, answer.choice, words, run.settings.max_retries)
    return [replace(build, step=step, stage="guided") if answer.choice == "guidance" else Begun(step, build.work)]


def after_escalation(step: Step, choice: str, words: str, max_retries: int) -> Step:
    """Guidance buys one attempt. New requirements get fresh retries."""
    step = replace(step, retries=step.retries + 1)
    if choice == "guidance":
        return replace(step, guidance=[*step.guidance, words], spent=max(step.spent, max_retries))
    return replace(step, plan=replace(step.plan, description=words, output="", verification=""), spent=0)
