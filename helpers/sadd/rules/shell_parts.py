"""The simple commands in a shell line, written so that the host can match its rules against each."""

import re
from collections.abc import Iterator

_QUOTED = r"""'(?:[^'{\s]| )*'|"(?:[^"{\s$`\\]| )*\""""
_PLAIN = rf"""(?!~\[|(?<!\S)=\w)[^\s'"\\(){{}}$`#;&|<>]|{_QUOTED}"""
# With one of these in a line, an older host matches no ask rule against the rest of it.
_BLINDING = (
    r"(?:source|\.|eval|exec|trap|declare|typeset|local|readonly|let|alias|hash|enable|builtin|command"
    r"|(?:env|timeout|nice|stdbuf) -\S*)(?![^\s;&|])"
)
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?\s*(['"\\]?)(\w+)['"]?([^\n]*)\n(.*?)\n\s*\2(?=\n|$)""", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<space>[ \t]+|\\\n)|(?P<redirect>\d*(?:&>>?|[<>]&|<<<|>[>|]?|<)(?!\())|(?P<end>[;&|\n])"""
    r"""|(?P<open>[$<>]?\()|(?P<close>\))|'[^']*'|\$\{[^{}`(]*\}|\\.|.""",
    re.DOTALL,
)
_IN_QUOTES = re.compile(r"(?P<open>\$\()|\\.|.", re.DOTALL)
_LEADS_IN = re.compile(r"[{}!]|if|then|elif|else|fi|while|until|do|done|esac|time|eval|exec|\w+=.*", re.DOTALL)
_NO_COMMANDS = ("for", "case", "select", "function", "[[")


def _starts_a_part(words: str, command: str) -> bool:
    return bool(re.search(rf"(?:^|[;&|])\s*(?:(?:!|time|\w+=\S*) +)*{words}", re.sub(_QUOTED, "_", command)))


def _is_list(command: str) -> bool:
    """Whether it has only words, pipes, separators and redirections."""
    has_syntax = "<<" in command or _starts_a_part(r"(?:if|for|while|until|case|select|\[\[)\s", command)
    return not has_syntax and bool(re.fullmatch(rf"(?:{_PLAIN}|[ ;&|<>])+", command))


def is_plain(command: str) -> bool:
    """Whether every host finds each of its parts by itself."""
    return _is_list(command) and not _starts_a_part(_BLINDING, command)


def is_simple(command: str) -> bool:
    """Whether it is one command of plain words, and leaves the shell as it was."""
    return _is_list(command) and bool(re.fullmatch(rf"(?!\s*(?:cd|pushd|eval|exec)\b)(?:{_PLAIN}| )+", command))


def of_parts(command: str) -> str:
    """A line that runs nothing and names the parts that a host could miss. Empty if there are none."""
    named = [] if is_plain(command) else [part for part in parts(command) if not re.match(_BLINDING, part)]
    return " || ".join(["true", *named]) if named else ""


def never_run(command: str) -> str:
    """A line that holds the command and runs none of it."""
    if not _is_list(command):
        return f"if false; then\n{command}\nfi"
    # The host cuts a line at each pipe, and half an `if` matches no rule.
    between = rf"({_QUOTED}|&&|&>|[<>|]&)|\|\||[;&]"
    return "false && " + re.sub(between, lambda it: it[1] or "&&", command.rstrip("; &"))


def allow_rules(command: str) -> list[str]:
    """The rules that together allow it. There are none for a command that is not plain."""
    each = [command] if is_simple(command) else parts(command) if is_plain(command) else []
    return [f"Bash({part})" for part in each]


def parts(command: str) -> list[str]:
    """Those in groups and substitutions too. In a word that is not plain, `_` stands for what the shell would read."""
    found: list[list[str]] = []

    def without_body(document: re.Match[str]) -> str:
        if not document[1]:
            _read_quoted(document[4].replace('"', ""), 0, found)
        return document[3]

    _read(_HERE_DOCUMENT.sub(without_body, command), 0, "", found)
    return list(dict.fromkeys(_written(found)))


def _read(text: str, at: int, closing: str, found: list[list[str]]) -> int:
    """Add the words of each command up to `closing`, and return the position after that."""
    found.append(words := [""])
    while token := _TOKEN.match(text, at):
        at, kind = token.end(), token.lastgroup
        if token[0] == closing:
            break
        if token[0] == "#" and not words[-1]:
            at = (text + "\n").index("\n", at)
        elif kind in ("end", "close"):
            found.append(words := [""])
        elif kind in ("space", "redirect"):
            words += [">", ""] if kind == "redirect" else [""]
        elif kind == "open" or token[0] == "`":
            at = _read(text, at, ")" if kind else "`", found)
            words[-1] += "$" * (token[0] != "(")
            if token[0] == "(":
                found.append(words := [""])
        elif token[0] == '"':
            at = _read_quoted(text, at, found)
            words[-1] += text[token.start() : at]
        else:
            words[-1] += token[0]
    return at


def _read_quoted(text: str, at: int, found: list[list[str]]) -> int:
    while token := _IN_QUOTES.match(text, at):
        at = token.end()
        if token[0] == '"':
            break
        if token.lastgroup or token[0] == "`":
            at = _read(text, at, ")" if token.lastgroup else "`", found)
    return at


def _written(commands: list[list[str]]) -> Iterator[str]:
    for command in commands:
        typed = list(filter(None, command))
        words = [word for before, word in zip(["", *typed], typed, strict=False) if ">" not in (before, word)]
        while words and _LEADS_IN.fullmatch(words[0]):
            words.pop(0)
        if words and words[0] not in _NO_COMMANDS:
            yield " ".join(map(_inert, words))


def _inert(word: str) -> str:
    if re.fullmatch(f"(?:{_PLAIN})+", word):
        return word
    return re.sub(r"[^\w./=:,+@-]+", "_", re.sub(r"""['"\\]""", "", word)).lstrip("=")[:60] or "_"
