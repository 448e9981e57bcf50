"""Every runner, on small suites whose outcomes the test chooses."""

import random
import re

import pytest

from sadd.results import belongs_to, compare, narrow, quote_failures


def python_suite(file, outcomes):
    bodies = {"pass": "print('hi {0}')", "fail": "self.fail('broken {0}')", "skip": "self.skipTest('later')"}
    tests = "".join(
        f"    def test_{name}(self): {bodies[outcome].format(name)}\n" for name, outcome in outcomes.items()
    )
    return f"tests/test_{file}.py", f"import unittest\nclass Cart(unittest.TestCase):\n{tests}"


def script_suite(file, outcomes, imports=""):
    bodies = {"pass": "console.log('hi {0}')", "fail": "throw new Error('broken {0}')", "skip": ""}
    tests = "".join(
        f"  it{'.skip' * (outcome == 'skip')}('{name}', () => {{ {bodies[outcome].format(name)} }})\n\n\n\n"
        for name, outcome in outcomes.items()
    )
    return f"{file}.test.js", f"{imports}\ndescribe('cart', () => {{\n{tests}}})\n"


def node_suite(file, outcomes):
    return script_suite(file, outcomes, "const {describe, it} = require('node:test')")


def go_suite(file, outcomes):
    bodies = {"pass": 'println("hi {0}")', "fail": 't.Error("broken {0}")', "skip": "t.Skip()"}
    tests = "".join(
        f"func Test_{name}(t *testing.T) {{ {bodies[it].format(name)} }}\n" for name, it in outcomes.items()
    )
    return f"{file}/{file}_test.go", f'package {file}\nimport "testing"\n{tests}'


def rust_suite(file, outcomes):
    bodies = {"pass": 'fn {0}() {{ println!("hi") }}', "fail": 'fn {0}() {{ panic!("broken {0}") }}'}
    bodies["skip"] = "#[ignore] fn {0}() {{}}"
    return f"tests/{file}.rs", "".join(f"#[test] {bodies[it].format(name)}\n" for name, it in outcomes.items())


SCAFFOLD = {
    "tests/__init__.py": "",
    "package.json": '{"name": "shop", "version": "1.0.0", "scripts": {"test": "jest -i"}}',
    "go.mod": "module example.test/shop\ngo 1.19\n",
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
}
PYTEST, UNITTEST, SCRIPT = "tests/test_{}.py::Cart::test_{}", "tests.test_{}.Cart.test_{}", "{}.test.js > cart > {}"
GO = "example.test/shop/{}::Test_{}"
# The command, the program that it needs, its suites, its ids, and whether it names every test.
COMMANDS = [
    ("pytest", "pytest", python_suite, PYTEST, False),
    ("pytest -q tests", "pytest", python_suite, PYTEST, False),
    ("pytest -qq", "pytest", python_suite, PYTEST, False),
    ("pytest -q -rs", "pytest", python_suite, PYTEST, False),
    ("python -m pytest -v --color=yes", "pytest", python_suite, PYTEST, True),
    ("pytest -v -p xdist -n 1", "pytest", python_suite, PYTEST, True),
    ("python -m unittest", "python", python_suite, UNITTEST, False),
    ("python -m unittest -q", "python", python_suite, UNITTEST, False),
    ("python -m unittest discover -v -s tests", "python", python_suite, "test_{}.Cart.test_{}", True),
    ("CLAUDECODE=1 npm test", "jest", script_suite, SCRIPT, False),
    ("jest -i --verbose", "jest", script_suite, SCRIPT, True),
    ("CLAUDECODE=1 vitest run --globals", "vitest", script_suite, SCRIPT, False),
    ("vitest run --globals --reporter=verbose", "vitest", script_suite, SCRIPT, True),
    ("node --test --test-reporter=tap", "node", node_suite, SCRIPT, True),
    ("node --test --test-reporter=spec", "node", node_suite, SCRIPT, True),
    ("go test -vet=off ./...", "go", go_suite, GO, False),
    ("go test -vet=off -v ./...", "go", go_suite, GO, True),
    ("cargo test --no-fail-fast", "cargo", rust_suite, "tests/{}.rs::{}", True),
]


@pytest.mark.parametrize(("command", "program", "suite", "form", "names_all"), COMMANDS, ids=[c[0] for c in COMMANDS])
def test_random_changes_to_a_red_suite_are_measured(project, command, program, suite, form, names_all):
    project.needs(program)
    chance = random.Random(command)
    old, broken, fixed, dodged, deleted, *others = chance.sample([f"case{letter}" for letter in "abcdefghi"], 9)
    common = {old: "fail"} | {name: chance.choice(["pass", "fail", "skip"]) for name in others}
    first = common | {broken: "pass", fixed: "fail", dodged: "pass", deleted: "pass"}
    second = common | {broken: "fail", fixed: "pass", dodged: "skip"}
    file, text = suite("one", first)
    other_file, other_text = suite("two", {broken: "fail"})
    project.write(SCAFFOLD | {file: text, other_file: other_text})
    before = project.run(command)
    project.move()
    project.write(dict([suite("one", second)]))
    now = project.run(command)

    found = compare(before, now)
    new = form.format("one", broken)
    still_red = {form.format("one", name) for name, outcome in common.items() if outcome == "fail"}
    assert (found.new, found.doubt, found.ran_nothing) == ((new,), "", False)
    assert set(found.same) == still_red | {form.format("two", broken)}
    assert now.shows_failure and not now.missing
    if program != "go" or names_all:
        assert (found.vanished_count, found.newly_skipped_count) == (1, 1)
    assert [name[-5:] for name in found.vanished + found.newly_skipped] == [deleted, dodged] * names_all
    assert (belongs_to(new, file), belongs_to(new, other_file)) == ((None, None) if program == "go" else (True, False))

    output = project.log.read_bytes()
    project.read(output + b"\n" * 9000 + b"the end")
    assert f"broken {broken}" in quote_failures(project.log, now, found.new, most=1200)

    # With no command to go by, and among other output, the same failures are found and the other output is kept.
    mixed = project.read(b"a.py:1: first complaint\n" + output + b"b.py:2: last complaint\n", exit_code=0)
    assert mixed.shows_failure and mixed.failing == now.failing
    left = [text for text in mixed.complaints.texts if not re.match(r"hi case|at .*log", text)]
    assert left == ["a.py: first complaint", "b.py: last complaint"]

    narrowed = project.run(narrow(command, now, [other_file]))
    assert narrowed.failing.texts == (form.format("two", broken),)


@pytest.mark.parametrize(
    ("command", "program", "suite"),
    [
        ("pytest -q -x", "pytest", python_suite),
        ("pytest -qq --maxfail=1", "pytest", python_suite),
        ("python -m unittest -f", "python", python_suite),
        ("sh hidden.sh", "python", python_suite),
        ("jest -i --bail", "jest", script_suite),
        ("vitest run --globals --bail 1 --no-file-parallelism", "vitest", script_suite),
        ("go test -vet=off -failfast ./...", "go", go_suite),
        ("cargo test -q", "cargo", rust_suite),
    ],
)
def test_a_runner_that_stops_at_an_old_failure_proves_nothing(project, command, program, suite):
    project.needs(program)
    project.write(SCAFFOLD | dict(suite(file, {"a": "fail", "b": "pass"}) for file in ("one", "two")))
    project.write({"hidden.sh": "python -m unittest -f"})
    results = project.run(command)
    assert results.failing and results.stopped_early
    assert compare(results, results).doubt == results.stopped_early


AWKWARD_PYTEST = """
import pytest
@pytest.mark.parametrize("text", ["a - b", "c]"])
def test_text(text): assert not text, "two\\nlines"
@pytest.fixture
def leaky():
    yield
    1 / 0
def test_teardown(leaky): pass
def test_parts(subtests):
    for i in range(2):
        with subtests.test(i=i): assert i
@pytest.mark.xfail
def test_known(): assert 0
"""


@pytest.mark.parametrize("command", ["pytest", "CI=1 pytest -q", "pytest -q -rs --tb=short"])
def test_pytest_parameters_subtests_and_errors(project, command):
    project.write({"test_a.py": AWKWARD_PYTEST})
    results = project.run(command)
    names = ["test_parts", "test_parts (i=0)", "test_teardown", "test_text[a - b]", "test_text[c]]"]
    assert sorted(results.failing.texts) == [f"test_a.py::{name}" for name in names]
    counts = results.runners["pytest"]
    assert (counts.tests, counts.skipped, results.unnamed) == (5, 1, 0)


def test_pytest_failures_without_names_cannot_be_compared_except_through_xml(project):
    project.write(dict([python_suite("one", {"a": "fail", "b": "pass"})]))
    results = project.run("pytest -rN --tb=no --junitxml=out.xml")
    assert "1 failure that it does not name" in compare(results, results).doubt
    results = project.read(project.log.read_bytes(), junit=[project.root / "out.xml"])
    assert compare(results, results).same == ("tests.test_one.Cart::test_a",) and not compare(results, results).doubt


