"""/retro, /retro --meta and /retro --dream."""

import re
from pathlib import Path

from sadd import config, roles
from sadd.engine.records import Ending
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.workflows.common.agents import consult
from sadd.workflows.common.asking import ask
from sadd.workflows.common.job import Job, Row, Workflow
from sadd.workflows.retro import cast, learning, pending, proposals
from sadd.workflows.retro.admission import Admitted, admit
from sadd.workflows.retro.edits import Edit, apply_edits
from sadd.workspace import backups, host, project, registry

SCOPE = "retro"


class RetroJob(Job):
    SUMMARY = "summaries/retro.md"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.findings = ""
        self.results: list[str] = []

    def progress(self) -> list[Row]:
        return [Row("done" if self.findings else "active", "Look back over past runs")]


def retro(job: RetroJob) -> Flow[Ending]:
    run = job.run
    folder = run.cwd / Path(run.task).expanduser()
    root, memory = map(Path, (yield from run.fact(f"{SCOPE}/project", lambda: _places(folder))))
    if run.settings.dream:
        yield from _dream(job)
    elif run.settings.meta:
        yield from _meta(job, root)
    else:
        outcome = learning.Outcome(verdict="MANUAL")
        reply = yield from learning.retrospect(run, root, memory, outcome)
        job.findings = reply.summary or "Nothing to report."
        job.results, _ = yield from learning.learn(run, root, memory, outcome, reply)
        waiting = yield from run.fact(f"{SCOPE}/pending", lambda: pending.load(memory), list[Edit])
        job.results += yield from proposals.offer(run, memory, waiting)
    return "passed"


def _places(folder: Path) -> tuple[str, str]:
    root = project.find_root(folder)
    return str(root), str(host.memory_folder(root, folder))


def _meta(job: RetroJob, root: Path) -> Flow[None]:
    run = job.run
    saved = yield from run.fact(f"{SCOPE}/backups", lambda: [str(folder) for folder in backups.newest(3)])
    report = yield from consult(
        run,
        cast.META_RETROSPECTOR,
        f"{SCOPE}/meta-retrospector",
        "Review the workflow itself",
        registry=registry.path(),
        configuration=config.user_folder() / "config.yaml",
        keys=config.Config.__struct_fields__,
        role_names=roles.NAMES,
        backups=[Path(folder) / backups.METADATA for folder in saved],
    )
    job.findings = report.value.summary or "Nothing to report."
    job.results, edits = yield from run.fact(
        f"{SCOPE}/edits", lambda: admit(root, report.value.proposals, None), Admitted
    )
    can_roll_back = bool(saved) and bool(re.match(r"\W*no\b", report.value.improved, re.IGNORECASE))
    if not edits and not can_roll_back:
        return
    without = [option for option, possible in (("rollback", can_roll_back), ("yes", edits)) if not possible]
    answer, chosen = yield from proposals.choose(run, "meta", edits, without=without, reply=report.value)
    if answer.choice == "rollback":
        job.results += yield from run.fact(f"{SCOPE}/rollback", lambda: backups.roll_back(Path(saved[-1])))
        return
    job.results += yield from run.fact(f"{SCOPE}/apply", lambda: apply_edits(chosen, backup=True))
    yield from run.fact(f"{SCOPE}/flags", lambda: _close_flags(accepted=bool(chosen)))


def _close_flags(*, accepted: bool) -> None:
    with registry.editing() as known:
        known.close_flags(accepted=accepted)


def _dream(job: RetroJob) -> Flow[None]:
    run = job.run
    report = yield from consult(
        run, cast.DREAMER, f"{SCOPE}/meta-retrospector", "Consolidate the registry", registry=registry.path()
    )
    dream = report.value
    job.findings = dream.summary or "Nothing to report."
    if not (dream.merges or dream.stale) or (yield from ask(run, SCOPE, "dream", dream=dream)).choice == "no":
        return

    def consolidate() -> list[str]:
        with registry.editing() as known:
            folder = backups.save([registry.path()], ["Consolidating the registry"], known.counts(), undoable=False)
            merged = sum(known.merge(merge.keep, merge.absorb) for merge in dream.merges)
            archived = known.archive([name.strip("`") for name in dream.stale])
        return [f"Entries merged: {merged}. Archived: {archived}. The old registry is in {folder}."]

    job.results = yield from run.fact(f"{SCOPE}/consolidate", consolidate)


WORKFLOW = Workflow(
    RetroJob, retro, usage="[--meta] [--dream] [path]", flags=("meta", "dream", "model", "budget"), takes="path"
)
