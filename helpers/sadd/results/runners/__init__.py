"""One reader for each test runner. Each finds its runner's reports anywhere in a log."""

from sadd.results.runners import cargo, go, jest, node, pytest, unittest, vitest
from sadd.results.runners.report import Report


def find_reports(lines: list[str]) -> list[Report]:
    """In order, without those that lie inside another: they are what a test printed."""
    found = [report for runner in (pytest, unittest, jest, vitest, node, go, cargo) for report in runner.read(lines)]
    outermost: list[Report] = []
    for report in sorted(found, key=lambda report: (-report.end, report.start)):
        if not outermost or report.end <= outermost[-1].start:
            outermost.append(report)
    return outermost[::-1]
