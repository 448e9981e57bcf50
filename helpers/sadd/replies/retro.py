"""The replies of the retrospective roles."""

from typing import Annotated, Literal

from sadd.replies import readers
from sadd.replies.shapes import MarkdownReply, Marker, Section, YamlReply


class Sighting(YamlReply, kw_only=True):
    pattern: Annotated[str, "the registry's own name, if it has this pattern"]
    symptom: str
    agent: Annotated[str, "the role at fault"]


class Proposal(YamlReply, kw_only=True):
    kind: Literal["fact", "rule", "reviewer", "config", "skill", "permission", "hook"]
    target: Annotated[str, "for a rule, the role; for a reviewer, its name"] = ""
    pattern: Annotated[str, "the registry pattern that it answers"] = ""
    why: Annotated[str, "the evidence and the effect you expect"]
    text: Annotated[str, "the exact lines to add; for a skill, permission or hook, what to set up"]
    replaces: Annotated[str, "the exact lines that they replace"] = ""


class Merge(YamlReply, kw_only=True):
    keep: Annotated[str, "the pattern whose name stays"]
    absorb: list[str]


Proposals = Annotated[list[Proposal], Section("Proposals", "none, or YAML", read=readers.records(Proposal))]


class Retrospective(MarkdownReply, kw_only=True):
    summary: Annotated[str, Section("Summary", "2 to 4 sentences: the counters, and what went wrong and why")] = ""
    patterns: Annotated[list[Sighting], Section("Patterns", "none, or YAML", read=readers.records(Sighting))] = []
    proposals: Proposals = []
    audits: Annotated[str, Section("Audits", "rules cited, feedback honoured, explorers adequate")] = ""
    experiments: Annotated[
        str, Section("Experiments", "for each one used: Continue observing, Adopt candidate or Reject candidate")
    ] = ""


class MetaReview(MarkdownReply, kw_only=True):
    improved: Annotated[str, Marker("LAST_CHANGE_HELPED", "yes, no or unknown — the evidence")] = ""
    summary: Annotated[str, Section("Summary", "each open flag, its cause, and why one more rule is not enough")] = ""
    proposals: Proposals = []


class Dream(MarkdownReply, kw_only=True):
    summary: Annotated[str, Section("Summary", "what you found")] = ""
    merges: Annotated[list[Merge], Section("Merges", "none, or YAML", read=readers.records(Merge))] = []
    stale: Annotated[list[str], Section("Archive", "a bullet with the exact name of each stale pattern, or none")] = []
