"""The completion check: do the files that a report claims match the files that really changed?"""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sadd import files
from sadd.files import bytes_of, lineage, name_of, within
from sadd.git import is_repository, tracked
from sadd.globs import covered
from sadd.messages import _
from sadd.project import RUNS
from sadd.snapshots.changes import Change
from sadd.snapshots.claims import Claim, readings, spellings
from sadd.snapshots.listing import git_for, matching
from sadd.snapshots.store import Snapshot, Store

Result = Literal["PASS", "UNDECLARED_CHANGE", "PHANTOM_CLAIM"]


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
    declared, unmatched = _match(claims, changed, set(already_declared), store.root, cwd)
    unseen = _unseen(store, baseline, [path for _, path in unmatched])
    phantom, unverifiable, warnings, worked = [], [], [], bool(changes)
    for claim, path in unmatched:
        newest = _newest_ns(store.root / path) if path in unseen else None
        if path not in unseen or (newest is None and not claim.deleted):
            phantom.append(path)
            continue
        unverifiable.append(path)
        if newest is None:
            worked |= baseline.ignores(path)
        elif newest >= baseline.taken_ns:
            worked = True
        else:
            warnings.append(
                _("{path} is ignored or outside the project, and is older than the baseline.").format(path=path)
            )

    declared |= _renamed_from(store, changes, declared)
    undeclared = sorted(changed.paths - declared)
    idle = not worked and not no_op
    result: Result = "PHANTOM_CLAIM" if phantom or idle else "UNDECLARED_CHANGE" if undeclared else "PASS"
    return Completion(
        result, sorted(set(phantom)), undeclared, sorted(set(unverifiable)), sorted(declared), warnings, idle
    )


def claimed_among(changes: Sequence[Change], claims: Sequence[Claim], root: Path, cwd: Path) -> set[str]:
    return _match(claims, _Changed(changes), set(), root, cwd)[0]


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
        return found or (covered(place, self.paths) if "*" in place else [])


def _match(
    claims: Sequence[Claim], changed: _Changed, earlier: set[str], root: Path, cwd: Path
) -> tuple[set[str], list[tuple[Claim, str]]]:
    """The changed paths that are declared, and each claim that covers none, with the path that it most likely means."""
    declared, unmatched = changed.paths & earlier, []
    for claim in dict.fromkeys(claims):
        if hits := next(filter(None, map(changed.at, readings(claim, root, cwd))), None):
            declared.update(hits)
            continue
        meanings = list(readings(claim, root, cwd))
        if earlier.intersection(meanings):
            continue  # An earlier attempt changed it, and this one put it back.
        if existing := [path for path in meanings if os.path.lexists(root / path)]:
            unmatched.append((claim, existing[0]))
        elif not claim.tentative:
            unmatched.append((claim, next(spellings(claim.text, root, cwd))))
    return declared, unmatched


def _unseen(store: Store, baseline: Snapshot, paths: list[str]) -> set[str]:
    """Those of `paths` that snapshots do not cover: ignored, or outside the project."""
    root = store.root
    unseen = {path for path in paths if os.path.isabs(path) or baseline.ignores(path)} - {str(root)}
    by_owner: dict[Path, list[str]] = {}
    for path in paths:
        if not (path in unseen or path == str(root) or within(path, {RUNS}) or files.is_behind_link(root / path)):
            folders = (root / folder for folder in list(lineage(path))[1:])
            by_owner.setdefault(next(filter(is_repository, folders), root), []).append(path)
    for owner, asked in by_owner.items():
        names = {bytes_of(str((root / path).relative_to(owner))): path for path in asked}
        if matched := matching(git_for(owner, store.objects.git_folder), names):
            kept = tracked(owner)
            unseen.update(names[name] for name in matched if name_of(name) not in kept)
    return unseen


def _newest_ns(path: Path) -> int | None:
    if not os.path.lexists(path):
        return None
    inside = path.iterdir() if path.is_dir() and not path.is_symlink() else ()
    return max(max(info.st_mtime_ns, info.st_ctime_ns) for info in map(os.lstat, (path, *inside)))


def _renamed_from(store: Store, changes: Sequence[Change], declared: set[str]) -> set[str]:
    gone = [change for change in changes if not change.new and change.path not in declared]
    born = [change for change in changes if not change.old and change.path in declared]
    return set(store.objects.origins(gone + born).values()) if gone and born else set()
