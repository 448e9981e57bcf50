"""Each way to install sadd, outside the checkout, ends in a working run in the real host."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from playing import sadd
from sadd import plugin
from sadd.setup import build
from stage import replies, shop
from stage.host import EDITS

ONE = {"step-planner": replies.plan(1)}
UV = Path(sys.executable).with_name("uv")


@pytest.fixture
def source(tmp_path):
    """The checkout as it is now, committed to a repository of its own."""
    folder = tmp_path / "source"
    shutil.copytree(plugin.ROOT, folder, ignore=shutil.ignore_patterns(".git", "__pycache__", ".*_cache", "types"))
    return shop.create(folder, {})


def passes(host):
    (host.project / "step1.py").unlink(missing_ok=True)
    done = host.print("/do-in-steps Add it")
    return done.returncode == 0 and "Summary: passed" in done.stdout


def claude_plugin(host, *args):
    done = host.run(host.command("plugin", *map(str, args)))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["a wheel with pip", "a git URL with uv"])
def test_from_a_package(stage, source, tmp_path, registry_access, route):
    venv, env = tmp_path / "venv", os.environ | registry_access
    if "wheel" in route:
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
        commands = [
            [sys.executable, "-m", "venv", venv],
            [venv / "bin/pip", "install", "-q", *source.glob("dist/*.whl")],
        ]
    else:
        commands = [
            [UV, "venv", "-q", "-p", sys.executable, venv],
            [UV, "pip", "install", "-q", "-p", venv, f"git+file://{source}"],
        ]
    for command in commands:
        subprocess.run(command, env=env | {"PYTHONPATH": ""}, check=True)
    shutil.rmtree(source)

    host, _ = stage(ONE, plugin_dir=None, extra_env={"SADD_PYTHON": f"{venv}/bin/python"})
    assert host.run([venv / "bin/sadd", "run", "do-in-steps", "Add it", *EDITS]).returncode == 0
    assert "`api` extra" in host.run([venv / "bin/sadd", "doctor", "--api"]).stdout
    assert host.run([venv / "bin/sadd", "install"]).returncode == 0 and passes(host)


def test_make_install_and_uninstall(stage, scratch_home):
    host, _ = stage(ONE, plugin_dir=None)
    for _ in range(2):
        assert host.run(["make", "-C", plugin.ROOT, "install"]).returncode == 0
    assert passes(host) and "**passed" in host.run([scratch_home / ".local/bin/sadd", "status"]).stdout
    assert host.run(["make", "-C", plugin.ROOT, "uninstall"]).returncode == 0
    assert "sadd" not in claude_plugin(host, "list") and not (scratch_home / ".local/bin/sadd").exists()


def test_someone_else_s_sadd_command_is_left_alone(scratch_home):
    shop.write(scratch_home, {".local/bin/sadd": "mine"})
    assert "left as it is" in sadd("install", "--command-only").stdout
    assert (scratch_home / ".local/bin/sadd").read_text() == "mine"


def test_from_the_marketplace_and_through_an_update(stage, source, scratch_home):
    host, server = stage({"step-planner": replies.plan(1)}, plugin_dir=None)
    claude_plugin(host, "marketplace", "add", source)
    claude_plugin(host, "install", "sadd@sadd")
    assert host.print("/do-in-steps --confirm Add it").returncode == 3
    host.run([source / "helpers/launch", "install", "--command-only"])

    manifest = source / ".claude-plugin/plugin.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "9.0.0"}))
    claude_plugin(host, "update", "sadd@sadd")
    assert host.print("/sadd:resume Go").returncode == 0 and server.cast.count("step-planner") == 1
    shutil.rmtree(source)
    assert host.run([scratch_home / ".local/bin/sadd", "--version"]).stdout == "sadd 9.0.0\n"


def test_from_a_clone_with_autocrlf_in_the_skills_folder(stage, source, scratch_home):
    shop.shell(source, f"git -c core.autocrlf=true clone -q . {scratch_home}/.claude/skills/sadd")
    assert passes(stage(ONE, plugin_dir=None)[0])


def test_a_stale_or_stray_rendered_file_is_noticed(source):
    assert build.stale(source) == {}
    shop.write(source, {"agents/judge.md": "edited", "agents/stray.md": ""})
    assert list(build.stale(source)) == ["agents/judge.md", "agents/stray.md"]
