"""The change under review: all that lies between a commit and the working tree."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from sadd import config
from sadd.config import Settings
from sadd.engine.own_files import OwnFiles
from sadd.engine.records import Moment
from sadd.engine.requests import Flow
from sadd.errors import SaddError, unknown
from sadd.git import Git
from sadd.messages import _
from sadd.snapshots.committed import base_of, changed_since, left_out
from sadd.text import code
from sadd.workflows.common.job import Job
from sadd.workflows.common.work import Work

SUBJECT, SCOPE = "Review", "review"


def settle(root: Path, settings: Settings, flags: Collection[str]) -> Settings:
    """The configured reviewers are /pir2's, so a review has only those that a flag asks for."""
    if "since" in flags and not settings.since:
        raise SaddError(_("{flag} needs a value.").format(flag="--since"))
    base = base_of(root, settings.since)
    if not OwnFiles(root).others(changed_since(root, base)):
        if unseen := left_out(root, base):
            said = _(
                "Only {paths} changed. A review leaves out submodules, nested repositories and files that git is told "
                "to skip. Start it inside that repository, or clear the file's mark with `git update-index`."
            )
            raise SaddError(said.format(paths=", ".join(map(code, unseen[:10]))))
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


def dropped_checks(root: Path, base: str, commands: Collection[str]) -> list[str]:
    """The checks that the project's configuration had without the change, and that the change takes out of it."""
    file = config.project_folder(root) / "config.yaml"
    before = Git(root)("cat-file", "blob", f"{base}:{file.relative_to(root).as_posix()}", allow=[128])
    now = file.read_bytes() if file.is_file() else b""
    had, has = (config.checks_in(content.decode("utf-8-sig", "replace")) for content in (before, now))
    return [command for command in had if command not in (*commands, *has)]


def take(job: Job) -> Flow[Work]:
    """The first two moments of the run: the commit, and the tree as it is."""
    run = job.run
    yield from run.fact("base", lambda: run.tree.capture_base(run.settings.base), Moment, "snapshot")
    now = yield from job.watch.take_snapshot(run.tree, SCOPE, "start")
    return Work(run.tree, 0, now.index, subject=SUBJECT, scope=SCOPE)
