"""Giving a run a note: words from the user that count as part of the task from then on."""

import re

from sadd import templates
from sadd.engine.records import Control
from sadd.engine.requests import Ask
from sadd.errors import SaddError
from sadd.runs.session import Session
from sadd.text import size

# Every later brief holds every note.
LARGEST_NOTE = 20_000


def tell(session: Session, text: str, *, is_relayed: bool = False) -> str:
    """Record the note, and return the words that confirm it. It answers no question, and resumes nothing."""
    with session.journal.transaction():
        run, text = session.read(), text.strip()
        check_note(session, text)
        session.journal.append("control", "", Control("relayed note" if is_relayed else "note", text))
        is_asking = any(isinstance(request, Ask) for request in session.under_way())
        values = {"is_relayed": is_relayed, "is_asking": is_asking, "is_driven": session.is_driven}
        return templates.render("notices/noted.md", run=run, note=text, **values)


def addressed(typed: str) -> tuple[str | None, str]:
    """The run that a leading `--run ID` names, and the note. Any other flag is part of the note."""
    named = re.match(r"\s*--run[=\s]+(\S+)", typed)
    return (named[1], typed[named.end() :]) if named else (None, typed)


def tell_as_typed(typed: str, *, is_relayed: bool) -> str:
    run, text = addressed(typed)
    return tell(Session.open(run), text, is_relayed=is_relayed)


def check_note(session: Session, text: str) -> None:
    problems = {"empty": not text, "long": len(text.encode()) > LARGEST_NOTE, "ended": session.ledger.end}
    if problem := next((name for name, found in problems.items() if found), None):
        said = templates.render("notices/not-noted.md", problem=problem, name=session.id, limit=size(LARGEST_NOTE))
        raise SaddError(said.strip())
