"""Requests, bytes and waiting, counted at the scripted server with the real Claude Code under `claude -p`."""

import json
import re
import statistics
from collections.abc import Callable, Sequence
from itertools import count, pairwise
from pathlib import Path

from bench import cache, jobs, table
from sadd import plugin
from sadd.setup.installation import copy_plugin
from stage import shop
from stage.cast import Cast
from stage.host import Host
from stage.relay import Relay
from stage.server import Request, Server

# Long enough that requests which were launched together really overlap.
LATENCY = 0.5
_FOLDERS = count(1)
Targets = Sequence[float | None]
NO_TARGETS: Targets = [None] * 5


def serial(requests: Sequence[Request]) -> int:
    """The longest chain of requests that do not overlap in time."""
    length, free = 0, 0.0
    for request in sorted(requests, key=lambda request: request.ended):
        if request.began >= free:
            length, free = length + 1, request.ended
    return length


def uncached(requests: Sequence[Request], counted: Callable[[Request], bool] = lambda _: True) -> float:
    """In KB."""
    sizes = zip(requests, cache.input_bytes(requests), strict=True)
    return sum(size for request, (_, size) in sizes if counted(request)) / 1000


class Trial:
    def __init__(
        self,
        scratch: Path,
        cast: Cast,
        typed: str,
        *,
        relay: bool = False,
        root: Path = plugin.ROOT,
        latency: float = LATENCY,
    ) -> None:
        folder = scratch / str(next(_FOLDERS))
        project = shop.create(folder / "shop")
        server = Server(cast, project, Relay() if relay else None)
        server.latency = latency
        host = Host(folder / "home", project, server.url, plugin_dir=root)
        host.settings(disableAllHooks=relay)
        done = host.print(typed)
        if "passed" not in done.stdout:
            raise SystemExit(f"{typed} did not pass:\n{done.stdout}{done.stderr}")
        self.requests, self.launches = list(server.requests), server.launches
        self.kilobytes = sum(request.size for request in self.requests) / 1000
        server.latency, server.main = 0, Server.idle
        host.print("Hello", "--continue")
        host.print("Hello")
        after, fresh = (len(json.dumps(request.body["messages"])) for request in server.requests[-2:])
        self.left = (after - fresh) / 1000
        server.close()

    def show(self, name: str, targets: Targets = NO_TARGETS) -> None:
        main = sum(request.role == "main" for request in self.requests)
        figures = main, self.kilobytes, serial(self.requests), self.left, uncached(self.requests)
        table.row(name, self.launches, *map(table.against, figures, targets, (0, 0, 0, 1, 0)))

    @property
    def handover_ms(self) -> float:
        """From the last reply of one turn of work to the first request of a newly launched agent."""
        ordered = sorted(self.requests, key=lambda request: request.began)
        firsts = {request.agent: request for request in reversed(ordered)}
        gaps = [
            new.began - old.ended
            for old, new in pairwise(ordered)
            if firsts[new.agent] is new and new.role in ("judge", "meta-judge")
        ]
        return statistics.median(gap for gap in gaps if gap > 0) * 1000


def bare_plugin(folder: Path) -> Path:
    """The floor: the same launches, with 3 KB for each role and next to nothing in its brief."""
    copy_plugin(folder)
    for path in folder.glob("agents/*.md"):
        _, header, body = path.read_text().split("---\n", 2)
        path.write_text(f"---\n{header}---\n{body[:80]}{jobs.prose(2920)}")
    (folder / "templates/briefs/base.md.j2").write_text(
        "{{ run.task }}\n{% if step is defined %}## Step {{ step.number }} of all{% endif %}\n"
        "{{ 'You judge the whole run' if role.name == 'integration' }}\n"
    )
    return folder


def always_on_tokens(scratch: Path) -> int:
    host = Host(scratch / "details", scratch, "http://127.0.0.1:9")
    server = Server(Cast(), scratch)
    server.refusal, host.url = 404, server.url  # With no token counter, the host makes its own estimate.
    said = host.run(host.command("plugin", "details", "sadd")).stdout
    found = re.search(r"(?i)always-on:?\s+~?([\d,]+)", said)
    if not found:
        raise SystemExit(f"`claude plugin details` gave no figure:\n{said}")
    return int(found[1].replace(",", ""))


def measure(scratch: Path) -> None:
    steps, pir2, floor = f"/do-in-steps {jobs.TASK}", f"/pir2 {jobs.TASK}", bare_plugin(scratch / "bare")
    columns = ("Launches", "Main requests", "Request KB", "Serial", "KB left in the conversation", "Uncached KB")
    table.start("Model requests", "Job", *columns)
    for name, cast, typed, targets in (
        ("A", jobs.job_a, steps, (0, 340, 14, 2, 120)),
        ("B", jobs.job_b, pir2, (0, 400, 10, 2, 110)),
    ):
        Trial(scratch, cast(), typed).show(f"**{name}**", targets)
        Trial(scratch, cast(), typed, root=floor).show(f"{name}: floor")
        Trial(scratch, cast(), typed, relay=True).show(f"{name}: skill driver")
    thirty = Trial(scratch, jobs.chain(30), steps)
    thirty.show("**A30**", (0, 2800, 92, 2, None))
    Trial(scratch, jobs.chain(30), steps, root=floor).show("A30: floor")
    in_order = Trial(scratch, jobs.independent(6), steps)
    in_order.show("Six independent steps, in order")
    together = Trial(scratch, jobs.independent(6), f"{steps} --parallel", latency=3 * LATENCY)
    together.show("The same with `--parallel`", (0, None, serial(in_order.requests) // 3, 2, None))

    hundred = Trial(scratch, jobs.chain(100), steps, latency=0)
    table.start("In the host", "What", "Measured")
    table.row("KB a step, at 30 steps and at 100", f"{thirty.kilobytes / 30:.1f}, {hundred.kilobytes / 100:.1f}")
    table.row("Reply in to next launch out, median ms over 30 steps", table.against(thirty.handover_ms, 250))
    table.row("The same over 100 steps", table.against(hundred.handover_ms, 250))
    table.row("Always-on tokens, by `claude plugin details`", table.against(always_on_tokens(scratch), 600))
