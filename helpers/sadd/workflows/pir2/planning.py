"""Steps 4 and 5: plan, explore again until the plan converges, and pass the gates."""

import re
from collections.abc import Iterator

from sadd.engine.records import Answer
from sadd.engine.requests import Flow
from sadd.replies.pir2 import Blueprint
from sadd.replies.plan_parts import Decision
from sadd.text import line
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask, words_for
from sadd.workflows.pir2 import cast, exploring, handing_off, records, safeguards
from sadd.workflows.pir2.feedback import feedback_gate
from sadd.workflows.pir2.state import Pir2Job

MOST_REPLANS = 5


def agree_plan(job: Pir2Job, reason: str = "") -> Flow[None]:
    """Each gate returns why the plan must be redone, or nothing."""
    job.enter("Plan")
    while True:
        yield from _converge(job, reason)
        if reason := (yield from _deviation_gate(job)) or (yield from _choice_gate(job)):
            continue
        yield from records.write_plan_record(job)
        yield from safeguards.weigh_risk(job)
        if not (reason := (yield from feedback_gate(job))):
            break
    yield from handing_off.start_handoff(job)
    yield from job.run.show("plan", "notices/blueprint.md", job=job)


def _converge(job: Pir2Job, reason: str) -> Flow[None]:
    while True:
        capped = job.replan_count >= MOST_REPLANS
        plan = yield from consult(
            job.run,
            cast.PLANNER,
            "plan/planner",
            "Replan" if job.plans else "Plan",
            validate=_has_steps if capped else lambda _: (),
            file="plan.md",
            job=job,
            reason=reason,
            capped=capped,
        )
        job.plans.append(plan)
        job.open_topics = plan.value.exploration
        if capped or not job.open_topics:
            return
        job.replan_count += 1
        yield from exploring.explore(job, job.open_topics)


def _has_steps(plan: Blueprint) -> Iterator[str]:
    if not plan.steps:
        yield "There will be no more exploration. Give the whole plan, with its `Implementation steps`."


def _deviation_gate(job: Pir2Job) -> Flow[str]:
    deviation = job.plan.value.deviation
    if not deviation or job.deviation_asked:
        return ""
    job.deviation_asked = True
    answer = yield from ask(job.run, "plan", "deviation", deviation=deviation)
    if answer.choice == "approve":
        job.rulings.append(f"Approved this departure from the existing pattern: {deviation}")
        return ""
    job.rulings.append(f"Refused this departure from the existing pattern: {deviation}\n{answer.text}".strip())
    return "The user refused the pattern deviation. Plan the conforming alternative."


def _choice_gate(job: Pir2Job) -> Flow[str]:
    decision = job.plan.value.choice
    if not decision:
        return ""
    chosen = ""
    while not chosen:
        answer = yield from ask(job.run, "plan", "choice", options=_labels(decision), decision=decision)
        if answer.choice == decision.recommended and not answer.text:
            job.rulings.append(f"Chose the recommended option: {decision.options[answer.choice]}")
            return ""
        picked = decision.options.get(answer.choice, "")
        chosen = (yield from _confirm_meaning(job, answer, picked)) if answer.text else picked
    job.strategy_changes += 1
    job.rulings.append(f"Changed the strategy to: {chosen}")
    return "The user chose another strategy. Their decision is final, so do not put the same question again."


def _labels(decision: Decision) -> dict[str, str]:
    plain = {
        key: re.sub(r"(?i)\*\*|[(（]\s*(?:recommended|推奨)\s*[)）]", "", it) for key, it in decision.options.items()
    }
    return {
        key: f"({key}) {line(text, 70)}" + (" (recommended)" if key == decision.recommended else "")
        for key, text in plain.items()
    }


def _confirm_meaning(job: Pir2Job, answer: Answer, picked: str) -> Flow[str]:
    """Free text is easily read too widely. Return what the user meant, or nothing if they want to choose again."""
    run, said = job.run, f"{picked}\n{answer.text}".strip()
    report = yield from consult(run, cast.READING_CHECKER, "plan/checker", "Read the answer", job=job, said=said)
    reading = report.value
    if job.strategy_changes and len(set(reading.unclear)) >= 2:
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
