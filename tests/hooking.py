"""A PreToolUse hook of the user's, written in Python."""

import json

HOOK = """import json, sys
given = json.load(sys.stdin)["tool_input"]
with open(sys.argv[0] + ".seen", "a") as seen:
    seen.write(json.dumps(given) + "\\n")

def answer(**fields):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}))

def decide(decision):
    answer(permissionDecision=decision, permissionDecisionReason="Ticket not found")

def edit(**changes):
    answer(updatedInput=given | changes)

"""


def hook(host, code, matcher="Agent"):
    """Return a function that gives the inputs which the hook has seen."""
    (host.home / "hook.py").write_text(HOOK + code)
    command = {"type": "command", "command": f"python3 {host.home}/hook.py"}
    host.settings(hooks={"PreToolUse": [{"matcher": matcher, "hooks": [command]}]})
    return lambda: [json.loads(line) for line in (host.home / "hook.py.seen").read_text().splitlines()]
