import random

import pytest

from sadd.results import compare

ESLINT = {"eslint.config.mjs": "export default [{rules: {'no-undef': 'error'}}]"}
# The command, the files' extension, and a line with a fault, in which {} is a name.
LINTERS = [
    ("ruff check --no-cache --select F", "py", "import {}"),
    ("ruff check --no-cache --select F --output-format concise", "py", "print({})"),
    ("ruff check --no-cache --select F --output-format grouped", "py", "print({})"),
    ("mypy --pretty --follow-imports skip .", "py", "print({})"),
    ("eslint", "js", "{}()"),
    ("tsc --noEmit --lib es5 --skipLibCheck --pretty *.ts", "ts", "{}()"),
]


@pytest.mark.parametrize(("command", "extension", "fault"), LINTERS, ids=[linter[0] for linter in LINTERS])
def test_a_linter_is_compared_by_file_and_message(project, command, extension, fault):
    program = command.split()[0]
    project.needs(program)
    chance = random.Random(command)

    def lint(**files):
        for file, names in files.items():
            comment = f"{'#' if extension == 'py' else '//'} {chance.random()}\n"
            lines = [comment * chance.randrange(12) + fault.format(name) + "\n" for name in names]
            project.write(ESLINT | {f"{file}.{extension}": "".join(chance.sample(lines, len(lines)))})
        return project.run(command)

    before = lint(one=["alpha", "beta", "gamma"], two=["delta"])
    project.move()
    fewer = compare(before, lint(one=["alpha"], two=[]))
    assert (fewer.new, fewer.doubt) == ((), "") and fewer.same
    (moved,) = compare(before, lint(one=["alpha", "gamma"], two=["beta", "delta"])).new
    assert moved.startswith(f"two.{extension}") and "beta" in moved


def test_plain_tsc_counts_a_second_identical_complaint(project):
    project.needs("tsc")
    command = "tsc --noEmit --lib es5 --skipLibCheck a.ts"
    project.write({"a.ts": "alpha()"})
    before = project.run(command)
    project.write({"a.ts": "\n\n  alpha()\nalpha()"})
    found = compare(before, project.run(command))
    assert found.new == found.same == ("a.ts: error TS2304: Cannot find name 'alpha'.",)


@pytest.mark.parametrize(("command", "extension"), [("prettier --check .", "js"), ("ruff format --check", "py")])
def test_a_formatter_is_compared_by_file(project, command, extension):
    project.needs(command.split()[0])
    project.write({f"a.{extension}": "a=1", f"b.{extension}": "b=1"})
    before = project.run(command)
    (project.root / f"b.{extension}").rename(project.root / f"c.{extension}")
    project.write({f"a.{extension}": "z=2\na=1"})
    (new,) = compare(before, project.run(command)).new
    assert f"c.{extension}" in new


def test_mypy_stopped_by_a_syntax_error_has_checked_nothing_else(project):
    project.write({"a.py": "oops("})
    results = project.run("mypy a.py")
    assert "did not finish" in compare(results, results).doubt


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("slow call took 1.52s", "slow call took 310 ms"),
        ("2024-01-02T03:04:05.678Z boom", "2025-11-12T13:14:15.001Z boom"),
        ("[09:15:01] boom", "[10:00:59] boom"),
        ("cannot read /tmp/tmpab_cd/x.json", "cannot read /tmp/tmp99zz/x.json"),
        ("bad <A at 0x7f3a2c001230>", "bad <A at 0x7f99aa00ff10>"),
        ("worker pid 123 died", "worker pid 45678 died"),
        ('a.py:3: "f" already defined on line 1', 'a.py:30: "f" already defined on line 12'),
        ("a: x\nb: y\nFound 12 errors in 2 files", "b: y\nFound 1 error in 1 file"),
        ("a.py:1: x\nFound 1 error.\nb: y", "All checks passed!\nb: y"),
        ("boom\n", "\x1b[31mboom\x1b[0m\r\n"),
        ("Makefile:3: boom", "Makefile:14: boom"),
    ],
)
def test_what_changes_by_itself_is_not_new(project, before, now):
    found = compare(project.read(before), project.read(now))
    assert (found.new, found.doubt) == ((), "")


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("expected 3, got 4", "expected 3, got 5"),
        ("boom\ntest 3 failed", "boom\ntest 2 failed"),
        ("boom\n2 problems", "boom\n3 problems"),
        ("boom", "boom\nFAILED"),
        (" 2 | ERROR | No comment", " 2 | ERROR | No semicolon"),
        ("a.js\n  1:1  error  x\nb.js\n  1:1  error  y", "a.js\n  1:1  error  y\nb.js\n  1:1  error  x"),
        ("x" * 50_000 + "a" + "x" * 50_000, "x" * 50_000 + "b" + "x" * 50_000),
        ("PASS\na: x\n\n\n\nok  \tshop\t0.1s", "PASS\na: y\n\n\n\nok  \tshop\t0.1s"),
    ],
    ids=lambda text: text[:30],
)
def test_a_real_difference_is_new(project, before, now):
    assert compare(project.read(before), project.read(now)).new


@pytest.mark.parametrize("output", ["", "\n\n", "3 errors", "exit status 1", "2 passed in 0.1s"])
def test_a_failure_that_names_nothing_is_in_doubt(project, output):
    assert "without saying what is wrong" in compare(project.read(output), project.read(output)).doubt


def test_exit_codes_still_count(project):
    assert compare(project.read("note", exit_code=0), project.read("note")).new == ("note",)
    assert "passed before" in compare(project.read("", exit_code=0), project.read("")).doubt
    assert "from 1 to 137" in compare(project.read("boom"), project.read("boom", exit_code=137)).doubt
    passed = compare(project.read("boom"), project.read("something else", exit_code=0))
    assert (passed.new, passed.doubt) == ((), "")


def test_a_coverage_limit_is_a_complaint_even_inside_a_report(project):
    output = "F [100%]\n== short test summary info ==\nFAILED a.py::b\n{}1 failed in 0.1s"
    low = "FAIL Required test coverage of 90% not reached. Total coverage: 81.00%\n"
    before, now = (project.read(output.format(line), command="pytest -q") for line in ("", low))
    assert compare(before, now).new == ("FAIL Required test coverage of N% not reached. Total coverage: N%",)
