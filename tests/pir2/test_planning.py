import os
import time

import pytest

from playing import FIXTURES, pir2
from sadd import host
from stage import replies, shop
from stage.cast import Act

FIVE = ["correctness", "consistency", "quality", "security", "architecture"]
DEVIATES = replies.blueprint("### Pattern deviation\n4 of 4 use functions; I propose a class.")
CHOOSES = replies.blueprint("### USER_DECISION_REQUIRED\n(A) A table\n(B) A service\nRecommendation: A")


def reading(**fields):
    return replies.block({"narrow": "Only the table.", "wider": ["The checkout too"], **fields})


def reviewers(run):
    return [scene.subject for scene in run.cast.scenes if scene.role == "reviewer"]


def test_the_minimal_replies_make_a_whole_run(repo):
    script = {path.stem: path.read_text() for path in (FIXTURES / "minimal/pir2").glob("*.md")}
    script["reviewer"] = [script["reviewer-fail"], *[script["reviewer-pass"]] * 9]
    script["implementer"] = [Act(script["implementer"], {"step1.py": text}) for text in "12"]
    run = pir2(script)
    assert run.status == "passed" and reviewers(run) == FIVE * 2
    expected = """exploration-01 plan implementation-01 implementation-02 verify-01 verify-02 review-01-security
        review-02-quality refactor-02 test-01 destructive-change-check feedback-conflict next-steps handoff"""
    assert {f"{name}.md" for name in expected.split()} <= set(os.listdir(run.session.folder))
    assert "- [ ]" not in run.file("next-steps.md") and "Step 7 ran again" in run.file("next-steps.md")
    (record,) = (repo / "docs/plans").iterdir()
    assert all(text in record.read_text() for text in ("Status: passed", "- [x] Add the discount", "holds the table"))
    assert "UNDECLARED: 0" in run.summary and "docs/plans" not in run.cast.prompts("reviewer")[0]
    assert all("PROJECT_MEMORY_DIR: " in scene.prompt and "RUN_DIR: " in scene.prompt for scene in run.cast.scenes)


def test_explorers_keep_to_their_limits(repo):
    run = pir2(
        {"triage": replies.triage("opus", "sonnet", "haiku", "haiku", tech_validator=True)}, until="explore/expl"
    )
    assert [(it["role"], it["model"]) for it in run.actions] == [
        ("explorer", "sonnet"),
        ("explorer", "haiku"),
        ("tech-validator", "sonnet"),
    ]
    assert run.go().roles.count("explorer") == 3 and "The standard library." in run.cast.prompts("planner")[0]


def test_at_least_one_explorer_runs(repo):
    nobody = replies.block({"brainstorm": False, "tech_validator": False, "explorers": []})
    assert pir2({"triage": nobody}).roles.count("explorer") == 1


def test_re_exploration_ends_after_five_rounds(repo):
    run = pir2(
        {"triage": replies.triage("sonnet"), "planner": replies.blueprint("### EXPLORATION_NEEDED\n- [opus] Macros")}
    )
    assert (run.roles.count("planner"), run.models("explorer")) == (6, ["sonnet"] + ["opus"] * 5)
    assert "REPLAN_COUNT: 5" in run.summary and "Left unexplored: Macros" in run.summary
    assert "PLAN_STRATEGY_CHANGED=false" in run.cast.prompts("planner")[-1]


def test_every_departure_that_is_not_approved_reaches_its_gate(repo):
    other = DEVIATES.replace("a class", "SQLite")
    choosing = other + "\n### USER_DECISION_REQUIRED\n(A) A table\n(B) A service\nRecommendation: A"
    run = pir2({"planner": [DEVIATES, DEVIATES, choosing, other]})
    run.answer("Refuse and follow the pattern", "no", "Approve", "B")
    assert [asked["gate"] for asked in run.asked] == ["deviation"] * 3 + ["choice"] and run.status == "passed"
    assert "SQLite" in run.asked[2]["question"] and "Choice: Approve" in run.file("user-decisions.md")


def test_every_cut_of_the_task_reaches_its_gate(repo):
    def leaving_out(item):
        return replies.blueprint(f"### Out of scope\n- [not asked for] A version bump\n- {item}")

    run = pir2({"planner": [leaving_out("[asked for] Expiry dates"), leaving_out("Upper-case codes")]})
    run.answer("Plan the whole task", "Leave it out")
    assert [asked["gate"] for asked in run.asked] == ["scope"] * 2 and "bump" not in run.asked[0]["question"]
    assert "Agreed to leave out: Upper-case codes" in run.cast.prompts("reviewer")[0]


@pytest.mark.parametrize(("answer", "changed"), [("(A) A table (recommended)", False), ("a", False), ("B", True)])
def test_the_choice_gate(repo, answer, changed):
    run = pir2({"planner": [CHOOSES]}).answer(answer)
    assert (run.status, run.roles.count("planner"), "checker" in run.roles) == ("passed", 1 + changed, False)
    assert f"PLAN_STRATEGY_CHANGED={str(changed).lower()}" in run.cast.prompts("retrospector")[0]
    assert "REPLAN_COUNT: 0" in run.summary


