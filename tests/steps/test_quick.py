"""`--quick`: two agents, and all the evidence that code gathers."""

import pytest

from japanese import english_in
from playing import Play, pir2, play, sadd, sadd_json, tree
from sadd import project
from sadd.errors import SaddError
from sadd.rules.standing import CheckResult
from sadd.runs import lifecycle
from stage import replies, shop
from stage.cast import Act, Cast

CHECKED = f'--quick --check "{shop.TEST}" Fix the typo'
TWO = ["implementer", "judge"]
REWORDED = {"README.md": "# Shop\n\nAmounts are in whole cents.\n"}
BROKEN = {"cart.py": "def total(lines):\n    return 0\n"}
MENDED = {"cart.py": shop.FILES["cart.py"] + "# Cents.\n"}
RED_TEST = "import unittest\n\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.fail()\n"


def edit(writes=REWORDED, *checks, more=""):
    files = "".join(f"- `{path}` (modified) — rewords it\n" for path in writes)
    named = "### Project checks\n" + "".join(f"- `{command}`\n" for command in checks) if checks else ""
    return Act(f"### Files Modified\n{files}\n{more}\n\n{named}", writes)


def standings(run):
    return [check.standing for check in run.state.run.ledger.checks]


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2"])
def test_it_takes_two_agents_and_can_be_undone(repo, workflow):
    before = tree(repo)
    run = play({"implementer": edit()}, f"--strict {CHECKED}", workflow)
    assert run.roles == TWO and run.summary.startswith("## Quick run: passed\n") and "--quick" not in run.summary
    assert standings(run) == ["passed", "passed"] and run.models("implementer") == ["sonnet"]
    assert "`README.md`: modified — rewords it" in run.summary and "STD-1" in run.file("receipt.html")
    building, judging = (scene.prompt for scene in run.cast.scenes)
    assert "Self-Critique" not in building and "Project checks" not in building
    assert "+Amounts are in whole cents." in judging and "under 2 KB" in judging
    assert sadd("undo", "--yes").returncode == 0
    assert {path: it for path, it in tree(repo).items() if not path.startswith(".specs")} == before


@pytest.mark.parametrize("isolation", ["", "--worktree "])
def test_the_checks_of_an_earlier_run_are_run_before_the_first_edit(repo, isolation):
    play({"step-planner": replies.plan(1, [shop.TEST])})
    run = play({"implementer": edit()}, f"{isolation}--quick Fix the typo", until="step-1/implementer")
    assert standings(run) == ["passed"] and "from an earlier run" in run.notices
    assert run.go().roles == TWO and run.summary.startswith("## Quick run: passed\n")
    assert ((repo / "README.md").read_text() == shop.FILES["README.md"]) == bool(isolation)


def test_a_named_check_is_compared_with_the_tree_before_the_work_and_no_retry_drops_it(repo):
    run = play({"implementer": [edit(BROKEN, shop.TEST), edit(MENDED, "ls")]}, "--quick Note the unit")
    assert standings(run) == ["passed", "newly red", "passed"] and run.roles == ["implementer", *TWO]
    assert "ls" not in run.commands and run.summary.startswith("## Quick run: passed\n")
    assert "The implementer named the checks" in run.summary and "chose the checks" in run.cast.prompts("judge")[0]


def test_a_named_check_that_fails_in_the_copy_too_leaves_the_pass_unverified(repo):
    shop.write(repo, {"test_old.py": RED_TEST})
    run = play({"implementer": edit(REWORDED, shop.TEST)}, "--quick Fix the typo")
    assert "passed, unverified" in run.summary and "only a copy of the project says" in run.summary
    again = play(typed="--quick Add a module")
    assert again.summary.startswith("## Quick run: passed\n") and standings(again) == ["red before the run"] * 2


def test_a_named_check_that_leads_back_to_the_real_tree_excuses_nothing(repo):
    run = play({"implementer": edit(BROKEN, f"python3 -m unittest discover -q -s {repo}")}, "--quick Note the unit")
    assert "passed, unverified" in run.summary and "whether the change causes a failure" in run.cast.prompts("judge")[0]


@pytest.mark.parametrize("command", ["true", "echo ok", f"{shop.TEST} || true", "make; exit 0", "git stash && make"])
def test_a_named_check_that_is_none_is_sent_back_unrun(repo, command):
    run = play({"implementer": [edit(REWORDED, command), edit(REWORDED, shop.TEST)]}, "--quick Fix the typo")
    assert "so it is no check" in run.cast.prompts("implementer")[1]
    assert [check.command for check in run.state.run.ledger.checks] == [shop.TEST] * 2 and len(run.commands) == 2


