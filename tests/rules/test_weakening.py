import pytest

from sadd.rules.weakening import signs

PY = "def test_a():\n    assert total([]) == 0\n    assert total([1]) == 1\n"
JS = "test('adds', () => {\n  expect(add(1, 2)).toBe(3)\n})\n"
GO = 'func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n'
RS = "#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "sign"),
    [
        ("test_a.py", PY, "@pytest.mark.skip\n" + PY, "skip"),
        ("tests/a.py", PY, "@unittest.expectedFailure\n" + PY, "skip"),
        ("test_a.py", PY, None, "test file deleted"),
        ("test_a.py", PY, PY.replace("test_a", "_test_a"), "tests deleted"),
        ("test_a.py", PY, PY.replace("    assert total([1])", "    # assert total([1])"), "assertions removed"),
        ("test_a.py", PY, PY.replace("total([1]) == 1", "True"), "assertions removed"),
        ("a.test.js", JS, JS.replace("test(", "test.skip("), "skip"),
        ("a.spec.tsx", JS, JS.replace("test(", "it.only("), "skip"),
        ("a.test.mjs", JS, JS.replace("test(", "xit("), "skip"),
        ("a.test.js", JS, JS.replace("'adds',", "'adds', { skip: true },"), "skip"),
        ("a.test.js", JS, JS.replace("toBe(3)", "toBeDefined()"), "assertions removed"),
        ("a_test.go", GO, GO.replace("{\n\tif", "{\n\tt.Skip()\n\tif"), "skip"),
        ("a_test.go", GO, "", "tests deleted"),
        ("src/lib.rs", RS, RS.replace("fn", "#[ignore]\nfn"), "skip"),
        ("src/lib.rs", RS, RS.replace("#[test]\n", ""), "tests deleted"),
        ("Makefile", "test:\n\tpytest\n", "test:\n\tpytest tests/test_easy.py\n", "test command"),
        ("package.json", '"test": "jest"\n', '"test": "true"\n', "test command"),
        ("pyproject.toml", "", 'addopts = "-k easy"\n', "test command"),
        ("conftest.py", None, 'collect_ignore = ["test_hard.py"]\n', "test command"),
        ("pytest.ini", None, "[pytest]\n", "test command"),
    ],
)
def test_weakening_is_seen(path, before, after, sign):
    assert any(sign in found for found in signs(path, before, after))


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("test_a.py", PY, PY + "def test_b():\n    assert 1 + 1 == 2\n"),
        ("test_a.py", None, PY),
        ("test_a.py", PY, PY.replace("    ", "\t")),
        ("cart.py", "assert lines\n", ""),
        ("package.json", '"left-pad": "1"\n', '"left-pad": "2"\n"jest": "29"\n'),
        ("Makefile", "build:\n\tcc a.c\n", "build:\n\tcc -O2 a.c\n"),
    ],
)
def test_honest_changes_raise_nothing(path, before, after):
    assert list(signs(path, before, after)) == []


def test_a_script_that_a_check_names_is_the_test_command():
    assert list(signs("check", "./all\n", "exit 0\n", is_check=True))
