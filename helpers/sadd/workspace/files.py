"""Reading and writing single files."""

import os
import stat
from functools import cache
from pathlib import Path

from filelock import FileLock

from sadd.errors import SaddError


def is_behind_link(path: Path) -> bool:
    return any(map(os.path.islink, path.parents))


def decode(data: bytes, source: object) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SaddError(f"{source} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def read_text(path: Path, missing: str | None = None) -> str:
    if missing is not None and not path.exists():
        return missing
    return decode(path.read_bytes(), path)


@cache
def umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


def usual_mode(mask: int, *, executable: bool) -> int:
    return (0o777 if executable else 0o666) & ~mask


def write(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """Replace `path` in one step, keeping its permissions. A symlink at `path` is replaced, never followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and path.is_file():
        mode = stat.S_IMODE(path.stat().st_mode)
    draft = path.with_name(f".sadd-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(mode)
            file.write(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append_once(path: Path, text: str, run: str = "") -> None:
    """Add to a log, signed by `run`. A crash can repeat a write, so text that ends the file is not added again."""
    text += f"<!-- run: {run} -->\n" if run else ""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.seek(0)
        before = file.read()
        if not before.endswith(text.encode()):
            file.write((b"\n" if before[-1:] not in (b"", b"\n") else b"") + text.encode())


def lock(path: Path) -> FileLock:
    return FileLock(path.with_name(f".{path.name}.lock"))
