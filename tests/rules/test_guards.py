import json
import subprocess

import msgspec
import pytest

from sadd import plugin
from sadd.rules.guards import guards

DENIED = [
    "git commit -am x",
    "git add .",
    "cd sub && git stash",
    "git stash pop",
    "make; git reset --hard",
    'git -C "my dir" -c a=b checkout HEAD~1',
    "GIT_DIR=x /usr/bin/git clean -fd",
    "ls\ngit restore a.py",
    "echo $(git push)",
    "if true; then git switch main; fi",
    "cat > a <<END && git add a\ntext\nEND",
    "cat > a <<'END'\nit's text\nEND\ngit add a",
    "sh -c 'git commit -m x'",
    "bash <<END\ngit push\nEND",
    'echo "$(git stash)"',
    "# it's time\ngit commit -m 'x'",
    "sadd submit step-1/judge-1 < mine.md",
    '"/My Plugins/p/helpers/launch" undo --yes',
    "sadd commit --yes",
    "echo x > .ai-pir-runs/r/journal.jsonl",
    "rm -rf .ai-pir-runs",
]
ALLOWED = [
    "git status",
    "git diff HEAD -- a.py",
    "git log --grep commit",
    "git stash list",
    "git merge-base a b",
    "git show HEAD:a.py",
    'grep -r "git commit" docs',
    "cat .ai-pir-runs/r/steps.md",
    "sadd status",
    "grep -rnE 'git add|git commit' .",
    'echo "Then run: make; git push"',
    "cat > NOTES.md <<'END'\nTo publish:\ngit push\nsadd undo\nEND",
    "python3 - <<END\nprint('a; git reset')\nEND\nls",
    "ls # and then; git add",
    "echo 'never > .ai-pir-runs'",
]


def denied_in_javascript(commands, **options):
    """The mod applies the patterns, so JavaScript's reading of them is the one that counts."""
    script = """const [guards, commands] = JSON.parse(require('fs').readFileSync(0))
    console.log(JSON.stringify(commands.filter(command => guards.some(it => denies(it, {tool: 'Bash', command})))))"""
    script = (plugin.ROOT / "hooks/guard.js").read_text().replace("export ", "") + script
    data = msgspec.json.encode([guards(**options), commands])
    return json.loads(subprocess.run(["node", "-e", script], input=data, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("git_allowed", [False, True])
def test_only_plain_state_changes_are_denied(git_allowed):
    commits = [it for it in DENIED[:16] if "git add" in it or "git commit" in it]
    expected = commits + DENIED[16:] if git_allowed else DENIED
    assert denied_in_javascript(DENIED + ALLOWED, git_allowed=git_allowed) == expected
    in_python = [
        it for it in DENIED + ALLOWED if any(one.denies_command(it) for one in guards(git_allowed=git_allowed))
    ]
    assert in_python == expected
