"""Files: reading and writing them whole, and their names as text and as bytes."""

import os
import re
import stat
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path

from filelock import FileLock

from sadd.errors import SaddError
from sadd.messages import _


def is_behind_link(path: Path) -> bool:
    return any(map(os.path.islink, path.parents))


def decode(data: bytes, source: object) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SaddError(
            _("{source} is not UTF-8 text (byte {byte}). Save it as UTF-8.").format(source=source, byte=error.start)
        ) from None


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


def copy_if_changed(source: Path, target: Path) -> None:
    content = source.read_bytes()
    if not target.exists() or target.read_bytes() != content:
        write(target, content)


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


# JSON cannot hold the surrogates that stand for a name's non-UTF-8 bytes, so they travel as private-use characters.
_PORTABLE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_NATIVE = {portable: native for native, portable in _PORTABLE.items()}


def name_of(raw: bytes) -> str:
    return raw.decode() if raw.isascii() else raw.decode(errors="surrogateescape").translate(_PORTABLE)


def bytes_of(name: str) -> bytes:
    return name.translate(_NATIVE).encode(errors="surrogateescape")


def on_disk(root: Path, name: str) -> Path:
    return root / name.translate(_NATIVE)


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def within(path: str, places: set[str] | frozenset[str]) -> bool:
    return not places.isdisjoint(lineage(path))


def is_source(path: str) -> bool:
    """Whether the name is that of code or of its settings, and not of data or prose."""
    code = r"py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kt|swift|cs|c|cc|cpp|h|sh|sql|toml|ya?ml|ini|cfg"
    return bool(re.search(rf"(?:^|/)\.env[^/]*$|^[^.].*\.(?:{code})$", path))


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40].rstrip("-") or "task"


def numbered(name: str) -> Iterator[str]:
    """`name`, `name-2`, `name-3` and so on, for finding one that is free."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))
