"""Probes, and new tests on the old source: both run in a copy of the project."""

import subprocess
import sys
from pathlib import Path

import pytest

from playing import pir2, play, sadd_json, tree
from sadd.rules.standing import CheckResult
from stage import replies, shop
from stage.cast import Act
from stage.host import npm_package

ONE = {"step-planner": replies.plan(1)}
CART = shop.FILES["cart.py"]
PROBE = "python3 - <<'END'\nfrom cart import total\nassert total([]) == 0\nEND"
REGRESSES = Act(replies.handoff(["cart.py"]), {"cart.py": CART.replace("in lines)", "in lines) or None")})
MENDS = Act(replies.handoff(["cart.py"]), {"cart.py": CART + "# mended\n"})


def issue(**fields):
    return {"priority": "Medium", "description": "An empty cart has no total.", **fields}


def judged(**fields):
    return replies.findings((5, 5)).replace("issues: []\n```", replies.block({"issues": [issue(**fields)]})[8:])


def test_a_probe_that_turns_red_sends_the_work_back_and_must_be_green_on_the_retry(repo):
    other = Act(replies.handoff(["a.py"]), {"a.py": ""})
    run = play({**ONE, "implementer": [REGRESSES, other, MENDS], "judge": [judged(probe=PROBE)]})
    assert run.status == "passed" and run.roles[3:] == ["judge", "implementer", "implementer", "judge"]
    assert PROBE in run.cast.prompts("implementer")[1] and PROBE in run.notices
    (probe,) = sadd_json("report")["measured"]["probes"]
    assert (probe["before"]["status"], probe["now"]["status"]) == ("passed", "failed")
    assert "passed without the change, failed with it" in run.file("receipt.md")


@pytest.mark.parametrize(
    "fields", [{"probe": "true"}, {"probe": "false"}, {"probe": PROBE, "asked_for": True}, {"probe": "git stash"}]
)
def test_any_other_probe_leaves_the_score_to_decide(repo, fields):
    run = play({**ONE, "implementer": REGRESSES, "judge": judged(**fields)})
    assert run.status == "passed" and run.roles.count("judge") == 1 and "git stash" not in run.commands


@pytest.mark.parametrize("fields", [{}, {"probe": PROBE}])
def test_a_finding_marked_as_a_regression_fails_the_work_even_unshown(repo, fields):
    script = {**ONE, "implementer": [REGRESSES, MENDS], "judge": [judged(regression=True, **fields)]}
    run = play(script, checks=[CheckResult("denied")])
    assert run.roles.count("judge") == 2 and "Regression: An empty cart" in run.cast.prompts("implementer")[1]


def test_a_probe_that_names_the_project_s_path_still_tries_the_copy(repo):
    run = play({**ONE, "implementer": [REGRESSES, MENDS], "judge": [judged(probe=f"cd {repo} && {PROBE}")]})
    assert run.roles.count("judge") == 2


def test_the_integration_check_and_the_tester_have_probes_too(repo):
    said = replies.integration().replace("issues: []\n```", replies.block({"issues": [issue(probe=PROBE)]})[8:])
    run = play({"implementer:2": REGRESSES, "implementer:4": MENDS, "integration": [said]}).answer("yes")
    assert run.status == "passed" and PROBE in run.cast.prompts("implementer", "4")[0]
    builds = [Act(replies.implementation(["cart.py"]), it.writes) for it in (REGRESSES, MENDS)]
    shop.write(repo, {"cart.py": CART})
    run = pir2(
        {
            "implementer": builds,
            "tester": [replies.tested(more="### Regressions\n" + replies.block([issue(probe=PROBE)]))],
        }
    )
    assert run.status == "passed" and run.roles.count("tester") == 2 and PROBE in run.cast.prompts("implementer")[1]


def test_the_judge_s_copy_has_the_user_s_edits_and_not_the_step_s_and_goes_when_the_run_ends(repo):
    shop.shell(repo, "echo MINE >> README.md; echo SECRET > local.env")
    before = {name: content for name, content in tree(repo).items() if name != "local.env"}
    run = play(
        {**ONE, "implementer": [Act(replies.handoff(["cart.py", "new.py"]), {"cart.py": "", "new.py": ""})]},
        until="step-1/judge",
    )
    copy = Path(run.actions[0]["prompt"].partition("without this change is in ")[2].partition(". For Python")[0])
    assert tree(copy) == before and not copy.is_relative_to(repo)
    assert run.go().status == "passed" and not copy.exists()


def results(run):
    return {row.file: row.result for row in run.state.run.ledger.new_tests}


