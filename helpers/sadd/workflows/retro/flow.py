"""/retro, /retro --meta and /retro --dream."""

import re
from collections.abc import Sequence
from pathlib import Path

from sadd import config, host, project, roles
from sadd.engine.requests import Action, Flow, both
from sadd.engine.run import Run
from sadd.messages import _
from sadd.notes import backups, registry
from sadd.replies.retro import Dream, MetaReview
from sadd.roles import AGENTS, Role
from sadd.workflows.common.asking import ask, consult
from sadd.workflows.common.job import Job, Outcome, Phase, Row
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.retro import learning, proposals
from sadd.workflows.retro.proposals import Admitted, Edit, admit, apply_edits

META_RETROSPECTOR = Role(AGENTS["meta-retrospector"], "retro/meta", MetaReview)
DREAMER = Role(AGENTS["meta-retrospector"], "retro/dream", Dream)
SCOPE = "retro"

# What a role found, and what came of it.
Findings = tuple[str, list[str]]


class LookedBack(Outcome, frozen=True):
    findings: str
    results: list[str] = []


class RetroJob(Job):
    SUMMARY = "summaries/retro.md"
    OUTCOMES = LookedBack

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        return [Row("done" if self.run.ledger.end else "active", _("Look back over past runs"))]


def retro(job: RetroJob) -> Phase:
    run = job.run
    folder = run.cwd / Path(run.task).expanduser()
    root, memory = map(Path, (yield from run.fact("find the project", lambda: _places(folder))))
    looking = (
        _dream(run) if run.settings.dream else _meta(run, root) if run.settings.meta else _learn(run, root, memory)
    )
    findings, results = (yield from both(looking, job.watch.first_snapshot()))[0]
    return [LookedBack(findings or _("Nothing to report."), results)]


def _learn(run: Run, root: Path, memory: Path) -> Flow[Findings]:
    tally = learning.Tally(verdict="MANUAL")
    reply = (yield from learning.retrospect(run, root, memory, tally)).value
    advice, _ = yield from learning.learn(run, root, memory, tally, reply)
    waiting = yield from run.fact("waiting proposals", lambda: proposals.load_pending(memory), list[Edit])
    return reply.summary, advice + (yield from proposals.offer(run, memory, waiting))


def _places(folder: Path) -> tuple[str, str]:
    root = project.find_root(folder)
    return str(root), str(host.memory_folder(root, folder))


def _meta(run: Run, root: Path) -> Flow[Findings]:
    saved = yield from run.fact("newest backups", lambda: [str(folder) for folder in backups.newest(3)])
    report = yield from consult(
        run,
        META_RETROSPECTOR,
        f"{SCOPE}/meta-retrospector",
        _("Review the workflow itself"),
        registry=registry.path(),
        configuration=config.user_folder() / "config.yaml",
        keys=config.Config.__struct_fields__,
        role_names=roles.NAMES,
        backups=[Path(folder) / backups.METADATA for folder in saved],
    )
    summary = report.value.summary
    refused, edits = yield from run.fact(
        "admit the proposals", lambda: admit(root, report.value.proposals, None), Admitted
    )
    can_roll_back = bool(saved) and bool(re.match(r"\W*no\b", report.value.improved, re.IGNORECASE))
    if not edits and not can_roll_back:
        return summary, refused
    without = [option for option, possible in (("rollback", can_roll_back), ("yes", edits)) if not possible]
    answer, chosen = yield from proposals.choose(run, "meta", edits, without=without, reply=report.value)
    if answer.choice == "rollback":
        return summary, refused + (yield from run.fact("roll back", lambda: backups.roll_back(Path(saved[-1]))))
    applied = yield from run.fact("apply the proposals", lambda: apply_edits(chosen, backup=True))
    yield from run.fact("close the flags", lambda: _close_flags(accepted=bool(chosen)))
    return summary, refused + applied


def _close_flags(*, accepted: bool) -> None:
    with registry.editing() as known:
        known.close_flags(accepted=accepted)


def _dream(run: Run) -> Flow[Findings]:
    report = yield from consult(
        run, DREAMER, f"{SCOPE}/meta-retrospector", _("Consolidate the registry"), registry=registry.path()
    )
    dream = report.value
    if not (dream.merges or dream.stale) or (yield from ask(run, SCOPE, "dream", dream=dream)).choice == "no":
        return dream.summary, []

    def consolidate() -> list[str]:
        with registry.editing() as known:
            folder = backups.save([registry.path()], [_("Consolidating the registry")], known.counts(), undoable=False)
            merged = sum(known.merge(merge.keep, merge.absorb) for merge in dream.merges)
            archived = known.archive([name.strip("`") for name in dream.stale])
        return [
            _("Entries merged: {merged}. Archived: {archived}. The old registry is in {folder}.").format(
                merged=merged, archived=archived, folder=folder
            )
        ]

    return dream.summary, (yield from run.fact("consolidate", consolidate))


WORKFLOW = Workflow(
    RetroJob,
    lambda job: "passed" if job.last else retro(job),
    revision=1,
    usage="[--meta] [--dream] [path]",
    flags=("meta", "dream", "model", "budget"),
    takes="path",
)
