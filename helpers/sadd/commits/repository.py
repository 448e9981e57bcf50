"""Reading the repository that the commits go to."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sadd import templates
from sadd.errors import SaddError
from sadd.files import bytes_of, lineage, name_of, on_disk, within
from sadd.git import Git, git_folders, is_repository, join_nul, split_nul, tracked

# By path, a git mode and object id as in a `Change`. Where there is no file, the entry is empty.
Entries = dict[str, str]
_HOOKS = {"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


def refusal(problem: str, **values: object) -> SaddError:
    return SaddError(templates.render("commits/refusal.md", problem=problem, **values).strip())


class Repository:
    """Any worktree will do, and HEAD is that worktree's."""

    def __init__(self, root: Path) -> None:
        if not is_repository(root):
            raise refusal("no repository", root=root)
        self.root, self.git = root, Git(root)
        self.own_folder, self._common_folder = git_folders(root)

    def head(self) -> str:
        """Empty on a branch that has no commit yet."""
        # After a commit the branch is nearly always a loose file, and reading it saves a process for each commit.
        with suppress(OSError):
            name = (self.own_folder / "HEAD").read_bytes().removeprefix(b"ref: ").strip()
            found = (self._common_folder / os.fsdecode(name)).read_bytes().strip()
            if name.startswith(b"refs/heads/") and found.isalnum():
                return found.decode()
        return self.git("rev-parse", "--quiet", "--verify", "HEAD", allow=[1]).decode().strip()

    def branch(self) -> str:
        return name_of(self.git("symbolic-ref", "--quiet", "--short", "HEAD", allow=[1]).strip())

    def refuse_if_busy(self) -> None:
        """A commit now would conclude that operation, or land in the middle of it."""
        for name, operation in _UNDER_WAY.items():
            if (self.own_folder / name).exists():
                raise refusal("under way", operation=operation)
        if self.git("ls-files", "--unmerged"):
            raise refusal("unmerged")

    def subjects(self, commit: str) -> list[str]:
        options = ("-n", "50", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%s")
        return self.git("log", *options, commit, "--").decode(errors="replace").splitlines() if commit else []

    def commits(self, since: str, until: str) -> set[str]:
        listed = self.git("rev-list", "--ignore-missing", until, *[f"^{since}"] * bool(since), "--") if until else b""
        return set(listed.decode().split())

    def entries(self, tree: str, paths: Collection[str]) -> Entries:
        wanted, found = {bytes_of(path): path for path in paths}, dict.fromkeys(paths, "")
        for record in split_nul(self.git("ls-tree", "-r", "-z", tree)) if tree and paths else ():
            info, _, name = record.partition(b"\t")
            if name in wanted:
                mode, _, blob = info.decode().split()
                found[wanted[name]] = f"{mode} {blob}"
        return found

    def differing(self, before: str, after: str) -> list[str]:
        """The paths at which two commits or trees differ."""
        listing = ("diff-tree", "--no-renames", before) if before else ("ls-tree",)
        return list(map(name_of, split_nul(self.git(listing[0], "-r", "-z", "--name-only", *listing[1:], after))))

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that `git add` would refuse."""
        # Git refuses to look behind a link, and reads a leading colon as magic.
        links = {folder for folder in _folders_of(paths) if on_disk(self.root, folder).is_symlink()}
        plain = [path for path in paths if not within(path.rpartition("/")[0], links)]
        names = join_nul(b"./" + bytes_of(path) for path in plain)
        # Left to itself, git would go through the whole index for each path.
        found = self.git("check-ignore", "--no-index", "-z", "--stdin", stdin=names, allow=[1]) if plain else b""
        return {name_of(name[2:]) for name in split_nul(found)} - tracked(self.root) if found else set()

    def nested(self, paths: Collection[str]) -> set[str]:
        """Those that lie in a submodule, or in another repository inside this one."""
        folders = _folders_of(paths)
        inner = {folder for folder in folders if is_repository(on_disk(self.root, folder))}
        # In a new worktree, a submodule's folder holds no repository.
        inner |= {folder for folder, entry in self.entries(self.head(), folders).items() if entry.startswith("160000")}
        return {path for path in paths if not inner.isdisjoint(lineage(path))}

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        records = split_nul(self.git("config", "-z", "--list"))
        return [(key, value) for key, _, value in (os.fsdecode(record).partition("\n") for record in records)]

    def is_off(self, key: str) -> bool:
        return dict(self._settings).get(key, "").lower() in ("false", "no", "off", "0")

    @cached_property
    def hooks(self) -> set[str]:
        """The names of those that a commit may run."""
        folders = [self.root / os.path.expanduser(value) for key, value in self._settings if key == "core.hookspath"]
        found = {hook.name for folder in (self._common_folder / "hooks", *folders) for hook in folder.glob("*")}
        return _HOOKS & {*found, *(value for key, value in self._settings if key.startswith("hook."))}


def _folders_of(paths: Collection[str]) -> set[str]:
    return {folder for path in paths for folder in list(lineage(path))[1:]}
