"""Making planned commits on top of a worktree's HEAD, each with a real `git commit` on an index of its own.

So the user's identity, signing and hooks apply as they do to `git commit -- <paths>`. Their index is not written here.
"""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from sadd.commits.blobs import Blobs
from sadd.commits.plan import Commit
from sadd.commits.records import Attempt, Made, Obstacle
from sadd.commits.repository import Entries, Repository
from sadd.files import bytes_of, name_of
from sadd.git import INHERITED, split_nul
from sadd.snapshots.objects import stage


@dataclass
class CommitCall:
    subject: str
    body: str
    options: list[str]
    folder: Path
    env: dict[str, str]
    # The commit that HEAD must still be.
    parent: str
    is_last: bool


# Runs the call, and gives what stopped it, if anything, and its output.
Runner = Callable[[CommitCall], tuple[Obstacle, str]]


def run_directly(call: CommitCall) -> tuple[Obstacle, str]:
    env = {key: value for key, value in os.environ.items() if key not in INHERITED} | call.env
    # A file, since a hook may leave a process behind that would hold a pipe open.
    with TemporaryFile() as output:
        # As in a rebase, git's housekeeping is needed only once.
        settings = () if call.is_last else ("-c", "maintenance.auto=false")
        words = ["git", *settings, "commit", "-m", call.subject, "-m", call.body, *call.options]
        done = subprocess.run(
            words, cwd=call.folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False
        )
        output.seek(0)
        return "failed" if done.returncode else "", output.read().decode(errors="replace")


@dataclass
class CommitMaker:
    repository: Repository
    blobs: Blobs
    # A folder that the runner's git may write to.
    scratch: Path
    # These files as `git add` would have taken them before any hook ran.
    working: Callable[[Collection[str]], Entries]
    runner: Runner = run_directly

    def __post_init__(self) -> None:
        self._index, self._offered = self.scratch / "index", self.scratch / "offered"
        self._git = self.repository.git.with_index(self._index)
        # For each file that a hook has edited, what was planned and what the hook made of it.
        self._edited: dict[str, tuple[str, str]] = {}
        # The same, for the commit that is being made.
        self._editing: dict[str, tuple[str, str]] = {}

    def make(self, commits: Sequence[Commit], attempt: Attempt) -> str:
        """Put them on top of `attempt.base`, and return the tip. `attempt` stays true even if this is interrupted."""
        tip = attempt.base
        if (index := self.repository.own_folder / "index").exists():
            shutil.copy2(index, self._index)  # With its file times, git need not read every file again.
        self._git("read-tree", *(("--reset", "-i", tip) if tip else ("--empty",)))
        self.blobs.give(*(commit.entries for commit in commits))
        for commit in commits:
            entries = {path: self._with_hooks_edits(path, entry) for path, entry in commit.entries.items()}
            stage(self._git, {bytes_of(path): entry for path, entry in self.blobs.give(entries)[0].items()})
            attempt.obstacle, output = self._commit(commit, tip, attempt, is_last=commit is commits[-1])
            head = self.repository.head()
            if attempt.obstacle:
                attempt.obstacle, attempt.output = "moved" if head != tip else attempt.obstacle, output
                break
            if head == tip:  # A hook in the host has put another command in its place.
                attempt.obstacle, attempt.output = "failed", output
                break
            attempt.made.append(Made(tip := head, commit.subject, commit.taken))
            for path, (given, staged) in self._editing.items():
                planned = commit.entries.get(path, self._edited.get(path, (given,))[0])
                self._edited[path] = planned, staged
            self._editing = {}
            attempt.rewritten = sorted(self._edited)
            if self.repository.hooks - {"pre-commit"}:
                self._git("read-tree", "--reset", "-i", tip)  # A later hook may have staged something, or amended.
        return tip

    def _with_hooks_edits(self, path: str, entry: str) -> str:
        """Where they conflict with the next step's lines, the hook gets the file again and can repeat them."""
        merged = self.blobs.merge(entry, *self._edited[path]) if path in self._edited else None
        return entry if merged is None else merged

    def _commit(self, commit: Commit, parent: str, attempt: Attempt, *, is_last: bool) -> tuple[Obstacle, str]:
        body, env = commit.message.partition("\n\n")[2], {"GIT_INDEX_FILE": str(self._index)}
        options = ["--quiet", "--cleanup=whitespace"]
        call = CommitCall(commit.subject, body, options, self.repository.root, env, parent, is_last)
        if "pre-commit" not in self.repository.hooks:
            return self.runner(call)
        # Git starts the editor after the pre-commit hook and before it commits. This one fails if the hook has staged
        # anything, so that it can be looked at first: `git add` takes a whole file, with the user's lines.
        call.options += ["--edit", "--no-status"]
        planned = tree = self._git.line("write-tree")
        noted = "git write-tree > {0} && read tree < {0} || exit 1".format(shlex.quote(str(self._offered)))
        for _ in range(2):
            self._offered.unlink(missing_ok=True)
            # A hook that stamps a file stages something new each time. It may, in the files that were looked at.
            others = [".", *(f":(exclude,literal){os.fsdecode(bytes_of(path))}" for path in self._editing)]
            unchanged = shlex.join(["git", "diff-index", "--cached", "--quiet", tree, "--", *others])
            call.env["GIT_EDITOR"] = f"{noted}; test $tree = {tree} || {unchanged} && :"
            obstacle, output = self.runner(call)
            staged = self._offered.read_text().strip() if self._offered.exists() else ""
            if staged in ("", tree):
                break
            swept = self._swept(planned, tree := staged)
            if not obstacle:
                break
            if swept:
                attempt.swept = swept
                return "swept", ""
        return obstacle, output

    def _swept(self, planned_tree: str, staged_tree: str) -> list[str]:
        """The files in which a hook has staged more than its own edits."""
        paths = self.repository.differing(planned_tree, staged_tree)
        planned, staged = (self.blobs.take(self.repository.entries(it, paths)) for it in (planned_tree, staged_tree))
        working = {path: self._with_hooks_edits(path, entry) for path, entry in self.working(paths).items()}
        self._editing = {path: (planned[path], staged[path]) for path in paths}
        # Taking the hook's own edits out of the file as it was changes nothing, since they were not in it.
        return [it for it in paths if self.blobs.merge(working[it], staged[it], planned[it]) != working[it]]

    def emptied(self, paths: Collection[str]) -> set[str]:
        """Those files that hold nothing uncommitted any more, or a conflict. That is how a stash leaves them."""

        def listed(*command: str) -> set[str]:
            return set(map(name_of, split_nul(self._git(*command, "-z"))))

        unmerged = {record.partition("\t")[2] for record in listed("ls-files", "--unmerged")}
        return ((listed("ls-files") - listed("ls-files", "--modified")) | unmerged).intersection(paths)
