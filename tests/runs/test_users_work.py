"""The user works in the same tree as the run, and loses nothing by it."""

import json
import random
import stat

import pytest

from playing import Play, pir2, play, sadd, sadd_json, tree
from sadd.drivers.calls import Calls
from sadd.engine.authorship import Activity
from sadd.engine.records import Reply
from sadd.runs import undo
from sadd.runs.session import Session
from stage import replies, shop
from stage.cast import Act

ONE = {"step-planner": replies.plan(1)}
LINES = "".join(f"line {number}\n" for number in range(40))
KEY = "API_KEY=" + "q7Lw2" * 6


def one_step(paths, script, typed="Add it", **options):
    return play({**ONE, "implementer": Act(replies.handoff(paths), shell=[script])}, typed, **options)


def commit(repo, files):
    shop.write(repo, files)
    shop.shell(repo, "git add -A; git commit -qm files")


def measured():
    return sadd_json("report")["measured"]


def everything_shown(run):
    reports = [sadd("report", *how).stdout for how in ((), ("--html",), ("--json",))]
    written = [path.read_text() for path in run.session.folder.rglob("*") if path.is_file()]
    return "\n".join(
        [*(scene.prompt for scene in run.cast.scenes), *reports, *written, run.session.journal.path.read_text()]
    )


# Authorship.


@pytest.mark.parametrize(("workflow", "until"), [("pir2", "review/"), ("do-in-steps", "step-1/judge")])
def test_a_file_saved_while_roles_read_is_the_user_s_and_voids_nothing(repo, workflow, until):
    run = play(ONE, workflow=workflow, until=until)
    shop.write(repo, {"TODO.txt": "ring the bank"})
    assert run.go().status == "passed" and "stale" not in run.notices and "ring the bank" not in everything_shown(run)
    assert measured()["user_edits"] == ["TODO.txt"] and "TODO" not in run.summary
    sadd("undo", "--yes", "--unclaimed")
    assert (repo / "TODO.txt").exists()


def test_a_voided_verdict_s_findings_reach_the_next_review_and_the_receipt(repo):
    run = pir2({"reviewer:security": [replies.review("[High] `step1.py:1` — it leaks")]}, until="review/")
    shop.shell(repo, "echo '# mine' >> step1.py")
    run.go()
    assert "it leaks" in run.cast.prompts("reviewer", "security")[1] and "it leaks" in run.file("receipt.md")


def test_the_user_s_lines_in_the_step_s_file_are_not_shown_as_the_step_s(repo):
    commit(repo, {"long.py": LINES})
    run = one_step(["long.py"], "sed -i 's/^line 3$/STEP/' long.py", until="step-1/judge")
    shop.shell(repo, "sed -i 's/^line 30$/MINE/' long.py")
    again = run.go().cast.prompts("judge")[1]
    assert "+STEP" in again and "MINE" not in again + sadd_json("report")["diff"] and "since edited `long.py`" in again


def test_implementers_are_told_which_files_are_the_user_s(repo):
    shop.write(repo, {"draft.txt": "before"})
    run = play({"step-planner": replies.plan(2)}, until="step-1/judge")
    shop.write(repo, {"later.txt": "during"})
    assert "work of theirs: `later.txt`, `draft.txt`" in run.go().cast.prompts("implementer", "2")[0]


def test_a_report_claims_files_for_its_own_round_only(repo):
    commit(repo, {"long.py": LINES})
    first = Act(replies.handoff(["a.py"]), {"a.py": ""}, ["sed -i 's/^line 30$/MINE/' long.py"])
    second = Act(replies.handoff(["a.py", "long.py"]), shell=["sed -i 's/^line 3$/STEP/' long.py"])
    play({**ONE, "implementer": [first, second], "judge": [replies.failing()]})
    assert sadd_json("undo", "--yes")["unclaimed"] == ["long.py"]
    assert (repo / "long.py").read_text() == LINES.replace("line 30\n", "MINE\n")


