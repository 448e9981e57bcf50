import os
import shutil
import sys

import pytest

from sadd import messages
from stage import shop
from stage.cast import Cast
from stage.host import CACHE, Host
from stage.server import Server
from stage.terminal import Terminal

REAL_ENVIRONMENT = dict(os.environ)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test sees the settings, rules or memory of whoever runs it."""
    home = tmp_path / "home"
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "SADD", "XDG_", "RUN_DIR")):
            monkeypatch.delenv(name)
    environment = {"HOME": home, "XDG_CACHE_HOME": CACHE.parent, "SADD_PYTHON": sys.executable, **shop.GIT_ENV}
    environment["CLAUDE_CODE_TMPDIR"] = tmp_path
    for name, value in (environment | {"SADD_CLAUDE": home / "no-claude"}).items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture(autouse=True)
def english():
    """A run that is played in this process leaves its language behind."""
    messages.speak(messages.ENGLISH)


@pytest.fixture
def registry_access():
    """What pip and uv need to reach their package index from a scratch home."""
    prefixes = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    found = {name: value for name, value in REAL_ENVIRONMENT.items() if name.upper().startswith(prefixes)}
    real_home = REAL_ENVIRONMENT.get("HOME", "")
    shared = {"UV_CACHE_DIR": f"{CACHE}/uv", "PIP_CACHE_DIR": f"{CACHE}/pip", "XDG_CONFIG_HOME": f"{real_home}/.config"}
    return shared | found


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = shop.create(tmp_path / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def stage(repo, scratch_home):
    """`stage(script)` gives the real Claude Code, and the scripted server behind it."""
    servers = []

    def build(script=None, main=None, project=repo, **options):
        servers.append(Server(script if isinstance(script, Cast) else Cast(script), project, main))
        return Host(scratch_home, project, servers[-1].url, **options), servers[-1]

    yield build
    for server in servers:
        server.close()


@pytest.fixture
def terminal():
    """`terminal(host)` opens Claude Code's terminal UI; `command` runs something else instead."""
    if not shutil.which("tmux") and not os.environ.get("CI"):
        pytest.skip("needs tmux")
    opened = []

    def build(host, *options, command=None):
        mode = () if "--permission-mode" in options else ("--permission-mode", "acceptEdits")
        opened.append(Terminal(command or host.command(*mode, *options), host.project, host.env))
        if not command:
            opened[-1].wait_for(r"❯[\s\S]*(?:mode|edits|shortcuts)")
        return opened[-1]

    yield build
    for one in opened:
        one.close()
