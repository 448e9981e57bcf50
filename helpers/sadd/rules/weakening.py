"""Signs in a diff that the tests were made easier to pass. They are evidence for a judge, never a verdict."""

import re
from collections import Counter
from collections.abc import Iterator

from sadd.messages import _
from sadd.patterns import pattern

_TEST_FILE = pattern(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e)/|(?:^|/)(?:test_[^/]*|tests|conftest)\.py$"
    r"|_test\.(?:py|go)$|\.(?:test|spec)\.[cm]?[jt]sx?$|(?:^|/)test\.[cm]?[jt]s$|\.rs$"
)
_HOLDS_TESTS = pattern(
    r"(?:^|/)(?:test_[^/]*|tests)\.py$|_(?:test|spec)\.(?:py|go|rb|sh|exs)$|(?:^|[/.])(?:test|spec)\.[cm]?[jt]sx?$"
    r"|(?:^|/)(?:tests?|__tests__)/(?!helpers?\.|setup\.|utils?\.|common\.)[^/]*\.(?:[cm]?[jt]sx?|rs)$|Tests?\.(?:java|kt|cs)$"
)
_RUNNER_FILE = pattern(
    r"(?:^|/)(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|package\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml"
    r"|noxfile\.py|conftest\.py|[^/]*\.sh|Taskfile\.ya?ml|\.gitlab-ci\.yml)$|^\.github/workflows/|^\.ci/"
)
_RUNNER_ONLY_FILE = pattern(r"(?:^|/)(?:pytest\.ini|(?:jest|vitest|playwright|karma)\.conf[^/]*|\.mocharc[^/]*)$")
_RUNS_TESTS = pattern(
    r"\b(?:pytest|unittest|jest|vitest|mocha|(?:go|cargo|npm|yarn|pnpm|bun) (?:run )?test|nextest)\b"
    r"(?![\"']?\s*[:=<>~\[-])"
    r"|--test\b|\"test[\w:]*\"\s*:|^(?:test|check)[\w-]*\s*:|\b(?:addopts|testpaths|python_files|norecursedirs|autotests"
    r"|collect_ignore\w*|pytest_collection_modifyitems|testPathIgnorePatterns|testMatch)\b|^\s*(?:doc)?test\s*=\s*false"
)
_TEST = pattern(
    r"\bdef (test\w*)|\bfunc (?:\([^)]*\) )?((?:Test|Fuzz)\w*)|(#\[(?:\w+::)?test)\b"
    r"|(?<![\w.])[xf]?(?:it|test)(?:\.\w+)*\s*\(\s*[\"'`]([^\"'`]*)"
)
_SKIP = pattern(
    r"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)"
    r"|\.skipTest\(|\bSkipTest\b|\b(?:it|test|describe|suite|context|t|this)\.(?:skip|only|todo|failing|fixme)(?:If)?\b"
    r"|(?<![\w.])(?:x(?:it|test|describe)|fit|fdescribe)\s*\(\s*[\"'`]|[{,]\s*(?:skip|todo|only):\s*(?!false)"
    r"|\b[tb]\.Skip(?:f|Now)?\(|^//go:build ignore|#\[(?:cfg_attr\(.*)?ignore"
)
_ASSERTION = pattern(
    r"\bassert(?!\s*\(?\s*(?:True|true|1)\s*\)?;?\s*$)|\bexpect\s*\(|\.should\b|\bpytest\.raises"
    r"|\bt\.(?:Error|Fatal|Fail)|\brequire\.[A-Z]"
)
_COMMENT = pattern(r"\s*(?:#(?!\[)|//(?!go:)|/\*|\* )")


def holds_tests(path: str) -> bool:
    return bool(_HOLDS_TESTS.search(path))


def is_test_code(path: str) -> bool:
    """Tests, and their helpers and fixtures. Rust keeps its unit tests in the source, which this does not count."""
    return holds_tests(path) or bool(_TEST_FILE.search(path.removesuffix(".rs")))


def is_relevant(path: str) -> bool:
    return bool(_TEST_FILE.search(path) or _RUNNER_FILE.search(path) or _RUNNER_ONLY_FILE.search(path))


def signs(path: str, before: str | None, after: str | None, *, is_check: bool = False) -> Iterator[str]:
    """`is_check` says that a check's command names this file. The wording quotes none of the file's content."""
    old, new = _code(before), _code(after)
    removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if _TEST_FILE.search(path):
        if skips := max(0, _count(_SKIP, new) - _count(_SKIP, old)):
            yield _("skip, only or expected-failure markers added: {count}").format(count=skips)
        if gone := (_tests(old) - _tests(new)).total():
            yield (
                _("test file deleted, with its tests: {count}").format(count=gone)
                if after is None
                else _("tests deleted or renamed: {count}").format(count=gone)
            )
        if after is not None and (lost := _count(_ASSERTION, list(removed.elements()))):
            yield _("assertions removed or rewritten: {count}").format(count=lost)
    if before is None and not path.endswith(("conftest.py", "pytest.ini")):
        return
    edited = [line[:1000] for line in (*removed, *added)]
    decides_all = _RUNNER_ONLY_FILE.search(path) or (is_check and not _TEST_FILE.search(path))
    mentions = _RUNNER_FILE.search(path) and any(_RUNS_TESTS.search(line) for line in edited if "import " not in line)
    if edited and (decides_all or mentions):
        yield _("the test command or its configuration was edited")


def _code(text: str | None) -> list[str]:
    return [line.strip() for line in (text or "").splitlines() if line.strip() and not _COMMENT.match(line)]


def _count(expression: re.Pattern[str], lines: list[str]) -> int:
    return sum(bool(expression.search(line[:1000])) for line in lines)


def _tests(lines: list[str]) -> Counter[str]:
    return Counter("".join(groups) for line in lines for groups in _TEST.findall(line[:1000]))
