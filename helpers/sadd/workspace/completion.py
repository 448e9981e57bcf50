"""The completion check: do the files that a report claims match the files that really changed?"""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sadd.patterns import pattern
from sadd.workspace import files, ignoring
from sadd.workspace.changes import Change
from sadd.workspace.git import is_repository
from sadd.workspace.listing import git_for, tracked
from sadd.workspace.objects import lineage, within
from sadd.workspace.project import RUNS
from sadd.workspace.snapshots import Snapshot, Store

Result = Literal["PASS", "UNDECLARED_CHANGE", "PHANTOM_CLAIM"]
_LOCATION = pattern(r"(?::L?\d+(?:[-–:,] ?L?\d+)*|#L\d+(?:-L?\d+)?|::[\w:.]+|:\w+\(\))$")
_BRACES = pattern(r"\{([^{}]*,[^{}]*)\}")


class Claim(Struct, frozen=True, omit_defaults=True):
    """A path as a report wrote it."""

    text: str
    deleted: bool = False
    # Unquoted words might be a path or might be prose. They count only if they name something.
    tentative: bool = False
    # The whole phrase, where an unquoted name may run on past a space.
    phrase: str = ""


class Completion(Struct):
    result: Result
    phantom: list[str]
    undeclared: list[str]
    unverifiable: list[str]
    declared: list[str]
    warnings: list[str]
    idle: bool


def check_claims(
    store: Store,
    baseline: Snapshot,
    changes: Sequence[Change],
    claims: Sequence[Claim],
    *,
    cwd: Path,
    no_op: bool = False,
    already_declared: Sequence[str] = (),
) -> Completion:
    changed = _Changed(changes)
    declared = changed.paths.intersection(already_declared)
    unmatched = []
    for claim in dict.fromkeys(claims):
        if hits := next(filter(None, map(changed.at, _readings(claim, store.root, cwd))), None):
            declared.update(hits)
            continue
        readings = list(_readings(claim, store.root, cwd))
        if any(path in already_declared for path in readings):
            continue  # An earlier attempt changed it, and this one put it back.
        if existing := [path for path in readings if os.path.lexists(store.root / path)]:
            unmatched.append((claim, existing[0]))
        elif not claim.tentative:
            unmatched.append((claim, next(_spellings(claim.text, store.root, cwd))))

    unseen = _unseen(store, baseline, [path for _, path in unmatched])
    phantom, unverifiable, warnings, worked = [], [], [], bool(changes)
    for claim, path in unmatched:
        newest = _newest_ns(store.root / path) if path in unseen else None
        if path not in unseen or (newest is None and not claim.deleted):
            phantom.append(path)
            continue
        unverifiable.append(path)
        if newest is None:
            worked |= within(path, set(baseline.ignored))
        elif newest >= baseline.taken_ns:
            worked = True
        else:
            warnings.append(f"{path} is ignored or outside the project, and is older than the baseline.")

    declared |= _renamed_from(store, changes, declared)
    undeclared = sorted(changed.paths - declared)
    idle = not worked and not no_op
    result: Result = "PHANTOM_CLAIM" if phantom or idle else "UNDECLARED_CHANGE" if undeclared else "PASS"
    return Completion(
        result, sorted(set(phantom)), undeclared, sorted(set(unverifiable)), sorted(declared), warnings, idle
    )


class _Changed:
    def __init__(self, changes: Sequence[Change]) -> None:
        self.paths = {change.path for change in changes}
        self._under: dict[str, list[str]] = {}
        for path in self.paths:
            for place in lineage(unicodedata.normalize("NFC", path)):
                self._under.setdefault(place, []).append(path)

    def at(self, place: str) -> list[str]:
        """The changed paths that a file, folder or pattern covers."""
        found = self._under.get(unicodedata.normalize("NFC", place), [])
        return found or (fnmatch.filter(self.paths, place.replace("**/", "*")) if "*" in place else [])


def expand_braces(claim: Claim) -> list[Claim]:
    """`src/{a,b}.py` is two claims."""
    match = _BRACES.search(claim.text)
    if not match:
        return [claim]
    head, tail = claim.text[: match.start()], claim.text[match.end() :]
    return [Claim(head + part.strip() + tail, claim.deleted, phrase=claim.text) for part in match[1].split(",")]


def _readings(claim: Claim, root: Path, cwd: Path) -> Iterator[str]:
    """Every path the claim could mean. The exact text is first: a name may really end in `:1`."""
    for text in filter(None, (claim.phrase, claim.text)):
        yield from _placed(text, root, cwd)
    yield from _spellings(claim.text, root, cwd)


def _spellings(text: str, root: Path, cwd: Path) -> Iterator[str]:
    bare = _LOCATION.sub("", text.removeprefix("file://"))
    yield from _placed(re.sub(r"\\([^\w\s]|_)", r"\1", bare), root, cwd)
    if "\\" in bare:
        yield from _placed(bare.replace("\\", "/"), root, cwd)


def _placed(text: str, root: Path, cwd: Path) -> Iterator[str]:
    """Relative to the root where it lies inside it, else absolute."""
    top = f"{str(root).rstrip('/')}/"
    for base in dict.fromkeys((cwd, root)):
        path = os.path.normpath(os.path.join(base, os.path.expanduser(text) if text.startswith("~/") else text))
        if not path.startswith(top):
            path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        yield path.removeprefix(top)
    # An edit made through a symlink changes its target.
    if os.path.lexists(path) and (target := os.path.realpath(path)).startswith(top):
        yield target.removeprefix(top)


def _unseen(store: Store, baseline: Snapshot, paths: list[str]) -> set[str]:
    """Those of `paths` that snapshots do not cover: ignored, or outside the project."""
    root, ignored = store.root, set(baseline.ignored) - {RUNS}
    unseen = {path for path in paths if os.path.isabs(path) or within(path, ignored)} - {str(root)}
    by_owner: dict[Path, list[str]] = {}
    for path in paths:
        if path not in unseen and not within(path, {RUNS}) and path != str(root):
            if files.is_behind_link(root / path):
                continue
            folders = (root / folder for folder in list(lineage(path))[1:])
            by_owner.setdefault(next(filter(is_repository, folders), root), []).append(path)
    for owner, asked in by_owner.items():
        names = {files.bytes_of(str((root / path).relative_to(owner))): path for path in asked}
        if matched := ignoring.matching(git_for(owner, store.folder), names):
            kept = tracked(owner)
            unseen.update(names[name] for name in matched if files.name_of(name) not in kept)
    return unseen


def _newest_ns(path: Path) -> int | None:
    if not os.path.lexists(path):
        return None
    inside = path.iterdir() if path.is_dir() and not path.is_symlink() else ()
    return max(max(info.st_mtime_ns, info.st_ctime_ns) for info in map(os.lstat, (path, *inside)))


def _renamed_from(store: Store, changes: Sequence[Change], declared: set[str]) -> set[str]:
    gone = [change for change in changes if not change.new and change.path not in declared]
    born = [change for change in changes if not change.old and change.path in declared]
    return set(store.objects.renames(gone + born)) if gone and born else set()
