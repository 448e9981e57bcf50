"""Splitting what the user typed after a slash command into a task and its flags."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from sadd import config, roles
from sadd.config import Settings
from sadd.errors import SaddError, unknown
from sadd.messages import _, in_every_language
from sadd.patterns import pattern
from sadd.text import line, size

LARGEST_TASK = 200_000
_TAKES_VALUE = {"model", "check", "budget", "reviewers", "actor", "run", "answer", "note", "plan", "since"}
_CHOICES = {"model": get_args(roles.Model), "actor": ("main",)}
_QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”"""
_VALUE = rf"""(?:=|[ \t]+)({_QUOTED}|(?:[^\s,]+, ?)*[^\s"'“]\S*|(?<==))"""
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]*"
_NAMES = rf"(?:=|[ \t]+)({_QUOTED}|{_NAME}(?:(?:, ?|[、，]){_NAME})*|(?<==))"
# SHOWN stands for the reviewers' names in other languages.
# Inside a sentence, a word after a comma and a space is a name only if it is a reviewer's or ends the task.
_ANYWHERE = (
    rf"(?P<ticks>`{{1,4}}|~~~)(?s:.*?)(?P=ticks)|```(?s:.*)|--check[= ](?:{_QUOTED})"
    r"|[ \t　]?(?<![A-Za-z0-9_'\"“「『/=-])--(?:(?P<all>all-reviewers)(?![A-Za-z0-9_=-])"
    rf"|reviewers[=＝](?P<names>{_QUOTED}|(?:{_NAME}|SHOWN|\w+)"
    rf"(?:,(?:{_NAME}|SHOWN|\w+)|[、，](?:{_NAME}|SHOWN)"
    rf"|, (?:(?:{'|'.join(roles.REVIEWERS)})\b|{_NAME}(?=$| --|, {_NAME}$)))*))"
)
# Any other unquoted word after `--check` may be the next word of a sentence.
_PLAINLY_A_COMMAND = pattern(r"true|false|pytest|tox|nox|mypy|pyright|tsc|jest|vitest|rspec|\S+\.sh")
_FLAG_NOUN = r"(?:flag|option|switch|argument|parameter|mode)s?"
# How a sentence goes on when a flag is its subject. A task starts with an imperative, which has no -s.
_PREDICATE = pattern(
    rf"(?:(?:should|must|is|are|was|has|will|can|cannot|could|would|did|\w+n['’]t|and|or|not|no longer|{_FLAG_NOUN})\b"
    r"(?! (?:you|we|I)\b)|(?!yes|always)[a-z]+[^\Wsui]s(?= )|-\w|[をがはのにと](?![ぁ-ん])|オプション|フラグ)"
)
# Words that cannot end a task, so that the flag after them is part of its sentence.
_UNFINISHED = pattern(
    r"(?:^|\s)(?:an?|the|its|for|of|to|with|without|from|by|about|like|as|and|or|than|via|using|called|named|when|if"
    rf"|(?:an?|the|new) {_FLAG_NOUN})$",
    re.IGNORECASE,
)
_VERBS = (
    "accept|add|allow|deprecate|describe|disable|document|drop|enable|explain|fix|handle|honou?r|ignore|implement|make"
    "|mention|parse|pass|reject|remove|rename|require|respect|support|take|use"
)
_PROGRAMS = "black|cargo|cmake|eslint|fmt|format|git|gradle|isort|make|mypy|npm|npx|prettier|pytest|ruff|rustfmt|tsc"
# Words that may end a task, or may be the verb or the program that the flag belongs to.
_MAY_GO_ON = pattern(
    rf"(?:^|\s)(?:(?:{_VERBS}|{_PROGRAMS})(?:e?s|ing)?|in|on|-\S+|\S+:|(?:run|runs|running)(?: \S+){{1,3}})$"
    rf"|(?:^|\s)(?!--)\S+ {_FLAG_NOUN}$",
    re.IGNORECASE,
)
_PASTED_COMMAND = pattern(r"(?:(?:^|\n)[ \t]*\$ .*|\\)\Z")
_INTRODUCED_LINE = pattern(r"[:：\\]\n\s*(?![-*\d])\S.*\Z")
_IN_A_SENTENCE = pattern(r"(?i:(?:^| )(?:an?|the|it|them|and|to|for|of|with|please)(?: |$))|[ぁ-ん]")


