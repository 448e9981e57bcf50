"""The retrospective: a model names the patterns, and code does the counting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sadd import files
from sadd.engine.requests import Flow
from sadd.engine.run import Report, Run
from sadd.messages import _
from sadd.notes import registry
from sadd.notes.registry import Registry
from sadd.replies.retro import Retrospective
from sadd.replies.shapes import Shape
from sadd.roles import AGENTS, Role
from sadd.workflows.common.asking import consult
from sadd.workflows.retro import proposals
from sadd.workflows.retro.proposals import Admitted, admit

RETROSPECTOR = Role(AGENTS["retrospector"], "retro/retrospect", Retrospective)
SKILL_LOG = "pir_skill_log.md"
# "Models used". Logs are counted by this prefix, so it is the same in every language.
MODELS = "- 使用モデル:"
OBSERVATIONS = "experimental_observations.md"
COST_REVIEW_EVERY = 20


@dataclass
class Tally:
    verdict: str
    inner: int = 0
    outer: int = 0
    replans: int = 0
    phantoms: int = 0
    strategy_changed: bool = False
    experiments: list[str] = field(default_factory=list)
    plan: Report[Shape] | None = None
    # Every failing review and test.
    failures: Sequence[Report[Shape]] = ()

    @property
    def manual(self) -> bool:
        return self.verdict == "MANUAL"

    @property
    def had_failure(self) -> bool:
        return bool(self.inner or self.outer or self.phantoms)


def retrospect(run: Run, root: Path, memory: Path, tally: Tally) -> Flow[Report[Retrospective]]:
    return consult(
        run,
        RETROSPECTOR,
        "retro/retrospector",
        _("Retrospect"),
        model="opus" if tally.inner or tally.outer else "sonnet",
        file="retrospective.md",
        root=root,
        memory=memory,
        tally=tally,
        registry=registry.path(),
        observations=registry.path().with_name(OBSERVATIONS),
    )


def learn(run: Run, root: Path, memory: Path, tally: Tally, reply: Retrospective) -> Flow[Admitted]:
    """Do the bookkeeping. Return advice for the summary, and the proposals that the evidence allows."""

    def keep_books() -> Admitted:
        with registry.editing() as known:
            if tally.had_failure or tally.manual:
                for seen in reply.patterns:
                    known.observe(seen.pattern, seen.symptom, seen.agent, str(root), run.id, recount=not tally.manual)
            else:
                known.count_clean_run(str(root), run.id)
            advice = _advise(known, memory, tally, [seen.pattern for seen in reply.patterns])
            refused, edits = admit(root, reply.proposals, known)
        proposals.save_pending(memory, [*proposals.load_pending(memory), *edits])
        for experiment in tally.experiments:
            metrics = f"inner={tally.inner} outer={tally.outer} phantom={tally.phantoms}"
            result = "needed fixes" if tally.had_failure else "clean"
            row = (run.day, experiment, str(root), run.id, metrics, tally.verdict, result)
            files.append_once(registry.path().with_name(OBSERVATIONS), f"- {' | '.join(row)}\n")
        return advice + refused, edits

    return run.fact("keep the books", keep_books, Admitted)


def _advise(known: Registry, memory: Path, tally: Tally, seen: list[str]) -> list[str]:
    log = memory / SKILL_LOG
    runs = [
        row for row in (log.read_text(errors="replace") if log.is_file() else "").split("\n") if row.startswith(MODELS)
    ]
    loops = [min(map(int, re.findall(r"(?:INNER|OUTER)_LOOP=(\d+)", row)), default=0) for row in runs[-2:]]
    if not tally.manual:
        if len(loops) == 2 and min(loops) >= 2:
            known.flag("(b) both loops ran twice or more in two runs in a row", seen, "Fixes do not converge.")
        for pattern in filter(None, map(known.find, seen)):
            if pattern.status == registry.GENERALISED and pattern.count >= 3:
                known.flag("(a) a generalised pattern keeps recurring", [pattern.name], pattern.symptom)
            if max(pattern.projects.values(), default=0) >= 5 and pattern.status != registry.EXTRACTED:
                known.flag("(c) a pattern was seen five times in one project", [pattern.name], pattern.symptom)
    advice = []
    if known.has_open_flags:
        advice.append(_("The workflow itself may need changing. `/retro --meta` looks into it."))
    if known.is_large:
        advice.append(_("The pattern registry has grown large. `/retro --dream` consolidates it."))
    if runs and len(runs) % COST_REVIEW_EVERY == 0:
        advice.append(
            _("{count} runs are logged in {log}: a good time to review which models are worth their cost.").format(
                count=len(runs), log=log
            )
        )
    return advice
