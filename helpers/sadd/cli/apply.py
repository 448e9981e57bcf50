"""`apply`: merging a worktree's result into the user's own tree."""

import sys

import click
from msgspec.structs import replace

from sadd import migrations, templates
from sadd.cli.console import Console, json_option, pass_console, print_json, run_option
from sadd.commits.account import CARRIED, account_of
from sadd.drivers import direct
from sadd.drivers.mod import ModDriver
from sadd.errors import SaddError
from sadd.messages import _
from sadd.runs import receipt, view, worktrees
from sadd.runs.session import EXIT_CODES
from sadd.snapshots.store import Store
from sadd.text import codes
from sadd.workflows.applying import work_out


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@run_option
@json_option
@pass_console
def apply(console: Console, yes: bool, run_id: str | None, as_json: bool) -> None:
    """Merge a worktree's result into your own tree, and run its checks there.

    Exits 1 on a conflict, which changes nothing, or if a check newly fails, and 3 if it needs --yes.

    \b
    Examples:
      sadd apply
      sadd apply --run discount --yes
    """
    source = worktrees.to_apply(migrations.open_project(), run_id)
    run, checks = source.read(), worktrees.checks_of(source)
    merge = work_out(run, Store(run.home or run.root), worktrees.last_applied(run))
    listed = {"run": run.id, "files": [it.path for it in merge.changes], "conflicts": merge.conflicts}
    listed |= {"left_out": merge.left_out, "checks": checks}
    can_ask = console.can_ask and not as_json
    if not as_json:
        console.show(
            templates.render("terminal/apply.md", run=run, merge=merge, checks=checks, is_asked=yes or can_ask)
        )
    if merge.changes and not merge.conflicts and not yes and can_ask:
        yes = bool(console.confirm(_("Merge these files?"), [_("Go ahead"), _("Cancel")]))
    if merge.conflicts or not merge.changes or not yes:
        if as_json:
            print_json({**listed, "status": None})
        sys.exit(1 if merge.conflicts else 3 if merge.changes and not can_ask else 0)
    _refuse_what_rules_forbid(console, [str((run.home or run.root) / it.path) for it in merge.changes])
    session = worktrees.start_applying(source)
    last = [verdicts[-1] for verdicts in receipt.build(run).verdicts.values()]
    account = replace(account_of(source.peek().job), verdicts=[(it.subject, it.label) for it in last])
    with session.journal.transaction():
        session.journal.append(CARRIED, "", account)
    if console.pipe:
        sys.exit(ModDriver(console.pipe, session, console.can_ask).drive({}))
    state = direct.drive(session)
    text = state.summary or templates.render(
        "terminal/status.md", view=view.view(state) | {"driven": False}, run=state.run
    )
    console.tell(as_json, {**view.view(state), **listed, "applied_by": session.id}, f"\n{text}")
    sys.exit(EXIT_CODES[state.status])


def _refuse_what_rules_forbid(console: Console, paths: list[str]) -> None:
    if console.is_a_model:
        raise SaddError(_("The checks would run outside your permission rules. Type /sadd:apply, or use a terminal."))
    if console.pipe:
        calls = [{"tool": "Write", "input": {"file_path": path, "content": ""}} for path in paths]
        verdicts = console.pipe.call("permissions", calls=calls).get("verdicts", ())
        if denied := [path for path, it in zip(paths, verdicts, strict=True) if it["decision"] == "deny"]:
            raise SaddError(
                _("Nothing was merged, since your rules deny edits to {paths}.").format(paths=codes(denied))
            )
