"""The project's root, sadd's visible folder in it, and the private folder that holds its journals and snapshots."""

import os
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from sadd import files
from sadd.errors import SaddError
from sadd.files import numbered, slug
from sadd.git import git_folders, ignores, is_repository
from sadd.messages import _

RUNS = ".ai-pir-runs"
_ID = "project-id"
_HANDOFF = "handoff.md"
_HANDOFF_COPY = "handoff.copy"
# Git and Prettier read these, and then pass over the folder. The user's own files are never edited.
_IGNORE_FILES = {
    ".gitignore": "*\n",
    ".prettierrc.yaml": "requirePragma: true\n",
}
# The ending of a file in the inbox that holds a check's output before it is masked.
RAW_OUTPUT = ".out"
# What stays in the runs folder at all times.
FIXTURES = frozenset({_ID, "inbox", *_IGNORE_FILES})


def find_root(start: Path) -> Path:
    """A folder that the repository around it ignores is no part of that, and so is a project of its own."""
    folders = [start.resolve(), *start.resolve().parents]
    if repository := next(filter(is_repository, folders), None):
        inside = folders[: folders.index(repository)]
        if not inside or not ignores(repository, inside[0]):
            return repository
        folders = inside
    return next((folder for folder in folders if (folder / RUNS).is_dir()), folders[0])


def runs_folder(root: Path) -> Path:
    """The folder, made if need be. If something like `git clean` has swept it away, the handoff comes back too."""
    folder = root / RUNS
    if folder.is_symlink():
        raise SaddError(
            _("{folder} is a symbolic link, and sadd keeps its reports inside the project. Remove the link.").format(
                folder=folder
            )
        )
    if not folder.exists() and (copy := private_folder(root) / _HANDOFF_COPY).exists():
        files.write(folder / _HANDOFF, copy.read_bytes())
    for name, text in _IGNORE_FILES.items():
        if not (folder / name).exists():
            files.write(folder / name, text)
    return folder


def remove_raw_output(root: Path) -> None:
    """A check that was cut off, as by closing the terminal, has left it there."""
    inbox = root / RUNS / "inbox"
    if not inbox.is_symlink() and not inbox.parent.is_symlink():
        for path in inbox.glob(f"*{RAW_OUTPUT}"):
            path.unlink(missing_ok=True)


def handoff_path(root: Path) -> Path:
    return root / RUNS / _HANDOFF


def find_handoff(root: Path) -> Path:
    """Its path, once it is back from its copy if the whole folder was swept away."""
    if not (root / RUNS).exists() and (private_folder(root) / _HANDOFF_COPY).exists():
        runs_folder(root)
    return handoff_path(root)


def back_up_handoff(root: Path) -> None:
    path, copy = handoff_path(root), make_private_folder(root) / _HANDOFF_COPY
    if path.is_file() and not path.is_symlink():
        with suppress(PermissionError):  # Whatever needs to read it says so.
            files.copy_if_changed(path, copy)
    elif path.parent.exists():
        copy.unlink(missing_ok=True)


def run_name(task: str) -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{slug(task)}"


def new_run_folder(root: Path, task: str, taken: Collection[str] = ()) -> Path:
    free = (name for name in numbered(run_name(task)) if name not in taken)
    names = (name for name in free if not (private_folder(root) / "runs" / name).exists())
    while True:
        folder = runs_folder(root) / next(names)
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def private_folder(root: Path) -> Path:
    """In the repository's common git folder, one for each worktree. With no repository, in the user's state folder."""
    if not is_repository(root):
        return _state_folder(root)
    own, common = git_folders(root)
    if not (own / "HEAD").exists():
        raise SaddError(
            _("The git folder of {root} is not at {folder}. If it has moved, run `git worktree repair`.").format(
                root=root, folder=own
            )
        )
    folder = common / "sadd" / ("main" if own == common else _worktree_name(own))
    if not folder.exists() and (earlier := _state_folder(root)).exists():
        # The project became a repository after its first run, which may still be going.
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.unlink(missing_ok=True)
        folder.symlink_to(earlier)
    return folder.resolve()


def _worktree_name(git_folder: Path) -> str:
    """Git reuses a removed worktree's name, and the next one must not take over its runs."""
    path = git_folder / "sadd-id"
    if not path.is_symlink():
        with suppress(FileExistsError):
            path.symlink_to(f"worktree-{git_folder.name}-{os.urandom(3).hex()}")
    return path.readlink().name


def make_private_folder(root: Path) -> Path:
    folder = private_folder(root)
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    if not is_repository(root) and (_id_in(root), _owner(folder)) != (folder.name, _identity(root)):
        files.write(folder / "owner", _identity(root))
        files.write(runs_folder(root) / _ID, folder.name + "\n")
    return folder


def lock(root: Path) -> FileLock:
    """Held while a run is started, resumed, moved or deleted."""
    return FileLock(make_private_folder(root) / "project.lock")


def state_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "sadd"


def _state_folder(root: Path) -> Path:
    """The id in the runs folder follows a project that moves. A copy has the same id, and must not share the runs."""
    projects = state_home() / "projects"
    if (name := _id_in(root)) and (owner := _owner(projects / name)):
        last_seen = Path(os.fsdecode(owner.partition(b" ")[2]))
        if last_seen == root or _id_in(last_seen) != name:
            return projects / name
    known = (folder for folder in projects.glob("*") if _owner(folder) == _identity(root))
    fresh = (projects / name for name in numbered(f"{slug(root.name)}-{zlib.crc32(_identity(root)):08x}"))
    return next(known, None) or next(folder for folder in fresh if not _owner(folder))


def _id_in(root: Path) -> str:
    path = root / RUNS / _ID
    return Path(path.read_text(errors="replace").strip()).name if path.is_file() else ""


def _identity(root: Path) -> bytes:
    """The inode tells a project from a new one at the same path."""
    return b"%d %b" % (root.stat().st_ino, os.fsencode(root))


def _owner(folder: Path) -> bytes:
    return (folder / "owner").read_bytes() if (folder / "owner").is_file() else b""
