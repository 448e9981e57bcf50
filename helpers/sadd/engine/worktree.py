"""A run's own git worktree. It is a project in its own right, with its own runs folder, lock and snapshots.

It lies outside the user's tree, since Jest, ESLint and others look into every folder there, ignored or not.
"""

import os
import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sadd import files, host, project
from sadd.errors import SaddError
from sadd.files import bytes_of, name_of, on_disk, slug
from sadd.git import Git, git_folders, is_repository, split_nul
from sadd.messages import _
from sadd.snapshots.store import Store

_PREFIX = "sadd-"
# In the worktree's git folder: the name of the private folder of the tree that it came from, and that tree's path.
_HOME = "sadd-home"
# There too: the handoff as it was copied in.
_FIRST_HANDOFF = "sadd-handoff"


@dataclass(frozen=True)
class Worktree:
    home: Path
    git_folder: Path

    @property
    def run(self) -> str:
        return self.git_folder.name.removeprefix(_PREFIX)

    @property
    def path(self) -> Path:
        return Path(os.fsdecode((self.git_folder / "gitdir").read_bytes()).strip()).parent

    def open(self) -> Path:
        """Its path, after mending what a move of the project or a sweep of temporary files has broken."""
        is_lost = not self.path.exists()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file, text in (
            (self.path / ".git", f"gitdir: {self.git_folder}"),
            (self.git_folder / _HOME, _mark(self.home)),
        ):
            if not file.exists() or file.read_bytes().strip() != os.fsencode(text):
                files.write(file, os.fsencode(text))
        if is_lost and (store := Store(self.path)).latest:
            with store.objects.locked():
                store.objects.forget()
                store.objects.check_out(store.latest.tree, {})
        return self.path

    def send_handoff_home(self, *, replacing: bool) -> None:
        """It takes the place of the user's only if they have left theirs alone. Whichever gives way stays beside it."""
        at_home, as_copied = project.handoff_path(self.home), self.git_folder / _FIRST_HANDOFF
        paths = project.handoff_path(self.path), at_home, as_copied
        ours, theirs, first = (path.read_bytes() if path.is_file() else b"" for path in paths)
        if ours == first:
            return
        if replacing and theirs == first:
            self.leave_at_home("earlier-handoff.md", theirs)
            at_home.unlink(missing_ok=True)
            files.write(as_copied, ours)
            if ours:
                files.write(project.runs_folder(self.home) / at_home.name, ours)
            project.back_up_handoff(self.home)
        else:
            self.leave_at_home("handoff.md", ours)

    def leave_at_home(self, name: str, content: bytes) -> None:
        if content:
            folder, stems = project.runs_folder(self.home), files.numbered(f"{self.run}-{Path(name).stem}")
            places = (folder / f"{stem}.md" for stem in stems)
            files.write(next(it for it in places if not it.exists() or it.read_bytes() == content), content)

    def remove(self) -> None:
        private = project.private_folder(self.open())
        for folder in (self.path, private, self.git_folder):
            shutil.rmtree(folder)


def _mark(home: Path) -> str:
    return f"{project.private_folder(home).name}\n{home}"


def of_project(home: Path) -> dict[str, Worktree]:
    """By the id of their run."""
    marks = git_folders(home)[1].glob(f"worktrees/{_PREFIX}*/{_HOME}") if is_repository(home) else ()
    name = os.fsencode(project.private_folder(home).name)
    found = (Worktree(home, mark.parent) for mark in sorted(marks) if mark.read_bytes().split(b"\n")[0] == name)
    return {worktree.run: worktree for worktree in found}


def home_of(root: Path) -> Path | None:
    """The user's own tree, if `root` is a run's worktree."""
    if not (root / ".git").is_file() or not (mark := git_folders(root)[0] / _HOME).exists():
        return None
    return Path(os.fsdecode(mark.read_bytes().partition(b"\n")[2]))


def make(home: Path, run: str) -> Path:
    """It starts from the user's tree as it is: HEAD, their uncommitted changes, and their small ignored files."""
    git = Git(home)
    if not is_repository(home) or not git("rev-parse", "--quiet", "--verify", "HEAD", allow=[1]):
        raise SaddError(_("`--worktree` needs a git repository with at least one commit."))
    # The host's sandbox lets a command write nowhere else outside the project.
    base = host.temp_folder() if host.is_sandboxed(home) else project.state_home()
    path = base / "worktrees" / f"{slug(home.name)}-{zlib.crc32(bytes(home)):08x}" / f"{_PREFIX}{run}"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # With the lock, `git worktree prune` leaves it alone.
    git("worktree", "add", "--quiet", "--detach", "--lock", str(path), "HEAD")
    worktree = Worktree(home, git_folders(path)[0])
    try:
        _copy_differences(home, path)
    except BaseException:
        worktree.remove()
        raise
    return worktree.open().resolve()


def _copy_differences(home: Path, path: Path) -> None:
    git = Git(home)
    committed = set(map(name_of, split_nul(Git(path)("ls-files", "-z"))))
    changed = set(map(name_of, split_nul(git("diff-index", "--name-only", "--no-renames", "-z", "HEAD", "--"))))
    # Git does not look at a file that is marked as unchanged.
    changed |= {name_of(entry[2:]) for entry in split_nul(git("ls-files", "-v", "-z")) if entry[:1] != b"H"}
    # A checkout applies line-end rules and filters, which the user's own copy may never have been through.
    changed |= _of_another_size(home, path, committed)
    names = sorted(changed | set(Store(home).names()).difference(committed))
    for target in (on_disk(path, name) for name in names):
        if not files.is_behind_link(target) and (target.is_symlink() or target.is_file()):
            target.unlink()
    for name in names:
        source, target = on_disk(home, name), on_disk(path, name)
        if (source.is_symlink() or source.is_file()) and not files.is_behind_link(source):
            if target.is_dir():
                shutil.rmtree(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target, follow_symlinks=False)
    if project.handoff_path(home).is_file():
        shutil.copy2(project.handoff_path(home), project.runs_folder(path))
        shutil.copy2(project.handoff_path(home), git_folders(path)[0] / _FIRST_HANDOFF)


def _of_another_size(home: Path, path: Path, names: set[str]) -> set[str]:
    here, there, found = bytes(home) + b"/", bytes(path) + b"/", set()
    for name in names:
        with suppress(OSError):
            if os.lstat(here + bytes_of(name)).st_size != os.lstat(there + bytes_of(name)).st_size:
                found.add(name)
    return found
