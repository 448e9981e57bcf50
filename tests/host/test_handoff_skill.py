"""/sadd:handoff, with a scripted model that runs the skill's own bash blocks under the skill's own permissions."""

import re

import pytest

from playing import sadd
from stage.server import call, say, texts

LINES = 'task: 割引を追加\nstep: `cart.py` に it\'s "$(touch ran)" {a,b} を追加\ndecision: 金額は整数で扱う\n'


class Follower:
    """Runs the blocks that it is told to, by their position in the skill."""

    def __init__(self, *wanted):
        self.wanted, self.results = list(wanted), []

    def __call__(self, request):
        last = request.body["messages"][-1]["content"]
        self.results += [
            "\n".join(texts(part)) for part in last if isinstance(part, dict) and part["type"] == "tool_result"
        ]
        if not self.wanted:
            return say("Done.")
        block = re.findall(r"(?s)```bash\n(.*?)\n```", request.text)[self.wanted.pop(0)]
        return [call("Bash", command=re.sub(r"(?s)task: .*\n(?=HANDOFF)", lambda _: LINES, block))]


@pytest.mark.parametrize("hooks", [True, False], ids=["with the mod", "without it"])
def test_it_writes_a_handoff_that_pir2_resumes(stage, repo, hooks):
    host, server = stage(main=Follower(0, 3))
    host.settings(disableAllHooks=not hooks)
    host.print("/sadd:handoff 残りを引き継ぐ", "--permission-mode", "manual")
    paths, written = server.main.results
    assert "RESUME_MODE=new" in paths and "handoff.md" in written and not (repo / "ran").exists()
    host.settings(disableAllHooks=False)
    assert host.print("/pir2 resume").returncode == 0
    (brief,) = server.cast.prompts("planner")
    assert all(line.partition(": ")[2] in brief for line in LINES.splitlines())


def test_it_shows_the_handoff_and_the_open_steps(stage):
    sadd("handoff", "create", "--task", "Add discounts", "--step", "Add the table")
    sadd("next-steps", "create", "--item", "Ask about rounding")
    host, server = stage(main=Follower(0, 1, 2))
    host.print("/sadd:handoff", "--permission-mode", "manual")
    paths, handoff, steps = server.main.results
    assert "RESUME_MODE=passive-notice" in paths
    assert "- [ ] Add the table" in handoff and "- [ ] Ask about rounding" in steps
