"""A question for the user, in their language, and reading what they answer."""

import re
from dataclasses import dataclass
from functools import cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sadd import messages, plugin, templates
from sadd.engine.records import UNCLEAR, Answer
from sadd.engine.requests import Ask
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.messages import _
from sadd.rules import answers
from sadd.rules.answers import look_up, plain
from sadd.rules.language import picked_numbers
from sadd.text import closed_up, line, printable

# Any gate's option with this key stops the run and leaves the question open for a resume.
STOP = "stop"
# When the user is asked what they meant, the option by which their words stand as typed.
AS_TYPED = "as typed"
# The contexts in which a language's file has each gate's name, and those of its texts that are no templates.
TITLES, TEXTS = "name of a gate", "gate"


class Wording(Struct, forbid_unknown_fields=True):
    question: str
    options: dict[str, str]
    context: str = ""
    # The choice that free text stands for. Without it, free text is refused.
    text: str = ""
    # The choice that a bare resume makes.
    resume: str = ""
    # The choices that a plain yes and a plain no make.
    agree: str = "yes"
    decline: str = "no"
    # Whether the question is open, so that "yes" or "stop it" may simply be the answer.
    is_open: bool = False
    # Whether "2" or "B" picks the second option.
    numbered: bool = True
    # Whether free text can only be an amount or a list of numbers.
    is_numeric: bool = False
    # Whether free text may be a list of numbers, as well as words.
    picks: bool = False
    # The choices that are of no use until the user has typed something.
    needs_words: list[str] = []
    # Other names for a choice, in any language.
    synonyms: dict[str, list[str]] = {}


@cache
def declared() -> dict[str, Wording]:
    return msgspec.yaml.decode((plugin.ROOT / "templates/gates.yaml").read_bytes(), type=dict[str, Wording])


def is_template(text: str) -> bool:
    return "{" in text


