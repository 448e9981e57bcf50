"""Consulting a role until it has given a valid report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Generic, TypeVar

import msgspec

from sadd.engine.records import Offer, Reply
from sadd.engine.requests import Flow, Launch
from sadd.engine.run import Run
from sadd.replies.shapes import Shape
from sadd.roles import Model, Role
from sadd.workflows.common.asking import ask

S = TypeVar("S", bound=Shape)
S_co = TypeVar("S_co", bound=Shape, covariant=True)


@dataclass(frozen=True)
class Report(Generic[S_co]):
    value: S_co
    text: str
    path: str


def model_for(run: Run, role: Role[Any], wanted: Model | None = None) -> Model:
    return run.settings.model or run.settings.models.get(role.name) or wanted or role.agent.model


def agent_for(run: Run, role: Role[Any], specialist: str | None = None) -> str:
    return run.settings.agents.get(role.name) or specialist or f"sadd:{role.agent.name}"


def consult(
    run: Run,
    role: Role[S],
    base: str,
    label: str,
    /,
    *,
    model: Model | None = None,
    specialist: str | None = None,
    validate: Callable[[S], Iterable[str]] = lambda _: (),
    expects: Sequence[str] = (),
    file: str = "",
    **values: object,
) -> Flow[Report[S]]:
    """One invalid reply or API error is tried again for free. After that, the user decides."""
    ticket, tries = run.name(base), count(1)
    rejected: Reply | None = None
    forgiven: set[str] = set()
    while True:
        offer = Offer(ticket, role.name, agent_for(run, role, specialist), model_for(run, role, model), label)
        reply: Reply = yield Launch(
            name=f"{ticket}#{next(tries)}",
            offer=offer,
            role=role,
            values=values,
            validate=validate,
            rejected=rejected,
            expects=expects,
        )
        # Once the ledger `waives_review`, an unreviewed reply is journaled without its warning.
        gate = "unreviewed" if reply.unreviewed else "warning"
        if reply.warning and (yield from ask(run, ticket, gate, label=label, reply=reply)).choice == "again":
            continue
        if not reply.failure and not reply.errors:
            break
        trouble = reply.failure or "invalid"
        rejected = rejected if reply.failure else reply
        if specialist and trouble in ("denied", "missing"):
            specialist = None
        elif trouble in ("invalid", "error") and trouble not in forgiven:
            forgiven.add(trouble)
        else:
            yield from ask(run, ticket, "interrupted" if reply.failure else "invalid", offer=offer, reply=reply)
            forgiven.clear()
    path = yield from run.save(file or f"{ticket}.md", lambda: reply.text)
    return Report(msgspec.json.decode(reply.value, type=role.reply), reply.text, path)
