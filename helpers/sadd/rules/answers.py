"""What the user's words at a gate are: an option said politely, plain guidance, or something to ask them about.

No list of the ways to say "stop" is ever complete. So short text counts as guidance only if it shows that it is about
the work, and a word that is missing from these lists costs one more question, not an agent.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sadd.patterns import pattern

# Anything longer is a text of the user's own.
LONGEST_UNCLEAR = 200
YES, NO = ("yes", "y", "ok", "はい"), ("no", "n", "いいえ")

_POLITE_OPENING = pattern(r"^(?:(?:please|let's|go with|option) |(?:それ)?では、?|じゃあ、?)*(?:案|選択肢|#)?")
_POLITE_ENDING = pattern(
    r"(?:案|番)?(?:,? (?:please|thanks|thank you)|[でを、]?(?:お願い|おねがい)(?:(?:いた|致)?します)?"
    r"|[にと]?します|にして(?:ください)?|で(?:いい|良い|大丈夫)(?:です)?|で(?:い|行)きま(?:す|しょう)"
    r"|で進めて(?:ください)?|ください|下さい|です|で)?$"
)
# What a verb's dictionary ending becomes in a polite answer. The wrong ones of these are words that nobody types.
_CONJUGATIONS = {
    "する": ("", "します", "して"),
    "した": ("しました",),
    "る": ("ます", "て", "ります", "って"),
    "す": ("します", "して"),
    "う": ("います", "って"),
    "く": ("きます", "いて"),
    "む": ("みます", "んで"),
}

_HALTING = pattern(
    r"\b(?:(?:stop|abort|cancel|skip|quit|halt|exit|paus|abandon|ignor|forget|declin|reject|refus|postpon|defer)\w*"
    r"|terminate|bail|never ?mind|nvm|nope|nah|enough|later|none of|nothing|neither|g[ia]ve up|giving up|move on"
    r"|hold (?:on|off)|on hold|rather not|no (?:need|thanks)|not (?:now|yet|needed|necessary|worth|interested)"
    r"|leave (?:it|this|that|them)|up to you|you decide|your (?:call|judge?ment)|changed my mind|call it a day"
    r"|shut (?:it|this) down|pull the plug|go back|discontinue|cease|wait)\b"
    r"|やっぱ|パス(?:で|し|$)|無理|待って|切り上げ|破棄|戻[るり]"
    r"|中止|中断|停止|終了|却下|不要|保留|撤[回退]|断念|放置|無視|省略|後回し|白紙|キャンセル|スキップ|ストップ|スルー|ボツ"
    r"|[や止辞]め|飛ば|とば|諦|あきらめ|見送|打ち切|取り消|[い要]らな|[い要]りません|もういい|結構|任せ|まかせ|まだ"
    r"|終わ[りら]|ここまで|(?:対応|適用|実装|修正|承認|何も)[はも]?し(?:ない|ません|なくて)|やら(?:ない|なくて)"
)
_AGREEING = pattern(
    r"\b(?:good|great|fine|perfect|lgtm|ok|okay|sure|approv\w+|agreed?|proceed|continue|problem|ship it"
    r"|go (?:on|ahead|for it))\b"
    r"|いい(?!え)|[良よ]い|[良よ]さそう|大丈夫|十分|問題[はも]?(?:な[いし]|ありません)|了解|承知|承認|進め|続[け行]|[そこ]のまま"
)
_CONTRAST = pattern(r"\b(?:but|except|however|unless)\b|ただし|ただ、|でも|けど|けれど|ですが|ますが")
_BREAK = pattern(rf"[\n。、,;:!?—–]|\.(?!\w)| - |{_CONTRAST.pattern}|\b(?:because|since)\b|ので|(?<=[だいたす])から")
# The run itself, or whatever has just been shown.
_POINTER = pattern(
    r"\b(?:it|this|that|them|we|i|let's|everything|steps?|run|task|here)\b|これ|この|それ|今回|ステップ|タスク"
)

# Words that say nothing about the work: those that hold a sentence together, and those about the run and its options.
_EMPTY_ENGLISH = pattern(
    r"(?:an?|the|this|that|these|those|it|its|them|they|i|me|my|we|us|our|you|your|one|two|three|first|second|third|last"
    r"|former|latter|other|another|both|all|any|some|each|every|either|whole|rest|same|such|what|which|why|how|whatever"
    r"|(?:any|every|some)?thing|and|or|so|then|if|as|at|by|for|from|in|into|of|off|on|onto|out|over|to|up|with|without"
    r"|about|than|is|are|was|were|be|been|am|do|does|did|done|dont|have|has|had|can|could|will|would|should|may|might|must"
    r"|\w+n't|yes|yeah|yep|no|not|never|now|just|only|really|actually|maybe|probably|too|very|more|much|again|once|still"
    r"|yet|here|there|back|ahead|anyway|instead|rather|please|thank|sorry|hmm+|well|right|best|better|let|go|get|got|give"
    r"|take|try|tried|want|need|think|guess|like|look|sound|seem|mind|bother|worry|touch|leave|wait|end|finish|start|next"
    r"|move|pick|choose|apply|accept|retry|recheck|run|step|task|plan|option|choice|proposal|suggestion|refactor"
    r"|recommend(?:ation)?|judge?ment|default|current|existing|original|previous|remain|attempt|behaviou?r|code|work"
    r"|implement(?:ation|er)?|requirement|idea|way|time|money|effort|wast|today|tomorrow|agent"
    r"|ll|ve|re|change|undo|revert|discard|further|manually|hand|minute|moment|token|none|aside|alone|unchanged|needed|myself)(?:e?s|e?d|ing|e)?"
)
_EMPTY_JAPANESE = pattern(
    r"今回|今日|今度|次回|以上|一旦|最初|最後|前者|後者|全部|全体|両方|現状|現在|既存|番目|推奨|提案|選択肢|計画|作業|処理|実装|実行"
    r"|対応|適用|採用|修正|変更|確認|完了|要件|方針|方向性?|内容|判断|必要|問題|時間|無駄"
    r"|着手|開始|部分|一度|ステップ(?! ?\d)|タスク|プラン|コード"
    r"|リファクタ(?:リング)?|リトライ|オプション|エージェント|オーケー|オッケー|自分|手動"
)
_WORD = pattern(r"step \d+|ステップ ?\d+|[一-鿿々]{2,}|[ァ-ヺー]{2,}|[^\W\dぁ-ヿ一-鿿々][^\Wぁ-ヿ一-鿿々]*(?:'t\b)?")
_INSTRUCTING = pattern(
    r"\b(?:use|keep|add|make|write|wrote|edit|change|fix|rename|remove|delete|replace|return|raise|round|split|merge"
    r"|sort|store|put|set|check|test|handle|validate|convert|connect|import|list|log|print|read|treat|follow|prefer|avoid"
    r"|extract|inline|update|create|cover|include|allow)(?:s|e?d)?\b"
    r"|使[っわうい]|追加|削除|[付分]け|変え|直し|返[しす]|書[いかく]|扱[っう]|揃え|まとめ"
)
# In Japanese, a thing is named and then something is asked for it.
_REQUESTING = pattern(
    r"[^\Wぁ-ゖ]{2}[をは].*(?:[てで]|ください|下さい|お願い(?:します)?|こと|ように|たい|ほしい|する|[^\Wぁ-ゖ]{2})$"
)
_CODE = pattern(r"`[^`]+`|[a-z_]\w*(?:\(\)|_\w|\.[a-z]{1,4}\b(?<!\.[eg]))|^#+ \w")
# What the user is going to do. In Japanese that is a closing ます, unless it describes how something behaves.
_ANNOUNCING = pattern(
    r"\b(?:i|we)(?:'ll| will| shall|(?:'m|'re| am| are) (?:going|about) to)\b(?! use)"
    r"|(?<![てで]い|[なあ]り|まい|[さら]れ|[違使扱願]い|落ち|返[しり])(?<!願いし|失敗し|発生し|い致し)(?<!出)(?<!願いいたし)ます(?:ね|よ)?$"
)
_PERSONAL = pattern(r"\b(?:i|me|my|we|us|our)\b")
# Japanese gives the reason first, and a reason may be about anything.
_REASON = pattern(r"[^。\n]*(?:ので|ため(?![にの])|(?<=[だいたすてる])から)")
# Japanese puts the verb last, so these end whatever is named before them.
_CLOSING = pattern(
    r"(?:中止|中断|停止|終了|保留|延期|凍結|キャンセル|ストップ|見送|打ち切|[や止]め|終わ)[ぁ-ゖ]*(?:(?:願|下さ)[ぁ-ゖ]*)?$"
)
_CALLED_OFF = pattern(r"\b(?:(?:stop|abort|cancel|halt|paus|abandon|postpon|defer)\w*|on hold|later)\b")
_CONDITION = pattern(r"場合|たら|なら|れば|とき|時[はに]")
_YES_OR_NO = pattern(r"(?is)(yes|no|ok|はい|いいえ)(?![a-z'’])[\s,、，.。!！—–-]+(.+)")
_THANKS = pattern(r"thanks|thank you|ありがとう(?:ございます)?")
_ASSENT = pattern(
    r"|please|(?:that(?: is|'s) )?fine|go ahead|do it|それ|どうぞ|よろしく|大丈夫|ok|問題(?:ない|ありません)"
)
_CHOSEN_LETTER = pattern(
    r"(?i:\b(?:use|with|pick|choose|take|prefer|make it|mean|actually,?)(?: option)?) \(?([A-H])\b"
    r"|(?<![A-Za-z])([A-H])\)?案?(?:の(?:方|ほう))?(?:に[しす変]|で(?:お願い|[い行進]|す|\W*$)|を(?:採用|選)|が[い良]い)"
)
_BARE_ANSWER = pattern(
    r"\d|\b(?:yes|no|ok|first|second|third|last|former|latter|both|all|none)\b|^[a-h]$|はい|いいえ|なし|[一-鿿]"
)


def plain(text: str) -> str:
    """Without the differences that mean nothing. A question mark stays, since it takes the certainty away."""
    return _folded(text).strip(" ().。!\"'「」")


def without_courtesy(text: str) -> str:
    """`Aでお願いします` gives `a`, and `abort, please` gives `abort`."""
    if len(text) > LONGEST_UNCLEAR:
        return plain(text)
    return plain(_POLITE_ENDING.sub("", _POLITE_OPENING.sub("", plain(text)), count=1))


def look_up(text: str, names: Mapping[str, str]) -> str:
    """What `names` has for the text, however politely it is put. Empty if it has nothing."""
    return names.get(plain(text)) or names.get(without_courtesy(text), "")


def by_position(options: Iterable[str]) -> dict[str, str]:
    """The second option is `2` and `b`."""
    return {name: it for number, it in enumerate(options, 1) for name in (str(number), chr(ord("a") + number - 1))}


def confirmed(said: str, options: Sequence[str]) -> str:
    """Of options that begin with going ahead and end with cancelling, the one that is certainly meant, if any."""
    going = [name for word in ("go ahead", "proceed", "進める", "実行する", "承認する") for name in spellings(word)]
    leaving = [name for word in ("cancel", "stop", "キャンセルする", "中止する", "やめる") for name in spellings(word)]
    names = dict.fromkeys((*YES, *going), options[0]) | dict.fromkeys((*NO, *leaving), options[-1])
    return look_up(said, names | by_position(options) | {name: it for it in options for name in spellings(it)})


def spellings(label: str) -> set[str]:
    """A label, with or without a closing "(recommended)", and with its verb as a person would say it."""
    bare = plain(re.sub(r"\s*[(（][^()（）]*[)）]$", "", label))
    endings = [ending for ending in _CONJUGATIONS if bare.endswith(ending)]
    polite = {bare.removesuffix(ending) + form for ending in endings for form in _CONJUGATIONS[ending]}
    return {plain(label), bare, *polite} - {""}


@dataclass(frozen=True)
class _Clause:
    text: str
    # Its words that are about the work.
    subjects: list[str]
    # Whether it says what to do with one of those.
    instructs: bool

    def is_about_the_run(self, cue: re.Pattern[str]) -> bool:
        """True of "skip this step", and not of "skip blank lines"."""
        return bool(cue.search(self.text)) and len(self.subjects) < (4 if _POINTER.search(self.text) else 2)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _clauses(text: str, labels: Iterable[str] = ()) -> list[_Clause]:
    """A word of an option's label may only be pointing at that option, so it is no subject."""
    offered = set(_WORD.findall(_folded(" ".join(labels))))
    clauses = []
    for clause in filter(None, map(str.strip, _BREAK.split(_folded(text)))):
        rest = _EMPTY_JAPANESE.sub(" ", _AGREEING.sub(" ", _HALTING.sub(" ", clause)))
        words = _WORD.findall(_INSTRUCTING.sub("…", rest, count=1))
        subjects = [it for it in words if len(it) > 1 and it not in offered and not _EMPTY_ENGLISH.fullmatch(it)]
        is_rule = len(subjects) > 1 and re.search(r"\b(?:must|should)\b", clause)
        has_verb = _INSTRUCTING.search(clause) or (_REQUESTING.search(rest) and not _closes(clause)) or is_rule
        clauses.append(_Clause(clause, subjects, bool(subjects and has_verb)))
    return clauses


