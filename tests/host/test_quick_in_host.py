"""`--quick` in the real Claude Code."""

from sadd.runs.session import Session
from stage import shop
from stage.cast import Act

REPLY = f"### Files Modified\n- `notes.md` (new)\n\nSUBJECT: Add the notes\n\n### Project checks\n- `{shop.TEST}`"
SCRIPT = {"implementer": Act(REPLY, {"notes.md": "Amounts are cents.\n"})}
EDITING = ("--permission-mode", "acceptEdits")


def test_the_slash_command_launches_two_agents_and_commits(stage, repo):
    shop.shell(repo, "git config user.name Ada; git config user.email ada@example.com")
    host, server = stage(SCRIPT)
    done = host.print(
        "/pir2 --quick --commit Add notes", *EDITING, "--allowedTools", "Bash(python3 *),Bash(git commit *)"
    )
    ledger = Session.open().read().ledger
    assert ledger.status == "passed" and not ledger.end.unverified, done.stdout
    assert server.launches == 2 and server.of("main") == []
    assert [check.standing for check in ledger.checks] == ["passed", "passed"]
    assert shop.shell(repo, "git log -1 --format=%s --name-only").split("\n\n") == ["Add the notes", "notes.md\n"], (
        done.stdout
    )


def test_sadd_run_puts_a_named_check_to_the_user_s_rules(stage):
    host, server = stage(SCRIPT)
    done = host.sadd("run", "do-in-steps", "Add notes", "--quick", *EDITING, "--disallowedTools", "Bash(python3 *)")
    assert done.returncode == 3 and "was denied" in done.stdout and server.launches == 1, done.stdout + done.stderr
