"""Calling git: argument lists, NUL-separated names, and nothing that writes to the user's repository."""

import os
import subprocess
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from sadd.errors import SaddError

# Inside a git hook these point at whichever repository fired it.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)
# Without the padding, glibc shrinks and regrows the heap for each file that git compresses, which doubles the time.
_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "MALLOC_TOP_PAD_": "4000000"}
_QUIET = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    # Open files that git inherits.
    holds: tuple[int, ...] = ()

    def __call__(self, *args: str | bytes, stdin: bytes = b"", allow: Collection[int] = ()) -> bytes:
        """`allow` lists the exit codes that are answers, and not failures."""
        env = {key: value for key, value in os.environ.items() if key not in _INHERITED}
        # Files, since git would stall on a pipe whenever another thread keeps Python busy.
        with TemporaryFile() as given, TemporaryFile() as output:
            given.write(stdin)
            given.seek(0)
            try:
                done = subprocess.run(
                    ["git", *_QUIET, *args],
                    cwd=self.folder,
                    env={**env, **_SETTINGS, **self.env},
                    stdin=given,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    pass_fds=self.holds,
                    check=False,
                )
            except FileNotFoundError:
                raise SaddError("sadd needs the `git` program, even outside a repository. Install git.") from None
            if done.returncode and done.returncode not in allow:
                raise SaddError(f"git failed in {self.folder}: {done.stderr.decode(errors='replace').strip()}")
            output.seek(0)
            return output.read()

    def line(self, *args: str, stdin: bytes = b"") -> str:
        return self(*args, stdin=stdin).decode().strip()

    def with_index(self, index: Path) -> "Git":
        return Git(self.folder, {**self.env, "GIT_INDEX_FILE": str(index)})


def split_nul(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]


def join_nul(names: Iterable[bytes]) -> bytes:
    return b"".join(name + b"\0" for name in names)


def is_repository(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git" / "HEAD")
