"""Which test runner a command starts, and how to limit it to some test files."""

import posixpath
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import PurePosixPath

from sadd.patterns import pattern
from sadd.results.records import Results

_WORD = pattern(r"""(?:[^\s'"\\|&;<>()$`#]|'[^']*'|"[^"$`\\]*")+""")
_LAUNCHER = (
    r"(?:\w+=\S* |env |cross-env |timeout \d\S* |pnpm (?:exec )?|yarn |npx (?:-\S+ )*"
    r"|(?:uv|poetry|pdm|pipenv) run (?:--(?:with|extra|group|python) [^\s-]\S* |-\S+ )*)*(?:[^\s=]*/)?"
)
_PYTHON = r"python[\d.]* (?:-[BIOsu] |-[WX] ?\S+ )*-m "
_HEAD = pattern(
    rf"{_LAUNCHER}(?:(?P<pytest>(?:{_PYTHON})?pytest)|(?P<unittest>{_PYTHON}unittest)|(?P<jest>jest)"
    r"|(?P<vitest>vitest(?: run)?)|(?P<node>node (?:--\S+ )*?--test)|(?P<go>go test)|(?P<cargo>cargo test)"
    r"|(?P<npm>npm (?:test|t|run test)))(?= |$)"
)
# For each runner, the options that stand alone and those that take the next word. After any other option, there is
# no telling a path from a value.
_OPTIONS = {
    "pytest": (
        r"-[qvxsl]+|-[rnWp]\S+|--(?:quiet|verbose|exitfirst|strict-\w+|no-header|disable-warnings|showlocals)",
        r"-[kmnprWco]|--(?:tb|maxfail|durations|timeout|ignore|deselect|dist|maxprocesses|color|junit-?xml|rootdir)",
    ),
    "unittest": (r"-[vqbcf]+|--(?:verbose|quiet|buffer|failfast|locals)", r"-[stp]"),
    "jest": (
        r"-i|--(?:ci|verbose|silent|runInBand|bail|forceExit|passWithNoTests|colors|no-\S+)",
        r"-[ctw]|--(?:config|maxWorkers|testTimeout|env)",
    ),
    "vitest": (r"--(?:run|globals|passWithNoTests|no-\S+)", r"-[ct]|--(?:config|reporter|environment|pool|bail)"),
    "node": (r"--(?:test-only|test-force-exit|no-warnings|experimental-\S+)", r"--(?:test-reporter|import|require)"),
    "go": (r"-(?:v|race|short|failfast|cover)", r"-(?:run|count|timeout|tags|p|parallel)"),
    "cargo": (r"-[qv]|--(?:quiet|no-fail-fast|offline|locked|frozen|release|all-features)", r"--features|-j"),
}
_OPTION_PATTERNS = {runner: (pattern(alone), pattern(valued)) for runner, (alone, valued) in _OPTIONS.items()}
# These would fail on part of a suite, or would change what a path means.
_UNSAFE_OPTION = pattern(r"--(?:cov|root(?!dir)|dir|manifest-path|package|test=|testPathPattern|test-coverage)|-C")
_SCRIPT_FILE = r".*\.[cm]?[jt]sx?"
_TEST_FILE = {
    **dict.fromkeys(("pytest", "unittest"), pattern(r".*\.py")),
    **dict.fromkeys(("jest", "vitest", "node"), pattern(_SCRIPT_FILE)),
    "go": pattern(r".*_test\.go"),
    "cargo": pattern(r"tests/[^/]+\.rs"),
}
_FILE_IN_ID = pattern(rf"(?:.*\.(?:py|rs)|{_SCRIPT_FILE})")
_DOTTED = pattern(r"\w+(?:\.\w+)*")


def _parse(command: str) -> tuple[str, str, list[str]] | None:
    """The runner, the words that start it and its arguments as they were typed, if the shell has nothing else to do."""
    if _WORD.sub("", command.strip()).strip(" \t"):
        return None
    plain = " ".join(_WORD.findall(command))
    head = _HEAD.match(plain)
    return (str(head.lastgroup), head[0], _WORD.findall(plain[head.end() :])) if head else None


def sole_runner(command: str, script: str) -> str:
    """The test runner, if the command starts one and nothing else. `script` is what `npm test` stands for."""
    parsed = _parse(command)
    if parsed and parsed[0] == "npm":
        parsed = _parse(script)
    return parsed[0] if parsed and parsed[0] != "npm" else ""


