"""The commands of a run, each as a ratio to a yardstick that is measured in the same run."""

import subprocess
import sys
from pathlib import Path

from bench import jobs, table
from bench.timing import LAUNCH, in_turns, megabytes, rewinder, run_until, timer
from sadd import plugin
from stage import replies, shop


def install(scratch: Path) -> list[str]:
    """The `sadd` command of a package installed from this checkout."""
    uv, venv = str(Path(sys.executable).with_name("uv")), scratch / "venv"
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, venv], check=True)
    pins = ("-c", str(plugin.ROOT / "requirements-dev.lock"))
    subprocess.run(
        [uv, "pip", "install", "-q", "--no-cache", "--compile-bytecode", "-p", venv, *pins, plugin.ROOT], check=True
    )
    return [str(venv / "bin" / "sadd")]


def measure(scratch: Path) -> None:
    installed = install(scratch)
    first, last = (shop.create(scratch / name) for name in ("first", "last"))
    journals = {
        project: run_until(project, jobs.chain(100, [shop.TEST]), f"step-{step}/meta-judge-1").journal.path
        for project, step in ((first, 1), (last, 100))
    }
    rewind = {project: rewinder(path) for project, path in journals.items()}
    imports = [sys.executable, "-c", "import click, yaml, jinja2, filelock"]
    columns = ("Launcher, ms", "Imports, ms", "× imports", "Installed, × imports", "Step 100, × step 1", "Step 100, MB")
    table.start("Commands, against importing click, yaml, jinja2 and filelock", "Command", *columns)
    for name in ("next", "submit", "status", "paths"):

        def words(step: int) -> list[str]:
            return [name, *[f"step-{step}/meta-judge-1"] * (name == "submit"), "--json"]

        yardstick, early, packaged, late = in_turns(
            timer(imports, first),
            timer([*LAUNCH, *words(1)], first, replies.rubric(), rewind[first]),
            timer([*installed, *words(1)], first, replies.rubric(), rewind[first]),
            timer([*LAUNCH, *words(100)], last, replies.rubric(), rewind[last]),
        )
        ratios = [
            table.against(value, target, 2)
            for value, target in ((early / yardstick, 1.5), (packaged / yardstick, 1.5), (late / early, 2))
        ]
        peak = table.against(megabytes([*LAUNCH, *words(100)], last), 60)
        table.row(name, f"{early:.0f}", f"{yardstick:.0f}", *ratios, peak)
        for restore in rewind.values():
            restore()
