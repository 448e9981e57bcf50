import re
from collections import Counter

import pytest

from playing import FIXTURES, play, sadd_json
from sadd.replies.parse import parse
from sadd.replies.steps import Rubric
from stage import replies, shop
from stage.cast import Act

MINIMAL = {path.stem: path.read_text() for path in (FIXTURES / "minimal/do-in-steps").glob("*.md")}


def section(prompt, title):
    return prompt.partition(f"## {title}")[2].partition("\n## ")[0]


def test_three_steps_pass_first_time(repo):
    run = play()
    assert run.status == "passed"
    assert run.roles == ["step-planner", *["meta-judge", "implementer", "judge"] * 3, "integration"]
    earlier = [re.findall(r"### Step (\d)", section(it, "Pre-existing")) for it in run.cast.prompts("judge")]
    assert earlier == [[], ["1"], ["1", "2"]]
    assert "Pre-existing" not in run.cast.prompts("judge")[0]
    assert "Expect 11 agents" in run.notices and "**Total Agents:** 11" in run.summary


def test_the_user_s_edits_are_context_and_not_the_step_s_change(repo):
    mine = {"cart.py": "MINE = 1\n", "README.md": "mine\n", "notes.txt": "mine\n"}
    shop.write(repo, mine)
    second = Act(replies.handoff(["cart.py"]), {"cart.py": "MINE = 1\nTHEIRS = 2\n"})
    run = play({"step-planner": replies.plan(2), "implementer:2": second})
    assert len(run.roles) == 6 + 2
    for prompt in run.cast.prompts("judge"):
        assert all(name in section(prompt, "Pre-existing") for name in mine)
    diff = section(run.cast.prompts("judge", "2")[0], "The step's change")
    assert "\n+THEIRS = 2" in diff and "+MINE" not in diff and "notes.txt" not in diff


def test_a_step_that_needs_guidance(repo):
    high = [("High", "It rounds up.")]
    attempts = [replies.findings(scores, high) for scores in ((2, 4), (3, 2), (3, 4), (3, 4))]
    run = play({"step-planner": replies.plan(5), "judge:3": attempts})
    assert run.question["options"] == ["Provide guidance", "Modify requirements", "Skip step", "Abort"]
    assert "Persistent issues: It rounds up." in run.question["question"]
    assert re.findall(r"\| \d \| (\S+) \|", run.question["question"]) == ["2.5", "2.7", "3.2", "3.2"]
    run.answer("Round down.")
    counts = Counter(run.roles)
    assert (run.status, counts["meta-judge"], counts["implementer"], counts["judge"]) == ("passed", 5, 9, 9)
    assert "Round down." in run.cast.prompts("implementer", "3")[-1]
    assert run.models("implementer")[2:7] == ["sonnet", "sonnet", "opus", "opus", "opus"]
    assert "| 3 | 2.5 | 4.2 | 1 |" in run.summary


def test_the_minimal_replies_make_a_whole_run_through_the_commands(repo):
    view, judged = sadd_json("start", "do-in-steps", typed="Add a discount code"), 0
    while view["status"] == "running":
        action = view["actions"][0]
        role = action["role"]
        if role == "judge":
            role, judged = "judge-fail" if judged == 1 else "judge-pass", judged + 1
        text = MINIMAL[role]
        if role == "implementer":
            name = f"step{action['ticket'][5]}.py"
            (repo / name).write_text(action["ticket"])
            text = text.replace("step1.py", name)
        view = sadd_json("submit", action["ticket"], typed=text)
    assert view["status"] == "passed" and "**Total Agents:** 13" in view["summary"]


def test_the_judge_gets_the_same_specification_and_never_learns_what_passes(repo):
    run = play(
        {
            "step-planner": replies.plan(1),
            "meta-judge": MINIMAL["meta-judge"],
            "judge": [MINIMAL["judge-fail"], MINIMAL["judge-pass"]],
        }
    )
    definition = (FIXTURES.parent.parent / "agents/judge.md").read_text()
    rubric = parse(MINIMAL["meta-judge"], Rubric)
    for prompt in run.cast.prompts("judge"):
        assert all(f"{item.id} ({item.importance}): {item.question}" in prompt for item in rubric.checklist)
        assert all(f"{it.name}: {it.description}" in prompt for it in rubric.rubric_dimensions)
        assert not re.search(
            r"threshold|[234]\.[05]\b|FAIL|to each line", prompt.partition("You judge")[2] + definition
        )
    assert run.roles.count("meta-judge") == 1 and "integration" not in run.roles


