import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from sadd.results import read_output
from stage import runners

REAL_ENVIRONMENT = dict(os.environ)


@dataclass
class Project:
    root: Path
    log: Path
    env: dict

    def needs(self, *programs):
        for program in programs:
            if not runners.is_available(program, self.env["PATH"]) and not REAL_ENVIRONMENT.get("CI"):
                pytest.skip(f"needs {program}")
            if program in runners.NPM_TOOLS:
                with mock.patch.dict(os.environ, REAL_ENVIRONMENT, clear=True):
                    self.env["PATH"] = f"{runners.npm_tool(program)}:{self.env['PATH']}"

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def run(self, command, junit=(), shell="sh"):
        with self.log.open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            done = subprocess.run([shell, "-c", command], cwd=self.root, env=self.env, timeout=240, **streams)
        reports = [self.root / name for name in junit]
        return read_output(self.log, self.root, reports, exit_code=done.returncode, command=command)

    def read(self, output, exit_code=1, **options):
        """The results of output that the test supplies."""
        self.log.write_bytes(output if isinstance(output, bytes) else output.encode())
        return read_output(self.log, self.root, exit_code=exit_code, **options)

    def move(self):
        self.root = self.root.rename(self.root.with_name(f"{self.root.name} copy"))


@pytest.fixture
def project(tmp_path, scratch_home):
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project", tmp_path / "log", runners.environment(REAL_ENVIRONMENT, scratch_home))
