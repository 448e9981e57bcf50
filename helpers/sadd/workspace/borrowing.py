"""A head start for a large repository's first snapshot: it takes over what git has already hashed and stored."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from sadd.workspace import git_index
from sadd.workspace.git import Git, is_repository, split_nul
from sadd.workspace.objects import LARGEST_STORED, Objects, is_backdated

# Below this, copying every file takes no longer.
FEWEST_FILES = 500
# These conversions can change a file's bytes and keep its size.
_CONVERTED = ":(exclude,attr:!filter !ident !working-tree-encoding)"


def borrow(objects: Objects) -> bool:
    """Copy the repository's index into the store and link its objects there, unless that is of no use."""
    root = objects.root
    if not is_repository(root):
        return False
    asked = ("--show-object-format", "--git-path", "index", "--git-path", "objects")
    hashing, index, folder = os.fsdecode(Git(root)("rev-parse", *asked)).split("\n")[:3]
    source = root / folder
    if hashing != "sha1" or not (root / index).exists() or (source / "info" / "alternates").exists():
        return False
    shutil.copy2(root / index, objects.index)  # With its mtime, by which git tells the entries too fresh to trust.
    version, count = git_index.version_and_count(objects.index.read_bytes())
    if count < FEWEST_FILES:
        return False
    # Hard links, as in a local clone, so that nothing done to the repository takes a snapshot's bytes away.
    for path in (*source.glob("pack/*.pack"), *source.glob("pack/*.idx"), *source.glob("??/[0-9a-f]*")):
        link = objects.borrowed / path.parent.name / path.name
        if not link.exists():
            link.parent.mkdir(exist_ok=True)
            os.link(path, link)
    if version > 3:
        objects.git("update-index", "--index-version", "2")
    return True


def audit(objects: Objects, index: git_index.Index) -> set[bytes]:
    """The names in the borrowed index whose object may not be the file's exact bytes."""
    with ThreadPoolExecutor() as pool:
        blobs, now = _listed([entry[3] for entry in index.entries]), time.time()
        measured = pool.submit(objects.git, "cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=blobs)
        converted = pool.submit(Git(objects.root).with_index(objects.index), "ls-files", "-z", "--", _CONVERTED)
        filters = pool.submit(Git(objects.root), "config", "--name-only", "--get-regexp", r"^filter\.", allow=[1])
        # Trees are written without the borrowed objects in sight, and would otherwise all be written afresh.
        pack = ("pack-objects", "--quiet", "--window=0", "--non-empty", str(objects.folder / "objects/pack/pack"))
        trees = pool.submit(objects.git, *pack, stdin=_listed(index.trees))
        # Any change of line ends shows in the size, even under a setting that has since been dropped.
        sizes = [
            -1
            if size > LARGEST_STORED
            or flags >= git_index.LONGEST_NAME
            or (ctime != mtime and is_backdated(ctime + 1, mtime, now))
            else size
            for ctime, mtime, size, _, flags in index.entries
        ]
        expected = b"%d\n" * len(sizes) % tuple(sizes)
    trees.result()
    # A filter may have had any file under an attribute that has since gone. What LFS stores has another size.
    if any(not key.startswith(b"filter.lfs.") for key in filters.result().splitlines()):
        return set(index.names)
    doubtful = set(split_nul(converted.result()))
    if measured.result() != expected:
        pairs = zip(index.names, expected.splitlines(), measured.result().splitlines(), strict=True)
        doubtful.update(name for name, size, stored in pairs if size != stored)
    return doubtful


def _listed(ids: list[bytes]) -> bytes:
    return b"".join(ids).hex("\n", 20).encode()
