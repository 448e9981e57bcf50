"""The rule that every workflow ends on.

A run passes only if, on exactly the tree that it ends with, every check really ran and nothing fails that did not fail
before, every verdict is about code that is still there, and the last one knew all of the user's notes.
"""

from sadd.engine.interval import Interval
from sadd.engine.requests import Flow
from sadd.files import is_source
from sadd.messages import _
from sadd.rules.standing import CLEAR
from sadd.rules.weakening import is_test_code
from sadd.terms import term
from sadd.text import code
from sadd.workflows.common.job import Job, Outdated

SCOPE = "final"
# After this many, the user is asked before anything more is judged again.
_UNASKED_ROUNDS = 3


def confirm(job: Job) -> Flow[tuple[Interval, Outdated | None]]:
    """The whole run up to this moment, and what has to be judged again before it can pass, if anything."""
    whole = yield from job.watch.whole_run(SCOPE)
    if outdated := (yield from outdated_verdicts(job, whole)):
        return whole, outdated
    checked = yield from job.checks.bring_up_to_date(whole, "The final tree", SCOPE)
    if job.checks.failing:
        yield from job.run.show("notices/broken.md", broken=job.checks.failing)
        return checked, Outdated([verdict.subject for verdict in job.verdicts[-1:]])
    if checked.until == whole.until:
        return checked, (yield from _before_a_note(job))
    return checked, (yield from outdated_verdicts(job, checked))


def outdated_verdicts(job: Job, now: Interval) -> Flow[Outdated | None]:
    """The verdicts whose files have changed since, other than through later work that is judged in its turn.

    Failing those, one that was given before the user's latest note.
    """
    touched = yield from job.run.fact("outdated verdicts", lambda: _touched(job, now), dict[str, list[str]])
    paths = sorted({path for some in touched.values() for path in some})
    if not paths or (len(job.every(Outdated)) >= _UNASKED_ROUNDS and (yield from job.watch.is_let_be(SCOPE, paths))):
        return (yield from _before_a_note(job))
    yield from job.run.show("notices/outdated.md", subjects=list(touched), paths=paths)
    return Outdated(list(touched))


def _before_a_note(job: Job) -> Flow[Outdated | None]:
    for verdict in job.verdicts:
        if verdict.notes is not None and (yield from job.watch.missed_a_note(verdict.notes, SCOPE)):
            return Outdated([verdict.subject])
    return None


def _touched(job: Job, now: Interval) -> dict[str, list[str]]:
    found, harmless = {}, {*job.watch.state.unwatched, *job.checks.state.outputs}
    last_changed = {it.path: it.moment for it in now.whole_run.history}
    for verdict in job.verdicts:
        judged = verdict.work
        paths = {it.path for it in judged.own_history if last_changed[it.path] > judged.until}
        if verdict.is_of_all_source:
            edited = (change.path for change in now.after(judged).changes if change.old)
            paths |= {path for path in edited if is_source(path) and not is_test_code(path)}
        if paths - harmless:
            since = now.after(judged)
            accounted_for = job.claimed_after(judged.until) - {edit.path for edit in since.user_edits}
            found[verdict.subject] = sorted((paths & since.touched) - harmless - accounted_for)
    return {subject: paths for subject, paths in found.items() if paths}


def unverified(job: Job) -> list[str]:
    """Why a run that passes was not wholly checked."""
    checks = [check for check in job.checks.latest if not check.is_probe]
    reasons = job.unjudged + ([] if checks else [_("there is no check to run")])
    for check in job.checks.latest:
        counts = check.result.results.runners.values()
        if check.standing not in CLEAR:
            reasons.append(
                _("you went on without {command} ({standing})").format(
                    command=code(check.command), standing=term(check.standing)
                )
            )
        elif counts and not any(count.tests > count.skipped or count.failed for count in counts):
            reasons.append(_("{command} ran no test").format(command=code(check.command)))
    reasons += [
        _("{command} fails, and a copy of the project could not show whether it did before").format(command=code(it))
        for it in job.checks.state.unlike_in_copy
    ]
    reasons += [
        _("a finding in {subject} was not reproduced by its probe").format(subject=term(subject))
        for subject in job.checks.state.unreproduced
    ]
    return reasons + [
        _("a probe in {subject} could not be run").format(subject=term(subject))
        for subject in job.checks.state.unrun_probes
    ]
