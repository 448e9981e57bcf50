"""Every other public command on a small input and on one ten times the size, to show how time grows."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import jobs, table
from bench.snapshots import many_files
from bench.timing import LAUNCH, median, rewinder, run_until, timer
from stage import replies, shop
from stage.cast import Act, Cast

Timings = Iterator[tuple[str, float]]


def long_run(project: Path, scale: int) -> Timings:
    run_until(project, jobs.chain(10 * scale), "")
    for words in (["report"], ["report", "--html"], ["status"], ["undo"], ["prune", "--dry-run"]):
        yield f"{' '.join(words)}, after 10 and 100 steps", median(timer([*LAUNCH, *words], project))


def long_replies(project: Path, scale: int) -> Timings:
    session = run_until(project, jobs.chain(1), "step-1/implementer-1")
    shop.write(project, {"step1.py": ""})
    rewind, notes = rewinder(session.journal.path), f"- {jobs.prose(95)}\n" * (1000 * scale)
    reply = replies.handoff(["step1.py"], more=f"### Verification Points\n{notes}")
    yield (
        "submit, 0.1 and 1 MB of Markdown",
        median(timer([*LAUNCH, "submit", "step-1/implementer-1"], project, reply, rewind)),
    )
    reply = replies.rubric(pitfalls=1250 * scale)
    yield (
        "submit, 0.1 and 1 MB of YAML",
        median(timer([*LAUNCH, "submit", "step-1/meta-judge-1"], project, reply, rewind)),
    )


def long_handoff(project: Path, scale: int) -> Timings:
    boxes = "".join(f"- [ ] Item {number}: {jobs.prose(60)}\n" for number in range(500 * scale))
    shop.write(project, {".ai-pir-runs/handoff.md": f"## Remaining TODO\n{boxes}"})
    for words in (["show"], ["tick", "Item 499"], ["add", "One more"]):
        yield f"handoff {words[0]}, 500 and 5,000 lines", median(timer([*LAUNCH, "handoff", *words], project))


def wide_change(project: Path, scale: int) -> Timings:
    names = many_files(project, 1000 * scale)
    session = run_until(project, Cast({"step-planner": replies.plan(1), "implementer": Act()}), "step-1/implementer-1")
    subprocess.run(
        [*LAUNCH, "submit", "step-1/meta-judge-1"],
        cwd=project,
        input=replies.rubric().encode(),
        capture_output=True,
        check=True,
    )
    shop.write(project, {name: f"{name} is new\n" for name in names})
    for name, words, typed in (
        ("submit", ["submit", "step-1/implementer-1", "--json"], replies.handoff(names)),
        ("the end of the run", ["submit", "step-1/judge-1"], replies.findings()),
        ("undo", ["undo", "--yes"], ""),
    ):
        yield f"{name}, 1,000 and 10,000 files changed", median(timer([*LAUNCH, *words], project, typed), runs=1)
    if not session.peek().run.ledger.undone:
        raise SystemExit("The wide change was not undone.")


def measure(scratch: Path) -> None:
    table.start("Large inputs", "What", "Small, ms", "Ten times the size, ms", "Growth")
    for scene in (long_run, long_replies, long_handoff, wide_change):
        small, large = (dict(scene(shop.create(scratch / f"{scene.__name__}{scale}"), scale)) for scale in (1, 10))
        for name in small:
            table.row(
                name,
                f"{small[name]:.0f}",
                f"{large[name]:.0f}",
                table.against(large[name] / small[name], 10, 1),
            )
    if real := os.environ.get("BENCH_REPOSITORY"):
        shop.shell(scratch, f"git clone -q '{real}' real")
        count = shop.shell(scratch / "real", "git ls-files | wc -l").strip()
        table.start(f"A clone of {Path(real).name.lstrip('.')} ({count} files)", "Command", "ms")
        for name, command, runs in (
            ("git status", ["git", "status"], 9),
            ("The first snapshot", [*LAUNCH, "snapshot"], 1),
            ("snapshot", [*LAUNCH, "snapshot"], 9),
            ("paths", [*LAUNCH, "paths"], 9),
        ):
            table.row(name, f"{median(timer(command, scratch / 'real'), runs):.0f}")
