"""Copies of the user's rules and configuration, taken before /retro changes them."""

import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from sadd import files, host
from sadd.errors import SaddError
from sadd.files import numbered
from sadd.messages import _

METADATA = "metadata.yaml"


class Metadata(Struct):
    reasons: list[str]
    baseline_counts: dict[str, int]
    # Each original path, and its copy under `files/`. Empty where there was no file.
    files: dict[str, str]
    undo: str
    undoable: bool = True
    format: int = 1


def _home() -> Path:
    return host.config_folder() / "memory" / "meta_retro_backups"


def save(paths: Sequence[Path], reasons: list[str], counts: dict[str, int], *, undoable: bool = True) -> Path:
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    folder = next(it for it in (_home() / name for name in numbered(stamp)) if not it.exists())
    copies = {str(path): f"{number}-{path.name}" if path.exists() else "" for number, path in enumerate(paths, 1)}
    (folder / "files").mkdir(parents=True)
    for original, copy in copies.items():
        if copy:
            files.write(folder / "files" / copy, Path(original).read_bytes())
    undo = _("Copy each file back from files/, and delete those that have no copy.")
    files.write(folder / METADATA, msgspec.yaml.encode(Metadata(reasons, counts, copies, undo, undoable)))
    return folder


def _read(folder: Path) -> Metadata | None:
    try:
        return msgspec.yaml.decode((folder / METADATA).read_bytes(), type=Metadata)
    except (OSError, msgspec.DecodeError):
        return None  # Another tool's backup, which sadd cannot roll back.


def newest(most: int) -> list[Path]:
    return [folder for folder in sorted(_home().glob("*")) if (data := _read(folder)) and data.undoable][-most:]


def roll_back(folder: Path) -> list[str]:
    data = _read(folder)
    if data is None:
        raise SaddError(_("{path} cannot be read, so nothing was rolled back.").format(path=folder / METADATA))
    saved = save(
        [Path(original) for original in data.files],
        [_("Rolling back {name}").format(name=folder.name)],
        data.baseline_counts,
    )
    for original, copy in data.files.items():
        if copy:
            files.write(Path(original).resolve(), (folder / "files" / copy).read_bytes())
        else:
            Path(original).unlink(missing_ok=True)
    return [_("Rolled back {name}. What it replaced is in {saved}.").format(name=folder.name, saved=saved)]
