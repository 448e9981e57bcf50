"""Ordinary Japanese is read as its English twin is, and what is in doubt goes back for repair."""

import pytest

from sadd.replies import pir2
from sadd.replies.nothing import is_nothing
from sadd.replies.parse import parse
from sadd.replies.pir2 import Blueprint, Implementation, Review
from sadd.replies.shapes import InvalidReplyError
from sadd.snapshots.changes import Change
from sadd.snapshots.completion import claimed_among
from stage import replies

PASSING = "VERDICT: PASS\n\n### Findings\n"
CHECKED = f"{PASSING}なし\n\n### Checked\n"


def each(cases):
    return pytest.mark.parametrize("said", cases.split("｜"))


def completed(text):
    return parse(replies.implementation(["a.py"], completed=text), Implementation).completed


def claims(text):
    return parse(f"### Changed files\n- {text}\n\n### Unresolved items\nなし", Implementation).claims


def choice(text):
    return parse(replies.blueprint(f"### USER_DECISION_REQUIRED\n{text}"), Blueprint).choice


def plan(steps="1. a", more=""):
    return parse(f"### Implementation steps\n{steps}\n\n### Risk flags\nなし\n\n{more}", Blueprint)


@each(
    "実装していません｜対応できませんでした｜見送り｜今回は見送りました｜まだ終わっていない｜できませんでした"
    "｜実装できず"
)
def test_a_step_that_was_not_done_is_not_ticked(said):
    assert completed(f"- 1\n- 2: {said}") == completed(f"- 1\n- ステップ２：表を追加（{said}）") == ["1"]


@each(
    "2: 対応中｜2: 一部実装｜2: 後回しにしました｜2: 権限がないため中断｜2: 次回対応予定｜2: 回答待ち｜2【未】"
    "｜未完了：2｜手順2は未着手"
)
def test_a_later_status_takes_a_step_out_of_a_range(said):
    assert completed(f"- 1〜2\n- {said}") == ["1"]


@each("未完了のステップ：｜実装できなかったもの：｜残り：")
def test_a_label_speaks_for_the_steps_under_it(said):
    assert completed(f"- 1\n\n{said}\n- 2") == ["1"]


@each(
    "2: 実装しましたが動きません｜2: 書けなかった｜2: 時間が足りない｜1〜3（2を除く）｜2以外｜1-3 (except 2)"
    "｜2\n  - テストは通りません"
)
def test_a_step_in_doubt_is_sent_back(said):
    with pytest.raises(InvalidReplyError, match="only the numbers"):
        completed(f"- {said}")


@each(
    "1〜3｜１～３｜1から3まで｜ステップ1〜ステップ3｜1と2と3｜1・2・3｜1、2、および3｜①②③｜①〜③"
    "｜手順1〜3：完了。問題ありません"
)
def test_several_steps(said):
    assert completed(f"- {said}") == ["1", "2", "3"]


@each(
    "空行を出力しない｜失敗したジョブを再実行｜3件のテストを追加｜保留中の注文を表示｜管理者以外を拒否｜中身は変えません"
    "｜実装しました"
)
def test_a_title_is_no_status(said):
    assert completed(f"- 2: {said}") == completed(f"2．{said}") == ["2"]


@each("該当なし｜0件｜０件｜特になし｜ありません｜指摘はありません。｜該当する問題なし｜N/A")
def test_a_tally_of_none_is_no_finding(said):
    for line in (f"- Critical: {said}\n- High：{said}", f"- Critical/High: {said}", f"- 重要度 高: {said}"):
        assert parse(PASSING + line, Review).findings == []
        assert parse(CHECKED + line, Review).passed


@each(
    "- High: 入力検証なし｜- [High] 警告なし｜- [High] No files changed｜- High: テストがありません"
    "｜- 【高】漏れる｜- 重要度：高 漏れる"
)
def test_a_finding_is_no_tally(said):
    assert [it.severity for it in parse(PASSING + said, Review).findings] == ["High"]


