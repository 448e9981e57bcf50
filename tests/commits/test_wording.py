"""Commit messages and the pull request's description."""

import re

import pytest
from markdown_it import MarkdownIt

from committing import git, hook, step, steps
from playing import FIXTURES, pir2, play, sadd, sadd_json
from sadd.commits.messages import Style
from sadd.commits.pull_request import LONGEST, unlinked
from stage import replies, shop
from stage.cast import Act

DECIDED = "### Decisions That Affect Later Steps\n- Rates are whole per cents, since amounts are cents.\n"
LINKS = (
    "Ask @ada and @org/team, which fixes #12, closes GH-7 and o/r#3, see https://github.com/o/r/issues/4, &#64;bob, "
    "&commat;eve, `code`@kim, \\`@lee`, ``@max`, `a|@ned`, www.github.com/o/r/pull/5 and </details>"
)


def live_links(markdown):
    """What GitHub would turn into a mention or a reference: it looks at the rendered text outside code."""
    page = MarkdownIt("commonmark").enable("table").render(markdown)
    return re.findall(r"@\w+|#\d+|GH-\d+|/(?:issues|pull)/\d+", re.sub(r"(?s)<code.*?</code>", " ", page))


@pytest.mark.parametrize(
    ("log", "title", "kind", "subject"),
    [
        ([], "add a table.", "", "Add a table"),
        (["fix the cart", "add rates", "Merge it"], "Add a table", "", "add a table"),
        (["fix the cart"], "API keys expire", "", "API keys expire"),
        (["Fixed it."], "Add a table", "", "Add a table."),
        (["feat(cart): add x", "fix: y"], "Round down", "bug fix code", "fix: round down"),
        (["feat: add x"], "Describe codes", "implementation documentation", "docs: describe codes"),
        (["feat: add x"], "fix(cart): round down", "", "fix(cart): round down"),
        (["net/http: add x", "os: fix y"], "Add a table", "", "cart: add a table"),
        (["[SHOP-1] Add x"], "Add a table", "", "[SHOP-42] Add a table"),
        (["OTHER-1: Add x"], "Add a table", "", "Add a table"),
        ([], "Add " + "many words " * 9, "", "Add " + "many words " * 5 + "many words…"),
        ([], "割引" * 50, "", "割引" * 35 + "割…"),
    ],
)
def test_a_subject_is_in_the_style_of_the_log(log, title, kind, subject):
    assert Style.of(log, "shop-42-discounts").subject(title, kind, ["test_cart.py", "src/cart.py"]) == subject


def test_a_message_says_what_and_why(repo):
    steps(step("a.py", "touch a.py", more=DECIDED), step("b.py", "touch b.py"), typed="Add codes, to win buyers back")
    assert sadd_json("commit")["commits"][0]["message"] == (
        "Part 1\n\nWrite part 1 of the discount.\n\n- `rate(code)` gives a code's rate.\n\nDecisions:\n\n"
        "- Rates are whole per cents, since amounts are cents.\n\n"
        "This is part of the task: Add codes, to win buyers back"
    )
    squashed = sadd_json("commit", "--squash")["commits"][0]["message"]
    assert squashed.startswith("Add codes, to win buyers back\n\n- Part 1\n- Part 2\n\nDecisions:")


def test_a_message_closes_only_the_issue_that_the_task_names(repo):
    steps(step("a.py", "touch a.py", changes="Fixes #2 of the review, for @ada."), typed="Add it. Fixes #12")
    sadd("commit", "--yes")
    assert "Fixes # 2 of the review, for `@ada`." in git("log -1") and "Fixes #12" in git("log -1")


def test_squash_on_a_run_needs_commit(repo):
    assert "--squash goes with --commit" in sadd("start", "do-in-steps", typed="--squash Add it").stderr


