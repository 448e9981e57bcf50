"""Gates: the only places where a run waits for the user."""

from collections.abc import Mapping, Sequence

from sadd.engine.records import Answer
from sadd.engine.requests import Ask, Converse, Flow
from sadd.engine.run import Run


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
    name = run.name(f"{scope}/{gate}")
    answer: Answer = yield Ask(
        name=name, gate=gate, values=values, options=options or {}, without=without, expects=expects
    )
    if answer.choice == "abort":
        raise AbortedError
    return answer


def words_for(run: Run, scope: str, answer: Answer) -> Flow[str]:
    """The text that an option such as "Provide guidance" needs. Empty if the user goes back instead."""
    return answer.text or (yield from ask(run, scope, "words", label=answer.label)).text


def converse(
    run: Run, scope: str, gate: str, brief: str, /, expects: Sequence[str] = (), **values: object
) -> Flow[Answer]:
    answer: Answer = yield Converse(
        name=run.name(f"{scope}/{gate}"), gate=gate, brief=brief, values=values, expects=expects
    )
    return answer
