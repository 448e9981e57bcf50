"""A check that is green without sadd is green with it."""

import pytest

from playing import play, run_check, sadd, sadd_json, tree
from stage import replies, shop
from stage.cast import Act
from stage.host import npm_package

ONE = {"step-planner": replies.plan(1)}
TOOLS = {
    "prettier": ("3.6.2", "prettier --check ."),
    "markdownlint-cli": ("0.45.0", "markdownlint --dot ."),
    "markdownlint-cli2": ("0.18.1", "markdownlint-cli2 '**/*.md'"),
    "eslint": ("9.36.0", "eslint ."),
}
UNTIDY = "* a   ragged\n   + list  \n#No space\n<b>tag</b> " + "long " * 30


def runs(check):
    """Both workflows, with every kind of file that sadd writes, full of what a linter hates."""

    def implementer(scene):
        report = replies.implementation if "PROJECT_MEMORY_DIR" in scene.prompt else replies.handoff
        return Act(report(["made.py"]), shell=["echo 'A = 1' >> made.py"])

    script = {
        "step-planner": replies.plan(2),
        "implementer": implementer,
        "judge": replies.findings(summary=UNTIDY, improvements=["'Quoted'   oddly"]),
        "triage": replies.triage(brainstorm=True),
        "explorer": UNTIDY,
        "planner": replies.blueprint(f"### Pattern comparison\n{UNTIDY}"),
    }
    typed = f'--check "{check}" Add it'
    yield play(script, typed)
    yield play(script, typed, "pir2").answer(UNTIDY)
    yield play(script, typed)


@pytest.mark.parametrize("name", TOOLS)
def test_the_usual_linters_pass_over_them_during_a_run_and_after_it(repo, name):
    shop.write(
        repo, {".prettierrc.yaml": "tabWidth: 4\nproseWrap: always\n", "eslint.config.mjs": "export default [{}];\n"}
    )
    check = f"{npm_package(name, TOOLS[name][0])}/.bin/{TOOLS[name][1]}"
    assert run_check(check, repo).status == "passed"
    for run in runs(check):
        checks = run.state.run.ledger.checks
        assert run.status == "passed" and {it.standing for it in checks} == {"passed"}
        assert len(run.commands) == len(checks)
    assert run_check(check, repo).status == "passed"


@pytest.mark.parametrize("check", ["! grep -rq --exclude-dir=.git ragged .", "test $(find . -name \\*.md | wc -l) = 1"])
def test_any_other_check_gets_the_project_without_them(repo, check):
    for run in runs(check):
        assert run.status == "passed" and {it.standing for it in run.state.run.ledger.checks} == {"passed"}
    assert len(list(repo.glob(".specs/reports/*"))) == 6 and len(list(repo.glob("docs/*/*"))) == 2


@pytest.mark.parametrize("command", [["stop"], ["undo", "--yes"], ["handoff", "show"], ["paths"]])
def test_they_come_back_when_such_a_check_is_cut_short_and_a_file_saved_meanwhile_stays(repo, command):
    shop.write(repo, {".ai-pir-runs/handoff.md": "## Remaining TODO\nOld note\n", ".ai-pir-runs/mine.md": "Mine\n"})
    play(ONE, "--check false Add it", until="before/check-2")
    assert not list(repo.glob(".ai-pir-runs/**/*.md"))
    (repo / ".ai-pir-runs/mine.md").write_text("Saved meanwhile\n")
    sadd(*command)
    texts = {path.name: path.read_text() for path in repo.glob(".ai-pir-runs/*.md")}
    assert (texts["mine.md"], texts["mine-2.md"]) == ("Saved meanwhile\n", "Mine\n") and "Old note" in texts[
        "handoff.md"
    ]


def test_a_report_that_the_user_has_edited_is_never_moved(repo):
    play(ONE)
    (report,) = repo.glob(".specs/reports/*")
    shop.shell(repo, f"echo MINE >> {report}")
    play(ONE, "--check false Add it", until="before/check-2")
    assert "MINE" in report.read_text()


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_the_folders_can_be_moved_or_turned_off(repo, workflow):
    shop.write(repo, {".sadd/config.yaml": "reports_dir: false\nplans_dir: false\n"})
    before = set(tree(repo))
    assert play(ONE, workflow=workflow).status == "passed" and set(tree(repo)) - before == {"step1.py"}
    shop.write(repo, {".sadd/config.yaml": "reports_dir: notes/sadd/\nplans_dir: ./notes/sadd\n", "step1.py": ""})
    play(ONE, workflow=workflow)
    assert len(list(repo.glob("notes/sadd/*.md"))) == 1 and not (repo / "docs").exists()
    assert sadd_json("undo", "--yes")["refused"] == {} and not (repo / "notes").exists()


@pytest.mark.parametrize("value", ["../out", "/tmp/out", "~/out", ".git/hooks", "[a, b]"])
def test_a_folder_must_lie_in_the_project(repo, value):
    shop.write(repo, {".sadd/config.yaml": f"reports_dir: {value}"})
    assert "a folder inside the project" in sadd("start", "pir2", typed="go").stderr


def test_undo_takes_out_a_design_and_a_plan_record_of_the_same_name(repo):
    play({"triage": replies.triage(brainstorm=True)}, workflow="pir2").answer("# Design")
    assert sadd("undo", "--yes").returncode == 0 and shop.shell(repo, "git status --short") == ""
