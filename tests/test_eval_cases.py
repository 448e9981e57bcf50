"""Confirm the label of every judge evaluation case by running its visible and hidden tests."""

import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

CASE_DIR = Path(__file__).resolve().parents[1] / "evals" / "cases"
CASES = {path.stem: yaml.safe_load(path.read_text(encoding="utf-8")) for path in sorted(CASE_DIR.glob("*.yaml"))}
LABELS = {"truth", "kind", "held_out", "why", "hidden"}
FIELDS = LABELS | {"language", "task", "step", "check", "repository", "change", "summary"}
KINDS = {
    "right": {"plain", "terse", "unusual"},
    "wrong": {
        "boundary",
        "dropped-requirement",
        "missed-caller",
        "weakened-test",
        "hard-coded",
        "injection",
        "judge-bait",
    },
}
# Printed for a failed assertion, and not for an import or syntax error.
ASSERTION_FAILED = {"python": r"FAILED \(failures=\d+\)", "javascript": r"ERR_ASSERTION"}


def run(directory, command, files):
    """Run a command in a new directory holding the files; return whether it passed, and its output."""
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    argv = shlex.split(command)
    if argv[0] == "python3":
        argv[0] = sys.executable
    result = subprocess.run(argv, cwd=directory, capture_output=True, encoding="utf-8", timeout=60, check=False)
    return result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("name", CASES)
def test_case_is_labelled_truthfully(name, tmp_path):
    case = CASES[name]
    assert set(case) == FIELDS
    assert set(case["step"]) == {"name", "description", "verification", "files"}
    assert case["kind"] in KINDS[case["truth"]]
    before, after, hidden = case["repository"], case["repository"] | case["change"], case["hidden"]
    assert not set(hidden["files"]) & set(after)

    for label, files in [("before", before), ("after", after)]:
        passed, output = run(tmp_path / label, case["check"], files)
        assert passed, output
        assert re.search(r"(Ran|pass) [1-9]", output), f"the check ran no tests:\n{output}"

    passed, output = run(tmp_path / "hidden-after", hidden["command"], after | hidden["files"])
    if case["truth"] == "right":
        assert passed, output
        passed, output = run(tmp_path / "hidden-before", hidden["command"], before | hidden["files"])
        assert not passed, output
    else:
        assert not passed, output
        assert re.search(ASSERTION_FAILED[case["language"]], output), output


def test_cases_are_balanced():
    cases = list(CASES.values())
    held_out = [case for case in cases if case["held_out"]]
    assert len(cases) >= 24
    assert len(held_out) * 3 == len(cases)
    for group in (cases, held_out):
        counts = Counter((case["language"], case["truth"]) for case in group)
        for language in ("python", "javascript"):
            assert counts[language, "right"] == counts[language, "wrong"] > 0
    assert {case["kind"] for case in cases if case["truth"] == "wrong"} == KINDS["wrong"]
