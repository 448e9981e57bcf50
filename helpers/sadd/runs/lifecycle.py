"""Starting and stopping a run."""

import time
from collections.abc import Sequence
from pathlib import Path

from sadd import config, flags, plugin, workflows
from sadd.engine import shelf
from sadd.engine.records import Start
from sadd.errors import SaddError
from sadd.rules.language import resume_intent
from sadd.runs.exclusion import ABANDONED, one_at_a_time, refuse_if_busy
from sadd.runs.resuming import resume, run_of_handoff
from sadd.runs.session import Session
from sadd.runs.state import State
from sadd.text import line
from sadd.workspace import files, project

LONGEST_CONVERSATION = 16_000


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
        if cut_short := run_of_handoff(root):
            resume(cut_short, budget=next((value for flag, value in given if flag == "budget"), None))
            return cut_short
        if not project.handoff_path(root).exists():
            raise SaddError(f"There is no handoff to resume in {root}. Give a task, or /sadd:resume a stopped run.")

    with one_at_a_time(root):
        refuse_if_busy(root)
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


def stop(session: Session) -> State | None:
    """None if the journal is damaged. The run is then set aside as it is, so that another can start."""
    try:
        session.peek()
    except SaddError:
        files.write(session.folder / ABANDONED, "")
        return None
    return session.stop()
