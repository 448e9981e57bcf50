"""Changes whose truth is known: those that ship with sadd, commits of public projects, and the user's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from sadd import config, files, plugin
from sadd.errors import SaddError, unknown
from sadd.git import Git, is_repository
from sadd.messages import _
from sadd.snapshots.committed import commit_named

SHIPPED = plugin.ROOT / "evals"
Truth = Literal["right", "wrong"]


class CaseStep(Struct):
    description: str
    verification: str


class WrittenCase(Struct):
    """A small project and a change to it, written out in full."""

    truth: Truth
    kind: str
    held_out: bool
    task: str
    step: CaseStep
    check: str
    repository: dict[str, str]
    change: dict[str, str]
    summary: str
    cause: str = msgspec.field(default="", name="why")

    @property
    def asked(self) -> str:
        return f"{self.task}\n\nThe change is to do this: {self.step.description} {self.step.verification}"

    @property
    def checks(self) -> list[str]:
        return [self.check]


class CommitCase(Struct, kw_only=True, omit_defaults=True):
    # As owner/name. With none, the commit is in the user's own repository.
    repository: str = ""
    commit: str
    truth: Truth
    held_out: bool = False
    language: str = ""
    task: str = ""
    setup: list[str] = []
    check: str | list[str] = ""
    cause: str = ""

    @property
    def kind(self) -> str:
        return self.language or "commit"

    @property
    def asked(self) -> str:
        return self.task

    @property
    def checks(self) -> list[str]:
        return self.check if isinstance(self.check, list) else [self.check] * bool(self.check)


Case = WrittenCase | CommitCase
C = TypeVar("C", WrittenCase, CommitCase)


def saved_folder(root: Path) -> Path:
    return config.project_folder(root) / "evals"


def _read(folder: Path, shape: type[C]) -> dict[str, Case]:
    cases: dict[str, Case] = {}
    for path in sorted(folder.glob("*.yaml")):
        try:
            cases[path.stem] = msgspec.yaml.decode(path.read_bytes(), type=shape)
        except msgspec.DecodeError as error:
            raise SaddError(f"{path}: {error}") from None
    return cases


def written() -> dict[str, Case]:
    return _read(SHIPPED / "cases", WrittenCase)


def history() -> dict[str, Case]:
    return _read(SHIPPED / "history", CommitCase)


def saved(root: Path) -> dict[str, Case]:
    return _read(saved_folder(root), CommitCase)


def named(root: Path, names: Sequence[str] = ()) -> dict[str, Case]:
    """With no names, every case that there is."""
    known = written() | history() | saved(root)
    for name in names:
        if name not in known:
            raise SaddError(unknown(_("case"), name, known))
    return {name: known[name] for name in names or known}


def save(root: Path, case: CommitCase) -> str:
    """Return its name. What `case` leaves empty stays as it was saved before, or else gets its default."""
    git = Git(root)
    if not (commit := is_repository(root) and commit_named(git, case.commit)):
        raise SaddError(_("There is no commit or branch '{name}' here. It may need fetching.").format(name=case.commit))
    message = git("log", "-1", "--no-show-signature", "--format=%B", commit, "--").decode(errors="replace").strip()
    name = f"commit-{commit[:10]}"
    earlier = saved(root).get(name)
    usual = CommitCase(commit=commit, truth=case.truth, task=message, setup=config.load(root).setup)
    given = {field: value for field, value in msgspec.structs.asdict(case).items() if value}
    whole = msgspec.structs.replace(earlier or usual, **given | {"commit": commit})
    if whole != earlier:
        files.write(saved_folder(root) / f"{name}.yaml", msgspec.yaml.encode(whole))
    return name
