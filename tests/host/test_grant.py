"""The one permission decision, in Claude Code's terminal UI. The dialogs are counted as they are answered."""

import json
import re
import threading
import time

import pytest

from playing import eventually, sadd, sadd_json
from sadd import plugin
from stage import replies, shop
from stage.cast import Act
from stage.server import call, say

QUESTION = "Allow these for this run?"
NEW_TEST = (
    "import unittest\n\nimport step2\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert step2.B\n"
)
FIRST = {"step1.py": "A = 1\n", "cart.py": shop.FILES["cart.py"] + "# Cents.\n"}
SECOND = {"step2.py": "B = 2\n", "test_step2.py": NEW_TEST}
PLAN = replies.plan([replies.step(1, files=list(FIRST)), replies.step(2, files=list(SECOND))], [shop.TEST])
NAMED = ", ".join(f"`{name}`" for name in FIRST | SECOND)
SCRIPTS = {
    "do-in-steps": {
        "step-planner": PLAN,
        "implementer:1": Act(replies.handoff(list(FIRST)), FIRST, shell=[shop.TEST]),
        "implementer:2": Act(replies.handoff(list(SECOND)), SECOND, shell=[shop.TEST]),
        "judge": Act(replies.findings(), shell=[shop.TEST]),
    },
    "pir2": {
        "planner": replies.blueprint(commands=f"`{shop.TEST}`").replace("`step1.py`", f"{NAMED} with `cart.total`"),
        "implementer": Act(replies.implementation(list(FIRST | SECOND)), FIRST | SECOND),
        "tester": Act(replies.tested(), shell=[shop.TEST]),
    },
}


def open_dialog(screen):
    """The text of a dialog that stays open. One about a check can show for an instant before it is answered."""
    found = []
    for _ in range(2):
        text = re.sub(r" +\n", "\n", screen.screen()).rpartition("─" * 100)[2]
        if not re.search(r"Do you want|esc to cancel", text):
            return None
        found.append(text)
        time.sleep(0.7)
    return found[0] if found[0] == found[1] else None


def answer_dialogs(screen, until="ummary: passed", at_question=("Enter",)):
    """Say yes to every dialog, and return them all."""
    dialogs, deadline = [], time.monotonic() + 180
    while not re.search(until, screen.screen()):
        assert time.monotonic() < deadline, screen.screen()
        if dialog := open_dialog(screen):
            dialogs.append(dialog)
            screen.press(*(at_question if QUESTION in dialog else ["Enter"]))
        time.sleep(0.2)
    return dialogs


def manual(stage, terminal, script, typed="/do-in-steps Add it", *options, main=None, **settings):
    host, server = stage(script, main=main)
    host.settings(**settings)
    screen = terminal(host, "--permission-mode", "manual", *options)
    screen.type(typed)
    return screen, server


def building(planned, written=None, checks=(shop.TEST,), **more):
    writes = dict.fromkeys(written or planned, "{}\n") | {"step1.py": "A = 1\n"}
    plan = replies.plan([replies.step(1, files=["step1.py", *planned])], checks)
    return {"step-planner": plan, "implementer": Act(replies.handoff(["step1.py"]), writes, **more)}


@pytest.mark.parametrize("flags", ["", f" --check '{shop.TEST}'"], ids=["planned check", "configured check"])
@pytest.mark.parametrize("workflow", SCRIPTS)
def test_a_run_in_manual_mode_needs_one_question(stage, terminal, workflow, flags):
    screen, server = manual(stage, terminal, SCRIPTS[workflow], f"/{workflow} Add it{flags}")
    (only,) = answer_dialogs(screen)
    assert QUESTION in only and server.of("main") == []
    assert sadd_json("report")["granted"] == {"commands": [shop.TEST], "files": list(FIRST | SECOND)}
    assert f"Allowed to edit without a dialog: {NAMED}" in sadd("report").stdout
    assert f"<code>{shop.TEST}</code></p>" in sadd("report", "--html").stdout


