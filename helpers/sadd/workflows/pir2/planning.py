"""Steps 4 and 5: plan until the plan converges, and take it through its gates."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from sadd import roles, templates
from sadd.engine.records import Answer
from sadd.engine.requests import Flow, both
from sadd.engine.run import Report, Run
from sadd.messages import _
from sadd.notes import written_plan
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, FeedbackCheck, FeedbackConflict, Reading
from sadd.replies.plan_parts import Decision
from sadd.roles import AGENTS, Role
from sadd.rules import risk
from sadd.text import fence, line, one_line
from sadd.workflows.common import plans
from sadd.workflows.common.asking import ask, consult, words_for
from sadd.workflows.common.job import Outcome, Phase, Shelved
from sadd.workflows.pir2 import notes, plan_file
from sadd.workflows.pir2.outcomes import Agreed, Approved, Confirmed, Drafted, Recorded, Replan, Ruling, Safeguards
from sadd.workflows.pir2.state import Pir2Job, files_named_in

PLANNER = Role(AGENTS["planner"], "pir2/plan", Blueprint)
READING_CHECKER = Role(AGENTS["checker"], "pir2/check-reading", Reading)
FEEDBACK_CHECKER = Role(AGENTS["checker"], "pir2/check-feedback", FeedbackCheck)

MOST_REPLANS = 5
NEWEST_FEEDBACK = 5
FEEDBACK_DAYS = 14


def draft(job: Pir2Job) -> Phase:
    capped, replan = job.replan_count >= MOST_REPLANS, job.latest(Replan)
    plan = yield from consult(
        job.run,
        PLANNER,
        "plan/planner",
        _("Replan") if job.plans else _("Plan"),
        validate=_has_steps if capped else lambda _: (),
        file="plan.md",
        job=job,
        reason=replan.reason if replan else "",
        capped=capped,
    )
    if question := plan.value.question:
        answer = yield from plans.answer_planner(job.run, question)
        return [
            Ruling("question", f"Asked: {question} Answer: {answer}"),
            Replan("The user has answered your question."),
        ]
    return [Drafted(plan)]


def take_written(job: Pir2Job) -> Phase:
    """Nobody explores or plans. The user's own plan needs no gate on its approach."""
    report, _ = yield from both(_read_written(job.run, job.run.start.written_plan), job.checks.start())
    return [Drafted(report), Approved()]


def _read_written(run: Run, text: str) -> Flow[Report[Blueprint]]:
    if not (plan := plan_file.own_plan(text)):
        written = written_plan.read(text)
        plan, text = plan_file.as_blueprint(run, written, (yield from plans.checks_for(run, written)))
    return (yield from run.report(Blueprint, plan, text, (yield from run.save(plans.SAVED, lambda: text))))


def confirm(job: Pir2Job) -> Phase:
    run, plan = job.run, job.plan.value
    text = _whole_text(job)

    def read(edited: str) -> object:
        return parse(edited, Blueprint) if plan_file.own_plan(text) else written_plan.read(edited)

    steps = [(title, step, files_named_in(step)) for title, step in zip(plan.titles, plan.steps, strict=True)]
    checks = [*plan.commands, *(run.settings.checks or ())]
    wish, edited = yield from plans.review(run, text, read, steps=steps, checks=checks, doubts=plan.doubts)
    outcomes: list[Outcome] = [Drafted((yield from _read_written(run, edited)))] if edited else []
    if wish:
        return [
            *outcomes,
            Ruling("confirm", f"Asked for this change: {wish}"),
            Replan("The user wants the plan changed."),
        ]
    return [*outcomes, Confirmed()]


def shelve(job: Pir2Job) -> Phase:
    run, text = job.run, _whole_text(job)
    yield from run.tell("plan", job.plan.text)
    titled = text if text.startswith("# ") else f"# {line(run.task, 120)}\n\n{fence(run.task, 'text')}\n\n{text}"
    return [Shelved((yield from plans.keep_for_later(run, titled)))]


def _whole_text(job: Pir2Job) -> str:
    """The text that roles get of a written plan may be only its outline."""
    written = job.run.start.written_plan
    return written if written and len(job.plans) == 1 else job.plan.text


def _has_steps(plan: Blueprint) -> Iterator[str]:
    if not plan.steps and not plan.question:
        yield _("There will be no more exploration. Give the whole plan, with its `Implementation steps`.")


def needs_exploration(job: Pir2Job) -> bool:
    return bool(job.plan.value.exploration) and job.replan_count < MOST_REPLANS


