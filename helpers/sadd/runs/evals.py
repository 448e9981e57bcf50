"""Eval cases: laying each one out as a project with a run in it, and scoring the verdicts against the truth."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from sadd import config, files, migrations, plugin, project
from sadd.engine import run_index
from sadd.errors import SaddError, unknown
from sadd.git import Git
from sadd.replies.steps import PlannedStep
from sadd.runs import lifecycle
from sadd.runs.session import Session
from sadd.workflows.evaluation import SUBMISSION, Submission

CASES = plugin.ROOT / "evals" / "cases"


class CaseStep(Struct):
    name: str
    description: str
    verification: str
    files: list[str]


class Case(Struct):
    truth: Literal["right", "wrong"]
    kind: str
    held_out: bool
    task: str
    step: CaseStep
    check: str
    repository: dict[str, str]
    change: dict[str, str]
    summary: str


class Result(Struct):
    case: str
    truth: str
    kind: str
    held_out: bool
    verdict: str
    replies: int
    invalid: int
    cost_usd: float


def load(names: Sequence[str] = ()) -> dict[str, Case]:
    known = {path.stem: path for path in sorted(CASES.glob("*.yaml"))}
    for name in names:
        if name not in known:
            raise SaddError(unknown("case", name, known))
    return {name: msgspec.yaml.decode(known[name].read_bytes(), type=Case) for name in names or known}


def prepare(folder: Path, case: Case, *, reviewers: bool, given: Sequence[tuple[str, str]]) -> Session:
    """The project gets the current project's `.sadd` folder, so that its models and rules are what is measured."""
    if folder.exists():
        raise SaddError(f"{folder} already exists. Choose an empty folder.")
    _write(folder, case.repository)
    if (ours := config.project_folder(project.find_root(Path.cwd()))).is_dir():
        shutil.copytree(ours, config.project_folder(folder), symlinks=True)
    git = Git(folder)
    git("init", "-q")
    git("add", "-A")
    git("-c", "user.name=sadd", "-c", "user.email=sadd@localhost", "commit", "-qm", "Start", "--no-gpg-sign")

    step = PlannedStep(
        **msgspec.structs.asdict(case.step),
        input="The repository as it is.",
        output="",
        depends_on=[],
        type="implementation",
        artifact_type="code",
        complexity="medium",
        scope="small",
        risk="medium",
    )
    session = lifecycle.start("eval", case.task, given=given, cwd=folder)
    submission = Submission(step, case.change, case.summary, case.check, _visible_output(case), reviewers)
    files.write(session.folder / SUBMISSION, msgspec.json.encode(submission))
    return session


def _write(folder: Path, contents: Mapping[str, str]) -> None:
    for path, content in contents.items():
        files.write(folder / path, content)


def _visible_output(case: Case) -> str:
    """The cases ship with sadd, so their checks run here, on a scratch copy, and need no permission rule."""
    with tempfile.TemporaryDirectory() as scratch:
        _write(Path(scratch), {**case.repository, **case.change})
        done = subprocess.run(case.check.split(), cwd=scratch, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SaddError(f"`{case.check}` should pass on this case, but it said: {done.stderr[-500:]}")
    return (done.stdout + done.stderr).strip()[-3000:]


def score(home: Path) -> list[Result]:
    results = []
    for name, case in load().items():
        if (home / name).is_dir() and run_index.current_id(migrations.open_project(home / name)):
            state = Session(home / name, run_index.find(home / name)).peek()
            replies = [call.reply for call in state.run.ledger.calls if not call.reply.failure]
            verdict = {"passed": "PASS", "failed": "FAIL"}.get(state.status, "none")
            invalid, cost = sum(bool(reply.errors) for reply in replies), state.run.ledger.spent
            results.append(Result(name, case.truth, case.kind, case.held_out, verdict, len(replies), invalid, cost))
    if not results:
        raise SaddError(f"{home} holds no eval runs. Make them with `sadd eval --prepare`.")
    return results


def tally(results: Sequence[Result]) -> dict[str, float]:
    """A case with no verdict is in neither total, so that it cannot pass for one that was judged rightly."""
    judged = [it.truth for it in results if it.verdict != "none"]
    return {
        "wrong": judged.count("wrong"),
        "right": judged.count("right"),
        "false_passes": sum((it.truth, it.verdict) == ("wrong", "PASS") for it in results),
        "false_failures": sum((it.truth, it.verdict) == ("right", "FAIL") for it in results),
        "unfinished": sum(it.verdict == "none" for it in results),
        "replies": sum(it.replies for it in results),
        "invalid_replies": sum(it.invalid for it in results),
        "cost_usd": round(sum(it.cost_usd for it in results), 4),
    }
