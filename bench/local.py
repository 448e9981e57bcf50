"""Local costs, each as a ratio to a yardstick that is measured in the same run."""

import os
import subprocess
import sys
import time
from pathlib import Path

from bench import jobs, table
from bench.timing import LAUNCH, megabytes, rewinder, run_until, seconds
from sadd import plugin
from stage import replies, shop

FILES = 50_000


def install(scratch: Path) -> list[str]:
    """The `sadd` command of a package installed from this checkout."""
    uv, venv = str(Path(sys.executable).with_name("uv")), scratch / "venv"
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, venv], check=True)
    pins = ("-c", str(plugin.ROOT / "requirements-dev.lock"))
    subprocess.run(
        [uv, "pip", "install", "-q", "--no-cache", "--compile-bytecode", "-p", venv, *pins, plugin.ROOT], check=True
    )
    return [str(venv / "bin" / "sadd")]


def commands(scratch: Path) -> None:
    installed = install(scratch)
    first, last = (shop.create(scratch / name) for name in ("first", "last"))
    journals = {
        project: run_until(project, jobs.chain(100), f"step-{step}/meta-judge-1").journal.path
        for project, step in ((first, 1), (last, 100))
    }
    rewind = {project: rewinder(path) for project, path in journals.items()}
    yardstick = seconds([sys.executable, "-c", "import click, yaml, jinja2, filelock"], first, runs=15)
    columns = ("Launcher, ms", "× imports", "Installed, × imports", "Step 100, × step 1", "Step 100, MB")
    table.start(
        f"Commands (importing click, yaml, jinja2 and filelock takes {yardstick * 1000:.0f} ms)", "Command", *columns
    )
    for name in ("next", "submit", "status", "paths"):

        def words(step: int) -> list[str]:
            return [name, *[f"step-{step}/meta-judge-1"] * (name == "submit"), "--json"]

        early, packaged = (
            seconds([*it, *words(1)], first, replies.rubric(), rewind[first]) for it in (LAUNCH, installed)
        )
        late = seconds([*LAUNCH, *words(100)], last, replies.rubric(), rewind[last])
        ratios = [
            table.against(value, target, 2)
            for value, target in ((early / yardstick, 1.5), (packaged / yardstick, 1.5), (late / early, 2))
        ]
        table.row(name, f"{early * 1000:.0f}", *ratios, table.against(megabytes([*LAUNCH, *words(100)], last), 60))
        for restore in rewind.values():
            restore()


def many_files(folder: Path, count: int) -> list[str]:
    names = [f"pkg{number // 1000}/mod{number // 25 % 40}/file{number}.py" for number in range(count)]
    shop.write(folder, {name: f"# {name}\n{jobs.prose(400)}\n" for name in names})
    # Git reads a file again for as long as it is as new as the index.
    time.sleep(2)
    return names


def snapshots(scratch: Path) -> None:
    project = scratch / "big"
    names = many_files(project, FILES)
    shop.create(project, {})
    status = seconds(["git", "status"], project)
    empty = shop.create(scratch / "empty")
    start_up = seconds([*LAUNCH, "paths"], empty)
    table.start(f"{FILES:,} files (`git status` takes {status * 1000:.0f} ms)", "Less start-up", "ms", "× git status")

    def show(name: str, taken: float, target: float | None = 2) -> None:
        table.row(name, f"{(taken - start_up) * 1000:.0f}", table.against((taken - start_up) / status, target, 1))

    def edit(paths: list[str]) -> None:
        shop.write(project, dict.fromkeys(paths, os.urandom(8).hex()))

    for place in ("with git", "without git"):
        show(
            f"The first snapshot, {place}",
            seconds([*LAUNCH, "snapshot"], project, runs=1),
            2 if place == "with git" else None,
        )
        show(f"snapshot, nothing changed, {place}", seconds([*LAUNCH, "snapshot"], project))
        show(
            f"snapshot, one file changed, {place}",
            seconds([*LAUNCH, "snapshot"], project, before=lambda: edit(names[:1])),
        )
        for claimed in (names[:1], names[::50]):
            since = subprocess.run(
                [*LAUNCH, "snapshot"], cwd=project, capture_output=True, text=True, check=True
            ).stdout
            verify = [*LAUNCH, "verify", "--json", "--since", since.strip(), "-"]
            taken = seconds(verify, project, replies.implementation(claimed), lambda: edit(claimed))
            show(f"verify, {len(claimed):,} changed and claimed, {place}", taken)
            time.sleep(2)
        shop.shell(project, "rm -rf .git .ai-pir-runs")


def measure(scratch: Path) -> None:
    commands(scratch)
    snapshots(scratch)
