import pytest

from sadd.results import Results, belongs_to, narrow
from sadd.results.records import Counts

EVERY_RUNNER = dict.fromkeys(["pytest", "unittest", "jest", "vitest", "node", "go", "cargo"], Counts(tests=1))


@pytest.mark.parametrize(
    ("command", "file", "narrowed"),
    [
        ("pytest -q tests", "tests/test_a.py", "pytest -q tests/test_a.py"),
        ("uv run --frozen pytest -k 'a or b'", "a b.py", "uv run --frozen pytest -k 'a or b' 'a b.py'"),
        ("A=1 .venv/bin/python -m pytest -n 2 .", "./a.py", "A=1 .venv/bin/python -m pytest -n 2 a.py"),
        ("python3 -m unittest -v", "tests/test_a.py", "python3 -m unittest -v tests/test_a.py"),
        ("npx jest --ci", "[id].test.js", "npx jest --ci --runTestsByPath '[id].test.js'"),
        ("npx vitest run src", "src/a.test.ts", "npx vitest run src/a.test.ts"),
        ("node --test test/*.js", "test/a.js", "node --test test/a.js"),
        ("go test -race ./...", "a_test.go", "go test -race ./"),
        ("cargo test", "tests/cart.rs", "cargo test --test cart"),
        ("pytest tests/unit", "tests/slow/test_a.py", None),
        ("pytest --unknown tests", "tests/test_a.py", None),
        ("pytest --cov=shop", "test_a.py", None),
        ("pytest && ruff check", "test_a.py", None),
        ("pytest\nruff check", "test_a.py", None),
        ("pytest $ARGS", "test_a.py", None),
        ("pytest 'open", "test_a.py", None),
        ("pytest", "a.test.js", None),
        ("pytest", "-a.py", None),
        ("make test", "test_a.py", None),
        ("python -m unittest discover -s tests", "other/test_a.py", None),
        ("go test", "cart/a_test.go", None),
        ("cargo test", "src/lib.rs", None),
        ("cargo test --lib", "tests/cart.rs", None),
    ],
)
def test_narrowing(command, file, narrowed):
    assert narrow(command, Results(runners=EVERY_RUNNER), [file]) == narrowed


@pytest.mark.parametrize(
    ("script", "narrowed"),
    [("vitest run", "npm test -- a.test.js"), ("vitest run && eslint", None), ("node --test test", None), ("", None)],
)
def test_npm_is_narrowed_only_when_its_script_would_take_the_files(script, narrowed):
    assert narrow("npm test", Results(runners=EVERY_RUNNER, script=script), ["a.test.js"]) == narrowed


def test_narrowing_needs_files_and_a_runner_that_was_recognised():
    assert narrow("pytest", Results(runners=EVERY_RUNNER), []) is None
    assert narrow("pytest", Results(), ["test_a.py"]) is None


@pytest.mark.parametrize(
    ("test_id", "file", "belongs"),
    [
        ("tests/test_a.py", "./tests/test_a.py", True),
        ("tests/test_ab.py::test_x", "tests/test_a.py", False),
        ("test_a.py::test_x", "tests/test_a.py", None),
        ("tests.test_ab.A.test_x (i=0)", "tests/test_a.py", False),
        ("A.test_x", "tests/test_a.py", None),
        ("|web| a.test.ts > b::c", "a.test.ts", True),
        ("cart > adds", "a.test.js", None),
        ("shop src/lib.rs::cart::adds", "src/cart.rs", None),
        ("unnamed #abcdef", "test_a.py", None),
    ],
)
def test_which_file_a_failure_comes_from(test_id, file, belongs):
    assert belongs_to(test_id, file) is belongs
