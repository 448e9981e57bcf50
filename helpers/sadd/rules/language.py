"""Reading the user's own words: their language, whether they ask to resume, and which items they pick."""

import re
import unicodedata
from typing import Literal

from sadd.messages import ENGLISH, languages
from sadd.patterns import pattern
from sadd.rules.answers import without_courtesy

_RESUME = pattern(
    r"(?:実装|開発)(?:の続き|を再開)|(?<!手)(?:続き|つづき)(?:[をの]|から)実装"
    r"|引き?継[いぎ]|引きつ[いぎ]|(?:引き)?(?<!手)(?:続き|つづき)|再開(?!発)|ハンドオフ"
    r"|(?<![a-z0-9_-])(?:resume|handoff|carry\s+on)(?![a-z0-9_-])",
    re.IGNORECASE,
)
# With nothing else to go by, these may well be about the handoff.
_REST = pattern(
    r"(?:残り|のこり|残って(?:い)?る|未完了)の?(?:ステップ|項目|部分|分|もの)?|続けて|続行|レジューム"
    r"|\b(?:rest|remainder|remaining(?: steps| items| tasks)?|continue)\b",
    re.IGNORECASE,
)
_DOING = pattern(r"実装|対応|全部|すべて|終わらせ|片付け|仕上げ|\b(?:do|implement|finish|of)\b", re.IGNORECASE)
_FILLER = pattern(
    r"\b(?:please|pls|the|my|our|a|from|with|and|last|previous|prior|earlier|work|task|run|session|time|it|now|just"
    r"|where|we|you|i|left|off|let'?s|continue|go|ahead|ok|okay|md)\b"
    r"|前回|以前|この前|前|さっき|先ほど|昨日|残り|途中|中断した|ところ|作業|タスク|セッション|お願い|おねがい|ください|下さい"
    r"|ほしい|します|しましょう|しよう|したい|する|いたします|よろしく|続け|進め|やって|やろう|から|して"
    r"|[のをでてはも]|\W",
    re.IGNORECASE,
)

_QUOTED = pattern(
    r"```(?s:(.*?))```|`([^`]*)`|\"([^\"]*)\"|“([^“”]*)”|「([^「」]*)」|『([^『』]*)』"
    r"|(?<!\w)['‘]([^'‘’\n]*)['’](?![a-z])"
)
_PATH = pattern(r"(?<![!-~])[!-~]*[@/\\][!-~]*")
_KANA, _KANJI = "ぁ-ゖァ-ヺ", "一-鿿々"
_JAPANESE_SCRIPT = pattern(f"[{_KANA}{_KANJI}]")
_ENGLISH_WORD = (
    r"(?:the|an?|to|of|in|on|for|from|with|as|into|and|or|is|are|not|it|this|that|when|should|please|says?"
    r"|named|called)"
)
_ENGLISH_VERB = (
    r"(?:add|change|create|delete|display|fix|handle|implement|locali[sz]e|make|print|remove|rename|replace|return"
    r"|set|show|support|translate|update|use|write)"
)
_JAPANESE_VERB = r"(?:修正|追加|対応|実装|削除|変更|更新|改善|作成|導入|移行|整理|廃止|見直し|直[しす]|化)"
_ENGLISH = pattern(
    rf"(?i:^\W*{_ENGLISH_VERB} |(?<![!-~]){_ENGLISH_WORD} [a-z]| (?!a ){_ENGLISH_WORD} )|(?: [a-z]{{2,20}}){{3}}"
)
# A particle that ties English words into a Japanese sentence, or a Japanese sentence that opens the line.
_JAPANESE_GRAMMAR = pattern(
    rf"(?i:(?<![a-z])(?!(?:{_ENGLISH_WORD}|{_ENGLISH_VERB}) )[a-z]+)[!-9;-@ ]{{0,9}}"
    r"(?:を|という|って|して|お願い|な?ので|なの[をは]|だ?から|だ?けど|ですが|だと|みたい|について|[がはのにでと](?![ぁ-ゖ]))"
    # An English verb is the name of something where a particle follows it, or where the verb comes last, in Japanese.
    rf"|^(?i:{_ENGLISH_VERB}) [をがはのにでと][{_KANJI}ァ-ー]"
    rf"|^(?!.* {_ENGLISH_WORD} )(?:[a-z]|.*[{_KANA}{_KANJI}]).*{_JAPANESE_VERB}[ぁ-ゖ]*[。!]?$"
    rf"|^[^A-Za-z]*[{_KANJI}ァ-ー](?:を|[がはにで][^ ぁ-ゖ]|して)"
)
_REQUEST = pattern(
    r"[^*>|-].*(?:[てで]|ください|下さい|お願い(?:いた)?(?:します)?|たい(?:です)?|ほしい(?:です)?)[。!]*"
)
# Words of Chinese whose characters Japanese has too.
_CHINESE_WORD = pattern(r"添加|新增|功能|一個|[我你]們|登入|代碼|程式碼|接口|按鈕|^請(?![求負])")

