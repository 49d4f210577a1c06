"""The figures that a sentence promises: amounts, read with the words around them."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from crucible.prose import words
from crucible.prose.amounts import Amount, amounts

Kind = Literal["factor", "share", "points", "time", "size", "rate", "count"]
Side = Literal["least", "most", "either"]

OPPOSITE: dict[Side, Side] = {"least": "most", "most": "least", "either": "either"}
_KINDS: dict[str, Kind] = {"s": "time", "B": "size", "B/s": "rate", "ops/s": "rate", "points": "points"}
_REACH = 100
"""How many characters on either side of an amount bear on it."""


class Figure(Struct, frozen=True):
    text: str
    start: int
    kind: Kind
    side: Side
    low: Fraction
    high: Fraction
    """The ends of a range such as 2-5x, in base units; else both are the one value.

    A factor says how far apart two things are, so it is 1 or more: "half the size" is at least 2.
    """
    unit: str = ""
    """The dimension of a time, size or rate."""
    percent: Fraction | None = None
    """Of a factor that was given as a change, such as "30% smaller"."""
    is_limit: bool = False
    """Whether the side was spelled out, as in "under" or "at least"."""
    is_strict: bool = False
    """Whether the value itself is ruled out, as by "under"."""
    is_rough: bool = False
    noun: str = ""
    """The word that follows, such as the thing counted; or the subject of "the score is at least 90"."""
    out_of: Fraction | None = None

    @property
    def value(self) -> Fraction:
        return self.high if self.side == "most" else self.low


def figures(text: str) -> list[Figure]:
    """What the text promises. Versions, input sizes, confidence levels and baselines are left out."""
    text = " ".join(re.sub(r"\*+|\b_+|_+\b|\]\([^()]*\)|[\[\]`]", "", text).replace("’", "'").split())
    text = re.sub(words.FACTOR_IN_FRONT, r"\1x", text)
    return list(_figures(text)) if words.may_hold_figure(text) else []


def _figures(text: str) -> Iterator[Figure]:
    for amount in amounts(text):
        before = re.split(words.CLAUSE_END, text[max(0, amount.start - _REACH) : amount.start].lower())[-1]
        after = text[amount.end : amount.end + _REACH].lower().removeprefix("+")
        spelled = text[amount.start : amount.end]
        if figure := _Setting(amount, spelled, before, after).figure():
            yield figure


class _Setting:
    """An amount, with the words of its clause that come before it and the words that follow."""

    def __init__(self, amount: Amount, spelled: str, before: str, after: str) -> None:
        self.amount, self.spelled, self.after = amount, spelled, after
        rough = re.search(words.ROUGHLY, before)
        self.is_rough = bool(rough)
        self.before = before[: rough.start()] if rough else before
        self.is_within = self._precedes(r"\bwithin (a factor of )?$")
        self.is_strict = self._precedes(words.STRICTLY) and not self._precedes(words.NEGATION)
        self.limit = self._limit()

    def figure(self) -> Figure | None:
        unit = self.amount.unit
        if self._precedes(words.BASELINE) and not self._precedes(words.RANGES_FROM):
            if self.amount.low == self.amount.high:
                return None
            if unit != "x":  # "From 80% to 95%" promises where it ends.
                self.amount = replace(self.amount, low=self.amount.high)
        if unit == "all":
            is_whole = self._follows(words.ALL_PASS) or self._precedes(words.PASSES)
            if self.spelled.lower() == "no":
                is_whole = self._follows(words.NONE_FAIL)
            hedged = re.search(words.NEGATION, self.before) or re.search(words.EXCEPT, self.after)
            return self._made("share", "least") if is_whole and not hedged else None
        if unit in ("x", "%") and self._precedes(r"\b(?:at|with) $") and self._follows(words.CONDITION):
            return None
        if unit == "x":
            return None if not self.before and self._follows(words.LARGER_INPUT) else self._factor()
        if unit == "%":
            return self._share()
        return self._measure(_KINDS[unit]) if unit else self._bare()

    def _factor(self) -> Figure | None:
        low, high = self.amount.low, self.amount.high
        spelled = self.spelled.lower()
        if spelled.startswith(("doubl", "tripl", "quadrupl", "halv")):
            is_verb = not spelled.endswith("e")
            is_factor = self._follows(words.SCALED_THING) and (is_verb or self._follows(" (the|your|its) "))
            is_factor = is_factor or (is_verb and self._precedes(words.MEASURE))
        else:
            is_factor = self._follows(words.COMPARED) or self._precedes(words.BY_FACTOR) or self.is_within
            is_factor = is_factor or (spelled[-1] in "x×e" and spelled != "twice" and self._ends_clause)
        if not is_factor or not low or self._follows(r" cross"):
            return None
        if high < 1:
            return self._made("factor", OPPOSITE[self.limit or "most"], 1 / high, 1 / low)
        return self._made("factor", self.limit or ("either" if self._is_cost else "least"))

    def _share(self) -> Figure | None:
        low, high = self.amount.low, self.amount.high
        if self._follows(words.NO_SHARE) or self._precedes(words.NO_SHARE_BEFORE):
            return None
        is_change = self._follows(words.CHANGE) or self._precedes(words.CHANGE_BEFORE) or self.is_within
        is_rating = self.amount.out_of and self._precedes(r"\b(?:scor|rat)(?:e[sd]?|ing)\b")
        if not is_rating and not re.search("%|cent|out of", self.spelled.lower()):
            if self._follows(words.PART_OF_MEASURE) and low and not is_change:
                side = self.limit or ("either" if self._follows(" as (fast|quick|good)") else "most")
                return self._made("factor", OPPOSITE[side], 1 / high, 1 / low)
            if not is_change and not self._follows(words.PART_OF_WHOLE):
                return None
        if not is_change:
            return self._made("share", self.limit or self._side_of_share())
        side = self.limit or ("either" if self._is_cost else "least")
        if high < 1 and (self._follows(words.DOWN) or re.search(words.DOWN_BEFORE, self.before)):
            return self._made("factor", side, 1 / (1 - low), 1 / (1 - high), is_change=True)
        return self._made("factor", side, 1 + low, 1 + high, is_change=True)

    def _measure(self, kind: Kind) -> Figure | None:
        if self.spelled.lower() == "a second" and not (self.limit or self._precedes(r"\b(in|takes?) $")):
            return None
        if kind == "points":
            is_points = "cent" in self.spelled or self._follows(words.CHANGE) or self._precedes("by $")
            return self._made(kind, self.limit or "least") if is_points or self.is_within else None
        is_input = self.limit != "most" and self._follows(words.INPUT[kind])
        if is_input or self._precedes(words.INPUT_BEFORE[kind]):
            return None
        usual: Side = "most" if self._precedes(words.SPENT) else "either"
        return self._made(kind, self.limit or ("least" if kind == "rate" else usual))

    def _bare(self) -> Figure | None:
        if self._precedes(words.FACTOR_OF) and self.amount.low >= 1:
            return self._made("factor", "most" if re.search(words.CAPPED, self.before) else "least")
        if 0 < self.amount.low < 1 and (self._precedes(words.SCORE_OF) or self._follows(words.SCORE)):
            return self._made("share", self.limit or self._side_of_share())
        if self.limit and self._ends_clause and (subject := re.search(words.SUBJECT, self.before)):
            return replace(self._made("count", self.limit), noun=subject[1])
        if not re.match(r" [a-z]", self.after) or self._precedes(words.INPUT_BEFORE["count"]):
            return None
        side = self.limit or ("most" if self.amount.high == 0 else None)
        return self._made("count", side) if side else None

    def _limit(self) -> Side | None:
        """The side that the words spell out, if they do."""
        unit = self.amount.unit
        if self.amount.implied:
            return "least" if self.amount.implied == "least" else "most"
        if trailing := re.match(words.TRAILING_LIMIT, self.after):
            return "least" if trailing["least"] else "most"
        found = re.search(words.LIMIT, self.before)
        if not found and (unit == "s" or (unit == "x" and self._precedes(words.NEGATION))):
            found = re.search(words.SPEED_LIMIT, self.before)
        if not found:
            is_gap = self._precedes(r"\bby $") or self._follows(words.CHANGE)
            return "most" if is_gap and self._precedes(words.DENIED_GAP) else None
        side: Side = "least" if found["least"] else "most"
        self.before = self.before[: found.start()]
        if re.search(words.DENIAL, self.before):
            self.before = re.sub(r"\b(?:no|not|never) $", "", self.before)
            return OPPOSITE[side]
        return "either" if re.search(words.NEGATION, self.before) else side

    def _side_of_share(self) -> Side:
        near = " ".join([*self.before.split()[-4:], *re.split(words.CLAUSE_END, self.after)[0].split()[:5]])
        if re.search(words.BAD_SHARE, near):
            return "either" if re.search(words.CATCHES, near) else "most"
        is_most_cases = self.amount.low * 2 > 1 and self._follows(r" of (?:the |all )?[a-z]+[^s]s\b")
        return "least" if is_most_cases or re.search(words.GOOD_SHARE, near) else "either"

    @property
    def _is_cost(self) -> bool:
        is_cost = self._follows(words.COST) or self._precedes(words.COST_BEFORE)
        return is_cost and not self._follows(words.GAIN)

    @property
    def _ends_clause(self) -> bool:
        return self._follows(r" ?(?:$|[,.;:!)]|(?:on|in|for|with|when|and|or|over|vs|than|compared)\b)")

    def _follows(self, pattern: str) -> bool:
        return bool(re.match(pattern, self.after))

    def _precedes(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.before))

    def _made(
        self,
        kind: Kind,
        side: Side,
        low: Fraction | None = None,
        high: Fraction | None = None,
        is_change: bool = False,
    ) -> Figure:
        amount = self.amount
        noun = re.match(r" ([a-z]+)", self.after)
        return Figure(
            self.spelled,
            amount.start,
            kind,
            side,
            low or amount.low,
            high or amount.high,
            unit=amount.unit if kind in ("time", "size", "rate") else "",
            percent=(amount.high if side == "most" else amount.low) if is_change else None,
            is_limit=self.limit is not None,
            is_strict=self.is_strict,
            is_rough=self.is_rough,
            noun=noun[1] if noun else "",
            out_of=amount.out_of,
        )
