"""Telling from the output that a program could not start."""

from sadd.messages import _
from sadd.patterns import pattern
from sadd.results.runners.report import Report

_SHELL = r"(?:(?:\S*/)?(?:(?:ba|da|z|k)?sh|env|timeout|g?make(?:\[\d+\])?)|\S+(?=: (?:line )?\d+: ))"
_ABSENT = r"(?:command )?not found|No such file or directory|cannot execute.*|bad interpreter.*|Permission denied"
# Each one captures the word that the check's own command would hold.
_NOT_STARTED = [
    pattern(rf"{_SHELL}: (?:line \d+: |\d+: )?(?:\S+: |failed to run command )?['‘]?([^\s:'’]+)['’]?: (?:{_ABSENT})"),
    pattern(rf"{_SHELL}: \d+: (?:(?:\.: )?cannot open|cd: can't cd to) ([^\s:]+).*"),
    pattern(r"zsh:(?:\d+:)? (?:command not found|no such file or directory): (\S+)"),
    pattern(r"\S*python[\d.]*: (?:No module named|can't open file) '?([^\s':]+).*"),
    pattern(r"(npm) (?:error|ERR!) (?:[Mm]issing script: |enoent Could not read package\.json).*"),
    pattern(r"(npm) (?:error|ERR!) (?:npx canceled due to missing packages|could not determine executable to run).*"),
    pattern(r"g?(make)(?:\[\d+\])?: \*\*\* No (?:rule to make target|targets specified and no makefile).*"),
    pattern(r"error: (?:Failed to spawn:|no such (?:sub)?command:|could not find(?= `Cargo.toml`)) `([^`]+)`.*"),
    pattern(r"(go): (?:go\.mod file not found|cannot find main module).*"),
    pattern(r"ERROR: file or directory not found: (.+)"),
]
_MAKE_COULD_NOT_START = pattern(r"g?make.*\] Error 12[67]")
_NEAR_THE_END = 10


def find_missing(lines: list[str], reports: list[Report], command: str, exit_code: int) -> str:
    """`lines` are those outside the reports. A test may have printed one, so a match needs a second sign."""
    said = [line for line in lines if line]
    words = set(command.replace(";", " ").replace("npx ", "npm ").split())
    by_exit_code = exit_code in (126, 127) or any(map(_MAKE_COULD_NOT_START.fullmatch, said[-3:]))
    outside_all_tests = bool(reports) and not any(report.leaks for report in reports)
    for distance, line in enumerate(reversed(said)):
        if match := next(filter(None, (one.fullmatch(line) for one in _NOT_STARTED)), None):
            ends_the_output = not reports and distance < (_NEAR_THE_END if exit_code else 1)
            if by_exit_code or outside_all_tests or ends_the_output or match[1] in words:
                return line[:300]
    return _("The command exited with 127, which means that a program was not found.") if exit_code == 127 else ""
