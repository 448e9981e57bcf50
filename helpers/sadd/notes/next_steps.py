"""`next-steps.md`: the steps of one run that are still to come, and a log of what interrupted them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from sadd import templates
from sadd.messages import N_, in_language
from sadd.notes import checklist
from sadd.notes.checklist import Checklist
from sadd.text import one_line

NAME = "next-steps.md"
STEPS = {
    "5.7": N_("Risk flags"),
    "5.8": N_("Feedback-conflict gate"),
    "6": N_("Implement"),
    "6-3": N_("Completion check"),
    "6.5": N_("Unresolved items"),
    "7": N_("Review"),
    "7.5": N_("Refactor gate"),
    "8": N_("Test"),
    "9": N_("Walkthrough"),
    "10": N_("Memory log"),
    "11": N_("Retrospect"),
    "11.5": N_("Handoff clean-up"),
    "12": N_("Final summary"),
    "13": N_("Show the walkthrough"),
}
_LOG = "Interruption log"
_SECTIONS = {"Remaining steps": ["残りステップ"], _LOG: ["中断ログ"]}
_UPDATED = r"\d[\dT:+Z.-]*"


def create(folder: Path, carried: Sequence[str] = ()) -> None:
    text = templates.render("notes/next-steps.md", run=folder.name, updated=_now(), steps=STEPS, carried=carried)
    checklist.create(folder / NAME, text)


def read(folder: Path) -> Checklist:
    return Checklist(folder / NAME, _SECTIONS)


@contextmanager
def _updating(folder: Path) -> Iterator[Checklist]:
    with checklist.editing(folder / NAME, _SECTIONS) as steps:
        yield steps
        steps.restamp(_UPDATED, _now())


def tick(folder: Path, items: Sequence[str], skipped: str = "") -> Checklist:
    with _updating(folder) as steps:
        reason = skipped and in_language(steps.language, N_("skipped: {reason}")).format(reason=skipped)
        for box in steps.find_all(items):
            steps.tick(box, _now(), reason)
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
