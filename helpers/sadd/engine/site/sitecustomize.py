"""Python loads this into a check where an editable install could lead from a worktree to the user's tree, or back.

It points such paths at this tree, and records any module that came from the other all the same. It runs in the
project's Python, which may be an old one.
"""

import atexit
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

_OTHER, _THIS, _RECORD = (os.environ.get("SADD_" + name, "") for name in ("OTHER_TREE", "THIS_TREE", "RECORD"))


def _is_other_source(path: str) -> bool:
    real = os.path.realpath(path) + os.sep
    is_installed = "-packages" + os.sep in real or real.startswith(os.path.realpath(sys.prefix) + os.sep)
    return real.startswith(_OTHER + os.sep) and not is_installed


def _moved(path: str) -> str:
    return _THIS + os.path.realpath(path)[len(_OTHER) :] if path and _is_other_source(path) else path


def _record() -> None:
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        if isinstance(file, str) and file != __file__ and _is_other_source(file):
            with open(_RECORD, "ab") as record:
                record.write(os.fsencode(file) + b"\n")
            return


def _take_effect() -> None:
    sys.path[:] = map(_moved, sys.path)
    for name, finder in list(sys.modules.items()):
        # Setuptools installs some layouts as a finder with a table of packages.
        mapping = getattr(finder, "MAPPING", {}) if name.startswith("__editable__") else {}
        mapping.update({package: _moved(path) for package, path in mapping.items()})
    open(_RECORD, "ab").close()  # Even when empty, it shows that this has been loaded.
    atexit.register(_record)
    hidden = PathFinder.find_spec("sitecustomize", [it for it in sys.path if it != os.path.dirname(__file__)])
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


if _OTHER:
    _take_effect()