def test_a_pull_while_an_implementer_works_is_the_user_s(repo):
    shop.shell(repo, "git clone -q . ../up; cd ../up; echo new > pulled.py; git add -A; git commit -qm up")
    run = one_step(["a.py"], "echo x > a.py; git pull -q --ff-only ../up")
    assert run.status == "passed" and measured()["user_edits"] == ["pulled.py"] and "pulled" not in run.summary


def test_a_formatter_s_edits_are_the_run_s_and_the_user_s_during_the_same_check_are_not(repo):
    commit(repo, {"ugly.py": "A  =  1\n", "fmt.sh": "sed -i 's/  */ /g' ugly.py a.py; date +%N > coverage.xml"})
    before = tree(repo)
    run = one_step(["a.py"], "echo 'B  =  2' > a.py", "--check 'sh fmt.sh' Add it", until="step-1/check")
    shop.write(repo, {"notes.txt": "mine"})
    assert run.go().status == "passed" and measured()["user_edits"] == ["notes.txt"] and not measured()["uncertain"]
    assert sadd("undo", "--yes").returncode == 0 and tree(repo).keys() - before.keys() == {"notes.txt"}
    assert (repo / "ugly.py").read_text() == "A  =  1\n"


def test_an_edit_during_a_check_that_cannot_run_in_the_copy_stays_uncertain(repo):
    run = one_step(["a.py"], "echo x > a.py", "--check 'git log -1' Add it", until="step-1/check")
    shop.write(repo, {"notes.txt": "mine"})
    assert run.go().status == "passed" and measured()["uncertain"] == ["notes.txt"]
    assert sadd_json("undo", "--yes")["unclaimed"] == ["notes.txt"] and (repo / "notes.txt").exists()


def test_a_parallel_step_that_overwrites_another_s_file_unclaimed_collides(repo):
    steps = replies.plan([replies.step(number, depends_on=[]) for number in (1, 2)])
    sly = Act(replies.handoff(["step2.py"]), {"step2.py": "", "step1.py": "LOST"})
    run = play({"step-planner": steps, "implementer:2": [sly]}, "--parallel Add it")
    assert "collided" in run.cast.prompts("implementer", "1")[1] and "LOST" not in (repo / "step1.py").read_text()


# Undo.


def test_undo_and_redo_keep_the_user_s_lines_from_before_during_and_after(repo):
    commit(repo, {"long.py": LINES})
    shop.shell(repo, "sed -i 's/^line 10$/BEFORE/' long.py")
    run = one_step(["long.py"], "sed -i 's/^line 3$/STEP/' long.py", until="step-1/judge")
    shop.shell(repo, "sed -i 's/^line 20$/DURING/' long.py")
    run.go()
    shop.shell(repo, "sed -i 's/^line 30$/AFTER/' long.py")
    both = (repo / "long.py").read_text()
    assert sadd("undo", "--yes").returncode == 0 and (repo / "long.py").read_text() == both.replace("STEP", "line 3")
    shop.shell(repo, "echo LAST >> long.py")
    assert sadd("undo", "--redo", "--yes").returncode == 0 and (repo / "long.py").read_text() == both + "LAST\n"


def test_a_half_done_undo_is_not_marked_done_and_can_be_finished(repo):
    one_step(["a.py", "b.py"], "echo x > a.py; echo x > b.py")
    (repo / "a.py").write_text("mine")
    assert sadd("undo", "--yes").returncode == 1 and not sadd_json("report")["undone"]
    assert "partly undone" in sadd("report").stdout
    (repo / "a.py").write_text("x\n")
    assert sadd_json("undo", "--yes")["restored"] == ["a.py"] and sadd_json("report")["undone"]


