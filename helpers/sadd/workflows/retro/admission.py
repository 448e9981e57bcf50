"""Which proposals the evidence allows, and the one file that each may change."""

from collections.abc import Sequence
from pathlib import Path

from sadd import config, roles
from sadd.errors import SaddError
from sadd.replies.retro import Proposal
from sadd.text import line
from sadd.workflows.retro.edits import Edit, preview
from sadd.workspace import registry
from sadd.workspace.registry import Registry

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
            refused.append(f"Dropped the proposal “{line(proposal.text, 60)}”: {error}")
    return refused, edits


def _weigh(proposal: Proposal, known: Registry | None) -> None:
    if known is None:
        if proposal.kind not in ("rule", "reviewer", "config"):
            raise SaddError("meta mode changes only rules, reviewers and configuration.")
        return
    if proposal.kind == "fact":
        return
    pattern = known.find(proposal.pattern)
    if pattern is None:
        raise SaddError("it names no pattern in the registry.")
    widespread = len(pattern.projects) >= 2
    enough = {
        "rule": widespread,
        "skill": widespread or pattern.count >= 5,
        "permission": pattern.count >= 2,
        "hook": pattern.status == registry.GENERALISED,
    }
    if not enough.get(proposal.kind):
        raise SaddError(f"its pattern is not yet evidence enough for a {proposal.kind}.")
    if pattern.status == registry.DECLINED and pattern.count < pattern.declined_at + 3:
        raise SaddError("you declined it, and it has not recurred three times since.")


def _target(root: Path, proposal: Proposal) -> Path | None:
    """The path comes from the kind, so no name from a model can lead anywhere else."""
    name = proposal.target.lower()
    if proposal.kind == "rule" and name not in roles.NAMES:
        raise SaddError(f"'{line(name, 40)}' is not a role.")
    if proposal.kind == "reviewer" and not config.SAFE_NAME.fullmatch(name):
        raise SaddError(f"'{line(name, 40)}' cannot be a reviewer's name.")
    if proposal.kind == "fact":
        notes = (root / "CLAUDE.md").resolve()
        if not (notes.is_relative_to(root) and notes.suffix == ".md"):
            raise SaddError("CLAUDE.md is a link to something other than the project's own notes.")
    return {
        "fact": root / "CLAUDE.md",
        "rule": config.user_folder() / "rules" / f"{name}.md",
        "reviewer": config.user_folder() / "reviewers" / f"{name}.md",
        "config": config.user_folder() / "config.yaml",
    }.get(proposal.kind)
