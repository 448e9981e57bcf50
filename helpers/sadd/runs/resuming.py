"""Taking a run up again, with whatever the user has said or changed meanwhile."""

from contextlib import suppress
from pathlib import Path

from sadd import config, flags, templates
from sadd.engine import shelf
from sadd.engine.gates import Gate
from sadd.engine.records import Answer, Control
from sadd.engine.requests import Ask
from sadd.errors import SaddError
from sadd.runs import attribution
from sadd.runs.budget import set_budget
from sadd.runs.exclusion import ABANDONED, one_at_a_time, refuse_if_busy
from sadd.runs.session import Session
from sadd.runs.state import State
from sadd.workspace import handoff, next_steps, project


def run_of_handoff(root: Path) -> Session | None:
    with suppress(SaddError):  # Without a readable journal, the handoff alone is resumed.
        session = Session(shelf.find(root, handoff.last_run(project.handoff_path(root))))
        ledger = session.peek().run.ledger
        if not ledger.end and not ledger.undone:
            return session
    return None


def resume(
    session: Session,
    said: str = "",
    *,
    answer: str | None = None,
    note: str = "",
    budget: str | None = None,
    adopting: bool = False,
) -> State:
    """`said` answers the open question if there is one, and is otherwise a note for every role from now on.

    `adopting` says that the run's agents never stopped, so what has changed is theirs.
    """
    with one_at_a_time(session.root), session.journal.transaction():
        state = session.peek()
        run = state.run
        if run.ledger.undone:
            raise SaddError(f"Run {run.id} was undone. `sadd undo --redo` brings its work back, or start a new run.")
        if run.ledger.end:
            return state
        refuse_if_busy(session.root, but=run.id)
        gate = next((Gate(run, ask) for ask in state.requests if isinstance(ask, Ask)), None)
        if answer is not None and gate is None:
            raise SaddError(f"Run {run.id} has no open question. To tell its agents something, use --note.")
        decided, said = _decision(gate, answer, said) if gate else (None, said)
        if budget is not None:
            set_budget(run, config.parse_budget(budget))

        if not adopting and not (session.is_driven and state.active):
            _credit_the_user(session, state)
        session.journal.append("control", "", Control("resume", "\n".join(filter(None, (said, note)))))
        if gate and decided:
            session.decide(state, gate.ask, decided)
        shelf.make_current(session.root, run.id)
        (session.folder / ABANDONED).unlink(missing_ok=True)
        return session.advance()


def _decision(gate: Gate, answer: str | None, said: str) -> tuple[Answer | None, str]:
    """What a resume decides at the open gate, if anything, and what is left of `said` as a note."""
    if answer is not None:
        return gate.read(answer), said
    by_default = gate.choose(gate.wording.resume) if gate.wording.resume else None
    try:
        return (gate.read(said), "") if said else (by_default, "")
    except SaddError:
        if by_default is None:
            raise
        return by_default, said


def resume_as_typed(typed: str, *, adopting: bool = False) -> tuple[Session, int]:
    """For `/sadd:resume`. Also return the last journal entry from before it, so that only news is shown."""
    said, given = flags.split(typed, ("run", "budget", "answer", "note", "attach"))
    options = dict(given)
    session = Session.open(options.get("run"))
    shown = len(session.read().journal.entries)
    # `sadd run` has opened the run itself, and only wants it driven.
    if "attach" not in options:
        answer, note, budget = options.get("answer"), options.get("note", ""), options.get("budget")
        resume(session, said, answer=answer, note=note, budget=budget, adopting=adopting)
    return session, shown


def _credit_the_user(session: Session, state: State) -> None:
    run = state.run
    questions = [request for request in state.requests if isinstance(request, Ask)]
    attribution.from_outside(run, questions if run.ledger.stopped else state.requests, alive=False)
    moment = next(reversed(run.timeline.moments), None)
    session.journal.append("notice", "", templates.render("notices/resumed.md", run=run, moment=moment))
    if (run.folder / next_steps.NAME).exists():
        with suppress(SaddError):  # The user has reshaped the file, and the journal has the same record.
            next_steps.log(run.folder, "Resumed after an interruption.")
