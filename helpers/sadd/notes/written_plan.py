"""A plan that a person or another tool has written in Markdown: its steps as they stand, and the text around them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from sadd import markdown
from sadd.errors import SaddError
from sadd.markdown import Block
from sadd.messages import N_, _, in_english, in_every_language
from sadd.patterns import pattern
from sadd.text import line

# In order of preference, since a phase holds tasks.
_STEP_WORDS = ("task|タスク|手順|{own}", "phase|part|stage|milestone|フェーズ")
_AFTER_STEP_WORD = r"\s*#?(\d+[a-z]?(?:[.+&]\d+[a-z]?)*)(?![a-z\d])[\s:：.)—–*-]*(.*)"
_NUMBERED_HEADING = pattern(r"\W*(\d+)[.)．]\s*(.+)")
_NUMBERED_TASK = pattern(r"[-*+] \[(.)\] \W*(T\d+\w*)\W*?((?: ?\[\w+\])*) (.*)")
_LIST_ITEM = pattern(r"(?:\d+[.)] +(?:\[(.)\] )?|[-*+] \[(.)\] )(.*)")
_HOLDS_STEPS = pattern(
    r"step|task|implement|change|plan|approach|to.?(?:do|add|write)|実装|手順|変更|タスク", re.IGNORECASE
)
_HOLDS_NO_STEPS = pattern(
    r"verif|test(?!s? to )|check|context|question|risk|note|out of scope|検証|背景", re.IGNORECASE
)
# What sadd's own plans say of each step, in any language.
_FIELDS = (N_("Files"), N_("Depends on"), N_("Input"), N_("Output"), N_("Verification"), N_("Type"), N_("Agent"))
_RATINGS = N_("Ratings")
_PATH = pattern(r"`([\w@.\[\]/-]*\w\.[A-Za-z]\w{0,9})(?::[\d,-]+)?`|(?<![\w`:/.])((?:[\w.-]+/)+[\w.-]+\.[A-Za-z]\w*)")
_FILE_ENDING = pattern(
    r"/|\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|c|h|cpp|php|sh|sql|md|txt|json|toml|ya?ml|html|css)$"
)
_COMMENT_LINE = pattern(r"(?m)^(?:<!-- (?:prettier|markdownlint|eslint|cspell|fmt)[^\n]*?-->)+\n?")


class WrittenStep(Struct, frozen=True):
    title: str
    # All that the plan says in this step, but for its `fields`.
    text: str
    fields: dict[str, str]
    files: list[str]
    # Whether the plan marks it as independent of the step before.
    is_independent: bool = False
    # What the plan calls it, such as 2, 1b or T007, and the heading of its phase.
    label: str = ""
    phase: str = ""


class WrittenPlan(Struct, frozen=True):
    title: str
    # The text that belongs to no step.
    shared: str
    # None if the plan has no "Checks" section.
    checks: list[str] | None
    steps: list[WrittenStep]


class _Span(Struct):
    title: str
    start: int
    end: int
    is_done: bool = False
    is_independent: bool = False
    # The lines above it that apply to it, and to its neighbours alone.
    context: Sequence[int] = ()
    label: str = ""


def without_markers(text: str) -> str:
    """Without the comments that sadd adds for linters."""
    return _COMMENT_LINE.sub("", "\n".join(markdown.split_lines(text))).strip()


def read(text: str) -> WrittenPlan:
    """Steps that are ticked already are left out."""
    lines = markdown.split_lines(without_markers(text).replace("\u00a0", " "))
    found = markdown.outline("\n".join(lines))
    headings = [block for block in found if block.kind == "heading"]
    fenced = {number for block in found if block.kind == "fence" for number in range(block.start, block.end)}
    spans = (
        _numbered_tasks(lines, headings, fenced)
        or _under_step_headings(lines, headings)
        or _list_items(lines, headings, fenced)
        or _subsections(lines, headings)
    )
    if not spans:
        raise SaddError(_("It has no steps. Give each one a heading such as `## Step 1: …`, or a numbered line."))
    if all(span.is_done for span in spans):
        raise SaddError(_("Every step in it is ticked already."))
    taken = {number for span in spans for number in (*range(span.start, span.end), *span.context)}
    checks = next((it for it in headings if _is_checks(it) and it.start not in taken), None)
    listed = range(checks.start, _end_of(checks, headings, lines)) if checks else range(0)
    commands = _commands("\n".join(lines[listed.start + 1 : listed.stop]))
    if commands is None:
        listed, named = range(0), re.search(r"(?im)^\W*Test commands:(.*)", text)
        commands = re.findall(r"`([^`]+)`", named[1]) if named else None
    top = next((it for it in headings if it.level == 1 and it.start not in taken), None)
    taken |= {*listed, *([top.start] if top else [])}
    shared = "\n".join(text for number, text in enumerate(lines) if number not in taken)
    return WrittenPlan(
        title=line(top.text if top else spans[0].title, 200),
        shared=re.sub(r"\n{3,}", "\n\n", shared).strip(),
        checks=commands,
        steps=[_step(span, lines) for span in spans if not span.is_done],
    )


def _is_checks(heading: Block) -> bool:
    return markdown.is_titled(heading.text, list(in_every_language("Checks")))


def _any_of(*messages: str) -> str:
    """An expression for any of them, in any language."""
    return "|".join(re.escape(text) for message in messages for text in in_every_language(message))


def _end_of(heading: Block, headings: Sequence[Block], lines: Sequence[str]) -> int:
    later = (it.start for it in headings if it.start > heading.start and it.level <= heading.level)
    return next(later, len(lines))


def _under_step_headings(lines: list[str], headings: list[Block]) -> list[_Span]:
    if sum(it.level == 1 for it in headings) == 1:
        headings = [it for it in headings if it.level > 1]
    words = (it.format(own=_any_of("Step")) for it in _STEP_WORDS)
    for form in (*(re.compile(rf"\W*(?:{it}){_AFTER_STEP_WORD}", re.IGNORECASE) for it in words), _NUMBERED_HEADING):
        matching = [(it, match) for it in headings if (match := form.fullmatch(it.text))]
        level = min((it.level for it, match in matching), default=0)
        steps = {it.start: (match[1], match[2] or it.text) for it, match in matching if it.level == level}
        # "1. Context" and "2. Design" are the sections of a document.
        if not steps or (form is _NUMBERED_HEADING and level < 3 and _HOLDS_NO_STEPS.match(steps[min(steps)][1])):
            continue
        # In one of sadd's own plans, any heading that the user adds among the steps is a step.
        is_own = bool(re.search(f"(?m)^- (?:{_any_of(_RATINGS)})[:：]", "\n".join(lines)))
        spans = []
        for it in headings:
            is_added = is_own and it.level == level and it.start > min(steps) and not _is_checks(it)
            if it.start in steps or is_added:
                (label, title), end = steps.get(it.start, ("", it.text)), _end_of(it, headings, lines)
                boxes = re.findall(r"(?m)^\s*[-*+] \[(.)\] ", "\n".join(lines[it.start : end]))
                is_done = bool(boxes and " " not in boxes) or bool(re.search(r"✅|\[[xX]\]|\((?i:done)\)", it.text))
                spans.append(_Span(title, it.start, end, is_done, label=label))
        return spans
    return []


def _items(lines: list[str], fenced: set[int], form: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each item goes on for as long as its lines are indented or in a code block."""
    for start, text in enumerate(lines):
        if start not in fenced and (match := form.fullmatch(text)):
            rest = (at for at in range(start + 1, len(lines)) if lines[at][:1].strip() and at not in fenced)
            is_new = (at for at in rest if not lines[at - 1].strip() or re.match(r"[-*+#]|\d+[.)] ", lines[at]))
            yield match, start, next(is_new, len(lines))


