"""Jest."""

from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.runners.report import Outline, Report, figures

_FILE = pattern(r" ?(?:PASS|FAIL) +(?:\./)?(\S.*?\.\w+)(?: \(.*\))?")
_FAILURE = pattern(r"  ● (?!Console$)(\S.*)")
_VERBOSE = pattern(r"( +)(?:([✓✕]) |(○ skipped|✎ todo) )?(\S.*?)(?: \([\d.]+ m?s\))?")
_CONSOLE = pattern(r"  console\.\w+")
_FOOTER = ("Snapshots: ", "Time: ", "Seed: ", "Ran all test suites")
_NOT_LOADED = "Test suite failed to run"


def without_repeats(failures: list[tuple[str, int]], count: int) -> list[tuple[str, int]]:
    """A test is listed once for each of its errors, and only the summary tells that from tests that share a name."""
    distinct = sorted(dict(reversed(failures)).items(), key=lambda failure: failure[1])
    return distinct if len(distinct) >= count else failures


def _report(lines: list[str], first: int, summary_at: int) -> Report:
    report = Report("jest", summary_at, summary_at + 2)
    file, outline = "", None
    not_loaded: dict[str, int] = {}
    for at in range(first, summary_at):
        line = lines[at]
        if match := _FILE.fullmatch(line):
            file, outline = match[1], Outline()
            report.start = min(report.start, at)
        elif _CONSOLE.fullmatch(line):
            outline = None
            report.start = min(report.start, at)
        elif line == "Summary of all failing tests":
            report.failures.clear()
        elif file and (match := _FAILURE.fullmatch(line)):
            outline = None
            if match[1] == _NOT_LOADED:
                not_loaded.setdefault(file, at)
            else:
                report.failures.append((f"{file} > {match[1].replace(' › ', ' > ')}", at))
        elif outline and (match := _VERBOSE.fullmatch(line)):
            path = outline.path(match[1], match[4])
            if match[2] or match[3]:
                report.saw(f"{file} > {path}", skipped=bool(match[3]))
        else:
            outline = None
    files, tests = figures(lines[summary_at]), figures(lines[summary_at + 1])
    report.tests, report.skipped = tests.get("total", 0), tests.get("skipped", 0) + tests.get("todo", 0)
    report.failures = without_repeats(report.failures, tests.get("failed", 0))
    report.expect_failures(tests.get("failed", 0))
    report.failures += not_loaded.items()
    named_files = {name.partition(" > ")[0] for name, _ in report.failures}
    report.unnamed = max(report.unnamed, files.get("failed", 0) - len(named_files))
    report.failed = len(report.failures) + report.unnamed
    # Jest also writes "1 of 3 total" when it has skipped whole files.
    if sum(files.get(word, 0) for word in ("failed", "passed", "skipped")) < files.get("total", 0):
        report.stopped_early = _("Jest did not run every test file.")
    while report.end < len(lines) and lines[report.end].startswith(_FOOTER):
        report.end += 1
    return report


def read(lines: list[str]) -> Iterator[Report]:
    first = 0
    for at, line in enumerate(lines):
        if line.startswith("Tests: ") and at > first and lines[at - 1].startswith("Test Suites: "):
            yield _report(lines, first, at - 1)
            first = at + 1
        elif line.startswith("No tests found, exiting with code"):
            yield Report("jest", at, at + 1)
