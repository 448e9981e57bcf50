"""pytest, at any verbosity and with xdist."""

from collections import Counter
from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.runners.report import Report, figures

_HEADER = pattern(r"= test session starts =+$")
_PROGRESS = pattern(r"([.FEsxXuy,-]*) +\[ *(\d+%|\d+/\d+)\]")
_BARE_PROGRESS = pattern(r"[.FEsxXuy,-]+|bringing up nodes\.\.\.|")
_SECTION = pattern(r"=+ (ERRORS|FAILURES|XFAILURES|X?PASSES|warnings summary|short test summary info) =+")
_OUTCOME = r"\d+ (?:subtests )?(?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)"
_SUMMARY = pattern(
    rf"(=+ )?(no tests ran|{_OUTCOME}(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?"
)
_ID = r"(\S.*?(?:\[.*?\])?)"
_LISTED = pattern(rf"(?:FAILED|ERROR|SUBFAILED(\[.*?\](?: \(.*?\))?|\(.*?\))) {_ID}(?: - .*)?")
_VERDICT = r"(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
_VERBOSE = pattern(rf"([^\s:]+::.+?)(?: <- \S+)? {_VERDICT}(?: .*)?")
_VERBOSE_XDIST = pattern(rf"\[gw\d+\] (?:\[[ \d%/]+\] )?{_VERDICT} (\S.*?)(?: <- \S+)?")
_TITLE = pattern(r"_+ (?!_ )(?:ERROR (collecting|at setup of|at teardown of) )?(.+?) _+")
_LOCATION = pattern(r'(\S+\.py):\d+:|  File "(.+\.py)", line')
_SUBTEST = pattern(r"[^\s\[]+(?:\[.*\])? [\[(].*[\])]")
_STOPPED = pattern(r"!+ (.+?) !+")


