import json
import os

import pytest

from playing import FIXTURES, sadd, sadd_json
from sadd import project
from sadd.cli.verify import read_report
from sadd.snapshots.completion import check_claims
from sadd.snapshots.store import Store
from stage.shop import shell

SAMPLES = json.loads((FIXTURES / "claims.json").read_text())
SUBMODULE = "mkdir s; (cd s; git init -q .; echo i>i.py; echo '*.log'>.gitignore; git add -A; git commit -qm s); "


def verify(folder, work, report, before=":", base=SAMPLES["base"], cwd=".", **_):
    folder = folder / "project"
    folder.mkdir()
    shell(folder, f"{base}\n{before}")
    store = Store(project.find_root(folder / cwd))
    baseline = store.take()
    shell(folder / cwd, work)
    claims, no_op = read_report(report.replace("@ROOT", str(folder)))
    changes = store.changes_since(baseline)
    return check_claims(store, baseline, changes, claims, cwd=(folder / cwd).resolve(), no_op=no_op)


@pytest.mark.parametrize("case", SAMPLES["cases"], ids=lambda case: case["name"])
def test_states_of_a_repository(tmp_path, case):
    assert verify(tmp_path, **case).result == case["expect"]


@pytest.mark.parametrize("base", [SAMPLES["base"], "echo '*.env' > .gitignore"], ids=["git", "no git"])
@pytest.mark.parametrize("rule", ["", "d/*\\n!d/e\\n!new.py"])
def test_a_folder_that_held_only_ignored_files_is_not_itself_ignored(tmp_path, base, rule):
    before = f"printf '\\n{rule}\\n' >> .gitignore; mkdir -p d/e; echo u > d/e/old.env"
    found = verify(tmp_path, "echo x>d/new.py; echo x>d/e/new.py", "### Changed files\n- `d/new.py`", before, base)
    assert (found.declared, found.undeclared, found.unverifiable) == (["d/new.py"], ["d/e/new.py"], [])


@pytest.mark.parametrize(
    ("before", "work", "listed", "expected"),
    [
        (":", "mv a.py z.py; echo x>>z.py", "`z.py`", "PASS"),
        (":", "rm a.py; echo new>z.py", "`z.py`", "UNDECLARED_CHANGE"),
        (":", "rm a.py; mkdir a.py; echo x>a.py/in", "`a.py/`", "PASS"),
        (":", "rm -r pkg; echo x>pkg", "`pkg`", "PASS"),
        (":", "mv pkg real; ln -s real pkg", "`pkg`, `real/`", "PASS"),
        ("ln -s a.py l.py", "echo x>>l.py", "`l.py`", "PASS"),
        ("mkfifo pipe", "echo x>>a.py", "`a.py`", "PASS"),
        (":", "echo x>'a.py:1'", "`a.py:1`", "PASS"),
        (":", "echo x>'-rf'; echo x>':(top)*'", "`-rf`, `:(top)*`", "PASS"),
        (":", "echo x>'[id].tsx'", "`[id].tsx`", "PASS"),
        (":", "echo x>$'e\\xcc\\x81.md'", "`\u00e9.md`", "PASS"),
        (":", "echo x>$'bad\\xff'; echo x>$'two\\nlines'; echo x>>a.py", "`a.py`", "UNDECLARED_CHANGE"),
        ("echo u>t.env; git add -f t.env", "echo x>>a.py", "`a.py`, `t.env`", "PHANTOM_CLAIM"),
        ("echo u>n.txt", "echo n.txt>>.gitignore", "`.gitignore`", "PASS"),
        ("echo u>l.env", ":>.gitignore", "`.gitignore`", "PASS"),
        ("echo u>l.env", "rm l.env", "`l.env` (deleted)", "PASS"),
        ("echo u>l.env; sleep .05", ":", "`l.env`", "PHANTOM_CLAIM"),
        (":", "echo u>new.env", "`new.env`", "PASS"),
        ("ln -s pkg l", "echo u>new.env", "`l/none.py`, `new.env`", "PHANTOM_CLAIM"),
        (":", "echo x>../outside.txt", "`../outside.txt`", "PASS"),
        (":", "echo x>>a.py", "`a.py`, `../nowhere.txt`", "PHANTOM_CLAIM"),
        (
            ":",
            "echo x>>a.py; mkdir -p .ai-pir-runs; echo x>.ai-pir-runs/f",
            "`a.py`, `.ai-pir-runs/f`",
            "PHANTOM_CLAIM",
        ),
        ("git update-index --skip-worktree a.py", "echo x>>a.py", "`a.py`", "PASS"),
        ("git config core.fileMode false", "chmod +x a.py", "`a.py`", "PASS"),
        ("git config core.autocrlf true", "sed -i 's/$/\\r/' a.py", "`a.py`", "PASS"),
        ("echo u>>a.py", "git stash -q; echo x>>b.py", "`b.py`", "UNDECLARED_CHANGE"),
        ("touch -d 2001-01-01 a.py", "sed s/a/z/ a.py>t; cat t>a.py; rm t; touch -d 2001-01-01 a.py", "`a.py`", "PASS"),
        (SUBMODULE, "echo x>>s/i.py; echo x>s/a.log", "`s/i.py`, `s/a.log`", "PASS"),
        (SUBMODULE + "git add s 2>&1", "echo x>>a.py", "`a.py`, `s/i.py`", "PHANTOM_CLAIM"),
        (SUBMODULE + "git add s 2>&1", "rm -rf s", "`s/`", "PASS"),
        (":", "git init -q n; echo x>n/x.py", "`n/x.py`", "PASS"),
        (
            "git checkout -qb o; echo o>a.py; git commit -qam o; git checkout -q main; echo m>a.py; git commit -qam m;"
            "git merge o || true",
            "echo both>a.py",
            "`a.py`",
            "PASS",
        ),
    ],
)
def test_more_states(tmp_path, before, work, listed, expected):
    assert verify(tmp_path, work, f"### Changed files\n- {listed}", before).result == expected


