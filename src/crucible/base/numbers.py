"""Numbers as written are exact.

A float stands for its shortest decimal spelling, so 0.1 is one tenth. Floats then order just as
those decimals do, which keeps the common case fast. Whatever no float stands for is kept as text:
"numerator/denominator", or "nan", "inf" and "-inf", which JSON has no tokens for.
"""

import math
import re
import sys
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache

Number = float | str
"""The form that records hold."""

_NUMBERS = (float, int, Decimal, Fraction)
MAX_DIGITS = 1000
"""Bounds the digits and the exponent, since 1e999999999 written out would fill the memory."""


def parse_decimal(text: str) -> float | Decimal:
    """The number that `text` spells: a float where one stands for it. Raises ValueError past the limit."""
    near = float(text)
    if (len(text) <= 15 and 1e-300 < abs(near) < 1e300) or repr(near) == text:
        return near
    try:
        written = Decimal(text)
    except ArithmeticError:
        raise ValueError(f"the exponent of {text[:30]} is beyond {MAX_DIGITS}") from None
    if not written.is_finite() or written == Decimal(repr(near)):
        return near
    if len(text) > MAX_DIGITS or abs(written.adjusted()) > MAX_DIGITS:
        raise ValueError(f"{text[:30]} has more than {MAX_DIGITS} digits, or an exponent beyond that")
    return written


def is_number(value: object) -> bool:
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def exact(value: object) -> Fraction | None:
    """The exact value of a number or of its stored form; None for anything that cannot be used."""
    if isinstance(value, float):
        return _decimal_of(value) if math.isfinite(value) else None
    if isinstance(value, str):
        return Fraction(value) if re.fullmatch(r"-?[0-9]{1,4000}/[1-9][0-9]{0,3999}", value) else None
    if isinstance(value, Decimal):
        return Fraction(value) if value.is_finite() else None
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return Fraction(value)
    return None


@lru_cache(8192)
def _decimal_of(value: float) -> Fraction:
    return Fraction(*Decimal(float.__repr__(value)).as_integer_ratio())


def stored(value: int | float | Decimal | Fraction) -> Number:
    """The form of a number that a record holds, without loss."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else repr(float(value))
    if isinstance(value, int) and abs(value) <= 2**53:
        return float(value)
    fraction = exact(value)
    if fraction is None:
        return repr(float(value))
    near = clamped(fraction)
    return near if exact(near) == fraction else f"{fraction.numerator}/{fraction.denominator}"


def clamped(value: Fraction | float) -> float:
    """The nearest finite float that has the same sign."""
    try:
        near = float(value)
    except OverflowError:
        near = math.inf if value > 0 else -math.inf
    if math.isinf(near):
        return math.copysign(sys.float_info.max, near)
    if near == 0 and value != 0:
        return math.ulp(0) if value > 0 else -math.ulp(0)
    return near


def approximate(value: object) -> float | None:
    """A finite float for output, or None."""
    if type(value) is float:
        return value if math.isfinite(value) else None
    fraction = exact(value)
    return None if fraction is None else clamped(fraction)


def rounded(value: float) -> float:
    """A floating-point result cut to the 14 significant digits on which machines agree."""
    return float(f"{value:.14g}")


def to_digits(value: Fraction, digits: int) -> Decimal:
    """Rounded to `digits` significant digits; whole numbers stay whole."""
    whole_digits = len(str(abs(int(value))))
    context = Context(prec=max(digits, whole_digits if whole_digits <= 21 else 1))
    return context.divide(value.numerator, value.denominator).normalize(context)


def spell(value: Fraction, digits: int) -> str:
    decimal = to_digits(value, digits)
    return format(decimal, "f" if -7 < decimal.adjusted() < 21 else "g")


def digits_to_tell(value: Fraction, others: list[Fraction], least: int = 3) -> int:
    """How many significant digits show on which side of each of `others` the value lies."""
    digits, sides = least, [(value > other, value < other) for other in others]
    while digits < 4 * MAX_DIGITS:
        shown = to_digits(value, digits)
        if [(shown > other, shown < other) for other in others] == sides:
            break
        digits += 1 if digits < 40 else digits
    return digits


def plain(value: object) -> str:
    """A number in full, or as near as 17 digits come for a fraction that has no end."""
    if type(value) is float:
        return repr(value).removesuffix(".0")
    fraction = exact(value)
    if fraction is None:
        return "null" if value is None else str(value)
    ends = 10**MAX_DIGITS % fraction.denominator == 0
    return spell(fraction, 2 * MAX_DIGITS if ends else 17)
