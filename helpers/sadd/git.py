"""Calling git: argument lists, NUL-separated names, and nothing that writes to the user's repository."""

import os
import re
import subprocess
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import Struct

from sadd.errors import SaddError
from sadd.files import bytes_of, name_of, on_disk
from sadd.messages import _

# Inside a git hook these point at whichever repository fired it.
INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)
# Without the padding, glibc shrinks and regrows the heap for each file that git compresses, which doubles the time.
_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "MALLOC_TOP_PAD_": "4000000"}
_QUIET = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# The longest that `git stash` is taken to need.
_STASH_SECONDS = 5


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    # Open files that git inherits.
    holds: tuple[int, ...] = ()

    def __call__(self, *args: str | bytes, stdin: bytes = b"", allow: Collection[int] = ()) -> bytes:
        """`allow` lists the exit codes that are answers, and not failures."""
        env = {key: value for key, value in os.environ.items() if key not in INHERITED}
        # Files, since git would stall on a pipe whenever another thread keeps Python busy.
        with TemporaryFile() as given, TemporaryFile() as output:
            given.write(stdin)
            given.seek(0)
            try:
                done = subprocess.run(
                    ["git", *_QUIET, *args],
                    cwd=self.folder,
                    env={**env, **_SETTINGS, **self.env},
                    stdin=given,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    pass_fds=self.holds,
                    check=False,
                )
            except FileNotFoundError:
                raise SaddError("sadd needs the `git` program, even outside a repository. Install git.") from None
            if done.returncode and done.returncode not in allow:
                raise SaddError(
                    _("git failed in {folder}: {error}").format(
                        folder=self.folder, error=done.stderr.decode(errors="replace").strip()
                    )
                )
            output.seek(0)
            return output.read()

    def line(self, *args: str, stdin: bytes = b"") -> str:
        return self(*args, stdin=stdin).decode().strip()

    def with_index(self, index: Path) -> "Git":
        return Git(self.folder, {**self.env, "GIT_INDEX_FILE": str(index)})


def split_nul(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]


def join_nul(names: Iterable[bytes]) -> bytes:
    return b"".join(name + b"\0" for name in names)