@pytest.mark.parametrize(
    ("answers", "meaning"),
    [
        (["The narrow reading"], "Only the table. Nothing wider."),
        (["B"], "Also: The checkout too"),
        (["Something else", "A file of codes"], "A file of codes"),
    ],
)
def test_free_text_has_its_meaning_confirmed(repo, answers, meaning):
    run = pir2({"planner": [CHOOSES], "checker": reading()}).answer("Could we use a file?")
    assert run.gate == "reading"
    assert meaning in run.answer(*answers).cast.prompts("planner")[1]


def test_free_text_with_one_reading_needs_no_confirmation(repo):
    assert pir2({"planner": [CHOOSES]}).answer("Use a file.").status == "passed"


@pytest.mark.parametrize("option", ["Narrow the reach", "Replace the target", "Leave more untouched"])
def test_a_second_unclear_change_of_direction_quotes_the_plan(repo, option):
    unclear = reading(unclear=["reach", "target"], plan_lines=["1. Add the table"])
    run = pir2({"planner": [CHOOSES, CHOOSES], "checker": unclear}).answer("B", "Use fewer tables.")
    assert run.gate == "direction" and "1. Add the table" in run.question["question"]
    assert f"{option} Just the cart." in run.answer(option, "Just the cart.").cast.prompts("planner")[2]


@pytest.mark.parametrize(("answer", "count"), [("no", 5), ("yes: it is generated code", 1)])
def test_fewer_reviewers_than_the_risk_needs_is_a_gate(repo, answer, count):
    run = pir2({"planner": replies.blueprint(flags="- a: `rate` is renamed")}, "--reviewers=security Add it")
    assert "Flag c: follows from a" in run.question["question"] and "correctness" in run.question["question"]
    assert len(reviewers(run.answer(answer))) == count
    assert ("it is generated code" in run.file("user-decisions.md")) == (count == 1)


def test_the_tester_is_skipped_freely_only_with_no_risk(repo):
    assert "tester" not in pir2({"planner": replies.blueprint(flags="none")}, "--skip-tester Add it").roles
    (repo / "step1.py").unlink()
    assert "tester" in pir2(typed="--skip-tester Add it").answer("No").roles


@pytest.mark.parametrize(
    ("flags", "guide", "commands"),
    [
        ("- f1: logic", "echo all", {"echo few"}),
        ("- c: goldens", "echo all", {"echo few", "echo gold"}),
        ("- e: handlers", "echo all", {"echo few", "echo gold", "echo all"}),
        ("- e: handlers", "nothing", {"echo few", "echo gold"}),
    ],
)
def test_the_risk_matrix_sets_the_test_scope(repo, flags, guide, commands):
    (repo / "CLAUDE.md").write_text(f"Run `{guide}`.")
    plan = replies.blueprint("FULL_SUITE: `echo all`\nGOLDEN_CHECK: echo gold", flags, "`echo few`")
    run = pir2({"planner": plan})
    assert set(run.commands) == commands and "`echo few`, from: plan" in run.cast.prompts("tester")[0]


@pytest.mark.parametrize(("answer", "plans"), [("yes", 1), ("no", 2)])
def test_the_feedback_gate_sees_only_recent_feedback(repo, answer, plans):
    memory = host.memory_folder(repo, repo)
    shop.write(memory, {"feedback_docs.md": "Always update the docs.", "feedback_old.md": "Ancient advice."})
    os.utime(memory / "feedback_old.md", (0, time.time() - 15 * 86400))
    conflict = {
        "file": "feedback_docs.md",
        "line": "Always update the docs.",
        "clash": "No docs.",
        "remedy": "Add them.",
    }
    run = pir2({"checker": [replies.block({"conflicts": [conflict]})]})
    assert "Always update" in run.cast.prompts("checker")[0] and "Ancient" not in run.cast.prompts("checker")[0]
    assert "Add them." in run.file("feedback-conflict.md")
    assert run.answer(answer).status == "passed" and run.roles.count("planner") == plans


def test_an_unknown_reviewer_is_named_and_never_leaves_an_empty_review(repo):
    run = pir2(typed="--reviewers=typo fix it")
    assert "Unknown reviewer 'typo'" in run.notices and "typo" in run.summary and reviewers(run) == FIVE


def test_the_project_s_reviewers_and_a_reference_join_the_set(repo):
    shop.write(repo, {".sadd/reviewers/a11y.md": "Check every {{ label }}."})
    run = pir2({"planner": replies.blueprint("REFERENCE_PORT: vendor/ref.c")})
    assert reviewers(run) == [*FIVE, "a11y", "reference-fidelity"]
    assert "Check every {{ label }}." in run.cast.prompts("reviewer", "a11y")[0]


def test_a_brainstorm_hands_its_design_to_the_planner(repo):
    run = pir2({"triage": replies.triage(brainstorm=True)})
    assert (run.question["kind"], run.status) == ("converse", "waiting")
    run.answer("# Design\nCodes live in one table.")
    assert "Codes live in one table." in run.cast.prompts("planner")[0] and run.status == "passed"
    assert "one table" in next((repo / "docs/brainstorm").iterdir()).read_text()


def test_a_brainstorm_can_be_skipped_and_an_existing_design_is_used(repo):
    shop.write(repo, {"docs/brainstorm/2026-01-01-codes.md": "x"})
    run = pir2({"triage": replies.triage(brainstorm=True, design="2026-01-01-codes.md")}).answer(
        "Go on without a design"
    )
    assert "2026-01-01-codes.md" in run.cast.prompts("triage")[0] and "Read it first" in run.cast.prompts("planner")[0]
