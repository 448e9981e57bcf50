"""`sadd commit` after 100 steps and `--worktree` on a large tree, beside the plain git commands that they stand on."""

import shlex
import time
from pathlib import Path

from bench import jobs, table
from bench.snapshots import FILES, many_files
from bench.timing import LAUNCH, in_turns, run_until, timer
from sadd.engine import worktree
from sadd.snapshots.store import Store
from stage import shop

STEPS = 100


def measure(scratch: Path) -> None:
    _commits(scratch)
    _worktree(scratch)


def _commits(scratch: Path) -> None:
    project = shop.create(scratch / "shop")
    journal = run_until(project, jobs.chain(STEPS), "").journal.path
    recorded, base = journal.read_bytes(), shop.shell(project, "git rev-parse HEAD").strip()

    def rewind() -> None:
        if shop.shell(project, f"git rev-list --count {base}..").strip() not in ("0", str(STEPS)):
            raise SystemExit("Some of the commits were not made.")
        journal.write_bytes(recorded)
        shop.shell(project, f"git reset -q {base}; git reflog expire --expire=now --all; git prune")

    message = shlex.quote(jobs.prose(600))
    plain = "".join(f"git add step{step}.py; git commit -q -m {message}\n" for step in range(1, STEPS + 1))
    table.start(f"Committing {STEPS} steps", "Repository", "sadd commit, ms", "git add and git commit, ms", "× git")
    for name in ("With no hooks", "With a pre-commit hook that does nothing"):
        ours, theirs = in_turns(
            timer([*LAUNCH, "commit", "--yes"], project, before=rewind),
            timer(["sh", "-e"], project, plain, rewind),
            runs=7,
        )
        table.row(name, f"{ours:.0f}", f"{theirs:.0f}", table.against(ours / theirs, 2, 2))
        shop.shell(project, "printf '#!/bin/sh\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit")


def _worktree(scratch: Path) -> None:
    names = many_files(scratch / "big", FILES)
    project = shop.create(scratch / "big", {})
    shop.shell(project, "git gc -q")
    shop.write(project, dict.fromkeys([*names[:10], "untracked.py"], "DIRTY = True\n"))

    def clear() -> None:
        for made in worktree.of_project(project).values():
            while Store(made.path).is_warming_up:
                time.sleep(0.1)
            made.remove()
        shop.shell(project, "rm -rf ../plain; git worktree prune; sync")

    ours, theirs = in_turns(
        timer([*LAUNCH, "start", "do-in-steps"], project, "--worktree Go", clear),
        timer(["git", "worktree", "add", "-q", "--detach", "../plain"], project, before=clear),
        runs=5,
    )
    table.start(f"A worktree of {FILES:,} files", "Tree", "To the first launch, ms", "git worktree add, ms", "× git")
    table.row("With eleven uncommitted files", f"{ours:.0f}", f"{theirs:.0f}", table.against(ours / theirs, 2, 2))
