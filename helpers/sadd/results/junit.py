"""JUnit XML, which stands in for what the same tests printed."""

from collections.abc import Sequence
from pathlib import Path
from xml.parsers import expat

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.log import MOST_LINES, relative_to
from sadd.results.records import JUNIT, shorten
from sadd.results.runners.report import Report
from sadd.text import one_line, printable

_MOST_BYTES = 64_000_000
_MOST_MATCHED = 2000
_PUNCTUATION = pattern(r"[\W_]+")


class _Reader:
    def __init__(self, root: str) -> None:
        self.report = Report(JUNIT, leaks=False)
        self.relative = relative_to(root)
        self.suites: list[str] = []
        self.case = ""
        self.marks: set[str] = set()
        self.declares_failures = self.holds_failures = False

    def read(self, path: Path) -> None:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("too large")
        self.suites, self.declares_failures, self.holds_failures = [], False, False
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                parser.Parse(chunk)
        parser.Parse(b"", True)
        self.report.unnamed += self.declares_failures and not self.holds_failures

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "testcase":
            owner = attributes.get("classname", "")
            # Node gives every test the class "test", and nests the suites.
            parts = [attributes.get("file"), *(self.suites if owner == "test" else [owner]), attributes.get("name")]
            name = "::".join(filter(None, parts)) or "a test without a name"
            self.case, self.marks = shorten(one_line(self.relative(printable(name)))), set()
        elif tag in ("testsuite", "testsuites"):
            self.declares_failures |= any(attributes.get(name, "0") != "0" for name in ("failures", "errors"))
            self.suites.append(attributes.get("name", "") if tag == "testsuite" else "")
        elif tag in ("failure", "error"):
            self.holds_failures |= bool(self.case)
            self.declares_failures = True
            self.marks.add("failed")
        elif tag == "skipped":
            self.marks.add("todo" if attributes.get("type") == "todo" else "skipped")

    def _close(self, tag: str) -> None:
        if tag in ("testsuite", "testsuites"):
            self.suites.pop()
        elif tag == "testcase":
            if len(self.report.test_ids) >= MOST_LINES:
                raise ValueError("too many tests")
            failed = "failed" in self.marks and "todo" not in self.marks
            self.report.saw(self.case, skipped=bool(self.marks) and not failed)
            if failed:
                self.report.failures.append((self.case, 0))
            self.case = ""


def read_junit(paths: Sequence[Path], root: str) -> tuple[Report, str]:
    """One report for all the files, and a sentence if one of them could not be read."""
    reader, unread = _Reader(root), ""
    for path in paths:
        try:
            reader.read(path)
        except (OSError, ValueError, LookupError, expat.ExpatError):
            unread = _("The test report {name} is missing, too large, or not valid XML.").format(
                name=printable(path.name)
            )
    report = reader.report
    report.tests, report.skipped = len(report.test_ids), len(report.skipped_ids)
    report.failed = len(report.failures) + report.unnamed
    return report, unread


def is_same_test(junit_id: str, printed_id: str) -> bool:
    """Runners spell an id differently in XML, but the test's own name keeps its letters."""
    return _letters(junit_id.rpartition("::")[2]) in _letters(printed_id)


def _letters(name: str) -> str:
    return _PUNCTUATION.sub("", name)


def drop_duplicates(junit: Report, printed: list[Report]) -> None:
    """Take out of the printed reports each failure that the XML has too. The others come from another runner."""
    names = (_letters(name.rpartition("::")[2]) for name, _ in junit.failures[:_MOST_MATCHED])
    unmatched = sorted(names, key=len, reverse=True)
    for report in printed:
        for failure in report.failures[:_MOST_MATCHED]:
            letters = _letters(failure[0])
            if (match := next((name for name in unmatched if name in letters), None)) is not None:
                unmatched.remove(match)
                report.failures.remove(failure)
    # Only equal figures show that the XML is about the run that left its failures unnamed.
    for report in printed:
        if unmatched and (report.unnamed == len(unmatched) or (report.tests == junit.tests and len(printed) == 1)):
            report.unnamed, unmatched = 0, []
