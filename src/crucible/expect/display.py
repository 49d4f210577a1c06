"""Readings and bounds as people read them, with enough digits to show on which side a value lies."""

from fractions import Fraction
from functools import lru_cache

from crucible.base.numbers import digits_to_tell, exact, spell
from crucible.expect.bound import Bound
from crucible.expect.reading import Reading
from crucible.expect.units import SIZES, TIMES, parse_unit

_DECIMAL_SIZES = {name: scale for name, scale in SIZES.items() if "i" not in name}
_FITTING = {
    "s": {name: scale for name, scale in TIMES.items() if scale <= 1},
    "B": _DECIMAL_SIZES,
    "B/s": {f"{name}/s": scale for name, scale in _DECIMAL_SIZES.items()},
}
_LEAST_DIGITS = 3
_ALL_DIGITS = 17


def show_value(reading: Reading, bound: Bound) -> str:
    """Such as "1.62x [1.55, 1.70]" or "31.2 kB". Empty where nothing was observed."""
    value = exact(reading.observed)
    if value is None:
        return ""
    if not bound.fits(reading.unit):
        bound = Bound(unit=reading.unit)
    if bound.shown_unit == "true" and not reading.noisy:
        return show_number(value, bound)
    name, scale = _unit_for(value, reading.unit, bound)
    limits = [end / scale for end in bound.ends]
    low, high = exact(reading.low), exact(reading.high)
    if not reading.noisy or (low is None and high is None):
        return _with_unit(_telling(value / scale, limits), name)
    numbers = [None if number is None else number / scale for number in (value, low, high)]
    texts = iter(_together([number for number in numbers if number is not None], limits))
    middle, first, last = (
        open_end if number is None else next(texts)
        for number, open_end in zip(numbers, ("", "-inf", "inf"), strict=True)
    )
    return f"{_with_unit(middle, name)} [{first}, {last}]"


@lru_cache(maxsize=4096)
def show_bound(bound: Bound) -> str:
    """Such as ">= 2x", "== 0" or ">= 10 ms and <= 20 ms"."""
    if bound.low is not None and bound.low == bound.high:
        return f"{'!=' if bound.negated else '=='} {show_number(bound.low, bound)}"
    sides = ((">", bound.low, bound.low_strict), ("<", bound.high, bound.high_strict))
    return " and ".join(
        f"{sign}{'' if strict else '='} {show_number(end, bound)}"
        for sign, end, strict in sides
        if end is not None
    )


def show_number(value: Fraction, bound: Bound) -> str:
    """A value of the bound's dimension, in the unit that the claim wrote or else a fitting one."""
    if bound.shown_unit == "true" and value in (0, 1):
        return "true" if value else "false"
    name, scale = _unit_for(value, bound.unit, bound)
    return _with_unit(_telling(value / scale, [end / scale for end in bound.ends]), name)


def _unit_for(value: Fraction, dimension: str, bound: Bound) -> tuple[str, Fraction]:
    if bound.shown_unit not in ("", "true"):
        scale = parse_unit(bound.shown_unit).scale
        # 9 us reads better than 0.009 ms, however the bound was written.
        if (
            dimension not in _FITTING
            or value in bound.ends
            or not value
            or scale / 10 <= abs(value) < scale * 10**5
        ):
            return bound.shown_unit, scale
    if dimension not in _FITTING or not value:
        return dimension, Fraction(1)
    units = list(_FITTING[dimension].items())
    return next((unit for unit in reversed(units) if unit[1] <= abs(value)), units[0])


def _with_unit(number: str, unit: str) -> str:
    return number + unit if unit in ("", "%", "x") else f"{number} {unit}"


def _telling(value: Fraction, limits: list[Fraction]) -> str:
    if value.denominator == 1 and abs(value) < 10**15:
        return str(value)
    return spell(value, _digits(value, limits))


def _digits(value: Fraction, limits: list[Fraction]) -> int:
    # A third is never spelled in full, so a value that is the bound itself cannot be told from it.
    if value in limits and pow(10, value.denominator.bit_length(), value.denominator):
        return 6
    return digits_to_tell(value, limits)


def _together(numbers: list[Fraction], limits: list[Fraction]) -> list[str]:
    """With one count of digits, at which each tells its side and the ends stay apart."""
    for digits in range(_LEAST_DIGITS, _ALL_DIGITS):
        texts = [spell(number, digits) for number in numbers]
        shown = list(map(Fraction, texts))
        sides_kept = all(
            _side(near, limit) == _side(number, limit)
            for near, number in zip(shown, numbers, strict=True)
            for limit in limits
        )
        if sides_kept and (len(set(texts)) > 1 or len(set(numbers)) == 1):
            # Zeros that rounding left are kept, so that 1.70 does not look exact.
            return [
                text if near == number else _padded(text, digits)
                for text, near, number in zip(texts, shown, numbers, strict=True)
            ]
    return [_telling(number, limits) for number in numbers]


def _side(value: Fraction, limit: Fraction) -> int:
    return 0 if value == limit else 1 if value > limit else -1


def _padded(text: str, digits: int) -> str:
    lacking = digits - len(text.lstrip("-0.").replace(".", ""))
    if "e" in text or lacking <= 0:
        return text
    return text + ("" if "." in text else ".") + "0" * lacking
