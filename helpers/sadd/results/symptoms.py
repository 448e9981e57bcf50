"""Whether tests that fail in two runs of a check fail in the same way."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from sadd.patterns import pattern
from sadd.results.log import read_lines, relative_to
from sadd.results.reading import failure_id
from sadd.results.records import Results
from sadd.results.runners import find_reports

# What a runner prints after a failure's details: another test, or its summary.
_AFTER = pattern(
    r"Ran \d+ tests? in |=+ .* =+$|(?:PASS|FAIL)(?:\s|$)|\s*(?:Test Suites:|Test Files |--- (?:PASS|SKIP)|=== [A-Z]+ )"
    r"|\s*(?:ok\s|# Subtest|1\.\.\d|[ℹ✔▶] )|failures:$|test result: "
)
# The lines that state the error, where a runner puts them among whole functions or what other tests printed.
_ERROR = {"pytest": pattern(r"[E>] "), "go": pattern(r"\s|panic: ")}
_RULE = pattern(r"[-=_⎯\s]*(?:\[\d+/\d+\]⎯*)?")
# Line numbers, addresses, durations, thread ids and temporary names differ between two runs of the same failure.
_NOISE = pattern(
    r"(?<=\bline )\d+|(?<=[A-Za-z]):\d+(?::\d+)?|^[\s>]*\d*\s*\||\b0x[0-9a-f]+|\([\d.]+ ?m?s\)|(?<=duration_ms).*"
    r"|(?<=^not ok )\d+|\(\d+\)(?= panicked)|(?<=\bpytest-)\d+|(?<=/tmp)\w{8}\b"
)


def _symptoms(log: Path, results: Results, roots: Sequence[Path]) -> Counter[tuple[str, ...]]:
    """Each failing test's id and what is said of it. One of which nothing is said is left out."""
    lines = read_lines(log, results.root)[0] if log.is_file() else []
    rewrites = [relative_to(str(root)) for root in roots]
    found: Counter[tuple[str, ...]] = Counter()
    for report in find_reports(lines):
        borders = sorted({*(at for _, at in report.failures), report.end, len(lines)})
        for name, at in report.failures:
            following = lines[at + 1 : borders[bisect_right(borders, at)]]
            said = list(takewhile(lambda line: not _AFTER.match(line), following))
            if report.runner in _ERROR:
                said = list(filter(_ERROR[report.runner].match, said))
            for rewrite in rewrites:
                said = list(map(rewrite, said))
            if said := [_NOISE.sub("", line).strip() for line in said if not _RULE.fullmatch(line)]:
                found[failure_id(name), *said] += 1
    return found


def fail_alike(before_log: Path, before: Results, now_log: Path, now: Results, roots: Sequence[Path]) -> bool:
    """Whether the logs show that every test that fails now failed in that way before. They ran under `roots`."""
    old, new = _symptoms(before_log, before, roots), _symptoms(now_log, now, roots)
    return new.total() >= len(now.failing) and new <= old
