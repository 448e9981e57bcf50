"""With the mod, each edit and shell command has a start and an end, and whatever lies between them is the user's."""

import json
import sys

from playing import sadd, sadd_json
from stage import replies, shop
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}
GO = "/do-in-steps Add it"
LINES = "".join(f"line {number}\n" for number in range(40))


def before_each_reply(server, role, edit):
    """`edit` is given how many requests the role has made. The model is thinking, so no tool runs."""
    answer = server.answer

    def answering(request):
        if request.role == role:
            edit(len(server.of(role)))
        return answer(request)

    server.answer = answering


def test_the_user_s_edit_between_an_implementer_s_calls_is_theirs_even_in_its_file(stage, repo):
    shop.write(repo, {"long.py": LINES})
    work = Act(replies.handoff(["long.py"]), {"long.py": LINES.replace("line 3\n", "STEP\n")}, ["true"])
    host, server = stage({**ONE, "implementer": work})
    mine = "sed -i 's/^line 30$/MINE/' long.py; echo mine > TODO.txt"
    before_each_reply(
        server, "implementer", lambda _: "STEP" in (repo / "long.py").read_text() and shop.shell(repo, mine)
    )
    assert host.print(GO, "--allowedTools", "Bash").returncode == 0
    measured, judged = sadd_json("report")["measured"], server.cast.prompts("judge")[0]
    assert (measured["user_edits"], measured["uncertain"]) == (["TODO.txt", "long.py"], []) and "+MINE" not in judged
    assert sadd("undo", "--yes").returncode == 0 and (repo / "long.py").read_text() == LINES.replace("line 30", "MINE")


def test_an_unclaimed_edit_is_the_role_s_and_an_unclaimed_shell_change_is_uncertain(stage, repo):
    work = Act(replies.handoff(["a.py"]), {"a.py": "", "unclaimed.py": ""}, ["touch by-shell.py"])
    host, _ = stage({**ONE, "implementer": work})
    host.print(GO, "--allowedTools", "Bash")
    undone = sadd_json("undo", "--yes")
    assert "unclaimed.py" in undone["restored"] and undone["unclaimed"] == ["by-shell.py"]


def test_a_formatting_hook_s_edit_is_part_of_the_role_s(stage, repo):
    host, _ = stage(ONE)
    formatter = f"{sys.executable} -c \"open('step1.py', 'a').write('# tidy')\""
    host.settings(hooks={"PostToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": formatter}]}]})
    host.print(GO)
    assert "# tidy" in sadd_json("report")["diff"] and sadd("undo", "--yes").returncode == 0
    assert not (repo / "step1.py").exists()


def test_a_file_in_a_dependency_folder_is_copied_before_a_role_edits_it(stage, repo):
    shop.write(repo, {".gitignore": "build/\n", "build/index.js": "old"})
    host, _ = stage({**ONE, "implementer": Act(replies.handoff(["a.py"]), {"a.py": "", "build/index.js": "new"})})
    assert "build/index.js" in host.print(GO).stdout
    sadd("undo", "--yes")
    assert (repo / "build/index.js").read_text() == "old"


def test_a_file_that_a_flag_denies_is_left_out_of_the_receipt_after_a_move(stage, repo):
    shop.write(repo, {"plans.txt": "We buy the rival.\n"})
    host, server = stage({**ONE, "implementer": Act(replies.handoff(["b.txt"]), shell=["mv plan?.txt b.txt"])})
    host.print(GO, "--allowedTools", "Bash", "--disallowedTools", "Read(./plans.txt)")
    assert (repo / "b.txt").exists() and "rival" not in server.cast.prompts("judge")[0] + json.dumps(
        sadd_json("report")
    )
