"""The pattern registry: what has gone wrong, how often and where, across all of a user's projects.

Its field names and statuses are fixed Japanese tokens, shared with other PIR² tools. English ones are read too.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sadd import files, host, markdown
from sadd.files import lock
from sadd.text import one_line

OBSERVING, GENERALISED, EXTRACTED, DECLINED, RESOLVED = "観察中", "汎化済み", "抽出済み", "却下", "解決済み"
FLAGS = "[メタ改善推奨]"
_OPEN = "状態: 未処理"
_STATUSES = {
    "observing": OBSERVING,
    "generali": GENERALISED,
    "extracted": EXTRACTED,
    "declined": DECLINED,
    "resolved": RESOLVED,
}
_FIELDS = {
    "symptom": "症状",
    "agent": "原因エージェント",
    "projects": "出現プロジェクト",
    "count": "出現回数",
    "status": "ステータス",
    "clean runs": "連続クリーン",
    "declined at": "却下時の回数",
    "last run": "最終 run",
}
CLEAN_RUNS_TO_RESOLVE = 5


class Pattern:
    """One `## name` section. Lines that are not its known fields stay as they are."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.name = lines[0].lstrip("# ").strip()

    def _field(self, key: str) -> tuple[int, str]:
        pattern = re.compile(rf"\s*[-*]\s*\**(?:{_FIELDS[key]}|{key})\**\s*[:：]\**(.*)", re.IGNORECASE)
        matches = ((number, pattern.match(text)) for number, text in enumerate(self.lines))
        return next(((number, match[1].strip()) for number, match in matches if match), (0, ""))

    def get(self, key: str) -> str:
        return self._field(key)[1]

    def number(self, key: str) -> int:
        return int(match[0]) if (match := re.match(r"\d{1,9}", self.get(key))) else 0

    def put(self, key: str, value: object) -> None:
        text = f"- {_FIELDS[key]}: {one_line(str(value))}"
        if at := self._field(key)[0]:
            self.lines[at] = text
        else:
            self.lines.insert(max(number for number, line in enumerate(self.lines) if line.strip()) + 1, text)

    @property
    def symptom(self) -> str:
        return self.get("symptom")

    @property
    def count(self) -> int:
        return self.number("count")

    @property
    def declined_at(self) -> int:
        return self.number("declined at")

    @property
    def status(self) -> str:
        said = self.get("status").lower()
        return next((token for word, token in _STATUSES.items() if said.startswith((word, token))), said)

    @property
    def projects(self) -> Counter[str]:
        names = (
            re.fullmatch(r"(.+?)(?: ×(\d{1,9}))?", it.strip()) for it in self.get("projects").strip("[]").split(",")
        )
        return Counter({name[1]: int(name[2] or 1) for name in names if name})

    def add(self, projects: Counter[str], count: int) -> None:
        self.put("projects", ", ".join(f"{name} ×{times}" for name, times in (self.projects + projects).items()))
        self.put("count", self.count + count)


class Registry:
    def __init__(self, text: str) -> None:
        lines = markdown.split_lines(text or "# PIR pattern registry\n")
        starts = [block.start for block in markdown.outline(text) if (block.kind, block.level) == ("heading", 2)]
        self._preamble = lines[: starts[0]] if starts else lines
        self._sections = [Pattern(lines[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=False)]
        self._newline = "\r\n" if "\r\n" in text else "\n"

    @property
    def text(self) -> str:
        parts = (self._preamble, *(section.lines for section in self._sections))
        return ("\n\n".join("\n".join(part).strip("\n") for part in parts).strip() + "\n").replace("\n", self._newline)

    @property
    def patterns(self) -> list[Pattern]:
        return [section for section in self._sections if section.name != FLAGS]

    def counts(self) -> dict[str, int]:
        return {pattern.name: pattern.count for pattern in self.patterns}

    def find(self, name: str) -> Pattern | None:
        return next((it for it in self.patterns if it.name.casefold() == one_line(name).casefold()), None)

    def observe(self, name: str, symptom: str, agent: str, project: str, run: str, *, recount: bool) -> None:
        """A run counts once for a pattern. Looking back over old logs (`recount` off) only adds new patterns."""
        pattern = self.find(name)
        if pattern is None and name.strip(" #") and one_line(name) != FLAGS:
            self._sections.append(pattern := Pattern([f"## {one_line(name)}"]))
            pattern.put("symptom", symptom)
            pattern.put("agent", agent)
        elif pattern is None or not recount or pattern.get("last run") == run:
            return
        pattern.add(Counter([project.replace(",", " ")]), 1)
        if pattern.status in ("", RESOLVED):
            pattern.put("status", OBSERVING)
        pattern.put("clean runs", 0)
        pattern.put("last run", run)

    def count_clean_run(self, project: str, run: str) -> None:
        for pattern in self.patterns:
            if (
                project.replace(",", " ") in pattern.projects
                and pattern.status != RESOLVED
                and pattern.get("last run") != run
            ):
                pattern.put("clean runs", pattern.number("clean runs") + 1)
                pattern.put("last run", run)
                if pattern.number("clean runs") >= CLEAN_RUNS_TO_RESOLVE:
                    pattern.put("status", RESOLVED)

    def set_status(self, name: str, status: str) -> None:
        if pattern := self.find(name):
            pattern.put("status", status)
            if status == DECLINED:
                pattern.put("declined at", pattern.count)

    def merge(self, keep: str, absorb: Sequence[str]) -> int:
        kept, merged = self.find(keep), 0
        for name in absorb:
            if kept and (other := self.find(name)) and other is not kept:
                kept.add(other.projects, other.count)
                self._sections.remove(other)
                merged += 1
        return merged

    def archive(self, names: Sequence[str]) -> int:
        stale = list(dict.fromkeys(filter(None, map(self.find, names))))
        for pattern in stale:
            files.append_once(path().with_name("pir_pattern_archive.md"), "\n".join(pattern.lines).strip() + "\n\n")
            self._sections.remove(pattern)
        return len(stale)

    @property
    def _flags(self) -> list[str]:
        return next((section.lines for section in self._sections if section.name == FLAGS), [])

    @property
    def has_open_flags(self) -> bool:
        return any(_OPEN in line for line in self._flags)

    def flag(self, trigger: str, patterns: Sequence[str], symptom: str) -> None:
        about = [f"- トリガー: {trigger}", f"- パターン: {one_line(', '.join(patterns)) or 'none'}"]
        if any("\n".join(about) + "\n" in flag and _OPEN in flag for flag in "\n".join(self._flags).split("###")):
            return
        if not self._flags:
            self._sections.append(Pattern([f"## {FLAGS}"]))
        rest = [f"- 症状: {one_line(symptom)}", "- 推奨アクション: /retro --meta", f"- {_OPEN}"]
        self._flags.extend(["", f"### {time.strftime('%Y-%m-%d %H:%M')}", *about, *rest])

    def close_flags(self, *, accepted: bool) -> None:
        self._flags[:] = [line.replace(_OPEN, f"状態: {'処理済み' if accepted else DECLINED}") for line in self._flags]

    @property
    def is_large(self) -> bool:
        return self.text.count("\n") > 2400 or len(self.patterns) > 220


def path() -> Path:
    return host.config_folder() / "memory" / "pir_pattern_registry.md"


def read() -> Registry:
    return Registry(files.read_text(path(), missing=""))


@contextmanager
def editing() -> Iterator[Registry]:
    with lock(path()):
        registry = read()
        before = registry.text
        yield registry
        if registry.text != before:
            files.write(path().resolve(), registry.text)
