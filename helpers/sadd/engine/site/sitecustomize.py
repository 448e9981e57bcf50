"""Python loads this into a worktree's checks, where an editable install would lead to the user's own tree.

It points such paths at the worktree, and records any module that came from the user's tree all the same. It runs in the
project's Python, which may be an old one.
"""

import atexit
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

_HOME, _WORKTREE, _RECORD = (os.environ.get("SADD_" + name, "") for name in ("HOME", "WORKTREE", "RECORD"))


def _is_source_at_home(path: str) -> bool:
    real = os.path.realpath(path) + os.sep
    is_installed = "-packages" + os.sep in real or real.startswith(os.path.realpath(sys.prefix) + os.sep)
    return real.startswith(_HOME + os.sep) and not is_installed


def _moved(path: str) -> str:
    return _WORKTREE + os.path.realpath(path)[len(_HOME) :] if path and _is_source_at_home(path) else path


def _record() -> None:
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        if isinstance(file, str) and file != __file__ and _is_source_at_home(file):
            with open(_RECORD, "wb") as record:
                record.write(os.fsencode(file))
            return


def _take_effect() -> None:
    sys.path[:] = map(_moved, sys.path)
    for name, finder in list(sys.modules.items()):
        # Setuptools installs some layouts as a finder with a table of packages.
        mapping = getattr(finder, "MAPPING", {}) if name.startswith("__editable__") else {}
        mapping.update({package: _moved(path) for package, path in mapping.items()})
    atexit.register(_record)
    hidden = PathFinder.find_spec("sitecustomize", [it for it in sys.path if it != os.path.dirname(__file__)])
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


if _HOME:
    _take_effect()
