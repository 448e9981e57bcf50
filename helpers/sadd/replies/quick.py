"""The implementer's reply in a quick run. No later step reads it, so it is short."""

from typing import Annotated

from sadd.replies import readers
from sadd.replies.claims import NO_OP, changed_files
from sadd.replies.shapes import MarkdownReply, Marker, Section
from sadd.replies.steps import Handoff
from sadd.snapshots.claims import Claim


class QuickHandoff(MarkdownReply, kw_only=True):
    claims: Annotated[
        list[Claim],
        changed_files("Files Modified", "- `path` (new, modified or deleted) — what changed in it; one each"),
    ] = []
    verification: Annotated[list[str], Section("Verification Points", "one bullet: what you ran, and the result")] = []
    warnings: Annotated[list[str], Section("For the user", "only what you assumed or left undone, in bullets")] = []
    subject: Annotated[str, Marker("SUBJECT", "the change in a few imperative words, as for a commit")] = ""
    no_op: Annotated[str, NO_OP] = ""
    missing_context: Annotated[
        str, Marker("MISSING_CONTEXT", "only if no sensible reading is safe: a question for the user")
    ] = ""

    def is_request(self) -> bool:
        return bool(self.missing_context)

    def as_handoff(self) -> Handoff:
        return Handoff(
            claims=self.claims,
            changes=[claim.what for claim in self.claims if claim.what],
            warnings=self.warnings,
            no_op=self.no_op,
            missing_context=self.missing_context,
        )


class QuickHandoffWithChecks(QuickHandoff, kw_only=True):
    checks: Annotated[
        list[str],
        Section(
            "Project checks",
            "- `command`; one each, or none",
            ("Checks",),
            required=True,
            read=readers.commands,
        ),
    ] = []
