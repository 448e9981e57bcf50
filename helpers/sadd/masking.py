"""Masking credentials: the values that are known to be secret, and whatever looks like one in a log.

detect-secrets supplies the vendors' token forms. Only its patterns are used, so nothing is verified over the network.
Its rules for assignments, URLs and keys are made for source code: they mask test output, backtrack on long lines, or
find only a key's first line. So those rules are here.
"""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from sadd.patterns import pattern

MASK = "[masked]"
_CHUNK = 2_000_000
_LONGEST_SECRET = 16_000

_COLOUR = pattern(r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\(B")
_LONG_WORD = pattern(r"[\w./+:%\\-]{20,}", re.ASCII)
_LONG_RUN = pattern(r"[\w-]{20,}", re.ASCII)
# Words in snake or camel case, lower-case words with hyphens, or hexadecimal digits.
_NAME_OR_HASH = pattern(
    r"(?:_|(?:[A-Z]?[a-z]{2,18}+(?![a-z])|A[st]|By|I[fns]|No|O[fnr]|To)++\d{0,4}+(?![^_])"
    r"|[A-Z]{1,15}+(?![^_])|[a-z]?\d{0,4}+(?![^_]))++"
    r"|(?:[a-z]{1,18}+(?![a-z])|\d{1,4}+(?![^_-])|[_-])++|[\da-f-]++"
)
# The detectors left out match IP addresses, hashes, account ids or words such as APPLICATION, or have a rule below.
_VENDORS = "AWS|Discord|GitHub|GitLab|JSON Web|Mailchimp|OpenAI|PyPI|SendGrid|Slack|Square|Stripe|Telegram"
_NEWER_TOKENS = r"sk-(?:ant|proj|svcacct|admin)-[\w-]{20}|github_pat_\w{22}|npm_[A-Za-z\d]{36}|[rs]k_test_\w{24}"
_URL = pattern(r"://[^\s:/@\"']{0,200}+:([^\s/\"'\[$<{*][^\s/\"']{0,200})@")
_HEADER = pattern(r"""(?:uthorization|UTHORIZATION)\\?["']?[:=,] ?b?\\?["']?(?:[A-Za-z]{3,9} )?([\w.~+/=-]{8,})""")
_BEARER = pattern(r"earer ([\w.~+/=-]{8,})")
_KEY_BLOCK = pattern(rf"BEGIN [A-Z\d ]{{0,20}}PRIVATE KEY(?:(?!BEGIN |END ).){{0,{_LONGEST_SECRET}}}+(?:END )?", re.S)
_KEY_LINE = pattern(r"(?<!\\)(?:[A-Za-z\d+/]{20,}+=*|[A-Za-z\d+/]{2,19}+=*+(?=(?:\\[rn]|\W|E ){1,40}?---- ?END ))")
# A vague name, such as `token` or `CACHE_KEY`, often holds something else, so its value must look secret too.
_ASSIGNMENT = pattern(
    r"(?=[PpSsTtAaCc_])(?P<name>(?i:pass(?:word|wd|phrase)|secret(?:_?key(?:_base)?)?|(?:api|access|account|private)"
    r"[_-]?key|credentials?|_pass|_pwd|_auth|(?P<vague>token|(?-i:_KEY))))"
    r"""(?:\\?["']\]?)? ?(?P<sign>=>|:=|=(?!=)|:(?!:))[ \t]{0,8}+(?:b?\\?(?P<quote>["']))?"""
    r"""(?P<value>(?(quote)(?:(?!\\?(?P=quote))[^\r\n])++|(?:[^\s"',;&)\]}\\]|[,;&)\]}](?=\w++(?![=:])))++))"""
)
# Constants, the names of variables, placeholders, paths and URLs.
_NO_SECRET = pattern(
    r"(?:(?i:true|false|none|null|undefined)|omit|include|same-origin|0x\w{1,8}|\$[A-Z_]+|[A-Z]+_[A-Z_]+)$"
    r"|\$[{(]|[<{\[(*]|%[(s]|[.~]{0,2}/[a-z.]++(?:/|$)|\w+://"
)
_CODE = pattern(r"[A-Za-z_]\w*+(?:[(\[<]|\??\.[A-Za-z_]|::)|[A-Z][a-z]+\d+(?:[A-Z][a-z]+)+$")
_IN_TEST_NAME = pattern(r"\s*(?:(?:not )?ok \d|# Subtest|--- [A-Z]{4}:|=== [A-Z]|[✓✔✕✖×●])|.*test\w*+\[[^\]]*+$")
_RANDOM_VALUE = pattern(r"""(?:\A|= ?|: |":)["']?(?!sha\d+-|/)([\w+/-]{24,200}+={0,2})(?:["']|\s*$)""", re.M | re.A)


def known_in(content: bytes) -> set[str]:
    """The credentials in a private file, if they are distinct enough to be replaced wherever they appear."""
    text = "" if b"\0" in content else content.decode(errors="replace")
    values = {text[start:end] for start, end in _find_secrets(text)}
    values.update(filter(_has_high_entropy, _RANDOM_VALUE.findall(text)))
    return {value for value in values if len(value) >= (16 if re.fullmatch(r"[A-Za-z_ .:-]+|\d+", value) else 8)}


def known_in_environment() -> set[str]:
    quoted = (f"{name}='{value}'" if '"' in value else f'{name}="{value}"' for name, value in os.environ.items())
    return set().union(*(known_in(os.fsencode(assignment)) for assignment in quoted))


def replace_known(text: str, known: Collection[str]) -> str:
    present = sorted((value for value in known if value and value in text), key=len, reverse=True)
    if not present:
        return text
    return re.sub("|".join(map(re.escape, present)), lambda match: MASK + "\n" * match[0].count("\n"), text)


def mask_file(source: Path, target: Path, known: Collection[str]) -> None:
    """Copy a log to another file, in bounded memory. A line in which something is masked loses its colours."""
    with (
        source.open(encoding="utf-8", errors="surrogateescape", newline="") as log,
        open(target, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as copy,
    ):
        os.fchmod(copy.fileno(), 0o600)
        text = log.read(_CHUNK)
        while text:
            more = log.read(_CHUNK)
            cut = _find_safe_cut(text, known) if more else len(text)
            copy.write(mask(text[:cut], known).encode(errors="surrogateescape"))
            text = text[cut:] + more


def _find_safe_cut(text: str, known: Collection[str]) -> int:
    """A place near the end where masking both sides apart gives what masking them together does."""
    last = len(text) - _LONGEST_SECRET
    starts = (text.rfind(mark, last - _LONGEST_SECRET, last) for mark in ("\n", "BEGIN "))
    for cut in (*(start for start in starts if start > 0), *(last - step**3 for step in range(20))):
        before, after = text[cut - _LONGEST_SECRET : cut], text[cut : cut + _LONGEST_SECRET]
        if mask(before, known) + mask(after, known) == mask(before + after, known):
            return cut
    return last


def mask(text: str, known: Collection[str]) -> str:
    plain = _COLOUR.sub("", text)
    rest, done = replace_known(plain, known), 0
    parts: list[str] = []
    for start, end in sorted(_find_secrets(rest)):
        if start >= done:
            parts += rest[done:start], MASK
        done = max(done, end)
    masked = "".join(parts) + rest[done:]
    if masked == plain:
        return text
    lines = zip(text.split("\n"), plain.split("\n"), masked.split("\n"), strict=True)
    return "\n".join(coloured if before == after else after for coloured, before, after in lines)


def _find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Spans that may overlap, and that never hold a line end."""
    for word in _LONG_WORD.finditer(text):
        if _may_hold_token(word[0]):
            yield from (it.span() for it in _tokens().finditer(text, *word.span()) if _may_hold_token(it[0]))
    for block in _KEY_BLOCK.finditer(text):
        lines = _KEY_LINE.finditer(text, *block.span())
        yield from (it.span() for it in lines if block[0].endswith("END ") or _has_high_entropy(it[0]))
    yield from (it.span(1) for it in _URL.finditer(text))
    for header in (_HEADER, _BEARER):
        yield from (it.span(1) for it in header.finditer(text) if not _is_name_or_code(it[1]))
    yield from (it.span("value") for it in _ASSIGNMENT.finditer(text) if _assigns_secret(it))


def _may_hold_token(word: str) -> bool:
    """Every token has a long random run. A log with only names and hashes does not wait for the library's import."""
    return not all(map(_NAME_OR_HASH.fullmatch, _LONG_RUN.findall(word)))


def _has_high_entropy(value: str) -> bool:
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{2,}|[a-z]{4,}|[A-Z]{0,5}[_.-]", value)))
    is_encoded = bool(re.fullmatch(r"[\w+/=.~-]{20,}", value)) and value not in (value.lower(), value.upper())
    return is_encoded and len(set(value)) >= 12 and in_words < 0.7 * len(value)


def _is_name_or_code(value: str) -> bool:
    is_plain = _CODE.match(value) or re.fullmatch(r"[\d.:_-]++|[^\d@#!$%^+=]++", value)
    return bool(is_plain) and not _has_high_entropy(value)


def _assigns_secret(match: re.Match[str]) -> bool:
    value, start = match["value"], match.start()
    if len(value) < 4 or _NO_SECRET.match(value):
        return False
    if _IN_TEST_NAME.match(match.string[max(0, start - 200) : start].rpartition("\n")[2]):
        return False
    is_variable = match["name"].isupper() and match.start("sign") == match.end("name") and match["sign"] == "="
    if match["quote"] and not is_variable and " " in value:
        return False
    if not match["vague"] and (match["quote"] or is_variable):
        return bool(match["quote"] or not _CODE.match(value) or re.search(r"\d", value))
    return len(value) >= (8 if match["vague"] else 6) and not _is_name_or_code(value)


@cache
def _tokens() -> re.Pattern[str]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class  # 200 ms to import.

    plugins: dict[str, Any] = get_mapping_from_secret_type_to_class()
    detectors = [plugin for name, plugin in plugins.items() if re.match(_VENDORS, name)]
    forms = [f"(?{'i' if it.flags & re.I else ''}:{it.pattern})" for each in detectors for it in each.denylist]
    # Starting only where a word does keeps the time linear. Some forms end early, as before a JWT's signature.
    start, rest = r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[23][\dA-F]))", r"[\w-]*+(?:\.[\w-]{6,}+)*+"
    return re.compile(f"{start}(?:{'|'.join(forms)}|{_NEWER_TOKENS}){rest}", re.ASCII)
