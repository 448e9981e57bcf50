import random
import tracemalloc

import msgspec
import pytest

from sadd.results import Results, compare, quote_failures, read_output
from sadd.results.log import MOST_LINES


def complaints(count):
    return "".join(f"src/part{number}.py:1: {'誤り' * 20} number {number}\n" for number in range(count))


@pytest.mark.parametrize("noise", [b"noise\n", b"\xff"])
def test_a_huge_log_is_read_in_bounded_memory_and_its_end_is_quoted(project, noise):
    with project.log.open("wb") as log:
        log.seek(500_000_000)
        log.write(noise * (60_000 // len(noise)) + b"\n1 failed in 9.00s\n")
    tracemalloc.start()
    results = read_output(project.log, project.root, exit_code=0)
    quoted = quote_failures(project.log, results)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000_000
    assert results.shows_failure and "only its end was read" in compare(results, results).doubt
    assert quoted.endswith("1 failed in 9.00s") and len(quoted) <= 10_000


def test_too_many_lines_matter_only_to_a_check_that_failed(project):
    results = project.read("\n" * MOST_LINES + "last", exit_code=0)
    assert results.unread and not compare(results, results).doubt
    assert compare(results, msgspec.structs.replace(results, exit_code=1)).doubt == results.unread


def test_one_new_complaint_among_thousands_is_found_and_quoted(project):
    before = project.read(complaints(2000))
    now = project.read(complaints(2000).replace("number 1500\n", "the needle\n"))
    found = compare(before, now)
    assert len(found.new) == 1 and not found.doubt
    assert "the needle" in quote_failures(project.log, now, found.new).splitlines()[0]


def test_results_stay_small_and_survive_the_journal(project):
    assert len(msgspec.json.encode(project.read("3 passed in 0.1s", exit_code=0))) < 100 + len(str(project.root))
    cases = "".join(f"<testcase name='誤り{n}'><{'skipped' if n % 2 else 'failure'}/></testcase>" for n in range(5000))
    project.write({"out.xml": f"<testsuite>{cases}</testsuite>"})
    results = project.read(complaints(5000), junit=[project.root / "out.xml"])
    stored = msgspec.json.encode(results)
    assert len(stored) < 50_000 and msgspec.json.decode(stored, type=Results) == results
    assert "too many failures" in compare(results, results).doubt


def test_short_output_is_quoted_whole_and_printable(project):
    results = project.read(b"\x1b[1mone\x1b[0m\r\ntwo\x00\xff\n")
    assert quote_failures(project.log, results) == "one\ntwo\ufffd"


def test_the_wanted_failure_is_quoted_first_with_its_error(project):
    test = "import pytest\n@pytest.mark.parametrize('n', range(12))\ndef test_a(n):\n"
    project.write({"test_a.py": test + "    n += 0\n" * 200 + "    print('noise\\n' * 500)\n    assert n == 'wrong'"})
    results = project.run("pytest -q")
    quoted = quote_failures(project.log, results, ["test_a.py::test_a[7]"], most=3000)
    assert "test_a[7]" in quoted.splitlines()[0] and "E       AssertionError: assert 7 == 'wrong'" in quoted
    assert len(quoted) <= 3000 and quoted.splitlines()[-1].startswith("12 failed in")


FRAGMENTS = """\
== test session starts ==|F. [100%]|== FAILURES ==|__ test_a __|a.py:1: Error|== short test summary info ==
FAILED a.py::b - c|== 1 failed in 0.1s ==|1 passed in 1s|!! stop !!|Ran 1 test in 0.1s||OK|FAILED (failures=2)
FAIL: a (b.c)|a (b.c)|a (b.c) ... ok|FAIL a.js|  ● a|  ✓ a|Test Suites: 1 failed, 1 total|Tests: 1 total| RUN  v4.0
⎯ Unhandled Error ⎯| FAIL  a > b| Test Files  1 failed (2)|TAP version 13|not ok 1 - a|  ---|  location: 'a'|  ...
# tests 1|# suites 0|ℹ tests 1|ℹ suites 0|▶ a|✖ a (1ms)|✖ failing tests:|test at a:1:1|--- FAIL: A (0.1s)|FAIL
FAIL\ta\t0.1s|running 1 test|failures:|    a|test result: FAILED. 0 passed; 1 failed;|error: 1 target failed:
error: test failed, to rerun pass `--lib`|a.js|  1:1 error| --> a.py:1|  ^^|> test|sh: 1: a: not found|\x1b[1m|\r"""


@pytest.mark.parametrize("seed", range(4))
def test_any_jumble_of_output_can_be_read_compared_and_quoted(project, seed):
    chance, fragments = random.Random(seed), FRAGMENTS.replace("\n", "|").split("|")
    for _ in range(150):
        starts = chance.choices(range(len(fragments)), k=chance.randrange(30))
        lines = [line for start in starts for line in fragments[start : start + chance.randint(1, 4)]]
        output = "\n".join(lines).encode() + chance.randbytes(chance.randrange(3))
        results = project.read(output, command=chance.choice(["", "pytest", "go test", "python -m unittest"]))
        found, most = compare(results, results), chance.randrange(600)
        assert not found.new and not found.vanished_count and (found.same or found.doubt)
        assert len(quote_failures(project.log, results, found.same[-1:], most)) <= most