def test_reports_are_kept_for_each_attempt_and_a_used_name_is_not_reused(repo):
    run = play({"step-planner": replies.plan(2), "judge:1": [replies.failing()]})
    day, reports = run.state.run.day, repo / ".specs/reports"
    names = [f"integration-{day}", f"step-1-{day}", f"step-2-{day}"]
    assert sorted(path.name for path in reports.iterdir()) == [f"discount-{name}.md" for name in names]
    assert run.file("discount-step-1-attempt-1.md").startswith(
        "---\nVERDICT: FAIL\nSCORE: 2.5/5.0\nISSUES:\n"
        "  - [High] The rate is taken twice.\nIMPROVEMENTS:\n  - None\n---\n"
    )
    assert "VERDICT: PASS" in run.file("discount-step-1-attempt-2.md")
    assert (reports / f"discount-step-1-{day}.md").read_text().startswith("---\nVERDICT: PASS\nSCORE: 4.2/5.0\n")
    again = Act(replies.handoff(["b.py"]), {"b.py": "x"})
    second = play(
        {"step-planner": replies.plan(1).replace("name: discount", "name: ../../Discount"), "implementer": again}
    )
    assert (reports / f"discount-2-step-1-{day}.md").exists()
    found = section(second.cast.prompts("judge")[0], "Pre-existing")
    assert "An earlier task" in found and "step2.py" in found and ".specs" not in found


def test_the_task_reaches_every_role_byte_for_byte(repo):
    task = 'fix it\'s "a&b" *.py $HOME $(touch ran) `x` ``` {{ x }} {% y %}\n  a second line <b>'
    run = play(typed=task)
    assert all(task in scene.prompt for scene in run.cast.scenes)
    assert run.status == "passed" and not (repo / "ran").exists()


def test_context_is_carried_forward_by_priority(repo):
    more = "### Warnings for Subsequent Steps\n- Rates are per cent.\n### Verification Points\n- internal detail"
    run = play({"implementer:1": Act(replies.handoff(["step1.py"], more=more), {"step1.py": "SECRET_BODY"})})
    first, second = run.cast.prompts("implementer")[:2]
    assert "Earlier steps" not in first
    assert second.index("Rates are per cent") < second.index("`rate(code)`") < second.index("`step1.py` created")
    assert "internal detail" not in second and "SECRET_BODY" not in second


def test_a_long_run_folds_old_steps_into_an_index(repo):
    run = play({"step-planner": replies.plan(8)})
    found = section(run.cast.prompts("judge", "8")[0], "Pre-existing")
    assert "### Steps 1 to 2" in found and "step2.py" not in found and "step3.py" in found
    assert "step2.py" in run.file("steps.md")


@pytest.mark.parametrize(
    ("ratings", "installed", "agent"),
    [
        ({}, ["sdd:developer"], "sdd:developer"),
        ({}, [], "sadd:implementer"),
        ({"complexity": "low"}, ["sdd:developer"], "sadd:implementer"),
    ],
)
def test_a_specialist_must_be_installed_and_above_haiku(repo, ratings, installed, agent):
    run = play({"step-planner": replies.plan([replies.step(1, agent="sdd:developer", **ratings)])}, agents=installed)
    launch = next(it for it in run.launched if it["role"] == "implementer")
    assert launch["agent"] == agent
    assert ("You build one piece" in launch["prompt"]) == (agent == "sdd:developer")


def test_a_denied_specialist_gives_way_to_our_own_implementer(repo):
    plan = replies.plan([replies.step(1, agent="sdd:developer")])
    run = play({"step-planner": plan, "implementer": [Act(error=403)]}, agents=["sdd:developer"])
    assert [it["agent"] for it in run.launched if it["role"] == "implementer"] == ["sdd:developer", "sadd:implementer"]


def test_model_pins_every_role_and_strict_raises_the_bar(repo):
    middling = replies.findings((3, 4))
    run = play({"step-planner": replies.plan(1), "judge": [middling] * 3}, "--model haiku Add it --strict")
    assert {it["model"] for it in run.launched} == {"haiku"} and run.roles.count("judge") == 4


def test_confirm_lets_the_user_change_the_plan_before_any_edit(repo):
    run = play({"step-planner": [replies.plan(3), replies.plan(1)]}, "--confirm Add it")
    assert run.roles == ["step-planner"]
    run.answer("Change the plan", "Go back", "Merge steps 1 and 2 into one module.")
    assert "Merge steps 1 and 2 into one module." in run.cast.prompts("step-planner")[1]
    assert run.answer("Stop").status == "stopped"
    assert run.resume("go").go().status == "passed" and run.roles.count("judge") == 1


def test_it_works_from_a_subfolder_without_git(tmp_path, monkeypatch):
    (tmp_path / "p/.ai-pir-runs").mkdir(parents=True)
    (tmp_path / "p/sub").mkdir()
    monkeypatch.chdir(tmp_path / "p/sub")
    run = play()
    assert run.status == "passed" and f"The user started in: {tmp_path}/p/sub" in run.cast.prompts("judge")[0]
