"""Scoring the verdicts of eval runs against the truth."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sadd import migrations
from sadd.engine import run_index
from sadd.engine.ledger import Ledger
from sadd.errors import SaddError
from sadd.messages import _
from sadd.rules.standing import RED
from sadd.runs.eval_cases import Case
from sadd.runs.eval_projects import Mode, folder_of

# A "regression probe" passes without the change and fails with it. A "failing probe" fails without it too, as one of
# new behaviour does.
ShownBy = Literal["", "check", "regression probe", "failing probe"]


class Result(Struct, kw_only=True):
    case: str
    project: str
    mode: Mode
    truth: str
    kind: str
    held_out: bool
    verdict: str
    # For a FAIL, what the engine itself ran and saw fail.
    shown_by: ShownBy
    unverified: list[str]
    agents: int
    replies: int
    reply_bytes: int
    invalid: int
    cost_usd: float
    # Code cannot tell whether a change was failed for its real cause, so both sides are given.
    cause: str
    findings: list[str]


def score(home: Path, cases: Mapping[str, Case]) -> list[Result]:
    results = []
    for name, case in cases.items():
        # Earlier releases named the folder after the case.
        for folder in filter(Path.is_dir, (folder_of(home, name), home / name)):
            if run := run_index.current_id(migrations.open_project(folder)):
                results.append(_result(name, case, folder, run_index.ledger_of(folder, run)))
    if not results:
        raise SaddError(_("{folder} holds no eval runs. Make them with `sadd eval --prepare`.").format(folder=home))
    return results


def _result(name: str, case: Case, folder: Path, ledger: Ledger) -> Result:
    replies = [call.reply for call in ledger.calls if not call.reply.failure]
    said = {it.subject: it for it in ledger.judgements if not it.stale}.values()
    is_plain = ledger.start.workflow == "eval" and bool(ledger.start.settings.base)
    findings = [f"[{severity}] {text}" for it in said for severity, text in it.findings]
    return Result(
        case=name,
        project=str(folder),
        mode="plain" if is_plain else "reviewers" if ledger.start.settings.no_judge else "judge",
        truth=case.truth,
        kind=case.kind,
        held_out=case.held_out,
        verdict={"passed": "PASS", "failed": "FAIL"}.get(ledger.status, "none"),
        shown_by=_shown_by(ledger) if ledger.status == "failed" else "",
        unverified=ledger.end.unverified if ledger.end else [],
        agents=ledger.launches.total(),
        replies=len(replies),
        reply_bytes=sum(len(reply.text.encode()) for reply in replies),
        invalid=sum(bool(reply.errors) for reply in replies),
        cost_usd=ledger.spent,
        cause=case.cause if case.truth == "wrong" else "",
        findings=[it.summary for it in said] if is_plain else findings,
    )


def _shown_by(ledger: Ledger) -> ShownBy:
    """A probe counts only if its finding is one that the change was failed for."""
    if any(check.standing in RED for check in {it.command: it for it in ledger.checks if not it.is_probe}.values()):
        return "check"
    grave = [text for it in ledger.judgements if not it.passed for severity, text in it.findings if severity != "Low"]
    red = [it for it in ledger.probes if it.now.status == "failed" and any(it.finding in text for text in grave)]
    return "regression probe" if any(it.shows_change for it in red) else "failing probe" if red else ""


def tally(results: Sequence[Result]) -> dict[str, float]:
    """A case with no verdict is in neither total, so that it cannot pass for one that was judged rightly."""
    judged = [it.truth for it in results if it.verdict != "none"]
    caught = [it for it in results if (it.truth, it.verdict) == ("wrong", "FAIL")]
    doubted = [it for it in results if (it.truth, it.verdict) == ("right", "FAIL")]
    return {
        "wrong": judged.count("wrong"),
        "right": judged.count("right"),
        "false_passes": judged.count("wrong") - len(caught),
        "false_failures": len(doubted),
        "false_failures_unshown": sum(not it.shown_by for it in doubted),
        "caught": len(caught),
        "caught_by_probe": sum(it.shown_by.endswith("probe") for it in caught),
        "caught_by_regression_probe": sum(it.shown_by == "regression probe" for it in caught),
        "unfinished": sum(it.verdict == "none" for it in results),
        "agents": sum(it.agents for it in results),
        "replies": sum(it.replies for it in results),
        "reply_bytes": sum(it.reply_bytes for it in results),
        "invalid_replies": sum(it.invalid for it in results),
        "cost_usd": round(sum(it.cost_usd for it in results), 4),
    }
