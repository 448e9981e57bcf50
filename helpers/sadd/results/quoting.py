"""The parts of a log that a model needs in order to fix what failed."""

from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

from sadd.patterns import pattern
from sadd.results.complaints import find_complaints
from sadd.results.junit import is_same_test
from sadd.results.log import clean, read_end, read_lines
from sadd.results.reading import failure_id, outside
from sadd.results.records import JUNIT, Results, key_of
from sadd.results.runners import find_reports

_GAP = "[…]"
_TELLING = pattern(r"^E |^\s*> |(?i:error|assert|panic|expected|received)")
_LONGEST_BLOCK = 2000
_SMALLEST_SHARE = 600
_MOST_WANTED = 100


def _excerpt(lines: list[str], most: int) -> str:
    """The first lines, then those that state an error, then as many of the others as fit, all in their own order."""
    ranked = sorted(range(len(lines)), key=lambda at: (at > 1, not _TELLING.search(lines[at])))
    longest, kept = max(80, most // 3), set()
    for at in ranked:
        # A line that does not follow a kept one needs a mark before it.
        most -= min(len(lines[at]), longest) + 1 + (0 if at - 1 in kept else len(_GAP) + 1)
        if most < 0:
            break
        kept.add(at)
    marked = (lines[at][:longest] if at in kept else _GAP for at in range(len(lines)) if at in kept or at - 1 in kept)
    return "\n".join(marked).removesuffix(_GAP).rstrip()


def _blocks(lines: list[str], results: Results, wanted: Sequence[str]) -> tuple[list[range], list[range]]:
    """The lines about each wanted failure, and those about each of the others."""
    reports = find_reports(lines)
    failures = [(failure_id(name), at) for report in reports for name, at in report.failures]
    found = failures + find_complaints(outside(lines, reports)).found
    places: dict[str, list[int]] = {}
    for name, at in found:
        places.setdefault(key_of(name), []).append(at)
    first: list[int] = []
    for name in wanted[:_MOST_WANTED]:
        if key_of(name) in places:
            first += places[key_of(name)][:_MOST_WANTED]
        elif JUNIT in results.runners:
            first += [at for printed, at in failures[:_LONGEST_BLOCK] if is_same_test(name, printed)]
    borders = sorted({*(at for _, at in found), *(report.end for report in reports), len(lines)})

    def block(at: int) -> range:
        return range(at, min(borders[bisect_right(borders, at)], at + _LONGEST_BLOCK))

    chosen = dict.fromkeys(first)
    others = dict.fromkeys(at for _, at in found if at not in chosen)
    return list(map(block, chosen)), list(map(block, others))


def quote_failures(log: Path, results: Results, wanted: Sequence[str] = (), most: int = 10_000) -> str:
    """At most `most` characters: a short log whole, or else the failures, `wanted` first, and then the log's end."""
    window = 8 * most + 100
    end = clean(read_end(log, window)).rstrip()
    if len(end) <= most and log.stat().st_size <= window:
        return end
    lines, _ = read_lines(log, results.root)
    room = most - most // 4
    parts = []
    for blocks in _blocks(lines, results, wanted):
        for done, block in enumerate(blocks):
            if room < 200:
                break
            share = min(room - len(_GAP) - 2, max(_SMALLEST_SHARE, room // (len(blocks) - done)))
            parts.append(_excerpt(lines[block.start : block.stop], share) + "\n")
            room -= len(parts[-1])
    quoted = "".join(parts) + f"{_GAP}\n"
    left = most - len(quoted)
    return quoted + end[-left:] if left > 0 else end[len(end) - most :]
