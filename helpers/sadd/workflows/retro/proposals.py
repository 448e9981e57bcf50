"""Putting proposals to the user. None is applied without their approval."""

from collections.abc import Sequence
from pathlib import Path

from sadd.engine.records import Answer
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.rules.language import picked_numbers
from sadd.workflows.common.asking import ask
from sadd.workflows.common.job import AFTERWARDS
from sadd.workflows.retro import pending
from sadd.workflows.retro.edits import Edit, apply_edits
from sadd.workspace import registry


def choose(
    run: Run, gate: str, edits: Sequence[Edit], without: Sequence[str] = (), reply: object = None
) -> Flow[tuple[Answer, list[Edit]]]:
    """Ask until the answer is an option, or numbers that exist."""
    while True:
        answer = yield from ask(run, AFTERWARDS, gate, without=without, edits=edits, reply=reply)
        if answer.choice != "numbers":
            return answer, list(edits) if answer.choice == "yes" else []
        if numbers := picked_numbers(answer.text, len(edits)):
            return answer, [edits[number - 1] for number in numbers]


def offer(run: Run, memory: Path, edits: Sequence[Edit]) -> Flow[list[str]]:
    if not edits:
        return []
    answer, chosen = yield from choose(run, "proposals", edits)
    if answer.choice == "later":
        return ["The proposals wait for the next `/retro`."]

    def settle() -> list[str]:
        results = apply_edits(chosen)
        with registry.editing() as known:
            for edit in edits:
                accepted = registry.GENERALISED if edit.path else registry.EXTRACTED
                if edit.proposal.kind != "fact":
                    known.set_status(edit.proposal.pattern, accepted if edit in chosen else registry.DECLINED)
        pending.save(memory, [edit for edit in pending.load(memory) if edit not in edits])
        return results or ["Nothing was changed."]

    return (yield from run.fact("proposals/apply", settle))


def offer_and_tell(run: Run, edits: Sequence[Edit]) -> Flow[None]:
    if results := (yield from offer(run, run.memory, edits)):
        yield from run.tell("proposals", "\n\n".join(results))
