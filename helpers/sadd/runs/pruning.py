"""Deleting old runs."""

import shutil
from pathlib import Path

from sadd.engine import shelf
from sadd.runs.session import Session
from sadd.workspace import project
from sadd.workspace.snapshots import Store


def expired(root: Path, keep: int) -> list[Path]:
    """All but the latest `keep`. The current run stays until it has ended."""
    ids, current = shelf.run_ids(root), shelf.current_id(root)
    old = [root / project.RUNS / run for run in ids[: max(0, len(ids) - keep)]]
    return [folder for folder in old if folder.name != current or Session(folder).read().ledger.end]


def delete(root: Path, folders: list[Path]) -> None:
    """A finished handoff may hold the user's notes, so it is moved out first."""
    for folder in folders:
        for notes in folder.glob("handoff*.md"):
            notes.rename(folder.with_name(f"{folder.name}-{notes.name}"))
        shutil.rmtree(folder)
    Store(root).tidy()
