"""Commit messages, in the style of the repository's log."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sadd import templates
from sadd.commits.account import LONGEST_SUBJECT, Account, Part, opening
from sadd.text import line

_CONVENTIONAL = r"(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^)]*\))?!?: "
_KEY = r"[A-Z][A-Z\d]+-\d+"
_PREFIXES = {"type": _CONVENTIONAL, "ticket": rf"\[?{_KEY}\]?:? ", "area": r"[\w./-]+: "}
_TYPES = {
    "fix": "fix",
    "refactor": "refactor",
    "doc": "docs",
    "test": "test",
    "perf": "perf",
    "config": "chore",
    "chore": "chore",
}
# What GitHub would take for a person or an issue.
_REFERENCE = re.compile(r"(?<![\w`])@\w[\w/-]*|#\d+|\bGH-\d+")


@dataclass(frozen=True)
class Style:
    """What most of the latest subjects have in common."""

    prefix: str = ""
    # For a log of ticket keys, the prefix with this work's key.
    ticket: str = ""
    is_lower_case: bool = False
    has_full_stop: bool = False

    @classmethod
    def of(cls, subjects: Sequence[str], hints: str = "") -> "Style":
        """`hints` is text that may name the ticket, such as the branch and the task."""

        def most(pattern: str, texts: Sequence[str]) -> bool:
            return 2 * sum(bool(re.match(pattern, text)) for text in texts) > len(texts)

        prefix = next((name for name, pattern in _PREFIXES.items() if most(pattern, subjects)), "")
        pattern, ticket = _PREFIXES.get(prefix, ""), ""
        if prefix == "ticket":
            examples = [found[0] for subject in subjects if (found := re.match(pattern, subject))]
            projects = "|".join({example.lstrip("[").partition("-")[0] for example in examples})
            if key := re.search(rf"\b(?:{projects})-\d+", hints, re.IGNORECASE):
                ticket = re.sub(_KEY, key[0].upper(), examples[0])
        rest = [re.sub(f"^{pattern}", "", subject) for subject in subjects]
        return cls(prefix, ticket, most("[a-z]", rest), most(r".*\.$", rest))

    def subject(self, title: str, kind: str, paths: Sequence[str]) -> str:
        title = line(title).rstrip(". ")
        if self.prefix and (written := re.match(_PREFIXES[self.prefix], title)):
            prefix, title = written[0], title[written.end() :]
        else:
            prefix = {"type": f"{_type(kind, title)}: ", "area": _area(paths)}.get(self.prefix, self.ticket)
        # A name such as `API` or `parse_args` keeps its case.
        if re.match(r"[A-Za-z][a-z-]*(?: |$)", title):
            title = (title[0].lower() if self.is_lower_case else title[0].upper()) + title[1:]
        stop = "." * self.has_full_stop
        return prefix + shortened(title, max(30, LONGEST_SUBJECT - len(prefix + stop))) + stop


def _type(kind: str, title: str) -> str:
    words = [*kind.lower().split(), *title.lower().split()[:1]]
    return next(
        (name for word in words for start, name in _TYPES.items() if re.match(f"(?:bug)?{start}", word)), "feat"
    )


def kind_of(parts: Sequence[Part]) -> str:
    """The kind of work that they have in common, apart from its tests and documentation."""
    kinds = {_type(part.kind, part.title) for part in parts}
    main = kinds - {"test", "docs"} or kinds
    return main.pop() if len(main) == 1 else ""


def _area(paths: Sequence[str]) -> str:
    """The folder with most of the changes, or at the top of the project the file."""
    places = (PurePosixPath(path) for path in [it for it in paths if "test" not in it] or paths)
    names = Counter(it.stem if it.parent.name in ("", "src", "lib") else it.parent.name for it in places)
    return "".join(f"{line(name, 30)}: " for name, _ in names.most_common(1))


def shortened(title: str, most: int) -> str:
    return title if len(title) <= most else (title[:most].rpartition(" ")[0] or title[: most - 1]).rstrip(",;:") + "…"


def without_references(text: str, intended: str = "") -> str:
    """A role's "fixes #2" is about a finding, and a push would close issue 2. Those that are `intended` stay."""
    wanted = set(_REFERENCE.findall(intended))

    def defused(found: re.Match[str]) -> str:
        if found[0] in wanted:
            return found[0]
        return f"`{found[0]}`" if found[0][0] == "@" else found[0].replace("#", "# ").replace("-", " ")

    return _REFERENCE.sub(defused, text)


def message(account: Account, parts: Sequence[Part], paths: Sequence[str], style: Style) -> str:
    """For the commit that holds these parts."""
    title = parts[0].title if len(parts) == 1 else account.title
    subject = style.subject(title, kind_of(parts), paths)
    body = templates.render("commits/message.txt", account=account, parts=parts, title=title, opening=opening)
    return without_references(f"{subject}\n\n{body.strip()}".strip(), account.task)
