"""What people read, in their language. The English text is a message's id, and `locales/<language>.po` has the rest."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO

from sadd import plugin

ENGLISH = "en"
LOCALES = plugin.ROOT / "locales"

_current = ENGLISH


def languages() -> list[str]:
    return [ENGLISH, *sorted(path.stem for path in LOCALES.glob("*.po"))]


def current() -> str:
    return _current


def speak(language: str) -> None:
    """From now on. A process serves one run, so this is called where that run is started or opened."""
    global _current
    _current = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    before = _current
    speak(language)
    try:
        yield
    finally:
        speak(before)


@cache
def _catalogue(language: str) -> NullTranslations:
    """A stored run may be in a language whose file has gone. It goes on in English."""
    if language == ENGLISH or language not in languages():
        return NullTranslations()
    import polib

    return GNUTranslations(BytesIO(polib.pofile(str(LOCALES / f"{language}.po")).to_binary()))


def _(message: str) -> str:
    # To gettext, the empty id is that of the catalogue's header.
    return _catalogue(_current).gettext(message) if message else ""


def ngettext(one: str, many: str, number: int) -> str:
    return _catalogue(_current).ngettext(one, many, number)


def pgettext(context: str, message: str) -> str:
    """For a short message whose translation depends on where it stands."""
    return _catalogue(_current).pgettext(context, message)


def listing(items: Iterable[object]) -> str:
    return pgettext("between the items of a list", ", ").join(map(str, items))


def N_(message: str) -> str:  # noqa: N802
    """Marks a constant for the catalogue. Pass it to `_` where it is shown."""
    return message


def in_every_language(message: str) -> Iterator[str]:
    """For reading back what may have been written in any of them. Each catalogue is loaded only if it is reached."""
    return (in_language(language, message) for language in languages())


def in_language(language: str, message: str) -> str:
    return _catalogue(language).gettext(message)


def in_english(text: str, among: Iterable[str]) -> str:
    """The one of these messages that `text` is in some language, or else `text` itself."""
    return next((message for message in among if text in in_every_language(message)), text)
