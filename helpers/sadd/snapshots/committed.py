"""A snapshot of the tree as a commit had it, made without touching the user's files or index."""

from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from sadd.errors import SaddError
from sadd.files import bytes_of, name_of, on_disk
from sadd.git import Git, is_repository, join_nul, split_nul
from sadd.messages import _
from sadd.snapshots.ignored import CACHES
from sadd.snapshots.listing import is_sibling, uncommitted
from sadd.snapshots.store import Snapshot, Store

_SUBMODULE = b"160000"
_FILES_PER_CALL = 200


def commit_named(git: Git, name: str) -> str:
    """Empty if there is none."""
    found = (
        git("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", allow=[1, 128]).decode().strip()
    )
    # For a range, git prints both ends although it fails.
    return found if found.isalnum() else ""


def empty_tree(git: Git) -> str:
    return git.line("hash-object", "-t", "tree", "--stdin")


def base_of(root: Path, since: str) -> str:
    """Where HEAD parted from `since`, or else HEAD itself. Before the first commit, it is the empty tree."""
    if not is_repository(root):
        raise SaddError(_("{root} is not a git repository, so there is nothing to compare it with.").format(root=root))
    git = Git(root)
    if not since:
        return commit_named(git, "HEAD") or empty_tree(git)
    if not (other := commit_named(git, since)):
        raise SaddError(_("There is no commit or branch '{name}' here. It may need fetching.").format(name=since))
    if not (base := git("merge-base", other, "HEAD", allow=[1, 128]).decode().strip()):
        raise SaddError(
            _("HEAD shares no history with '{name}'. In a shallow clone, run `git fetch --unshallow` first.").format(
                name=since
            )
        )
    return base


def changed_since(root: Path, base: str) -> set[str]:
    """The files that were committed, staged, edited or created since. No submodule or nested repository is one."""
    git = Git(root)
    fields = split_nul(git("diff-index", "--cached", "-z", "--no-renames", base))
    records = list(zip(fields[::2], map(name_of, fields[1::2]), strict=True))
    listed = (entry.partition(b"\t") for entry in split_nul(git("ls-files", "-z", "--stage")))
    submodules = {name_of(name) for info, _tab, name in listed if info.startswith(_SUBMODULE)}
    submodules |= {path for record, path in records if record.startswith(b":" + _SUBMODULE)}
    dirty = {path for path, kind in uncommitted(root) if kind != "created" or CACHES.isdisjoint(path.split("/"))}
    return {path for path in dirty.union(path for _record, path in records) - submodules if not path.endswith("/")}


def left_out(root: Path, base: str) -> list[str]:
    """The changes that `changed_since` omits: inner repositories, and files that git is told to skip."""
    git = Git(root)
    fields = split_nul(git("diff-index", "-z", "--no-renames", "--ignore-submodules=none", base))
    records = zip(fields[::2], map(name_of, fields[1::2]), strict=True)
    submodules = {path for record, path in records if _SUBMODULE in record[1:].split()[:2]}
    folders = (path.rstrip("/") for path, _kind in uncommitted(root) if path.endswith("/"))
    nested = {path for path in folders if not is_sibling(on_disk(root, path), root)}
    return sorted(submodules | nested | _edited_unseen(git))


def _edited_unseen(git: Git) -> set[str]:
    """`git status` never looks at a file that is marked assume-unchanged or skip-worktree."""
    marked = {}
    for entry in split_nul(git("ls-files", "-z", "--stage", "-v")):
        info, _tab, name = entry.partition(b"\t")
        tag, mode, blob, _stage = info.split()
        if (tag.islower() or tag == b"S") and mode.startswith(b"100") and on_disk(git.folder, name_of(name)).is_file():
            marked[name] = blob
    names, blobs = list(marked), []
    for first in range(0, len(names), _FILES_PER_CALL):
        blobs += git("hash-object", "--", *names[first : first + _FILES_PER_CALL]).split()
    return {name_of(name) for name, blob in zip(names, blobs, strict=True) if blob != marked[name]}


def as_committed(store: Store, now: Snapshot, base: str, paths: Collection[str]) -> Snapshot:
    """`now`, with these files as checking out `base` would write them, so that line ends make no difference."""
    objects, wanted = store.objects, set(map(bytes_of, paths))
    with objects.locked(), TemporaryDirectory(dir=store.folder) as scratch:
        (folder := Path(scratch, "files")).mkdir()
        theirs = Git(store.root).with_index(Path(scratch, "theirs"))
        # A split index would leave its shared part in the user's repository.
        theirs("-c", "core.splitIndex=false", "read-tree", base)
        present = wanted.intersection(split_nul(theirs("ls-files", "-z")))
        theirs("checkout-index", f"--prefix={folder}/", "-z", "--stdin", stdin=join_nul(present))
        ours = Git(folder, {**objects.git.env, "GIT_WORK_TREE": str(folder)}).with_index(Path(scratch, "ours"))
        ours("read-tree", now.tree)
        ours("update-index", "--force-remove", "-z", "--stdin", stdin=join_nul(wanted))
        ours("update-index", "--add", "--replace", "-z", "--stdin", stdin=join_nul(present))
        tree = ours.line("write-tree")
    # With no time, a file that is new since then is not mistaken for one that was moved in from an ignored place.
    return replace(now, id=f"{int(now.id.partition('-')[0], 16) - 1:013x}-{tree[:7]}", tree=tree, taken_ns=0)


def messages_since(root: Path, base: str, most: int = 6000) -> str:
    """What the commits since then say of themselves."""
    git = Git(root)
    if not commit_named(git, base):
        return ""
    log = git("log", "--no-show-signature", "--no-merges", "-n", "50", "--format=%B", f"{base}..HEAD", "--")
    return log.decode(errors="replace").strip()[:most]
