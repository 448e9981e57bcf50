"""From a check's output to its results."""

from collections.abc import Sequence
from pathlib import Path

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.blind_spots import skipped_steps, steps_of_script, unloaded
from sadd.results.commands import sole_runner
from sadd.results.complaints import Complaints, find_complaints
from sadd.results.junit import drop_duplicates, read_junit
from sadd.results.log import MOST_BYTES, MOST_LINES, read_lines
from sadd.results.missing import find_missing
from sadd.results.records import JUNIT, Counts, Names, Results
from sadd.results.runners import find_reports
from sadd.results.runners.report import Report
from sadd.text import size

_NPM_BANNER = pattern(r"> (?:\S+@\S+ )?[\w:.-]+(?: /.*| \.)?")
_UNFINISHED = pattern(
    r"=+ test session starts =+$|INTERNALERROR>|TAP version \d+$| RUN +v\d|running \d+ tests?$|=== RUN |"
    r"Found \d+ errors? .*\(errors prevented further checking\)"
)
_FAIL_FAST = pattern(
    r"\bunittest\b[^;&|]* (?:-[vqbc]*f[vqbc]*|--failfast)(?!\S)|\bgo test\b[^;&|]* --?failfast(?![^\s;])"
)
_LOW_COVERAGE = pattern(r"FAIL Required test coverage|Jest: .*threshold.* not met|ERROR: Coverage for .* threshold")
_FIGURE = pattern(r"\d[\d.]*")
_ADDRESS = pattern(r" at 0x[0-9a-f]+")


def outside(lines: list[str], reports: list[Report]) -> list[str]:
    """The lines, with blanks in place of the reports. A coverage limit is no test, so its line stays."""
    rest = list(lines)
    for report in reports:
        inside = lines[report.start : report.end]
        rest[report.start : report.end] = [""] * len(inside)
    return [
        _FIGURE.sub("N", line) if _LOW_COVERAGE.match(line) else kept for line, kept in zip(lines, rest, strict=True)
    ]


def failure_id(name: str) -> str:
    return _ADDRESS.sub("", name)


def _take_npm_banners(lines: list[str]) -> list[str]:
    """Blank the two lines that npm prints before each script, and return the scripts."""
    scripts = []
    for at in range(len(lines) - 1):
        if _NPM_BANNER.fullmatch(lines[at]) and lines[at + 1].startswith("> "):
            scripts.append(lines[at + 1][2:])
            lines[at] = lines[at + 1] = ""
    return scripts


def _own_reports(reports: list[Report], runner: str, exit_code: int) -> list[Report]:
    """When the command is one runner and nothing else, any other report is something that a test printed."""
    own = [report for report in reports if report.runner == runner]
    if runner in ("go", "cargo"):
        return own
    # What unittest's tests print is buffered, and so comes after its summary.
    agreeing = [report for report in own if runner == "unittest" and bool(report.failed) == bool(exit_code)]
    return agreeing if exit_code and agreeing else (agreeing or own)[-1:]


def _too_long() -> str:
    return _("The output is over {limit} or {lines:,} lines, so only its end was read.").format(
        limit=size(MOST_BYTES), lines=MOST_LINES
    )


def _stopped_early(reports: list[Report], rest: list[str], command: str) -> str:
    if reason := next((report.stopped_early for report in reports if report.stopped_early), ""):
        return reason
    # make echoes its commands, so an option may show in the output.
    commands = [command, *(line for line in rest if "-m unittest" in line or "go test" in line)]
    if any(report.failed for report in reports) and any(map(_FAIL_FAST.search, commands)):
        return _("The tests were told to stop at the first failure.")
    if any(report.may_have_stopped for report in reports) and not any("unittest" in one for one in commands):
        return _("unittest may have been told to stop at its first failure.")
    unfinished = next(filter(_UNFINISHED.match, rest), "")
    return (
        _("A program did not finish its work after the line: {line}").format(line=unfinished[:150])
        if unfinished
        else ""
    )


def _counts(reports: list[Report]) -> dict[str, Counts]:
    counts: dict[str, Counts] = {}
    for report in reports:
        old = counts.get(report.runner, Counts())
        counts[report.runner] = Counts(
            old.tests + report.tests, old.failed + report.failed, old.skipped + report.skipped
        )
    return counts


def read_output(log: Path, root: Path, junit: Sequence[Path] = (), *, exit_code: int, command: str = "") -> Results:
    """`log` holds all that `command` printed under `root`, and `junit` are the XML files that this run wrote."""
    folder = str(root.absolute())
    lines, is_whole = read_lines(log, folder)
    reports = find_reports(lines)
    rest = outside(lines, reports)
    scripts = _take_npm_banners(rest)
    script = scripts[0] if len(scripts) == 1 else ""
    runner = sole_runner(command, script)
    own = _own_reports(reports, runner, exit_code)
    reports = own or reports
    if any(report.failed for report in own) and not any(report.stopped_early for report in own):
        # No other program ran, so the other lines are what the tests printed.
        rest = list(filter(_LOW_COVERAGE.match, rest))
    stopped_early = _stopped_early(
        reports, rest, " ; ".join([command, *scripts, *steps_of_script(script or command, root)])
    )
    if runner and not junit and not own:
        stopped_early = _("The output holds no summary from {runner}.").format(runner=runner)
    missing = "" if any(report.tests for report in own) else find_missing(rest, reports, command, exit_code)

    unread, naming = "", reports
    if junit:
        from_xml, unread = read_junit(junit, folder)
        drop_duplicates(from_xml, reports)
        reports, naming = [from_xml, *reports], [from_xml]
    complete = [report for report in naming if report.names_every_test]
    has_failed = exit_code or any(report.failed for report in reports)
    printed = [report for report in reports if report.runner != JUNIT]
    skipped = skipped_steps(command, next(iter(scripts), ""), rest, printed, root) if has_failed else ""
    complaints = (
        find_complaints(["" if ".git/sadd/" in line else line for line in rest]) if has_failed else Complaints()
    )
    return Results(
        exit_code=exit_code,
        root=folder,
        runners=_counts(reports),
        failing=Names.of([failure_id(name) for report in reports for name, _ in report.failures], 6000, 1000),
        skipped=Names.of([name for report in naming for name in report.skipped_ids], 2000, 250),
        tests=Names.of([name for report in complete for name in report.test_ids], 3000, 1500),
        names_every_test=bool(complete) and len(complete) == len(naming),
        unnamed=sum(report.unnamed for report in reports),
        stopped_early=(stopped_early or skipped) if has_failed else "",
        unloaded=unloaded(" ".join([command, *scripts]), lines, reports)
        if has_failed and (reports or not skipped)
        else "",
        unread=unread if is_whole else _too_long(),
        complaints=Names.of([text for text, _ in complaints.found], 4000, 2500),
        totals=dict(complaints.totals),
        missing=missing,
        script=script,
    )
