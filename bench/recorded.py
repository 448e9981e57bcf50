"""Job R: a real model's run, played again call for call in the real host, on sadd's own source."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

from sadd import plugin

PROJECT_COMMIT = "a0d1622"
FIRST_RELEASE = "b01064c"
CHECK = "python -m pytest -q tests/notes/test_notes.py"
TYPED = (
    "/do-in-steps Do this in two steps, each with its tests and a line in the docs. First, add "
    "`sadd handoff untick TEXT`, which opens a ticked item again and finds it as `tick` does. Second, let `sadd runs` "
    "filter its list with `--status` and `--workflow`, in its JSON too. The whole test suite is slow, so run only "
    f'the tests that bear on the change, and no make target. --check "{CHECK}"'
)
RECORDINGS = Path(__file__).with_name("recordings")


def unpack(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=plugin.ROOT, capture_output=True, check=False)
    if archive.returncode:
        raise SystemExit(
            f"Job R needs commit {commit} of this repository. In a shallow clone, `git fetch --unshallow`."
        )
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def create_project(folder: Path) -> Path:
    unpack(PROJECT_COMMIT, folder)
    for command in ("init -q -b main", "add -A", "-c user.name=sadd -c user.email=sadd@example.com commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder
