"""Units and their dimensions. Values are kept in seconds, bytes and fractions.

Things that are counted (operations, allocations, requests) have no dimension. So ns/op is a time,
B/op is a size, allocs/op is a bare number, and a count over a duration is in ops/s.
"""

import re
from fractions import Fraction
from functools import cache

from msgspec import Struct

from crucible.base.errors import InputError, nearest


class Unit(Struct, frozen=True):
    scale: Fraction
    """One of this unit, in base units."""
    dimension: str
    """"" for a bare number, else such as "s", "B", "B/s" or "ops/s"."""


TIMES = {
    "ps": Fraction(1, 10**12),
    "ns": Fraction(1, 10**9),
    "us": Fraction(1, 10**6),
    "ms": Fraction(1, 1000),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
}
SIZES = {"B": Fraction(1)}
SIZES |= {f"{prefix}B": Fraction(1000**power) for power, prefix in enumerate("kMGT", 1)}
SIZES |= {f"{prefix}iB": Fraction(1024**power) for power, prefix in enumerate("KMGT", 1)}
_COUNTED = ("op", "alloc", "item", "req", "request", "token", "row", "iter", "call")
_WORDS = {name: Unit(scale, "s") for name, scale in TIMES.items()}
_WORDS |= {name: Unit(scale, "B") for name, scale in SIZES.items()}
_WORDS |= {"%": Unit(Fraction(1, 100), ""), "x": Unit(Fraction(1), "")}
_WORDS |= {word + plural: _WORDS["x"] for word in _COUNTED for plural in ("s", "")}
_ALIASES = {"\u00b5s": "us", "\u03bcs": "us", "KB": "kB", "×": "x", "1": "x", "byte": "B", "bytes": "B"}
_ALIASES |= {"sec": "s", "second": "s", "seconds": "s"}


@cache
def parse_unit(text: str) -> Unit:
    """A unit as a claim or a source's `units` spells it, such as "ms", "%" or "MB/s"."""
    words = text.strip().split("/", 1)
    units = [_known(word) for word in words]
    for word, unit in zip(words, units, strict=True):
        if unit is None:
            raise InputError(f"unknown unit {word[:40]!r}. {nearest(word, _WORDS)}")
    return _quotient([unit for unit in units if unit])


@cache
def reported_unit(text: str) -> Unit:
    """A unit as a tool spells it. A word that is not known here names a thing that is counted.

    Go's custom metrics end in their unit, as in p99-ns or heap-B/op.
    """
    words = text.split("/", 1)
    return _quotient([_known(word.rpartition("-")[2]) or _WORDS["x"] for word in words])


def _known(word: str) -> Unit | None:
    word = word.strip()
    return _WORDS.get(_ALIASES.get(word, word))


def _quotient(units: list[Unit]) -> Unit:
    if len(units) == 1:
        return units[0]
    above, below = units
    return Unit(above.scale / below.scale, combined("/", above.dimension, below.dimension))


@cache
def combined(operator: str, left: str, right: str) -> str:
    """The dimension of a product or a quotient."""
    sign = 1 if operator == "*" else -1
    first, second = _powers(left), _powers(right)
    powers = {base: first.get(base, 0) + sign * second.get(base, 0) for base in "Bs"}
    above, below = (
        "*".join(
            base + (f"^{abs(power)}" if abs(power) > 1 else "")
            for base, power in powers.items()
            if power * side > 0
        )
        for side in (1, -1)
    )
    return f"{above or 'ops'}/{below}" if below else above


def _powers(dimension: str) -> dict[str, int]:
    return {
        base: side * int(power or 1)
        for side, part in zip((1, -1), dimension.split("/"), strict=False)
        for base, power in re.findall(r"\b([Bs])(?:\^([0-9]+))?", part)
    }


def describe(dimension: str) -> str:
    names = {"": "a bare number", "s": "a time", "B": "a size"}
    return names.get(dimension) or f"a quantity in {dimension}"
