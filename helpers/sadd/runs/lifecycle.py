"""Starting, stopping and resuming: one active run for each working tree."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from sadd import config, flags, plugin, templates, workflows
from sadd.engine import shelf
from sadd.engine.gates import Gate
from sadd.engine.records import Control, Start
from sadd.engine.requests import Ask
from sadd.errors import SaddError
from sadd.rules.language import resume_intent
from sadd.runs import attribution
from sadd.runs.session import Session, State
from sadd.text import line
from sadd.workspace import files, handoff, next_steps, project

LONGEST_CONVERSATION = 16_000
# Left in the folder of a run whose journal can no longer take a stop.
_ABANDONED = "abandoned"


def start(
    name: str, typed: str, *, conversation: str = "", given: Sequence[tuple[str, str]] = (), cwd: Path | None = None
) -> Session:
    """`typed` is all that followed the slash command. Nothing is written unless it is valid."""
    cwd = (cwd or Path.cwd()).resolve()
    root, workflow = project.find_root(cwd), workflows.load(name)
    task, typed_flags = flags.split(typed, workflow.flags)
    given = [*typed_flags, *given]
    if workflow.takes == "task" and not task:
        raise SaddError(f"There is no task. Usage: /{name} {workflow.usage}")
    if workflow.takes == "path" and not (cwd / Path(task).expanduser()).is_dir():
        raise SaddError(f"'{line(task, 80)}' is not a folder. Usage: /{name} {workflow.usage}")
    settings = flags.apply(config.load(root, cwd), given)

    if name == "pir2" and resume_intent(task) == "plain":
        if cut_short := _run_of_handoff(root):
            resume(cut_short, budget=next((value for flag, value in given if flag == "budget"), None))
            return cut_short
        if not project.handoff_path(root).exists():
            raise SaddError(f"There is no handoff to resume in {root}. Give a task, or /sadd:resume a stopped run.")

    with _one_at_a_time(root):
        _refuse_if_busy(root)
        session = Session(project.new_run_folder(root, task or name))
        begun = Start(
            workflow=name,
            task=task,
            settings=settings,
            cwd=str(cwd.relative_to(root)),
            day=time.strftime("%Y-%m-%d"),
            conversation=conversation[-LONGEST_CONVERSATION:],
            plugin=plugin.version(),
        )
        with session.journal.transaction():
            session.journal.append("start", "start", begun)
        shelf.make_current(root, session.folder.name)
    return session


def offer_specialists(session: Session, agents: Sequence[str]) -> None:
    """Tell the planner which other agents the host has. The first list that a run is given stands."""
    with session.journal.transaction():
        others = [agent for agent in agents if not agent.startswith("sadd:")]
        if others and not session.journal.of_kind("agents"):
            session.journal.append("agents", "", others)


def _one_at_a_time(root: Path) -> FileLock:
    return FileLock(project.runs_folder(root) / "start.lock")


def _refuse_if_busy(root: Path, but: str = "") -> None:
    current = shelf.current_id(root)
    if current is None or current == but or (root / project.RUNS / current / _ABANDONED).exists():
        return
    session = Session(root / project.RUNS / current)
    if session.journal.path.stat().st_size == 0:
        return  # Killed before its first entry was written.
    state = session.peek()
    if state.active:
        where = " in another conversation" if session.is_driven else ""
        raise SaddError(
            f"Run {current} is {state.status}{where}, and a working tree takes one run at a time. "
            "Continue it with /sadd:resume, or end it with /sadd:stop "
            "(`sadd resume` and `sadd stop` in a terminal)."
        )


def _run_of_handoff(root: Path) -> Session | None:
    with suppress(SaddError):  # Without a readable journal, the handoff alone is resumed.
        session = Session(shelf.find(root, handoff.last_run(project.handoff_path(root))))
        ledger = session.peek().run.ledger
        if not ledger.end and not ledger.undone:
            return session
    return None


def stop(session: Session) -> State | None:
    """None if the journal is damaged. The run is then set aside as it is, so that another can start."""
    try:
        session.peek()
    except SaddError:
        files.write(session.folder / _ABANDONED, "")
        return None
    return session.stop()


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
    with _one_at_a_time(session.root), session.journal.transaction():
        state = session.peek()
        run = state.run
        if run.ledger.undone:
            raise SaddError(f"Run {run.id} was undone. `sadd undo --redo` brings its work back, or start a new run.")
        if run.ledger.end:
            return state
        _refuse_if_busy(session.root, but=run.id)
        gate = next((Gate(run, ask) for ask in state.requests if isinstance(ask, Ask)), None)
        if answer is not None and gate is None:
            raise SaddError(f"Run {run.id} has no open question. To tell its agents something, use --note.")
        decided = gate.read(answer) if gate and answer is not None else None
        if gate and said and not decided:
            try:
                decided, said = gate.read(said), ""
            except SaddError:
                if not gate.wording.resume:
                    raise
        if gate and not decided and gate.wording.resume:
            decided = gate.choose(gate.wording.resume)
        if budget is not None:
            session.set_budget(run, config.dollars(budget))

        if not adopting and not (session.is_driven and state.active):
            _credit_the_user(session, state)
        session.journal.append("control", "", Control("resume", "\n".join(filter(None, (said, note)))))
        if gate and decided:
            session.decide(state, gate.ask, decided)
        shelf.make_current(session.root, run.id)
        (session.folder / _ABANDONED).unlink(missing_ok=True)
        return session.advance()


def resume_as_typed(typed: str, *, adopting: bool = False) -> tuple[Session, int]:
    """For `/sadd:resume`. Also return the last journal entry from before it, so that only news is shown."""
    said, given = flags.split(typed, ("run", "budget", "answer", "note", "attach"))
    options = dict(given)
    session = Session.open(options.get("run"))
    shown = len(session.peek().run.journal.entries)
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
