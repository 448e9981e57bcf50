import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from playing import sadd, sadd_json
from sadd import plugin
from sadd.errors import SaddError
from sadd.notes import handoff, next_steps
from stage.shop import shell

BY_HAND = """\
# PIR² Handoff
> 最終更新: 2026-01-01 09:00 (run: old) 自分のメモ
> タスク: 割引

## 残 TODO
* [X] 表を追加
    + [ ] Apply the `rate`
1. [ ] Apply the rate at checkout
```
- [ ] only an example
## 既知の問題 / 要確認
```
<!--
- [ ] commented out
-->
### あとで
- [ ] 最後
See [x](link).

## My own section
- [ ] not a TODO"""


@pytest.fixture
def path(repo):
    (repo / ".ai-pir-runs").mkdir()
    (repo / ".ai-pir-runs/handoff.md").write_bytes(b"\xef\xbb\xbf" + BY_HAND.replace("\n", "\r\n").encode())
    return repo / ".ai-pir-runs/handoff.md"


def test_boxes_are_read_as_people_write_them(path):
    assert [(it["text"], it["done"]) for it in sadd_json("handoff", "show")["items"]] == [
        ("表を追加", True),
        ("Apply the `rate`", False),
        ("Apply the rate at checkout", False),
        ("最後", False),
    ]


def test_an_edit_keeps_everything_else_with_its_line_ends(path):
    before = path.read_bytes().split(b"\r\n")
    sadd("handoff", "tick", "apply the rate")
    sadd("handoff", "add", "新しい\n項目")
    sadd("handoff", "add", "--section", "issues", "遅い")
    after = path.read_bytes()
    assert after.startswith(b"\xef\xbb\xbf") and b"\n" not in after.replace(b"\r\n", b"")
    assert [line.decode() for line in before if line not in after.split(b"\r\n")] == [
        "> 最終更新: 2026-01-01 09:00 (run: old) 自分のメモ",
        "    + [ ] Apply the `rate`",
    ]
    text = after.decode()
    assert "(run: old) 自分のメモ" in text and "    + [x] Apply the `rate` <!-- done: " in text
    assert "- [ ] 新しい 項目\r\n\r\n## My own" in text and text.endswith("## 既知の問題 / 要確認\r\n- 遅い\r\n")


@pytest.mark.parametrize(
    ("item", "problem"), [("Apply", "matches 2 boxes"), ("example", "matches no box"), ("", "no box")]
)
def test_an_unclear_item_lists_the_candidates_and_changes_nothing(path, item, problem):
    before, done = path.read_bytes(), sadd("handoff", "tick", "最後", item)
    assert (done.returncode, path.read_bytes()) == (2, before)
    assert problem in done.stderr and "line 8: Apply the rate at checkout" in done.stderr


def test_a_file_is_never_replaced_or_misread(path):
    assert "already exists" in sadd("handoff", "create", "--task", "x").stderr
    path.write_bytes(BY_HAND.encode("shift_jis", errors="replace"))
    assert "not UTF-8" in sadd("handoff", "add", "x").stderr
    path.write_text("# Notes\n- [ ] mine\n")
    assert "no '## Remaining TODO' heading" in sadd("handoff", "finish").stderr
    assert path.read_text() == "# Notes\n- [ ] mine\n"


def test_twenty_writers_at_once_lose_nothing(repo):
    sadd("handoff", "create", "--task", "t", *(f"--step=old {number}." for number in range(10)))
    jobs = [("tick", f"old {number}.") for number in range(10)] + [("add", f"new {number}") for number in range(10)]
    with ThreadPoolExecutor(20) as pool:
        assert {done.returncode for done in pool.map(lambda job: sadd("handoff", *job), jobs)} == {0}
    shown = sadd_json("handoff", "show")
    assert (shown["done"], shown["open"]) == (10, 10)


def test_finish_moves_the_file_only_when_nothing_is_left(repo):
    folder = Path(sadd_json("paths", "--task", "t")["RUN_DIR"])
    sadd("handoff", "create", "--task", "割引する", "--step", "one", "--run-dir", folder)
    assert sadd_json("handoff", "finish")["open"] == 1
    sadd("handoff", "tick", "one")
    assert sadd_json("handoff", "finish", "--failure", "tests fail")["open"] == 1
    sadd("handoff", "tick", "tests")
    assert sadd_json("handoff", "finish")["path"] == str(folder / "handoff.md")
    assert "## 残 TODO" in (folder / "handoff.md").read_text()


@pytest.mark.parametrize("seed", range(10))
def test_any_edits_keep_every_line_that_a_person_wrote(path, seed):
    chance = random.Random(seed)
    notes = [f"{chance.choice(['', '> ', '  - ', '#### '])}note {n}\u2028\f{'`' * (n % 3)}" for n in range(8)]
    lines = [*notes, *(f"- [ ] box {n}." for n in range(5))]
    chance.shuffle(lines)
    path.write_text("## Remaining TODO\n" + "\n".join(lines))
    ticked = chance.sample(range(5), 3)
    for number in ticked:
        handoff.tick(path, [f"box {number}."])
        handoff.add(path, [f"more {number}"])
    assert [line for line in path.read_text().split("\n") if "note" in line] == [it for it in lines if "note" in it]
    assert {box.text for box in handoff.read(path).boxes if box.done} == {f"box {number}." for number in ticked}


