"""A check that would really test the other tree, the user's or the worktree, shows nothing about this one.

To a review's copy, the other tree is the project.
"""

import os
import re
import shlex
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

from sadd import host
from sadd.engine import worktree
from sadd.engine.requests import Check
from sadd.engine.run import Run
from sadd.engine.tree import COPY
from sadd.patterns import pattern
from sadd.snapshots.ignored import DEPENDENCIES

# With these, `pip install -e .` cannot point an environment of the user's at the worktree.
WITHOUT_ENVIRONMENT = (
    '[ -z "$VIRTUAL_ENV" ] || '
    """PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF "$VIRTUAL_ENV/bin" | paste -sd: -); """
    "unset VIRTUAL_ENV CONDA_PREFIX; export PIP_REQUIRE_VIRTUALENV=1; "
)
_PYTHON = pattern(r"(?:^|/)(?:python[\d.]*|pytest|tox|nox|coverage)$")
_DROPS_PYTHONPATH = pattern(r"PYTHONPATH=(?!\S*\$\{?PYTHONPATH)|python[\d.]* -\w*[IE]\b|env -i\b")


def _other_tree(run: Run) -> Path | None:
    if run.home or not run.start.applies:
        return run.home
    source = worktree.of_project(run.root).get(run.start.applies)
    return source.path if source else None


def _trees(run: Run, place: Path) -> tuple[Path, Path | None]:
    """The tree that a command in `place` is to check, and the one that it has to keep out of."""
    if run.tree.has_base and not place.is_relative_to(run.root):
        return run.open_tree(COPY).path, run.root
    return run.root, _other_tree(run)


def _record(run: Run) -> Path:
    return host.temp_folder() / f"{zlib.crc32(bytes(run.root)):08x}-from-other-tree"


def setup(run: Run, copy: Path | None = None) -> str:
    """Shell lines for before a command. Empty where there is only one tree."""
    this, other = _trees(run, copy or run.root)
    if not other:
        return ""
    values = {"OTHER_TREE": other, "THIS_TREE": this, "RECORD": _record(run)}
    named = shlex.join(f"SADD_{name}={value}" for name, value in values.items())
    site, own = shlex.quote(str(Path(__file__).with_name("site"))), shlex.quote(str(run.root / ".venv"))
    activating = f'[ ! -d {own} ] || export VIRTUAL_ENV={own} PATH={own}/bin:"$PATH"; ' if run.home else ""
    return f'{activating}export {named} PYTHONPATH={site}"${{PYTHONPATH:+:$PYTHONPATH}}"; '


def breach(run: Run, check: Check, *, ran_python: bool) -> str:
    """What the check has taken from the other tree, or may have, if anything but installed packages."""
    if "SADD_OTHER_TREE=" not in check.setup:
        return ""
    this, other = _trees(run, check.cwd)
    if not other:
        return ""
    record = _record(run)
    was_watched = record.exists()
    found = record.read_text(errors="replace").splitlines() if was_watched else []
    record.unlink(missing_ok=True)
    words = [word.strip("'\"") for word in check.command.split()]
    if _DROPS_PYTHONPATH.search(check.command) or (not was_watched and (ran_python or any(map(_PYTHON.search, words)))):
        named = ":".join(re.findall(r"PYTHONPATH=['\"]?([^\s'\"]+)", check.command)).split(":")
        first = {(check.cwd / folder).resolve() for folder in named if folder}
        installs = (it for it in _editable_installs(run, check.cwd, words) if it.is_relative_to(other))
        found += [str(it) for it in installs if (this / it.relative_to(other)).resolve() not in first]
    found += re.findall(rf"{re.escape(str(other))}(?![\w.-])[^\s;:&|'\"]*", check.command)
    modules = [this / "node_modules", check.cwd / "node_modules"]
    links = (link for folder in modules for name in ("*", "@*/*") for link in folder.glob(name) if link.is_symlink())
    found += [str(place) for link in links if (place := link.resolve()).is_relative_to(other)]
    return next((it for it in found if DEPENDENCIES.isdisjoint(Path(it).parts[len(other.parts) :])), "")


def _editable_installs(run: Run, cwd: Path, words: list[str]) -> Iterator[Path]:
    """The folders that the Pythons within a command's reach would import from."""
    own = run.root / ".venv/bin/python"
    on_path = [str(own)] if run.home and own.exists() else map(shutil.which, ("python", "python3", "pytest"))
    programs = [*filter(None, on_path), *(str(cwd / word) for word in words if "/" in word and _PYTHON.search(word))]
    for prefix in {Path(os.path.abspath(program)).parent.parent for program in programs} | {Path.home() / ".local"}:
        for name in ("*.pth", "*.egg-link", "__editable__*.py"):
            for file in prefix.glob(f"lib/*/*-packages/{name}"):
                paths = re.findall(r"(?m)(?:^|(?<=['\"]))/[^'\"\n]+", file.read_text(errors="replace"))
                yield from (Path(path).resolve() for path in paths)
