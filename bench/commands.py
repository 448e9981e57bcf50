"""The remaining commands, each on a small input and on one ten times the size, and a run in Japanese."""

import shutil
from pathlib import Path

from bench import jobs, table
from bench.large import Timings, committed_files, edit_widely, show_growth
from bench.timing import LAUNCH, in_turns, median, rewinder, run_until, time_sadd, timer
from sadd.engine.records import Reply
from sadd.runs import eval_cases
from stage import replies, shop
from stage.cast import Cast
from stage.host import Host
from stage.server import Server


def many_runs(project: Path, scale: int) -> Timings:
    run = run_until(project, jobs.chain(10), "")
    for number in range(1, 10 * scale):
        for folder in (run.private, run.folder):
            shutil.copytree(folder, folder.with_name(f"20200101-{number:06}-earlier"))
    for words in ("runs", "status", "prune --keep 1 --dry-run"):
        yield f"{words}, with 10 and 100 runs", time_sadd(project, words)
    yield "prune --keep 1, with 10 and 100 runs", time_sadd(project, "prune --keep 1", runs=1)


def many_worktrees(project: Path, scale: int) -> Timings:
    """Every other one has been committed, and so can go."""
    for number in range(2 * scale):
        run = run_until(project, jobs.chain(1), "", f"--worktree Part {number} of the cart").id
        if number % 2:
            time_sadd(project, f"commit --yes --run {run}", runs=1)
    for words in ("runs", "status"):
        yield f"{words}, with 2 and 20 worktrees", time_sadd(project, words)
    yield "prune, with 2 and 20 worktrees", time_sadd(project, "prune", runs=1)


def wide_worktree(project: Path, scale: int) -> Timings:
    names = committed_files(project, 1000 * scale)
    session = edit_widely(project, names, "--worktree")
    session.submit("step-1/implementer-1", lambda _: Reply(replies.handoff(names)))
    session.submit("step-1/judge-1", lambda _: Reply(replies.findings()))
    for words in ("apply", "apply --yes", "prune"):
        yield f"{words}, 1,000 and 10,000 files changed", time_sadd(project, words, runs=1)
    if session.root.exists():
        raise SystemExit("The worktree was not applied and pruned.")


def written_plan(project: Path, scale: int) -> Timings:
    body = f"- Edit `cart.py` so that {jobs.prose(70)}\n" * 90
    steps = "".join(f"## Task {number + 1}: Part {number + 1}\n\n{body}\n" for number in range(10 * scale))
    shop.write(project, {"plan.md": f"# Discounts\n\n{steps}## Checks\n\n- `{shop.TEST}`\n"})
    for name in ("do-in-steps", "pir2"):
        yield f"start {name} --plan, 0.1 and 1 MB", time_sadd(project, f"start {name}", "--plan plan.md", runs=1)
        time_sadd(project, "stop", runs=1)


def _review(project: Path, count: int, size: str) -> Timings:
    shop.write(project, {".sadd/config.yaml": "checks: none\n"})
    shop.write(project, {name: f"{name} is new\n" for name in committed_files(project, count)})
    yield f"a review's start, {size} files changed", time_sadd(project, "start review", runs=1)
    yield f"a review's end, {size} files changed", time_sadd(project, "submit review/judge-1", replies.graded(), runs=1)


def small_review(project: Path, scale: int) -> Timings:
    return _review(project, 5 * scale, "5 and 50")


def wide_review(project: Path, scale: int) -> Timings:
    return _review(project, 1000 * scale, "1,000 and 10,000")


def evaluation(project: Path, scale: int) -> Timings:
    home = project.with_name(f"{project.name}-cases")
    names = " ".join([name for name in eval_cases.written() if name.startswith("py-")][:scale])
    yield "eval --prepare, 1 and 10 cases", time_sadd(project, f"eval --prepare '{home}' {names}", runs=1)
    for case in home.iterdir():
        time_sadd(case, "submit review/judge-1", replies.graded(), runs=1)
    # It exits 1 for the wrong changes, which this judge has passed.
    scoring = timer(["sh", "-c", '"$@"; [ $? -le 1 ]', "sh", *LAUNCH, "eval", "--score", str(home)], project)
    yield "eval --score, 1 and 10 cases", median(scoring)


def long_output(project: Path, scale: int) -> Timings:
    session = run_until(project, jobs.chain(1, ["pytest -v"]), "before/check-1")
    tests, failures = 15_000 * scale, range(100 * scale)
    output = [
        "===== test session starts =====",
        *(f"tests/test_{n // 50}.py::test_the_total_of_cart_{n} PASSED [{100 * n // tests:3}%]" for n in range(tests)),
        "===== FAILURES =====",
        *(f"_____ test_{n} _____\n\n>   assert total(cart) == {n}\nE   assert 0 == {n}\n" for n in failures),
        "===== short test summary info =====",
        *(f"FAILED tests/test_cart.py::test_{n} - assert 0 == {n}" for n in failures),
        f"===== {len(failures)} failed, {tests} passed in 9.00s =====",
    ]
    submit = [*LAUNCH, "submit", "before/check-1", "--exit-code", "1"]
    rewind = rewinder(session.journal.path)
    yield "submit, 1 and 10 MB of pytest's output", median(timer(submit, project, "\n".join(output), rewind))


def doctor(project: Path, scale: int) -> Timings:
    shop.write(project, {f".sadd/reviewers/area-{number}.md": jobs.prose(4000) for number in range(5 * scale)})
    server = Server(Cast(), project)
    host = Host(project.with_name(f"{project.name}-home"), project, server.url)
    yield "doctor, with 5 and 50 reviewers of your own", median(timer([*LAUNCH, "doctor"], project, env=host.env))
    server.shutdown()


def _languages(scratch: Path) -> None:
    tasks = {shop.create(scratch / "en"): jobs.TASK, shop.create(scratch / "ja"): "カートに割引コードを追加して"}
    rewind = {
        project: rewinder(run_until(project, jobs.chain(3), "step-3/judge-1", task).journal.path)
        for project, task in tasks.items()
    }
    table.start("A run in Japanese", "Command", "English, ms", "Japanese, ms", "× English")
    for words in (["status"], ["tell", "Use cents"], ["report"], ["submit", "step-3/judge-1"]):
        timers = (timer([*LAUNCH, *words], project, replies.findings(), rewind[project]) for project in tasks)
        english, japanese = in_turns(*timers, runs=7)
        table.row(words[0], f"{english:.0f}", f"{japanese:.0f}", table.against(japanese / english, 1.5, 2))


def measure(scratch: Path) -> None:
    starts = (written_plan, small_review, wide_review, evaluation, long_output, doctor)
    show_growth("More commands on large inputs", scratch, many_runs, many_worktrees, wide_worktree, *starts)
    _languages(scratch)