def test_a_redo_that_conflicts_can_be_tried_again(repo):
    one_step(["a.py", "b.py"], "echo x > a.py; echo x > b.py")
    sadd("undo", "--yes")
    (repo / "a.py").write_text("mine")
    assert list(sadd_json("undo", "--redo", "--yes")["refused"]) == ["a.py"] and (repo / "b.py").exists()
    (repo / "a.py").unlink()
    assert sadd_json("undo", "--redo", "--yes")["restored"] == ["a.py"]


def test_undo_never_widens_permissions(repo):
    one_step(["cart.py"], "echo x >> cart.py")
    (repo / "cart.py").chmod(0o600)
    assert sadd("undo", "--yes").returncode == 0 and stat.S_IMODE((repo / "cart.py").stat().st_mode) == 0o600


def test_what_a_role_overwrote_is_one_command_away(repo):
    (repo / "cart.py").write_text("MINE\n")
    one_step(["cart.py"], "echo theirs > cart.py")
    assert "before the run" in sadd("versions", "cart.py").stdout and sadd("versions", "cart.py", 1).stdout == "MINE\n"
    assert "has 2 versions" in sadd("versions", "cart.py", 3).stderr


def test_the_restore_at_the_git_gate_keeps_new_files_and_can_be_taken_back(repo):
    run = play(ONE, until="step-1/implementer")
    shop.shell(repo, "echo notes > notes.md; echo MINE >> cart.py; git add cart.py")
    run.go().answer("Restore those files and go on")
    assert (repo / "notes.md").exists() and "MINE" not in (repo / "cart.py").read_text()
    sadd("undo", "--redo", "--yes")
    assert "MINE" in (repo / "cart.py").read_text()


def test_a_name_that_is_not_utf_8_and_a_folder_that_became_a_link_come_back(repo):
    shop.shell(repo, r"echo 1 > $(printf 'caf\351'); mkdir d o; echo 1 > d/f; echo 2 > o/f")
    before = tree(repo)
    one_step(["d"], "echo 2 > $(ls -d caf*); rm -r d; ln -s o d")
    assert sadd("undo", "--yes", "--unclaimed").returncode == 0 and tree(repo) == before


# Ignored files.


@pytest.fixture
def app(repo):
    commit(
        repo, {"app/main.py": "x", ".gitignore": "/app/.env\n/app/data/\n*.db\nnode_modules/\nrepos/\n__pycache__/\n"}
    )
    shop.write(repo, {"app/.env": KEY + "\nMODE=internal\n"})
    (repo / "app/.env").chmod(0o600)
    return repo


@pytest.mark.parametrize(
    ("script", "claims"),
    [("echo x > app/.env", ["app/.env"]), ("rm app/.env", ["app/.env"]), ("mv app svc", ["svc/"])],
    ids=["overwritten", "deleted", "moved"],
)
def test_an_ignored_file_is_named_and_undone_but_never_quoted(app, script, claims):
    before = tree(app)
    run = one_step(claims, script)
    assert "app/.env" in run.summary and "app/.env" in run.file("receipt.md")
    assert "internal" not in everything_shown(run)
    assert sadd("undo", "--yes").returncode == 0 and tree(app) == before


def test_a_planned_file_in_a_dependency_folder_is_copied_first(app):
    shop.write(app, {"node_modules/a/index.js": "old", "node_modules/b/index.js": "other"})
    steps = replies.plan([replies.step(1, files=["node_modules/a/index.js"])])
    patch = Act(replies.handoff(["node_modules/a/index.js"]), {"node_modules/a/index.js": "new"})
    run = play({"step-planner": steps, "implementer": patch}).state.run
    assert list(run.tree.store.objects.entries(run.tree.moments[-1].tree, ["node_modules"])) == [
        "node_modules/a/index.js"
    ]
    sadd("undo", "--yes")
    assert (app / "node_modules/a/index.js").read_text() == "old"


