"""Whether a page still says what a claim quotes from it."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from crucible.prose.markup import Markup

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("`\u00ad\u200b\u2060\ufeff\ufe0f", "")
    | {"…": "...", "×": "x", "μ": "µ", "|": " "}
)
# Marks of emphasis, but not those of 2 * 3, 2*3 or snake_case.
_EMPHASIS = re.compile(r"(?<![\w*])[*_]+(?=[^\s*_])|(?<=[^\s*_])[*_]++(?!\w)|(?<=-)-+")
# Chinese, Japanese and Thai put no space between words, so each character may start one.
_LETTER = r"(?:[^\W\d_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[\u0300-\u036f])"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|{_LETTER}+|\S")
_WORD = rf"(?:{_LETTER}|[\d_])"
_INSIDE = re.compile(
    "|".join(
        [
            rf"(?<={_WORD}){_WORD}",
            rf"(?<={_WORD})(?:'t\b|/{_LETTER})",  # can't, MB/s
            rf"(?<={_LETTER}'){_LETTER}|(?<=\b[Nn]on-)|(?<=\b[Uu]n-)",
            r"(?<=\d)(?:[.,/:^-]\d| \d{3}\b| ?[%‰])",  # 10.5, 10-20, 10 000, 10%
            r"(?<=\d[.,/:^-])\d|(?<=\d )\d{3}\b",
            r"(?<=[-.])(?<![\w.][-.])\d",  # -5, .5
        ]
    )
)


class Page:
    """The visible text of a page. `name` gives the kind of markup, by its extension."""

    def __init__(self, text: str, name: str) -> None:
        self._markup = Markup(text, name)
        self.blocks = self._markup.blocks
        blocks = (_plain(block.text) for block in self.blocks)
        self._text = "\n".join(filter(None, blocks))
        words = self._text.split()
        self._squeezed = "".join(words)
        self._word_ends = list(accumulate(map(len, words)))

    def quotes(self, claim_text: str) -> bool:
        """Whether the page holds the text in whole words and numbers, markup and white space aside."""
        return any(self._holds(_plain(reading)) for reading in self._markup.readings(claim_text))

    def _holds(self, quote: str) -> bool:
        tokens = _TOKEN.findall(quote)
        squeezed = "".join(tokens)
        found = self._squeezed.find(squeezed) if squeezed else -1
        while found >= 0:
            start, end = self._place(found), self._place(found + len(squeezed) - 1) + 1
            is_cut = _INSIDE.match(self._text, start) or _INSIDE.match(self._text, end)
            # "100kB" is "100 kB", but "1 0" is not "10", nor "now here" "nowhere".
            if not is_cut and _TOKEN.findall(self._text, start, end) == tokens:
                return True
            found = self._squeezed.find(squeezed, found + 1)
        return False

    def _place(self, squeezed_index: int) -> int:
        return squeezed_index + bisect_right(self._word_ends, squeezed_index)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _EMPHASIS.sub("", text.translate(_TYPOGRAPHY))).split())
