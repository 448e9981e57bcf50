"""A check in a worktree, or in a review's copy, shows nothing if it really tests the user's own tree."""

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


def _home(run: Run, place: Path) -> Path | None:
    """The tree that a command in `place` has to keep out of."""
    return run.home or (run.root if run.tree.has_base and not place.is_relative_to(run.root) else None)


def setup(run: Run, copy: Path | None = None) -> str:
    """Shell lines for before a command. Empty in the user's own tree."""
    if not (home := _home(run, copy or run.root)):
        return ""
    values = {"HOME": home, "WORKTREE": copy or run.root, "RECORD": _record(run)}
    named = shlex.join(f"SADD_{name}={value}" for name, value in values.items())
    site = shlex.quote(str(Path(__file__).with_name("site")))
    return f'export {named} PYTHONPATH={site}"${{PYTHONPATH:+:$PYTHONPATH}}"; '


def breach(run: Run, check: Check) -> str:
    """What the check has taken from the user's own tree, if anything but installed packages."""
    if not (home := _home(run, check.cwd)):
        return ""
    record = _record(run)
    found = [record.read_text(errors="replace")] if record.exists() else []
    record.unlink(missing_ok=True)
    found += re.findall(rf"{re.escape(str(home))}(?![\w.-])[^\s;:&|'\"]*", check.command)
    modules = [run.root / "node_modules", check.cwd / "node_modules"] if run.home else []
    links = (link for folder in modules for name in ("*", "@*/*") for link in folder.glob(name) if link.is_symlink())
    found += [str(place) for link in links if (place := link.resolve()).is_relative_to(home)]
    return next((it for it in found if DEPENDENCIES.isdisjoint(Path(it).parts[len(home.parts) :])), "")
