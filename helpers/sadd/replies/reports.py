"""An implementer's report from outside a run, in either workflow's form."""

from sadd.replies import claims
from sadd.replies.pir2 import Implementation
from sadd.replies.sections import Document
from sadd.replies.shapes import titles
from sadd.replies.steps import Handoff
from sadd.workspace.claims import Claim


def read_report(text: str) -> tuple[list[Claim] | None, bool]:
    """Its claims (None without the section), and whether it justifies doing nothing."""
    document = Document(text, titles(Handoff) + titles(Implementation), [claims.NO_OP.key])
    part = document.section(claims.TITLES)
    return claims.read_claims(part) if part else None, bool(claims.reason(document.marked(claims.NO_OP.key)))
