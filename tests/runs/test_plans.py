"""Plans that the user brings, reviews or keeps for later, and whatever else a task points at."""

import re

import pytest

from playing import Play, pir2, play, sadd, sadd_json, tree
from sadd import host
from sadd.runs import lifecycle
from stage import replies, shop
from stage.cast import Act, Cast

BOTH = pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])


def long_plan(steps=4):
    tasks = (
        f"### Task {n}: Part {n}\n\nCreate `part{n}.py`. MARK{n} " + "Detail. " * 2500 for n in range(1, steps + 1)
    )
    return "# Discounts\n\nKeep whole cents.\n\n" + "\n\n".join(tasks)


def saved_plan(run):
    return re.search(r"The plan is in `(.+?)`", run.summary)[1]


@BOTH
def test_a_written_plan_runs_as_written_and_each_agent_gets_its_own_slice(repo, workflow):
    shop.write(repo, {"my plan.md": long_plan()})
    run = play({}, '--plan "my plan.md" --check true', workflow)
    prompts = run.cast.prompts("implementer")
    assert run.status == "passed" and not {"step-planner", "planner", "explorer"} & set(run.roles)
    assert [re.findall(r"MARK\d", it) for it in prompts] == [[f"MARK{number}"] for number in range(1, 5)]
    assert all("Keep whole cents." in it for it in prompts)
    assert max(len(scene.prompt) for scene in run.cast.scenes) < 30_000


@BOTH
def test_an_agent_finds_the_checks_only_if_nobody_names_them(repo, workflow):
    shop.write(repo, {"plan.md": "1. Add `a.py`"})
    run = play({"step-planner": replies.block({"checks": [shop.TEST]})}, "--plan plan.md", workflow)
    assert run.status == "passed" and run.roles[0] == "step-planner" and run.commands[0] == shop.TEST


def test_a_step_that_only_writes_tests_may_leave_them_red(repo):
    shop.write(repo, {"plan.md": "- [ ] T001 Write `test_new.py`\n- [ ] T002 Write `new.py`"})
    test = Act(replies.handoff(["test_new.py"]), {"test_new.py": "import new"})
    script = {"implementer:1": test, "implementer:2": Act(replies.handoff(["new.py"]), {"new.py": ""})}
    run = play(script, f"--plan plan.md --check '{shop.TEST}'")
    assert run.status == "passed" and run.roles.count("implementer") == 2