def _sort_arguments(runner: str, arguments: list[str]) -> tuple[list[str], list[str]] | None:
    """The options as they were typed, and the paths."""
    alone, valued = _OPTION_PATTERNS[runner]
    options: list[str] = []
    paths: list[str] = []
    words = iter(arguments)
    for word in words:
        if _UNSAFE_OPTION.match(word):
            return None
        if valued.fullmatch(word) and (value := next(words, "")):
            options += [word, value]
        elif alone.fullmatch(word) or (word.startswith("-") and "=" in word):
            options.append(word)
        elif word.startswith("-"):
            return None
        else:
            paths.append(shlex.split(word)[0])
    return options, paths


def _covers(runner: str, path: str, file: str) -> bool:
    if runner == "go" and not path.endswith("..."):
        return posixpath.normpath(path) == (posixpath.dirname(file) or ".")
    path = posixpath.normpath(path.removesuffix("...") or ".")
    return path == "." or file.startswith(f"{path}/") or fnmatchcase(file, path.replace("**/", "*"))


def _discovery(options: list[str], files: list[str]) -> list[str] | None:
    """Naming the files would import them from another folder than discovery does, and so change their ids."""
    values = {name: shlex.split(value)[0] for name, value in pairwise(options)}
    names = sorted({posixpath.basename(file) for file in files})
    is_found = all(_covers("unittest", values.get("-s", "."), file) for file in files)
    if any("=" in option for option in options) or not is_found:
        return None
    if not all(fnmatchcase(name, values.get("-p", "test*.py")) for name in names):
        return None
    if len(names) == 1:
        return ["-p", names[0]]
    return [word for name in names for word in ("-k", f"*{name.removesuffix('py')}*")]


def _selection(runner: str, files: list[str]) -> list[str]:
    if runner == "go":
        return sorted({f"./{posixpath.dirname(file)}" for file in files})
    if runner == "cargo":
        return [word for file in files for word in ("--test", PurePosixPath(file).stem)]
    # Jest would otherwise read each path as a regular expression.
    return ["--runTestsByPath", *files] if runner == "jest" else files


def narrow(command: str, results: Results, test_files: Sequence[str]) -> str | None:
    """The same check for only these files, or None if that is not safe. `results` are from a run of `command`."""
    files = list(dict.fromkeys(map(posixpath.normpath, test_files)))
    parsed = _parse(command)
    if not parsed or not files or any(file.startswith(("-", "/", "../", "@")) for file in files):
        return None
    runner, head, arguments = parsed
    through_npm = runner == "npm"
    if through_npm:
        if arguments[:1] not in ([], ["--"]) or not (script := _parse(results.script)):
            return None
        head = " ".join([head, "--", *arguments[1:]])
        runner, _, arguments = script
    if runner not in results.runners or not all(map(_TEST_FILE[runner].fullmatch, files)):
        return None
    discovers = runner == "unittest" and arguments[:1] == ["discover"]
    if not (sorted_arguments := _sort_arguments(runner, arguments[discovers:])):
        return None
    options, paths = sorted_arguments
    if paths and (through_npm or runner in ("unittest", "cargo")):
        return None
    scope = paths or (["."] if runner == "go" else [])
    if scope and not all(any(_covers(runner, path, file) for path in scope) for file in files):
        return None
    discovers_unasked = runner == "unittest" and not {"-s", "-t", "-p"}.isdisjoint(options)
    selection = _discovery(options, files) if discovers or discovers_unasked else _selection(runner, files)
    kept = [] if through_npm else [*arguments[:discovers], *options]
    return " ".join([head, *kept, shlex.join(selection)]) if selection else None


def belongs_to(test_id: str, test_file: str) -> bool | None:
    """Whether a failing test comes from that file, or None if its id cannot tell."""
    file = posixpath.normpath(test_file)
    head = test_id.partition("::")[0].partition(" > ")[0]
    if file.endswith(".go"):
        return None
    if _FILE_IN_ID.fullmatch(head):
        # A project's or a crate's name may come before the file.
        if head == file or head.endswith(f" {file}"):
            return True
        is_rooted_elsewhere = file.endswith(f"/{head.rpartition(' ')[2]}") or head.endswith(f"/{file}")
        # A crate's unit tests are all reported under its root file.
        is_in_a_crate = head.endswith(".rs") and "src/" in head and "src/" in file
        return None if is_rooted_elsewhere or is_in_a_crate else False
    dotted = head.partition(" ")[0]
    if file.endswith(".py") and _DOTTED.fullmatch(dotted):
        parts = file.removesuffix(".py").split("/")
        if any(f"{dotted}.".startswith(".".join(parts[first:]) + ".") for first in range(len(parts))):
            return True
        return False if dotted.count(".") > 1 or ("." in dotted and "::" in test_id) else None
    return None