def test_without_the_grant_the_same_run_asks_each_time(stage, terminal):
    screen, _ = manual(stage, terminal, SCRIPTS["do-in-steps"])
    dialogs = answer_dialogs(screen, at_question=("Down", "Enter"))
    assert [QUESTION in dialog for dialog in dialogs] == [True] + [False] * 13
    made = sadd_json("report")
    assert made["granted"] == {"commands": [], "files": []} and made["decisions"][0]["choice"] == "Ask me each time"


def test_an_unclear_answer_to_the_question_is_asked_about(stage, terminal):
    screen, server = manual(stage, terminal, building([]))
    screen.wait_for(QUESTION)
    screen.press("Down", "Down")
    screen.type("いいですよ")
    screen.wait_for("Which did you mean")
    assert server.of("implementer") == [] and sadd_json("report")["decisions"] == []
    assert len(answer_dialogs(screen)) == 1 and sadd_json("report")["granted"]["commands"] == [shop.TEST]


def test_esc_at_the_question_grants_nothing(stage, terminal):
    screen, _ = manual(stage, terminal, building([]))
    assert len(answer_dialogs(screen, at_question=("Escape",))) == 4 and sadd_json("report")["decisions"] == []


def test_only_the_exact_files_and_commands_are_covered(stage, terminal, repo):
    script = building(["src/", "*.txt"], ["src/a.py", "b.txt", "other.py"], shell=[f"{shop.TEST} -f"])
    screen, _ = manual(stage, terminal, script)
    _, *dialogs = answer_dialogs(screen)
    assert len(dialogs) == 4 and sadd_json("report")["granted"]["files"] == ["step1.py"]
    assert all(any(name in dialog for dialog in dialogs) for name in ("a.py", "b.txt", "other.py", "-q -f"))


def test_rules_and_protected_paths_still_decide(stage, terminal, repo):
    shop.write(repo, {"mine.json": json.dumps({"env": {"A": "1"}})})
    asked = ["asked.py", ".mcp.json", ".claude/settings.local.json", "mine.json"]
    rules = {"ask": ["Edit(asked.py)", "Bash(python3 -V)"], "deny": ["Edit(denied.py)"]}
    script = building([*asked, "denied.py"], checks=[shop.TEST, "python3 -V", f"{shop.TEST} && touch .git/touched"])
    screen, _ = manual(stage, terminal, script, "/do-in-steps Add it", "--settings", "mine.json", permissions=rules)
    _, *dialogs = answer_dialogs(screen)
    assert sadd_json("report")["granted"]["files"] == ["step1.py"] and not (repo / "denied.py").exists()
    counts = [sum(name in it for it in dialogs) for name in ("python3 -V", ".git/touched", "asked.py", "mine.json")]
    assert counts == [2, 2, 1, 1] and len(dialogs) == 8


def test_hooks_still_decide_about_what_was_granted(stage, terminal, repo):
    def hook(event, name, **output):
        said = json.dumps({"hookSpecificOutput": {"hookEventName": event, **output}})
        return {
            event: [
                {"matcher": "Write", "hooks": [{"type": "command", "command": f"! grep -q {name} || echo '{said}'"}]}
            ]
        }

    hooks = hook("PreToolUse", "asked.py", permissionDecision="ask")
    hooks |= hook("PermissionRequest", "refused.py", decision={"behavior": "deny"})
    screen, _ = manual(stage, terminal, building(["asked.py", "refused.py"]), hooks=hooks)
    _, dialog = answer_dialogs(screen)
    assert "asked.py" in dialog and not (repo / "refused.py").exists()
    assert sadd_json("report")["granted"]["files"] == ["step1.py", "asked.py", "refused.py"]


def test_a_granted_command_may_not_leave_the_sandbox_unasked(stage, terminal):
    script = building([], calls=[("Bash", {"command": shop.TEST, "dangerouslyDisableSandbox": True})])
    screen, _ = manual(stage, terminal, script)
    _, dialog = answer_dialogs(screen)
    assert shop.TEST in dialog and "sadd check" not in dialog