def is_repository(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git" / "HEAD")


def git_folders(root: Path) -> tuple[Path, Path]:
    """A worktree's own git folder, and the one that all worktrees of its repository share."""
    own = root / ".git"
    if not own.is_dir():
        own = (root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()).resolve()
    if not (own / "commondir").is_file():
        return own, own
    return own, (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()


def tracked(root: Path) -> set[str]:
    return set(map(name_of, split_nul(Git(root)("ls-files", "-z")))) if is_repository(root) else set()


def staged(root: Path) -> set[str]:
    listing = ("diff", "--cached", "--name-only", "--no-renames", "-z")
    return set(map(name_of, split_nul(Git(root)(*listing)))) if is_repository(root) else set()


class GitState(Struct, frozen=True, omit_defaults=True):
    """What no role may move. All empty outside a repository."""

    head: str = ""
    index: str = ""
    # The stashes that were made in this worktree. Format 1 has None here, and only the newest of all in `stash`.
    stashes: tuple[str, ...] | None = None
    stash: str = ""
    has_siblings: bool = False

    def moved_since(self, before: "GitState") -> list[str]:
        old, new = (it.head or _("no commit") for it in (before, self))
        said = {
            _("HEAD moved from {old} to {new}").format(old=old, new=new): self.head != before.head,
            _("the index (what is staged) changed"): self.index != before.index,
            _("the stash changed"): self._stash_moved_since(before),
        }
        return [sentence for sentence, happened in said.items() if happened]

    def _stash_moved_since(self, before: "GitState") -> bool:
        if self.stashes is None or before.stashes is None:
            return self.stash != before.stash
        # All worktrees share one stash, so another may have popped an entry that was made here.
        if self.has_siblings or before.has_siblings:
            return not set(self.stashes) <= set(before.stashes)
        return self.stashes != before.stashes


def git_state(root: Path) -> GitState:
    if not is_repository(root):
        return GitState()
    git = Git(root)
    branch = git("symbolic-ref", "--quiet", "--short", "HEAD", allow=[1]).decode(errors="replace").strip()
    found = git("cat-file", "--batch-check=%(objectname)", stdin=b"HEAD\nrefs/stash\n").decode().splitlines()
    commit, stash = ("" if line.endswith("missing") else line[:12] for line in found)
    return GitState(
        f"{branch or 'detached'}@{commit or 'no commit'}",
        f"{zlib.crc32(git('ls-files', '-z', '--stage')):08x}",
        _own_stashes(git, branch) if stash else (),
        stash,
        has_siblings=any(git_folders(root)[1].glob("worktrees/*")),
    )


def _own_stashes(git: Git, branch: str) -> tuple[str, ...]:
    """A stash names its branch. One made with none is known by what its reset did to this worktree."""
    listed = git("log", "--walk-reflogs", "--no-show-signature", "--format=%H%x00%P%x00%ct%x00%gs", "refs/stash", "--")
    stashes = [line.split("\0") for line in listed.decode(errors="replace").splitlines()]
    reset, name = git_folders(git.folder)[0] / "ORIG_HEAD", branch or "(no branch)"
    reset_at, reset_from = (reset.stat().st_mtime, reset.read_text().strip()) if reset.exists() else (0, "")

    def is_own(commit: str, parents: str, time: str) -> bool:
        # Git leaves ORIG_HEAD untouched if it names that commit already.
        is_marked = 0 <= reset_at - int(time) <= _STASH_SECONDS
        return parents.startswith(reset_from) and (is_marked or _reset_files_here(git, commit))

    return tuple(
        commit[:12]
        for commit, parents, time, said in stashes
        if said.removeprefix("WIP ").startswith((f"on {name}: ", f"On {name}: "))
        and (branch or is_own(commit, parents, time))
    )


def _reset_files_here(git: Git, stash: str) -> bool:
    """Whether a file that it took was written in this worktree just after the stash was stored."""
    stored = git_folders(git.folder)[1] / "objects" / stash[:2] / stash[2:]
    if not stored.exists():
        return False
    taken = split_nul(git("diff-tree", "-r", "-z", "--name-only", f"{stash}^", stash))
    paths = (on_disk(git.folder, name_of(name)) for name in taken)
    return any(0 <= it.stat().st_ctime - stored.stat().st_mtime <= _STASH_SECONDS for it in paths if it.exists())


@dataclass
class Pull:
    git: Git
    commits: tuple[str, str]
    paths: set[str]

    def contents(self, path: str) -> list[bytes]:
        """A file as it was committed before the pull, and after it."""
        return [
            self.git("cat-file", "blob", b"%b:%b" % (it.encode(), bytes_of(path)), allow=[128]) for it in self.commits
        ]


def pulled(root: Path, before: GitState, after: GitState) -> Pull | None:
    """What pulls and merges have changed, if nothing else has moved HEAD between the two states."""
    old, new = (state.head.rpartition("@")[2] for state in (before, after))
    if old == new or "no commit" in (old, new) or not old or not new:
        return None
    git = Git(root)
    log = git("log", "--walk-reflogs", "--no-show-signature", "-n", "500", "--format=%H %gs", "HEAD", "--").splitlines()
    moves = list(takewhile(lambda line: not line.startswith(old.encode()), log))
    if not moves or len(moves) == len(log) or not all(re.match(rb"\w+ (?:pull|merge)\b", move) for move in moves):
        return None
    names = split_nul(git("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new))
    return Pull(git, (old, new), set(map(name_of, names)))


def ignores(root: Path, folder: Path) -> bool:
    return bool(
        Git(root)("check-ignore", "-z", "--stdin", stdin=b"./%b/\0" % bytes(folder.relative_to(root)), allow=[1, 128])
    )
