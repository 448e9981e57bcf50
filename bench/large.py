"""The commands about one run, on a small input and on one ten times the size, to show how time grows."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import jobs, table
from bench.snapshots import many_files
from bench.timing import LAUNCH, median, rewinder, run_until, time_sadd, timer
from sadd.engine.records import Reply
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act, Cast

Timings = Iterator[tuple[str, float]]


def long_run(project: Path, scale: int) -> Timings:
    run_until(project, jobs.chain(10 * scale), "")
    reports = ("report", "report --html", "report --pr", "status", "versions step1.py")
    for words in (*reports, "commit", "undo", "undo --step 2", "prune --dry-run"):
        yield f"{words}, after 10 and 100 steps", time_sadd(project, words)
    for words in ("undo --step 2 --yes", "undo --redo --yes", "commit --squash --yes"):
        yield f"{words}, after 10 and 100 steps", time_sadd(project, words, runs=1)


def open_run(project: Path, scale: int) -> Timings:
    rewind = rewinder(run_until(project, jobs.chain(10 * scale), f"step-{10 * scale}/judge-1").journal.path)
    for words in (["tell", "Use cents"], ["stop"], ["resume", "--json"]):
        yield f"{words[0]}, in step 10 and step 100", median(timer([*LAUNCH, *words], project, before=rewind))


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
    for name, words in (("show", ""), ("tick", "'Item 499'"), ("add", "'One more'")):
        yield f"handoff {name}, 500 and 5,000 lines", time_sadd(project, f"handoff {name} {words}")
    draft = "".join(f"done: Item {number}\nstep: Later {number}\n" for number in range(10 * scale))
    yield "handoff write, 20 and 200 changes to those", time_sadd(project, "handoff write", draft, runs=1)


def edit_widely(project: Path, names: list[str], flags: str = "") -> Session:
    """Play a run of one step until its implementer has changed all these files, and has yet to report."""
    cast = Cast({"step-planner": replies.plan(1), "implementer": Act()})
    session = run_until(project, cast, "step-1/implementer-1", f"{flags} {jobs.TASK}")
    session.submit("step-1/meta-judge-1", lambda _: Reply(replies.rubric()))
    shop.write(session.root, {name: f"{name} is new\n" for name in names})
    return session


def wide_change(project: Path, scale: int) -> Timings:
    names = committed_files(project, 1000 * scale)
    edit_widely(project, names)
    for name, words, typed in (
        ("submit", "submit step-1/implementer-1 --json", replies.handoff(names)),
        ("the end of the run", "submit step-1/judge-1", replies.findings()),
        *((words, words, "") for words in ("report --pr", "undo --yes", "undo --redo --yes", "commit", "commit --yes")),
    ):
        yield f"{name}, 1,000 and 10,000 files changed", time_sadd(project, words, typed, runs=1)
    if not set(names) <= set(shop.shell(project, "git diff --name-only HEAD~1 HEAD").split()):
        raise SystemExit("The wide change was not redone and committed.")


def shared_files(project: Path, scale: int) -> Timings:
    """The user edits every file that the run has changed, as their formatter may, so each needs a merge."""
    names, lines = [f"part{number}.py" for number in range(20 * scale)], "a\nb\nc\n"
    shop.write(project, {name: f"{name}\n{lines}" for name in names})
    session = edit_widely(project, [])
    shop.write(project, {name: f"{name} is new\n{lines}" for name in names})
    session.submit("step-1/implementer-1", lambda _: Reply(replies.handoff(names)))
    session.stop()
    shop.write(project, {name: f"{name} is new\n{lines}mine\n" for name in names})
    time_sadd(project, "resume --json", runs=1)
    for name, words in (("the end of the run", "submit step-1/judge-1"), ("undo --yes", "undo --yes")):
        yield f"{name}, 20 and 200 files that you edited too", time_sadd(project, words, replies.findings(), runs=1)


def committed_files(project: Path, count: int) -> list[str]:
    names = many_files(project, count)
    shop.shell(project, "git add -A; git -c gc.auto=0 commit -qm Files; git gc -q")
    return names


def show_growth(title: str, scratch: Path, *scenes: Callable[[Path, int], Timings]) -> None:
    table.start(title, "What", "Small, ms", "Ten times the size, ms", "Growth")
    for scene in scenes:
        small, large = (dict(scene(shop.create(scratch / f"{scene.__name__}{scale}"), scale)) for scale in (1, 10))
        for name in small:
            table.row(name, f"{small[name]:.0f}", f"{large[name]:.0f}", table.against(large[name] / small[name], 10, 1))


def measure(scratch: Path) -> None:
    show_growth("Large inputs", scratch, long_run, open_run, long_replies, long_handoff, wide_change, shared_files)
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
