"""What became of each refactoring that was proposed."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from sadd.patterns import pattern
from sadd.workflows.pir2.outcomes import Refactor, Round

Fate = Literal["applied", "not chosen", "replaced", "skipped", "not reached", "nothing changed"]

# `#2 and #3: why`, `Proposal 2 — why`, `提案2: why`, `提案2は、why`.
_NUMBERED = pattern(
    r"(?s)[^\d`]{0,12}((?:\d{1,4}(?:\s*(?:[,、・&と]|and)\s*(?:#|提案)?(?=\d))?)+)"
    r"[*番\s]*(?:(?:について|に関して)[はも]?|は|(?P<runs_on>(?=[のをがもに])))?[*\s:.,、)—–-]*(?P<reason>.*)"
)


@dataclass(frozen=True)
class Item:
    number: int
    proposal: str
    fate: Fate
    # The user's or the implementer's words on why it was left.
    reason: str = ""


@dataclass(frozen=True)
class Tally:
    offer: Refactor
    # The round that was to apply the choice, once it has ended.
    done: Round | None

    @property
    def items(self) -> list[Item]:
        return [Item(number, text, *self._fate(number)) for number, text in enumerate(self.offer.proposals, 1)]

    @property
    def applied(self) -> list[Item]:
        return [item for item in self.items if item.fate == "applied"]

    @property
    def left(self) -> list[Item]:
        return [item for item in self.items if item.fate != "applied"]

    @property
    def remarks(self) -> list[str]:
        """What the implementer says it skipped, without saying which proposal that is."""
        return [reason for numbers, reason in self._skipped if not numbers]

    @property
    def _skipped(self) -> list[tuple[list[int], str]]:
        said = [it for report in (self.done.reports if self.done else ()) for it in report.value.skipped]
        return [self._numbered(text) for text in said]

    def _numbered(self, text: str) -> tuple[list[int], str]:
        chosen, match = self.offer.chosen, _NUMBERED.match(unicodedata.normalize("NFKC", text))
        if match and (numbers := [it for it in map(int, re.findall(r"\d{1,4}", match[1])) if it in chosen]):
            return numbers, match["reason"] if match["runs_on"] is None else text
        return (chosen if len(chosen) == 1 and not match else []), text

    def _fate(self, number: int) -> tuple[Fate, str]:
        if self.offer.custom:
            return "replaced", ""
        if number not in self.offer.chosen:
            return "not chosen", self.offer.reason
        if not self.done:
            return "not reached", ""
        if reasons := [reason for numbers, reason in self._skipped if number in numbers]:
            return "skipped", reasons[0]
        return ("applied", "") if self.done.work.changes else ("nothing changed", "")