def test_ignored_data_that_is_too_large_to_copy_is_named_and_its_last_copy_stays(app):
    shop.write(app, {f"app/data/{number}.csv": f"private row {number}" for number in range(400)})
    (app / "app.db").write_bytes(bytes(2_000_000))
    run = one_step(["svc/"], "mv app svc; rm app.db")
    assert "no copy kept: `app.db`, `app/data`" in run.summary and "private row" not in everything_shown(run)
    assert sadd("undo", "--yes", "--unclaimed").returncode == 1 and len(list(app.glob("svc/data/*"))) == 400


def test_a_moved_file_stays_if_it_cannot_go_back(app):
    one_step(["svc/"], "mv app svc")
    (app / "app").write_text("in the way")
    assert "svc/.env" in sadd_json("undo", "--yes")["refused"] and KEY in (app / "svc/.env").read_text()


def test_a_child_repository_that_the_parent_ignores_is_like_any_other(app):
    shop.create(app / "repos/api", {"rate.py": "RATE = 1\n"})
    run = one_step(["repos/api/"], "echo 'RATE = 99' > repos/api/rate.py; echo NEW > repos/api/new.py")
    assert all(text in run.cast.prompts("judge")[0] for text in ("+RATE = 99", "+NEW"))
    sadd("undo", "--yes")
    assert shop.shell(app / "repos/api", "git status --short") == ""


def test_a_project_inside_an_ignored_folder_is_its_own(app, monkeypatch):
    shop.write(app, {"repos/scratch/x.py": "MINE"})
    monkeypatch.chdir(app / "repos/scratch")
    assert "-MINE" in one_step(["x.py"], "echo new > x.py").cast.prompts("judge")[0]
    sadd("undo", "--yes")
    assert (app / "repos/scratch/x.py").read_text() == "MINE"


# Secrets.


@pytest.mark.parametrize("work", ["echo more >> plans.txt", "mv plans.txt b.txt", "cp plans.txt b.txt"])
@pytest.mark.parametrize("kind", ["private", "denied", "ignored"])
def test_a_secret_is_quoted_nowhere_wherever_it_goes(repo, kind, work):
    shop.write(repo, {"plans.txt": "We buy the rival on Friday.\n" * 3})
    if kind == "private":
        (repo / "plans.txt").chmod(0o600)
    elif kind == "denied":
        shop.write(repo, {".claude/settings.json": json.dumps({"permissions": {"deny": ["Read(./plans.txt)"]}})})
    else:
        commit(repo, {".gitignore": "plans.txt\n"})
    steps = replies.plan([replies.step(1, files=["plans.txt"])])
    run = play({"step-planner": steps, "implementer": Act(replies.handoff([work.split()[-1]]), shell=[work])})
    assert run.status == "passed" and "rival" not in everything_shown(run)


def test_credentials_are_masked_in_check_output_diffs_and_replies(app):
    token = "ghp_" + "aB3dE6gH9" * 4
    shop.write(app, {"leak.sh": f"cut -d= -f2 app/.env; echo {token[:9]}''{token[9:]}"})
    leaky = Act(replies.handoff(["cart.py"], more=f"I used {KEY}."), shell=["head -1 app/.env >> cart.py"])
    run = play({**ONE, "implementer": leaky}, "--check 'sh leak.sh' Add it")
    shown = everything_shown(run)
    assert run.status == "passed" and "[masked]" in shown and KEY[8:] not in shown and token not in shown


def test_a_receipt_has_no_escape_bytes(repo):
    run = one_step(["a.txt"], r"printf '\033]0;title\007\033[31mred\n' > a.txt", "Add \x1b[2J it")
    pages = [run.file("receipt.md"), run.file("receipt.html"), sadd_json("report")["diff"]]
    assert not any("\x1b" in page or "\x07" in page for page in pages) and r"\x1b[31mred" in pages[1]


# Any order of all these.

FILES = ["a.txt", "b.txt", "local.env", "new.txt"]


