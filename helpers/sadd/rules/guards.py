"""The plain tool calls that no role may make. The mod applies the patterns, so each is valid JavaScript too.

This is no shell parser: what slips past is caught afterwards, by comparing HEAD, the index and the stash.
"""

import re
from pathlib import Path

from msgspec import Struct

_SHELL = r"\b(?:ba|da|z)?sh\s+"
# Quotes, here-documents and comments. What the first group holds is run all the same.
_TEXT = (
    rf"""((?:{_SHELL}-\w*c|\beval)\s+(?:'[^']*'|"(?:[^"\\]|\\.)*")|{_SHELL}<<|<<<|\\.|"[^"]*(?:\$\(|`)[^"]*")"""
    r"""|(<<-?\s*['"\\]?(\w+)['"]?[^\n]*)[\s\S]*?\n\s*\3(?=\n|$)"""
    r"""|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|(?<![^\s;])#[^\n]*"""
)
_COMMAND = (
    rf"""(?:^|[;&|({{`\n]|\b(?:then|do|else)\s|(?:{_SHELL}-\w*c|\beval)\s+["'])"""
    r"\s*(?:(?:\w+=\S*|sudo|command|env|exec|time|xargs)\s+)*"
)
_ARGUMENT = r"""(?:"[^"]*"|'[^']*'|\S+)"""
_GIT = rf"{_COMMAND}(?:\S*/)?git(?:\s+(?:-[Cc]\s+{_ARGUMENT}|--?[\w-]+(?:={_ARGUMENT})?))*\s+"
_MOVES_STATE = (
    r"(?:add|stage|commit|push|pull|reset|restore|clean|checkout|switch|merge|rebase|cherry-pick|revert|am|rm|mv"
    r"|update-index|update-ref|read-tree|stash(?!\s+(?:list|show))|branch\s+-[dDmMf])(?![\w-])"
)
_STEERS_RUN = (
    r"""(?:(?:\S*/)?sadd|(?:"[^"]*|'[^']*|\S*)helpers/launch["']?|python\S*\s+-m\s+sadd)\s+"""
    r"(?:start|next|submit|run|resume|tell|stop|undo|apply|commit|prune|relay|serve)\b"
)
_OWN = r"(?:\.ai-pir-runs|\.git/sadd|state/sadd/projects)"
_OWN_FILES = "sadd's own records are not for roles to edit. Your final message is your report."


class Guard(Struct):
    """Denies a call to one of `tools` whose `field` matches `pattern`."""

    tools: list[str]
    field: str
    pattern: str
    reason: str
    # Whatever this matches is only text, so its spaces and operators are taken out first.
    text: str = _TEXT

    def denies_command(self, command: str) -> bool:
        plain = re.sub(self.text, lambda it: it[1] or it[2] or re.sub(r"[\s;&|({`>]", "_", it[0]), command)
        return "Bash" in self.tools and bool(re.search(self.pattern, plain))


def guards(*, git_allowed: bool) -> list[Guard]:
    git = Guard(
        ["Bash"],
        "command",
        _GIT + _MOVES_STATE,
        "sadd roles do not stage, commit, stash, reset, restore, clean or switch: the tree holds the user's "
        "uncommitted work. Edit, move and delete files directly. To see an old version, use `git show`.",
    )
    commits = Guard(
        ["Bash"],
        "command",
        _GIT + r"(?:add|stage|commit)(?![\w-])",
        "sadd roles do not stage or commit. sadd commits the work once it has passed, without the user's own edits.",
    )
    return [
        commits if git_allowed else git,
        Guard(["Bash"], "command", _COMMAND + _STEERS_RUN, "A role cannot steer the run that grades it."),
        Guard(["Bash"], "command", rf"(?:>|{_COMMAND}(?:rm|mv|tee|sed\s+-i)\s[^;&|\n]*?)\s*\S*{_OWN}", _OWN_FILES),
        Guard(["Edit", "Write"], "file_path", rf"(?:^|/){_OWN}/", _OWN_FILES),
        Guard(["Skill"], "skill", r"^/?(?:sadd:|(?:do-in-steps|pir2)$)", "A role cannot steer the run that grades it."),
        Guard(["Agent"], "tool", "", "A role launches no agents. Do the work, or report the obstacle."),
    ]


def keeping_out_of(home: Path) -> list[Guard]:
    """For a run in a worktree. Installed packages in the user's own tree may still be used."""
    place = re.sub(r"[^\w/ -]", lambda it: f"\\{it[0]}" if it[0].isascii() else it[0], str(home))
    pattern = rf"{place}(?![\w.-]|/(?:\.?venv|node_modules)/)"
    reason = "That is the user's own tree, and they are working in it. Use the same path in your worktree."
    return [
        Guard(["Bash"], "command", pattern, reason, text="(?!)"),
        Guard(["Edit", "Write", "MultiEdit"], "file_path", f"^{place}/", reason),
        Guard(["NotebookEdit"], "notebook_path", f"^{place}/", reason),
    ]
