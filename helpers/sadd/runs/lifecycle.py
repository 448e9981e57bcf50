"""Starting, stopping and resuming a run. A working tree takes one active run at a time."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from sadd import config, files, flags, messages, migrations, plugin, project, templates, workflows
from sadd.engine import run_index, worktree
from sadd.engine.gates import Gate
from sadd.engine.own_files import WRITTEN_PLAN, OwnFiles, RunFolder
from sadd.engine.records import Answer, Control, Start
from sadd.engine.requests import Ask
from sadd.errors import SaddError
from sadd.files import numbered
from sadd.messages import _
from sadd.migrations.revisions import restart_phase
from sadd.notes import written_plan
from sadd.replies.shapes import MOST_STEPS
from sadd.rules.language import language_of
from sadd.runs import attachments, steering
from sadd.runs.session import Session, State, UnusedResultsError, speak_as_latest
from sadd.snapshots.store import Store
from sadd.text import code, line

LONGEST_CONVERSATION = 16_000
# Left in the private folder of a run whose journal can no longer take a stop.
_ABANDONED = "abandoned"


@dataclass(frozen=True)
class Conversation:
    """The one in which the user typed the command."""

    id: str = ""
    text: str = ""
    is_in_plan_mode: bool = False

    @classmethod
    def of(cls, id: str, said: Sequence[tuple[str, str]], *, is_in_plan_mode: bool = False) -> "Conversation":
        """From pairs of speaker and text. The host records slash commands and its own reminders as messages too."""
        own = ("<command-", "<local-command", "<system-reminder")
        talk = (f"{speaker}: {text}" for speaker, text in said if text.strip() and not text.lstrip().startswith(own))
        return cls(id, "\n\n".join(talk), is_in_plan_mode)


def start(
    name: str,
    typed: str,
    *,
    conversation: Conversation = Conversation(),
    given: Sequence[tuple[str, str]] = (),
    cwd: Path | None = None,
) -> Session:
    """`typed` is all that followed the slash command. Nothing is written unless it is valid."""
    cwd = (cwd or Path.cwd()).resolve()
    root, workflow = migrations.open_project(cwd), workflows.load(name)
    # A run that cannot start is refused in the language that it would have had.
    messages.speak(language_of(typed))
    configured = config.load(root)
    messages.speak(language_of(typed, configured.language))
    task, typed_flags = flags.split(typed, workflow.flags)
    given = [*typed_flags, *given]
    settings, usage = flags.apply(configured, given), {"name": name, "usage": workflow.usage}
    if settings.quick:
        # It is the same run whichever command was typed, and so it has nothing to do with /pir2's handoff.
        name, workflow = "do-in-steps", workflows.load("do-in-steps")
    settings = workflow.settle(root, settings, [flag for flag, _value in given])
    if settings.squash and not settings.commit:
        raise SaddError(_("--squash goes with --commit. If it is part of the task, put it in backticks."))
    if conversation.is_in_plan_mode and settings.quick:
        raise SaddError(_("A quick run edits at once, and has no plan to show. Leave plan mode, or drop --quick."))
    if conversation.is_in_plan_mode and "plan-only" in workflow.flags:
        # Plan mode changes nothing in the project.
        settings = replace(settings, plan_only=True, plans_dir="")
    plan = attachments.read_plan(settings.plan, root, cwd) if settings.plan else ""
    title = _title_of(plan, settings.plan) if settings.plan else ""
    if workflow.takes == "task" and not task and not title:
        raise SaddError(_("There is no task. Usage: /{name} {usage}").format(**usage))
    if workflow.takes == "path" and not (cwd / Path(task).expanduser()).is_dir():
        raise SaddError(_("'{task}' is not a folder. Usage: /{name} {usage}").format(task=line(task, 80), **usage))

    if not plan and (earlier := workflow.continues(root, task)):
        session = Session(root, earlier)
        session.speak()
        resume(session, budget=next((value for flag, value in given if flag == "budget"), None))
        return session
    attached = attachments.gather(task, root, cwd, conversation.id, has_plan=bool(plan))
    task, resume_words = task or title, ""
    language = language_of(task, settings.language)
    if not plan and (unfinished := workflow.takes_over(root, task)):
        task, resume_words = unfinished.text or task, task
        language = language if settings.language or language == "ja" else unfinished.language
    messages.speak(language)
    begun = Start(
        workflow=name,
        task=task,
        settings=settings,
        cwd=str(cwd.relative_to(root)),
        day=time.strftime("%Y-%m-%d"),
        conversation=conversation.text[-LONGEST_CONVERSATION:],
        plugin=plugin.version(),
        revision=workflow.revision,
        attachments=attached.found,
        written_plan=plan,
        language=language,
        resume_words=resume_words,
    )
    session = open_run(root, begun, attached.copies | ({WRITTEN_PLAN: plan.encode()} if plan else {}))
    values = {"flags": flags.echo(given), "missing": attached.missing, "conversation": conversation}
    if notice := templates.render("notices/started.md", run=session.read(), **values).strip():
        with session.journal.transaction():
            session.journal.append("notice", "", notice)
    return session


def open_run(root: Path, begun: Start, copies: Mapping[str, bytes] = {}) -> Session:
    """`copies` go in the run's folder."""
    with project.lock(root):
        taken = {*run_index.run_ids(root), *worktree.of_project(root)}
        if begun.settings.worktree and not begun.settings.plan_only:
            run_id = next(name for name in numbered(project.run_name(begun.task)) if name not in taken)
            root = worktree.make(root, run_id)
            (root / begun.cwd).mkdir(parents=True, exist_ok=True)
            project.make_private_folder(root)
        else:
            _refuse_if_busy(root)
            OwnFiles(root).put_back()
            project.remove_raw_output(root)
            name = f"apply {begun.task}" if begun.applies else begun.task or begun.workflow
            run_id = project.new_run_folder(root, name, taken).name
        Store(root).warm_up()
        session = Session(root, run_id)
        for name, content in copies.items():
            RunFolder(root, session.private).write(name, content)
        with session.journal.transaction():
            session.journal.append("start", "start", begun)
        run_index.make_current(root, session.id)
    session.speak()
    return session


