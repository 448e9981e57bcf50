"""`snapshot` and `verify` on a large tree, each as a ratio to `git status` on the same tree at the same time."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import jobs, table
from bench.timing import LAUNCH, in_turns, median, timer
from sadd.project import RUNS, private_folder
from sadd.snapshots.store import Store
from stage import replies, shop

FILES = 50_000
WORKFLOWS = ("do-in-steps", "pir2")
SNAPSHOT = [*LAUNCH, "snapshot"]


def many_files(folder: Path, count: int) -> list[str]:
    names = [f"pkg{number // 1000}/mod{number // 25 % 40}/file{number}.py" for number in range(count)]
    shop.write(folder, {name: f"# {name}\n{jobs.prose(400)}\n" for name in names})
    # Git reads a file again for as long as it is as new as the index.
    time.sleep(2)
    return names


@dataclass
class Tree:
    project: Path
    names: list[str]
    # A project with nothing in it, in which `sadd paths` is all start-up.
    empty: Path
    repository: Path

    def show(
        self,
        name: str,
        command: Sequence[str],
        before: Callable[[], object] = lambda: None,
        *,
        typed: str = "",
        runs: int = 15,
        target: float | None = 3,
    ) -> None:
        status = ["git", "--no-optional-locks", "--git-dir", str(self.repository), "--work-tree", ".", "status"]
        whole, start_up, yardstick = in_turns(
            timer(command, self.project, typed, before),
            timer([*LAUNCH, "paths"], self.empty),
            timer(status, self.project),
            runs=runs,
        )
        taken = whole - start_up
        table.row(name, f"{taken:.0f}", f"{yardstick:.0f}", table.against(taken / yardstick, target, 2))

    def edit(self, paths: Sequence[str]) -> None:
        shop.write(self.project, dict.fromkeys(paths, os.urandom(8).hex()))

    def forget(self) -> None:
        while Store(self.project).is_warming_up:
            time.sleep(0.1)
        time.sleep(0.5)
        for folder in (private_folder(self.project), self.project / RUNS):
            shutil.rmtree(folder, ignore_errors=True)

    def later_commands(self, place: str) -> None:
        self.show(f"snapshot, nothing changed, {place}", SNAPSHOT)
        self.show(f"snapshot, one file changed, {place}", SNAPSHOT, lambda: self.edit(self.names[:1]))
        for claimed in (self.names[:1], self.names[::50]):
            since = subprocess.run(SNAPSHOT, cwd=self.project, capture_output=True, text=True, check=True).stdout
            self.show(
                f"verify, {len(claimed):,} changed and claimed, {place}",
                [*LAUNCH, "verify", "--json", "--since", since.strip(), "-"],
                lambda: self.edit(claimed),
                typed=replies.implementation(claimed),
            )


def measure(scratch: Path) -> None:
    names = many_files(scratch / "big", FILES)
    project = shop.create(scratch / "big", {})
    tree = Tree(project, names, shop.create(scratch / "empty"), project / ".git")
    table.start(f"{FILES:,} files", "Less start-up", "ms", "git status, ms", "× git status")
    shop.shell(project, "git gc -q")
    tree.show("The first snapshot", SNAPSHOT, tree.forget, runs=3, target=None)
    tree.later_commands("with git")
    first_launches = {name: median(timer([*LAUNCH, "start", name], project, "Go", tree.forget)) for name in WORKFLOWS}
    tree.forget()

    shop.shell(project, "git checkout -q . && sleep 2 && git status")
    tree.repository = tree.repository.rename(scratch / "big.git")
    subprocess.run(SNAPSHOT, cwd=project, capture_output=True, check=True)
    tree.later_commands("without git")
    table.start(f"A project's first run, on {FILES:,} files", "Workflow", "ms until the first agent can launch")
    for name, taken in first_launches.items():
        table.row(f"/{name}", table.against(taken, 1000))
