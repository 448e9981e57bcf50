"""A Japanese /pir2 in Claude Code's terminal UI."""

import re
import threading

from japanese import TASK, JapaneseCast, blueprint, english_in, false_claim
from stage import shop
from stage.cast import Act

# Claude Code's own words, and the check, which it draws without backticks.
NOT_SADD_S = rf"(?m)^.*(?:Ask · |Type something else|to navigate|accept edits|● main).*$|{shop.TEST}"


def test_nothing_that_sadd_draws_is_english(stage, terminal):
    held = threading.Event()
    script = {
        "planner": [blueprint("### 既存パターン逸脱の事前申告\n既存の実装はすべて関数だが、クラスにする。")],
        "implementer": [false_claim],
        "tester": [Act("VERDICT: PASS\n\n### Results\n- 900 円になった。", held=held)],
    }
    host, server = stage(JapaneseCast(script))
    screen = terminal(host, "--allowedTools", "Bash")
    screen.type(f"/pir2 {TASK}")
    seen = [screen.wait_for(r"クラスにする。[\s\S]*1\. 承認する")]
    screen.press("Enter")
    seen.append(screen.wait_for(r"● テスト[\s\S]*↳ (?!.*unittest)"))
    held.set()
    seen.append(screen.wait_for(r"テスト結果: PASS[\s\S]*receipt\.html"))
    assert {line for text in seen for line in english_in(re.sub(NOT_SADD_S, "", text.partition(TASK)[2]))} == set()
    assert server.of("main") == []
