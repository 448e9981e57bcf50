"""`sadd eval`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from sadd import templates
from sadd.cli.console import Console, json_option, pass_console, print_json, print_result
from sadd.cli.run import host_options, permission_options
from sadd.drivers import headless
from sadd.runs import evals

_FOLDER = click.Path(path_type=Path, file_okay=False, resolve_path=True)


@click.command("eval")
@click.argument("names", nargs=-1, metavar="[CASE]...")
@click.option("--reviewers", is_flag=True, help="Ask /pir2's reviewers instead of the meta-judge and judge.")
@click.option("--model", help="Use this model for every role.")
@click.option("--only", type=click.Choice(["tuning", "held-out"]), help="Only that part of the cases.")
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
    model: str | None,
    only: str | None,
    prepare: Path | None,
    score: Path | None,
    as_json: bool,
    **permissions: Any,
) -> None:
    """Measure the judges on changes whose truth is known.

    This launches two agents a case (five with --reviewers) through your own Claude Code, and costs what they cost.
    Exits 1 if a wrong change passed or a case got no verdict.

    \b
    Examples:
      sadd eval --model sonnet --allowedTools 'Bash(python3 *),Bash(node *)'
      sadd eval --reviewers --only held-out
    """
    home = score or prepare or Path(tempfile.mkdtemp(prefix="sadd-eval-")).resolve()
    cases = {name: it for name, it in evals.load(names).items() if not only or it.held_out == (only == "held-out")}
    given = [("model", model)] if model else []
    if prepare and not score:
        for name, case in cases.items():
            evals.prepare(home / name, case, reviewers=reviewers, given=given)
        folders = [str(home / name) for name in cases]
        print_result(as_json, {"projects": folders}, "\n".join(folders))
        return
    if not score:
        headless.require_claude()
        for name, case in cases.items():
            session = evals.prepare(home / name, case, reviewers=reviewers, given=given)
            state = headless.drive(session, host_options(**permissions), lambda _: None)
            click.echo(f"{name}: {state.status}", err=True)
    results = [result for result in evals.score(home) if result.case in cases]
    tally = evals.tally(results)
    if as_json:
        print_json({**tally, "folder": str(home), "cases": results})
    else:
        console.show(templates.render("terminal/eval.md", results=results, tally=tally, home=home))
    sys.exit(1 if tally["false_passes"] or tally["unfinished"] else 0)
