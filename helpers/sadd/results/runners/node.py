"""`node --test`, with the TAP reporter or the spec reporter."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sadd.patterns import pattern
from sadd.results.runners.report import Outline, Report

_FIGURE = pattern(r"[#ℹ] (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d{1,9})[\d.]*")
_TAP_TITLE = pattern(r"( *)# Subtest: (.*)")
_TAP_VERDICT = pattern(r"( *)(not )?ok \d+ - (.*?)( # (?:SKIP|TODO).*)?")
_TAP_FIELD = pattern(r" +(location|failureType): '(.*?)(?::\d+:\d+)?'")
_TAP_ESCAPE = pattern(r"\\([#\\])")
_SPEC_TITLE = pattern(r"( *)▶ (.*?)(?: \([\d.]+ms\))?")
_SPEC_VERDICT = pattern(r"( *)([✔✖﹣⚠]) (.*?)(?: \([\d.]+ms\)( # .*)?)?")
_SPEC_LOCATION = pattern(r"test at (.+):\d+:\d+")
_SPEC_DETAILS = "✖ failing tests:"


@dataclass
class _Test:
    path: str
    title: str
    at: int
    skipped: bool
    failed: bool
    file: str = ""
    only_its_subtests_failed: bool = False

    @property
    def parent(self) -> str:
        return self.path.removesuffix(self.title).removesuffix(" > ")


def _tap_tests(lines: list[str], report: Report, first: int) -> list[_Test]:
    tests: list[_Test] = []
    outline, end_of_details = Outline(), ""
    for at in range(first, report.start):
        line = lines[at]
        if end_of_details:
            if line == end_of_details:
                end_of_details = ""
            elif (match := _TAP_FIELD.fullmatch(line)) and line.index(match[1]) == end_of_details.index("."):
                if match[1] == "location":
                    tests[-1].file = match[2]
                else:
                    tests[-1].only_its_subtests_failed = match[2] == "subtestsFailed"
        elif line.startswith("TAP version"):
            report.start, report.leaks, tests = at, False, []
        elif match := _TAP_TITLE.fullmatch(line):
            outline.path(match[1], _TAP_ESCAPE.sub(r"\1", match[2]))
        elif match := _TAP_VERDICT.fullmatch(line):
            title = _TAP_ESCAPE.sub(r"\1", match[3])
            skipped = bool(match[4])
            tests.append(_Test(outline.path(match[1], title), title, at, skipped, bool(match[2]) and not skipped))
            end_of_details = f"{match[1]}  ..." if lines[at + 1] == f"{match[1]}  ---" else ""
    return tests


def _spec_tests(lines: list[str], report: Report, first: int) -> list[_Test]:
    tests: list[_Test] = []
    outline = Outline()
    for at in range(first, report.start):
        if match := _SPEC_TITLE.fullmatch(lines[at]):
            outline.path(match[1], match[2])
            # Scripts announce their steps with the same arrow.
            if not lines[at + 1].startswith(("  ▶", "  ✔", "  ✖", "  ﹣", "  ⚠")):
                continue
        elif (match := _SPEC_VERDICT.fullmatch(lines[at])) and "ms)" in lines[at]:
            skipped = bool(match[4]) or match[2] == "﹣"
            tests.append(
                _Test(outline.path(match[1], match[3]), match[3], at, skipped, match[2] == "✖" and not skipped)
            )
        else:
            continue
        report.start = min(report.start, at)
    if lines[report.end : report.end + 2] == ["", _SPEC_DETAILS]:
        _take_spec_details(lines, report, tests)
    return tests


def _take_spec_details(lines: list[str], report: Report, tests: list[_Test]) -> None:
    """The list after the summary gives each failure's file. It leaves out a test that failed only through another."""
    waiting: dict[str, list[_Test]] = {}
    above_a_failure = {test.parent for test in tests if test.failed}
    for test in reversed(tests):
        if test.failed:
            test.only_its_subtests_failed = test.path in above_a_failure
            waiting.setdefault(test.title, []).append(test)
    file = ""
    for at in range(report.end + 2, len(lines)):
        line = lines[at]
        if match := _SPEC_LOCATION.fullmatch(line):
            file = match[1]
        elif (match := _SPEC_VERDICT.fullmatch(line)) and not match[1] and (file or "ms)" in line):
            if not match[4] and waiting.get(match[3]):
                test = waiting[match[3]].pop()
                test.file, test.at, test.only_its_subtests_failed = file, at, False
            file = ""
        elif line and not line.startswith("  "):
            break
        report.end = at + 1


def _report(lines: list[str], first: int, summary_at: int) -> Report:
    report = Report("node", summary_at, summary_at)
    counted: Counter[str] = Counter()
    while report.end < len(lines) and (match := _FIGURE.fullmatch(lines[report.end])) and match[1] not in counted:
        counted[match[1]] = int(match[2])
        report.end += 1
    tests = (_tap_tests if lines[summary_at].startswith("#") else _spec_tests)(lines, report, first)
    parents = {test.parent for test in tests}
    for test in tests:
        if test.path in parents:
            report.parents += 1
        else:
            report.saw(test.path, skipped=test.skipped)
        if test.failed and not test.only_its_subtests_failed:
            # A file that did not load is reported as a test with the file's name.
            report.failures.append(
                (test.path if test.file in ("", test.path) else f"{test.file} > {test.path}", test.at)
            )
    report.tests, report.skipped = counted["tests"], counted["skipped"] + counted["todo"]
    report.unnamed = max(0, counted["fail"] + counted["cancelled"] - sum(test.failed for test in tests))
    report.failed = len(report.failures) + report.unnamed
    return report


def read(lines: list[str]) -> Iterator[Report]:
    first = 0
    for at, line in enumerate(lines):
        if at < first:
            continue
        if line.startswith(("# suites ", "ℹ suites ")) and at > first and _FIGURE.fullmatch(lines[at - 1]):
            report = _report(lines, first, at - 1)
            first = report.end
            yield report
        elif line == _SPEC_DETAILS:
            yield Report("node", at, at + 1, failed=1, unnamed=1)
