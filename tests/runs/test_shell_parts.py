"""What the host's rules are shown of a check."""

import subprocess

import pytest

from sadd.rules import shell_parts

CASES = {
    "touch a && touch b": ["touch a", "touch b"],
    "touch a; touch b || touch c & touch d;": ["touch a", "touch b", "touch c", "touch d"],
    "touch 'a; b' 2>&1 |& tee c > d": ["touch 'a; b'", "tee c"],
    "(cd . && { touch a; }) > b": ["cd .", "touch a"],
    'A=$(touch a) echo "x `touch b` $(touch "c")" # touch d': [
        "echo x_touch_b_touch_c_",
        "touch a",
        "touch b",
        'touch "c"',
    ],
    "touch =a ~[b]": ["touch a _b_"],
    "if ! touch a; then touch b; fi": ["touch a", "touch b"],
    "for n in 1; do touch $n; done": ["touch _n"],
    "cat <(touch a) - <<END\nword $(touch b)\nEND": ["touch b", "cat _ -", "touch a"],
    "cat <<'END'\n$(touch b)\nEND": ["cat"],
}


@pytest.mark.parametrize("command", CASES)
def test_each_part_is_found_and_none_is_run(command, tmp_path):
    assert shell_parts.parts(command) == CASES[command]
    line = f"{shell_parts.never_run(command)}; echo end"
    done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout == "end\n" and list(tmp_path.glob("?")) == []
