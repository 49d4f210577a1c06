"""The words of an expectation, and errors that point at one of them."""

import re
from typing import NamedTuple

from crucible.base.errors import InputError

MAX_LENGTH = 10_000

_NAME = r"[^\W\d]\w*"
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
# A slash with no spaces joins two units, unless what follows goes on as a source or a call would.
_UNIT = rf"(?!(?:and|or|not)\b)(?:%|×|{_NAME}(?:/(?>{_NAME})(?!\s*[.\[(]))?)"
_TOKEN = re.compile(
    rf"""(?:(?P<number>(?:{_DIGITS}(?:\.{_DIGITS})?|\.{_DIGITS})(?:[eE][+-]?[0-9]+)?)(?:\s*(?P<unit>{_UNIT}))?
    |(?P<name>p[0-9]+\.[0-9]+(?=\s*\()|{_NAME})
    |(?P<text>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    |(?P<sign>\+/?-|[<>=!]=|[-+*/()\[\].,<>=±≤≥≠]))\s*""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {"±": "+-", "+/-": "+-", "≤": "<=", "≥": ">=", "≠": "!="}
_MENDS = dict.fromkeys("'\"", "This text has no closing quote.")
_MENDS |= dict.fromkeys("‘’“”", "Write a plain quote, ' or \".")
_MENDS |= {
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not' or '!='.",
    "−": "Write a plain minus, -.",
}


class Token(NamedTuple):
    kind: str
    """number, unit, name, text, sign or end."""
    text: str
    at: int


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise error_at(text, MAX_LENGTH, f"an expectation may have {MAX_LENGTH:,} characters. Split it.")
    tokens, at = [], len(text) - len(text.lstrip())
    while at < len(text):
        match = _TOKEN.match(text, at)
        if not match:
            raise error_at(text, at, f"unexpected {text[at]!r}. {_MENDS.get(text[at], 'Remove it.')}")
        kind = match.lastgroup or ""
        if kind == "unit":
            tokens.append(Token("number", match["number"], at))
        tokens.append(Token(kind, _SPELLINGS.get(match[kind], match[kind]), match.start(kind)))
        at = match.end()
    return [*tokens, Token("end", "", len(text.rstrip()))]


def unquote(text: str) -> str:
    """A backslash escapes only a quote or itself, so that Windows paths can be written as they are."""
    return re.sub(r"""\\(['"\\])""", r"\1", text[1:-1])


def error_at(text: str, at: int, problem: str) -> InputError:
    """The problem, then the text with a caret under the spot."""
    start = max(0, at - 80)
    before = ("..." if start else "") + text[start:at]
    after = text[at : at + 60] + ("..." if len(text) > at + 60 else "")
    line = "".join(character if character.isprintable() else " " for character in before + after)
    return InputError(f"{problem}\n    {line}\n    {' ' * len(before)}^")