@pytest.mark.parametrize(
    ("content", "said"),
    [(None, "no plan at"), ("Prose only.", "no steps"), (b"\xff\xfe1", "not UTF-8"), ("1. x\n" * 101, "limit is 100")],
)
def test_a_plan_that_cannot_be_run_starts_nothing(repo, content, said):
    if content:
        (repo / "p.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert said in sadd("start", "do-in-steps", typed="--plan p.md").stderr and sadd_json("status")["run"] is None


@BOTH
def test_a_plan_is_kept_for_later_and_then_run_with_no_planner(repo, workflow):
    script = {"step-planner": replies.plan(2, [shop.TEST]), "planner": replies.blueprint(commands=f"`{shop.TEST}`")}
    before = tree(repo)
    first = play(script, "--plan-only Add a discount.\nMind the VAT.", workflow)
    assert (first.status, first.commands) == ("planned", []) and tree(repo).keys() - before.keys() == {
        saved_plan(first)
    }
    later = play({}, f"--plan {saved_plan(first)}", workflow)
    assert later.status == "passed" and later.commands[0] == shop.TEST and "planner" not in " ".join(later.roles)
    assert "Mind the VAT." in later.cast.prompts("implementer")[0]
    if workflow == "do-in-steps":
        planned, read = ([step.plan for step in it.state.job.steps] for it in (first, later))
        assert [(it.description, it.files, it.depends_on, it.output, it.risk) for it in planned] == [
            (it.description, it.files, it.depends_on, it.output, it.risk) for it in read
        ]


@BOTH
def test_plan_mode_stops_after_the_plan_and_writes_nothing_in_the_project(repo, workflow):
    before = tree(repo)
    session = lifecycle.start(workflow, "Add it", conversation=lifecycle.Conversation(is_in_plan_mode=True))
    run = Play(session, Cast()).go()
    assert run.status == "planned" and tree(repo) == before and (repo / saved_plan(run)).exists()


@BOTH
def test_confirm_shows_the_steps_and_takes_a_hand_edit(repo, workflow):
    script = {"step-planner": replies.plan(1, ["echo old"]), "planner": replies.blueprint(commands="`echo old`")}
    run = play(script, "--confirm Add it", workflow)
    assert all(text in run.question["question"] for text in ("Files: `step1.py`", "Checks: `echo old`", "plan.md"))
    saved = run.session.folder / "plan.md"
    text = saved.read_text()
    saved.write_text("Nothing is left.")
    assert "cannot be used" in run.answer("Go").question["question"] and "implementer" not in run.roles
    saved.write_bytes(
        text.replace("echo old", "echo new")
        .replace("`step1.py`", "`step1.py` `BY_HAND.py`")
        .replace("\n", "\r\n")
        .encode()
    )
    assert run.answer("Go").status == "passed" and set(run.commands) == {"echo new"}
    assert "BY_HAND" in run.cast.prompts("implementer")[0]


def test_pir2_plans_again_for_a_wish(repo):
    run = pir2(typed="--confirm Add it").answer("Use a dict instead.")
    assert "Use a dict instead." in run.cast.prompts("planner")[1] and run.answer("Go").status == "passed"


@BOTH
def test_the_planner_can_ask_and_its_doubts_are_shown(repo, workflow):
    doubt = "I could not open the ticket."
    script = {
        "step-planner": [
            replies.block({"question": "Which VAT?"}),
            replies.plan(1).replace("steps:", f"doubts: [{doubt}]\nsteps:"),
        ],
        "planner": ["QUESTION: Which VAT?", replies.blueprint(f"### Doubts\n- {doubt}")],
    }
    run = play(script, workflow=workflow)
    assert "Which VAT?" in run.question["question"] and run.answer("Ten percent").status == "passed"
    assert "Ten percent" in run.cast.prompts("implementer")[0] and doubt in run.notices and doubt in run.summary


@BOTH
def test_files_images_and_the_conversation_s_plan_reach_the_roles(repo, workflow):
    plan = host.config_folder() / "plans/quiet-owl.md"
    shop.write(host.temp_folder().parent, {"project/abc-1/images/1.png": "PNG"})
    shop.write(
        host.config_folder(), {"plans/quiet-owl.md": "PLAN_MARK", "projects/p/abc-1.jsonl": f'{{"file_path":"{plan}"}}'}
    )
    task = "Build the plan above, like [Image #1] and [Image #2]; see @README.mdを, @gone.md, @Override and a@b.py"
    shop.write(repo, {".sadd/config.yaml": "language: en\n"})
    run = Play(lifecycle.start(workflow, task, conversation=lifecycle.Conversation("abc-1")), Cast()).go()
    planner, implementer = (
        run.cast.prompts(role)[0] for role in ("planner" if workflow == "pir2" else "step-planner", "implementer")
    )
    assert "PLAN_MARK" in planner and "PLAN_MARK" not in implementer and run.file("attachments/1.png") == "PNG"
    assert all(text in implementer for text in ("attachments/1.png", "attachments/plan.md", f"{repo}/README.md"))
    assert re.findall(r"cannot pass on (?:the image )?`(.+?)`", run.notices) == ["@gone.md", "[Image #2]"]


@pytest.mark.parametrize(
    ("name", "front", "found"),
    [
        ("whole-cents.md", "---\nname: x\nmetadata:\n  type: feedback\n---\n", True),
        ("whole-cents.md", '\ufeff---\r\ntype: "feedback"\r\n---\r\n', True),
        ("feedback_old.md", "", True),
        ("whole-cents.md", "---\ntype: project\n---\ntype: feedback", False),
    ],
)
def test_feedback_memories_are_found_by_name_or_by_type(repo, name, front, found):
    shop.write(host.memory_folder(repo, repo), {name: f"{front}Keep whole cents."})
    assert ("checker" in pir2().roles) == found


def dependencies(run):
    return [step.plan.depends_on for step in run.state.job.steps]


def test_deleting_and_inserting_steps_by_hand_keeps_what_depends_on_what(repo):
    steps = [replies.step(1), replies.step(2), replies.step(3), replies.step(4, depends_on=[1, 2, 3])]
    run = play({"step-planner": replies.plan(steps)}, "--confirm Add it")
    saved = run.session.folder / "plan.md"
    saved.write_text(re.sub(r"(?s)## Step 2.*?(?=## Step 3)", "## Step 1b: New\n\n## Also new\n\n", saved.read_text()))
    assert dependencies(run.answer("Go")) == [[], [1], [2], [], [1, 4]]


def test_independent_tasks_still_wait_for_the_phase_before(repo):
    tasks = "## Phase 1\n- [ ] T1 a\n- [ ] T2 [P] b\n- [ ] T3 [P] c\n"
    tasks += "## Phase 2\n- [ ] T4 [P] d\n- [ ] T5 [P] e (depends on T4)"
    shop.write(repo, {"tasks.md": tasks})
    assert dependencies(play({}, "--plan tasks.md --check true --plan-only")) == [[], [1], [1], [2, 3], [2, 3, 4]]