@dataclass
class Gate:
    """While `ask.unclear` holds an earlier answer, this is the small question of what that meant."""

    run: Run
    ask: Ask

    @property
    def name(self) -> str:
        return "meaning" if self.ask.unclear else self.ask.gate

    @property
    def wording(self) -> Wording:
        wording = declared()[self.ask.gate]
        # "Which did you mean?" has no yes, no or default.
        return replace(wording, agree="", decline="", resume="") if self.ask.unclear else wording

    def _filled(self, source: str, language: str = "") -> str:
        with messages.speaking(language or self.run.language):
            if not is_template(source):
                return messages.pgettext(TEXTS, source)
            text = templates.environment().from_string(source).render(run=self.run, gate=self, **self.ask.values)
        return closed_up(printable(text)).strip()

    @property
    def question(self) -> str:
        return self._filled(declared()[self.name].question)

    @property
    def first_question(self) -> str:
        return self._filled(declared()[self.ask.gate].question)

    @property
    def context(self) -> str:
        return self._filled(declared()[self.name].context)

    def _labels(self, language: str) -> dict[str, str]:
        """Every choice that can be made, including any that is not listed."""
        as_typed = declared()["meaning"].options if self.ask.unclear and self._takes_words else {}
        own = {key: self._filled(label, language) for key, label in (self.wording.options | as_typed).items()}
        return {key: label for key, label in {**self.ask.options, **own}.items() if key not in self.ask.without}

    @property
    def _takes_words(self) -> bool:
        return bool(self.wording.text) and not self.wording.is_numeric

    @property
    def options(self) -> dict[str, str]:
        labels, wording = self._labels(self.run.language), self.wording
        if AS_TYPED in labels and wording.text in wording.needs_words:
            del labels[wording.text]
        return labels

    def shortlist(self, most: int) -> list[str]:
        """The labels for a dialog with little room. Esc does what Stop does, and any other option can be typed."""
        options = self.options
        for key in (STOP, *self.wording.needs_words, *reversed(options)):
            if len(options) > most and key != AS_TYPED:
                options.pop(key, None)
        return list(options.values())

    def as_in_shortlist(self, said: str, most: int) -> str:
        """A number or letter typed in a dialog counts the options that the dialog showed."""
        is_position = self.wording.numbered and not look_up(said, self._names())
        return (is_position and look_up(said, answers.by_position(self.shortlist(most)))) or said

    def choose(self, key: str, text: str = "") -> Answer:
        if key == AS_TYPED:
            return self._answer(self.wording.text, "\n".join(filter(None, (self.ask.unclear, text))))
        if not text and key == declared()[self.ask.gate].decline and key not in (STOP, self.wording.text):
            # "No, keep the functions" was asked about. Now that the option is known, the rest is the reason for it.
            text = answers.after_yes_or_no(self.ask.unclear)[1]
        return self._answer(key, text, self._labels(self.run.language).get(key, ""))

    def _answer(self, choice: str, text: str, label: str = "") -> Answer:
        question = f"{self.first_question} {self.question}" if self.ask.unclear else self.question
        return Answer(choice, text, self.ask.gate, question, label)

    def _names(self) -> dict[str, str]:
        """Each option's key, and its label in every language."""
        labels = [pair for language in messages.languages() for pair in self._labels(language).items()]
        labels += [(key, f"{position}. {label}") for position, (key, label) in enumerate(self.options.items(), 1)]
        synonyms = {STOP: ["停止する"]} | self.wording.synonyms
        labels += [(key, it) for key in self.options for it in synonyms.get(key, ())]
        return {name: key for key, label in labels for name in (plain(key), *answers.spellings(label))}

    def _shorthands(self) -> dict[str, str]:
        options, wording = self.options, self.wording
        names = answers.by_position(options) if wording.numbered else {}
        for words, key in ((answers.YES, wording.agree), (answers.NO, wording.decline)):
            names |= dict.fromkeys(words if key in options else (), key)
        return names

    def read(self, said: str) -> Answer:
        """An option where that is certain, free text where it is plainly that, and otherwise `UNCLEAR`."""
        text, offered = said.strip(), "; ".join(self.options.values())
        if not text:
            raise SaddError(
                _("An empty answer decides nothing. Answer with one of: {options}.").format(options=offered)
            )
        wording, named, short = self.wording, self._names(), self._shorthands()
        if key := look_up(text, short | named):
            return self.choose(key)
        if look_up(text, self._withdrawn()):
            raise SaddError(_("'{text}' is not on offer here. Answer: {options}.").format(text=text, options=offered))
        # Where free text is welcome, "4 - not 3 - is right" and "no, the other one" are free text.
        heads = named if wording.text else short | named
        if answer := self._option_and_reason(text, heads):
            return answer
        if wording.is_numeric and re.search(r"\d", text):
            return self._answer(wording.text, text)
        may_be_option = answers.may_name(text, named) or answers.letters_chosen(text) & set(self.ask.options)
        if self._takes_words:
            return self._answer(wording.text if not may_be_option and self._is_own_words(text) else UNCLEAR, text)
        # The budget is asked about from outside any workflow, so no second question can follow.
        if self.ask.gate != "budget" and (may_be_option or self._is_no_note(text)):
            return self._answer(UNCLEAR, text)
        raise SaddError(_("'{text}' is not an option. Answer: {options}.").format(text=line(text, 80), options=offered))

    def _withdrawn(self) -> dict[str, str]:
        options = self.wording.options
        labels = [(key, self._filled(options[key], it)) for key in self.ask.without for it in messages.languages()]
        return {name: key for key, label in labels for name in (key, *answers.spellings(label))}

    def _option_and_reason(self, text: str, heads: dict[str, str]) -> Answer | None:
        """A label may itself open with "Yes," or hold a colon, so the longest name that the text opens with counts."""
        marks = re.finditer(r"[:：\n]| [—–-] ", text[: answers.LONGEST_UNCLEAR + 3])
        splits = [(text[: it.start()], text[it.end() :].strip(), it[0] in ":：") for it in marks][::-1]
        for head, reason, is_marked in (*splits, (*answers.after_yes_or_no(text), False)):
            if key := look_up(head, heads):
                is_certain = self._stands(key, head, reason, is_marked=is_marked)
                return self.choose(key, reason) if is_certain else self._answer(UNCLEAR, text)
        return None

    def _stands(self, key: str, head: str, reason: str, *, is_marked: bool) -> bool:
        """After a colon, the user has said that the rest is their reason, and it may well have a "not" in it."""
        if key == self.wording.text and self._takes_words:
            return not answers.steers(reason)
        named, bare = look_up(reason, self._names()), answers.without_courtesy(head)
        if not is_marked and bare in (*answers.YES, *answers.NO):
            # People say yes to the question, to the recommendation, or to what they are about to add.
            return named == key or answers.is_courtesy(reason, after_yes=bare in answers.YES)
        if len(bare) == 1 and answers.letters_chosen(reason) & (set(self.ask.options) - {key}):
            return False
        return named in ("", key) and not answers.opens_with_contrast(reason)

    def _is_no_note(self, text: str) -> bool:
        """Where a bare resume has a default, any text that is refused here becomes a note, and the run goes on."""
        return not self._is_own_words(text) if self.wording.resume else answers.steers(text)

    def _is_own_words(self, text: str) -> bool:
        wording = self.wording
        if wording.is_open:
            return answers.is_plainly_an_answer(text)
        is_pick = wording.picks and picked_numbers(text, most=0) is not None
        return is_pick or answers.is_plainly_guidance(text, list(self.ask.options.values()))
