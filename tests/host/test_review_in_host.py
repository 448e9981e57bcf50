"""/sadd:review and the plain review, in the real Claude Code."""

import json

from playing import tree
from stage import replies, shop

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