_RANGE = pattern(r"(\d{1,9}+)(?:番? ?(?:[-~〜–]|から|to) ?#?(\d{1,9}+))?")
_PICK = pattern(
    r"(?:(?:apply|only|just) )*(?P<but>(?:all )?(?:but|except) )?(?:proposals? )?"
    rf"(?P<numbers>(?:[\s,、・#と番&]|and|提案)*+(?:{_RANGE.pattern}(?:[\s,、・#と番&]|and|提案)*+)++)"
    r"(?:まで?)?(?:only|だけ|のみ|(?P<except>以外))?[をは]?(?:(?:適用|採用|反映)(?:して|する)?|やって)?"
)


def resume_intent(task: str) -> Literal["none", "plain", "mixed"]:
    """`mixed` is a resume word among other words, as in "add resume upload", or a hint such as "do the rest"."""
    task = unicodedata.normalize("NFKC", task)
    rest, found = _RESUME.subn(" ", task)
    if found:
        return "mixed" if _FILLER.sub("", rest) else "plain"
    rest, found = _REST.subn(" ", task)
    return "mixed" if found and not _FILLER.sub("", _DOING.sub(" ", rest)) else "none"


def language_of(task: str, configured: str | None = None) -> str:
    """One that sadd has a catalogue for. `pt-BR` is that of `pt_BR.po`, or else of `pt.po`."""
    if configured:
        known = {name.lower(): name for name in languages()} | dict.fromkeys(("jp", "japanese", "日本語"), "ja")
        wanted = configured.lower().replace("-", "_")
        return known.get(wanted) or known.get(wanted.partition("_")[0], ENGLISH)
    return "ja" if _is_japanese(unicodedata.normalize("NFKC", task)) else ENGLISH


def _is_japanese(text: str) -> bool:
    """The user's own sentences decide. What they quote counts only where there is nothing else."""
    prose = _PATH.sub(" ", _QUOTED.sub(" ", text))
    if not re.search(r"[^\W\d_]", prose):
        quoted = "\n".join("".join(groups) for groups in _QUOTED.findall(text))
        return bool(quoted) and _is_japanese(quoted)
    if not re.search(f"[{_KANA}]", prose) and _is_chinese(prose):
        return False
    is_after_english = False
    for number, line in enumerate(row.strip() for row in prose.strip().split("\n")):
        if _ENGLISH.search(line) and not _JAPANESE_GRAMMAR.search(line):
            if number == 0 and line.endswith(":"):
                return False
            is_after_english = True
        # Under English, Japanese is the text to be worked on, unless it asks for something about a pasted error.
        elif _JAPANESE_SCRIPT.search(line) and (not is_after_english or _REQUEST.fullmatch(line)):
            return True
    return False


def _is_chinese(text: str) -> bool:
    """Shift JIS has every kanji in ordinary use, and lacks the simplified characters."""
    kanji = "".join(re.findall(f"[{_KANJI}]", text))
    return b"?" in kanji.encode("shift_jis", errors="replace") or bool(_CHINESE_WORD.search(kanji))


def picked_numbers(said: str, most: int) -> list[int] | None:
    """`1, 3` gives both. None if `said` is more than a pick of numbers, and empty if any is not from 1 to `most`."""
    pick = _PICK.fullmatch(without_courtesy(said))
    if not pick:
        return None
    ranges = [(int(first), int(last or first)) for first, last in _RANGE.findall(pick["numbers"])]
    if not all(1 <= first <= last <= most for first, last in ranges):
        return []
    named = {number for first, last in ranges for number in range(first, last + 1)}
    return sorted(set(range(1, most + 1)) - named if pick["but"] or pick["except"] else named)