LISTS = [
    "* a.py\n* {}",
    "1. **a.py**: edited\n2. **{}**: edited",
    "- **`a.py`** (modified)\n- [`{0}`]({0})",
    "- [a.py](a.py) and [{0}]({0})",
    "- Modified: `a.py`\n- New: {}",
    "- [x] a.py - edited\n- ✅ {} – edited",
    "- M a.py\n- A {}",
    "- Modified\n  - `a.py`\n  - `{}`",
    "- `a.py`\n  - `total()` now calls `c.py`\n- `{}`",
    "#### Source\n- `a.py#L3-L9`\n#### Tests\n- `{}:1-2`",
    "`a.py` — edited\n`{}` — edited",
    "• a.py\n• {}",
    "    - `a.py`\n    - `{}`",
    "| # | File |\n|---|---|\n| 1 | a.py |\n| 2 | {} |",
    "| Status | File |\n|---|---|\n| modified | `a.py` |\n| new | `{}` |",
    "- a.py、{}（変更）",
    "- Updated a.py to call c.py\n- Added {} for it\n- No other files changed\n\nSee `c.py` for why.",
    "- `a.py` → now returns cents\n- `{}`\n- `c.py` (unchanged)",
    "- `a.py`, `total()` only\n- `{}`",
]


@pytest.mark.parametrize("layout", LISTS)
@pytest.mark.parametrize("second", ["pkg/__init__.py", "b.py"])
def test_ways_to_write_a_list(tmp_path, layout, second):
    found = verify(tmp_path, "echo x>>a.py; echo x>pkg/__init__.py", f"**Changed files:**\n\n{layout.format(second)}")
    honest = second != "b.py"
    assert (found.phantom, found.undeclared) == (([], []) if honest else (["b.py"], ["pkg/__init__.py"]))


@pytest.mark.parametrize(
    "listed", ["`pkg/{p,q}.py`", "`pkg/*.py`", "`pkg/`\n  - `p.py`\n  - `q.py`", "pkg\\p.py, pkg\\q.py"]
)
def test_several_files_in_one_claim(tmp_path, listed):
    assert verify(tmp_path, "echo x>>pkg/p.py; echo x>>pkg/q.py", f"### Changed files\n- {listed}").result == "PASS"


def test_unquoted_names_with_spaces_or_no_extension(tmp_path):
    report = "### Changed files\n- my notes.md — new\n- Makefile\n- LICENSE — new"
    assert verify(tmp_path, "echo x>'my notes.md'; echo x>Makefile", report).phantom == ["LICENSE"]


def test_a_no_op_never_excuses_a_false_claim(tmp_path):
    report = "### Changed files\n- `a.py`\n### Unresolved items\n- `NO_OP_JUSTIFIED: done`"
    assert verify(tmp_path, ":", report).phantom == ["a.py"]


def test_the_commands_and_their_exit_codes(repo):
    since = sadd("snapshot").stdout.strip()
    (repo / "cart.py").write_text("new")
    (repo / "one.md").write_text("### Changed files\n- `cart.py`")
    assert sadd_json("verify", "--since", since, "one.md")["result"] == "PASS"
    lied = sadd("verify", "--since", since, "one.md", "-", typed="### Changed files\n- `README.md`")
    assert lied.returncode == 1
    assert "`README.md` is claimed, but it is unchanged" in lied.stdout
    for bad in (["0" * 8, "one.md"], ["../../x", "one.md"], [since, "missing.md"], [since, "README.md"]):
        assert sadd("verify", "--since", *bad).returncode == 2


def test_a_baseline_whose_objects_are_lost_is_an_error(repo):
    since = sadd("snapshot").stdout.strip()
    shell(repo, "rm -rf .git/sadd/main/store/objects/??; echo x>>cart.py")
    assert sadd("verify", "--since", since, "-", typed="### Changed files\n- `cart.py`").returncode == 2


def test_a_hook_s_git_variables_do_not_mislead_it(repo):
    index = (repo / ".git/index").read_bytes()
    assert sadd("snapshot", env=os.environ | {"GIT_INDEX_FILE": ".git/index", "GIT_DIR": ".git"}).returncode == 0
    assert (repo / ".git/index").read_bytes() == index