def _title_of(plan: str, name: str) -> str:
    try:
        written = written_plan.read(plan)
    except SaddError as error:
        raise SaddError(_("The plan {name} cannot be run. {error}").format(name=code(name), error=error)) from None
    if len(written.steps) > MOST_STEPS:
        raise SaddError(
            _("The plan {name} has {count} open steps, and the limit is {most}.").format(
                name=code(name), count=len(written.steps), most=MOST_STEPS
            )
        )
    return written.title


def _refuse_if_busy(root: Path, but: str = "") -> None:
    current = run_index.current_id(root)
    if current is None or current == but:
        return
    session = Session(root, current)
    # An empty journal was killed before its first entry was written.
    if (session.private / _ABANDONED).exists() or not session.journal.path.stat().st_size:
        return
    if session.read().ledger.active:
        requests = session.under_way()
        is_waiting = bool(requests) and all(isinstance(request, Ask) for request in requests)
        if is_waiting:
            status = _("Run {run} is waiting, and a working tree takes one run at a time.")
        else:
            status = _("Run {run} is running, and a working tree takes one run at a time.")
        if session.is_driven and not is_waiting:
            how = _("Wait for it, or end it with /sadd:stop (`sadd resume` and `sadd stop` in a terminal).")
        else:
            how = _(
                "Continue it with /sadd:resume, or end it with /sadd:stop "
                "(`sadd resume` and `sadd stop` in a terminal)."
            )
        beside = _("With `--worktree`, a new run goes on beside it.")
        raise SaddError(f"{status.format(run=current)} {how} {beside}")


def offer_specialists(session: Session, agents: Sequence[str]) -> None:
    """Tell the planner which other agents the host has. The first list that a run is given stands."""
    with session.journal.transaction():
        others = [agent for agent in agents if not agent.startswith("sadd:")]
        if others and not session.journal.of_kind("agents"):
            session.journal.append("agents", "", others)


def stop(session: Session) -> State | None:
    """None if the journal cannot be read in full. The run is then set aside, so that another can start."""
    try:
        session.stop()
        return session.peek()
    except SaddError:
        files.write(session.private / _ABANDONED, "")
        OwnFiles(session.root).put_back()
        project.remove_raw_output(session.root)
        return None


def resume(
    session: Session,
    said: str = "",
    *,
    answer: str | None = None,
    note: str = "",
    budget: str | None = None,
    model: str | None = None,
    adopting: bool = False,
) -> State:
    """`said` answers the open question if there is one, and is otherwise a note for every role from now on.

    `adopting` says that the run's agents never stopped, so what has changed is theirs.
    """
    with project.lock(session.root), session.journal.transaction():
        try:
            state = session.peek()
        except UnusedResultsError:
            restart_phase(session.read(), session.workflow)
            state = session.peek()
        run = state.run
        if run.ledger.undone:
            raise SaddError(
                _("Run {run} was undone. `sadd undo --redo` brings its work back, or start a new run.").format(
                    run=run.id
                )
            )
        if note:
            steering.check_note(session, note)
        if run.ledger.end:
            return state
        _refuse_if_busy(session.root, but=run.id)
        chosen = flags.apply(run.settings, [("model", model)]).model if model else None
        gate = next((Gate(run, ask) for ask in state.requests if isinstance(ask, Ask)), None)
        if answer is not None and gate is None:
            raise SaddError(
                _("Run {run} has no open question. To tell its agents something, use --note.").format(run=run.id)
            )
        decided, said = _decision(gate, answer, said) if gate else (None, said)
        if budget is not None:
            session.set_budget(config.parse_budget(budget))

        if not adopting and not (session.is_driven and state.active):
            _note_what_changed(session, state)
        note = "\n".join(filter(None, (said, note)))
        session.journal.append("control", "", Control("resume", note, model=chosen))
        if note:
            values = {"is_relayed": False, "is_asking": gate and not decided, "is_driven": session.is_driven}
            session.journal.append("notice", "", templates.render("notices/noted.md", run=run, note=note, **values))
        if gate and decided:
            session.decide(state, gate.ask, decided)
        run_index.make_current(session.root, run.id)
        (session.private / _ABANDONED).unlink(missing_ok=True)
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
    speak_as_latest(migrations.open_project())
    said, given = flags.split(typed, ("run", "budget", "answer", "note", "model", "attach"))
    options = dict(given)
    session = Session.open(options.get("run"))
    shown = len(session.read().journal.entries)
    # `sadd run` has opened the run itself, and only wants it driven.
    if "attach" not in options:
        answer, note, budget = options.get("answer"), options.get("note", ""), options.get("budget")
        resume(session, said, answer=answer, note=note, budget=budget, model=options.get("model"), adopting=adopting)
    return session, shown


def _note_what_changed(session: Session, state: State) -> None:
    run = state.run
    known = len(run.tree.moments)
    session.observe(crashed=True)
    moment = next(iter(run.tree.moments[known:]), None)
    session.journal.append("notice", "", templates.render("notices/resumed.md", run=run, moment=moment))
    run.view.write_again()
    state.workflow.on_resume(run)
