"""A head start for a large repository's first snapshot: it takes over what git has already hashed and stored."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sadd.patterns import pattern
from sadd.workspace import git_index
from sadd.workspace.git import Git, is_repository, split_nul
from sadd.workspace.objects import LARGEST_STORED, Objects, is_backdated

# Below this, copying every file takes no longer.
FEWEST_FILES = 500
_OBJECT_FILE = pattern(r"[0-9a-f]{38}|[^.].*\.(?:pack|idx)")
# These conversions can change a file's bytes and keep its size.
_CONVERTED = ":(exclude,attr:!filter !ident !working-tree-encoding)"


def borrow(objects: Objects) -> bool:
    """Copy the repository's index into the store and link its objects there, unless that is of no use."""
    root = objects.root
    if not is_repository(root):
        return False
    asked = ("--show-object-format", "--git-path", "index", "--git-path", "objects")
    hashing, index, stored = os.fsdecode(Git(root)("rev-parse", *asked)).split("\n")[:3]
    source = root / stored
    if hashing != "sha1" or not (root / index).exists() or (source / "info" / "alternates").exists():
        return False
    shutil.copy2(root / index, objects.index)  # With its mtime, by which git tells the entries too fresh to trust.
    with objects.index.open("rb") as copy:
        version, count = git_index.version_and_count(copy.read(100))
    if count < FEWEST_FILES:
        return False
    # Hard links, as in a local clone, so that nothing done to the repository takes a snapshot's bytes away.
    for folder in (*source.glob("??"), source / "pack"):
        _link(folder, objects.borrowed / folder.name)
    if version > 3:
        objects.git("update-index", "--index-version", "2")
    return True


def _link(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for name in set(os.listdir(source)).difference(os.listdir(target)):
        if _OBJECT_FILE.fullmatch(name):
            os.link(f"{source}/{name}", f"{target}/{name}")


def split_index(objects: Objects, index: git_index.Index) -> None:
    """Make the copy the shared part of a split index, so that not even the first change rewrites it."""
    if any(index.checksum):  # With index.skipHash it has none to be known by.
        shared = objects.index.rename(objects.folder / f"sharedindex.{index.checksum.hex()}")
        objects.index.write_bytes(index.split())
        shutil.copystat(shared, objects.index)


def audit(objects: Objects, index: git_index.Index) -> set[bytes]:
    """The names in the borrowed index whose object may not be the file's exact bytes."""
    repository, now = Git(objects.root).with_index(objects.index), time.time()
    with ThreadPoolExecutor() as pool:
        measure = ("cat-file", "--buffer", "--batch-check=%(objectsize)")
        measured = pool.submit(objects.git, *measure, stdin=_listed(index.objects))
        converted = pool.submit(repository, "ls-files", "-z", "--", _CONVERTED)
        filters = pool.submit(repository, "config", "--name-only", "--get-regexp", r"^filter\.", allow=[1])
        # Trees are written without the borrowed objects in sight, and would otherwise all be written afresh.
        pack = ("pack-objects", "--quiet", "--window=0", "--non-empty", str(objects.folder / "objects/pack/pack"))
        trees = pool.submit(objects.git, *pack, stdin=_listed(b"".join(index.trees)))
        entries = zip(index.names, index.marks, index.sizes, index.ctimes, index.mtimes, strict=True)
        doubtful = {
            name
            for name, mark, size, ctime, mtime in entries
            if mark or size > LARGEST_STORED or (ctime != mtime and is_backdated(ctime + 1, mtime, now))
        }
        sizes = b"%d\n" * len(index.sizes) % index.sizes
    trees.result()
    # A filter may have had any file under an attribute that has since gone. What LFS stores has another size.
    if any(not key.startswith(b"filter.lfs.") for key in filters.result().splitlines()):
        return set(index.names)
    # Any change of line ends shows in the size, even under a setting that has since been dropped.
    if measured.result() != sizes:
        pairs = zip(index.names, sizes.splitlines(), measured.result().splitlines(), strict=True)
        doubtful.update(name for name, size, stored in pairs if size != stored)
    return doubtful.union(split_nul(converted.result()))


def _listed(ids: bytes) -> bytes:
    return ids.hex("\n", 20).encode()
