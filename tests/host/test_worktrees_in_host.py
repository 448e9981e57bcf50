"""A worktree lies outside the project, and the user's rules hold there as they do at home."""

from pathlib import Path

import pytest

from playing import eventually, sadd_json, tree
from stage import replies, shop
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}
GO = "/do-in-steps --worktree Add it"


def worktree():
    return Path(sadd_json("status")["worktree"])


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
def test_agents_and_checks_work_in_the_worktree_and_the_result_is_applied(stage, repo, mode):
    shop.write(repo, {"where.sh": "pwd"})
    before = tree(repo)
    # In auto mode, a command that no rule allows is the classifier's to decide.
    shell = ["sh where.sh", "cat a.py; pwd" if mode == "acceptEdits" else "sh where.sh"]
    work = Act(replies.handoff(["a.py", "cart.py"]), {"a.py": "", "cart.py": "NEW"}, shell)
    host, server = stage({"step-planner": replies.plan(1, ["sh where.sh"]), "implementer": work})
    options = ("--permission-mode", mode, "--allowedTools", "Bash(sh where.sh)")
    assert host.print(GO, *options).returncode == 0 and tree(repo) == before
    assert server.of("implementer")[-1].text.count(f"\n{worktree()}") == 2 and "+NEW" in server.cast.prompts("judge")[0]
    assert {check["result"]["output"] for check in sadd_json("report")["measured"]["checks"]} == {str(worktree())}
    assert host.print("/sadd:apply --yes", *options).returncode == 0 and (repo / "cart.py").read_text() == "NEW"
    assert {check["result"]["output"] for check in sadd_json("report")["measured"]["checks"]} == {str(repo)}


def test_agents_are_kept_out_of_the_user_s_tree(stage, repo):
    before = tree(repo)
    work = Act(replies.handoff(["a.py"]), {"a.py": "", str(repo / "sly.py"): ""}, [f"cd '{repo}' && touch sly"])
    host, server = stage({**ONE, "implementer": work})
    host.print(GO, "--allowedTools", "Bash")
    assert tree(repo) == before and server.of("implementer")[-1].text.count("That is the user's own tree") == 2


@pytest.mark.parametrize("rule", ["deny", "ask"])
def test_a_rule_on_a_file_at_home_holds_for_its_twin(stage, rule):
    host, _ = stage({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "", "locked/b.py": ""})})
    host.settings(permissions={rule: ["Edit(./locked/**)"]})
    host.print(GO)
    assert (worktree() / "a.py").exists() and not (worktree() / "locked").exists()


def test_an_edit_that_would_need_a_yes_at_home_needs_one_there(stage):
    host, _ = stage(ONE)
    host.print(GO, "--permission-mode", "default")
    assert not (worktree() / "step1.py").exists()


def test_a_link_that_leads_out_of_the_worktree_needs_a_yes(stage, repo, tmp_path):
    (tmp_path / "far").mkdir()
    shop.write(repo, {".sadd/config.yaml": f"setup: ln -s {tmp_path}/far out"})
    host, _ = stage({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "", "out/b.py": ""})})
    host.print(GO, "--allowedTools", "Bash")
    assert (worktree() / "a.py").exists() and not (tmp_path / "far/b.py").exists()


def test_sadd_run_commits_to_a_branch(stage, repo):
    shop.shell(repo, "git config user.name Ada; git config user.email ada@example.com")
    host, _ = stage(ONE)
    allowed = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash(git commit *)")
    assert host.sadd("run", "do-in-steps", "Add it", "--worktree", "--commit", *allowed).returncode == 0
    assert shop.shell(repo, "git diff --name-only HEAD sadd/add-it; git status --short") == "step1.py\n"


@pytest.mark.parametrize("folder", ["", "private"])
def test_a_search_leaves_out_what_is_denied_at_home(stage, repo, folder):
    shop.write(repo, {"private/a key.txt": "needle HIDDEN", "private/open.md": "needle OPEN"})
    calls = [("Grep", {"pattern": "needle", "output_mode": "content"} | ({"path": folder} if folder else {}))]
    host, server = stage({"step-planner": Act(replies.plan(1), calls=[*calls, ("Glob", {"pattern": "cart*"})])})
    host.settings(permissions={"deny": ["Read(./private/*.txt)"]})
    host.print(GO)
    heard = server.of("step-planner")[-1].text
    assert "needle OPEN" in heard and "HIDDEN" not in heard and "guard failed" not in heard


def test_apply_merges_nothing_past_a_deny_rule(stage, repo):
    host, _ = stage(ONE)
    host.print(GO)
    host.settings(permissions={"deny": ["Edit(./step1.py)"]})
    assert "your rules deny" in host.print("/sadd:apply --yes").stdout and not (repo / "step1.py").exists()


def test_two_runs_check_at_the_same_time_with_no_dialog(stage, terminal, repo, tmp_path):
    (tmp_path / "met").mkdir()
    shop.write(
        repo, {"meet.sh": f"touch {tmp_path}/met/$$; until [ $(ls {tmp_path}/met | wc -l) -gt 1 ]; do sleep 0.1; done"}
    )
    host, _ = stage({"step-planner": replies.plan(1, ["sh meet.sh"])})
    screen = terminal(host, "--allowedTools", "Bash(sh meet.sh)")
    for name in ("one", "two"):
        screen.type(f"/do-in-steps --worktree Add {name}")
        screen.wait_for(f"Add {name} .*--run")
    eventually(lambda: [it["status"] for it in sadd_json("runs")["runs"]] == ["passed"] * 2)
