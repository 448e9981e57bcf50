"""What `sadd handoff write` reads: lines such as `step: Add the table`, which need no quoting."""

import re
from dataclasses import dataclass

from sadd import markdown
from sadd.errors import SaddError
from sadd.messages import _
from sadd.text import line

LARGEST = 200_000
_KEYS = ("task", "step", "decision", "issue", "done")


@dataclass(frozen=True)
class Draft:
    task: str
    steps: list[str]
    decisions: list[str]
    issues: list[str]
    done: list[str]


def read(text: str) -> Draft:
    found: dict[str, list[str]] = {key: [] for key in _KEYS}
    for row in filter(str.strip, markdown.split_lines(text)):
        match = re.fullmatch(r"\s*([A-Za-z]+)[:：]\s*(\S.*)", row)
        if not match or match[1].lower() not in found:
            problem = _("Each line needs one of {keys} and then its text, so '{line}' cannot be read.")
            raise SaddError(problem.format(keys=" ".join(f"{key}:" for key in _KEYS), line=line(row, 80)))
        found[match[1].lower()].append(match[2].strip())
    draft = Draft(" ".join(found["task"]), found["step"], found["decision"], found["issue"], found["done"])
    if not any(found.values()) or (draft.task and (draft.done or not draft.steps)):
        raise SaddError(_("A new handoff needs a `task:` line and a `step:` line, and has no box for `done:` to tick."))
    return draft
