"""`commit`: a run's passed steps as commits, from a terminal, a slash command or the end of a run."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from sadd import templates
from sadd.cli.console import Console, json_option, pass_console, print_json, run_option
from sadd.commits import committing, records
from sadd.commits.making import run_directly
from sadd.commits.plan import Options, Plan
from sadd.commits.records import Attempt
from sadd.drivers.commit_calls import through_the_mod
from sadd.drivers.relay_orders import commit_line
from sadd.errors import SaddError
from sadd.files import name_of
from sadd.messages import _
from sadd.runs.session import Session
from sadd.text import inline


@click.command()
@click.option("--squash", is_flag=True, help="Make one commit in all.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--unclaimed", is_flag=True, help="Also commit the changes that may be yours.")
@click.option("--include", multiple=True, metavar="PATH", help="Commit this as it is now, with your lines. Repeatable.")
@click.option("--unchecked", is_flag=True, help="With --yes, go ahead even if the result is not what passed.")
@click.option("--after-dry-run", is_flag=True, hidden=True)
@run_option
@json_option
@pass_console
def commit(
    console: Console,
    squash: bool,
    yes: bool,
    unclaimed: bool,
    include: tuple[str, ...],
    unchecked: bool,
    after_dry_run: bool,
    run_id: str | None,
    as_json: bool,
) -> None:
    """Make a commit for each passed step, leaving your own edits out.

    Exits 1 if the changes cannot be told apart or a commit fails, and 3 if it needs --yes or --unchecked.

    \b
    Examples:
      sadd commit
      sadd commit --squash --yes
      sadd commit --include package-lock.json
    """
    session = Session.open(run_id)
    places = [name_of(os.fsencode(os.path.relpath(Path.cwd() / path, session.root))) for path in include]
    if after_dry_run and not sys.stdin.buffer.read().startswith(b"## "):
        raise SaddError(
            "`git commit --dry-run` did not run, so no commit was made. Run the whole line exactly as it was printed."
        )
    # Without the mod, the user's rules have only seen `sadd commit`. They are asked about `git commit` first.
    if yes and console.is_a_model and not after_dry_run:
        switches = {"--squash": squash, "--unclaimed": unclaimed, "--unchecked": unchecked, "--json": as_json}
        flags = [*(flag for flag, is_on in switches.items() if is_on), *(f"--include={path}" for path in include)]
        line = commit_line(session.peek(), flags)
        console.tell(
            as_json, {"run": session.id, "run_with_bash": line}, templates.render("relay/commit.md", line=line)
        )
        sys.exit(3)
    sys.exit(_commit(console, session, Options(squash, unclaimed, places), yes, unchecked, as_json))


def commit_after_run(console: Console, session: Session) -> int:
    """For the end of a run in the mod. Return the exit code."""
    try:
        code = _commit(console, session, Options(), yes=True)
    except SaddError as error:
        console.show(inline(error))
        return records.NOT_COMMITTED
    return records.NOT_COMMITTED if code else 0


def _commit(
    console: Console, session: Session, options: Options, yes: bool, unchecked: bool = False, as_json: bool = False
) -> int:
    state, attempt = session.peek(), None
    options = replace(options, squash=options.squash or state.job.commits_wanted == "single")
    try:
        with committing.prepare(session, options) as prepared:
            plan = prepared.plan
            if not as_json:
                console.show(templates.render("commits/plan.md", plan=plan))
            needs_answer = bool(plan.commits) and not plan.refused and not yes
            if needs_answer and not as_json and console.can_ask:
                yes = unchecked = _confirm(console, plan)
                needs_answer = False
            if yes:
                runner = through_the_mod(console.pipe) if console.pipe else run_directly
                attempt = prepared.carry_out(runner, unchecked=unchecked)
    except SaddError as error:
        if yes and records.is_due(state):
            committing.record(session, Attempt(obstacle="error", report=inline(error)))
        raise
    if as_json:
        print_json(_as_data(plan, attempt))
    elif attempt:
        console.show("\n" + templates.render("commits/made.md", plan=plan, attempt=attempt, is_listed=True))
    else:
        console.show("\n" + templates.render("commits/not-made.md", plan=plan, needs_answer=needs_answer))
    if needs_answer or (attempt and attempt.obstacle == "unchecked"):
        return 3
    return 1 if plan.refused or (attempt and attempt.obstacle) else 0


def _confirm(console: Console, plan: Plan) -> bool:
    if plan.is_unchecked:
        question = _("Make these commits all the same?") if plan.commits[1:] else _("Make this commit all the same?")
    else:
        question = _("Make these commits?") if plan.commits[1:] else _("Make this commit?")
    return bool(console.confirm(question, [_("Commit"), _("Cancel")]))


def _as_data(plan: Plan, attempt: Attempt | None) -> dict[str, object]:
    attempt = attempt or Attempt()
    ids: Sequence[str | None] = [*(made.commit for made in attempt.made), *[None] * len(plan.commits)]
    return {
        "run": plan.job.run.id,
        "branch": attempt.branch or plan.branch or None,
        "commits": [
            {"commit": made, "subject": it.subject, "message": it.message, "files": list(it.entries)}
            for it, made in zip(plan.commits, ids, strict=False)
        ],
        "left_out": plan.selection.left_out,
        "unchecked": sorted(plan.selection.missed),
        "checked_with": plan.checked_with,
        "refused": plan.refused,
        "obstacle": attempt.obstacle or None,
        "output": attempt.output,
        "swept": attempt.swept,
        "rewritten": attempt.rewritten,
        "disturbed": [change.path for change in attempt.disturbed],
        "restored": attempt.restored,
    }