def test_a_failure_whose_baseline_was_denied_costs_no_retry(repo):
    run = play({"implementer": edit(REWORDED, "false")}, "--quick Fix the typo", checks=[CheckResult("denied")])
    assert run.gate == "not-run" and "may be an old one" in run.question["question"]
    assert run.cast.count("implementer") == 1


def test_a_named_check_that_the_rules_deny_goes_to_the_user(repo):
    run = play({"implementer": edit(REWORDED, shop.TEST)}, "--quick Fix the typo", checks=[CheckResult("denied")] * 2)
    assert run.gate == "not-run" and "passed, unverified" in run.answer("Go on unverified").summary


def test_with_no_check_the_pass_is_unverified(repo):
    run = play(typed="Add a module --quick")
    assert run.roles == TWO and "passed, unverified: there is no check to run" in run.summary


def test_claims_new_tests_and_probes_are_checked_as_ever(repo):
    test = "import unittest\n\nimport cart\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        cart.FEE\n"
    first = {"cart.py": "FEE = 0\n\n\ndef total(lines):\n    return lines[0][0] * 4\n", "test_fee.py": test}
    second = first | {"cart.py": "FEE = 0\n" + shop.FILES["cart.py"]}
    probe = {"priority": "Low", "description": "Empty.", "probe": "python3 -c 'import cart; cart.total([])'"}
    script = {"implementer": [edit(first).text, edit(first), edit(second)], "judge": [replies.graded(probe)]}
    run = play(script, CHECKED)
    _, corrected, retried = run.cast.prompts("implementer")
    assert "did not match the tree" in corrected and "This probe must exit 0" in retried
    assert run.status == "passed" and "`test_fee.py`: fail without the change" in run.summary


def test_new_requirements_launch_no_meta_judge(repo):
    shop.write(repo, {".sadd/config.yaml": "max_retries: 0\nreviewers: [security]\n"})
    wrong = replies.graded({"priority": "High", "description": "Another word."}, no=[1])
    run = play({"judge": [wrong]}, f"--model haiku {CHECKED}")
    assert run.gate == "escalation" and run.answer("Modify requirements: say pence").status == "passed"
    assert run.roles == TWO * 2 and {action["model"] for action in run.launched} == {"haiku"}
    assert "say pence" in run.cast.prompts("judge")[1]


@pytest.mark.parametrize(
    "script",
    [
        {"implementer": ["MISSING_CONTEXT: Which typo?"]},
        {"judge": [replies.block({"missing_context": "Which typo?"})]},
        {"judge": [replies.block({"conflict": "Which typo?"})]},
    ],
)
def test_a_question_or_a_conflict_goes_straight_to_the_user(repo, script):
    run = play({key: list(lines) for key, lines in script.items()}, "--quick Fix the typo")
    assert run.gate == "question" and run.answer("The one in the title").status == "passed"
    assert set(run.roles) == set(TWO) and "The one in the title" in run.cast.prompts("judge")[-1]


@pytest.mark.parametrize("until", ["step-1/implementer", "step-1/judge"])
def test_a_note_reaches_both_agents(repo, until):
    wrong = replies.graded({"priority": "High", "description": "It says cents."}, no=[1])
    run = play({"judge": [wrong, wrong]}, CHECKED, until=until)
    assert sadd("tell", "Say pence").returncode == 0
    run.state = run.session.advance()
    assert run.go().status == "passed" and set(run.roles) == set(TWO)
    assert all("Say pence" in run.cast.prompts(role)[-1] for role in TWO)


def test_the_conversation_and_attachments_reach_both_agents(repo):
    talk = lifecycle.Conversation(text="User: the README should say in whole cents.")
    session = lifecycle.start("do-in-steps", "--quick Do what we discussed in @README.md", conversation=talk)
    run = Play(session, Cast()).go()
    assert run.roles == TWO
    assert all(talk.text in scene.prompt and "The file `README.md`" in scene.prompt for scene in run.cast.scenes)


def test_a_task_that_asks_for_git_is_told_what_is_left(repo):
    said = "SUBJECT: Reword the unit\n\n### For the user\n- The branch is not made."
    run = play({"implementer": edit(more=said)}, f"{CHECKED} on a new branch, and commit it")
    assert "The branch is not made." in run.summary and "Nothing was committed" in run.summary
    assert not run.state.job.git_allowed and run.state.job.commits_wanted == "no"
    assert sadd("commit", "--yes").returncode == 0
    assert shop.shell(repo, "git log --format=%s").splitlines() == ["Reword the unit", "Start"]


