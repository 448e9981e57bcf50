"""The project's own commands, run through the driver and compared with how they did before the work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sadd.engine.records import WATCHED, Checked, Weakened
from sadd.engine.requests import Check, Flow
from sadd.engine.run import Run, Stored
from sadd.engine.tree import Interval
from sadd.rules import weakening
from sadd.rules.standing import CheckResult, standing
from sadd.workflows.common.asking import ask
from sadd.workflows.common.watching import Watch

W = TypeVar("W", bound=Interval)
# Rows of path and what was seen there.
Signs = list[tuple[str, str]]

BEFORE = "Before the run"


class CheckState(Struct, frozen=True, omit_defaults=True):
    # How each command did before the work, or since it last turned green.
    before: dict[str, Stored[Checked]] = {}
    # Failures from before the work that have yet to be tried a second time.
    unconfirmed: list[str] = []
    latest: list[Stored[Checked]] = []
    # The index of the moment that followed them.
    measured_at: int = 0
    # Those that could not run, which the user chose to go on without.
    waived: dict[str, CheckResult] = {}
    # Those that skipped work left red. A judge sees them, but they send no work back.
    tolerated: list[str] = []


@dataclass
class Checks:
    run: Run
    watch: Watch
    state: CheckState
    commands: Callable[[], list[str]]

    @property
    def before(self) -> dict[str, CheckResult]:
        return {command: check.value.result for command, check in self.state.before.items()}

    @property
    def latest(self) -> list[Checked]:
        return [check.value for check in self.state.latest]

    @property
    def blocking(self) -> list[Stored[Checked]]:
        red = (check for check in self.state.latest if newly_red([check.value]))
        return [check for check in red if check.value.command not in self.state.tolerated]

    def start(self) -> Flow[None]:
        """Take the first snapshot and try the checks that are known already, beside the run's first agents."""
        yield from self._try_baseline((yield from self.watch.first_snapshot()))

    def learn(self) -> Flow[None]:
        """Find out what already fails. Call it before the first edit, while no agent is at work."""
        untouched = Interval(self.run.tree, 0, 0)
        yield from self._try_baseline(untouched)
        again = yield from self._run(untouched, "before", self.state.unconfirmed, again=True)
        self.state = replace(self.state, unconfirmed=[])
        for command, result in again.items():
            yield from self._note_baseline(untouched, command, result)

    def _try_baseline(self, untouched: Interval) -> Flow[None]:
        known = {*self.state.before, *self.state.unconfirmed}
        results = yield from self._run(untouched, "before", [it for it in self.commands() if it not in known])
        for command, result in results.items():
            if result.status == "failed":
                self.state = replace(self.state, unconfirmed=[*self.state.unconfirmed, command])
            else:
                yield from self._note_baseline(untouched, command, result)

    def _note_baseline(self, untouched: Interval, command: str, result: CheckResult) -> Flow[None]:
        found = Checked(BEFORE, untouched.end.id, command, standing(command, result, result, ()), result)
        stored = yield from self.run.record("checked", f"before {command}", lambda: found, Checked)
        self.state = replace(self.state, before=self.state.before | {command: stored})

    def measure(self, work: W, subject: str, scope: str) -> Flow[W]:
        """Run every check on the tree as `work` left it. Return the work with whatever the checks changed."""
        if not self.commands():
            return work
        results = yield from self._run(work, scope, self.commands())
        compare = partial(self._compare, work, subject)
        surprising = [it for it, result in results.items() if newly_red([compare(it, result)])]
        results |= yield from self._run(work, scope, surprising, again=True)
        latest = []
        for command, result in results.items():
            found = partial(compare, command, result)
            latest.append((yield from self.run.record("checked", f"{scope} {command}", found, Checked)))
        work = yield from self.watch.extend(work, scope, WATCHED)
        self.state = replace(self.state, latest=latest, measured_at=work.until)
        return work

    def are_current(self, work: Interval) -> bool:
        """Whether the latest results are about the tree as `work` left it."""
        since = Interval(work.tree, self.state.measured_at, work.until)
        return bool(self.state.latest) and not since.deltas and not since.user_edits

    def accept(self, *, skipped: bool) -> None:
        """The work stays. A check that it mended is not excused again."""
        green = {check.value.command: check for check in self.state.latest if check.value.standing == "passed"}
        red = [check.command for check in newly_red(self.latest) if skipped]
        tolerated = sorted({*self.state.tolerated, *red} - green.keys())
        self.state = replace(self.state, before=self.state.before | green, tolerated=tolerated)

    def tolerate_nothing(self) -> None:
        self.state = replace(self.state, tolerated=[])

    def _compare(self, work: Interval, subject: str, command: str, now: CheckResult) -> Checked:
        created = (change.path for change in work.whole_run.changes if not change.old) if now.status == "failed" else ()
        return Checked(subject, work.end.id, command, standing(command, now, self.before.get(command), [*created]), now)

    def _run(
        self, work: Interval, scope: str, commands: Sequence[str], *, again: bool = False
    ) -> Flow[dict[str, CheckResult]]:
        """One at a time, since two suites may share a port or a database.

        A check that is run `again` has failed, and sadd's own files are set aside in case they were the cause.
        """
        run = self.run
        results = {command: self.state.waived[command] for command in commands if command in self.state.waived}
        pending = [command for command in dict.fromkeys(commands) if command not in results]
        while pending:
            for command in pending:
                results[command] = yield Check(
                    name=run.name(f"check {scope} {command}"),
                    ticket=run.ticket(f"{scope}/check"),
                    command=command,
                    cwd=run.cwd_in(work.tree),
                    without_own_files=again,
                )
            not_run = {command: results[command] for command in pending if not results[command].ran}
            if not_run and (yield from ask(run, scope, "not-run", checks=not_run)).choice == "unverified":
                self.state = replace(self.state, waived=self.state.waived | not_run)
            pending = [command for command in not_run if command not in self.state.waived]
        return results

    def weakened(self, subject: str, work: Interval) -> Flow[Signs]:
        """Free evidence for a judge, the reviewers and the receipt: were the tests made easier to pass?"""
        found = yield from self.run.record("weakened", subject, lambda: Weakened(subject, self._signs(work)), Weakened)
        return found.value.signs

    def _signs(self, work: Interval) -> Signs:
        named = {word.removeprefix("./") for command in self.commands() for word in command.split()}
        relevant = [change for change in work.changes if weakening.is_relevant(change.path) or change.path in named]
        entries = [entry for change in relevant for entry in (change.old, change.new) if entry]
        contents = work.tree.store.objects.contents(entries)
        texts = {entry: content.decode(errors="replace") for entry, content in zip(entries, contents, strict=True)}
        return [
            (it.path, sign)
            for it in relevant
            for sign in weakening.signs(it.path, texts.get(it.old), texts.get(it.new), is_check=it.path in named)
        ]


def newly_red(checks: Sequence[Checked]) -> list[Checked]:
    """Those that count against the work. Only a failure that was seen before it can be excused."""
    return [check for check in checks if check.standing in ("newly red", "red, and not run before")]