def split(text: str, known: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    """Known flags come off either end, unless they are words of the task. Where that is unclear, the user is asked.

    An unknown flag is an error only at the start, and `--` there ends the flags.
    """
    if len(text.encode()) > LARGEST_TASK:
        raise SaddError(
            _("The task is over the limit of {limit}. Put the detail in a file that it names.").format(
                limit=size(LARGEST_TASK)
            )
        )
    values = dict.fromkeys(_TAKES_VALUE, _VALUE) | {"reviewers": _NAMES}
    forms = "|".join(f"--({name}){values.get(name, '()')}" for name in known) or "(?!)"
    task, first = _take_leading(text.strip(), forms)
    inner: list[tuple[str, str]] = []
    if "reviewers" in known and not re.match(r"--(?:\s|$)", task):
        task, inner = _take_reviewers(task)
        task, more = _take_leading(task, forms)
        inner += more
    if re.match(r"--(?:\s|$)", task):
        return task[2:].strip(), first + inner
    if stray := re.match(r"--([A-Za-z][A-Za-z0-9_-]*)", task):
        if stray[1] in known:
            problem = (
                _("{flag} needs a value.").format(flag=stray[0])
                if stray[1] in _TAKES_VALUE
                else _("{flag} takes no value.").format(flag=stray[0])
            )
        elif known:
            problem = unknown(_("flag"), stray[0], (f"--{name}" for name in known))
        else:
            problem = _("Unknown flag '{flag}'. This command takes none.").format(flag=stray[0])
        raise SaddError(_("{problem} If the task starts with it, put `--` before the task.").format(problem=problem))
    # Only the commands that build something take `--check`. The others may well be given one word.
    task, last = _take_trailing(task, forms, needs_sentence="check" in known)
    return task, first + inner + last


def _take_leading(task: str, forms: str) -> tuple[str, list[tuple[str, str]]]:
    leading, taken = re.compile(rf"(?:{forms})(?:\s+|$)"), []
    while match := leading.match(task):
        name, value = _pair(match)
        task = task[match.end() :]
        is_subject = _PREDICATE.match(task) or (name != "answer" and _PREDICATE.fullmatch(value))
        if _is_bare(match) and name != "note" and (is_subject or _has_doubtful_value(match)):
            raise _unclear(match[0])
        taken.append((name, value))
    return task, taken


def _take_reviewers(task: str) -> tuple[str, list[tuple[str, str]]]:
    taken = []

    def take(match: re.Match[str]) -> str:
        if not match["all"] and not match["names"]:
            return match[0]
        taken.append(("all-reviewers", "") if match["all"] else ("reviewers", _unquoted(match["names"])))
        return ""

    if "reviewers" not in task:
        return task, []
    names = () if task.isascii() else (name for it in config.BUILT_IN_REVIEWERS for name in in_every_language(it))
    shown = f"(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?![もがはの一-鿿ァ-ー])"
    return re.sub(_ANYWHERE.replace("SHOWN", shown), take, task).strip(), taken


def _take_trailing(task: str, forms: str, *, needs_sentence: bool) -> tuple[str, list[tuple[str, str]]]:
    trailing = re.compile(rf"(?:\s|(?<=。))(?:{forms})$")
    head, found = task, list[re.Match[str]]()
    while match := trailing.search(head, max(0, len(head) - 2000)):
        if _is_bare(match) and re.fullmatch(rf"{_FLAG_NOUN}\W*", _pair(match)[1]):
            break
        found.insert(0, match)
        head = head[: match.start()].rstrip()
    if not found:
        return task, []
    ending, typed = head[-300:], task[len(head) :]
    may_be_command = "\n" in head and not _IN_A_SENTENCE.search(ending.rpartition("\n")[2])
    is_command = _PASTED_COMMAND.search(ending) or (may_be_command and _INTRODUCED_LINE.search(ending))
    in_code = is_command or head.count("```") % 2
    if in_code or (len(found) == 1 and (_UNFINISHED.search(ending) or re.fullmatch(_VERBS, head, re.IGNORECASE))):
        return task, []
    set_apart = re.search(r"\w[.!?]$|[。！？`]$", ending) or (typed.startswith("\n\n") and not ending.endswith(":"))
    lone_word = needs_sentence and re.fullmatch(r"(?!(?:go|resume|continue)$)[a-z]+", head, re.IGNORECASE)
    may_go_on = may_be_command or lone_word or _UNFINISHED.search(ending) or _MAY_GO_ON.search(ending)
    if (may_go_on and not set_apart) or any(map(_has_doubtful_value, found)):
        raise _unclear(typed)
    return head, list(map(_pair, found))


def _is_bare(match: re.Match[str]) -> bool:
    """Whether it is written as it would be in a sentence, with neither `=` nor quotes."""
    return not re.match(r"""\s*--[\w-]+(?:=|\s+["'“])""", match[0])


def _has_doubtful_value(match: re.Match[str]) -> bool:
    name, value = _pair(match)
    if name == "plan":
        return _is_bare(match) and not re.search(r"[./]\w", value)
    has_arguments = re.match(r"-\w|[\w.-]*/|\w+\.\w+(?: |$)|tests?(?: |$)", match.string[match.end() :])
    return name == "check" and _is_bare(match) and bool(has_arguments or not _PLAINLY_A_COMMAND.fullmatch(value))


def _unclear(typed: str) -> SaddError:
    return SaddError(
        _(
            "'{typed}' could be a flag or part of the task. If it is for sadd, put it first, with any "
            "command in quotes, and `--` before the task. If it is part of the task, put it in backticks, or "
            "put `--` before the task."
        ).format(typed=line(typed, 80))
    )


def _pair(match: re.Match[str]) -> tuple[str, str]:
    name, value = (group for group in match.groups() if group is not None)
    return name, _unquoted(value)


def _unquoted(value: str) -> str:
    if value.startswith('"'):
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value[1:-1] if value.startswith(("'", "“")) else value


def echo(pairs: Sequence[tuple[str, str]]) -> str:
    """The flags as the user would type them, and as `split` reads them back."""
    words = []
    for name, value in pairs:
        if name == "check" or not re.fullmatch(r"[\w.,-]*\w", value, re.ASCII):
            value = '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
        words.append(f"--{name}{'=' if name == 'reviewers' else ' '}{value}" if name in _TAKES_VALUE else f"--{name}")
    return " ".join(words)


def from_arguments(words: Sequence[str], known: Sequence[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The same for a command line, where the shell has already split the words."""
    loose: list[str] = []
    found, rest = [], iter(words)
    for word in rest:
        flag = re.fullmatch(r"--([A-Za-z][\w-]*)(?:=(.*))?", word, re.DOTALL)
        # A task typed without quotes, as in `Give it a --check option`, is left whole for `split`.
        if not flag or (len(loose) > 1 and _UNFINISHED.search(" ".join(loose[-2:]))):
            loose.append(word)
        elif flag[1] not in known:
            raise SaddError(unknown(_("flag"), f"--{flag[1]}", (f"--{name}" for name in known)))
        elif flag[1] not in _TAKES_VALUE:
            if flag[2] is not None:
                raise SaddError(_("{flag} takes no value.").format(flag=f"--{flag[1]}"))
            found.append((flag[1], ""))
        elif (value := next(rest, None) if flag[2] is None else flag[2]) is None:
            raise SaddError(_("{flag} needs a value.").format(flag=word))
        else:
            found.append((flag[1], value))
    return loose, found


def apply(settings: Settings, flags: Sequence[tuple[str, str]]) -> Settings:
    values: dict[str, Any] = {}
    for name, value in flags:
        if name in _CHOICES and value.lower() not in _CHOICES[name]:
            raise SaddError(unknown({"model": _("model"), "actor": _("actor")}[name], value, _CHOICES[name]))
        if name == "check":
            values["checks"] = [*values.get("checks", []), *filter(None, [value.strip()])]
        elif name in ("plan", "since"):
            values[name] = value
        elif name == "budget":
            values["budget_usd"] = config.parse_budget(value)
        elif name == "reviewers":
            values["reviewers"] = config.names(value)
        elif name == "all-reviewers":
            values.setdefault("reviewers", None)
        else:
            values[name.replace("-", "_")] = value.lower() or True
    return msgspec.structs.replace(settings, **values)
