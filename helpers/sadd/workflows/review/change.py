"""The change under review: all that lies between a commit and the working tree."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from sadd.config import Settings
from sadd.engine.own_files import OwnFiles
from sadd.engine.records import Moment
from sadd.engine.requests import Flow
from sadd.errors import SaddError, unknown
from sadd.messages import _
from sadd.snapshots.committed import base_of, changed_since
from sadd.workflows.common.job import Job
from sadd.workflows.common.work import Work

SUBJECT, SCOPE = "Review", "review"


def settle(root: Path, settings: Settings, flags: Collection[str]) -> Settings:
    """The configured reviewers are /pir2's, so a review has only those that a flag asks for."""
    if "since" in flags and not settings.since:
        raise SaddError(_("{flag} needs a value.").format(flag="--since"))
    base = base_of(root, settings.since)
    if not OwnFiles(root).others(changed_since(root, base)):
        raise SaddError(
            _("Nothing has changed since {since}, so there is nothing to review.").format(since=settings.since)
            if settings.since
            else _("There is no uncommitted change. Name where it begins, as in `--since main` or `--since HEAD~1`.")
        )
    usual = settings.usual_reviewers if "all-reviewers" in flags else []
    reviewers = (settings.reviewers or []) if "reviewers" in flags else usual
    for name in reviewers:
        if name not in settings.known_reviewers:
            raise SaddError(unknown(_("reviewer"), name, settings.known_reviewers))
    return replace(settings, base=base, reviewers=reviewers)


def take(job: Job) -> Flow[Work]:
    """The first two moments of the run: the commit, and the tree as it is."""
    run = job.run
    yield from run.fact("base", lambda: run.tree.capture_base(run.settings.base), Moment, "snapshot")
    now = yield from job.watch.take_snapshot(run.tree, SCOPE, "start")
    return Work(run.tree, 0, now.index, subject=SUBJECT, scope=SCOPE)
