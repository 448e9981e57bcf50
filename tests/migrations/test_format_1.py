"""Runs that commit b01064c wrote open whole, and go on from wherever they were cut short."""

import json
import re
import shutil
import tarfile
from collections import Counter
from functools import cache

import pytest
from filelock import FileLock

from playing import FIXTURES, Play, sadd, sadd_json
from sadd.runs import lifecycle, receipt, undo
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act, Cast, usual

ARCHIVES = {path.name.removesuffix(".tar.xz"): path for path in sorted(FIXTURES.glob("format-1/cuts/*.tar.xz"))}
ANSWERS = {"brainstorm": "Go on without a design", "main": "done", "question": "Per cent.", "refactor": "None"}
ANSWERS |= {"escalation": "Round half up.", "risk": "yes", "feedback": "yes", "proposals": "no"}


@cache
def cuts(name):
    with tarfile.open(ARCHIVES[name]) as archive:
        return json.load(archive.extractfile(f"{name}/cuts.json"))


def every_cut(*, finished):
    found = [(name, cut) for name in ARCHIVES for cut in cuts(name) if (cut["status"] == "passed") == finished]
    # The later rounds of checks in these two steps are like their first.
    found = [it for it in found if not re.match(r"step-[34]/check-(?!1$)", "".join(it[1]["open"]))]
    return [pytest.param(name, cut, id=f"{name}-{cut['folder']}-{'+'.join(cut['open'][:1])}") for name, cut in found]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    top = tmp_path_factory.mktemp("format-1")

    @cache
    def unpack(name):
        shutil.unpack_archive(ARCHIVES[name], top)
        return top / name

    return unpack


@pytest.fixture
def old_project(unpacked, tmp_path, monkeypatch):
    def copy(name, cut):
        """`cut` is one from `cuts`, the start of a ticket that is open at it, or "" for the finished run."""
        if isinstance(cut, str):
            opened = (it for it in cuts(name) if cut and any(ticket.startswith(cut) for ticket in it["open"]))
            cut = next(opened, None) or next(it for it in cuts(name) if it["note"] == "finished")
        root = shutil.copytree(unpacked(name) / cut["folder"], tmp_path / "a:shop", symlinks=True)
        monkeypatch.chdir(root)
        return root

    return copy


def honest(scene):
    """Each launch changes something, whatever the old run's implementers left."""
    path = f"{scene.subject}/again.py" if scene.subject in ("api", "ui") else f"step{scene.subject or 1}.py"
    if scene.subject == "2" and "newly fails" in scene.prompt:
        return Act(replies.handoff(["cart.py"]), {"cart.py": shop.FILES["cart.py"] + "# mended\n"})
    report = replies.implementation if "PROJECT_MEMORY_DIR" in scene.prompt else replies.handoff
    return Act(report([path]), {path: f"AGAIN = {scene.take}\n"})


def planner(scene):
    remedy = {"diagnosis": "A missed dependency.", "remedy": "merge", "steps": [replies.step(2)]}
    return replies.block(remedy) if "The conflict that halted" in scene.prompt else usual(scene)


def finish(script=()):
    session = Session.open()
    lifecycle.resume(session)
    run = Play(session, Cast({"implementer": honest, "step-planner": planner, **dict(script)})).go()
    while run.status == "waiting" and len(run.asked) < 10:
        run.answer(ANSWERS.get(run.gate) or run.question["options"][0])
    return run


@pytest.mark.parametrize(("name", "cut"), every_cut(finished=False))
def test_an_unfinished_run_goes_on_and_repeats_only_what_was_in_flight(old_project, name, cut):
    root = old_project(name, cut)
    before = Session.open().read().ledger
    passed = {it.subject for it in before.judgements if it.passed and it.role == "judge"}
    baselines, calls = [it for it in before.checks if it.subject == "Before the run"], len(before.calls)
    run = finish()
    # At that one, the last review had failed, and no failing test leads to another.
    is_capped = (name, cut["open"]) == ("pir2-setbacks", ["test/tester-1"])
    assert run.status == ("stopped" if name == "brainstorm" else "failed" if is_capped else "passed")

    ledger, tickets = run.state.run.ledger, [action["ticket"] for action in run.launched]
    assert len(ledger.calls) == calls + len(tickets)
    assert not [ticket for ticket in tickets if ticket.partition("/")[0].replace("step-", "Step ") in passed]
    now = [it for it in ledger.checks if it.subject == "Before the run"]
    assert now[: len(baselines)] == baselines and len({it.command for it in now}) == len(now)
    if any(re.match(r"step-|implement/", ticket) for ticket in cut["done"] + cut["open"]):
        assert now == baselines
        assert not [it for it in tickets if it.startswith("explore/")]
        assert not [it for it in tickets if it.startswith("plan/")] or cut["open"][0].startswith("plan/")
    if cut["open"][0].startswith(("test/", "close/", "retro/")) and name == "pir2-main":
        assert "reviewer" not in run.roles
    assert max(Counter(tickets).values(), default=1) == 1
    assert (root / "notes.txt").read_text() == "My notes.\n" and not list(root.glob(".ai-pir-runs/*/journal.jsonl"))


