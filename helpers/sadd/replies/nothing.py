"""Telling a plain answer, such as "none", from one that only starts that way.

No list of words that qualify an answer is ever complete, so the lists here are of what may follow one.
"""

import re
import unicodedata

from sadd.patterns import pattern

# Marks that change no meaning. A question mark, a strike-through or a cross would.
_MARKS = " \t\n　*_`\"'“”「」[]<>【】#+-・.!✅✔✓\ufe0f"
_BREAK = pattern(r"[\n。、,:：;()（）—–|]|[.!](?!\w)|\s-+\s| #")
_NONE = (
    r"none|n/?a|not applicable|nothing|null|nil"
    r"|no (?:(?:unresolved|open|outstanding|remaining|known|new|pattern|risk) )?"
    r"(?:issue|finding|item|change|file|problem|proposal|deviation|conflict|concern|decision|flag)s?"
)
# What there may be none of. "テストがありません" is a finding, so any noun will not do.
_JAPANESE_SUBJECT = (
    r"(?:(?:該当する|(?:特筆|報告|修正|指摘)すべき|未(?:解決|完了|対応)の?|既知の|新たな|追加の|残(?:りの|っている)?|改善"
    r"|既存パターン(?:から)?の?|(?:ユーザー?[のにへ]の?)?(?:判断|決定|確認)(?:が必要な|を要する|すべき))?"
    r"(?:該当|指摘|問題点?|課題|逸脱|懸念点?|未解決|注意点|特記|変更|提案|競合|矛盾|リスク|フラグ|警告|決定|判断|対象"
    r"|項目|事項|点|(?:(?<=残)|(?<=[のる]))(?:作業|タスク|件))(?:事項|の(?:事項|項目))?[・はも]?)"
)
# "変更は認められません" forbids a change, so some verbs depend on what comes before them.
THERE_IS_NONE = (
    r"(?:(?:なし|無し|ナシ|ない|無い|[0０] ?件)(?:です|でした)?"
    r"|(?:あり|有り|ござい|見つかり|見当たり|見受けられ|検出され|(?<=は)(?:確認|発見)され|(?<=問題は|問題点)は?認められ"
    r"|(?<=逸脱)してい)ません(?:でした)?)"
)
_JAPANESE_NOTHING = (
    rf"(?:特に|とくに|何も|いずれに?も|(?:今回|現時点で|現状|今のところ)は?|{_JAPANESE_SUBJECT}){{0,6}} ?"
    rf"(?:{THERE_IS_NONE}|非該当(?:です)?|該当(?:しない|しません|せず)|当てはま(?:らない|りません))"
    r"|(?:ユーザー?の|追加の)?(?:判断|決定|探索|調査|変更)は?(?:不要(?:です)?|必要ありません)"
)
_LABELLED_NOTHING = pattern(rf"\A(\W*{_JAPANESE_SUBJECT}): ?(?=なし|無し|特に|ありません|0 ?件)")
_NOTHING = pattern(
    rf"(?:{_NONE})(?: (?:were |was |is |are )?"
    r"(?:found|needed|identified|required|noted|changed|modified|remain(?:s|ing)?|appl(?:y|ies)|to report))?"
    rf"|{_JAPANESE_NOTHING}",
    re.IGNORECASE,
)
_SUBJECT = (
    r"(?:all(?: \d+)?|every(?:thing)?|both|the|this|it|plan(?:ned)?|steps?|items?|tests?|checks?|changes?|work|code"
    r"|implementation|requirements?|is|are|was|were|has|have|been|looks?|fully)"
)
_JAPANESE_WORK = (
    r"(?:すべて|全て|全(?: ?\d+ ?)?|ステップ|手順|項目|テスト|チェック|実装|作業|要件|計画|予定|仕様"
    r"|どおり|通り|既存|パターン|規約|コード|[のをがはにもと]){0,12}"
)
_ALL_IS_WELL = pattern(
    rf"(?:{_SUBJECT} )*(?:done|completed?|implemented|met|pass(?:e[sd])?|works|good|fine|clean|correct"
    r"|(?:follows?|followed|match(?:es)?) (?:the )?(?:existing )?(?:plan|patterns?|conventions?))"
    r"(?: as (?:planned|expected|specified))?"
    # Only a convention may be in the future tense: "テストを実装します" is work that is left.
    rf"|{_JAPANESE_WORK}(?:(?:完了|成功|合格|通過|準拠|踏襲|どおり|通り|(?<=すべて)パス|(?<=全て)パス)"
    r"|(?:完了|成功|合格|通過|パス|準拠|踏襲|実装|実施|対応)(?:済み?|しました|した|して(?:います|いる))"
    r"|(?:準拠|踏襲)(?:します|する)|[従沿](?:う|います|いました)|[従沿通]って(?:います|いる)|通りました)(?:です|のため|ため)?",
    re.IGNORECASE,
)
_LONGEST = 1000


def _clauses(text: str) -> list[str]:
    text = _LABELLED_NOTHING.sub(r"\1", unicodedata.normalize("NFKC", text))
    return [clause for piece in _BREAK.split(text) if (clause := piece.strip(_MARKS))]


def opening(text: str) -> str:
    """The first clause, in lower case and without emphasis."""
    return next(iter(_clauses(text[:_LONGEST])), "").lower()


def plain(text: str) -> str | None:
    """The opening, provided that whatever follows it only says that all is well."""
    remarks = (_NOTHING.fullmatch(it) or _ALL_IS_WELL.fullmatch(it) for it in _clauses(text[:_LONGEST])[1:])
    return opening(text) if len(text) <= _LONGEST and all(remarks) else None


def opens_with_none(text: str) -> bool:
    """True of `None. It crashes.` too, so this is only for text on which no verdict rests."""
    return bool(_NOTHING.fullmatch(opening(text)))


def is_nothing(text: str) -> bool:
    """`none`, `なし`, `No issues found.` and the like, unless something worth reading follows."""
    said = plain(text)
    return said == "" or (said is not None and opens_with_none(said))


def is_unset(value: str) -> bool:
    """For a field that is only given when it applies, such as a conflict, where a model may well write `false`."""
    return is_nothing(value) or plain(value) in ("false", "no", "~")
