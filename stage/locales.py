"""`make locales`: bring each file in locales/ up to date with the source. Name a language to begin its file."""

import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import polib
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.plurals import get_plural

from sadd import messages, plugin
from sadd.engine import gates

_TEMPLATE = "jinja2.ext:babel_extract"
_SOURCES = {"helpers/sadd/**/*.py": "python", "templates/**/*.j2": _TEMPLATE}
_JINJA = {"trim_blocks": "true", "lstrip_blocks": "true", "newstyle_gettext": "true", "silent": "false"}


def _marked(method: str, source: bytes) -> Iterator[polib.POEntry]:
    for _, ids, _, context in extract(method, BytesIO(source), DEFAULT_KEYWORDS, options=_JINJA):
        one, many = (ids, "") if isinstance(ids, str) else ids[:2]
        yield polib.POEntry(msgid=one, msgid_plural=many, msgctxt=context)


def _found() -> Iterator[polib.POEntry]:
    for glob, method in _SOURCES.items():
        for path in plugin.ROOT.glob(glob):
            yield from _marked(method, path.read_bytes())
    for name, gate in gates.declared().items():
        yield polib.POEntry(msgid=name, msgctxt=gates.TITLES)
        for text in filter(None, (gate.context, gate.question, *gate.options.values())):
            if gates.is_template(text):
                yield from _marked(_TEMPLATE, text.encode())
            else:
                yield polib.POEntry(msgid=text, msgctxt=gates.TEXTS)


def key(entry: polib.POEntry) -> tuple[str, str]:
    return entry.msgid, entry.msgctxt or ""


def used() -> list[polib.POEntry]:
    """Every message in the source, once. Where one id is used with and without a plural, the plural stands."""
    entries = {key(entry): entry for entry in sorted(_found(), key=lambda entry: entry.msgid_plural)}
    return [entries[name] for name in sorted(entries)]


def translations(entry: polib.POEntry) -> list[str]:
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def updated(path: Path, entries: list[polib.POEntry]) -> polib.POFile:
    """Sorted, unwrapped and without line numbers, so that two people's changes merge."""
    old = polib.pofile(str(path)) if path.exists() else polib.POFile()
    known = {key(entry): translations(entry) for entry in old if any(translations(entry))}
    plural = get_plural(path.stem)
    new = polib.POFile(wrapwidth=0)
    new.metadata = old.metadata or {
        "Language": path.stem,
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": plural.plural_forms,
    }
    for entry in entries:
        texts = known.get(key(entry), [""])
        kept = polib.POEntry(msgid=entry.msgid, msgid_plural=entry.msgid_plural, msgctxt=entry.msgctxt)
        if entry.msgid_plural:
            kept.msgstr_plural = dict(enumerate((texts + [""] * plural.num_plurals)[: plural.num_plurals]))
        else:
            kept.msgstr = texts[0]
        new.append(kept)
    return new


def main() -> None:
    entries = used()
    for language in sorted({*messages.languages(), *sys.argv[1:]} - {messages.ENGLISH}):
        path = messages.LOCALES / f"{language}.po"
        catalogue = updated(path, entries)
        catalogue.save(str(path))
        print(f"{path.name}: {len(catalogue.untranslated_entries())} of {len(catalogue)} messages to translate")


if __name__ == "__main__":
    main()
