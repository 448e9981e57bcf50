"""Which files a brief may quote, as the real Claude Code decides it."""

import pytest

from hooking import hook
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act


@pytest.mark.parametrize("decision", ["deny", "ask"])
def test_a_file_that_a_hook_keeps_from_read_is_quoted_in_no_brief(stage, repo, decision):
    shop.write(repo, {"prod.py": "DB = 'zebra-four'\n"})
    work = Act(replies.handoff(["prod.py"]), shell=["echo 'PORT = 1' >> prod.py"])
    plan = replies.plan([replies.step(1, read=["prod.py", "cart.py"])])
    host, server = stage({"step-planner": plan, "implementer": work})
    hook(host, f"if 'prod' in given['file_path']: decide({decision!r})", "Read")
    assert host.print("/do-in-steps Add it", "--allowedTools", "Bash").returncode == 0
    assert "def total" in server.of("implementer")[0].text
    assert not any("zebra-four" in request.text for request in server.requests)
    assert decision == "ask" or "zebra-four" not in (Session.open().folder / "receipt.html").read_text()


def test_a_deleted_file_is_still_quoted_in_the_diff(stage):
    work = Act(replies.handoff(["checkout.py"]), shell=["rm checkout.py"])
    host, server = stage({"step-planner": replies.plan(1), "implementer": work})
    assert host.print("/do-in-steps Drop it", "--allowedTools", "Bash").returncode == 0
    assert "-def checkout" in server.of("judge")[0].text
