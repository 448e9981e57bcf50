"""What both workflows do with a plan: take a written one, ask for the planner, and let the user change it."""

import os
from collections.abc import Callable
from typing import Any

from sadd import files
from sadd.engine.own_files import WRITTEN_PLAN
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.files import numbered, slug
from sadd.messages import _
from sadd.notes.written_plan import WrittenPlan, without_markers
from sadd.replies.shapes import InvalidReplyError
from sadd.replies.steps import ProjectChecks
from sadd.roles import AGENTS, Role
from sadd.text import code, one_line
from sadd.workflows.common.asking import ask, consult, words_for

SAVED = "plan.md"
CHECK_FINDER = Role(AGENTS["step-planner"], "steps/find-checks", ProjectChecks)
_LONGEST_SHARED = 4000


def checks_for(run: Run, plan: WrittenPlan) -> Flow[list[str]]:
    """Only where neither the user nor the plan names them is an agent sent to find them."""
    if plan.checks is not None or run.settings.checks is not None:
        return plan.checks or []
    return (yield from find_checks(run, plan))


def find_checks(run: Run, plan: WrittenPlan | None = None) -> Flow[list[str]]:
    found = yield from consult(run, CHECK_FINDER, "plan/step-planner", _("Find the checks"), model="sonnet", plan=plan)
    return found.value.checks


def shared_text(run: Run, plan: WrittenPlan) -> str:
    """What every agent gets of a written plan, beside its own step."""
    if len(plan.shared) <= _LONGEST_SHARED:
        return plan.shared
    return f"{plan.shared[:_LONGEST_SHARED]}…\n\nThe rest is in {code(run.relative(WRITTEN_PLAN))}."


def answer_planner(run: Run, question: str) -> Flow[str]:
    answer = yield from ask(run, "plan", "planner-question", question=question)
    return answer.text or "The user leaves this to your judgement. Take the most conventional reading, and say which."


def wish(run: Run, scope: str, gate: str, **values: Any) -> Flow[str]:
    """What the user wants changed. Empty if they agree."""
    while True:
        answer = yield from ask(run, scope, gate, **values)
        if answer.choice == "go":
            return ""
        if answer.choice == "whole":
            return answer.text or "Leave out nothing that the task asks for."
        if wanted := (yield from words_for(run, scope, answer)):
            return wanted


def review(run: Run, text: str, read: Callable[[str], object], **values: Any) -> Flow[tuple[str, str]]:
    """Show the plan, whose `text` is saved for the user to edit. Return their wish, and the text if they edited it."""

    def edited() -> tuple[str, str]:
        try:
            now = without_markers(files.read_text(run.folder / SAVED, missing=text))
            if now == without_markers(text):
                return "", ""
            read(now)
        except (SaddError, InvalidReplyError) as error:
            return " ".join(map(str, error.args)), ""
        return "", now

    path = yield from run.save(SAVED, lambda: text)
    problem = ""
    while True:
        wanted = yield from wish(run, "plan", "confirm", path=path, problem=problem, **values)
        problem, now = yield from run.fact("read the saved plan", edited, tuple[str, str])
        if not problem:
            return wanted, now


def dated_name(run: Run, folder: str) -> Flow[str]:
    """A name that no other run has used in `folder`."""
    names = (f"{name}.md" for name in numbered(f"{run.day}-{slug(run.task)}"))
    return run.fact(
        f"name in {folder}", lambda: next(it for it in names if not os.path.lexists(run.root / folder / it))
    )


def keep_for_later(run: Run, text: str) -> Flow[str]:
    """The user's notes go under the title, where every agent of a later run gets them."""
    folder, (title, *rest) = run.settings.plans_dir, text.split("\n")
    noted = [
        _("A note from the user, which outranks the steps: {note}").format(note=one_line(it)) for it in run.ledger.notes
    ]
    text = "\n".join([title, *(f"\n{note}" for note in noted), *rest])
    name = (yield from dated_name(run, folder)) if folder else SAVED
    return (yield from run.publish(folder, name, lambda: text))