def test_the_grant_outlasts_a_stop_but_not_the_run_and_is_not_the_conversation_s(stage, terminal, repo):
    held = threading.Event()
    turns = [[call("Bash", command=shop.TEST)], say("I ran it.")]
    script = building([]) | {"judge": [Act(replies.findings(), held=held)]}
    script["step-planner"] = [script["step-planner"]] * 2
    screen, _ = manual(stage, terminal, script, main=lambda _: turns.pop(0))
    assert len(answer_dialogs(screen, until="judging")) == 1
    screen.type("Run the tests")
    assert len(answer_dialogs(screen, until="I ran it")) == 1
    screen.type("/sadd:stop")
    screen.wait_for("Summary: stopped")
    (repo / "step1.py").write_text("A = 2\n")
    screen.type("/sadd:resume")
    assert answer_dialogs(screen) == []
    screen.type("/do-in-steps Add more")
    assert QUESTION in screen.wait_for("esc to cancel")


def test_where_edits_are_accepted_only_the_checks_are_offered(stage, terminal):
    host, _ = stage(SCRIPTS["do-in-steps"])
    screen = terminal(host)
    screen.type("/do-in-steps Add it")
    assert len(answer_dialogs(screen)) == 1 and sadd_json("report")["granted"] == {"commands": [shop.TEST], "files": []}


@pytest.mark.parametrize(
    ("mode", "checks", "allowed"),
    [("auto", [], []), ("acceptEdits", [], []), ("manual", [shop.TEST], ["Write", f"Bash({shop.TEST})"])],
)
def test_nothing_is_asked_where_no_dialog_would_be_raised(stage, terminal, mode, checks, allowed):
    host, _ = stage(building(["other.py"], checks=checks))
    host.settings(permissions={"allow": allowed})
    screen = terminal(host, "--permission-mode", mode)
    screen.type("/do-in-steps Add it")
    assert answer_dialogs(screen) == []


def test_a_grant_is_not_used_where_nobody_can_be_asked(stage, terminal, repo):
    host, server = stage(building([]) | {"judge": [Act(held=threading.Event())]})
    screen = terminal(host, "--permission-mode", "manual")
    screen.type("/do-in-steps Add it")
    answer_dialogs(screen, until="judging")
    eventually(lambda: server.of("judge"))
    sadd("stop")
    screen.wait_for("Summary: stopped")
    (repo / "step1.py").write_text("A = 2\n")
    done = host.print("/sadd:resume", "--permission-mode", "manual")
    assert done.returncode == 3 and "denied" in done.stdout and QUESTION not in done.stdout


def test_sadd_s_own_files_and_missing_files_raise_no_dialog(stage, terminal, repo, tmp_path):
    shop.write(tmp_path, {"private.txt": "MINE", "shop/sub/a.txt": ""})

    def reading(scene):
        folder = re.search(r"RUN_DIR: (.+)", scene.prompt)[1]
        paths = [f"{folder}/plan/step-planner-1.md", plugin.ROOT / "references/rubric-method.md", tmp_path / "none.md"]
        return Act(
            replies.findings(), calls=[("Read", {"file_path": str(it)}) for it in (*paths, tmp_path / "private.txt")]
        )

    # From a subfolder, the run's folder lies outside the one where Claude Code reads freely.
    host, server = stage({"step-planner": replies.plan(1), "judge": reading}, project=repo / "sub")
    server.project = repo
    screen = terminal(host, "--permission-mode", "manual", "--allowedTools", f"Edit(/{repo}/step1.py)")
    screen.type("/do-in-steps Add it")
    (dialog,) = answer_dialogs(screen)
    read = server.of("judge")[-1].text
    assert "private.txt" in dialog and "task_name: discount" in read and "There is no such file" in read


def test_one_decision_serves_a_worktree_too(stage, terminal):
    screen, _ = manual(stage, terminal, SCRIPTS["do-in-steps"], "/do-in-steps --worktree Add it")
    assert [QUESTION in dialog for dialog in answer_dialogs(screen, "Receipt:")] == [True]