def put_to_user(job: Pir2Job) -> Phase:
    """A departure from a pattern, a choice between options and a cut of the task are the user's to decide."""
    run, plan = job.run, job.plan.value
    approved = {one_line(words) for ruling in job.every(Ruling) for words in ruling.approved}
    outcomes: list[Outcome] = []

    def stands() -> bool:
        return not any(isinstance(outcome, Replan) for outcome in outcomes)

    if plan.deviation and one_line(plan.deviation) not in approved:
        outcomes += deviation_outcomes(
            plan.deviation, (yield from ask(run, "plan", "deviation", deviation=plan.deviation))
        )
    if plan.choice and stands():
        outcomes += choice_outcomes(plan.choice, (yield from _choose(job, plan.choice)))
    if (cuts := [cut for cut in plan.scope_cuts if one_line(cut) not in approved]) and stands():
        outcomes += _scope_outcomes(cuts, (yield from ask(run, "plan", "scope", cuts=cuts)))
    return [*outcomes, Approved()] if stands() else outcomes


def _scope_outcomes(cuts: list[str], answer: Answer) -> list[Outcome]:
    if answer.choice == "go":
        return [Ruling("scope", f"Agreed to leave out: {' '.join(cuts)}", cuts)]
    ruling = Ruling("scope", f"Did not agree to leave out: {' '.join(cuts)} {answer.text}".strip())
    return [ruling, Replan("The user did not agree to what the plan leaves out.")]


def deviation_outcomes(deviation: str, answer: Answer) -> list[Outcome]:
    if answer.choice == "approve":
        return [Ruling("deviation", f"Approved this departure from the existing pattern: {deviation}", [deviation])]
    return [
        Ruling("deviation", f"Refused this departure from the existing pattern: {deviation}\n{answer.text}".strip()),
        Replan("The user refused the pattern deviation. Plan the conforming alternative."),
    ]


def choice_outcomes(decision: Decision, chosen: str) -> list[Outcome]:
    if chosen == decision.options[decision.recommended]:
        return [Ruling("choice", f"Chose the recommended option: {chosen}")]
    reason = "The user chose another strategy. Their decision is final, so do not put the same question again."
    return [Ruling("choice", f"Changed the strategy to: {chosen}"), Replan(reason, new_strategy=True)]


def _choose(job: Pir2Job, decision: Decision) -> Flow[str]:
    chosen = ""
    while not chosen:
        answer = yield from ask(job.run, "plan", "choice", options=_labels(decision), decision=decision)
        picked = decision.options.get(answer.choice, "")
        chosen = (yield from _confirm_meaning(job, answer, picked)) if answer.text else picked
    return chosen


def _labels(decision: Decision) -> dict[str, str]:
    plain = {
        key: re.sub(r"(?i)\*\*|[(（]\s*(?:recommended|推奨)\s*[)）]", "", it) for key, it in decision.options.items()
    }
    labels = {key: f"({key}) {line(text, 70)}" for key, text in plain.items()}
    return labels | {decision.recommended: _("{option} (recommended)").format(option=labels[decision.recommended])}


def _confirm_meaning(job: Pir2Job, answer: Answer, picked: str) -> Flow[str]:
    """Free text is easily read too widely. Return what the user meant, or nothing if they want to choose again."""
    run, said = job.run, f"{picked}\n{answer.text}".strip()
    report = yield from consult(run, READING_CHECKER, "plan/checker", _("Read the answer"), job=job, said=said)
    reading = report.value
    if job.strategy_changed and len(set(reading.unclear)) >= 2:
        turn = yield from ask(run, "plan", "direction", reading=reading)
        detail = yield from words_for(run, "plan", turn)
        return detail and f"{said}\nMore exactly: {turn.label} {detail}"
    if not reading.wider:
        return said
    meant = yield from ask(run, "plan", "reading", reading=reading)
    if meant.choice == "other":
        return (yield from words_for(run, "plan", meant))
    extensions = f" Also: {'; '.join(reading.wider)}" if meant.choice == "wider" else " Nothing wider."
    return f"{said}\nConfirmed meaning: {reading.narrow}{extensions}"