@pytest.mark.parametrize(("name", "cut"), every_cut(finished=True))
def test_a_finished_run_keeps_its_receipt_and_its_undo(old_project, name, cut):
    root = old_project(name, cut)
    (summary,) = (path.read_text() for path in root.glob(".ai-pir-runs/2*/summary.md"))
    (page,) = (path.read_text() for path in root.glob(".ai-pir-runs/2*/receipt.md"))
    session = Session.open()
    state = session.peek()
    assert (state.status, state.summary) == ("passed", summary)
    assert {row.state for row in state.job.progress([])} <= {"done", "skipped"}
    rows = [line for line in page.splitlines() if line.startswith(("| Step", "| Review", "| Test", "- `"))]
    assert set(rows) <= set(receipt.as_markdown(receipt.build(state.run)).splitlines())

    if cut["note"] == "undone":
        assert undo.carry_out(session, undo.prepare(session, redo=True), unclaimed=False)
        assert (root / "step1.py").exists()
    plan = undo.prepare(session)
    undo.carry_out(session, plan, unclaimed=True)
    assert not plan.refused and (root / "README.md").read_text().endswith("My uncommitted line.\n")
    if name != "no-git":
        assert shop.shell(root, "git status --short -uall") == " M README.md\n?? notes.txt\n"


@pytest.mark.parametrize(("name", "ticket"), [("steps", "step-2/check-1"), ("steps", "step-2/check-2")])
def test_the_old_baseline_still_blames_the_step_that_broke_a_check(old_project, name, ticket):
    old_project(name, ticket)
    session = Session.open()
    run = Play(session, Cast()).go(until="step-2/implementer")
    assert run.roles == [] and "newly red" in run.actions[0]["prompt"]


@pytest.mark.parametrize(
    ("name", "ticket", "roles"),
    [
        ("steps", "step-3/judge-2", ["judge", "meta-judge"]),
        ("steps", "step-3/implementer-5", ["implementer", "judge"]),
        ("pir2", "test/tester-3", ["tester", "walkthrough", "retrospector"]),
        ("pir2", "review/refactor-advisor", ["refactor-advisor", "tester"]),
        ("pir2", "plan/choice", ["implementer"]),
    ],
)
def test_it_goes_on_at_the_very_place(old_project, name, ticket, roles):
    old_project(name, ticket)
    assert finish().roles[: len(roles)] == roles


def test_what_the_user_decided_still_reaches_the_roles(old_project):
    old_project("pir2", "review/security-2")
    prompt = finish().cast.prompts("reviewer")[0]
    for ruling in ("Approved this departure", "strategy to: A service", "feedback aside", "No expiry dates."):
        assert ruling in prompt.partition("## The plan")[0]


def test_the_history_that_a_borrowed_store_linked_to_is_not_kept(old_project):
    root = old_project("borrowed", "")
    key = shop.shell(root, "git rev-parse HEAD~:key.pem").strip()
    shutil.rmtree(root / ".ai-pir-runs/store/refs")  # As `git stash -a` and `git stash pop` leave it.
    assert sadd_json("status")["status"] == "passed" and not (root / ".ai-pir-runs/store").exists()
    assert "missing" in Session.open().read().tree.store.objects.git.line(
        "cat-file", "--batch-check", stdin=key.encode()
    )
    shop.shell(root, "git clean -fdxq -e notes.txt; rm -rf .git/objects/pack")
    assert "-7\n+seven" in sadd_json("report")["diff"]


def test_a_run_that_an_older_sadd_is_driving_is_left_where_it_is(old_project):
    (journal,) = old_project("steps", "step-2/judge").glob(".ai-pir-runs/*/journal.jsonl")
    with FileLock(journal.with_name("driver.lock")):
        assert "under way with an older sadd" in sadd("status").stderr and journal.exists()
    assert sadd_json("status")["status"] == "running"


def test_a_run_that_came_with_a_clone_is_never_opened(old_project):
    root = old_project("steps", "step-2/judge")
    shop.shell(root, "git add -f .ai-pir-runs; git commit -qm x")
    assert sadd_json("status")["run"] is None and sadd("resume").returncode == 2
    assert sadd_json("start", "pir2", typed="go")["status"] == "running"
    assert ".ai-pir-runs" not in shop.shell(root, "git status --short")


@pytest.mark.parametrize(("name", "first"), [("do-in-steps", "judge"), ("pir2", "reviewer")])
def test_two_runs_in_one_project(tmp_path, monkeypatch, name, first):
    shutil.unpack_archive(FIXTURES / f"format-1/{name}.tar.gz", tmp_path)
    monkeypatch.chdir(tmp_path / "shop")
    finished = min(path.parent.name for path in tmp_path.glob("shop/.ai-pir-runs/*/journal.jsonl"))
    assert sadd_json("status", "--run", finished)["status"] == "passed"
    assert "+VERSION = 1" in sadd_json("report", "--run", finished)["diff"]
    run = finish()
    assert (run.status, run.roles[0]) == ("passed", first) and sadd("undo", "--yes").returncode == 0
