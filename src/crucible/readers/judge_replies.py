"""From a judge's raw reply to a score or a choice. Anything doubtful is neither."""

import re
import unicodedata
from decimal import Decimal

from crucible.model.judge import Judge, Reply

Ruling = int | Decimal | str
"""A score; or "A", "B" or "tie"."""

_CHOICES = {"a": "A", "b": "B", "tie": "tie"}
_NUMBER = r"-?[0-9]{1,9}(?:\.[0-9]{1,400})?(?:e[-+]?[0-9]{1,3})?"


def mentions(text: str, label: str) -> bool:
    """Whether a judge that repeats this text, tidied up, could spell the label."""
    return _letters(label) in _letters(text)


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "", unicodedata.normalize("NFKD", text).casefold())


def ruling_of(reply: Reply, label: str, judge: Judge, *, bare: bool) -> Ruling | None:
    """`bare` admits a value with no label. A model's may be an echo of the text, so only programs get it."""
    if reply.cut_off:
        return None
    text = re.sub(r"[*`]", "", reply.answer)
    before, *after = re.split(rf"\b{re.escape(label)}[ \t]*:", text, flags=re.IGNORECASE | re.ASCII)
    if not after:
        return _value(text.strip(), judge) if bare else None
    # "I would not give Score: 5" is no ruling, so the label has to open a line or a sentence.
    lead = re.split(r"[\n.!]", before)[-1].strip(" \t#").lower()
    if len(after) > 1 or lead not in ("", "final", "overall"):
        return None
    line, _, rest = after[0].strip().partition("\n")
    value = _value(line.strip().removesuffix("."), judge)
    rivals = any(_value(later.strip().removesuffix("."), judge) is not None for later in rest.splitlines())
    return None if rivals else value


def _value(text: str, judge: Judge) -> Ruling | None:
    if judge.scale is None:
        return _CHOICES.get(text.lower().removeprefix("answer "))
    low, high = judge.scale
    if not (match := re.fullmatch(rf"({_NUMBER})(?: ?(?:/|out of) ?{high})?", text)):
        return None
    score = Decimal(match[1])
    if not low <= score <= high:
        return None
    return int(score) if score == int(score) else score
