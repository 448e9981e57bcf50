"""The files that sadd writes in the project. Each has a private copy, and none may fail the project's own checks."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from sadd import files, project
from sadd.files import numbered
from sadd.git import Git, is_repository, tracked

# In the run's folder, the plan that `--plan` named, as it was written.
WRITTEN_PLAN = "attachments/written-plan.md"


class Copies:
    """A private folder of files. Their names get an ending, since some linters look into `.git` too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __getitem__(self, name: str) -> Path:
        return self.folder / f"{name}.copy"

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".copy") for name in names_in(self.folder) if name.endswith(".copy"))


class RunFolder:
    """RUN_DIR, which is only a view: whatever sweeps it away, it can be written again."""

    def __init__(self, root: Path, private: Path) -> None:
        self._root, self.copies = root, Copies(private / "view")
        self.path = root / project.RUNS / private.name

    def write(self, name: str, content: str | bytes) -> None:
        project.runs_folder(self._root)
        if name.endswith(".md") and isinstance(content, str):
            # The markdownlint command reads no configuration in a subfolder.
            content = content.removesuffix("\n") + "\n\n<!-- markdownlint-disable-file -->\n"
        for path in (self.copies[name], self.path / name):
            files.write(path, content)

    def back_up(self) -> None:
        """Keep what people and the workflow have written in the notes at the top of the folder."""
        for path in self.path.glob("*.md"):
            copy = self.copies[path.name]
            if path.is_file() and (not copy.exists() or path.stat().st_ctime_ns >= copy.stat().st_mtime_ns):
                files.write(copy, path.read_bytes())

    @property
    def is_stashed(self) -> bool:
        stashed = f"refs/stash^3:{self.path.relative_to(self._root)}".encode()
        return is_repository(self._root) and b" tree " in Git(self._root)("cat-file", "--batch-check", stdin=stashed)

    def write_again(self) -> None:
        project.runs_folder(self._root)
        self.path.mkdir(exist_ok=True)
        for name in self.copies:
            if not (self.path / name).exists():
                files.write(self.path / name, self.copies[name].read_bytes())


class OwnFiles:
    """The reports, plan records and designs of all of a project's runs."""

    def __init__(self, root: Path) -> None:
        private = project.private_folder(root)
        self._root, self.copies, self._aside = root, Copies(private / "published"), Copies(private / "aside")

    def publish(self, name: str, content: bytes) -> None:
        """Whatever someone has added to an earlier version stays, above the new one."""
        theirs = (self._root / name).read_bytes() if self.was_edited(name) else b""
        if not theirs.endswith(content):
            files.write(self._root / name, theirs + b"\n---\n\n" + content if theirs else content)
        files.write(self.copies[name], content)

    def was_edited(self, name: str) -> bool:
        """Whether a published file now holds something else."""
        file, copy = self._root / name, self.copies[name]
        return copy.is_file() and file.is_file() and file.read_bytes() != copy.read_bytes()

    def are_named_in(self, output: str) -> bool:
        return project.RUNS in output or any(Path(name).name in output for name in self.copies)

    @property
    def are_aside(self) -> bool:
        return self._aside.folder.exists()

    def set_aside(self, output: str) -> None:
        """Move them out of the project. An edited one stays, as does a committed one that `output` does not name."""
        if self.are_aside:
            return
        self._aside.folder.mkdir()
        published = {name for name in self.copies if (self._root / name).is_file()}
        committed = {name for name in tracked(self._root) & published if Path(name).name not in output}
        names = [name for name in published - committed if not self.was_edited(name)]
        for name in names_in(self._root / project.RUNS):
            if name.partition("/")[0] not in project.FIXTURES:
                names.append(f"{project.RUNS}/{name}")
        for name in names:
            _move(self._root / name, self._aside[name])

    def others(self, paths: Iterable[str]) -> list[str]:
        """Those that sadd did not write."""
        return [path for path in paths if not self.copies[path].exists()]

    def put_back(self) -> None:
        """A file that was saved meanwhile stays, and ours goes beside it."""
        if not self.are_aside:
            return
        for name in list(self._aside):
            path, content = self._root / name, self._aside[name].read_bytes()
            places = (path.with_stem(stem) for stem in numbered(path.stem))
            _move(self._aside[name], next(it for it in places if not it.exists() or it.read_bytes() == content))
        shutil.rmtree(self._aside.folder, ignore_errors=True)


def names_in(folder: Path) -> Iterator[str]:
    return (str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
