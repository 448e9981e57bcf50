"""`handoff.md`: what is left to do in a project, kept from one run to the next."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sadd import files, templates
from sadd.files import lock, numbered
from sadd.messages import N_, _, in_every_language
from sadd.notes import checklist
from sadd.notes.checklist import Checklist
from sadd.text import date_and_time, line, one_line

HEADINGS = {
    "background": N_("Background and decisions"),
    "todo": N_("Remaining TODO"),
    "issues": N_("Known issues"),
    "artifacts": N_("Related artifacts"),
}
_SECTIONS = dict.fromkeys((HEADINGS["todo"], *HEADINGS.values()), ())
LONGEST_TASK = 500
_UPDATED = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?: \(run: [^)]*\))?"


def create(
    path: Path,
    task: str,
    steps: Sequence[str],
    *,
    run: str,
    decisions: Sequence[str] = (),
    plan: str = "",
) -> None:
    text = templates.render(
        "notes/handoff.md",
        heading={key: _(name) for key, name in HEADINGS.items()},
        updated=_stamp(run),
        task=line(task, LONGEST_TASK),
        steps=steps,
        decisions=decisions,
        plan=plan,
    )
    checklist.create(path, text)


def read(path: Path) -> Checklist:
    return Checklist(path, _SECTIONS)


def last_run(path: Path) -> str:
    match = re.search(r"\(run: ([^)\r\n]+)\)", files.read_text(path, missing=""))
    return match[1] if match else ""


def task_in(text: str) -> str:
    for label in in_every_language("Task"):
        if match := re.search(rf"(?im)^>?[^\S\n]*{re.escape(label)}[^\S\n]*[:：](.*)", text):
            return one_line(match[1])
    return ""


@contextmanager
def _updating(path: Path, run: str) -> Iterator[Checklist]:
    with checklist.editing(path, _SECTIONS) as handoff:
        yield handoff
        handoff.restamp(_UPDATED, _stamp(run or last_run(path)))


def tick(path: Path, items: Sequence[str], run: str = "", reason: str = "") -> Checklist:
    with _updating(path, run) as handoff:
        for box in handoff.find_all(items):
            handoff.tick(box, time.strftime("%Y-%m-%d"), reason)
    return handoff


def set_boxes(path: Path, texts: Sequence[str], *, done: bool) -> None:
    """Tick or reopen every box that reads exactly one of `texts`."""
    with _updating(path, "") as handoff:
        for box in handoff.boxes:
            if box.text in texts and done:
                handoff.tick(box, time.strftime("%Y-%m-%d"))
            elif box.text in texts:
                handoff.reopen(box)


def add(path: Path, items: Sequence[str], run: str = "", section: str = "todo") -> Checklist:
    with _updating(path, run) as handoff:
        if section == "todo":
            handoff.add(items)
        else:
            handoff.append(HEADINGS[section], [f"- {one_line(item)}" for item in items])
    return handoff


def finish(path: Path, run_folder: Path, failures: Sequence[str] = ()) -> Path | None:
    """If nothing is left, move the file into the run's folder (it may hold notes) and return where it went."""
    add(path, failures, run_folder.name)
    with lock(path):
        if read(path).open:
            return None
        run_folder.mkdir(parents=True, exist_ok=True)
        homes = (run_folder / f"{name}.md" for name in numbered("handoff"))
        return path.rename(next(home for home in homes if not home.exists()))


def _stamp(run: str) -> str:
    return date_and_time(time.time()) + (f" (run: {run})" if run else "")
