"""Looking at a run and steering it. The slash commands of the same names run these too."""

import sys

import click

from sadd import migrations, templates
from sadd.cli.console import Console, json_option, pass_console, print_json, run_option
from sadd.commits.records import attempts, in_history
from sadd.engine import run_index
from sadd.messages import _
from sadd.runs import lifecycle, receipt, view
from sadd.runs.session import Session, speak_as_latest
from sadd.runs.undo import Undo, carry_out, prepare
from sadd.snapshots.objects import LARGEST_STORED
from sadd.text import code, size


@click.command()
@run_option
@json_option
@pass_console
def status(console: Console, run_id: str | None, as_json: bool) -> None:
    """Show where the latest run stands.

    \b
    Example:
      sadd status --json | jq -r .status
    """
    every = run_index.every_run(root := migrations.open_project())
    if run_id is None and not every:
        nothing: dict[str, object] = {"run": None, "status": None, "actions": [], "summary": None}
        console.tell(as_json, nothing, "There is no run in this project yet.")
        return
    session = Session.open(run_id, is_only_a_look=True)
    state = session.peek()
    others = [run for run, place in every.items() if place != root and run != session.id]
    others += [run for run in [run_index.current_id(root)] if run and session.root != root]
    beside = [it for run in others if (it := run_index.overview(every[run], run)).status == "unfinished"]
    seen = {**view.view(state, prompts=False), "driven": session.is_driven, "beside": beside}
    if as_json:
        print_json(seen)
    else:
        console.show(templates.render("terminal/status.md", view=seen, run=state.run))


@click.command()
@run_option
@json_option
@pass_console
def stop(console: Console, run_id: str | None, as_json: bool) -> None:
    """Stop the run and its agents. All work stays, and it can be resumed.

    \b
    Example:
      sadd stop
    """
    session = Session.open(run_id)
    state = lifecycle.stop(session)
    if as_json:
        set_aside: dict[str, object] = {"run": session.id, "status": "stopped", "actions": [], "summary": None}
        print_json(view.view(state) if state else set_aside)
    else:
        console.show(templates.render("terminal/stopped.md", state=state, name=session.id))


@click.command()
@click.option("--step", type=int, metavar="N", help="Go back only to before step N (for /pir2, round N).")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Changes that may be yours are left alone.")
@click.option("--unclaimed", is_flag=True, help="With --yes, also take out changes that may be yours.")
@click.option("--redo", is_flag=True, help="Undo the last undo.")
@run_option
@json_option
@pass_console
def undo(
    console: Console, step: int | None, yes: bool, unclaimed: bool, redo: bool, run_id: str | None, as_json: bool
) -> None:
    """Take a run's changes back out, keeping your own.

    Exits 1 if a file was refused, and 3 if it needs --yes.

    \b
    Examples:
      sadd undo
      sadd undo --step 3 --yes
      sadd undo --redo
    """
    from sadd.runs import worktrees

    session = Session.open(run_id)
    # Once a worktree's result has been applied, that is what the user wants taken back or put in again.
    if (home := session.read().home) and step is None:
        applied = [it for it in worktrees.applications(home, session.id) if bool(it.ledger.undone) == redo]
        session = applied[-1] if applied and not (redo and session.ledger.undone) else session
    plan = prepare(session, step, redo=redo)
    if not as_json:
        console.show(templates.render("terminal/undo.md", undo=plan, step=step, largest=size(LARGEST_STORED)))
    commits = in_history(plan.run)
    if commits and not as_json and not redo:
        branches = sorted({it.branch for it in attempts(plan.run) if it.branch})
        console.show("\n" + templates.render("commits/undo.md", commits=commits, branches=branches))
    needs_answer = bool(plan.claimed or plan.unclaimed) and not yes
    if needs_answer and not as_json and console.can_ask:
        (yes, unclaimed), needs_answer = _confirm(console, plan), False
    restored = carry_out(session, plan, unclaimed=unclaimed) if yes else []
    if as_json:
        paths = {name: [change.path for change in getattr(plan, name)] for name in ("claimed", "unclaimed")}
        paths["commits"] = [made.commit for made in commits]
        print_json({"run": plan.run.id, **paths, "refused": plan.refused, "restored": restored})
    else:
        answers = {"needs_answer": needs_answer, "agreed": yes, "unclaimed": unclaimed}
        console.show(templates.render("terminal/undone.md", undo=plan, restored=restored, **answers))
    sys.exit(3 if needs_answer else 1 if plan.refused else 0)


def _confirm(console: Console, plan: Undo) -> tuple[bool, bool]:
    """Whether to go ahead, and whether with the uncertain changes."""
    careful, whole = _("Go ahead"), _("Go ahead, with the unclaimed files")
    options = [careful, whole, _("Cancel")] if plan.unclaimed else [careful, _("Cancel")]
    said = console.confirm(_("Change these files?"), options)
    return bool(said), said == whole


@click.command()
@click.option("--pr", is_flag=True, help="A pull request's description, with the receipt folded away beneath it.")
@click.option("--html", is_flag=True, help="One self-contained page. On a terminal, its path is printed.")
@run_option
@json_option
@pass_console
def report(console: Console, pr: bool, html: bool, run_id: str | None, as_json: bool) -> None:
    """Print the run's receipt as Markdown, or a description for its pull request.

    \b
    Examples:
      sadd report --pr | gh pr create --title 'Add discounts' --body-file -
      sadd report | gh pr comment --body-file -
      sadd report --html > receipt.html
    """
    if pr and html:
        raise click.UsageError("--pr is Markdown, so it does not go with --html.")
    session = Session.open(run_id)
    run = session.read()
    with session.journal.transaction():
        made = receipt.write(run)
    page = run.folder / "receipt.html"
    if pr:
        from sadd.commits.pull_request import describe

        described = describe(session.peek().job, made)
        console.tell(as_json, described, described.body)
    elif as_json:
        print_json(made)
    elif not html:
        console.show(receipt.as_markdown(made))
    elif console.is_watched and page.exists():
        console.show(_("The receipt is {page}.").format(page=code(page)))
    else:
        click.echo(receipt.as_html(made), nl=False)


@click.command()
@json_option
@pass_console
def runs(console: Console, as_json: bool) -> None:
    """List this working tree's runs, the latest first, with their outcome and cost.

    \b
    Example:
      sadd runs --json | jq '[.runs[].cost_usd] | add'
    """
    root = migrations.open_project()
    speak_as_latest(root)
    places = run_index.every_run(root)
    listed = [run_index.overview(place, run) for run, place in reversed(places.items())]
    driven = [it.run for it in listed if it.status == "unfinished" and Session(places[it.run], it.run).is_driven]
    console.tell(as_json, {"runs": listed}, templates.render("terminal/runs.md", runs=listed, driven=driven))
