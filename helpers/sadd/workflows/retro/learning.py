"""The retrospective: a model names the patterns, and code does the counting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.replies.retro import Retrospective
from sadd.replies.shapes import Shape
from sadd.workflows.common.agents import Report, consult
from sadd.workflows.retro import cast, pending
from sadd.workflows.retro.admission import Admitted, admit
from sadd.workspace import files, registry
from sadd.workspace.registry import Registry

SKILL_LOG = "pir_skill_log.md"
# "Models used". Logs are counted by this prefix, so it is the same in every language.
MODELS = "- 使用モデル:"
OBSERVATIONS = "experimental_observations.md"
COST_REVIEW_EVERY = 20


@dataclass
class Outcome:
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


def retrospect(run: Run, root: Path, memory: Path, outcome: Outcome) -> Flow[Retrospective]:
    report = yield from consult(
        run,
        cast.RETROSPECTOR,
        "retro/retrospector",
        "Retrospect",
        model="opus" if outcome.inner or outcome.outer else "sonnet",
        file="retrospective.md",
        root=root,
        memory=memory,
        outcome=outcome,
        registry=registry.path(),
        observations=registry.path().with_name(OBSERVATIONS),
    )
    return report.value


def learn(run: Run, root: Path, memory: Path, outcome: Outcome, reply: Retrospective) -> Flow[Admitted]:
    """Do the bookkeeping. Return advice for the summary, and the proposals that the evidence allows."""

    def keep_books() -> Admitted:
        with registry.editing() as known:
            if outcome.had_failure or outcome.manual:
                for seen in reply.patterns:
                    known.observe(seen.pattern, seen.symptom, seen.agent, str(root), run.id, recount=not outcome.manual)
            else:
                known.count_clean_run(str(root), run.id)
            advice = _advise(known, memory, outcome, [seen.pattern for seen in reply.patterns])
            refused, edits = admit(root, reply.proposals, known)
        pending.save(memory, [*pending.load(memory), *edits])
        for experiment in outcome.experiments:
            metrics = f"inner={outcome.inner} outer={outcome.outer} phantom={outcome.phantoms}"
            result = "needed fixes" if outcome.had_failure else "clean"
            row = (run.day, experiment, str(root), run.id, metrics, outcome.verdict, result)
            files.append_once(registry.path().with_name(OBSERVATIONS), f"- {' | '.join(row)}\n")
        return advice + refused, edits

    return run.fact("retro/books", keep_books, Admitted)


def _advise(known: Registry, memory: Path, outcome: Outcome, seen: list[str]) -> list[str]:
    log = memory / SKILL_LOG
    runs = [
        row for row in (log.read_text(errors="replace") if log.is_file() else "").split("\n") if row.startswith(MODELS)
    ]
    loops = [min(map(int, re.findall(r"(?:INNER|OUTER)_LOOP=(\d+)", row)), default=0) for row in runs[-2:]]
    if not outcome.manual:
        if len(loops) == 2 and min(loops) >= 2:
            known.flag("(b) both loops ran twice or more in two runs in a row", seen, "Fixes do not converge.")
        for pattern in filter(None, map(known.find, seen)):
            if pattern.status == registry.GENERALISED and pattern.count >= 3:
                known.flag("(a) a generalised pattern keeps recurring", [pattern.name], pattern.symptom)
            if max(pattern.projects.values(), default=0) >= 5 and pattern.status != registry.EXTRACTED:
                known.flag("(c) a pattern was seen five times in one project", [pattern.name], pattern.symptom)
    advice = []
    if known.has_open_flags:
        advice.append("The workflow itself may need changing. `/retro --meta` looks into it.")
    if known.is_large:
        advice.append("The pattern registry has grown large. `/retro --dream` consolidates it.")
    if runs and len(runs) % COST_REVIEW_EVERY == 0:
        advice.append(f"{len(runs)} runs are logged in {log}: a good time to review which models are worth their cost.")
    return advice