@each(
    "- High: なし。ただし漏れる｜SQLインジェクション以外の問題はありません。"
    "｜検証がなく危険だが大きな問題はありません｜問題への対策はありません｜この変更は認められません"
    "｜- 漏れる。頻度（低）"
)
def test_a_problem_is_never_an_all_clear(said):
    with pytest.raises(InvalidReplyError, match="Start this finding"):
        parse(PASSING + said, Review)


@each(
    "セキュリティ上の問題は見つかりませんでした。｜重大な問題はありません。｜性能に関する懸念は特にありません"
    "｜問題は認められません。｜脆弱性は見受けられませんでした。｜Critical・High の指摘はありません。"
    "｜重要度の高い問題はありません。｜Critical: 0件、High: 0件"
)
def test_an_all_clear(said):
    assert parse(PASSING + said, Review).findings == []
    assert parse(CHECKED + said, Review).passed


@each(
    "- 重要度: 高 `a.py:1` SQLインジェクションがある｜**深刻度**：重大｜優先度は高いです｜重要度の高い問題がある"
    "｜重要度: Highの問題｜- [高] 漏れる｜【致命的】漏れる｜- 高：漏れる｜漏れる（重大）"
    "｜| 場所 | 程度 |\n|---|---|\n| a | 高 |｜### 重大な問題\n- 漏れる｜- 高: なし、ただし漏れる"
)
def test_a_grave_label_outside_the_findings_is_sent_back(said):
    with pytest.raises(InvalidReplyError, match="marked Critical or High"):
        parse(CHECKED + said, Review)


@each(
    "判定: NG｜判定：失敗｜**判定**：ＮＧ｜【判定】要修正｜## 判定\n保留｜判定はNGです｜結論：差し戻し"
    "｜前回の不合格の原因は解消されていません。"
)
@pytest.mark.parametrize("shape", [Review, pir2.TestReport])
def test_a_second_verdict_is_sent_back(said, shape):
    with pytest.raises(InvalidReplyError, match="also says"):
        parse(CHECKED + said, shape)


@each(
    "総合判定: 合格｜判定：PASS（合格）｜前回の不合格の原因は解消されています。｜- 期限切れ判定: 境界値を確認"
    "｜判定に失敗した場合も確認｜- 高速化：確認した｜可読性が高い｜重要度: 低 名前が長い｜重要度は高くない"
)
def test_ordinary_remarks_leave_a_pass_alone(said):
    assert parse(CHECKED + said, Review).passed


@each(
    "テストコマンド｜テスト実行コマンド｜実行するテストコマンド｜**テストの実行コマンド**｜単体テスト用コマンド"
    "｜テスト実行"
)
@pytest.mark.parametrize("joiner", [" と ", "と", " および ", "、及び", "・", "（単体）と"])
def test_every_test_command_is_kept(said, joiner):
    more = f"### Verification\n- 静的チェックコマンド: `lint`\n- {said}: `a`{joiner}`b`"
    assert plan(more=more).commands == ["a", "b"]


@pytest.mark.parametrize(
    ("said", "paths"),
    [
        ("step1.pyを新規作成", ["step1.py"]),
        ("src/a.pyにpeekを追加", ["src/a.py"]),
        ("a.py新規作成", ["a.py"]),
        ("「a.py」を修正", ["a.py"]),
        ("`a.py`と`b.py`を修正", ["a.py", "b.py"]),
        ("a.pyとsrc/b.pyを修正", ["a.py", "src/b.py"]),
        ("`a.py`（新規）および`Makefile`を修正", ["a.py", "Makefile"]),
        ("Makefileを修正", ["Makefile"]),
        ("docs/はじめに.mdを更新", ["docs/はじめに.md"]),
        ("docs/APIの説明.md", ["docs/APIの説明.md"]),
        ("Node.jsの使い方.mdを更新", ["Node.jsの使い方.md"]),
        ("`環境を作る.md`", ["環境を作る.md"]),
        ("環境を作る.mdを更新", ["環境を作る.md"]),
    ],
)
def test_a_name_ends_where_the_sentence_goes_on(said, paths, tmp_path):
    changes = [Change(path, "", "new") for path in paths]
    assert [claimed_among(changes, [it], tmp_path, tmp_path) for it in claims(said)] == [{path} for path in paths]


