"""The sample project: a cart in five files, with real tests."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

TEST = "python3 -m unittest -q"
FILES = {
    ".gitignore": "__pycache__/\n*.env\n",
    "README.md": "# Shop\n\nAmounts are whole cents.\n",
    "cart.py": "def total(lines):\n    return sum(price * count for price, count in lines)\n",
    "checkout.py": 'from cart import total\n\n\ndef checkout(lines):\n    return {"charged": total(lines)}\n',
    "test_cart.py": (
        "import unittest\n\nfrom cart import total\n\n\nclass CartTest(unittest.TestCase):\n"
        "    def test_total(self):\n        self.assertEqual(total([(250, 4)]), 1000)\n"
    ),
}
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "sadd",
    "GIT_AUTHOR_EMAIL": "sadd@localhost",
    "GIT_COMMITTER_NAME": "sadd",
    "GIT_COMMITTER_EMAIL": "sadd@localhost",
}


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def shell(folder: Path, script: str) -> str:
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | GIT_ENV, check=True, stdout=subprocess.PIPE
    )
    return done.stdout.decode(errors="replace")


def create(folder: Path, files: Mapping[str, str] = FILES) -> Path:
    write(folder, files)
    shell(folder, "git init -q -b main . && git add -A && git -c gc.auto=0 commit -qm Start")
    return folder.resolve()
