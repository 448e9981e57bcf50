"""The complaints of a linter, or of any other program, in a form that stays the same from one run to the next."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from sadd.patterns import pattern
from sadd.text import one_line

_GUTTER = pattern(r"[\s>]*(?:\d+\s*)?[|│]|\s*(?:\d+\s*)?\s[-+](?: |$)|\.\.\.$|\s*:::")
_GUTTER_MARK = pattern(r"\s*[|│]\s*(?:$|[\^~])")
_UNDERLINE = pattern(r"\s*[\^~]+")
_SOURCE = pattern(r"\s|\d+ ")
_ARROW = pattern(r"\s*--> (.+)")
_ADVICE = pattern(r"help: |\s+= (?:help|note): ")
_UNDER_A_FILE = pattern(r"\s+\d+:\d+\s")
_FILE_ALONE = pattern(r"[^\s:]+\.\w+:?")
_HARMLESS = pattern(
    r"\W*$|\s*(?:[✓✔] |ok \d+ |PASS\b(?!.*FAIL))"
    r"| +(?:Compiling|Checking|Downloaded|Downloading|Finished|Blocking|Updating|Locking) |go: downloading "
    r"|g?make(?:\[\d+\])?: (?:Entering|Leaving) directory|npm (?:notice|(?:error|ERR!) A complete log)"
    r"|Errors  Files$| +\d+  \S+:\d+$|All matched files use Prettier|\[warn\] Code style issues found in "
)
_MASKS = [
    (pattern(r"\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d)?)"), "<time>"),
    (pattern(r"(?<![\w:.])\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?\b"), "<time>"),
    (pattern(r"(?<![\w.])(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?)\b"), "<duration>"),
    (pattern(r"(?<![\w./])(?:/private)?/(?:tmp|var/tmp|var/folders)/(?:[\w.@+-]+/)*"), "<temp>/"),
    (pattern(r"<temp>/(?:tmp[\w.-]*|[a-zA-Z_.-]*\d[\w.-]*)"), "<temp>"),
    (pattern(r"\b0x[0-9a-fA-F]{8,}\b"), "<address>"),
    (pattern(r"(?i)\b(pid[ =:]+|process |\(node:)\d+"), r"\1<pid>"),
    (pattern(r"(\.[A-Za-z]\w*)(?::\d+(?:[:-]\d+)*|\(\d+,\d+\))"), r"\1"),
    (pattern(r"(?<=[A-Za-z])(?::\d+)+(?=:)|^\d+:\d+ |^@@ [-+\d, ]+@@| \(\d+:\d+\)$"), ""),
    (pattern(r"(?i)\b(lines?|col|column) \d+(?:-\d+)?"), r"\1"),
]
_FAULTS = "error|warning|problem|issue|violation|offense|failure|failed|failing"
_TOTAL = pattern(rf"(?<!\d)(\d{{1,9}}) (?:[a-z]+ )?({_FAULTS})")
_SUMMARY_WORD = pattern(
    rf"(?:{_FAULTS}|file|test|check|example)s?|a|all|already|and|be|can|checked|detected|enabled|fix|fixable|fixes|"
    r"formatted|found|hidden|in|inspected|left|no|option|passed|passing|potentially|reformatted|remaining|skipped|"
    r"source|success|the|unchanged|unsafe|with|would|available|fixed|duration"
)
_GOOD_NEWS = pattern(rf"(?!.*(?<!no )(?:{_FAULTS})).*(?:passed|success)")
_NUMBERED = pattern(rf"(?:{_FAULTS}|test|check|example|file) \d")
_COMPILER_TOTAL = pattern(
    r"Found \d+ errors? in (?:the same file, starting at: )?\S+|warning: `.*` .*generated \d+ warn.*"
)
_WORD = pattern(r"[^\W\d]+")


@dataclass
class Complaints:
    # Each complaint, and its line.
    found: list[tuple[str, int]] = field(default_factory=list)
    totals: Counter[str] = field(default_factory=Counter)


def mask(text: str) -> str:
    """Without the positions, times, temporary paths and the like that change by themselves."""
    text = one_line(text)
    for volatile, replacement in _MASKS:
        text = volatile.sub(replacement, text)
    return text


def _is_summary(text: str) -> bool:
    """A line of nothing but figures and the words around them. In "test 3 failed" the figure is a name."""
    lower = text.lower()
    if not all(_SUMMARY_WORD.fullmatch(word[0]) for word in _WORD.finditer(lower)):
        return bool(_COMPILER_TOTAL.fullmatch(text))
    is_counting = _TOTAL.search(lower) or "fixable" in lower or "formatted" in lower or "passing" in lower
    return bool(is_counting or _GOOD_NEWS.match(lower) or "fixes" in lower) and not _NUMBERED.search(lower)


def _code_frames(lines: list[str]) -> set[int]:
    """The lines that only quote the source, as a diff's context does. A table has a gutter too, but no underline."""
    frames: set[int] = set()
    for has_gutter, group in groupby(range(len(lines)), lambda at: bool(_GUTTER.match(lines[at]))):
        block = list(group)
        if has_gutter and any(_GUTTER_MARK.match(lines[at]) for at in block):
            frames.update(block)
    for at in range(1, len(lines)):
        if _UNDERLINE.fullmatch(lines[at]) and _SOURCE.match(lines[at - 1]):
            frames.add(at - 1)
    in_hunk = False
    for at, line in enumerate(lines):
        in_hunk = line.startswith("@@ -") or (in_hunk and line[:1] in " +-\\")
        frames.update([at] * (in_hunk and line.startswith(" ")))
    return frames


def find_complaints(lines: list[str]) -> Complaints:
    """Every line is a complaint unless a rule here says otherwise."""
    complaints, frames = Complaints(), _code_frames(lines)
    found = complaints.found
    heading, heading_at, has_arrow = "", -1, False
    for at, line in enumerate(lines):
        if at in frames or _HARMLESS.match(line) or (has_arrow and _ADVICE.match(line)):
            continue
        if (arrow := _ARROW.fullmatch(line)) and found and found[-1][1] == at - 1:
            found[-1], has_arrow = (f"{mask(arrow[1])}: {found[-1][0]}", at - 1), True
            continue
        text, has_arrow = mask(line), False
        if _is_summary(text):
            for number, noun in _TOTAL.findall(text.lower()):
                complaints.totals[noun] += int(number)
        elif not line[0].isspace():
            heading, heading_at = text, at
            found.append((text, at))
        elif heading and (_UNDER_A_FILE.match(line) or _FILE_ALONE.fullmatch(heading)):
            if found[-1][1] == heading_at:
                found.pop()
            found.append((f"{heading}: {text}", at))
        else:
            found.append((text, at))
    return complaints
