"""A step's judge, the verdict that code draws from the findings, and what follows from it."""

from collections.abc import Sequence

from msgspec.structs import replace

from sadd import templates
from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import Checked, Judgement, NewTest
from sadd.engine.requests import Flow
from sadd.engine.run import Report, Stored
from sadd.messages import _
from sadd.replies.parse import yaml_source
from sadd.replies.steps import Answered, Findings, Issue, Item, Rubric, key_of
from sadd.roles import AGENTS, Role
from sadd.rules import scoring
from sadd.rules.standing import RED
from sadd.terms import term
from sadd.text import code, line
from sadd.workflows.common.asking import ask, consult, words_for
from sadd.workflows.common.job import Phase
from sadd.workflows.common.new_tests import prove
from sadd.workflows.common.probes import issue_rows, raised, regressions
from sadd.workflows.common.watching import Judged
from sadd.workflows.common.work import Work
from sadd.workflows.steps.building import update_rubric, verify_claims
from sadd.workflows.steps.outcomes import Attempt, Begun, Build, Stage, Step
from sadd.workflows.steps.signals import answer_request
from sadd.workflows.steps.state import StepsJob

JUDGE = Role(AGENTS["judge"], "steps/judge", Findings)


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
        attempt, judgement = yield from decide(job, replace(build, work=work), findings)
        return Judged(work, attempt, [judgement], build.notes)

    judged = yield from job.watch.judge(build.work, build.step.scope, check_and_judge)
    return [(yield from settle(job, replace(build, work=judged.work), judged.result, *judged.judgements))]


def broken_attempt(broken: list[Stored[Checked]]) -> Attempt:
    issues = [Issue("High", _complaint(check.value)) for check in broken]
    return Attempt(passed=False, issues=issues, broken=broken)


def _complaint(check: Checked) -> str:
    if check.standing in RED:
        said = _("The probe {command} newly fails.") if check.is_probe else _("The check {command} newly fails.")
    elif check.is_probe:
        said = _("The probe {command} gave no result: {standing}.")
    else:
        said = _("The check {command} gave no result: {standing}.")
    return said.format(command=code(line(check.command, 200)), standing=term(check.standing))


def judge(job: StepsJob, build: Build, tests: list[NewTest], left_out: Interval) -> Flow[Report[Findings]]:
    """The judge's copy of the project is without the changes of `left_out`."""
    step, work = build.step, build.work
    weakened = yield from job.checks.weakened(work.subject, work)
    return (
        yield from consult(
            job.run,
            JUDGE,
            f"{step.scope}/judge",
            _("Judge {step}").format(step=job.title(step)),
            cwd=job.run.cwd_in(work.tree),
            validate=lambda findings: findings.departures(build.rubric.value),
            job=job,
            step=step,
            work=work,
            handoff=build.handoff,
            rubric=yaml_source(build.rubric.text, Rubric),
            weakened=weakened,
            tests=tests,
            copy=BaselineCopy(job.run, left_out),
        )
    )


def score(job: StepsJob, build: Build, report: Report[Findings]) -> Attempt:
    rubric, findings = build.rubric.value, report.value
    value = scoring.score(rubric, findings)
    passed = scoring.passes(value, findings.issues, strict=job.run.settings.strict)
    return Attempt(passed, findings.issues, scoring.shown(value), scoring.unmet(rubric.checklist, findings), report)


def decide(job: StepsJob, build: Build, report: Report[Findings]) -> Flow[tuple[Attempt, Judgement]]:
    """A regression fails the work, whatever its score."""
    work, attempt = build.work, score(job, build, report)
    if found := (yield from regressions(job, work, work.subject, work.scope, attempt.issues)):
        attempt = replace(attempt, passed=False, issues=raised(attempt.issues, found))
    return attempt, _judgement_of(build, attempt, report.value)


def _judgement_of(build: Build, attempt: Attempt, findings: Findings) -> Judgement:
    work = build.work
    scores = [(it.name, f"{it.score}/5" if it.score else "N/A", it.evidence) for it in findings.rubric_scores]
    return Judgement(
        subject=work.subject,
        role="judge",
        snapshot=work.end.id,
        passed=attempt.passed,
        score=attempt.score,
        summary=findings.summary,
        criteria=criteria_rows(build.rubric.value.checklist, findings) + scores,
        findings=issue_rows(attempt.issues),
    )


def criteria_rows(checklist: Sequence[Item], findings: Answered) -> list[tuple[str, str, str]]:
    given = {key_of(result.id): result for result in findings.checklist_results}
    results = ((item, given[key_of(item.id)]) for item in checklist)
    return [
        (f"{item.id} ({term(item.importance)}) {item.question}", result.answer, result.evidence)
        for item, result in results
    ]


def settle(job: StepsJob, build: Build, attempt: Attempt, judgement: Judgement | None = None) -> Flow[Build]:
    """Write the attempt's report, and pass the step or send it back."""
    if judgement:
        attempt = replace(attempt, report=(yield from _write_reports(job, build, attempt, judgement)))
    build = replace(build, attempts=[*build.attempts, attempt])
    if attempt.passed:
        job.checks.accept(skipped=False)
        return replace(build, stage="passed")
    if judgement:
        yield from job.run.show("notices/failed.md", step=build.step, attempt=attempt)
    step, stage = after_failure(build.step, job.run.settings.max_retries)
    return replace(build, step=step, stage=stage)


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
