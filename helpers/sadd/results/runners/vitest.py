"""Vitest."""

from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.runners.jest import without_repeats
from sadd.results.runners.report import Report, figures

_HEADER = pattern(r" RUN +v\d+\.\d")
_SECTION = pattern(r"⎯+ (\w[\w ]*?)(?: (\d{1,9}))? ⎯+")
_FAILURE = pattern(r" FAIL +(\S.*?)(?: \[ .* \])?")
_VERBOSE = pattern(r" ([✓×↓□]) (\S.*? > .*?)(?: \d+ms)?")
_SUMMARY = pattern(r" *(Test Files|Tests|Type Errors|Errors|Start at|Duration)  (.*)")
_TOTAL = pattern(r"\((\d{1,9})\)$")
_UNHANDLED = ("Unhandled Rejection", "Uncaught Exception", "Unhandled Error")


def _total(summary: str) -> int:
    return int(match[1]) if (match := _TOTAL.search(summary)) else 0


def _report(lines: list[str], first: int, summary_at: int, *, has_header: bool) -> Report:
    report = Report("vitest", first if has_header else summary_at, summary_at, leaks=not has_header)
    summary: dict[str, str] = {}
    while report.end < len(lines) and (match := _SUMMARY.fullmatch(lines[report.end])) and match[1] not in summary:
        summary[match[1]] = match[2]
        report.end += 1
    section, failed_suites = "", 0
    outside_tests: list[tuple[str, int]] = []
    for at in range(first, summary_at):
        if match := _SECTION.fullmatch(lines[at]):
            section = match[1]
            report.start = min(report.start, at)
            if section == "Failed Suites":
                failed_suites = int(match[2] or 0)
            elif section in _UNHANDLED:
                outside_tests.append((f"{section}: {lines[at + 1]}", at))
        elif section and (match := _FAILURE.fullmatch(lines[at])):
            (outside_tests if section == "Failed Suites" else report.failures).append((match[1], at))
        elif not section and (match := _VERBOSE.fullmatch(lines[at])):
            report.saw(match[2], skipped=match[1] in "↓□")
    files, tests = figures(summary["Test Files"]), figures(summary.get("Tests", ""))
    errors = sum(figures(summary.get("Errors", "")).values())
    report.tests = _total(summary.get("Tests", ""))
    report.skipped = sum(tests.get(word, 0) for word in ("skipped", "todo", "expected fail"))
    report.failures = without_repeats(report.failures, tests.get("failed", 0)) + outside_tests
    report.expect_failures(max(tests.get("failed", 0) + failed_suites, files.get("failed", 0)) + errors)
    if sum(files.values()) < _total(summary["Test Files"]) or sum(tests.values()) < report.tests:
        report.stopped_early = _("Vitest did not run every test.")
    return report


def read(lines: list[str]) -> Iterator[Report]:
    first, has_header = 0, False
    for at, line in enumerate(lines):
        if _HEADER.match(line):
            first, has_header = at, True
        elif line.startswith(" Test Files  "):
            yield _report(lines, first, at, has_header=has_header)
            first, has_header = at + 1, False
        elif line.startswith("No test files found, exiting with code"):
            yield Report("vitest", first if has_header else at, at + 1)
            first, has_header = at + 1, False
