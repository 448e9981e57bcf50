"""`sadd eval`."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from sadd import project, templates
from sadd.cli.console import Console, json_option, pass_console, print_json, print_result
from sadd.cli.run import host_options, permission_options
from sadd.drivers import direct, headless
from sadd.errors import SaddError
from sadd.messages import _
from sadd.runs import eval_cases, evals
from sadd.runs.eval_cases import Case, CommitCase, Truth
from sadd.runs.eval_projects import Layout, Mode, folder_of
from sadd.terms import term

_FOLDER = click.Path(path_type=Path, file_okay=False, resolve_path=True)


@click.command("eval")
@click.argument("names", nargs=-1, metavar="[CASE]...")
@click.option("--reviewers", is_flag=True, help="Ask /pir2's reviewers instead of the judge.")
@click.option("--plain", is_flag=True, help="Ask for a plain one-prompt review instead, to compare with.")
@click.option("--model", help="Use this model for every role.")
@click.option("--only", type=click.Choice(["tuning", "held-out", "saved"]), help="Only that part of the cases.")
@click.option("--clones", type=_FOLDER, help="Take the cases from public history, whose clones are in this folder.")
@click.option("--commit", metavar="REV", help="Save this commit of your repository as a case, and run it.")
@click.option("--truth", type=click.Choice(["right", "wrong"]), help="With --commit: what it proved to be.")
@click.option("--cause", default="", help="With --commit: what was wrong with it. No agent sees this.")
@click.option("--task", default="", help="With --commit: what was asked. By default, its message.")
@click.option("--check", multiple=True, metavar="COMMAND", help="With --commit: a check. Repeatable.")
@click.option("--setup", multiple=True, metavar="COMMAND", help="With --commit: prepares a fresh checkout. Repeatable.")
@click.option("--prepare", type=_FOLDER, help="Only lay the cases out here, to be driven with `next` and `submit`.")
@click.option("--score", type=_FOLDER, help="Only score the runs in this folder.")
@permission_options
@json_option
@pass_console
def evaluate(
    console: Console,
    /,
    names: tuple[str, ...],
    reviewers: bool,
    plain: bool,
    model: str | None,
    only: str | None,
    clones: Path | None,
    commit: str | None,
    truth: Truth | None,
    cause: str,
    task: str,
    check: tuple[str, ...],
    setup: tuple[str, ...],
    prepare: Path | None,
    score: Path | None,
    as_json: bool,
    **permissions: Any,
) -> None:
    """Measure reviews on changes whose truth is known.

    This launches one agent a case (five with --reviewers) through your own Claude Code, and costs what they cost.
    Exits 1 if a wrong change passed or a case got no verdict, and 2 if one could not be laid out.

    \b
    Examples:
      sadd eval --model sonnet --allowedTools 'Bash(python3 *),Bash(node *)'
      sadd eval --commit 1a2b3c --truth wrong --check 'npm test' --setup 'npm ci'
      sadd eval --only saved --plain
    """
    root = project.find_root(Path.cwd())
    if reviewers and plain:
        raise SaddError(_("Choose either --reviewers or --plain."))
    if not score and not prepare:
        headless.require_claude()
    if commit and truth:
        case = CommitCase(
            commit=commit, truth=truth, task=task, setup=list(setup), check=list(check) or "", cause=cause
        )
        names = (*names, eval_cases.save(root, case))
        click.echo(_("Saved. `sadd eval {name}` runs it again.").format(name=names[-1]), err=True)
    elif commit or truth or cause or task or check or setup:
        raise SaddError(_("A case of your own needs both --commit REV and --truth right or wrong."))
    cases = _chosen(root, names, only, has_clones=bool(clones), is_scoring=bool(score))
    if score:
        sys.exit(_report(console, score, evals.score(score, cases), as_json=as_json))

    home = prepare or Path(tempfile.mkdtemp(prefix="sadd-eval-")).resolve()
    mode: Mode = "plain" if plain else "reviewers" if reviewers else "judge"
    layout = Layout(home, root, clones, mode, [("model", model)] if model else [])
    hiding = [word for folder in layout.hidden for word in ("--disallowedTools", f"Read(/{folder}/**)")]
    options = None if prepare else [*host_options(**permissions), *hiding]
    failed = [name for name, case in cases.items() if not _start(layout, name, case, options)]
    folders, code = {name: str(folder_of(home, name)) for name in cases if name not in failed}, 0
    if prepare:
        data = {"projects": list(folders.values()), "cases": folders, "failed": failed}
        print_result(as_json, data, "\n".join(folders.values()))
    elif folders:
        code = _report(console, home, evals.score(home, cases), as_json=as_json)
    sys.exit(2 if failed else code)


def _chosen(
    root: Path, names: Sequence[str], only: str | None, *, has_clones: bool, is_scoring: bool
) -> dict[str, Case]:
    if only == "saved":
        cases = {name: it for name, it in eval_cases.saved(root).items() if not names or name in names}
    elif names or is_scoring:
        cases = eval_cases.named(root, names)
    else:
        cases = eval_cases.history() if has_clones else eval_cases.written()
    cases = {name: it for name, it in cases.items() if only in (None, "saved") or it.held_out == (only == "held-out")}
    if not cases:
        raise SaddError(_("There is no such case. `sadd eval --commit REV --truth wrong` saves one of your own."))
    return cases


def _start(layout: Layout, name: str, case: Case, options: Sequence[str] | None) -> bool:
    """Take a case as far as its first agent, or with the host's `options` to its end. False if it cannot be laid out.

    A case's own commands ship with sadd or were typed by the user, so they need no permission rule.
    """
    try:
        session = layout.prepare(name, case)
    except SaddError as error:
        click.echo(f"{name}: {error}", err=True)
        return False
    state = direct.drive(session)
    if options is not None and state.status == "running":
        state = headless.drive(session, options, lambda _: None)
    click.echo(f"{name}: {term(state.status)}", err=True)
    return True


def _report(console: Console, home: Path, results: Sequence[evals.Result], *, as_json: bool) -> int:
    """Return the exit code."""
    tally = evals.tally(results)
    if as_json:
        print_json({**tally, "folder": str(home), "cases": results})
    else:
        console.show(templates.render("terminal/eval.md", results=results, tally=tally, home=home))
    return 1 if tally["false_passes"] or tally["unfinished"] else 0