class Writer:
    """Puts lines that can be told apart at random places in the files."""

    def __init__(self, repo, chance):
        self.repo, self.chance, self.lines = repo, chance, []

    def write(self, who, name):
        path = self.repo / name
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        self.lines.append((who, name, f"{who} {len(self.lines)}\n"))
        lines.insert(self.chance.randint(0, len(lines)), self.lines[-1][2])
        path.write_text("".join(lines))

    def missing(self, who):
        found = tree(self.repo)
        return [it for it in self.lines if it[0] == who and it[2].encode() not in found.get(it[1], (b"",))[0]]


@pytest.mark.parametrize("seed", range(30))
def test_every_byte_of_the_user_s_is_in_the_tree_or_one_command_away(repo, seed):
    """With the mod, and a role that overwrites nothing, a plain undo leaves them all in the tree."""
    chance, has_mod, is_careless = random.Random(seed), seed % 2 == 0, seed % 3 == 0
    commit(repo, {"a.txt": LINES, "b.txt": LINES})
    shop.write(repo, {"local.env": LINES})
    writer = Writer(repo, chance)
    steps = replies.plan([replies.step(number, depends_on=[]) for number in (1, 2)])
    run = play({"step-planner": steps}, "--check true Add it" + " --parallel" * (seed % 5 == 0), until="plan")
    calls = Calls(run.session)

    def connect():
        if has_mod:
            run.session.driver.acquire()
            calls.take_over()

    def user():
        if chance.random() < 0.5:
            writer.write("user", chance.choice(FILES))
        if chance.random() < 0.15:
            git = chance.choice(["commit -qam mine", "add -u", "stash -q && git stash pop -q", "checkout -qB other"])
            shop.shell(repo, f"(git {git}) > /dev/null 2>&1 || true")

    def edit(ticket, name):
        if has_mod:
            calls.begin("call", Activity(ticket, "edit", (name,)))
        if is_careless and chance.random() < 0.3 and (has_mod or not unseen()):
            (repo / name).write_text("")
        writer.write("role", name)
        calls.end("call")

    def unseen():
        """Without the mod, what is written and overwritten between two snapshots is in neither."""
        with run.session.journal.transaction():
            live = run.state.run.tree
            return live.snapshot().tree != live.moments[-1].tree

    connect()
    for _ in range(chance.randint(5, 40)):
        user()
        action = next((it for it in run.actions if it["kind"] in ("agent", "check")), None)
        if not run.state.active:
            break
        if action is None:
            run.submit(run.question["ticket"], {"git-moved": "accept", "stale": "again"}.get(run.gate, "abort"))
        elif chance.random() < 0.12:
            run.session.driver.release()
            user()
            run = Play(Session.open(), run.cast).resume()
            calls = Calls(run.session)
            connect()
        elif action.get("role") == "implementer":
            names = chance.sample(FILES, 2)
            for name in names:
                edit(action["ticket"], name)
                user()
            run.submit(action["ticket"], Reply(replies.handoff(names[: chance.randint(1, 2)])))
        else:
            run.submit(action["ticket"], run.perform(action))
    run.session.stop()
    run.session.driver.release()
    overwritten = writer.missing("user")
    user()

    unclaimed, before = chance.random() < 0.3, tree(repo)
    plan = undo.prepare(run.session)
    changed = undo.carry_out(run.session, plan, unclaimed=unclaimed)
    if has_mod and not unclaimed:
        assert set(writer.missing("user")) <= set(overwritten)
        left = {name for who, name, _ in set(writer.lines) - set(writer.missing("role")) if who == "role"}
        assert left <= {*plan.refused, *(change.path for change in plan.unclaimed)}
    for _, name, line in writer.missing("user"):
        count = len(sadd_json("versions", name)["versions"])
        assert any(line in sadd("versions", name, number).stdout for number in range(count, 0, -1))
    if changed:
        undo.carry_out(run.session, undo.prepare(run.session, redo=True), unclaimed=False)
    assert tree(repo) == before


# With the mod, which sees each call.


