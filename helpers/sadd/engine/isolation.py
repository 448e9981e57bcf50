"""A worktree's check that would really test the user's own tree shows nothing about the work."""

import re
import shlex
import zlib
from pathlib import Path

from sadd import host
from sadd.engine.requests import Check
from sadd.engine.run import Run
from sadd.snapshots.ignored import DEPENDENCIES


def _record(run: Run) -> Path:
    return host.temp_folder() / f"{zlib.crc32(bytes(run.root)):08x}-from-home"


def setup(run: Run) -> str:
    """Shell lines for before a command. Empty in the user's own tree."""
    if not run.home:
        return ""
    values = {"HOME": run.home, "WORKTREE": run.root, "RECORD": _record(run)}
    named = shlex.join(f"SADD_{name}={value}" for name, value in values.items())
    site = shlex.quote(str(Path(__file__).with_name("site")))
    return f'export {named} PYTHONPATH={site}"${{PYTHONPATH:+:$PYTHONPATH}}"; '


def breach(run: Run, check: Check) -> str:
    """What the check has taken from the user's own tree, if anything but installed packages."""
    if not run.home:
        return ""
    record = _record(run)
    found = [record.read_text(errors="replace")] if record.exists() else []
    record.unlink(missing_ok=True)
    found += re.findall(rf"{re.escape(str(run.home))}(?![\w.-])[^\s;:&|'\"]*", check.command)
    modules = [run.root / "node_modules", check.cwd / "node_modules"]
    links = (link for folder in modules for name in ("*", "@*/*") for link in folder.glob(name) if link.is_symlink())
    found += [str(place) for link in links if (place := link.resolve()).is_relative_to(run.home)]
    return next((it for it in found if DEPENDENCIES.isdisjoint(Path(it).parts[len(run.home.parts) :])), "")
