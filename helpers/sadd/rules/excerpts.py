"""Which lines of which files a brief quotes, given the places that a planner cited."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from sadd.patterns import pattern

# A file that is cited with no lines is quoted only if it is this short.
LONGEST_WHOLE = 6000
_RANGE = r"L?(\d{1,9})(?: ?(?:[-–—~〜]|\.\.|to) ?L?(\d{1,9}))?"
_LINES = pattern(rf"`?(?:[:：#] ?|,? \(?lines? )({_RANGE}(?:, ?{_RANGE})*)(?![\w/]|\.\w)")
_REMARK = pattern(r"::| [-–—(]")
# A single line is a pointer, which says little without its neighbours.
_AROUND_ONE_LINE = 10


@dataclass(frozen=True)
class Place:
    """Lines count from 1, and `last` is included. With a `last` of 0 it is the whole file."""

    path: str
    first: int = 1
    last: int = 0


@dataclass(frozen=True)
class Excerpt:
    place: Place
    # None where there was no room for it.
    text: str | None


def places_in(citations: Iterable[str]) -> Iterator[Place]:
    """Where a name may hold what looks like a remark, both readings are given."""
    for citation in citations:
        text, start = citation.strip().partition("\n")[0][:1000], 0
        for lines in _LINES.finditer(text):
            path, start = text[start : lines.start()].rpartition("`")[2].strip(" ,;"), lines.end()
            for first, last in re.findall(_RANGE, lines[1]):
                margin = 0 if last else _AROUND_ONE_LINE
                span = int(first) - margin, int(last or first) + margin
                yield Place(path, max(1, min(span)), max(1, *span))
        if not start:
            name = text.split("`")[1] if "`" in text else text
            yield from map(Place, dict.fromkeys((name, _REMARK.split(name)[0])))


def choose(places: Sequence[Place], then: Mapping[str, str], now: Mapping[str, str], room: int) -> list[Excerpt]:
    """`places` are in the files as they were `then`, and the earlier ones get the room. No line is quoted twice."""
    chosen = []
    for path in dict.fromkeys(place.path for place in places if place.path in now):
        lines = _lines(now[path])
        cited = [it for it in places if it.path == path and it.last]
        for place in _joined(_moved(cited, _lines(then.get(path, now[path])), lines)) or [Place(path)]:
            text = "".join(lines[place.first - 1 : place.last or None])
            fits = len(text) <= (room if place.last else min(room, LONGEST_WHOLE))
            room -= len(text) * fits
            chosen.append(Excerpt(place, text if fits else None))
    return chosen


def _lines(text: str) -> list[str]:
    """As the Read tool counts them, for which a form feed is no line end."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _moved(places: Sequence[Place], old: list[str], new: list[str]) -> Iterator[Place]:
    """Earlier steps have shifted the lines. What they put in a place, or right beside it, now belongs to it."""
    edits = (
        [it for it in SequenceMatcher(None, old, new).get_opcodes() if it[0] != "equal"]
        if places and old != new
        else []
    )
    for place in places:
        start, end = place.first - 1, min(place.last, len(old))
        first, last = start, end
        for _, old_start, old_end, new_start, new_end in edits:
            if old_start < start:
                first = start + new_end - old_end if old_end < start else new_start
            if old_start <= end:
                last = new_end + max(0, end - old_end)
        if start < end and first < last:
            yield Place(place.path, first + 1, last)


def _joined(places: Iterable[Place]) -> list[Place]:
    joined: list[Place] = []
    for place in sorted(places, key=lambda it: it.first):
        if joined and place.first <= joined[-1].last + 1:
            joined[-1] = Place(place.path, joined[-1].first, max(place.last, joined[-1].last))
        else:
            joined.append(place)
    return joined
