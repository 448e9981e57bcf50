"""The ignored files that a snapshot holds: small ones such as `.env`, and none that a tool rebuilds."""

import os
import stat
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from sadd.git import is_repository

LARGEST_KEPT = 1_000_000
_MOST_KEPT = 2000
_MOST_IN_A_FOLDER = 300
# Running the tests leaves these behind, even in a project that does not ignore them.
CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage", ".DS_Store"}
)
DEPENDENCIES = frozenset({"node_modules", ".venv", "venv", "vendor"})
_OTHER_FOLDERS = """
    .ai-pir-runs .git .idea .cache .tox .nox .eggs .pixi .direnv .gradle .terraform .yarn .pnpm-store .dart_tool .next
    .nuxt .svelte-kit .turbo .parcel-cache .nyc_output .ipynb_checkpoints site-packages bower_components Pods deps
    build _build dist out target obj coverage htmlcov
"""
_REBUILT = frozenset(name.encode() for name in (*CACHES, *DEPENDENCIES, *_OTHER_FOLDERS.split()))
_REBUILT_ENDINGS = (
    *(b".pyc", b".pyo", b".o", b".a", b".so", b".obj", b".class", b".egg-info", b".tsbuildinfo", b".eslintcache"),
    *(b".log", b".pid", b".swp", b".swo", b"~"),
)


def is_rebuilt(name: bytes) -> bool:
    """Whether the last part of the path names a dependency, a build's output, a cache or a log."""
    last = name.rstrip(b"/").rpartition(b"/")[2]
    return last in _REBUILT or last.endswith(_REBUILT_ENDINGS)


@dataclass
class Ignored:
    """What was found in the ignored places. No name ends in a slash."""

    files: list[bytes] = field(default_factory=list)
    # The files and folders that are held whole, but for any that are `passed_over` inside them.
    kept: list[bytes] = field(default_factory=list)
    passed_over: list[bytes] = field(default_factory=list)
    repositories: list[bytes] = field(default_factory=list)
    # Those that are too large to hold, with their times, so that a change to one can still be named.
    too_large: dict[bytes, str] = field(default_factory=dict)
    # The latest time at which an entry that was seen, or a folder's list of them, changed.
    latest: int = 0


def look_into(root: Path, places: list[bytes]) -> Ignored:
    found, top = Ignored(), os.fsencode(root) + b"/"
    wanted = sorted((name.rstrip(b"/") for name in places if not is_rebuilt(name)), key=lambda name: name.count(b"/"))
    for place in wanted[:_MOST_KEPT]:
        inside, is_whole = _walk(top, place)
        found.repositories += inside.repositories
        if is_whole and len(found.files) + len(inside.files) <= _MOST_KEPT:
            found.files += inside.files
            found.passed_over += inside.passed_over
            found.too_large |= inside.too_large
            found.kept += [place] * (place not in (*inside.passed_over, *inside.repositories))
        else:
            found.too_large[place] = str(inside.latest)
    return found


def _walk(top: bytes, place: bytes) -> tuple[Ignored, bool]:
    """Nearest first, so that a child repository is found even in a folder that is too large."""
    found, waiting, seen = Ignored(), deque([place]), 1
    while waiting:
        name = waiting.popleft()
        try:
            info = os.lstat(top + name)
            found.latest = max(found.latest, 0 if is_rebuilt(name) else info.st_mtime_ns)
            if is_rebuilt(name) or (stat.S_ISDIR(info.st_mode) and os.path.exists(top + name + b"/pyvenv.cfg")):
                found.passed_over.append(name)
            elif not stat.S_ISDIR(info.st_mode) and info.st_size > LARGEST_KEPT:
                found.passed_over.append(name)
                found.too_large[name] = f"{info.st_size} {info.st_mtime_ns}"
            elif not stat.S_ISDIR(info.st_mode):
                found.files.append(name)
            elif is_repository(Path(os.fsdecode(top + name))):
                found.repositories.append(name)
            elif seen <= _MOST_IN_A_FOLDER:
                inside = sorted(os.listdir(top + name))
                seen += len(inside)
                waiting.extend(name + b"/" + child for child in inside[:_MOST_IN_A_FOLDER])
        except OSError:  # It has just gone, or may not be entered.
            found.passed_over.append(name)
    return found, seen <= _MOST_IN_A_FOLDER
