"""A question for the user, in their language, and reading what they answer."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import msgspec
from msgspec import Struct

from sadd import plugin, templates
from sadd.engine.records import Answer
from sadd.engine.requests import Ask
from sadd.engine.run import Run
from sadd.errors import SaddError
from sadd.text import line, printable

# Any gate's option with this key stops the run and leaves the question open for a resume.
STOP = "stop"
_PLAIN_WORDS = {"yes": ("yes", "y", "ok", "はい"), "no": ("no", "n", "いいえ")}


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


@cache
def catalogue(language: str) -> dict[str, Wording]:
    return msgspec.yaml.decode((plugin.ROOT / f"templates/gates/{language}.yaml").read_bytes(), type=dict[str, Wording])


@dataclass
class Gate:
    run: Run
    ask: Ask

    @property
    def wording(self) -> Wording:
        """Behaviour is declared in the English catalogue, and a translation gives only the words."""
        return catalogue("en")[self.ask.gate]

    @property
    def _local(self) -> Wording:
        return catalogue(self.run.language)[self.ask.gate]

    def _filled(self, source: str) -> str:
        text = templates.environment().from_string(source).render(run=self.run, **self.ask.values)
        return printable(text).strip()

    @property
    def question(self) -> str:
        return self._filled(self._local.question)

    @property
    def context(self) -> str:
        return self._filled(self._local.context)

    @property
    def options(self) -> dict[str, str]:
        own = {key: self._filled(label) if "{" in label else label for key, label in self._local.options.items()}
        return {key: label for key, label in {**self.ask.options, **own}.items() if key not in self.ask.without}

    def choose(self, key: str, text: str = "") -> Answer:
        return Answer(key, text, self.ask.gate, self.question, self.options.get(key, ""))

    def _names(self) -> dict[str, str]:
        """Each option's key and its label in either language, with or without a closing "(recommended)"."""
        names: dict[str, str] = {}
        for position, (key, label) in enumerate(self.options.items(), 1):
            labels = (label, self.wording.options.get(key, label), f"{position}. {label}")
            bare = (re.sub(r"\s*[(（][^()（）]*[)）]$", "", label) for label in labels)
            names |= dict.fromkeys(map(_plain, (key, *labels, *bare)), key)
        return names

    def _shorthands(self) -> dict[str, str]:
        options, wording = self.options, self.wording
        names: dict[str, str] = {}
        for position, key in enumerate(options if wording.numbered else ()):
            names |= {str(position + 1): key, chr(ord("a") + position): key}
        for word, key in (("yes", wording.agree), ("no", wording.decline)):
            names |= dict.fromkeys(_PLAIN_WORDS[word] if key in options else (), key)
        return names

    def read(self, said: str) -> Answer:
        """An option's label, key, number or letter, perhaps with `: a reason`; or else free text."""
        options, text = self.options, said.strip()
        if not text:
            raise SaddError(f"An empty answer decides nothing. Answer with one of: {'; '.join(options.values())}.")
        wording, named, short = self.wording, self._names(), self._shorthands()
        if key := (short | named).get(_plain(text)):
            return self.choose(key)
        withdrawn = (it[key] for key in self.ask.without for it in (wording.options, self._local.options))
        terse = () if wording.is_open else (*_PLAIN_WORDS["yes"], *_PLAIN_WORDS["no"], STOP, "cancel")
        if _plain(text) in map(_plain, (*self.ask.without, *withdrawn, *terse)):
            raise SaddError(f"'{text}' is not on offer here. Answer: {'; '.join(options.values())}.")
        # Where free text is welcome, "4 - not 3 - is right" and "no, the other one" are free text.
        heads = named if wording.text else short | named
        prefixed = re.match(r"(yes|no|はい|いいえ)[,、.](.*)", text, re.IGNORECASE | re.DOTALL)
        prefixed = prefixed or re.match(r"(.{1,200}?)(?:[:：\n]| [—–-] )(.*)", text, re.DOTALL)
        if prefixed and (key := heads.get(_plain(prefixed[1]))):
            return self.choose(key, prefixed[2].strip())
        if not self.wording.text:
            raise SaddError(f"'{line(text, 80)}' is not an option. Answer: {'; '.join(options.values())}.")
        return Answer(self.wording.text, text, self.ask.gate, self.question)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" ().。\"'")
