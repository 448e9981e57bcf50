import pytest

from playing import pir2
from stage import replies
from stage.cast import Act

SHARDS = """### IMPLEMENTATION_SHARDS
- SHARD_ID: api
  purpose: The API
  allowed_paths: [api/]
  depends_on: none
- SHARD_ID: ui
  purpose: The page
  allowed_paths: [ui/*.js]
"""
UNITS = """### IMPLEMENTATION_UNITS
```yaml
- {unit_id: UNIT_2, purpose: Use it, main_files: [a.py], depends_on: [UNIT_1]}
- {unit_id: UNIT_1, purpose: Define it, main_files: [a.py]}
```
"""


def edits(*paths, text="x", **report):
    return Act(replies.implementation(paths, **report), dict.fromkeys(paths, text))


def sharded(**script):
    parts = {"implementer:api": edits("api/a.py"), "implementer:ui": edits("ui/b.js")}
    return {"planner": replies.blueprint(SHARDS), **parts, **script}


def test_shards_start_together_and_their_claims_are_united(repo):
    run = pir2(sharded(), until="implement")
    assert [action["label"] for action in run.actions] == ["Implement api", "Implement ui"]
    assert run.go().status == "passed" and run.roles.count("checker") == 1
    assert "ui/b.js" in run.file("implementation-01-ui.md") and "Result: PASS" in run.file("verify-01.md")
    assert "shards" in (repo.parent / "home/.claude/memory/experimental_observations.md").read_text()


@pytest.mark.parametrize(
    ("script", "defect"),
    [
        ({"implementer:ui": edits("ui/b.js", "api/a.py")}, "Shards api and ui both edited api/a.py"),
        ({"implementer:ui": edits("cart.py")}, "Shard ui edited cart.py, outside its allowed paths"),
        (
            {"implementer:ui": Act(replies.implementation(["ui/b.js"]), {"ui/b.js": "", "sly": ""})},
            "Shard ui edited sly, outside",
        ),
        ({"checker": replies.block({"defects": ["Two names for the rate."]})}, "Two names for the rate."),
    ],
)
def test_one_implementer_repairs_the_seams(repo, script, defect):
    run = pir2(sharded(**script))
    assert defect in run.cast.prompts("implementer", "")[0] and run.status == "passed"


@pytest.mark.parametrize(
    "split",
    [
        SHARDS.replace("ui/*.js", "api/x.py"),
        SHARDS.replace("none", "ui"),
        SHARDS.replace("ID: ui", "ID: ../x"),
        SHARDS + UNITS,
    ],
)
def test_a_doubtful_split_gets_one_implementer(repo, split):
    run = pir2({"planner": replies.blueprint(split)})
    assert run.roles.count("implementer") == 1 and "One implementer builds the whole plan" in run.notices


def test_units_run_in_order_and_see_earlier_reports(repo):
    script = {
        "implementer:unit-UNIT_1": edits("a.py", more="### Summary\nNamed it rate."),
        "implementer:unit-UNIT_2": edits("a.py", text="y"),
    }
    run = pir2({"planner": replies.blueprint(UNITS), **script}, until="implement")
    assert [action["label"] for action in run.actions] == ["Implement unit-UNIT_1"]
    assert "Named it rate." in run.go().cast.prompts("implementer", "unit-UNIT_2")[0]
    assert run.status == "passed" and run.file("implementation-01-unit-UNIT_2.md")


def test_the_main_actor_works_in_the_conversation(repo):
    run = pir2(typed="--actor main Add it")
    assert run.question["kind"] == "converse" and "plan.md" in run.question["prompt"]
    (repo / "cart.py").write_text("by hand")
    run.answer("I edited the cart.")
    assert (
        "implementer" not in run.roles and "cart.py" in run.file("verify-01.md") and "skipped for main" in run.summary
    )


@pytest.mark.parametrize("answers", [["no"], ["yes", "Use a subagent instead"]])
def test_the_planner_can_only_propose_the_main_actor(repo, answers):
    run = pir2({"planner": replies.blueprint("MAIN_ACTOR: it is one line")}).answer(*answers)
    assert (run.status, run.roles.count("implementer")) == ("passed", 1)


def test_a_false_claim_is_retried_once_and_then_stops_before_any_review(repo):
    run = pir2({"implementer": replies.implementation(["cart.py"])})
    assert run.gate == "phantom" and "reviewer" not in run.roles and run.file("implementation-02.md")
    assert "PHANTOM: escalated" in run.answer("B").summary


def test_a_corrected_claim_is_no_inner_loop(repo):
    run = pir2({"implementer": [replies.implementation(["cart.py"])]})
    assert "PHANTOM: fixed by retry" in run.summary and "Inner loops: 0" in run.summary


def test_accepted_unresolved_items_reach_the_record_and_the_reviewers(repo):
    run = pir2({"implementer": edits("a.py", unresolved="- [departure] No expiry dates.")}).answer("A")
    assert "No expiry dates." in next((repo / "docs/plans").iterdir()).read_text()
    assert "Accepted these as they are" in run.cast.prompts("reviewer")[0]


def test_unresolved_items_can_lead_to_a_new_plan_or_new_instructions(repo):
    stuck = [edits("a.py", text=text, unresolved="- [decision] Which table?", completed="none") for text in "12"]
    second = replies.blueprint().replace("Add the table", "Add a list")
    run = pir2({"implementer": stuck, "planner": [replies.blueprint(), second]}).answer("Plan again")
    assert "Which table?" in run.cast.prompts("planner")[1]
    run.answer("Reimplement with instructions", "The short one.")
    assert "The short one." in run.cast.prompts("implementer")[2] and run.status == "passed"
    assert "dropped by a new plan" in run.file("handoff.md") and len(list((repo / "docs/plans").iterdir())) == 1


def test_a_new_plan_s_steps_do_not_inherit_the_old_one_s_ticks(repo):
    second = replies.blueprint().replace("Add the table", "Add a list")
    script = {
        "implementer": [edits("a.py", unresolved="- [decision] Which table?")],
        "planner": [replies.blueprint(), second],
    }
    run = pir2(script)
    run.submit(run.question["ticket"], "Plan again").go(until="implement")
    assert "- [ ] Add a list" in next((repo / "docs/plans").iterdir()).read_text()


def test_an_abort_is_noted_in_the_plan_record(repo):
    run = pir2({"implementer": replies.implementation(["cart.py"])}).answer("Abort")
    assert run.status == "stopped" and "Status: stopped" in next((repo / "docs/plans").iterdir()).read_text()


def test_a_justified_no_op_is_put_to_the_user(repo):
    run = pir2({"implementer": replies.implementation([], "NO_OP_JUSTIFIED: it exists already")})
    assert run.gate == "unresolved" and "it exists already" in run.question["question"]


@pytest.mark.parametrize("role", ["implementer", "reviewer:security"])
def test_a_role_gets_one_exploration_a_round(repo, role):
    request = "### EXPLORATION_NEEDED\n- Who calls total?"
    run = pir2({role: [request, request]})
    prompts = run.cast.prompts(*role.split(":"))
    assert run.roles.count("explorer") == 2 and "exploration-02.md" in prompts[1]
    assert "You have had your exploration" in prompts[2] and run.status == "passed"
