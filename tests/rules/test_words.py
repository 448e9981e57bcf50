import random

import pytest

from sadd import flags
from sadd.config import Settings
from sadd.errors import SaddError
from sadd.rules.language import language_of, picked_numbers, resume_intent

KNOWN = ("model", "strict", "check", "budget", "reviewers", "all-reviewers")


@pytest.mark.parametrize(
    ("typed", "task", "found"),
    [
        ("--strict fix it --model opus", "fix it", [("strict", ""), ("model", "opus")]),
        ("make the CLI accept --dry-run", "make the CLI accept --dry-run", []),
        ("explain --strict mode", "explain --strict mode", []),
        ('--check "pytest -k \\"a b\\"" go', "go", [("check", 'pytest -k "a b"')]),
        ("go --check='make test' --budget=2", "go", [("check", "make test"), ("budget", "2")]),
        ("--check “npm test” go", "go", [("check", "npm test")]),
        ("--reviewers=a, b go", "go", [("reviewers", "a, b")]),
        ("-- --dry-run is broken", "--dry-run is broken", []),
        ("it's\n  two lines, fix it --strict", "it's\n  two lines, fix it", [("strict", "")]),
        ("Add a table.\n- one\n- two\n\n--strict", "Add a table.\n- one\n- two", [("strict", "")]),
        ("go --check 'make test'", "go", [("check", "make test")]),
        ("Add it --reviewers=a, b --strict", "Add it", [("reviewers", "a, b"), ("strict", "")]),
        ("--check true Add it", "Add it", [("check", "true")]),
        ("Add discount codes --strict --budget 5", "Add discount codes", [("strict", ""), ("budget", "5")]),
        ("Add a --check option --strict", "Add a --check option", [("strict", "")]),
        ("Support `--strict` --model opus", "Support `--strict`", [("model", "opus")]),
        ("割引を追加。--strict", "割引を追加。", [("strict", "")]),
        ("--strict -- tests for the cart", "tests for the cart", [("strict", "")]),
        ("認証を追加 --reviewers=security お願いします", "認証を追加 お願いします", [("reviewers", "security")]),
        ("認証を追加。--reviewers=a,bでお願い", "認証を追加。でお願い", [("reviewers", "a,b")]),
        ("--reviewers=a。認証を追加", "。認証を追加", [("reviewers", "a")]),
        ("追加。--reviewers＝a，b 以上", "追加。 以上", [("reviewers", "a，b")]),
        ("追加。--all-reviewers\n以上", "追加。\n以上", [("all-reviewers", "")]),
        ("Fix it --reviewers=a, quality, then stop", "Fix it, then stop", [("reviewers", "a, quality")]),
    ],
)
def test_flags_come_off_either_end(typed, task, found):
    assert flags.split(typed, KNOWN) == (task, found)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("--strikt go", "Did you mean --strict"),
        ("--model", "needs a value"),
        ("--model gpt go", "Unknown model 'gpt'"),
        ("--budget lots go", "amount of dollars"),
        ("--budget nan go", "amount of dollars"),
        ("x" * 200_001, "200 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_flag_is_named(typed, message):
    with pytest.raises(SaddError, match=message):
        flags.apply(Settings(), flags.split(typed, KNOWN)[1])


@pytest.mark.parametrize(
    "task",
    [
        "Give the formatter a --check option",
        "Give the formatter its own --model option.",
        "add support for --strict",
        "document --model opus",
        "make --budget 5 work",
        "make --check work",
        "remove the flag --strict",
        'Add an example with --check "make test"',
        "CI fails on:\n  black --check src",
        "It crashes.\n$ ourtool --model opus",
        "It crashes.\nourtool src \\\n  --strict",
        "It crashes.\n```\nourtool --strict",
        "Document `--reviewers=a` and ``--all-reviewers`` here",
        "「--all-reviewers」オプションを追加",
        "Explain this:\n```\n/pir2 --all-reviewers x\n```",
    ],
)
def test_a_flag_that_is_a_word_of_the_task_stays_in_it(task):
    assert flags.split(task, KNOWN) == (task, [])
    assert flags.split(f"--budget 1 {task}", KNOWN) == (task, [("budget", "1")])


@pytest.mark.parametrize(
    "typed",
    [
        "--check should exit 1 on a diff",
        "--check make test Add it",
        "--check pytest -q Add it",
        "--strict crashes on an empty file",
        "--strict mode is too slow",
        "--strict を直して",
        "--model opus is ignored",
        "--model should accept fable",
        "Make the CLI accept --strict",
        "Get the code through mypy --strict",
        "Make CI run ourtool --check 'src'",
        "Make the formatter's --check work",
        "add support for --strict --model opus",
        "undocument --strict",
        "Add these options\n--strict\n--model opus",
        "It crashes\nourtool src --strict",
    ],
)
def test_where_a_flag_may_be_prose_the_user_is_told_how_to_say_which(typed):
    with pytest.raises(SaddError, match=r"could be a flag or part of the task.*backticks"):
        flags.split(typed, KNOWN)
    assert flags.split(f"--strict -- {typed}", KNOWN) == (typed, [("strict", "")])


def test_an_answer_may_be_one_word():
    for typed in ("yes --budget 5", "--budget 5 yes"):
        assert flags.split(typed, ("budget", "answer")) == ("yes", [("budget", "5")])


def test_an_unquoted_task_on_a_command_line_keeps_its_words():
    words = ["Give", "it", "a", "--check", "option"]
    assert flags.from_arguments([*words, "--strict"], KNOWN) == (words, [("strict", "")])


def test_echoed_flags_read_back_as_themselves():
    typed = '--strict --model opus --reviewers=a,b --check "make test"'
    assert flags.echo(flags.split(f"{typed} go", KNOWN)[1]) == typed
    chance = random.Random(2)
    for _ in range(200):
        command = "".join(
            chance.choices([*"'\"\\ \n,=`割", "ls", "--strict", " --all-reviewers"], k=chance.randrange(8))
        )
        pairs = chance.sample([("check", command), ("strict", ""), ("budget", "$2.50"), ("reviewers", "a, b")], k=3)
        assert flags.split(f"{flags.echo(pairs)} Add it", KNOWN) == ("Add it", pairs)


def test_named_reviewers_beat_all_reviewers_in_either_order():
    for typed in ("--all-reviewers --reviewers=security go", "--reviewers=security --all-reviewers go"):
        assert flags.apply(Settings(), flags.split(typed, KNOWN)[1]).reviewers == ["security"]


def test_any_task_comes_through_whole():
    chance = random.Random(1)
    pieces = ["'", '"', "\\", "\n", " ", "$(x)", "--nope", "`", "{{ x }}", "割引", "a,", "="]
    for _ in range(300):
        task = "do " + "".join(chance.choices(pieces, k=12)).replace("```", "") + " it"
        assert flags.split(f"--strict {task} --budget 1", KNOWN)[0] == task


@pytest.mark.parametrize(
    ("task", "intent"),
    [
        ("resume", "plain"),
        ("Please carry on from the handoff.", "plain"),
        ("前回の続きをお願いします", "plain"),
        ("引き継いで", "plain"),
        ("続きを実装して", "plain"),
        ("残りを引継いで", "plain"),
        ("前の続き", "plain"),
        ("再開", "plain"),
        ("実装を再開してください。", "plain"),
        ("引き続きお願いします", "plain"),
        ("アップロードの再開を実装して", "mixed"),
        ("引き継ぎを実装して", "mixed"),
        ("残りを実装して", "mixed"),
        ("続けて", "mixed"),
        ("Implement the rest", "mixed"),
        ("残り時間を表示して", "none"),
        ("Implement the REST API", "none"),
        ("駅前の再開発", "none"),
        ("add resume upload", "mixed"),
        ("続きを読むボタンを追加", "mixed"),
        ("退会手続きを実装", "none"),
        ("fix the resumed state", "none"),
    ],
)
def test_resume_words(task, intent):
    assert resume_intent(task) == intent


@pytest.mark.parametrize(
    "task",
    [
        "割引を追加する",
        "認証機能追加",
        "請求書出力",
        "動的設定読込完了通知",
        "API追加",
        "Redis キャッシュ追加",
        "ﾛｸﾞｲﾝ修正",
        '"カートに割引を追加して"',
        "「認証機能追加」",
        "'割引を追加' @docs/spec.md",
        "`total()` を修正",
        "「Sign in with Google」ボタンを追加",
        "sign in with Google を追加して",
        "Cannot read properties of undefined というエラーを直して",
        "このエラーを直して: cannot read the file",
        "TypeError: x is not a function\nこれを直してください。",
        "fix: ログインできない",
        "A案で実装",
        "update メソッドのバグ修正",
        "set の挙動を修正",
        "delete メソッド追加",
        "use strict 対応",
        "Cache.get() returns None when expired なので直したい",
        "追加/削除に対応",
    ],
)
def test_a_japanese_task(task):
    assert language_of(task) == "ja"


@pytest.mark.parametrize(
    "task",
    [
        "",
        "Add a discount",
        "Show `ようこそ` on the home page",
        "Show 「ようこそ」 on the home page",
        "Show ようこそ on the home page",
        "Don't show 'ログインしてください' twice",
        "Change the label to 保存してください",
        "Change the title to はじめての方へ",
        "Rename 合計 to 小計",
        "Add a button labeled 追加",
        "rename 登録 to 追加",
        "Translate 削除",
        "Translate “設定を保存する”",
        "ログイン button is broken on the home page",
        "Add these labels.\n- 保存して\n- 削除",
        "Use this text:\nもう一度お試しください。",
        "Fix the parser\n```\n# 設定を読む\n```",
        "添加用户认证功能",
        "修复登录错误",
        "新增使用者認證功能",
    ],
)
def test_a_task_that_is_not_japanese(task):
    assert language_of(task) == "en"


def test_the_configured_language_beats_the_task_s():
    assert (language_of("Add a discount", "ja_JP"), language_of("割引を追加する", "English")) == ("ja", "en")


@pytest.mark.parametrize(
    ("said", "picked"),
    [
        ("1と3だけ適用して", [1, 3]),
        ("提案1と提案3を適用してください", [1, 3]),
        ("1だけ", [1]),
        ("1〜3", [1, 2, 3]),
        ("１から３まで", [1, 2, 3]),
        ("1・3", [1, 3]),
        ("2以外を適用して", [1, 3, 4]),
        ("only 1-2 and 4", [1, 2, 4]),
        ("1-999999999", []),
        ("3-1", []),
        ("2は不要", None),
        ("1 but rename it", None),
    ],
)
def test_picking_by_number(said, picked):
    assert picked_numbers(said, 4) == picked


@pytest.mark.parametrize(
    "typed", ["追加。--reviewers=セキュリティ、品質でお願い", "--reviewers=セキュリティ,quality 追加"]
)
def test_a_reviewer_goes_by_the_name_on_the_screen(typed):
    assert flags.apply(Settings(), flags.split(typed, KNOWN)[1]).reviewers == ["security", "quality"]