def _closes(clause: str) -> bool:
    """True of 開発を中止して, and not of 失敗したら決済を中止して."""
    return bool(_CLOSING.search(clause)) and not _CONDITION.search(clause)


def may_name(text: str, names: Mapping[str, str]) -> bool:
    """Whether it opens with one of the names, or is one with its letters in the wrong order."""
    opening = _BREAK.split(_folded(text[:LONGEST_UNCLEAR]))[0]
    return bool(look_up(opening, names)) or sorted(plain(text)) in map(sorted, names)


def steers(text: str, labels: Iterable[str] = ()) -> bool:
    """Whether some part of it is recognisably a word to stop or to go on. "Fine, but…" is neither."""
    cues = [_HALTING] if _CONTRAST.search(_folded(text)) else [_HALTING, _AGREEING]
    clauses = _clauses(text, labels) if len(text) <= LONGEST_UNCLEAR else []
    return any(clause.is_about_the_run(cue) for clause in clauses for cue in cues)


def is_plainly_guidance(text: str, labels: Sequence[str]) -> bool:
    """It names code, tells someone what to do with something, or describes the work. A user's own plans are not it."""
    if len(text) > LONGEST_UNCLEAR:
        return True
    whole, point = _clauses(text, labels), _REASON.sub("", _folded(text))
    if steers(text, labels) or any(_ANNOUNCING.search(clause.text) for clause in whole):
        return False
    clauses = _clauses(point, labels)
    # In テストが落ちるので直して, the reason names the thing.
    refers_back = point != _folded(text) and _INSTRUCTING.search(point) and any(it.subjects for it in whole)
    return bool(any(it.instructs for it in clauses) or refers_back or _CODE.search(point) or _describes(point, clauses))


