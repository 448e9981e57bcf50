"""Rendering the plugin's Jinja templates. Values are only ever data: none is rendered a second time."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sadd import messages, plugin
from sadd.errors import SaddError
from sadd.messages import _
from sadd.terms import status_of, term
from sadd.text import code, codes, date_and_time, dollars, duration, fence, fit, inline, line

if TYPE_CHECKING:
    from jinja2 import Environment


# Models are briefed in English, whatever the user reads.
FOR_MODELS = ("agents/", "briefs/", "notices/live.", "notices/recap.")


def render(template: str, /, **values: object) -> str:
    from jinja2 import TemplateNotFound

    try:
        with messages.speaking(messages.ENGLISH if template.startswith(FOR_MODELS) else messages.current()):
            text = environment().get_template(f"{template}.j2").render(values)
    except TemplateNotFound as error:
        raise SaddError(
            _("The plugin's file {file} is missing from {folder}. Put it back, then resume.").format(
                file=error, folder=plugin.ROOT
            )
        ) from None
    return text.strip("\n") + "\n"


@cache
def environment() -> "Environment":
    import jinja2

    compiled = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sadd" / "templates"
    with suppress(OSError):
        compiled.mkdir(parents=True, exist_ok=True)
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader([plugin.ROOT / "templates", plugin.ROOT]),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(compiled)) if os.access(compiled, os.W_OK) else None,
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.i18n"],
    )
    jinja.install_gettext_callables(  # type: ignore[attr-defined]
        messages._, messages.ngettext, newstyle=True, pgettext=messages.pgettext
    )
    jinja.filters.update(
        {it.__name__: it for it in (fence, code, codes, inline, line, fit, duration, dollars, date_and_time)}
    )
    jinja.filters.update(term=term, status_of=status_of)
    jinja.filters["quoted"] = lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent)
    return jinja
