"""Proposals that wait in the project's memory folder until the user decides."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from sadd.errors import SaddError
from sadd.workflows.retro.edits import Edit
from sadd.workspace import files

PENDING = "pir_pending_proposals.json"


class Pending(Struct):
    edits: list[Edit]
    format: int = 1


def load(memory: Path) -> list[Edit]:
    path = memory / PENDING
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pending).edits if path.exists() else []
    except msgspec.DecodeError as error:
        raise SaddError(f"{path} is damaged: {error}. Mend or delete it, then resume.") from None


def save(memory: Path, edits: Sequence[Edit]) -> None:
    unique = {(edit.path, edit.proposal.text): edit for edit in edits}
    if unique:
        files.write(memory / PENDING, msgspec.json.encode(Pending(list(unique.values()))))
    else:
        (memory / PENDING).unlink(missing_ok=True)