def test_next_steps_ticks_by_number_and_logs(repo):
    folder = Path(sadd_json("next-steps", "create", "--item", "carried")["path"]).parent
    sadd("next-steps", "tick", "6", "Step 11")
    sadd("next-steps", "tick", "7.5", "--skipped", "no review")
    sadd("next-steps", "log", "Lost the network")
    done = [box.text for box in next_steps.read(folder).boxes if box.done]
    assert done == ["Step 6: Implement", "Step 7.5: Refactor gate (skipped: no review)", "Step 11: Retrospect"]
    assert (folder / "next-steps.md").read_text().endswith("Lost the network\n")
    assert sadd("next-steps", "finish").returncode == 1
    with pytest.raises(SaddError, match="matches 2 boxes"):
        next_steps.tick(folder, ["walkthrough"])


def test_paths_can_be_evaluated_whatever_the_folder_or_task(tmp_path):
    root = tmp_path / "it's $(touch x) `a` 設計"
    (root / "sub").mkdir(parents=True)
    script = f"""git init -q ..; eval "$({plugin.LAUNCHER} paths --task "$(cat ../task)")"
    python3 -c 'import json, sys; print(json.dumps(sys.argv[1:]))' "$PROJECT_ROOT" "$RUN_DIR" "$RESUME_MODE" """
    (root / "task").write_text('--strict Fix\'; touch y; ../../ "it"\n$(touch z)')
    project_root, run_dir, mode = json.loads(shell(root / "sub", script))
    assert (project_root, mode) == (str(root), "new")
    assert Path(run_dir).is_dir() and run_dir.endswith("-fix-touch-y-it-touch-z")
    assert list((root / "sub").iterdir()) == []


def test_two_runs_in_one_second_get_different_folders(repo):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: sadd_json("paths", "--task", "割引")["RUN_DIR"], range(4)))) == 4


@pytest.mark.parametrize(("task", "mode"), [("続きから", "resume"), ("add resume upload", "passive-notice")])
def test_the_resume_mode(path, task, mode):
    assert sadd_json("paths", "--task", task)["RESUME_MODE"] == mode


@pytest.mark.parametrize(
    "box", ["-\u00a0[\u00a0]\u00a0", "-\u3000[\u3000]\u3000", "\u3000- [\u202f] ", "- [  ] ", "-［\u3000］"]
)
def test_a_box_typed_with_other_spaces_is_still_a_box(tmp_path, box):
    next_steps.create(tmp_path)
    path = tmp_path / next_steps.NAME
    path.write_text(path.read_text().replace("- [ ] Step 6:", f"{box}Step\u00a06:").replace("## ", "##\u00a0"))
    assert len(next_steps.read(tmp_path).open) == len(next_steps.STEPS)
    next_steps.tick(tmp_path, ["6"])
    assert len(next_steps.read(tmp_path).open) == len(next_steps.STEPS) - 1 and "[x]" in path.read_text()


def test_a_handoff_is_written_and_added_to_from_lines(repo):
    sadd("handoff", "write", typed="task: 割引を追加\nstep: 表を追加\n\nStep：it's $(applied)\nissue: 端数")
    made = sadd_json("handoff", "write", typed="done: 表を追加\nstep: 期限\ndecision: 整数で扱う")
    assert [(it["text"], it["done"]) for it in made["items"]] == [
        ("表を追加", True),
        ("it's $(applied)", False),
        ("期限", False),
    ]
    shell(repo, "git clean -qfdx")
    assert sadd_json("paths")["RESUME_MODE"] == "passive-notice"
    shown = sadd("handoff", "show").stdout
    assert shown.index("整数で扱う") < shown.index("残 TODO") < shown.index("既知の問題") < shown.index("端数")


@pytest.mark.parametrize(
    "typed", ["", "task: other\nstep: x", "step: x\nand more", "step: x\ndone: no such box", "step:"]
)
def test_lines_that_cannot_be_used_change_nothing(path, typed):
    before = path.read_bytes()
    assert sadd("handoff", "write", typed=typed).returncode == 2 and path.read_bytes() == before


def test_a_handoff_may_mix_languages(tmp_path):
    path = tmp_path / "handoff.md"
    path.write_text("## 残 TODO\n- [ ] 表を作る\n\n## Known issues\n")
    mixed = handoff.add(path, ["端数"], section="issues")
    assert ([box.text for box in mixed.open], mixed.language) == (["表を作る"], "ja")
    assert handoff.add(path, ["整数"], section="background").lines[-4:] == [
        "- 端数\n",
        "\n",
        "## 背景・決定事項\n",
        "- 整数\n",
    ]