def test_the_description_puts_what_a_reviewer_needs_above_the_audit(repo):
    judges = {"judge:1": replies.findings(issues=[("Low", "The name is vague.")]), "judge:3": replies.failing()}
    acts = step("a.py", "touch a.py", more=DECIDED), step("b.py", "touch b.py"), step("c.py", "date +%N > c.py")
    steps(*acts, typed="--check true Add codes", script=judges).answer("Skip step")
    described = sadd_json("report", "--pr")
    above, audit = described["body"].split("<details>")
    what, decisions, verified, still_open = re.split(r"(?m)^## .*\n", above)[1:]
    assert "> Add codes" in what and "- **Part 2**\n  - `rate(code)`" in what and "Part 3" not in what
    assert "whole per cents" in decisions and "- `true`: passed" in verified and "Step 1 PASS" in verified
    assert "Skipped or unfinished: Part 3" in still_open and "Low: The name is vague." in still_open
    assert "### Measured by code" in audit and audit.endswith("</details>\n")
    assert (described["title"], described["body"]) == ("Add codes", sadd("report", "--pr").stdout)


def test_pir2_s_description_is_made_from_real_replies(repo):
    walkthrough = (FIXTURES / "real/walkthrough/python-slugify-close-walkthrough-1.md").read_text()
    plan = replies.blueprint("### Key decisions\n- **The limit runs last.** Replacements can add words.")
    work = Act(replies.implementation(["a.py"], more="### New TODOs\n- Translate the help."), {"a.py": ""})
    pir2({"walkthrough": walkthrough, "planner": plan, "implementer": work})
    above = sadd("report", "--pr").stdout.partition("<details>")[0]
    for text in ("`slugify()` now takes", "- The limit runs last. Re", "- Translate the help.", "no check to run"):
        assert text in above


@pytest.mark.parametrize("workflow", ["do-in-steps", "pir2", "brainstorm"])
def test_an_unfinished_run_says_so_first(repo, workflow):
    play(workflow=workflow, until="plan/" if workflow == "do-in-steps" else "explore/")
    assert sadd("report", "--pr").stdout.startswith("**This work is unfinished.**")


def test_it_mentions_nobody_and_links_no_issue(repo):
    assert len(live_links(LINKS)) > 8
    judge = replies.findings(issues=[("Low", LINKS)])
    work = step("@types/#1.py", "mkdir @types; touch @types/#1.py", changes=LINKS)
    steps(work, typed=f"~~~ {LINKS}\n\n```\n~~~\n@zed", script={"judge": judge})
    described = sadd_json("report", "--pr")
    assert live_links(described["body"]) == [] and "`@types/#1.py`" in described["body"]
    assert MarkdownIt().render(described["body"]).count("</details>") == 1


def test_code_is_left_as_it_is(repo):
    steps(step("a.py", "touch a.py", changes="`main(argv: list[str] | None)` calls `@cache`."))
    assert "- `main(argv: list[str] | None)` calls `@cache`." in sadd("report", "--pr").stdout
    text = "`@cache` and ``a`#1``\n```text\n@ada #1 &amp;\n```\n"
    assert unlinked(text) == text


def test_no_credential_is_quoted(repo, monkeypatch):
    key, token = "q7Lw2_" * 6, "ghp_" + "aB3dE6gH9" * 4
    shop.write(repo, {"local.env": f"API_KEY={key}\n"})
    monkeypatch.setenv("SHOP_PASSWORD", password := "q7Lw2-plain")
    run = steps(step("a.py", "touch a.py"), typed=f"--check 'true {key}' Use {token}, {password} and {'x ' * 170}{key}")
    hook("pre-commit", "cat local.env; false")
    said = [sadd("report", "--pr", "--json"), sadd("commit", "--json"), sadd("commit", "--yes")]
    assert run.status == "passed" and all("[masked]" in it.stdout for it in said)
    assert not any("q7Lw2" in it.stdout or "ghp_" in it.stdout for it in said)


def test_a_very_long_run_fits(repo):
    long = "割引 @ada " * 200
    issues = replies.findings(issues=[("Low", f"{number} {long}") for number in range(12)])
    more = "### Decisions That Affect Later Steps\n"
    acts = [step(f"{n}.py", f"touch {n}.py", changes=long, more=f"{more}- {n} {long}") for n in range(12)]
    steps(*acts, typed=long * 20, script={"judge": issues})
    body = sadd("report", "--pr").stdout
    assert LONGEST - 3000 < len(body.encode()) <= LONGEST and live_links(body) == []
    assert "## 未解決の事項" in body and body.endswith("`sadd report` で出力できます。\n</details>\n")
