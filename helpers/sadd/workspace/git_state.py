"""HEAD, the index and the stash, which no role may move."""

import zlib
from pathlib import Path

from sadd.workspace.changes import GitState
from sadd.workspace.git import Git, is_repository


def git_state(root: Path) -> GitState:
    if not is_repository(root):
        return GitState()
    git = Git(root)
    branch = git("symbolic-ref", "--quiet", "--short", "HEAD", allow=[1]).decode(errors="replace").strip()
    found = git("cat-file", "--batch-check=%(objectname)", stdin=b"HEAD\nrefs/stash\n").decode().splitlines()
    commit, stash = ("" if line.endswith("missing") else line[:12] for line in found)
    staged = zlib.crc32(git("ls-files", "-z", "--stage"))
    return GitState(f"{branch or 'detached'}@{commit or 'no commit'}", f"{staged:08x}", stash)