def building(files, check):
    return play({**ONE, "implementer": Act(replies.handoff(list(files)), files)}, f'--check "{check}" Add it')


PACKAGE = {
    ".gitignore": ".venv\n__pycache__\n_version.py\n.pytest_cache\n",
    "pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n",
    "src/shop/__init__.py": "from shop._version import VERSION\n",
    "src/shop/_version.py": "VERSION = 1\n",
    "src/shop/cart.py": CART,
    "tests/test_old.py": "from shop import cart\n\ndef test_old():\n    assert cart.total([]) == 0\n",
}
FEATURE = {
    "src/shop/cart.py": CART + "\ndef count(lines):\n    return len(lines)\n",
    "tests/test_imports.py": "from shop.cart import count\n\ndef test_count():\n    assert count([]) == 0\n",
    "tests/test_calls.py": "from shop import cart\n\ndef test_count():\n    assert cart.count([]) == 0\n",
    "tests/test_same.py": "from shop import cart\n\ndef test_same():\n    assert cart.total([(1, 2)]) == 2\n",
    "tests/test_empty.py": "def test_nothing():\n    assert 1 + 1 == 2\n",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A src-layout package, installed editable in its own .venv."""
    root = shop.create(tmp_path / "package", PACKAGE)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    (packages,) = root.glob(".venv/lib/*/site-packages")
    (packages / "shop.pth").write_text(f"{root / 'src'}\n{Path(pytest.__file__).parent.parent}\n")
    monkeypatch.chdir(root)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return root


def test_new_tests_in_an_editable_package(package):
    run = building(FEATURE, ".venv/bin/python -m pytest -q")
    assert results(run) == {
        "tests/test_calls.py": "fail without the change",
        "tests/test_imports.py": "fail without the change",
        "tests/test_same.py": "pass without the change",
        "tests/test_empty.py": "pass without the change",
    }
    assert "`tests/test_same.py`: pass without the change" in run.cast.prompts("judge")[0] and run.status == "passed"
    assert not any("test_old" in command for command in run.commands) and len(run.roles) == 4
    assert sadd_json("report")["measured"]["new_tests"][0]["result"] == "fail without the change"


def test_nothing_is_claimed_when_the_real_tree_is_what_ran(package):
    shop.write(package, {"tests/conftest.py": f"import sys\nsys.path.insert(0, '{package}/src')\n"})
    files = {name: text for name, text in FEATURE.items() if "empty" not in name}
    assert set(results(building(files, ".venv/bin/python -m pytest -q")).values()) == {"not shown"}


def test_nothing_is_claimed_when_the_copy_lacks_a_dependency(package):
    shop.write(package, {"tests/conftest.py": "open('local.env')\n", ".git/info/exclude": "*.env", "local.env": ""})
    assert set(results(building(FEATURE, ".venv/bin/python -m pytest -q")).values()) == {"not shown"}


def test_new_tests_in_an_npm_package(tmp_path, monkeypatch):
    def test(expression):
        return f"test('it', () => expect(require('../src/cart').{expression}).toBe(0));\n"

    source = "exports.total = lines => lines.length;\n"
    files = {".gitignore": "node_modules\n", "package.json": '{"name": "shop", "scripts": {"test": "jest"}}'}
    root = shop.create(tmp_path / "package", files | {"src/cart.js": source, "test/old.test.js": test("total([])")})
    (root / "node_modules").symlink_to(npm_package("jest", "29.7.0"))
    monkeypatch.chdir(root)
    change = {
        "src/cart.js": source + "exports.zero = 0;\n",
        "test/a.test.js": test("zero"),
        "test/b.test.js": test("total([])"),
    }
    assert results(building(change, "npm test")) == {
        "test/a.test.js": "fail without the change",
        "test/b.test.js": "pass without the change",
    }


def test_it_can_be_turned_off(package):
    shop.write(package, {".sadd/config.yaml": "prove_tests: false"})
    run = building(FEATURE, ".venv/bin/python -m pytest -q")
    assert results(run) == {} and len(run.commands) == 2


def test_a_probe_that_may_not_run_leaves_the_pass_unverified(repo):
    run = play({**ONE, "implementer": REGRESSES, "judge": judged(probe=PROBE)}, checks=[CheckResult("denied")])
    assert "a probe in Step 1 could not be run" in run.summary.partition("\n")[0]


def test_a_probe_finds_the_source_folder_on_both_trees_alike(repo):
    shop.write(repo, {"src/rates.py": ""})
    assert play({**ONE, "judge": judged(probe="python3 -c 'import rates'")}).roles.count("judge") == 1
