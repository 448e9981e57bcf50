import os
import shutil
import subprocess

import pytest

from playing import play, sadd, sadd_json
from stage import replies, shop
from stage.cast import Act

HOSTILE = "<img src=x onerror=\"document.title='OWNED'\">"
NAME = "<script>document.title='OWNED'.py"


@pytest.fixture
def run(repo):
    work = Act(replies.handoff([NAME]), {NAME: "</pre><script>document.title='OWNED'</script>"})
    script = {"implementer:1": [replies.handoff(["cart.py"]), work], "judge:2": [replies.failing(HOSTILE)] * 4}
    return play(script, f"--check true Add {HOSTILE} \x1b[2J | it", cost=0.5).answer(f"Mind {HOSTILE}")


def test_the_receipt_keeps_measurement_and_opinion_apart(run):
    receipt = sadd_json("report")
    assert [file["path"] for file in receipt["measured"]["files"]] == [NAME, "step2.py", "step3.py"]
    assert [it["score"] for it in receipt["said"] if it["subject"] == "Step 2"] == ["2.5"] * 4 + ["4.2"]
    assert all(run.state.run.tree.store.load(it["snapshot"]) for it in receipt["said"])
    assert {it["name"]: it["cost_usd"] for it in receipt["measured"]["by_step"]}["step-2"] == 5.5
    assert (
        receipt["measured"]["total"]["agents"] == len(run.launched) and receipt["decisions"][0]["gate"] == "escalation"
    )
    assert run.summary.strip().endswith("receipt.html`")


def test_the_markdown_keeps_text_as_text(run):
    text = sadd("report").stdout
    assert "False file claims caught: 1" in text and "The tree is as the run left it" in text
    assert "Mind \\<img" in text and "\x1b" not in text


def test_it_says_when_the_tree_has_changed_since(run, repo):
    (repo / "step2.py").write_text("later")
    assert sadd_json("report")["changed_since"] == ["step2.py"]
    assert "has changed since the run" in sadd("report", "--html").stdout


def test_a_cache_counts_as_a_later_change_only_if_it_is_tracked(run, repo):
    shop.write(repo, {".hypothesis/example": "x", ".mypy_cache/state": "x"})
    shop.shell(repo, "git add .hypothesis")
    assert sadd_json("report")["changed_since"] == [".hypothesis/example"]


def test_it_outlives_its_snapshots(run, repo):
    shop.shell(repo, "rm -rf .git/sadd/main/store")
    assert "no longer kept" in sadd("report").stdout and "is not in" in sadd("undo", "--yes").stderr


def test_the_page_runs_nothing_and_loads_nothing_in_a_real_browser(run, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    # Without its policy, so that the escaping itself is what is tested.
    page = sadd("report", "--html").stdout.replace("Content-Security-Policy", "none")
    (tmp_path / "page.html").write_text(page)
    quiet = ["--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
    options = ["--headless", *quiet, f"--user-data-dir={tmp_path}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
    dom = subprocess.run(
        [browser, *options, "--dump-dom", f"file://{tmp_path}/page.html"], capture_output=True, text=True
    ).stdout
    assert "<title>sadd receipt: Add &lt;img" in dom and "&lt;script&gt;document.title" in dom
    assert not any(tag in dom for tag in ("<img", "<script", "<link", "href="))
    assert dom.count('class="track"') == len(run.launched)
