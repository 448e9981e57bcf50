"""Job R: a real model's run, played again call for call in the real host, on sadd's own source."""

import json
import re
import subprocess
import tarfile
import threading
import time
from io import BytesIO
from pathlib import Path

from bench import cache, table
from bench.host import LATENCY, serial
from sadd import plugin
from stage import shop
from stage.cast import Cast
from stage.host import Host
from stage.server import Json, Request, Server, call, say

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
    return shop.create(unpack(PROJECT_COMMIT, folder), {})


class Recording(Server):
    """Each agent has its turns in order: a list of tool calls, or a final message. Agents go by role, then by order."""

    def __init__(self, name: str, project: Path) -> None:
        super().__init__(Cast(), project)
        self.waiting: list[Json] = json.loads((RECORDINGS / f"{name}.json").read_bytes())
        self.turns: dict[str, list[str | list[Json]]] = {}
        self.output = 0
        self._lock = threading.Lock()

    def answer(self, request: Request) -> list[Json] | int:
        time.sleep(LATENCY)
        with self._lock:
            if request.agent not in self.turns:
                agent = next((it for it in self.waiting if it["role"] == request.role), None)
                self.waiting = [it for it in self.waiting if it is not agent]
                self.turns[request.agent] = agent["turns"] if agent else []
            if not self.turns[request.agent]:
                return 400
            turn = json.loads(self._with_paths(json.dumps(self.turns[request.agent].pop(0)), request))
            self.output += len((turn if isinstance(turn, str) else json.dumps(turn, ensure_ascii=False)).encode())
        return say(turn) if isinstance(turn, str) else [call(it["name"], **it["input"]) for it in turn]

    def _with_paths(self, text: str, request: Request) -> str:
        for name, place in places(request.text).items():
            text = text.replace(name, place)
        return text.replace("@PROJECT@", str(self.project)).replace("@HOME@", str(self.project.parent / "home"))


def places(brief: str) -> dict[str, str]:
    """The folders that differ from run to run, by the names that a recording has for them."""
    found = {"@RUN_DIR@": re.search(r"RUN_DIR: (.+)", brief), "@COPY@": re.search(r"(/\S+-baseline)", brief)}
    return {name: place[1] for name, place in found.items() if place}


def play(name: str, root: Path, folder: Path) -> tuple[float, ...]:
    """Launches, serial requests, KB of input, of uncached input and of output, and the cost."""
    server = Recording(name, create_project(folder / "project"))
    host = Host(folder / "home", server.project, server.url, plugin_dir=root)
    done = host.print(TYPED, "--allowedTools", "Bash", "Read", "Edit", "Write")
    server.close()
    if done.returncode or server.waiting or any(server.turns.values()):
        raise SystemExit(f"The run departed from the recording {name}:\n{done.stdout}{done.stderr}")
    whole, uncached = (sum(sizes) / 1000 for sizes in zip(*cache.input_bytes(server.requests), strict=True))
    sizes = whole, uncached, server.output / 1000
    return server.launches, serial(server.requests), *sizes, cache.cost(*sizes)


def measure(scratch: Path) -> None:
    table.start("Job R", "Release", "Launches", "Serial", "Input KB", "Uncached KB", "Output KB", "Cost", "× the first")
    first = play(FIRST_RELEASE, unpack(FIRST_RELEASE, scratch / "plugin"), scratch / "first")
    table.row(FIRST_RELEASE, *(f"{figure:,.0f}" for figure in first), "1")
    now = play("now", plugin.ROOT, scratch / "now")
    table.row("Now", *(f"{figure:,.0f}" for figure in now), table.against(now[-1] / first[-1], 0.5, 2))
