"""What the launcher runs. As a script, it puts the package beside it first on the path."""

import sys
from importlib.util import find_spec

for name in ("click", "detect_secrets", "filelock", "jinja2", "markdown_it", "msgspec", "pathspec", "polib", "yaml"):
    if not find_spec(name):
        remedy = "Unset SADD_PYTHON, or install sadd's dependencies there."
        sys.stderr.write(f"sadd: {sys.executable} cannot import {name}. {remedy}\n")
        sys.exit(2)

from sadd.cli import main  # noqa: E402

main()
