"""`sadd paths` against the folder that the real host tells its model about."""

import json
import re

import pytest

from stage import shop
from stage.server import texts

LONG = "/".join(["a-rather-long-folder-name-設計"] * 9)


def agreed(stage, folder, settings=None, **env):
    host, server = stage(project=folder, plugin_dir=None, extra_env=env)
    host.settings(**settings or {})
    host.print("Hi")
    request = server.of("main")[0]
    told = re.search(r"memory[^`\n]*`(/[^`]+?)/?`", "\n".join(texts(request.body["system"])) + request.text)[1]
    return json.loads(host.sadd("paths", "--json").stdout)["PROJECT_MEMORY_DIR"] == told or told


@pytest.mark.parametrize(
    "name", ["日本語 プロジェクト", "e😀moji_x.y", "か\u3099", LONG, LONG + "😀"], ids=lambda name: name[-8:]
)
def test_names(stage, tmp_path, name):
    assert agreed(stage, shop.create(tmp_path / name)) is True


@pytest.mark.parametrize(
    "script",
    [
        "mkdir -p a/b; ln -s shop/a/b ../here",
        "git worktree add -q ../here",
        "git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../here",
        "git -c protocol.file.allow=always submodule add -q ./ sub; ln -s shop/sub ../here",
        "mkdir ../here",
    ],
    ids=["linked subfolder", "worktree", "worktree of a bare repository", "submodule", "no git"],
)
def test_places(stage, repo, script):
    shop.shell(repo, script)
    assert agreed(stage, repo.parent / "here") is True


@pytest.mark.parametrize(
    "moved",
    [["CLAUDE_CONFIG_DIR"], ["CLAUDE_CODE_PROJECT_DIR_NAME"], ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"]],
)
def test_variables(stage, repo, tmp_path, moved):
    values = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config"), "CLAUDE_CODE_PROJECT_DIR_NAME": "named"}
    assert agreed(stage, repo, **{name: values[name] for name in moved}) is True


def test_the_setting(stage, repo):
    assert agreed(stage, repo, {"autoMemoryDirectory": "~/notes"}) is True