class _Session:
    def __init__(self, start: int, *, has_header: bool = False) -> None:
        self.report = Report("pytest", start, start + 1, leaks=not has_header)
        self.has_header = has_header
        self.started_by_a_test = False
        self.section = ""
        self.progress: Counter[str] = Counter()
        self.reached_the_last_test = False
        self.verdicts: dict[str, str] = {}
        self.listed: list[tuple[str, int]] = []
        # The headings over the tracebacks: the kind of error, the test's name and the line. Then the file, by line.
        self.titles: list[tuple[str, str, int]] = []
        self.files: dict[int, str] = {}

    def take(self, line: str, at: int) -> None:
        if match := _SECTION.fullmatch(line):
            # pytest prints its list and its reason for stopping last, so any before this came from a test.
            self.section, self.report.stopped_early = match[1], ""
            if self.section == "short test summary info":
                self.listed = []
        elif match := _STOPPED.fullmatch(line):
            self.report.stopped_early = _("pytest did not run every test ({reason}).").format(reason=match[1][:100])
        elif not self.section:
            if not self._take_progress(line):
                return
        elif self.section == "short test summary info" and (match := _LISTED.fullmatch(line)):
            self.listed.append((f"{match[2]} {match[1] or ''}".rstrip(), at))
        elif self.section in ("ERRORS", "FAILURES") and (match := _TITLE.fullmatch(line)):
            # A test that failed only through its subtests follows them, and has no traceback.
            if self.titles and self.titles[-1][1].startswith(f"{match[2]} ") and self.titles[-1][2] in self.files:
                self.files[at] = self.files[self.titles[-1][2]]
            self.titles.append((match[1] or "", match[2], at))
        elif self.titles and self.titles[-1][2] not in self.files and (match := _LOCATION.match(line)):
            if self.section not in ("ERRORS", "FAILURES"):
                return
            self.files[self.titles[-1][2]] = match[1] or match[2]
        else:
            return
        self.report.end = at + 1

    def _take_progress(self, line: str) -> bool:
        if match := _PROGRESS.fullmatch(line):
            self.progress.update(match[1])
            self.reached_the_last_test = match[2] == "100%"
            self.report.leaks = False
            return True
        if match := _VERBOSE_XDIST.fullmatch(line):
            self.verdicts[match[2]] = match[1]
        elif match := _VERBOSE.fullmatch(line):
            self.verdicts[match[1]] = match[2]
        elif line.startswith("rootdir: /") and "/pytest-of-" in line:
            self.started_by_a_test = True
        return False

    def _failures(self, count: int) -> list[tuple[str, int]]:
        if not count:
            return []
        # An option such as -rs takes the failures out of the short summary, which leaves only the headings.
        if not self.listed or len(self.listed) < count == len(self.titles):
            return [(self._id_of(*title), title[2]) for title in self.titles]
        details: dict[str, list[int]] = {}
        for _kind, name, at in reversed(self.titles):
            details.setdefault(name, []).append(at)
        headings = [name.partition("::")[2].replace("::", ".") or name for name, _ in self.listed]
        return [
            (name, details[heading].pop() if details.get(heading) else at)
            for (name, at), heading in zip(self.listed, headings, strict=True)
        ]

    def _id_of(self, kind: str, title: str, at: int) -> str:
        if kind == "collecting" or at not in self.files:
            return title
        name, bracket, parameters = title.partition("[")
        return f"{self.files[at]}::{name.replace('.', '::')}{bracket}{parameters}"

    def finish(self, counted: Counter[str]) -> Report:
        report = self.report
        failed = counted["failed"] + counted["error"] + counted["errors"]
        report.failures = self._failures(failed)
        report.expect_failures(failed)
        # pytest counts these as failures, but none is a test of its own.
        extra = sum(kind in ("collecting", "at teardown of") for kind, _, _ in self.titles)
        extra = extra or sum("::" not in name for name, _ in self.listed)
        extra += sum(bool(_SUBTEST.fullmatch(name)) for name, _ in report.failures)
        report.skipped = counted["skipped"] + counted["xfailed"]
        report.tests = max(0, failed - extra) + counted["passed"] + counted["xpassed"] + report.skipped
        for name, verdict in self.verdicts.items():
            report.saw(name, skipped=verdict in ("SKIPPED", "XFAIL"))
        return report

    def finish_without_summary(self) -> Report:
        """With -qq the progress characters are the only figures."""
        seen = self.progress
        if not self.reached_the_last_test:
            self.report.stopped_early = self.report.stopped_early or _("pytest did not reach its last test.")
        counted = Counter(passed=seen["."] + seen["X"], skipped=seen["s"] + seen["x"])
        counted["failed"] = max(len(self.listed), seen["F"] + seen["E"])
        return self.finish(counted)


def _first_line(lines: list[str], at: int) -> int:
    """With -q there is no header, and with -s or -x the last line of progress has no percentage."""
    for _try in range(4):
        if at and _BARE_PROGRESS.fullmatch(lines[at - 1]):
            at -= 1
    return at


def read(lines: list[str]) -> Iterator[Report]:
    sessions: list[_Session] = []
    for at, line in enumerate(lines):
        current = sessions[-1] if sessions else None
        if _HEADER.search(line):
            sessions.append(_Session(at, has_header=True))
        elif match := _SUMMARY.fullmatch(line):
            # Only a session that has a header draws a rule around its summary.
            is_current = current and (match[1] or not current.has_header)
            session = sessions.pop() if is_current else _Session(_first_line(lines, at))
            session.report.end = at + 1
            if not session.started_by_a_test:
                yield session.finish(Counter(figures(match[2])))
        else:
            is_running = current and not (current.section or current.reached_the_last_test)
            if (not is_running and _PROGRESS.fullmatch(line)) or (not current and _SECTION.fullmatch(line)):
                sessions.append(_Session(_first_line(lines, at)))
            if sessions:
                sessions[-1].take(line, at)
    for session in sessions:
        if not session.has_header and (session.progress or session.listed):
            yield session.finish_without_summary()