def weigh_risk(job: Pir2Job) -> Phase:
    """Step 5.7. Less review or testing than the risk calls for needs the user's word."""
    run = job.run
    recorded = Recorded((yield from notes.write_plan_record(job)))
    wanted = yield from run.fact("wanted safeguards", lambda: safeguards_for(job, in_full=False), Safeguards)
    safeguards = yield from run.fact("full safeguards", lambda: safeguards_for(job, in_full=True), Safeguards)
    if wanted != safeguards:
        missing = [name for name in safeguards.reviewers if name not in wanted.reviewers]
        skips_tester = wanted.skip_tester and not safeguards.skip_tester
        answer = yield from ask(run, "plan", "risk", risk=wanted, missing=missing, skips_tester=skips_tester)
        safeguards = wanted if answer.choice == "yes" else safeguards
    yield from run.save(
        "destructive-change-check.md",
        lambda: templates.render("notes/risk.md", job=job.after(safeguards), meanings=risk.MEANINGS),
    )
    yield from notes.tick(job, "5.7")
    return [recorded, safeguards]


def safeguards_for(job: Pir2Job, *, in_full: bool) -> Safeguards:
    """As the user's flags have it, or `in_full` as the risk calls for.

    The commands to test with are chosen now, so that they can first run before any edit.
    """
    run, plan = job.run, job.plan.value
    # Once code has changed, a new plan can add flags but not take any away.
    weighed = risk.derive((job.risk.flags if job.rounds else {}) | plan.flags)
    reviewers = [*job.safeguards.reviewers, *[roles.FIDELITY_REVIEWER] * bool(plan.reference and not job.review)]
    reviewers += roles.REVIEWERS if in_full and weighed.destructive else ()
    scope = dict.fromkeys(plan.commands, "plan") | dict.fromkeys(run.settings.checks or (), "configuration")
    if weighed.golden_check and plan.golden_check:
        scope.setdefault(plan.golden_check.strip("`"), "golden check")
    suite, guides = plan.full_suite.strip("`"), (run.root / "CLAUDE.md", run.root / ".claude" / "CLAUDE.md")
    if weighed.full_suite and suite and any(it.is_file() and suite.encode() in it.read_bytes() for it in guides):
        scope.setdefault(suite, "full suite")
    skip_tester = run.settings.skip_tester and not (in_full and weighed.flags)
    return Safeguards(weighed.flags, list(dict.fromkeys(reviewers)), skip_tester, scope)


def check_feedback(job: Pir2Job) -> Phase:
    """Step 5.8: does the plan leave out something that the user has lately asked for?"""
    run = job.run
    names = yield from run.fact("recent feedback", lambda: _recent_feedback(run.memory))
    conflicts: list[FeedbackConflict] = []
    if names:
        label = _("Check the plan against feedback")
        conflicts = (
            yield from consult(run, FEEDBACK_CHECKER, "plan/checker", label, job=job, names=names)
        ).value.conflicts
    yield from run.save(
        "feedback-conflict.md",
        lambda: templates.render("notes/feedback.md", names=names, conflicts=conflicts, days=FEEDBACK_DAYS),
    )
    yield from notes.tick(job, "5.8", skipped="" if names else _("no recent feedback"))
    outcomes = []
    if conflicts:
        outcomes = feedback_outcomes(conflicts, (yield from ask(run, "plan", "feedback", conflicts=conflicts)))
        if isinstance(outcomes[-1], Replan):
            return outcomes
    yield from notes.start_handoff(job)
    yield from run.show("notices/blueprint.md", job=job)
    return [*outcomes, Agreed(job.plan.value.titles)]


def feedback_outcomes(conflicts: list[FeedbackConflict], answer: Answer) -> list[Outcome]:
    clashes = "; ".join(f"{conflict.line} ({conflict.remedy})" for conflict in conflicts)
    if answer.choice == "yes":
        return [Ruling("feedback", f"Set this feedback aside for this run: {clashes} {answer.text}".strip())]
    return [
        Ruling("feedback", f"Upheld this feedback: {clashes} {answer.text}".strip()),
        Replan("The plan conflicts with feedback that the user upholds. Plan again so that it is honoured."),
    ]


def _recent_feedback(memory: Path) -> list[str]:
    dated = sorted(
        ((path.stat().st_mtime, path.name) for path in memory.glob("*.md") if _is_feedback(path)), reverse=True
    )
    return [name for modified, name in dated[:NEWEST_FEEDBACK] if time.time() - modified <= FEEDBACK_DAYS * 86400]


def _is_feedback(path: Path) -> bool:
    """The host once named them so, and now gives the type in the front matter."""
    head = path.read_bytes()[:4000].decode("utf-8-sig", errors="replace") if path.is_file() else ""
    front = re.match(r"(?s)\s*---\s*\n(.*?)\n---", head)
    is_typed = front and re.search(r"""(?m)(?:^|[\s{,])type:\s*["']?feedback\b""", front[1])
    return bool(head and (is_typed or re.match(r"feedback[_-]", path.name)))
