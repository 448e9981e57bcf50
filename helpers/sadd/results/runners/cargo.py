"""`cargo test`, which gives one report for each test binary."""

from collections.abc import Iterator

from sadd.messages import N_, _
from sadd.patterns import pattern
from sadd.results.runners.report import Report, figures

_TARGET = pattern(r" +(?:Running (unittests )?(\S+) \((?:.*/)?(.+)-\w+\)|(Doc-tests \S+))")
_RUNNING = pattern(r"running \d+ tests?")
_VERDICT = pattern(r"test (.+?) \.\.\. (ignored)?.*")
_DETAILS = pattern(r"---- (.+) stdout ----")
_SUMMARY = pattern(r"test result: (?:ok|FAILED)\. (\d+ passed; .*)")
_RERUN = pattern(r"error: (?:doc)?test failed, to rerun pass [`'](.+)[`']")
_NOT_COMPILED = pattern(r"error: could not compile `([^`]+)`")
_ALL_RAN = pattern(r"error: \d+ targets? failed:")
_NOT_THE_NAME = pattern(r" \(line \d+\)| - should panic$| - compile(?: fail)?$")
_STOPPED = N_("cargo stops at the first test binary that fails, unless it is given --no-fail-fast.")


def _report(lines: list[str], first: int, last: int, counted: dict[str, int]) -> Report:
    report = Report("cargo", first, last + 1, leaks=False)
    target = ""
    if first >= 2 and (match := _TARGET.fullmatch(lines[first - 2])):
        # Every crate in a workspace has a src/lib.rs.
        target = match[4] or (f"{match[3]} {match[2]}" if match[1] else match[2])
        report.start -= 2
    if last + 2 < len(lines) and (match := _RERUN.fullmatch(lines[last + 2])):
        target = target or match[1]
        report.end += 2

    def id_of(name: str) -> str:
        return f"{target}::{_NOT_THE_NAME.sub('', name)}".removeprefix("::")

    details: dict[str, int] = {}
    is_listing = False
    for at in range(first, last):
        line = lines[at]
        if line == "failures:":
            is_listing, report.failures = True, []
        elif match := _DETAILS.fullmatch(line):
            is_listing, details[match[1]] = False, at
        elif is_listing and line.startswith("    "):
            report.failures.append((id_of(line[4:]), details.get(line[4:], at)))
        elif not details and (match := _VERDICT.fullmatch(line)):
            report.saw(id_of(match[1]), skipped=bool(match[2]))
    report.skipped = counted.get("ignored", 0)
    report.tests = counted.get("passed", 0) + counted.get("failed", 0) + report.skipped
    report.expect_failures(counted.get("failed", 0))
    report.stopped_early = _(_STOPPED) if report.failed else ""
    return report


def _crash(name: str, start: int, at: int, reason: str) -> Report:
    return Report("cargo", start, at + 1, failed=1, failures=[(name, start)], stopped_early=reason)


def read(lines: list[str]) -> Iterator[Report]:
    reports: list[Report] = []
    first: int | None = None
    end = 0
    not_compiled = set()
    for at, line in enumerate(lines):
        if _RUNNING.fullmatch(line):
            first = at
        elif match := _SUMMARY.fullmatch(line):
            reports.append(_report(lines, at if first is None else first, at, figures(match[1])))
            first, end = None, reports[-1].end
        elif at >= end and (match := _RERUN.fullmatch(line)):
            yield _crash(match[1], at if first is None else first, at, _("A test binary ended before its last test."))
            first = None
        elif (match := _NOT_COMPILED.match(line)) and match[1] not in not_compiled:
            not_compiled.add(match[1])
            yield _crash(
                f"could not compile {match[1]}", at, at, _("A crate did not compile, so its tests did not run.")
            )
        elif _ALL_RAN.fullmatch(line):
            for report in reports:
                report.stopped_early = ""
            yield from reports
            reports = []
            end = at + 1
            while end < len(lines) and lines[end].startswith("    `"):
                end += 1
            yield Report("cargo", at, end, leaks=False)
    yield from reports
