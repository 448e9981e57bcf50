from playing import play, sadd
from stage import replies
from stage.cast import Act

TYPED = "--parallel Add the parts"


def plan(count, checks=(), **last):
    steps = [replies.step(number, depends_on=[]) for number in range(1, count + 1)]
    steps[-1] |= last
    return {"step-planner": replies.plan(steps, checks)}


def diff(run, step, take=-1):
    return run.cast.prompts("judge", str(step))[take].partition("## The step's change")[2].partition("## Checks")[0]


def test_the_default_is_one_step_at_a_time(repo):
    assert len(play(plan(3), until="step-1").actions) == 2


def test_independent_steps_are_built_and_judged_together_each_on_its_own_change(repo):
    run = play(plan(6), TYPED, until="step-1")
    assert len(run.actions) == 12
    assert [action["role"] for action in run.go(until="step-1/judge").actions] == ["judge"] * 6
    assert run.go().status == "passed" and len(run.roles) == 20
    for number in range(1, 7):
        assert diff(run, number).count("diff --git") == 1 and f"step{number}.py" in diff(run, number)


def test_a_dependency_or_a_shared_file_keeps_a_step_out(repo):
    for last in ({"depends_on": [1]}, {"files": ["./step2.py"]}, {"files": ["*.py"]}, {"files": []}):
        run = play(plan(3, **last), TYPED, until="step-1")
        assert {action["ticket"][:6] for action in run.actions} == {"step-1", "step-2"}
        run.session.stop()


def test_a_failure_is_retried_alone(repo):
    run = play({**plan(3), "judge:1": [replies.failing()], "judge:3": [replies.failing()]}, TYPED)
    assert run.status == "passed" and [len(run.cast.prompts("judge", it)) for it in "123"] == [2, 1, 2]
    assert diff(run, 3).count("diff --git") == 1


def test_an_overlap_falls_back_to_order_and_loses_nothing(repo):
    def writes(number, shared):
        return Act(replies.handoff([f"step{number}.py", "shared.py"]), {f"step{number}.py": "x", "shared.py": shared})

    script = {"implementer:1": [writes(1, "one\n"), writes(1, "two\none\n")], "implementer:2": [writes(2, "two\n")]}
    run = play({**plan(3), **script}, TYPED)
    assert run.status == "passed" and "Steps 1, 2 touched the same files" in run.notices
    assert "collided" in run.cast.prompts("implementer", "1")[1] and (repo / "shared.py").read_text() == "two\none\n"
    assert "step2.py" not in diff(run, 1) and len(run.cast.prompts("implementer", "3")) == 1


def test_a_false_claim_is_caught_among_honest_neighbours(repo):
    run = play({**plan(2), "implementer:2": replies.handoff(["step2.py"])}, TYPED)
    assert run.gate == "phantom" and not run.cast.prompts("judge", "2")


def test_a_red_check_goes_back_to_the_step_that_it_names_and_nothing_passes_meanwhile(repo):
    breaks = Act(replies.handoff(["step2.py"]), {"step2.py": "BROKEN"})
    run = play({**plan(2, ["! grep -s BROKEN step2.py"]), "implementer:2": breaks}, TYPED)
    assert "Step 2 has not passed" in run.question["question"] and "judge" not in run.roles


def test_a_conflict_leaves_no_neighbour_s_work_unjudged(repo):
    remedy = replies.block({"diagnosis": "Split wrongly.", "remedy": "merge", "steps": [replies.step(1)]})
    script = {"implementer:1": ["CONFLICT: They clash."], "judge:2": replies.failing()}
    run = play({"step-planner": [plan(2)["step-planner"], remedy], **script}, TYPED).answer("Go")
    assert "step2.py" in diff(run, 1)


def test_undoing_a_step_keeps_those_built_beside_it(repo):
    play(plan(3), TYPED)
    sadd("undo", "--step", "2", "--yes")
    assert sorted(path.name for path in repo.glob("step*.py")) == ["step1.py", "step3.py"]
