"""Whatever the agents reply and the user answers, a run ends within its caps and passes only on evidence."""

import random
from collections import Counter

import pytest

from playing import play
from stage import replies
from stage.cast import Act, usual

CERTAIN = "CAUSE_ESTABLISHED: yes\nSINGLE_FIX: yes\nSMALL_FIX: yes\nSAME_CAUSE: yes"
SETBACKS = {
    "planner": [
        replies.blueprint("### EXPLORATION_NEEDED\n- More"),
        replies.blueprint("### Pattern deviation\nA class."),
        replies.blueprint("### USER_DECISION_REQUIRED\n(A) One\n(B) Two\nRecommendation: A"),
    ],
    "implementer": [replies.implementation(["cart.py"]), replies.implementation([], "NO_OP_JUSTIFIED: done")],
    "reviewer": [replies.review("[High] `a.py:1` — bad"), replies.review("[High] `b.py:1` — bad", verdict="PASS")],
    "refactor-advisor": ["PROPOSALS: 1\n### Proposals\n- [M] Tidy"],
    "tester": [replies.tested("FAIL"), replies.tested("FAIL", CERTAIN)],
    "judge": [
        replies.failing(),
        replies.findings((5, 5), [("High", "Bad")]),
        replies.findings((3, 3), [("Medium", "Bad")]),
    ],
    "integration": [replies.integration("NO", "YES", "YES")],
}


def at_random(seed, workflow):
    chance = random.Random(seed)
    bad_luck = {role: chance.choice([0, 0.2, 0.7]) * (0.3 if role == "reviewer" else 1) for role in SETBACKS}

    def line(scene):
        if chance.random() < 0.06:
            return chance.choice([Act(""), Act(error=500), Act(error=429)])
        return chance.choice(SETBACKS[scene.role]) if chance.random() < bad_luck.get(scene.role, 0) else usual(scene)

    roles = [*SETBACKS, "meta-judge", "explorer", "triage", "checker"]
    typed = "Add it" + " --parallel" * (workflow == "do-in-steps" and seed % 2)
    plan = replies.plan([replies.step(number, depends_on=[]) for number in (1, 2)])
    run = play({**dict.fromkeys(roles, line), "step-planner": plan}, typed, workflow)
    while run.status == "waiting":
        assert len(run.asked) < 100
        options = [option for option in run.question["options"] if option != "Stop"]
        run.answer(chance.choice(options + ["Round half up."] * run.question["free_text"]))
    assert not run.state.active
    return run


def last_verdicts(run):
    return {judgement.subject: judgement.passed for judgement in run.state.run.ledger.judgements}


@pytest.mark.parametrize("seed", range(16))
def test_pir2(repo, seed):
    run = at_random(seed, "pir2")
    judged, verdicts = Counter(it.subject for it in run.state.run.ledger.judgements), last_verdicts(run)
    granted = sum(
        answer.gate == "continuation" and answer.choice == "yes" for _, answer in run.state.run.ledger.decisions
    )
    assert granted <= 1 and judged["Test"] <= 3 + granted
    assert judged["Review: quality"] <= 3 * max(1, judged["Test"] + (run.status == "stopped")) + 1
    assert run.state.job.replan_count <= 5
    if run.status != "stopped":
        assert len(verdicts) == 6 and (run.status == "passed") == all(verdicts.values())


@pytest.mark.parametrize("seed", range(12))
def test_do_in_steps(repo, seed):
    run = at_random(seed, "do-in-steps")
    choices, verdicts = Counter(answer.choice for _, answer in run.state.run.ledger.decisions), last_verdicts(run)
    for number, build in run.state.job.builds.items():
        assert len(build.attempts) <= 4 + choices["guidance"] + 4 * choices["modify"]
        assert build.stage != "passed" or verdicts[f"Step {number}"]
    if run.status == "passed":
        assert verdicts["Integration"] and sum(not passed for passed in verdicts.values()) <= choices["skip"]
