"""`handoff.md`: what is left to do in a project, kept from one run to the next."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sadd import files, templates
from sadd.files import lock, numbered
from sadd.notes import checklist
from sadd.notes.checklist import Checklist
from sadd.text import line, one_line

HEADINGS = {
    "background": ("Background and decisions", "背景・決定事項"),
    "todo": ("Remaining TODO", "残 TODO"),
    "issues": ("Known issues", "既知の問題 / 要確認"),
    "artifacts": ("Related artifacts", "関連 artifact"),
}
LONGEST_TASK = 500
_UPDATED = (
    r"(?i)(\s*>?\s*(?:Last updated|最終更新)\s*[:：]\s*?[ \t]*)(?:\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?: \(run: [^)]*\))?)"
)


def create(
    path: Path,
    task: str,
    steps: Sequence[str],
    *,
    run: str,
    decisions: Sequence[str] = (),
    plan: str = "",
    japanese: bool = False,
) -> None:
    text = templates.render(
        "notes/handoff.md",
        japanese=japanese,
        heading={key: names[japanese] for key, names in HEADINGS.items()},
        updated=_stamp(run),
        task=line(task, LONGEST_TASK),
        steps=steps,
        decisions=decisions,
        plan=plan,
    )
    checklist.create(path, text)


def read(path: Path) -> Checklist:
    return Checklist(path, HEADINGS["todo"])


def last_run(path: Path) -> str:
    match = re.search(r"\(run: ([^)\r\n]+)\)", files.read_text(path, missing=""))
    return match[1] if match else ""


def task_in(text: str) -> str:
    match = re.search(r"(?im)^>?[^\S\n]*(?:Task|タスク)[^\S\n]*[:：](.*)", text)
    return one_line(match[1]) if match else ""


def has_japanese_headings(handoff: Checklist) -> bool:
    return bool(handoff.sections(HEADINGS["todo"][1:]))


@contextmanager
def _updating(path: Path, run: str) -> Iterator[Checklist]:
    with checklist.editing(path, HEADINGS["todo"]) as handoff:
        yield handoff
        handoff.restamp(_UPDATED, _stamp(run or last_run(path)))


def tick(path: Path, items: Sequence[str], run: str = "", reason: str = "") -> Checklist:
    with _updating(path, run) as handoff:
        for box in [handoff.find(item) for item in dict.fromkeys(items)]:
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
            english, japanese = HEADINGS[section]
            names = (japanese, english) if has_japanese_headings(handoff) else (english, japanese)
            handoff.append(names, [f"- {one_line(item)}" for item in items])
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
    return time.strftime("%Y-%m-%d %H:%M") + (f" (run: {run})" if run else "")
