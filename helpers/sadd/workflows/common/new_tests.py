"""Do a piece of work's new tests need its change? They are run in a copy of the project that has the old source.

A copy can lack a dependency, and an editable install can import the real tree. So each result has a control run:

- Tests that fail without the change must pass in the same copy with it.
- Tests that pass without the change must fail once the copy's source is spoiled.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import Checked, NewTest
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.messages import N_, _
from sadd.results import belongs_to, narrow
from sadd.rules import weakening
from sadd.rules.standing import CheckResult
from sadd.terms import term
from sadd.workflows.common.commands import folder_of, installs, run_command
from sadd.workflows.common.job import Job

_SPOILED = b"'\"`} sadd has spoiled this file {(\n"
_MOST_FILES = 50


def prove(job: Job, work: Interval, subject: str, scope: str) -> Flow[list[NewTest]]:
    tests = [change.path for change in work.changes if change.new and weakening.holds_tests(change.path)]
    if not job.run.settings.prove_tests or not tests:
        return []
    trial = _Trial(job.run, work, subject, f"{scope}/new-tests")
    rows = {file: NewTest(subject, file, "not shown", _("No check runs these tests.")) for file in tests}
    for check in filter(_runs_tests, job.checks.latest):
        if left := [file for file, row in rows.items() if row.result == "not shown"][:_MOST_FILES]:
            rows |= {row.file: row for row in (yield from trial.attempt(check, left))}
    return (yield from job.run.fact(f"new tests of {subject}", lambda: [*rows.values()], list[NewTest], "new tests"))


def _runs_tests(check: Checked) -> bool:
    is_suite = check.result.results.runners or re.search(r"test|spec", check.command)
    script = f"{check.command} {check.result.results.script}"
    return check.result.ran and not check.is_probe and bool(is_suite) and not installs(script)


@dataclass
class _Trial:
    run: Run
    work: Interval
    subject: str
    ticket: str

    @property
    def _old_source(self) -> dict[str, str]:
        return {change.path: change.old for change in self.work.isolated() if not weakening.is_test_code(change.path)}

    def attempt(self, check: Checked, files: list[str]) -> Flow[list[NewTest]]:
        """A file that cannot load may stop the others, so those that are shown to fail leave, and the rest go again."""
        narrowed = [file for file in files if self._narrow(check, [file])]
        files = narrowed or files
        without = yield from self._run(check, files, self._old_source)
        if not without.ran:
            return self._unshown(
                files,
                _("In a copy of the project, the check's result was: {status}.").format(status=term(without.status)),
            )
        failed = {file: _failures(without, file, len(files)) for file in files}
        if not any(failed.values()):
            return (yield from self._confirm_passes(check, files, without))
        control = yield from self._run(check, files, {})
        rows = []
        for file in (file for file in files if failed[file]):
            old = set(_failures(check.result, file, len(files)))
            if not control.ran or not old.issuperset(_failures(control, file, len(files))):
                rows += self._unshown([file], _("They fail in a copy of the project even with the change."))
            elif new := [name for name in failed[file] if name not in old]:
                rows.append(NewTest(self.subject, file, "fail without the change", ", ".join(new[:10])))
            else:
                rows += self._unshown([file], _("Only tests that fail with the change too fail without it."))
        rest = [file for file in files if not failed[file]]
        return rows + (
            (yield from self.attempt(check, rest)) if rest and narrowed else self._unshown(rest, _(_NOT_ALONE))
        )

    def _confirm_passes(self, check: Checked, files: list[str], without: CheckResult) -> Flow[list[NewTest]]:
        has_run_tests = any(counts.tests > counts.skipped for counts in without.results.runners.values())
        if without.results.stopped_early or (without.results.runners and not has_run_tests):
            return self._unshown(files, _("They did not run in a copy of the project."))
        spoiled, importing = yield from self.run.fact(f"spoil for {self.subject}", lambda: self._spoil(files))
        control = (yield from self._run(check, files, self._old_source | spoiled)) if spoiled and importing else without
        rows = []
        for file in files:
            needs_no_source = (file not in importing or not self._old_source) and self._narrow(check, [file])
            if needs_no_source or (control.ran and _failures(control, file, len(files))):
                rows.append(NewTest(self.subject, file, "pass without the change"))
            else:
                rows += self._unshown([file], _("Nothing shows that the check runs them on the copy's source."))
        return rows

    def _spoil(self, files: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """The changed source and its neighbours, spoiled; and the tests that may use any of the source."""
        objects, old = self.work.tree.store.objects, self._old_source
        entries = objects.entries(self.work.end.tree) | old
        source = [PurePosixPath(path) for path in entries if not weakening.is_relevant(path) or path.endswith(".rs")]
        source = [path for path in source if not weakening.is_test_code(str(path)) and ".config" not in path.suffixes]
        kinds = {(PurePosixPath(path).parent, PurePosixPath(path).suffix) for path in old}
        garbage = objects.store(_SPOILED)
        spoiled = {str(it): garbage for it in source if (it.parent, it.suffix) in kinds and entries[str(it)]}
        words = {word for path in source for word in (path.stem, *path.parent.parts)}
        texts = (content.decode(errors="replace") for content in objects.contents([entries[file] for file in files]))
        # Only in Python is there no other way to the source: Go shares a package, and JavaScript has aliases.
        return spoiled, [
            file
            for file, text in zip(files, texts, strict=True)
            if not file.endswith(".py")
            or re.search(r"def test\w*\((?!self\)|\))", text)
            or words & set(re.findall(r"\w+", text))
        ]

    def _narrow(self, check: Checked, files: Sequence[str]) -> str | None:
        """A leading `cd` stays, and the files are named from where it leads."""
        moved = re.match(r"cd ([\w./-]+) && ", check.command)
        folder = posixpath.join(folder_of(self.run, check.command), moved[1] if moved else ".")
        names = [posixpath.relpath(f"/{file}", f"/{folder}") for file in files]
        narrowed = narrow(check.command[moved.end() if moved else 0 :], check.result.results, names)
        return narrowed and (moved[0] if moved else "") + narrowed

    def _run(self, check: Checked, files: Sequence[str], entries: dict[str, str]) -> Flow[CheckResult]:
        copy, command = BaselineCopy(self.run, self.work, entries), self._narrow(check, files) or check.command
        result = (yield from run_command(self.run, self.work, self.ticket, command, copy, instead=check.command)).value
        return result

    def _unshown(self, files: Sequence[str], reason: str) -> list[NewTest]:
        return [NewTest(self.subject, file, "not shown", reason) for file in files]


_NOT_ALONE = N_("Other tests failed first, and the check cannot be limited to this file.")


def _failures(result: CheckResult, file: str, among: int) -> list[str]:
    """Where the output does not say which file a failure is in, it counts only for a file that ran alone."""
    # A limit on coverage fails a part of a suite, although no test does.
    if result.status != "failed" or (result.results.has_passed_a_test and not result.results.shows_failure):
        return []
    names = result.results.failing.listed() or [_("the check")]
    places = ((name, belongs_to(name, file)) for name in names)
    return [name for name, belongs in places if belongs or (belongs is None and (among == 1 or file.endswith(".go")))]