@pytest.fixture
def building(repo):
    """A run whose implementer has edited `long.py`, and a way to play its shell commands."""
    commit(repo, {"long.py": LINES})
    shop.shell(repo, "git clone -q . ../up; cd ../up; sed -i 's/^line 20$/PULLED/' long.py; git commit -qam up")
    run = play(ONE, until="step-1/implementer")
    calls, launch = Calls(run.session), run.state.actions[-1]

    def call(meanwhile, **tool):
        calls.hear({"phase": "start", "call": "c", **tool}, launch)
        shop.shell(repo, meanwhile)
        calls.hear({"phase": "end", "call": "c"}, launch)

    def finish():
        run.submit(launch.ticket, Reply(replies.handoff(["long.py"]))).go()
        run.session.driver.release()
        return run

    run.session.driver.acquire()
    calls.take_over()
    call("sed -i 's/^line 3$/STEP/' long.py", path=str(repo / "long.py"))
    return call, finish


@pytest.mark.parametrize(
    ("command", "meanwhile", "stays", "uncertain"),
    [
        ("pytest -q 2>&1", "sed -i 's/^line 30$/MINE/' long.py", "MINE", ["long.py"]),
        ("sleep 5; git status", "sed -i 's/^line 30$/MINE/' long.py", "MINE", []),
        ("pytest -q", "git pull -q --rebase --autostash ../up > /dev/null 2>&1", "PULLED", []),
        ("ruff format .", "sed -i 's/^line 30$/TIDY/' long.py", "line 30", []),
    ],
)
def test_a_change_to_the_role_s_file_during_its_command(repo, building, command, meanwhile, stays, uncertain):
    call, finish = building
    call(meanwhile, command=command)
    assert finish().status == "passed" and measured()["uncertain"] == uncertain
    sadd("undo", "--yes")
    assert stays in (repo / "long.py").read_text() and "STEP" not in (repo / "long.py").read_text()


def test_what_a_role_overwrites_from_a_stale_read_is_merged_in_again(repo, building):
    call, finish = building
    shop.shell(repo, "cp long.py ../stale; sed -i 's/^line 30$/MINE/' long.py; echo mine > scratch.py")
    call("sed 's/^line 5$/MORE/' ../stale > long.py; rm scratch.py", command="cat > long.py")
    run = finish()
    assert (
        all(it in (repo / "long.py").read_text() for it in ("STEP", "MORE", "MINE")) and (repo / "scratch.py").exists()
    )
    assert "merged in again" in run.notices and sadd("undo", "--yes", "--unclaimed").returncode == 0
    assert (repo / "long.py").read_text() == LINES.replace("line 30", "MINE") and (repo / "scratch.py").exists()


def test_a_line_of_the_user_s_that_a_role_then_rewrites_is_named(repo, building):
    call, finish = building
    shop.shell(repo, "sed -i 's/^line 30$/MINE/' long.py")
    call("sed -i 's/MINE/THEIRS/' long.py", path=str(repo / "long.py"))
    assert "lines that you had just saved** in `long.py`" in finish().summary


def test_a_check_that_prints_a_secret_file_shows_none_of_its_settings(app):
    shop.write(app, {"app/.env": "ADMIN_PIN=48291734\n"})
    assert "48291734" not in everything_shown(play(ONE, "--check 'cat app/.env' Add it"))


def test_a_deletion_in_a_large_ignored_folder_is_named(app):
    shop.write(app, {f"app/data/{number}.csv": "" for number in range(400)})
    assert "no copy kept: `app/data`" in one_step(["a.py"], "touch a.py; rm app/data/1*").summary


def test_a_retry_that_drops_lines_saved_earlier_in_the_run_names_the_file(repo):
    takes = [Act(replies.handoff(["a.py"]), {"a.py": f"A = {take}\n"}) for take in (1, 2)]
    run = play({**ONE, "implementer": takes, "judge": [replies.failing()] * 2}, until="step-1/judge")
    shop.shell(repo, "echo 'MINE = 42' >> a.py")
    assert "changed lines that you had just saved** in `a.py`" in run.go().summary