def test_xml_names_what_quiet_output_does_not_and_hides_no_other_runner(project):
    project.needs("node")
    command = "pytest -q --junitxml=out.xml; node --test"
    project.write(
        dict([python_suite("one", {"a": "pass", "b": "pass", "c": "pass"}), node_suite("two", {"a": "skip"})])
    )
    before = project.run(command, ["out.xml"])
    project.write(dict([python_suite("one", {"a": "fail", "b": "skip"}), node_suite("two", {"a": "fail"})]))
    found = compare(before, project.run(command, ["out.xml"]))
    assert found.new == ("tests.test_one.Cart::test_a", "two.test.js > cart > a")
    assert (found.vanished, found.vanished_count) == (("tests.test_one.Cart::test_c",), 1)
    assert found.newly_skipped == ("tests.test_one.Cart::test_b",)
    assert belongs_to(found.new[0], "tests/test_one.py") and belongs_to(found.new[0], "tests/test_two.py") is False


@pytest.mark.parametrize("xml", [None, "", "<testsuite><testcase name='a'/>", "<testsuite errors='1'/>"])
def test_xml_that_tells_nothing_is_not_a_pass(project, xml):
    project.write({} if xml is None else {"out.xml": xml})
    results = project.read("done\n", exit_code=0, junit=[project.root / "out.xml"])
    assert compare(results, results).doubt


def test_unittest_subtests_docstrings_and_modules_that_do_not_load(project):
    suite = """import unittest
class A(unittest.TestCase):
    def test_parts(self):
        for i in range(2):
            with self.subTest(i=i): self.assertTrue(i)
    @unittest.skip("later")
    def test_told(self): "It has a docstring."
    @unittest.expectedFailure
    def test_lucky(self): pass
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): 1 / 0
    def test_never(self): pass
"""
    project.write({"test_a.py": suite, "test_b.py": "import absent"})
    results = project.run("python -m unittest -v")
    failing = ["test_a.A.test_lucky", "test_a.A.test_parts (i=0)", "test_a.B.setUpClass", "test_b"]
    assert sorted(results.failing.texts) == failing and not results.unnamed
    assert results.skipped.texts == ("test_a.A.test_told",)


def test_unittest_discovery_is_narrowed_to_several_files(project):
    project.write(dict(python_suite(file, {"a": "fail"}) for file in ("one", "two", "three")))
    command = "python -m unittest discover -s tests"
    narrowed = narrow(command, project.run(command), ["tests/test_one.py", "tests/test_two.py"])
    assert project.run(narrowed).failing.texts == ("test_one.Cart.test_a", "test_two.Cart.test_a")


GO_TEST = 'package a\nimport ("os"; "testing")\nvar _ = os.Exit\nfunc TestA(t *testing.T) {{ {} }}\n'


@pytest.mark.parametrize(
    ("command", "program", "files", "failing", "stops"),
    [
        ("pytest -q", "pytest", {"test_a.py": "import absent"}, ["test_a.py"], True),
        ("pytest | cat; false", "pytest", {"test_a.py": "import os\ndef test_a(): os._exit(1)"}, [], True),
        ("jest", "jest", {"a.test.js": "oops("}, ["a.test.js"], False),
        (
            "vitest run --globals",
            "vitest",
            {"a.test.js": "oops(", "b.test.js": "it('x', () => { Promise.reject(new Error('late')) })"},
            ["a.test.js", "Unhandled Rejection: Error: late"],
            False,
        ),
        ("node --test --test-reporter=tap", "node", {"a.test.js": "oops("}, ["a.test.js"], False),
        ("node --test --test-reporter=spec", "node", {"a.test.js": "oops("}, ["a.test.js"], False),
        ("go test", "go", {"a_test.go": GO_TEST.format("oops()")}, ["{}"], True),
        ("go test -vet=off", "go", {"a_test.go": GO_TEST.format("panic(1)")}, ["{}::TestA", "{}"], True),
        ("go test -vet=off", "go", {"a_test.go": GO_TEST.format("os.Exit(1)")}, ["{}"], True),
        (
            "go test -vet=off",
            "go",
            {"a_test.go": GO_TEST.format('t.Run("b c", func(t *testing.T) { t.Fail() })')},
            ["{}::TestA", "{}::TestA/b_c"],
            False,
        ),
        ("cargo test", "cargo", {"src/lib.rs": "oops("}, ["could not compile shop"], True),
        ("cargo test", "cargo", {"src/lib.rs": "#[test] fn a() { std::process::exit(1) }"}, ["--lib"], True),
        (
            "cargo test --no-fail-fast",
            "cargo",
            {"src/lib.rs": "/// ```\n/// oops\n/// ```\npub fn f() {}\n#[test] #[should_panic] fn a() {}"},
            ["shop src/lib.rs::a", "Doc-tests shop::src/lib.rs - f"],
            False,
        ),
    ],
)
def test_failures_outside_an_ordinary_test(project, command, program, files, failing, stops):
    project.needs(program)
    project.write(SCAFFOLD | files)
    results = project.run(command)
    assert list(results.failing.texts) == [name.format("example.test/shop") for name in failing]
    assert bool(compare(results, results).doubt) == stops and not results.missing


