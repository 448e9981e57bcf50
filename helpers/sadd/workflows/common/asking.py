"""Asking a role for a report, and the user for a decision."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.ledger import offer_name
from sadd.engine.records import UNCLEAR, Answer, Control, Offer, Reply
from sadd.engine.requests import Ask, Converse, Flow, Launch
from sadd.engine.run import Report, Run
from sadd.replies.shapes import Shape
from sadd.roles import LOWER, Model, Role

S = TypeVar("S", bound=Shape)
# Where a limit does not say when it resets, the wait doubles from the first of these to the second, in seconds.
_SHORTEST_WAIT, _LONGEST_WAIT = 30, 900


class AbortedError(Exception):
    """The user chose to end the run. All work stays where it is."""


def ask(
    run: Run,
    scope: str,
    gate: str,
    /,
    *,
    options: Mapping[str, str] | None = None,
    without: Sequence[str] = (),
    expects: Sequence[str] = (),
    **values: object,
) -> Flow[Answer]:
    request = Ask(
        name=run.name(f"ask {scope}/{gate}"),
        ticket=run.ticket(f"{scope}/{gate}"),
        gate=gate,
        values=values,
        options=options or {},
        without=without,
        expects=expects,
    )
    answer = yield from _until_clear(run, scope, request)
    if answer.choice == "abort":
        raise AbortedError
    return answer


def _until_clear(run: Run, scope: str, request: Ask) -> Flow[Answer]:
    """Nothing is spent on words that may mean an option, until the user has said whether they do."""
    answer: Answer = yield request
    while answer.choice == UNCLEAR:
        answer = yield Ask(
            name=run.name(f"ask {scope}/meaning of {request.gate}"),
            ticket=run.ticket(f"{scope}/meaning"),
            gate=request.gate,
            values=request.values,
            options=request.options,
            without=request.without,
            expects=request.expects,
            unclear=answer.text,
        )
    return answer


def words_for(run: Run, scope: str, answer: Answer) -> Flow[str]:
    """The text that an option such as "Provide guidance" needs. Empty if the user goes back instead."""
    return answer.text or (yield from ask(run, scope, "words", label=answer.label)).text


def converse(
    run: Run, scope: str, gate: str, brief: str, /, expects: Sequence[str] = (), **values: object
) -> Flow[Answer]:
    name, ticket = run.name(f"ask {scope}/{gate}"), run.ticket(f"{scope}/{gate}")
    request = Converse(name=name, ticket=ticket, gate=gate, brief=brief, values=values, expects=expects)
    return (yield from _until_clear(run, scope, request))


def model_for(run: Run, role: Role[Any], wanted: Model | None = None) -> Model:
    return run.ledger.usable(run.settings.model or run.settings.models.get(role.name) or wanted or role.agent.model)


def agent_for(run: Run, role: Role[Any], specialist: str | None = None) -> str:
    return run.settings.agents.get(role.name) or specialist or f"sadd:{role.agent.name}"


def consult(
    run: Run,
    role: Role[S],
    subject: str,
    label: str,
    /,
    *,
    model: Model | None = None,
    specialist: str | None = None,
    cwd: Path | None = None,
    copy: BaselineCopy | None = None,
    validate: Callable[[S], Iterable[str]] = lambda _: (),
    expects: Sequence[str] = (),
    file: str = "",
    continues: bool = False,
    **values: object,
) -> Flow[Report[S]]:
    """One invalid reply or API error is tried again for free. After that, the user decides.

    If it `continues`, a driver may give the role's `-again` brief to the last agent on this subject, and launch none.
    """
    earlier = f"{subject}-{run.counted(subject)}" if continues else ""
    ticket = run.ticket(subject)
    rejected: Reply | None = None
    forgiven: set[str] = set()
    not_before = 0.0
    while True:
        offer = Offer(ticket, role.name, agent_for(run, role, specialist), model_for(run, role, model), label)
        name = run.name(f"consult {subject}")
        reply: Reply = yield Launch(
            name=name,
            ticket=ticket,
            offer=offer,
            role=role,
            cwd=cwd or run.cwd,
            prepare=copy.prepare if copy else lambda: None,
            values={**values, "copy": copy},
            validate=validate,
            rejected=rejected,
            expects=expects,
            not_before=not_before,
            continues=earlier,
        )
        earlier = ""
        # Once the ledger `waives_review`, an unreviewed reply is journaled without its warning.
        gate = "unreviewed" if reply.unreviewed else "warning"
        if reply.warning and (yield from ask(run, ticket, gate, label=label, reply=reply)).choice == "again":
            continue
        if not reply.failure and not reply.errors:
            break
        trouble = reply.failure or "invalid"
        rejected = rejected if reply.failure else reply
        if specialist and trouble in ("denied", "missing"):
            yield from run.show("notices/passed-over.md", offer=offer, reply=reply)
            specialist = None
        elif trouble in ("invalid", "error", "unread", "unrecorded") and trouble not in forgiven:
            forgiven.add(trouble)
        else:
            not_before = yield from _ask_how_to_go_on(run, name, offer, reply)
            forgiven.clear()
    return Report(run.journal, role.reply, name, (yield from run.save(file or f"{ticket}.md", lambda: reply.text)))


def _ask_how_to_go_on(run: Run, launch: str, offer: Offer, reply: Reply) -> Flow[float]:
    """Return the time before which the agent is not to be launched again."""
    if not reply.failure:
        yield from ask(run, offer.ticket, "invalid", offer=offer, reply=reply)
        return 0
    model = run.journal.read(offer_name(launch), Offer).model
    lower = next((below for above, below in LOWER.items() if above == model), None)
    without = ["lower"] * (reply.failure != "no model" or not lower) + ["wait"] * (reply.failure != "limit")
    resets = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(reply.resets_at)) if reply.resets_at else ""
    answer = yield from ask(
        run,
        offer.ticket,
        "interrupted",
        without=without,
        offer=offer,
        reply=reply,
        model=model,
        lower=lower,
        resets=resets,
    )
    if answer.choice == "lower" and "lower" not in without:
        yield from run.record("lacking model", model, lambda: model, str)
    if answer.choice != "wait":
        return 0
    pause = min(_SHORTEST_WAIT * 2 ** (run.count(f"waits of {offer.ticket}") - 1), _LONGEST_WAIT)

    def until() -> float:
        return reply.resets_at if reply.resets_at and reply.resets_at > time.time() else time.time() + pause

    wait = yield from run.record("fact", f"wait {offer.ticket}", until, float)
    # Whoever resumes the run by hand wants it to go on now.
    began = run.journal.named[wait.stored[0]].number
    controls = run.journal.with_entries("control", Control)
    return 0 if any(entry.number > began and it.action == "resume" for entry, it in controls) else wait.value