def test_prose_is_no_firm_claim():
    assert [(it.text, it.tentative, it.what) for it in claims("a.pyを新規作成")] == [("a.py", False, "")]
    assert claims("a.pyは変更していません") == []
    assert [it.text for it in claims("`a.py`と同様にb.pyを修正\n- peekをc.pyに追加") if not it.tentative] == ["a.py"]


@each(
    "なし（既存パターンに準拠）｜なし。計画通りに実装済みです。｜なし。全ステップ完了。｜残作業はありません。"
    "｜残タスクなし｜ユーザーの判断が必要な事項はありません。｜なし。テストはすべてパスしています。"
    "｜該当なし（既存パターンに従うため）｜逸脱なし。既存の規約に従います。"
    "｜特になし。すべてのステップが完了しています。｜いずれも該当しません。"
)
def test_none_with_a_harmless_remark(said):
    assert is_nothing(said)
    assert choice(said) is None


@each(
    "なし。テストを実装します。｜なし。全ステップ未完了。｜なし（既存パターンに準拠しない）"
    "｜なし。ステップ1は完了。｜なし。ほぼ完了｜残作業があります｜変更は認められません｜ユーザーの判断が必要です"
    "｜なし。テストはパス"
)
def test_none_with_a_real_remark(said):
    assert not is_nothing(said)


@each(
    "f1：該当しない｜f1: 非該当｜f1: オフ｜f1: 該当しません。｜f1は対象外です｜f1・f2：該当せず"
    "｜f1（業務ロジック）：いいえ"
)
def test_a_flag_that_is_off(said):
    assert parse(replies.blueprint(flags=f"- {said}\n- c: オフセットが変わる"), Blueprint).flags.keys() == {"c"}


@each("推奨されない｜推奨はしません｜おすすめできない｜推奨ではない｜非推奨")
def test_advice_against_an_option_is_no_tag(said):
    assert choice(f"(A) 辞書（{said}）\n(B) リスト（推奨）").recommended == "B"


@each(
    "推奨: AではなくB｜推奨：案Aよりも案B｜推奨: (A) 辞書ではなく、(B) リスト｜AよりBの方がおすすめです"
    "｜推奨: B（Aより速い）"
)
def test_the_option_that_is_passed_over_is_not_recommended(said):
    assert choice(f"(A) 辞書\n(B) リスト\n{said}").recommended == "B"


@each("\n推奨: A以外｜\n推奨: AかB｜\n推奨: Aではありません｜\n推奨: Aは避ける｜（推奨）\n(C) 集合（推奨）")
def test_unclear_advice_is_sent_back(said):
    with pytest.raises(InvalidReplyError, match="needs options"):
        choice(f"(A) 辞書\n(B) リスト{said}")


@each(
    "案1：辞書\n案2：リスト\n推奨：案2｜- 案１ 辞書\n- 案２ リスト\n\n案２を推奨します"
    "｜案①：辞書\n案②：リスト\n推奨: 2｜第1案：辞書\n第2案：リスト\n推奨は第2案です"
    "｜案1：辞書\n案2：リスト\n推奨: 案1ではなく案2"
)
def test_numbered_options(said):
    assert (choice(said).options, choice(said).recommended) == ({"1": "辞書", "2": "リスト"}, "2")


@each(
    "1．あ\n2．い｜１．あ\n２．い｜1.あ\n2.い｜① あ\n② い｜（1）あ\n（2）い｜ステップ1：あ\nステップ2：い"
    "｜1. あ\n2．い｜次の順です。\n①あ\n・詳細\n②い｜1．あ\n①詳細\n②詳細\n2．い｜1. あ\n①詳細\n2. い"
    "｜①あ\n```\n②例\n```\n②い"
)
def test_numbered_steps(said):
    assert plan(said).titles == ["あ", "い"]
