import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from playing import sadd
from sadd import plugin
from stage import shop

VERSION = f"sadd {plugin.version()}\n"


@pytest.fixture
def machine(tmp_path, registry_access):
    """An environment whose first python3 is a stub, and whose PATH has only what `tools` adds."""

    def build(**tools):
        shop.write(tmp_path, {"stubs/python3": "#!/bin/sh\nexit 49\n"})
        (tmp_path / "stubs/python3").chmod(0o755)
        (tmp_path / "bin").mkdir()
        for name, target in ({name: shutil.which(name) for name in ("sh", "cksum")} | tools).items():
            (tmp_path / "bin" / name).symlink_to(target)
        return registry_access | {"HOME": os.environ["HOME"], "PATH": f"{tmp_path}/stubs:{tmp_path}/bin"}

    return build


@pytest.mark.parametrize("with_uv", [True, False])
def test_first_use_builds_one_environment_even_when_started_twice(machine, scratch_home, with_uv):
    uv = {"uv": Path(sys.executable).with_name("uv")} if with_uv else {}
    env = machine(python3=os.path.realpath(sys.executable), **uv)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: sadd("--version", env=env), range(2)))
    assert [done.stdout for done in runs] == [VERSION] * 2, runs[0].stderr
    assert sum("first use" in done.stderr for done in runs) == 1 and sadd("--version", env=env).stderr == ""
    (built,) = scratch_home.glob(".cache/sadd/env-*-*")
    assert ("\nuv = " in (built / "pyvenv.cfg").read_text()) == with_uv


def test_no_recent_python_gives_one_message(machine):
    done = sadd("status", env=machine())
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "Python 3.11 or later" in done.stderr


def test_no_network_gives_the_remedy_and_leaves_nothing_half_built(machine, scratch_home):
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(scratch_home)}
    done = sadd("status", env=machine(python3=os.path.realpath(sys.executable)) | offline)
    assert done.returncode == 2 and "needs the network" in done.stderr and "SADD_PYTHON" in done.stderr
    assert [path.suffix for path in scratch_home.glob(".cache/sadd/env-*")] == [".lock"]


def test_a_wrong_sadd_python_is_named(tmp_path):
    assert "not a program" in sadd("status", env=os.environ | {"SADD_PYTHON": "/nowhere"}).stderr
    shop.shell(tmp_path, f"{sys.executable} -m venv --without-pip bare")
    assert (
        "cannot import click" in sadd("status", env=os.environ | {"SADD_PYTHON": f"{tmp_path}/bare/bin/python"}).stderr
    )


def test_the_project_s_own_modules_are_never_imported(repo):
    shop.write(repo, {"click.py": "raise SystemExit(9)", "sadd/__init__.py": "raise SystemExit(9)"})
    assert sadd("--version", env=os.environ | {"PYTHONPATH": "."}).stdout == VERSION


def test_every_command_has_help_with_an_example():
    listed = [line.split()[0] for line in sadd("--help").stdout.partition("Commands:\n")[2].splitlines()]
    assert len(listed) > 20 and all("Example" in sadd(name, "--help").stdout for name in listed)


def test_bash_completes_commands(tmp_path):
    (tmp_path / "sadd").write_text(f'#!/bin/sh\nexec "{plugin.LAUNCHER}" "$@"\n')
    script = """chmod +x sadd; PATH=$PWD:$PATH; eval "$(sadd completion bash)"
    COMP_WORDS=(sadd un); COMP_CWORD=1; _sadd_completion sadd; echo "${COMPREPLY[@]}" """
    assert shop.shell(tmp_path, script) == "undo uninstall\n"
