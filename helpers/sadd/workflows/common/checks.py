"""The project's own commands, run through the driver and compared with how they did before the work."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import PurePosixPath
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import Checked, Weakened
from sadd.engine.requests import Flow
from sadd.engine.run import Run, Stored
from sadd.git import tracked
from sadd.results import Comparison, Results, compare, fail_alike, quote_failures
from sadd.rules import shell_parts, weakening
from sadd.rules.standing import CLEAR, RED, CheckResult, Measurement, after_rerun, baseline_of, weigh
from sadd.workflows.common.asking import ask
from sadd.workflows.common.check_edits import settle_authors
from sadd.workflows.common.commands import SETUP, installs, probe_setup, run_command
from sadd.workflows.common.watching import Watch

W = TypeVar("W", bound=Interval)
# Rows of path and what was seen there.
Signs = list[tuple[str, str]]

BEFORE = "Before the run"
_MOST_NAMES = 50


class CheckState(Struct, frozen=True, omit_defaults=True):
    # How each command did at the run's start, and how it did on the work that was last accepted.
    first: dict[str, Stored[Checked]] = {}
    before: dict[str, Stored[Checked]] = {}
    # Failures from before the work that have yet to be tried a second time.
    unconfirmed: dict[str, Stored[CheckResult]] = {}
    latest: list[Stored[Checked]] = []
    # The index of the moment whose tree they are about.
    measured_at: int = 0
    # Those that showed nothing either way, which the user chose to go on without.
    waived: dict[str, CheckResult] = {}
    # Those that skipped work left red. A judge sees them, but they send no work back.
    tolerated: list[str] = []
    # The probes that have shown a regression, each with the subject that it was found in.
    probes: dict[str, str] = {}
    # For each subject, the probes of its last verdict that could not be run.
    unrun_probes: dict[str, list[str]] = {}
    # The subjects whose last verdict passed only because a finding's probe did not fail.
    unreproduced: list[str] = []
    # Those that were red in a copy without the work, where the copy fails other tests, or in other ways.
    unlike_in_copy: list[str] = []
    # Files that have changed while checks ran. One that is untracked and does so twice is their output.
    touched: list[str] = []
    outputs: list[str] = []


@dataclass
class Checks:
    """They run one at a time, since two suites may share a port or a database."""

    run: Run
    watch: Watch
    state: CheckState
    commands: Callable[[], list[str]]
    # If not, a check that shows nothing either way simply fails.
    may_ask: bool = True

    @property
    def before(self) -> dict[str, CheckResult]:
        return {command: check.value.result for command, check in self.state.before.items()}

    @property
    def latest(self) -> list[Checked]:
        return [check.value for check in self.state.latest]

    @property
    def failing(self) -> list[Checked]:
        """Those that keep the run from passing."""
        return [check for check in self.latest if self._fails(check)]

    @property
    def blocking(self) -> list[Stored[Checked]]:
        """Those that send the work back."""
        return [
            it for it in self.state.latest if self._fails(it.value) and it.value.command not in self.state.tolerated
        ]

    def _fails(self, check: Checked) -> bool:
        return check.standing in RED or (check.standing not in CLEAR and check.command not in self.state.waived)

    def _change(self, **changes: object) -> None:
        self.state = replace(self.state, **changes)

    # Before the work.

    def start(self) -> Flow[None]:
        """Take the first snapshot and try the checks that are known already, beside the run's first agents."""
        for command in self.run.settings.setup if self.run.home and not self.run.settings.plan_only else ():
            yield from self._set_up(command)
        untouched = yield from self.watch.first_snapshot()
        if not self.run.settings.plan_only and not self.run.ledger.puts_off_checks:
            yield from self._try_baseline(untouched)

    def _set_up(self, command: str) -> Flow[None]:
        """It comes before the first snapshot, so that what it writes is no part of the work."""
        while True:
            result = (yield from run_command(self.run, Interval(self.run.tree, 0, 0), SETUP, command)).value
            yield from self.run.show("notices/set-up.md", command=command, result=result)
            if result.status == "passed":
                return
            if (yield from ask(self.run, "before", "setup", command=command, result=result)).choice == "anyway":
                return

    def learn(self, planned_files: Sequence[str]) -> Flow[None]:
        """Find out what already fails. Call it before the first edit, while no agent is at work."""
        if not self.commands():
            return
        start = Interval(self.run.tree, 0, 0)
        untouched = yield from self._after_checks(start, "before")
        if (yield from self._changed_meanwhile(start, untouched)):
            self._change(first={}, before={}, unconfirmed={})
        yield from self._try_baseline(untouched)
        firsts = {command: stored.value for command, stored in self.state.unconfirmed.items()}
        self._change(unconfirmed={})

        def again(command: str) -> Flow[Measurement]:
            return baseline_of(firsts[command], (yield from self._rerun(untouched, "before", command, firsts[command])))

        def is_planned(measured: Measurement) -> bool:
            """A test file or a module that the plan is going to write cannot be found yet."""
            results, planned = measured.result.results, [PurePosixPath(path) for path in planned_files if path]
            unloaded = re.findall(r"[\w-]+", "".join(re.findall(r" '([^']*)", results.unloaded)[:1]))
            return any(path.name in results.missing or path.stem in unloaded for path in planned)

        for command, measured in (yield from self._settle("before", list(firsts), again, is_planned)).items():
            yield from self._note_baseline(untouched, command, measured)
        yield from self._changed_meanwhile(untouched, (yield from self._after_checks(untouched, "before")))

    def learn_in_copy(self, work: Interval) -> Flow[None]:
        """For work that is in the tree already. Nothing is excused by a check that cannot run in the copy."""
        copy = BaselineCopy(self.run, work)
        for command in (it for it in dict.fromkeys(self.commands()) if not installs(it)):
            attempt = partial(run_command, self.run, work, "before/check", command, copy)
            first = (yield from attempt()).value
            is_red = first.status == "failed"
            measured = baseline_of(first, (yield from attempt()).value) if is_red else weigh(first, None)
            if measured.standing == "could not run":
                measured = replace(measured, result=replace(measured.result, status="could not run"))
            if measured.standing in ("denied", "timed out"):
                yield from self.run.show("notices/no-baseline.md", command=command, result=measured.result)
            yield from self._note_baseline(Interval(work.tree, 0, 0), command, measured)

    def confirm_excuses(self, work: Interval, scope: str) -> Flow[None]:
        """A copy lacks `.git` and what a build has made. Its failures excuse others only if it is like the project."""
        unlike = []
        for check in (it for it in self.latest if it.standing == "red before the run"):
            copy = BaselineCopy(self.run, work, {})
            if not (yield from self.run.fact(f"alike {check.command}", partial(self._fails_as_before, check, copy))):
                unlike.append(check.command)
                continue
            control = (yield from run_command(self.run, work, f"{scope}/check", check.command, copy)).value
            unlike += [check.command] * (weigh(control, check.result).standing != "red before the run")
        self._change(unlike_in_copy=unlike)

    def _fails_as_before(self, check: Checked, copy: BaselineCopy) -> bool:
        """A test that cannot pass in a copy has the same name there as when the work has broken it."""
        root, before, now = self.run.root, self.before[check.command], check.result
        return fail_alike(root / before.log, before.results, root / now.log, now.results, (copy.path, root))

    def _try_baseline(self, untouched: Interval) -> Flow[None]:
        tries: dict[str, Stored[CheckResult]] = {}

        def first_try(command: str) -> Flow[Measurement]:
            tries[command] = yield from run_command(self.run, untouched, "before/check", command)
            return weigh(tries[command].value, None)

        new = [it for it in self.commands() if it not in self.state.before and it not in self.state.unconfirmed]
        found = yield from self._settle("before", new, first_try, lambda it: it.standing == "could not run")
        for command, measured in found.items():
            if measured.result.status in ("failed", "could not run"):
                self._change(unconfirmed=self.state.unconfirmed | {command: tries[command]})
            else:
                yield from self._note_baseline(untouched, command, measured)

    def _note_baseline(self, untouched: Interval, command: str, measured: Measurement) -> Flow[None]:
        stored = yield from self._record(untouched, BEFORE, command, measured)
        self._change(first=self.state.first | {command: stored}, before=self.state.before | {command: stored})

    # After the work.

    def measure(self, work: W, subject: str, scope: str, *, may_fail: bool = False) -> Flow[W]:
        """Run every check on the tree as `work` left it, and again if files changed meanwhile.

        Return the work with those changes. `may_fail` says that the plan expects the checks to be red for now.
        """
        commands = list(dict.fromkeys([*self.commands(), *self.state.probes]))
        for tries in count(1) if commands else ():
            checking = partial(self._check, work, scope, may_fail=may_fail)
            found = yield from self._settle(scope, commands, checking, lambda _: may_fail)
            latest = []
            for command, measured in found.items():
                latest.append((yield from self._record(work, subject, command, measured)))
            checked, work = work, (yield from self._after_checks(work, scope))
            changed = yield from self._changed_meanwhile(checked, work)
            self._change(latest=latest, measured_at=checked.until)
            if not changed or (tries > 2 and (yield from self.watch.is_let_be(scope, changed))):
                break
        return work

    def _after_checks(self, work: W, scope: str) -> Flow[W]:
        """`work` up to this moment, knowing who changed what while the checks ran."""
        now = yield from self.watch.extend(work, scope)
        settled = yield from settle_authors(self.run, now, work.until, scope, self.state.outputs)
        return now if settled is now else (yield from self.watch.extend(settled, scope))

    def _changed_meanwhile(self, checked: Interval, now: Interval) -> Flow[list[str]]:
        meanwhile = now.after(checked)
        touched, unexplained = meanwhile.touched, {it.path for it in meanwhile.history if not it.is_the_user_s}
        proven = {path for moment in meanwhile.moments for path in moment.outputs}
        self._change(outputs=sorted(proven.union(self.state.outputs)))
        if again := sorted(touched.intersection(self.state.touched, unexplained).difference(self.state.outputs)):
            outputs = yield from self.run.fact(
                "outputs", lambda: sorted(set(again) - tracked(now.tree.path) - self.run.ledger.claimed)
            )
            self._change(outputs=self.state.outputs + outputs)
        self._change(touched=sorted(touched.intersection(unexplained).union(self.state.touched)))
        return self._bearing(touched)

    def _bearing(self, paths: set[str]) -> list[str]:
        return sorted(paths.difference(self.state.outputs, self.watch.state.unwatched))

    def are_current(self, work: Interval) -> bool:
        """Whether every check has run on the tree as `work` left it."""
        wanted, measured = {*self.commands(), *self.state.probes}, {check.command for check in self.latest}
        changed = self._bearing(Interval(work.tree, self.state.measured_at, work.until).touched)
        return wanted == measured and not (wanted and changed)

    def bring_up_to_date(self, work: W, subject: str, scope: str) -> Flow[W]:
        return work if self.are_current(work) else (yield from self.measure(work, subject, scope))

    def _check(self, work: Interval, scope: str, command: str, *, may_fail: bool) -> Flow[Measurement]:
        """A surprising failure is run once more, so that a flake is not blamed on the work."""
        before = CheckResult("passed") if command in self.state.probes else self.before.get(command)
        first = weigh((yield from self._run(work, scope, command)), before)
        is_unclear = first.standing == "cannot be compared" and command not in self.state.waived
        if may_fail or not (first.standing in RED or is_unclear):
            return first
        return after_rerun(first, weigh((yield from self._rerun(work, scope, command, first.result)), before))

    def _rerun(self, work: Interval, scope: str, command: str, first: CheckResult) -> Flow[CheckResult]:
        """Unless the failure is plainly another, sadd's own files are set aside in case they were the cause."""
        results = first.results
        suspect = yield from self.run.fact(
            f"suspect own files in {command}",
            lambda: not (results.failing or results.missing) or self.run.own_files.are_named_in(first.output),
        )
        output = first.output if suspect else None
        return (yield from self._run(work, scope, command, output))

    def _run(self, work: Interval, scope: str, command: str, after_failure: str | None = None) -> Flow[CheckResult]:
        setup = probe_setup(self.run, work, command) if command in self.state.probes else ""
        ticket = f"{scope}/check"
        return (yield from run_command(self.run, work, ticket, command, setup=setup, after_failure=after_failure)).value

    def _settle(
        self,
        scope: str,
        commands: Sequence[str],
        check: Callable[[str], Flow[Measurement]],
        is_expected: Callable[[Measurement], bool],
    ) -> Flow[dict[str, Measurement]]:
        """Run each command. Whatever shows nothing either way is put to the user, unless it `is_expected`."""
        given_up = {command: it for command, it in self.state.waived.items() if it.status in ("denied", "timed out")}
        found = {command: weigh(given_up[command], None) for command in commands if command in given_up}
        pending = [command for command in dict.fromkeys(commands) if command not in found]
        while pending:
            for command in pending:
                found[command] = yield from check(command)
            settled = {*self.state.waived, *self.state.tolerated}
            unclear = {
                command: it
                for command, it in found.items()
                if it.standing not in (*CLEAR, *RED) and command not in settled and not is_expected(it)
            }
            pending = (
                list(unclear) if unclear and self.may_ask and (yield from self._wants_retry(scope, unclear)) else []
            )
        return {command: found[command] for command in commands}

    def _wants_retry(self, scope: str, unclear: Mapping[str, Measurement]) -> Flow[bool]:
        without = ["fix"] if scope == "before" or self.run.tree.has_base else []
        rules = {command: shell_parts.allow_rules(command) for command in unclear}
        answer = yield from ask(self.run, scope, "not-run", without=without, checks=unclear, rules=rules)
        if answer.choice == "unverified":
            self._change(
                waived=self.state.waived
                | {command: replace(it.result, results=Results(), output="") for command, it in unclear.items()}
            )
        return answer.choice == "retry"

    def _record(self, work: Interval, subject: str, command: str, measured: Measurement) -> Flow[Stored[Checked]]:
        def checked() -> Checked:
            result, found, first = measured.result, measured.comparison, self.state.first.get(command)
            if found.new and found.same and (log := self.run.root / result.log).is_file():
                result = replace(result, output=quote_failures(log, result.results, found.new))
            lost = compare(first.value.result.results, result.results) if first and result.ran else Comparison()
            return Checked(
                subject,
                work.end.id,
                command,
                measured.standing,
                result,
                new_failures=list(found.new[:_MOST_NAMES]),
                doubt=result.results.missing or ("" if measured.standing in RED else found.doubt),
                flaky=measured.flaky,
                vanished=list(lost.vanished[:_MOST_NAMES]),
                vanished_count=lost.vanished_count,
                newly_skipped=list(lost.newly_skipped[:_MOST_NAMES]),
                newly_skipped_count=lost.newly_skipped_count,
                is_probe=command in self.state.probes,
            )

        return self.run.record("checked", f"{subject} {command}", checked, Checked)

    def accept(self, *, skipped: bool) -> None:
        """The work stays. A failure that it has mended is not excused again."""
        clear = {it.value.command: it for it in self.state.latest if it.value.standing in CLEAR and not it.value.flaky}
        red = [check.command for check in self.failing if skipped]
        self._change(before=self.state.before | clear, tolerated=sorted({*self.state.tolerated, *red} - clear.keys()))

    def tolerate_nothing(self) -> None:
        self._change(tolerated=[])

    def keep_probe(self, script: str, subject: str) -> None:
        self._change(probes=self.state.probes | {script: subject})

    def note_unrun_probes(self, subject: str, scripts: list[str]) -> None:
        self._change(unrun_probes={of: it for of, it in (self.state.unrun_probes | {subject: scripts}).items() if it})

    def note_unreproduced(self, subject: str, *, is_so: bool) -> None:
        self._change(unreproduced=[it for it in self.state.unreproduced if it != subject] + [subject] * is_so)

    def drop_probes(self, subject: str) -> None:
        """The requirements have changed, so what its probes call a regression may now be wanted."""
        self._change(probes={script: of for script, of in self.state.probes.items() if of != subject})

    def weakened(self, subject: str, work: Interval) -> Flow[Signs]:
        """Free evidence for a judge, the reviewers and the receipt: were the tests made easier to pass?"""
        found = yield from self.run.record("weakened", subject, lambda: Weakened(subject, self._signs(work)), Weakened)
        return found.value.signs

    def _signs(self, work: Interval) -> Signs:
        named = {word.removeprefix("./") for command in self.commands() for word in command.split()}
        relevant = [change for change in work.isolated() if weakening.is_relevant(change.path) or change.path in named]
        entries = [entry for change in relevant for entry in (change.old, change.new) if entry]
        contents = work.tree.store.objects.contents(entries)
        texts = {entry: content.decode(errors="replace") for entry, content in zip(entries, contents, strict=True)}
        return [
            (it.path, sign)
            for it in relevant
            for sign in weakening.signs(it.path, texts.get(it.old), texts.get(it.new), is_check=it.path in named)
        ]
