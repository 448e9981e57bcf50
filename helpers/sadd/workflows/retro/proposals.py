"""Proposed edits to rules and notes: which the evidence allows, and applying those that the user approves."""

import difflib
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from sadd import config, files, roles
from sadd.engine.records import Answer
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.messages import _
from sadd.notes import backups, registry
from sadd.notes.registry import Registry
from sadd.replies.retro import Proposal
from sadd.rules.language import picked_numbers
from sadd.terms import term
from sadd.text import line
from sadd.workflows.common.asking import ask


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
        raise SaddError(_("{path} already says so.").format(path=path))
    if old and before.count(old) != 1:
        raise SaddError(_("the lines it replaces are not in {path} exactly once.").format(path=path))
    if len(old) * 4 > len(before) and "\n" in old:
        raise SaddError(_("it would rewrite more than a quarter of {path}.").format(path=path))
    gap = newline if before and not before.endswith("\n") else ""
    after = before.replace(old, new) if old else before + gap + new + newline
    largest = {"rule": config.LARGEST_RULES, "reviewer": config.LARGEST_REVIEWER}.get(proposal.kind)
    if largest and len(after.encode()) > largest:
        raise SaddError(_("it would take {path} over {limit} KB.").format(path=path, limit=largest // 1024))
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
        results.append(
            _("Backed up to {folder}.").format(folder=backups.save(paths, reasons, registry.read().counts()))
        )
    for edit in edits:
        path = Path(edit.path)
        try:
            if edit.path:
                files.write(path.resolve(), _edited(path, edit.proposal)[1])
            results.append(
                _("Edited {path}.").format(path=path)
                if edit.path
                else _("Yours to set up: {text}").format(text=line(edit.proposal.text, 300))
            )
        except SaddError as error:
            results.append(_("Not applied: {error}").format(error=error))
    return results


# Why some proposals were dropped, and the rest.
Admitted = tuple[list[str], list[Edit]]


def admit(root: Path, proposed: Sequence[Proposal], known: Registry | None) -> Admitted:
    """With no registry, this is meta mode, where the open flags are the evidence."""
    refused, edits = [], []
    for proposal in proposed:
        try:
            _weigh(proposal, known)
            path = _target(root, proposal)
            edits.append(Edit(proposal, str(path or ""), preview(path, proposal) if path else ""))
        except SaddError as error:
            refused.append(
                _("Dropped the proposal “{text}”: {error}").format(text=line(proposal.text, 60), error=error)
            )
    return refused, edits


def _weigh(proposal: Proposal, known: Registry | None) -> None:
    if known is None:
        if proposal.kind not in ("rule", "reviewer", "config"):
            raise SaddError(_("meta mode changes only rules, reviewers and configuration."))
        return
    if proposal.kind == "fact":
        return
    pattern = known.find(proposal.pattern)
    if pattern is None:
        raise SaddError(_("it names no pattern in the registry."))
    widespread = len(pattern.projects) >= 2
    enough = {
        "rule": widespread,
        "skill": widespread or pattern.count >= 5,
        "permission": pattern.count >= 2,
        "hook": pattern.status == registry.GENERALISED,
    }
    if not enough.get(proposal.kind):
        raise SaddError(_("its pattern is not yet evidence enough for a {kind}.").format(kind=term(proposal.kind)))
    if pattern.status == registry.DECLINED and pattern.count < pattern.declined_at + 3:
        raise SaddError(_("you declined it, and it has not recurred three times since."))


def _target(root: Path, proposal: Proposal) -> Path | None:
    """The path comes from the kind, so no name from a model can lead anywhere else."""
    name = proposal.target.lower()
    if proposal.kind == "rule" and name not in roles.NAMES:
        raise SaddError(_("'{name}' is not a role.").format(name=line(name, 40)))
    if proposal.kind == "reviewer" and not config.SAFE_NAME.fullmatch(name):
        raise SaddError(_("'{name}' cannot be a reviewer's name.").format(name=line(name, 40)))
    if proposal.kind == "fact":
        notes = (root / "CLAUDE.md").resolve()
        if not (notes.is_relative_to(root) and notes.suffix == ".md"):
            raise SaddError(_("CLAUDE.md is a link to something other than the project's own notes."))
    return {
        "fact": root / "CLAUDE.md",
        "rule": config.user_folder() / "rules" / f"{name}.md",
        "reviewer": config.user_folder() / "reviewers" / f"{name}.md",
        "config": config.user_folder() / "config.yaml",
    }.get(proposal.kind)


PENDING = "pir_pending_proposals.json"


class Pending(Struct):
    edits: list[Edit]
    format: int = 1


def load_pending(memory: Path) -> list[Edit]:
    path = memory / PENDING
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pending).edits if path.exists() else []
    except msgspec.DecodeError as error:
        raise SaddError(
            _("{path} is damaged: {error}. Mend or delete it, then resume.").format(path=path, error=error)
        ) from None


def save_pending(memory: Path, edits: Sequence[Edit]) -> None:
    unique = {(edit.path, edit.proposal.text): edit for edit in edits}
    if unique:
        files.write(memory / PENDING, msgspec.json.encode(Pending(list(unique.values()))))
    else:
        (memory / PENDING).unlink(missing_ok=True)


def choose(
    run: Run, gate: str, edits: Sequence[Edit], without: Sequence[str] = (), reply: object = None
) -> Flow[tuple[Answer, list[Edit]]]:
    """Ask until the answer is an option, or numbers that exist."""
    while True:
        answer = yield from ask(run, "proposals", gate, without=without, edits=edits, reply=reply)
        if answer.choice != "numbers":
            return answer, list(edits) if answer.choice == "yes" else []
        if numbers := picked_numbers(answer.text, len(edits)):
            return answer, [edits[number - 1] for number in numbers]


def offer(run: Run, memory: Path, edits: Sequence[Edit]) -> Flow[list[str]]:
    if not edits:
        return []
    answer, chosen = yield from choose(run, "proposals", edits)
    if answer.choice == "later":
        return [_("The proposals wait for the next `/retro`.")]

    def settle() -> list[str]:
        results = apply_edits(chosen)
        with registry.editing() as known:
            for edit in edits:
                accepted = registry.GENERALISED if edit.path else registry.EXTRACTED
                if edit.proposal.kind != "fact":
                    known.set_status(edit.proposal.pattern, accepted if edit in chosen else registry.DECLINED)
        save_pending(memory, [edit for edit in load_pending(memory) if edit not in edits])
        return results or [_("Nothing was changed.")]

    return (yield from run.fact("apply the proposals", settle))


def offer_and_tell(run: Run, edits: Sequence[Edit]) -> Flow[None]:
    if results := (yield from offer(run, run.memory, edits)):
        yield from run.tell("proposals", "\n\n".join(results))
