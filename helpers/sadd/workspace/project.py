"""The project's root, and sadd's own folder in it."""

import time
from pathlib import Path

from sadd.errors import SaddError
from sadd.workspace import files
from sadd.workspace.git import Git, is_repository, split_nul
from sadd.workspace.names import name_of, numbered, slug

RUNS = ".ai-pir-runs"


def find_root(start: Path) -> Path:
    folders = [start.resolve(), *start.resolve().parents]
    repository = next(filter(is_repository, folders), None)
    return repository or next((folder for folder in folders if (folder / RUNS).is_dir()), folders[0])


def here() -> Path:
    return find_root(Path.cwd())


def runs_folder(root: Path) -> Path:
    """The folder, made if need be. It ignores itself, so the user's .gitignore is never edited."""
    folder = root / RUNS
    if folder.is_symlink():
        raise SaddError(f"{folder} is a symbolic link, and sadd keeps its runs inside the project. Remove the link.")
    if not (folder / ".gitignore").exists():
        files.write(folder / ".gitignore", "*\n")
    return folder


def committed(root: Path) -> set[str]:
    """What in the runs folder came with the repository. Such files are someone else's, and steer nothing."""
    if not is_repository(root):
        return set()
    names = split_nul(Git(root)("ls-files", "-z", "--", f"{RUNS}/"))
    return {name_of(name).split("/")[1] for name in names if b"/" in name}


def run_name(task: str) -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{slug(task)}"


def new_run_folder(root: Path, task: str) -> Path:
    names = numbered(run_name(task))
    while True:
        folder = runs_folder(root) / next(names)
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def handoff_path(root: Path) -> Path:
    return root / RUNS / "handoff.md"
