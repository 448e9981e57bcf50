"""A runnable copy of the project without a piece of work, so that the user's own tree is never reverted.

It lies outside the project, where no test runner or linter of the project's finds it.
"""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sadd import files, host
from sadd.engine import isolation
from sadd.engine.interval import Interval
from sadd.engine.provenance import secret_entries
from sadd.engine.records import Moment
from sadd.engine.run import Run
from sadd.engine.tree import COPY
from sadd.files import on_disk
from sadd.snapshots.ignored import DEPENDENCIES
from sadd.snapshots.store import Snapshot

# Ignored files that a build has put among the source, such as `_version.py`.
_GENERATED = (".py", ".pyi", ".so", ".pyd", ".node", ".js", ".mjs", ".cjs", ".ts", ".go")
# Nothing that runs in the copy may point the real environment at it, or go by a timestamp that is only seconds apart.
_SETTINGS = "PYTHONDONTWRITEBYTECODE=1 UV_NO_SYNC=1 PIP_DRY_RUN=1 npm_config_dry_run=true"


def _is_generated(path: str) -> bool:
    return path.endswith(_GENERATED) and DEPENDENCIES.isdisjoint(path.split("/"))


def _python_path(root: Path, cwd: Path) -> str:
    """It comes before an editable install, which would import the real tree."""
    return ":".join(map(str, dict.fromkeys((cwd / "src", root / "src", cwd, root))))


def exporting_python_path(root: Path, cwd: Path) -> str:
    return f'export PYTHONPATH={shlex.quote(_python_path(root, cwd))}"${{PYTHONPATH:+:$PYTHONPATH}}"; '


class BaselineCopy:
    """The tree at the end of `work`, with the files in `entries` replaced. By default, without the work's changes."""

    def __init__(self, run: Run, work: Interval, entries: Mapping[str, str] | None = None) -> None:
        self._run, self._work, self._entries = run, work, entries
        self._tree = run.open_tree(COPY)
        self.path, self.cwd = self._tree.path, run.cwd_in(self._tree)

    @property
    def python_path(self) -> str:
        return _python_path(self.path, self.cwd)

    @property
    def setup(self) -> str:
        # A review's whole baseline is measured here, so no editable install may lead back to the change.
        apart = isolation.setup(self._run, self.path) if self._work.tree.has_base else ""
        return f"export {_SETTINGS}; {exporting_python_path(self.path, self.cwd)}{apart}"

    def prepare(self, request: str = "agents") -> None:
        """Each request gets a clean copy, which is then left alone. Agents that work side by side share one."""
        held, wanted = self._tree.store.objects.git_folder / "held", f"{request} {self._work.until} {self.path}"
        if not self.path.exists() or files.read_text(held, missing="") != wanted:
            self._fill(self._work.end)
            files.write(held, wanted)

    def entries(self, paths: Sequence[str]) -> dict[str, str]:
        """These files as they are in the copy now. One that is not there has an empty entry."""
        store = self._tree.store
        return dict.fromkeys(paths, "") | store.objects.entries(store.look(paths).tree, paths)

    def _fill(self, moment: Moment) -> None:
        real, store = self._work.tree, self._tree.store
        snapshot = real.store.load(moment.id)
        reverted = {change.path: change.old for change in self._work.isolated()}
        entries = dict(reverted if self._entries is None else self._entries)
        # No Read rule of the user's would know a secret by its path in the copy.
        entries |= dict.fromkeys(self._secrets(snapshot), "")
        self.path.mkdir(mode=0o700, exist_ok=True)
        with store.objects.locked():
            store.objects.check_out(moment.tree, entries)
        self.cwd.mkdir(parents=True, exist_ok=True)
        for name in (*snapshot.ignored, *snapshot.fingerprinted):
            source, target = on_disk(real.path, name), on_disk(self.path, name)
            if (
                not target.parent.is_dir()
                or files.is_behind_link(target)
                or (os.path.lexists(target) and name in reverted)
            ):
                continue
            if source.name == "node_modules" and source.is_dir():
                self._link_packages(source, target)
            elif source.name in DEPENDENCIES or name in snapshot.fingerprinted:
                with suppress(OSError):  # It is a folder that holds tracked files as well.
                    target.unlink(missing_ok=True)
                    target.symlink_to(source)
            elif source.is_file() and source.suffix in _GENERATED and name not in entries:
                shutil.copy(source, target)

    def _secrets(self, snapshot: Snapshot) -> set[str]:
        """They stay out, since no Read rule of the user's would know one by its path in the copy."""
        tree = self._work.tree
        rules, ignored = host.ReadDenials(tree.path), {path for it in tree.moments for path in it.ignored}
        return self._run.ledger.denied | {
            path
            for path in secret_entries(tree.store, snapshot)
            if rules.deny(path) or ((path in ignored or tree.first.ignores(path)) and not _is_generated(path))
        }

    def _link_packages(self, source: Path, target: Path) -> None:
        """One by one, so that a workspace's own package leads into the copy, and no tool can empty the real folder."""
        target.mkdir(exist_ok=True)
        root = self._work.tree.path
        for package in source.iterdir():
            place = package.resolve()
            if os.path.lexists(target / package.name):
                continue
            if package.name.startswith("@") and not package.is_symlink():
                self._link_packages(package, target / package.name)
            elif place.is_relative_to(root) and "node_modules" not in place.relative_to(root).parts:
                (target / package.name).symlink_to(self.path / place.relative_to(root))
            elif package.name not in (".cache", ".vite", ".vite-temp"):
                (target / package.name).symlink_to(package)


def remove(run: Run) -> None:
    store = run.open_tree(COPY).store
    for folder in (store.root, store.objects.git_folder):
        shutil.rmtree(folder, ignore_errors=True)
