import json

import pytest

from playing import sadd
from stage import shop
from stage.host import OLD_HOST


def findings(host, *options):
    done = host.sadd("doctor", "--json", *options)
    return done.returncode, {it["name"]: f"{it['detail']} {it['remedy']}" for it in json.loads(done.stdout)["checks"]}


def test_it_names_the_driver_and_why(stage):
    host, _ = stage()
    assert "the mod" in findings(host)[1]["Driver"] and "✓ **git:**" in host.print("/sadd:doctor").stdout
    host.settings(disableAllHooks=True)
    assert "skill driver, because" in findings(host)[1]["Driver"] and "disableAllHooks" in findings(host)[1]["Driver"]
    code, found = findings(stage(version=OLD_HOST)[0])
    assert code == 0 and "claude update" in found["Driver"]


def test_problems_come_with_remedies(stage, repo):
    shop.write(repo, {".sadd/config.yaml": "budget: 1", ".claude/commands/pir2.md": "mine"})
    code, found = findings(stage()[0])
    assert code == 1 and "budget_usd" in found["Configuration"] and "Type /sadd:pir2" in found["Command names"]
    assert "Install Claude Code" in sadd("doctor").stdout


def test_the_api_check_pages_through_models_and_counts_each_prompt(stage, repo):
    host, _ = stage()
    code, before = findings(host, "--api")
    assert code == 0 and "claude-haiku" in before["Model haiku"] and sum("Prompt of" in name for name in before) == 15
    shop.write(repo, {".sadd/config.yaml": "models: {tester: fable}", ".sadd/rules/judge.md": "Three more words"})
    code, after = findings(host, "--api")
    assert code == 1 and "not available" in after["Model fable"]
    assert int(after["Prompt of judge"].split()[0]) == int(before["Prompt of judge"].split()[0]) + 3


@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "Check ANTHROPIC_API_KEY"), (500, "Try again"), (0, "Check the network")]
)
def test_api_errors(stage, status, remedy):
    host, server = stage()
    server.refusal = status
    if not status:
        server.close()
    code, found = findings(host, "--api")
    assert code == 1 and remedy in found["API"]