def _numbered_tasks(lines: list[str], headings: list[Block], fenced: set[int]) -> list[_Span]:
    """Spec Kit's `- [ ] T001 [P] …`, under phases that each open with a goal."""
    items = list(_items(lines, fenced, _NUMBERED_TASK))
    in_items, spans = {at for match, start, end in items for at in range(start, end)}, []
    for match, start, end in items:
        phase = next((it for it in reversed(headings) if it.start < start and it.level == 2), None)
        context = (
            [at for at in range(phase.start, _end_of(phase, headings, lines)) if at not in in_items] if phase else []
        )
        spans.append(_Span(f"{match[2]} {match[4]}", start, end, match[1] != " ", "[P]" in match[3], context, match[2]))
    return spans


def _list_items(lines: list[str], headings: list[Block], fenced: set[int]) -> list[_Span]:
    """The lists under headings that promise steps, or else the longest one."""

    def above(item: tuple[re.Match[str], int, int]) -> str:
        return next((it.text for it in reversed(headings) if it.start < item[1] and it.level > 1), "")

    lists = [(title, list(items)) for title, items in groupby(_items(lines, fenced, _LIST_ITEM), above)]
    lists = [(title, items) for title, items in lists if not _HOLDS_NO_STEPS.search(title)]
    promised = [item for title, items in lists if _HOLDS_STEPS.search(title) for item in items]
    if not promised and _subsections(lines, headings):
        return []
    chosen = promised or max((items for title, items in lists), key=len, default=[])
    return [_Span(it[3], start, end, (it[1] or it[2] or " ") != " ") for it, start, end in chosen]


