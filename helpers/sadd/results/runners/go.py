"""`go test`, which gives one report for each package."""

from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.runners.report import Report

_PACKAGE = pattern(r"(ok  |FAIL|\?   |)\t(\S+)(?:\t+(?:[\d.]+s|\(cached\)|coverage: ).*|\s(\[[a-z ]+\]))")
_VERDICT = pattern(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_STARTED = pattern(r"=== RUN +(\S+)")


def _report(lines: list[str], first: int, last: int, package: str) -> Report:
    report = Report("go", last, last + 1)
    is_red = lines[last].startswith("FAIL")
    started: dict[str, int] = {}
    finished = False
    for at in range(first, last):
        line = lines[at]
        if match := _STARTED.fullmatch(line):
            started.setdefault(match[1], at)
        elif match := _VERDICT.search(line):
            finished = False
            if match[1] == "FAIL" and is_red:
                report.failures.append((f"{package}::{match[2]}", started.get(match[2], at)))
            if started:
                report.saw(f"{package}::{match[2]}", skipped=match[1] == "SKIP")
        elif line in ("PASS", "FAIL") and (report.start < at or last - at <= 3):
            finished = True
        elif not line.startswith("panic: "):
            continue
        report.start = min(report.start, at)
    if not started and not lines[last].endswith("]") and not lines[last].startswith("\t"):
        report.test_ids.append(package)
    report.tests, report.skipped = len(report.test_ids), len(report.skipped_ids)
    if is_red and not (finished and report.failures):
        report.stopped_early = _("The Go package {package} did not build, or ended before its last test.").format(
            package=package[:200]
        )
        report.failures.append((package, report.start))
    report.failed = len(report.failures)
    return report


def read(lines: list[str]) -> Iterator[Report]:
    first = 0
    for at, line in enumerate(lines):
        if (match := _PACKAGE.fullmatch(line)) and (match[1] or "\tcoverage: " in line):
            report = _report(lines, first, at, match[2])
            # After the last package, go test repeats that one of them failed.
            if lines[at + 1 : at + 2] == ["FAIL"]:
                report.end += 1
            first = report.end
            yield report
