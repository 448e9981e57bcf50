import pytest

from playing import pir2, play
from sadd import host
from sadd.notes import registry
from stage import replies, shop

FAILS = replies.review("[High] `step1.py:1` — wrong → fix")
SEEN = "### Patterns\n- pattern: Missed boundary\n  symptom: Off by one\n  agent: implementer\n"


def proposing(**proposal):
    fields = {
        "kind": "rule",
        "target": "implementer",
        "pattern": "Missed boundary",
        "why": "Twice.",
        "text": "- Test both ends.",
    }
    return "### Proposals\n" + replies.block([fields | proposal])


def known(projects="/elsewhere", count=1, status="観察中", more=""):
    entry = f"## Missed boundary\n- 出現プロジェクト: {projects}\n- 出現回数: {count}\n"
    entry += f"- ステータス: {status}\nMy own note.\n"
    shop.write(registry.path().parent, {registry.path().name: f"# Registry\n\n{entry}{more}"})


def failing_once(repo, reply):
    (repo / "step1.py").unlink(missing_ok=True)
    return pir2({"reviewer:quality": [FAILS], "retrospector": reply})


def test_the_memory_log_has_its_fixed_line(repo):
    pir2()
    assert (
        (host.memory_folder(repo, repo) / "pir_skill_log.md")
        .read_text()
        .startswith(
            "## Add a discount code — Amounts are cents.\n"
            "- 使用モデル: explorer=haiku×1, planner=opus, implementer=sonnet, "
            "reviewer=sonnet×5, tester=sonnet, retrospector=sonnet / REPLAN=0 / INNER_LOOP=0 / OUTER_LOOP=0\n"
        )
    )


def test_one_project_s_repeats_make_no_rule(repo):
    for _ in range(2):
        run = failing_once(repo, SEEN + proposing())
    assert registry.read().counts() == {"Missed boundary": 2}
    assert run.actions == [] and "not yet evidence enough" in run.summary


def test_an_approved_lesson_reaches_the_next_run_and_never_holds_up_this_one(repo):
    known()
    run = failing_once(repo, SEEN + proposing())
    assert run.status == "passed" and "+- Test both ends." in run.question["question"]
    run.answer("yes")
    assert (
        registry.read().find("Missed boundary").status == "汎化済み" and "My own note." in registry.path().read_text()
    )
    (repo / "step1.py").unlink()
    assert "- Test both ends." in pir2().cast.prompts("implementer")[0]


def test_an_unanswered_proposal_waits_for_retro(repo):
    pir2({"retrospector": proposing(kind="fact", text="Amounts are cents.")})
    run = play(typed="", workflow="retro")
    assert "VERDICT=MANUAL" in run.cast.prompts("retrospector")[0] and not (repo / "CLAUDE.md").exists()
    assert run.answer("Leave them for /retro").status == "passed"
    play(typed=".", workflow="retro").answer("9", "1")
    assert (repo / "CLAUDE.md").read_text() == "Amounts are cents.\n"
    assert play(typed="", workflow="retro").status == "passed"


def test_a_declined_skill_waits_for_three_more_occurrences(repo):
    known()
    failing_once(repo, SEEN + proposing(kind="skill")).answer("no")
    assert [bool(failing_once(repo, SEEN + proposing(kind="skill")).actions) for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        ({"target": "../../settings"}, "is not a role"),
        ({"text": "x" * 5000}, "over 4 KB"),
        ({"replaces": "absent"}, "exactly once"),
        ({"kind": "hook"}, "not yet evidence"),
    ],
)
def test_a_proposal_outside_the_limits_is_dropped(repo, proposal, reason):
    known()
    run = failing_once(repo, SEEN + proposing(**proposal))
    assert run.actions == [] and reason in run.summary


@pytest.mark.parametrize("entry", [{"status": "汎化済み", "count": 2}, {"projects": "{repo} ×4", "count": 4}])
def test_a_stubborn_pattern_raises_a_meta_flag(repo, entry):
    known(**{key: str(value).format(repo=repo) for key, value in entry.items()})
    assert "/retro --meta" in failing_once(repo, SEEN).summary and "状態: 未処理" in registry.path().read_text()


def test_two_rough_runs_in_a_row_raise_a_meta_flag(repo):
    summaries = []
    for _ in range(2):
        (repo / "step1.py").unlink(missing_ok=True)
        summaries.append(pir2({"reviewer:quality": [FAILS] * 2, "tester": [replies.tested("FAIL")] * 2}).summary)
    assert ["/retro --meta" in summary for summary in summaries] == [False, True]


def test_five_clean_runs_resolve_a_pattern(repo):
    known(projects=repo, more="- 連続クリーン: 4\n")
    pir2()
    assert registry.read().find("Missed boundary").status == "解決済み"


def test_meta_backs_up_applies_and_can_roll_back(repo, scratch_home):
    known(more="\n## [メタ改善推奨]\n- 状態: 未処理\n")
    config = scratch_home / ".claude/sadd/config.yaml"
    shop.write(config.parent, {config.name: "max_retries: 2\r\n"})
    play({"meta-retrospector": proposing(kind="config", text="language: ja")}, "--meta", "retro").answer("yes")
    assert (
        config.read_bytes() == b"max_retries: 2\r\nlanguage: ja\r\n" and "状態: 処理済み" in registry.path().read_text()
    )
    run = play({"meta-retrospector": "LAST_CHANGE_HELPED: no — the counts rose"}, "--meta", "retro")
    assert "baseline_counts" in run.cast.prompts("meta-retrospector")[0]
    run.answer("rollback")
    assert config.read_bytes() == b"max_retries: 2\r\n"


def test_meta_declined_changes_nothing(repo, scratch_home):
    known(more="\n## [メタ改善推奨]\n- 状態: 未処理\n")
    play({"meta-retrospector": proposing()}, "--meta", "retro").answer("no")
    assert not (scratch_home / ".claude/sadd").exists() and "状態: 却下" in registry.path().read_text()


@pytest.mark.parametrize(
    ("answer", "counts"), [("yes", {"Missed boundary": 4}), ("no", {"Missed boundary": 1, "Edge": 3, "Old": 0})]
)
def test_dream_merges_and_archives_and_leaves_flags(repo, answer, counts):
    known(more="\n## Edge\n- count: 3\n- projects: /b\n\n## Old\n\n## [メタ改善推奨]\n- 状態: 未処理\n")
    reply = "### Merges\n- keep: Missed boundary\n  absorb: [Edge]\n### Archive\n- Old"
    play({"meta-retrospector": reply}, "--meta --dream", "retro").answer(answer)
    assert registry.read().counts() == counts and registry.read().has_open_flags
    assert registry.path().with_name("pir_pattern_archive.md").exists() == (answer == "yes")


@pytest.mark.parametrize("status", ["解決済み", "Resolved"])
def test_a_resolved_pattern_that_recurs_is_observed_again(status):
    known = registry.Registry(f"## Slips\n- count: 1\n- status: {status}\n")
    known.observe("Slips", "It slips.", "planner", "shop", "run-2", recount=True)
    assert known.find("Slips").status == registry.OBSERVING
