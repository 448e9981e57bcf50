"""Python's unittest."""

from collections import Counter
from collections.abc import Iterator

from sadd.patterns import pattern
from sadd.results.runners.report import Report

_RAN = pattern(r"Ran (\d{1,9}) tests? in [\d.]+s")
_VERDICT = pattern(r"(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?")
_FIGURE = pattern(r"([a-z][a-z ]*)=(\d{1,9})")
_FAILURE = pattern(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([^\s()]+)\)(.*)")
_VERBOSE = pattern(r"(\w[\w.]*) \((\w+(?:\.\w+)+)\)(?: \.\.\.(?: .*)?)?")
_SKIPPED = pattern(r"\.\.\. (?:skipped .*|expected failure)$")
_PROGRESS = pattern(r"[.FEsxu]+")
_NOT_LOADED = "unittest.loader._FailedTest"
_RULE = "=" * 70


def _id_of(name: str, where: str) -> str:
    if where.startswith(_NOT_LOADED):
        return name
    # Before Python 3.11, and for setUpClass, the brackets hold only the class.
    return where if where.endswith(f".{name}") else f"{where}.{name}"


def _report(lines: list[str], first: int, ran_at: int, tests: int, counted: Counter[str]) -> Report:
    report = Report("unittest", max(first, ran_at - 1), ran_at + 3, tests)
    for at in range(first, ran_at):
        line = lines[at]
        if (match := _FAILURE.fullmatch(line)) and at > first and lines[at - 1] == _RULE:
            report.failures.append((_id_of(match[1], match[2]) + match[3], at))
            report.tests -= match[2].startswith(_NOT_LOADED)
            report.start = min(report.start, at - 1)
        elif not report.failures and (match := _VERBOSE.fullmatch(line)):
            # A test with a docstring has its verdict on the next line.
            verdict = line if " ..." in line else lines[at + 1]
            if " ..." in verdict:
                report.start = min(report.start, at)
                if not match[2].startswith(_NOT_LOADED):
                    report.saw(_id_of(match[1], match[2]), skipped=bool(_SKIPPED.search(verdict)))
    last_is_red = not report.test_ids or any(name.startswith(report.test_ids[-1]) for name, _ in report.failures)
    if report.start > first and _PROGRESS.fullmatch(lines[report.start - 1]):
        report.start -= 1
        last_is_red = lines[report.start][-1] in "FEu"
    report.skipped = counted["skipped"] + counted["expected failures"]
    report.expect_failures(counted["failures"] + counted["errors"] + counted["unexpected successes"])
    report.may_have_stopped = report.failed == 1 and last_is_red
    return report


def read(lines: list[str]) -> Iterator[Report]:
    first = 0
    for at, line in enumerate(lines[:-2]):
        if (ran := _RAN.fullmatch(line)) and (verdict := _VERDICT.fullmatch(lines[at + 2])):
            counted = Counter({word: int(number) for word, number in _FIGURE.findall(verdict[2] or "")})
            yield _report(lines, first, at, int(ran[1]), counted)
            first = at + 3
