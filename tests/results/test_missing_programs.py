import pytest

from sadd.results import compare


@pytest.mark.parametrize("shell", ["bash", "dash"])
@pytest.mark.parametrize(
    "command",
    ["absent -q", ".venv/bin/pytest", "absent | tail", ". .venv/bin/activate; echo on", "cd absent && true", "./plain"],
)
def test_the_shell_could_not_start_it(project, shell, command):
    project.needs(shell)
    project.write({"plain": "echo not executable"})
    results = project.run(command, shell=shell)
    assert results.missing and results.failed
    assert results.missing in compare(results, results).doubt


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("python -S -m pytest", "No module named pytest"),
        ("python absent.py", "can't open file"),
        ("npm test", "Missing script"),
        ("npm run lint", "not found"),
        ("npx --no-install .", "could not determine executable"),
        ("make test", "No rule to make target"),
        ("make lint", "absent"),
        ("env absent", "No such file"),
        ("pytest -q absent", "not found"),
        ("pytest -q && absent", "not found"),
        ("absent; python -m unittest", "not found"),
    ],
)
def test_a_launcher_could_not_start_it(project, command, said):
    project.needs(*{"npm", "npx", "make"} & {command.split()[0]})
    project.write({"package.json": '{"name": "shop", "version": "1.0.0", "scripts": {"lint": "absent"}}'})
    project.write({"Makefile": "lint:\n\tabsent", "test_a.py": "def test_a(): pass"})
    assert said in project.run(command).missing


@pytest.mark.parametrize("command", ["python -m unittest", "python -m unittest | cat", "pytest -s | cat"])
def test_a_test_that_prints_the_same_words_did_run(project, command):
    test = (
        "import os, unittest\nclass A(unittest.TestCase):\n    def test_a(self): self.assertFalse(os.system('absent'))"
    )
    project.write({"test_a.py": test})
    results = project.run(command)
    assert "not found" in project.log.read_text()
    assert results.failing and not results.missing
