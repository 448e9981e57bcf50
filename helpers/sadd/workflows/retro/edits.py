"""A proposal as an edit to a rule, a reviewer, the configuration or CLAUDE.md."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from sadd import config
from sadd.errors import SaddError
from sadd.replies.retro import Proposal
from sadd.text import line
from sadd.workspace import backups, files, registry


class Edit(Struct):
    """`path` is empty for a skill, permission or hook, which sadd only ever suggests."""

    proposal: Proposal
    path: str
    diff: str


def _edited(path: Path, proposal: Proposal) -> tuple[str, str]:
    raw = path.read_bytes() if path.exists() else b""
    files.decode(raw, path)  # Only for its error, since it would drop a BOM.
    before = raw.decode()
    newline = "\r\n" if "\r\n" in before else "\n"
    old, new = (text.strip().replace("\n", newline) for text in (proposal.replaces, proposal.text))
    if new in before and not (old and old in before):
        raise SaddError(f"{path} already says so.")
    if old and before.count(old) != 1:
        raise SaddError(f"the lines it replaces are not in {path} exactly once.")
    if len(old) * 4 > len(before) and "\n" in old:
        raise SaddError(f"it would rewrite more than a quarter of {path}.")
    gap = newline if before and not before.endswith("\n") else ""
    after = before.replace(old, new) if old else before + gap + new + newline
    largest = {"rule": config.LARGEST_RULES, "reviewer": config.LARGEST_REVIEWER}.get(proposal.kind)
    if largest and len(after.encode()) > largest:
        raise SaddError(f"it would take {path} over {largest // 1024} KB.")
    if proposal.kind == "config":
        config.parse(after, path)
    return before, after


def preview(path: Path, proposal: Proposal) -> str:
    before, after = (text.splitlines() for text in _edited(path, proposal))
    return "\n".join(difflib.unified_diff(before, after, str(path), str(path), lineterm="", n=2))


def apply_edits(edits: Sequence[Edit], *, backup: bool = False) -> list[str]:
    results = []
    if backup and edits:
        paths, reasons = [Path(edit.path) for edit in edits], [edit.proposal.why for edit in edits]
        results.append(f"Backed up to {backups.save(paths, reasons, registry.read().counts())}.")
    for edit in edits:
        path = Path(edit.path)
        try:
            if edit.path:
                files.write(path.resolve(), _edited(path, edit.proposal)[1])
            results.append(f"Edited {path}." if edit.path else f"Yours to set up: {line(edit.proposal.text, 300)}")
        except SaddError as error:
            results.append(f"Not applied: {error}")
    return results
