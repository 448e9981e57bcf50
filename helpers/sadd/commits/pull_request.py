"""A pull request's description: what a reviewer wants to know first, and the receipt folded away beneath it."""

import re

from msgspec import Struct
from msgspec.structs import replace

from sadd import templates
from sadd.commits import messages, records
from sadd.commits.account import LONGEST_SUBJECT, Account, account_of, masked, masker, opening
from sadd.commits.repository import Repository
from sadd.git import is_repository
from sadd.runs.receipt import Receipt, as_markdown
from sadd.text import inline, printable
from sadd.workflows.common.job import Job

# GitHub's limit is in characters. In bytes, it holds however they are counted.
LONGEST = 65_536
_LONGEST_ABOVE_THE_FOLD = 40_000
_ITEMS_IN_A_LIST = (100, 30, 10, 3, 1)
# A private-use character, which `inline` passes over.
_BAR = "\ue000"
_LINKS = re.compile(
    r"(?P<code>(?ms:^(?P<fence>`{3,})[^\n`]*\n.*?^(?P=fence)$)|\\[\\`]|(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<url>(?:https?://|www\.)[^\s`|]{1,300}?/(?:issues|pull|discussions)/\d+(?:[/#?][\w/#?=-]*)?)"
    r"|(?P<sign>@(?=[\w\\])|#(?=\d)|\b[Gg][Hh]-(?=\d))"
    r"|&(?=#?\w+;)"
)


class PullRequest(Struct):
    run: str
    title: str
    body: str


def describe(job: Job, receipt: Receipt) -> PullRequest:
    account, receipt = account_of(job), masked(replace(receipt, diff=""), masker(job.run))
    checked_with = sorted({path for it in records.attempts(job.run) if it.made for path in it.checked_with})
    for most in _ITEMS_IN_A_LIST:
        values = {"account": account, "it": receipt, "most": most, "prose": _prose, "checked_with": checked_with}
        text = unlinked(printable(templates.render("commits/pull-request.md", **values)))
        if len(text.encode()) <= _LONGEST_ABOVE_THE_FOLD:
            break

    def with_audit(audit: str, *, is_cut: bool) -> str:
        return templates.render("commits/audit.md", text=text, audit=audit, is_cut=is_cut)

    audit = unlinked(as_markdown(receipt))
    body = with_audit(audit, is_cut=False)
    if len(body.encode()) > LONGEST:
        room = LONGEST - len(with_audit("", is_cut=True).encode())
        body = with_audit(audit.encode()[:room].rpartition(b"\n")[0].decode(), is_cut=True)
    title = _title(job, account, receipt)
    return PullRequest(receipt.run, messages.without_references(title), body)


def _title(job: Job, account: Account, receipt: Receipt) -> str:
    """A squash merge makes it the commit's subject."""
    if not is_repository(job.run.root):
        return messages.shortened(account.title, LONGEST_SUBJECT)
    repository = Repository(job.run.root)
    style = messages.Style.of(repository.subjects(repository.head()), f"{repository.branch()} {account.task}")
    return style.subject(
        account.title, messages.kind_of(account.parts), [file["path"] for file in receipt.measured.files]
    )


def _prose(text: str, most: int = 600) -> str:
    """One paragraph that starts no heading or code block. Outside a table, a code span may hold a bar."""
    escaped = inline(opening(text, most).replace("|", _BAR), most).replace(_BAR, "|")
    return re.sub(r"^(?=#+ |~~~)", r"\\", escaped)


def unlinked(markdown: str) -> str:
    """Outside code, a space of no width keeps GitHub from notifying a person or linking, and so closing, an issue."""

    def defused(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["url"]:
            before = " " * found.string.endswith(("`", "\\"), 0, found.start())
            after = " " * found.string.startswith("`", found.end())
            return f"{before}`{found[0]}`{after}"
        return f"{found[0]}&#8203;" if found["sign"] else "&amp;"

    return _LINKS.sub(defused, markdown)