def _subsections(lines: list[str], headings: list[Block]) -> list[_Span]:
    for parent in (it for it in headings if it.level > 1 and _HOLDS_STEPS.search(it.text)):
        end = _end_of(parent, headings, lines)
        if inside := [it for it in headings if parent.start < it.start < end and it.level == parent.level + 1]:
            return [_Span(it.text, it.start, _end_of(it, headings, lines)) for it in inside]
    return []


def _step(span: _Span, lines: list[str]) -> WrittenStep:
    own = "\n".join(lines[span.start + lines[span.start].startswith("#") : span.end]).strip().removesuffix("---")
    names = (*_FIELDS, _RATINGS)
    field = re.compile(rf"(?m)^[-*] ({_any_of(*names)})[:：] *(.*(?:\n  .*)*)\n?")
    fields = {in_english(name, names): value.replace("\n  ", "\n").strip() for name, value in field.findall(own)}
    # Only sadd's own plans rate their steps. In any other, such lines are part of the text.
    text, fields = (field.sub("", own).strip(), fields) if _RATINGS in fields else (own.strip(), {})
    if "Files" in fields:
        files = re.findall(r"`([^`]+)`", fields["Files"]) or re.findall(r"[^\s,、]*[./][^\s,、]+", fields["Files"])
    else:
        prose = re.sub(r"(?ms)^\s*(`{3,}|~{3,}).*?^\s*\1", "", f"{span.title}\n{own}")
        files = [path for pair in _PATH.findall(prose) for path in pair if _FILE_ENDING.search(path)]
    context = "\n".join(lines[at] for at in span.context if lines[at].strip("- "))
    text = "\n\n".join([text or span.title, *([_("It belongs to:"), context] if context else [])])
    return WrittenStep(
        line(span.title.replace("**", ""), 120),
        text,
        fields,
        list(dict.fromkeys(files)),
        span.is_independent,
        span.label,
        context.partition("\n")[0],
    )


def _commands(text: str) -> list[str] | None:
    """Each code block is one command, and so is each item that begins with code. None if there is only prose."""
    commands, item = [], re.compile(rf"(`+) ?(.+?) ?\1(?!`)(?:\s*[(（:：—-].*)?$|(?:{_any_of('none')})$")
    for block in markdown.blocks(text):
        if block.kind == "fence":
            commands.append(block.text.strip())
        elif block.kind == "item" and (quoted := item.match(block.text)):
            commands.append(quoted[2] or "")
    return [command for command in commands if command] if commands else None