def test_the_budget_pauses_before_the_judge_and_a_stop_has_a_summary(repo):
    run = play(typed=f"--budget 1 {CHECKED}", cost=2)
    assert run.gate == "budget" and run.roles == ["implementer"]
    assert "## Quick run: stopped" in run.answer("Stop").summary and "`step1.py`" in run.summary


def test_a_run_that_is_stopped_at_its_first_check_has_a_summary(repo):
    run = play(typed=CHECKED, until="before/check")
    assert "## Quick run: stopped" in lifecycle.stop(run.session).summary
    assert run.resume().go().roles == TWO


def test_pir2_s_handoff_is_left_alone(repo):
    pir2({"tester": replies.tested("FAIL")})
    before = project.handoff_path(repo).read_bytes()
    run = pir2(typed="--quick resume")
    assert run.roles == TWO and project.handoff_path(repo).read_bytes() == before


@pytest.mark.parametrize(
    ("workflow", "flag"),
    [("do-in-steps", it) for it in ("--plan=plan.md", "--plan-only", "--confirm", "--parallel")]
    + [
        ("pir2", it) for it in ("--confirm", "--reviewers=security", "--all-reviewers", "--actor=main", "--skip-tester")
    ],
)
def test_flags_that_make_no_sense_are_refused(repo, workflow, flag):
    with pytest.raises(SaddError, match=f"--quick does not go with {flag.partition('=')[0]}:"):
        lifecycle.start(workflow, f"--quick {flag} Fix the typo")
    assert not (repo / project.RUNS).exists()


def test_plan_mode_and_a_strict_pir2_are_refused(repo):
    with pytest.raises(SaddError, match="Leave plan mode"):
        lifecycle.start("pir2", CHECKED, conversation=lifecycle.Conversation(is_in_plan_mode=True))
    with pytest.raises(SaddError, match="--strict goes with --quick"):
        lifecycle.start("pir2", "--strict Fix the typo")


@pytest.mark.parametrize(
    ("typed", "role"),
    [("Fix the typo --quick", "implementer"), ("Add support for --quick", "step-planner")],
)
def test_sadd_start_tells_the_flag_from_a_word_of_the_task(repo, typed, role):
    assert [action["role"] for action in sadd_json("start", "do-in-steps", typed=typed)["actions"]] == [role]


def test_it_speaks_japanese(repo):
    run = play({"implementer": edit(REWORDED, shop.TEST)}, "--quick 誤字を直してコミットして")
    said = (run.notices + run.summary).replace("It was tried.", "").replace("rewords it", "")
    assert "クイック実行" in run.summary and not english_in(said)


@pytest.mark.parametrize(
    ("steps", "lines", "is_hinted"),
    [
        ([{"complexity": "low"}], 1, True),
        ([{"complexity": "low"}], 40, False),
        ([{"complexity": "low", "risk": "high"}], 1, False),
        ([{"complexity": "medium"}], 1, False),
        ([{"complexity": "low"}] * 2, 1, False),
    ],
)
def test_do_in_steps_mentions_it_only_after_a_trivial_task(repo, steps, lines, is_hinted):
    plan = replies.plan([replies.step(number, **ratings) for number, ratings in enumerate(steps, 1)])
    run = play({"step-planner": plan, "implementer": [Act(replies.handoff(["a.py"]), {"a.py": "A = 1\n" * lines})]})
    assert (
        run.status == "passed" and ("two agents instead of 4" in run.summary) == ("--quick" in run.summary) == is_hinted
    )


@pytest.mark.parametrize(
    ("flags", "lines", "is_hinted"), [("none", 1, True), ("none", 40, False), ("- f1: the total.", 1, False)]
)
def test_pir2_mentions_it_only_after_a_trivial_task(repo, flags, lines, is_hinted):
    built = Act(replies.implementation(["step1.py"]), {"step1.py": "A = 1\n" * lines})
    run = pir2({"planner": replies.blueprint(flags=flags), "implementer": built})
    assert run.status == "passed" and ("`--quick`" in run.summary) == is_hinted


def test_the_checks_of_an_undone_run_are_not_taken(repo):
    assert play(typed='--quick --check "test -f cart.py" Add it').status == "passed"
    assert sadd("undo", "--yes").returncode == 0
    assert "test -f cart.py" not in play(typed="--quick Add it again").commands