def _describes(text: str, clauses: Sequence[_Clause]) -> bool:
    """Several words about the work, and none about the user or about an end. "Abort" may open an instruction."""
    if _PERSONAL.search(text) or any(_closes(it.text) or _CALLED_OFF.search(it.text, 1) for it in clauses):
        return False
    # Only nouns are counted in Japanese, so fewer words show as much.
    enough = (2 if re.search("[をがでに]", text) else 3) + bool(_POINTER.search(text))
    return sum(len(clause.subjects) for clause in clauses) >= enough


def is_plainly_an_answer(text: str) -> bool:
    """To an open question, "yes", "the first one" and "per cent" are all answers."""
    if len(text) > LONGEST_UNCLEAR:
        return True
    clauses, folded = _clauses(text), _folded(text)
    # "Scrap it" has a subject too.
    has_subject = sum(len(clause.subjects) for clause in clauses) > bool(re.search(r"\b(?:it|this|that)\b", folded))
    says_something = has_subject or _BARE_ANSWER.search(folded) or _INSTRUCTING.search(folded)
    return bool(says_something) and not any(clause.is_about_the_run(_HALTING) for clause in clauses)


def after_yes_or_no(text: str) -> tuple[str, str]:
    """`いいえ　関数で` gives both of its parts. They are empty for a text that opens otherwise."""
    found = _YES_OR_NO.fullmatch(text)
    return (found[1], found[2]) if found else ("", "")


def is_courtesy(text: str, *, after_yes: bool) -> bool:
    """Whether it adds nothing. "Fine" does after a no, where it may be about either option."""
    return bool(_THANKS.fullmatch(plain(text)) or (after_yes and _ASSENT.fullmatch(without_courtesy(text))))


def letters_chosen(text: str) -> set[str]:
    """`やめてBにして` and `actually use B` choose B. `B is slower` chooses nothing."""
    short = unicodedata.normalize("NFKC", text) if len(text) <= LONGEST_UNCLEAR else ""
    return set(map("".join, _CHOSEN_LETTER.findall(short)))


def opens_with_contrast(reason: str) -> bool:
    return bool(_CONTRAST.match(_folded(reason)))
