"""Each role gets the code that its job needs."""

import re

from playing import Play, pir2, play
from sadd.runs import view
from stage import replies, shop
from stage.cast import Act

LONG = "".join(f"value_{number} = {number}\n" for number in range(1, 2001))


def briefs(run: Play, denied=()):
    def rules(paths):
        return {path: "deny" if path.endswith(denied) else "allow" for path in paths}

    return {it.role.name: view.describe(run.state.run, it, rules)["prompt"] for it in run.state.actions}


def plan(**more):
    return {"step-planner": replies.plan([replies.step(1), replies.step(2, **more)])}


def test_the_implementer_and_the_meta_judge_get_the_cited_lines_and_not_the_file(repo):
    shop.write(repo, {"long.py": LONG})
    run = play(plan(files=["long.py", "cart.py"], read=["long.py:100-102"]), until="step-2")
    for role, brief in briefs(run).items():
        assert "`long.py:100-102`:\n```\nvalue_100 = 100\nvalue_101 = 101\nvalue_102 = 102\n" in brief, role
        assert "value_103" not in brief and "def total" in brief and len(brief) < 5000
    copy = re.search(r"`long.py` as (\w+\.txt)", briefs(run)["meta-judge"])[1]
    assert run.file(f"baselines/{copy}") == LONG


def test_cited_lines_are_found_where_an_earlier_step_has_moved_them(repo):
    shop.write(repo, {"long.py": LONG})
    first = Act(replies.handoff(["long.py"]), {"long.py": "import os\n" * 7 + LONG})
    run = play(plan(read=["long.py:100-100"]) | {"implementer:1": first}, until="step-2")
    assert "`long.py:107-107`:\n```\nvalue_100 = 100\n```" in briefs(run)["implementer"]


def test_a_citation_quotes_nothing_that_is_denied_ignored_or_outside(repo):
    secret = "the-hidden-words\n"
    shop.write(repo, {"denied.py": secret, "ignored.txt": secret, ".gitignore": "ignored.txt\n", "../outside": secret})
    cited = ["denied.py:1-1", "ignored.txt", "../outside", f"{repo.parent}/outside:1-1", "cart.py:1-1"]
    run = play(plan(read=cited), until="step-2")
    for brief in briefs(run, denied=("denied.py",)).values():
        assert "hidden-words" not in brief and "def total" in brief and "Not quoted: `denied.py:1-1`" in brief
    assert not any("hidden-words" in path.read_text() for path in run.session.folder.glob("baselines/*"))


def test_the_implementer_of_pir2_gets_what_the_planner_cited(repo):
    shop.write(repo, {"long.py": LONG})
    run = pir2({"planner": replies.blueprint("### Code to read\n- `long.py:5-5` — the table")}, until="implement/impl")
    assert "value_5 = 5" in briefs(run)["implementer"]


def test_a_rubric_with_spelled_out_levels_still_counts_and_the_judge_is_spared_them(repo):
    rubric = replies.rubric().replace("  weight: 0.75", "  weight: 0.75\n  score_definitions: {1: Awful, 5: Superb}")
    run = play({"step-planner": replies.plan(1), "meta-judge": rubric})
    (brief,) = run.cast.prompts("judge")
    assert run.status == "passed" and "CK-1 (essential): Is an unknown code ignored?" in brief and "Superb" not in brief


def test_a_link_and_text_in_another_encoding_are_named_and_not_quoted(repo):
    (repo / "link.py").symlink_to("cart.py")
    (repo / "old.txt").write_bytes("割引".encode("shift_jis"))
    brief = briefs(play(plan(read=["link.py", "old.txt", "gone.py:1-2"]), until="step-2"))["implementer"]
    assert "Not quoted: `link.py`, `old.txt`." in brief and "gone.py" not in brief
