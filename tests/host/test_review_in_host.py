"""/sadd:review and the plain review, in the real Claude Code."""

import json

import pytest

from playing import tree
from sadd.runs.session import Session
from stage import replies, shop
from stage.relay import Relay

PROBED = {
    "priority": "High",
    "description": "An empty cart fails.",
    "probe": "python3 -c 'import cart; cart.total([])'",
}
ALLOWED = ("--allowedTools", "Bash(python3 *)")


def test_it_gates_a_change_by_its_exit_code(stage, repo):
    shop.write(repo, {"cart.py": "from rates import RATE\n\n\ndef total(lines):\n    return lines[0][0] * 4 * RATE\n"})
    shop.write(repo, {"rates.py": "RATE = 1\n"})
    host, server = stage({"judge": [replies.graded(PROBED)]})
    before, done = tree(repo), host.sadd("run", "review", "--check", shop.TEST, *ALLOWED)
    assert done.returncode == 1 and "passed without the change, failed with it" in done.stdout, (
        done.stdout + done.stderr
    )
    assert "+RATE = 1" in server.of("judge")[0].text and server.launches == 1 and tree(repo) == before
    shop.write(repo, {"cart.py": shop.FILES["cart.py"]})
    assert host.sadd("run", "review", "Add a rate", *ALLOWED).returncode == 0 and server.of("main") == []


def test_the_plain_review_is_one_general_agent(stage):
    host, server = stage({"plain-review": "It is off by one.\n\nVERDICT: FAIL"})
    tally = json.loads(host.sadd("eval", "py-pagination", "--plain", "--json").stdout)
    assert (tally["false_failures"], tally["agents"], server.launches) == (1, 1, 1)


@pytest.mark.parametrize("has_mod", [True, False], ids=["mod", "no mod"])
def test_the_slash_command_reviews_a_commit(stage, repo, has_mod):
    shop.write(repo, {"cart.py": "def total(lines):\n    return lines[0][0] * lines[0][1]\n"})
    shop.shell(repo, "git commit -qam Faster")
    host, server = stage({"judge": [replies.graded(PROBED)]}, main=None if has_mod else Relay())
    host.settings(disableAllHooks=not has_mod)
    allowed = ALLOWED if has_mod else ("--allowedTools", "Bash")
    done = host.print(f'/sadd:review --since HEAD~1 --check "{shop.TEST}"', *allowed)
    ledger = Session.open().read().ledger
    assert ledger.status == "failed" and ledger.probes[0].shows_change, done.stdout
    assert [check.standing for check in ledger.checks] == ["passed", "passed"]
    assert "+    return lines[0][0]" in server.cast.prompts("judge")[0]
