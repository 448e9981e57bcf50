"""Laying an eval case out as a project with a review in it. Nothing in the project, or in its name, tells the truth."""

import hashlib
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sadd import config, files
from sadd.errors import SaddError
from sadd.git import Git, is_repository, split_nul
from sadd.messages import _
from sadd.runs import eval_cases, lifecycle
from sadd.runs.eval_cases import Case, CommitCase, WrittenCase
from sadd.runs.session import Session
from sadd.snapshots.committed import commit_named, empty_tree
from sadd.text import code

Mode = Literal["judge", "reviewers", "plain"]
_AUTHOR = ("-c", "user.name=sadd", "-c", "user.email=sadd@localhost")
_SETUP_SECONDS = 1800


def folder_of(home: Path, name: str) -> Path:
    """Every brief gives this path, and a case's name may say what is wrong with it."""
    return home / f"case-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


@dataclass
class Layout:
    home: Path
    # The user's own project. Each case gets its `.sadd` folder, so that its models and rules are what is measured.
    root: Path
    # Holds a clone of each public repository, under the repository's name.
    clones: Path | None
    mode: Mode
    given: Sequence[tuple[str, str]]

    @property
    def hidden(self) -> list[Path]:
        """The folders that hold the truth, or the later history."""
        folders = [eval_cases.SHIPPED, eval_cases.saved_folder(self.root), *filter(None, [self.clones])]
        return [folder for folder in folders if not self.home.is_relative_to(folder)]

    def prepare(self, name: str, case: Case) -> Session:
        folder = folder_of(self.home, name)
        if folder.exists():
            raise SaddError(_("{folder} already exists. Choose an empty folder.").format(folder=folder))
        folder.mkdir(parents=True)
        try:
            Git(folder)("init", "-q", "--template=")
            if isinstance(case, WrittenCase):
                self._write(folder, case)
            else:
                self._copy(folder, case)
                _set_up(folder, case.setup)
            given = [*self.given, ("since", "HEAD~1"), *(("check", command) for command in case.checks)]
            given += [("all-reviewers", ""), ("no-judge", "")] * (self.mode == "reviewers")
            workflow = "eval" if self.mode == "plain" else "review"
            return lifecycle.start(workflow, f"-- {case.asked}", given=given, cwd=folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def _write(self, folder: Path, case: WrittenCase) -> None:
        for contents, message in ((case.repository, "Start"), (case.change, case.summary)):
            for path, content in contents.items():
                files.write(folder / path, content)
            Git(folder)("add", "-A")
            self._commit(folder, message)

    def _copy(self, folder: Path, case: CommitCase) -> None:
        """Only the files of the commit and of its parent cross over, so there is no other history to find."""
        source, git = self._source(case), Git(folder)
        header = _commit_in(source, case.commit)
        # A shallow clone hides a parent that it lacks from every command but this one.
        parent = found[1] if (found := re.search(r"^parent (\w+)", header, re.MULTILINE)) else ""
        before, after = _commit_in(source, parent).split()[1] if parent else empty_tree(source), header.split()[1]
        pack = source("pack-objects", "-q", "--revs", "--stdout", stdin=f"{before}\n{after}\n".encode())
        git("index-pack", "--stdin", stdin=pack)
        for tree, message in ((before, "Start"), (after, "")):
            git("read-tree", "--reset", "-u", tree)
            self._commit(folder, message)
        # Some builds take their version from the latest tag.
        if parent and (tag := source("describe", "--tags", "--abbrev=0", parent, allow=[128]).decode().strip()):
            git("update-ref", f"refs/tags/{tag}", "HEAD~1")

    def _source(self, case: CommitCase) -> Git:
        if not case.repository:
            return Git(self.root)
        if not self.clones:
            said = _("It needs a clone of {repository}. Name the folder that holds it with --clones.")
            raise SaddError(said.format(repository=case.repository))
        folder = self.clones / case.repository.rpartition("/")[2]
        if not is_repository(folder) and not (folder / "HEAD").is_file():
            raise SaddError(
                _("{folder} is not a clone of {repository}.").format(folder=folder, repository=case.repository)
            )
        return Git(folder)

    def _commit(self, folder: Path, message: str) -> None:
        git, ours, theirs = Git(folder), config.project_folder(self.root), config.project_folder(folder)
        git("rm", "-rqf", "--ignore-unmatch", theirs.name)
        if ours.is_dir():
            without_cases = shutil.ignore_patterns(eval_cases.saved_folder(self.root).name)
            shutil.copytree(ours, theirs, symlinks=True, ignore=without_cases, dirs_exist_ok=True)
            git("add", "-Af", theirs.name, allow=[128])
        git(*_AUTHOR, "commit", "-q", "--allow-empty", "--allow-empty-message", "--no-gpg-sign", "-m", message)


def _commit_in(source: Git, name: str) -> str:
    """Its header, which starts with its tree."""
    if not (commit := commit_named(source, name)):
        raise SaddError(_("{folder} lacks the commit {commit}.").format(folder=source.folder, commit=name))
    return source("cat-file", "commit", commit).partition(b"\n\n")[0].decode(errors="replace")


def _set_up(folder: Path, commands: Sequence[str]) -> None:
    """What the commands leave behind, such as an environment or a lock file, is no part of the change."""
    for command in commands:
        try:
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_SETUP_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise SaddError(_("Its set-up command {command} did not end.").format(command=code(command))) from None
        if done.returncode:
            said = done.stdout.decode(errors="replace").strip()[-1000:]
            raise SaddError(_("Its set-up command {command} failed: {said}").format(command=code(command), said=said))
    git = Git(folder)
    git("reset", "-q", "--hard")
    left = split_nul(git("ls-files", "-z", "--others", "--directory", "--exclude-standard"))
    lines = (b"/%b\n" % re.sub(rb"[][*?\\]", rb"\\\g<0>", name) for name in left)
    files.write(folder / ".git" / "info" / "exclude", b"".join(lines))
