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

# Any gate's option with this key stops the run and leaves the question open for a resume.
STOP = "stop"
_SYNONYMS = {"yes": ("y", "はい"), "no": ("n", "いいえ")}


class Wording(Struct, forbid_unknown_fields=True):
    question: str
    options: dict[str, str]
    context: str = ""
    # The choice that free text stands for. Without it, free text is refused.
    text: str = ""
    # The choice that a bare resume makes.
    resume: str = ""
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
        return catalogue("ja" if self.run.japanese else "en")[self.ask.gate]

    def _filled(self, source: str) -> str:
        text = templates.environment().from_string(source).render(run=self.run, **self.ask.values)
        return templates.printable(text).strip()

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

    def read(self, said: str) -> Answer:
        """An option's label, key, number or letter, perhaps with `: a reason`; or else free text."""
        options, text = self.options, said.strip()
        if not text:
            raise SaddError(f"An empty answer decides nothing. Answer with one of: {'; '.join(options.values())}.")
        names: dict[str, str] = {}
        for position, (key, label) in enumerate(options.items()):
            counted = (str(position + 1), chr(ord("a") + position)) if self.wording.numbered else ()
            labels = (label, self.wording.options.get(key, label))
            short = (re.sub(r"\s*[(（][^()（）]*[)）]$", "", label) for label in labels)
            names |= dict.fromkeys(map(_plain, (*counted, f"{position + 1}. {label}", *short)), key)
            names |= dict.fromkeys(map(_plain, (*labels, key, *_SYNONYMS.get(key, ()))), key)
        if _plain(text) in names:
            return self.choose(names[_plain(text)])
        withdrawn = (it[key] for key in self.ask.without for it in (self.wording.options, self._local.options))
        if _plain(text) in map(_plain, (*self.ask.without, *withdrawn)):
            raise SaddError(f"'{text}' is not on offer here. Answer: {'; '.join(options.values())}.")
        prefixed = re.match(
            r"(.{1,200}?)(?:[:：\n]| [—–-] )(.*)|(yes|no|はい|いいえ)[,、.](.*)", text, re.I | re.DOTALL
        )
        head, rest = filter(lambda part: part is not None, prefixed.groups()) if prefixed else ("", "")
        if _plain(head) in names:
            return self.choose(names[_plain(head)], rest.strip())
        if not self.wording.text:
            raise SaddError(f"'{templates.line(text, 80)}' is not an option. Answer: {'; '.join(options.values())}.")
        return Answer(self.wording.text, text, self.ask.gate, self.question)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" ().。\"'")
