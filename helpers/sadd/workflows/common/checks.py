"""The project's own commands, run through the driver and compared with how they did before the work."""

from collections.abc import Sequence
from functools import partial

from sadd.engine.records import WATCHED, Checked
from sadd.engine.requests import Check, Flow
from sadd.engine.run import Run
from sadd.rules.standing import CheckResult, standing
from sadd.workflows.common.asking import ask
from sadd.workflows.common.watching import look

BEFORE = "Before the run"


class Checks:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.commands: list[str] = list(run.settings.checks or ())
        # How each command did before the work, or since it last turned green.
        self.before: dict[str, CheckResult] = {}
        self.latest: list[Checked] = []
        # Those that could not run, which the user chose to go on without.
        self.waived: dict[str, CheckResult] = {}
        # Those that skipped work left red. A judge sees them, but they send no work back.
        self.tolerated: set[str] = set()

    @property
    def blocking(self) -> list[Checked]:
        return [check for check in newly_red(self.latest) if check.command not in self.tolerated]

    def learn(self, commands: Sequence[str]) -> Flow[None]:
        """Find out what already fails. Call it before the first edit."""
        results = yield from self._run("before", [command for command in commands if command not in self.before])
        self.before |= results
        for command, result in results.items():
            found = Checked(BEFORE, self.run.now.id, command, standing(command, result, result, ()), result)
            yield from self.run.record("checked", "before", found)

    def measure(self, subject: str, scope: str) -> Flow[list[Checked]]:
        if not self.commands:
            return []
        results = yield from self._run(scope, self.commands)
        self.latest = []
        for command, result in results.items():
            compare = partial(self._compare, subject, command, result)
            self.latest.append((yield from self.run.fact(f"{scope}/checked", compare, Checked, "checked")))
        yield from look(self.run, scope, WATCHED)
        return self.latest

    def keep_green(self) -> None:
        """A check that accepted work has mended is not excused again."""
        green = {check.command: check.result for check in self.latest if check.standing == "passed"}
        self.before |= green
        self.tolerated -= green.keys()

    def _compare(self, subject: str, command: str, now: CheckResult) -> Checked:
        created = [change.path for change in self.run.changes if not change.old]
        verdict = standing(command, now, self.before.get(command), created)
        return Checked(subject, self.run.now.id, command, verdict, now)

    def _run(self, scope: str, commands: Sequence[str]) -> Flow[dict[str, CheckResult]]:
        """One at a time, since two suites may share a port or a database."""
        results = {command: self.waived[command] for command in commands if command in self.waived}
        pending = [command for command in dict.fromkeys(commands) if command not in results]
        while pending:
            for command in pending:
                results[command] = yield Check(name=self.run.name(f"{scope}/check"), command=command)
            not_run = {command: results[command] for command in pending if not results[command].ran}
            if not_run and (yield from ask(self.run, scope, "not-run", checks=not_run)).choice == "unverified":
                self.waived |= not_run
            pending = [command for command in not_run if command not in self.waived]
        return results


def newly_red(checks: Sequence[Checked]) -> list[Checked]:
    """Those that count against the work. Only a failure that was seen before it can be excused."""
    return [check for check in checks if check.standing in ("newly red", "red, and not run before")]
