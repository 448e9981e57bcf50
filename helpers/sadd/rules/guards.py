"""The plain tool calls that no role may make. The mod applies the patterns, so each is valid JavaScript too.

This is no shell parser: what slips past is caught afterwards, by comparing HEAD, the index and the stash.
"""

from msgspec import Struct

_COMMAND = r"(?:^|[;&|({\n]|\b(?:then|do|else)\s)\s*(?:(?:\w+=\S*|sudo|command|env|exec|time|xargs)\s+)*"
_ARGUMENT = r"""(?:"[^"]*"|'[^']*'|\S+)"""
_GIT = rf"{_COMMAND}(?:\S*/)?git(?:\s+(?:-[Cc]\s+{_ARGUMENT}|--?[\w-]+(?:={_ARGUMENT})?))*\s+"
_MOVES_STATE = (
    r"(?:add|stage|commit|push|pull|reset|restore|clean|checkout|switch|merge|rebase|cherry-pick|revert|am|rm|mv"
    r"|update-index|update-ref|read-tree|stash(?!\s+(?:list|show))|branch\s+-[dDmMf])(?![\w-])"
)
_STEERS_RUN = (
    r"""(?:(?:\S*/)?sadd|(?:"[^"]*|'[^']*|\S*)helpers/launch["']?|python\S*\s+-m\s+sadd)\s+"""
    r"(?:start|next|submit|run|resume|tell|stop|undo|prune|relay|serve)\b"
)
_OWN = r"(?:\.ai-pir-runs|\.git/sadd|state/sadd/projects)"
_OWN_FILES = "sadd's own records are not for roles to edit. Your final message is your report."


class Guard(Struct):
    """Denies a call to one of `tools` whose `field` matches `pattern`."""

    tools: list[str]
    field: str
    pattern: str
    reason: str


def guards(*, git_allowed: bool) -> list[Guard]:
    git = Guard(
        ["Bash"],
        "command",
        _GIT + _MOVES_STATE,
        "sadd roles do not stage, commit, stash, reset, restore, clean or switch: the tree holds the user's "
        "uncommitted work. Edit, move and delete files directly. To see an old version, use `git show`.",
    )
    return [
        *([] if git_allowed else [git]),
        Guard(["Bash"], "command", _COMMAND + _STEERS_RUN, "A role cannot steer the run that grades it."),
        Guard(["Bash"], "command", rf"(?:>|{_COMMAND}(?:rm|mv|tee|sed\s+-i)\s[^;&|\n]*?)\s*\S*{_OWN}", _OWN_FILES),
        Guard(["Edit", "Write"], "file_path", rf"(?:^|/){_OWN}/", _OWN_FILES),
        Guard(["Agent"], "tool", "", "A role launches no agents. Do the work, or report the obstacle."),
    ]
