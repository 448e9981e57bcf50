"""What the launcher runs. As a script, it puts the package beside it first on the path."""

import sys

try:
    from sadd.cli import main

    main()
except ModuleNotFoundError as error:
    sys.stderr.write(
        f"sadd: {sys.executable} cannot import {error.name}. Unset SADD_PYTHON, or install sadd's dependencies.\n"
    )
    sys.exit(2)
