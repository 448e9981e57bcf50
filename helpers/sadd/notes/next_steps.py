"""`next-steps.md`: the steps of one run that are still to come, and a log of what interrupted them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from sadd import templates
from sadd.notes import checklist
from sadd.notes.checklist import Checklist
from sadd.text import one_line

NAME = "next-steps.md"
STEPS = {
    "5.7": "Risk flags",
    "5.8": "Feedback-conflict gate",
    "6": "Implement",
    "6-3": "Completion check",
    "6.5": "Unresolved items",
    "7": "Review",
    "7.5": "Refactor gate",
    "8": "Test",
    "9": "Walkthrough",
    "10": "Memory log",
    "11": "Retrospect",
    "11.5": "Handoff clean-up",
    "12": "Final summary",
    "13": "Show the walkthrough",
}
_BOXES = ("Remaining steps", "残ステップ", "残りステップ")
_LOG = ("Interruption log", "中断ログ", "中断・再開ログ")
_UPDATED = r"(?i)(\s*(?:Last updated|最終更新)\s*[:：][ \t]*)\d[\dT:+Z.-]*"


def create(folder: Path, carried: Sequence[str] = ()) -> None:
    text = templates.render("notes/next-steps.md", run=folder.name, updated=_now(), steps=STEPS, carried=carried)
    checklist.create(folder / NAME, text)


def read(folder: Path) -> Checklist:
    return Checklist(folder / NAME, _BOXES)


@contextmanager
def _updating(folder: Path) -> Iterator[Checklist]:
    with checklist.editing(folder / NAME, _BOXES) as steps:
        yield steps
        steps.restamp(_UPDATED, _now())


def tick(folder: Path, items: Sequence[str], skipped: str = "") -> Checklist:
    with _updating(folder) as steps:
        for box in [steps.find(item) for item in dict.fromkeys(items)]:
            steps.tick(box, _now(), skipped and f"skipped: {skipped}")
    return steps


def add(folder: Path, items: Sequence[str]) -> Checklist:
    with _updating(folder) as steps:
        steps.add(items)
    return steps


def log(folder: Path, event: str) -> Checklist:
    with _updating(folder) as steps:
        steps.append(_LOG, [f"- {_now()} {one_line(event)}"])
    return steps


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
