"""A file changed while a check ran. Was that the check, as with a formatter, or the user, who went on working?

The check is run once more, in a copy of the tree as it was. It changed whatever it changes there.
"""

import re
from collections.abc import Collection
from typing import TypeVar

from sadd.engine.baseline_copy import BaselineCopy
from sadd.engine.interval import Interval
from sadd.engine.records import USER, Credit, Moment
from sadd.engine.requests import Flow
from sadd.engine.run import Run
from sadd.git import tracked
from sadd.rules.standing import CheckResult
from sadd.snapshots.changes import Change
from sadd.workflows.common.commands import installs, run_command

W = TypeVar("W", bound=Interval)
_REPORT = re.compile(r"\.(?:xml|json|html|info|out|log|lcov)$")


def settle_authors(run: Run, work: W, since: int, scope: str, harmless: Collection[str]) -> Flow[W]:
    """`work`, knowing who made the changes during the checks since that moment. Where nothing shows, nobody knows."""
    history = Interval(work.tree, since, work.until).history
    for moment in work.tree.moments[since + 1 : work.until + 1]:
        if not moment.command or installs(moment.command) or str(work.tree.path) in moment.command:
            continue
        open_ones = (it for it in history if it.moment == moment.index and it.is_uncertain and not it.is_ignored)
        if changes := [it.change for it in open_ones if it.path not in harmless]:
            copy = BaselineCopy(run, Interval(work.tree, moment.index - 1, moment.index - 1))
            result = (yield from run_command(run, work, f"{scope}/who-edited", moment.command, copy)).value
            settling = run.fact(
                f"authors {scope}", lambda: _settled(run, moment, changes, copy, result), Moment, "snapshot"
            )
            work = work.up_to((yield from settling))
    return work


def _settled(run: Run, moment: Moment, changes: list[Change], copy: BaselineCopy, result: CheckResult) -> Moment:
    has_run_through = result.status == "passed" or (result.ran and bool(result.results.runners))
    in_copy, committed = copy.entries([change.path for change in changes]), tracked(run.root)
    check = next((ticket for ticket in moment.suspects or () if "/check-" in ticket), "")
    credits, outputs = [], []
    for change in changes if check else ():
        entry = in_copy[change.path]
        # A report such as coverage.xml differs each time. Any other file that differs may hold the user's lines too.
        is_output = entry not in ("", change.old, change.new) and change.path not in committed
        is_output = is_output and (not change.old or bool(_REPORT.search(change.path)))
        if entry == change.new or is_output:
            credits.append(Credit(moment.index, change.path, check))
            outputs += [change.path] * is_output
        elif entry == change.old and has_run_through:
            credits.append(Credit(moment.index, change.path, USER))
    return run.tree.settled(credits, outputs)
