"""What earlier steps tell later ones, within hard word budgets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sadd.patterns import pattern
from sadd.text import one_line

PER_STEP = 200
IN_TOTAL = 500
# Thai, Lao, Myanmar, Khmer, kana, Han and their punctuation.
_UNSPACED = pattern("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f]")


@dataclass
class Entry:
    """`items` are in falling order of priority."""

    number: int
    title: str
    items: list[str]


def words(text: str) -> int:
    spaced, unspaced = _UNSPACED.subn(" ", text)
    return len(spaced.split()) + (unspaced + 1) // 2


def carry(entries: Sequence[Entry], depends_on: Collection[int], index: str) -> str:
    """`index` is the line that stands in for titles which do not fit."""
    texts = {entry.number: _filled(entry) for entry in entries}
    total = sum(map(words, texts.values()))
    by_need = sorted(entries, key=lambda entry: (entry.number in depends_on, entry.number))
    others = [entry for entry in by_need if entry.number not in depends_on]
    needed = by_need[len(others) :]
    # Unrelated titles fold into the index before a direct dependency loses its detail.
    cuts = [(entry, cut) for group in (others, needed) for cut in ("shrink", "fold") for entry in group]
    folded = False
    for entry, cut in cuts:
        if total + (words(index) if folded else 0) <= IN_TOTAL:
            break
        shorter = entry.title if cut == "shrink" else ""
        total += words(shorter) - words(texts[entry.number])
        texts[entry.number] = shorter
        folded |= cut == "fold"
    return "\n".join(filter(None, [index if folded else "", *texts.values()]))


def _filled(entry: Entry) -> str:
    lines, used = [entry.title], words(entry.title)
    for item in entry.items:
        line = f"- {one_line(item)}"
        if used + words(line) <= PER_STEP:
            lines.append(line)
            used += words(line)
    return "\n".join(lines)