@pytest.mark.parametrize(
    ("command", "program", "suite"),
    [
        ("pytest -q", "pytest", python_suite),
        ("python -m unittest", "python", python_suite),
        ("jest --passWithNoTests", "jest", script_suite),
        ("node --test", "node", node_suite),
        ("go test -vet=off ./...", "go", go_suite),
    ],
)
def test_a_suite_that_lost_its_tests_ran_nothing(project, command, program, suite):
    project.needs(program)
    file, text = suite("one", {"a": "pass"})
    project.write(SCAFFOLD | {file: text, "one/one.go": "package one"})
    before = project.run(command)
    assert not before.failed and not compare(before, before).ran_nothing
    (project.root / file).unlink()
    found = compare(before, project.run(command))
    assert found.ran_nothing and found.vanished_count == 1


@pytest.mark.parametrize(
    ("command", "program", "suite"),
    [
        ("pytest | tail -1", "pytest", python_suite),
        ("pytest -q || true", "pytest", python_suite),
        ("python -m unittest 2>&1 | tail -3", "python", python_suite),
        ("jest 2>&1 | tail -6", "jest", script_suite),
        ("node --test --test-reporter=tap | tail", "node", node_suite),
        ("go test -vet=off ./... | tail -2", "go", go_suite),
    ],
)
def test_a_pipe_does_not_hide_a_failure(project, command, program, suite):
    project.needs(program)
    project.write(SCAFFOLD | dict([suite("one", {"a": "fail"})]))
    results = project.run(command)
    assert results.exit_code == 0 and results.shows_failure
    assert bool(compare(results, results).doubt) == ("tail" in command)


NESTING = """
import subprocess, sys
def test_outer(pytester):
    pytester.makepyfile("import unittest\\nclass A(unittest.TestCase):\\n    def test_inner(self): assert 0")
    pytester.runpytest()
    print("sh: 1: ruff: not found")
    if {everything}:
        pytester.runpytest("-q")
        subprocess.run([sys.executable, "-m", "unittest"])
        print("FAIL\\texample.test/shop\\t0.01s")
    assert {passes}
"""


@pytest.mark.parametrize(
    ("command", "everything", "passes"),
    [
        ("pytest -p pytester -s | cat", True, True),
        ("pytest -p pytester -q -rP | cat", True, True),
        ("pytest -p pytester -q -s", True, True),
        ("pytest -p pytester -q -s | cat", False, True),
        ("pytest -p pytester -q | cat", True, False),
    ],
)
def test_what_a_test_prints_is_not_the_suite_speaking(project, command, everything, passes):
    project.write({"test_a.py": NESTING.format(everything=everything, passes=passes)})
    results = project.run(command)
    assert "test_inner" in project.log.read_text()
    assert (results.failed, results.missing, list(results.runners)) == (not passes, "", ["pytest"])
    assert results.failing.texts == ("test_a.py::test_outer",) * (not passes)


def test_one_command_with_two_runners_and_a_linter(project):
    project.needs("make", "node")
    steps = ["pytest -q", "ruff check --no-cache --select F", "node --test"]
    project.write(
        {"Makefile": "test:\n" + "".join(f"\t-{step}\n" for step in steps) + "\tfalse\n", "a.py": "import os"}
    )
    project.write(dict([python_suite("one", {"a": "fail"}), node_suite("two", {"a": "fail"})]))
    before = project.run("make test")
    project.write({"a.py": "import os\nimport re", **dict([python_suite("one", {"b": "pass", "a": "fail"})])})
    now = project.run("make test")
    found = compare(before, now)
    assert list(now.runners) == ["pytest", "node"]
    assert (found.new, found.doubt) == (("a.py: F401 [*] `re` imported but unused",), "")
