"""Whether a bound holds a quantity to a figure that the prose gives."""

import re
from fractions import Fraction

from msgspec.structs import replace

from crucible.expect.bound import Bound
from crucible.prose.figures import OPPOSITE, Figure
from crucible.prose.limits import Limit, scaled

ROUGH = Fraction(1, 5)
"""How far a bound may fall short of "about N", and how far a range around a plain N may reach."""
ROUGH_SHARE = Fraction(1, 20)
"""The same for a share, in points."""
ROUNDING = Fraction(3, 100)
"""A factor that is turned upside down has to be rounded: new / old <= 0.34 backs "3x faster"."""

_FAILURES = r"fail|err|wrong|miss|false|flak|crash|incorrect|bad|loss|violation"
_FACTORS = r"speed ?up|ratio\b|factor|slow ?down"
_CHANGES = r"overhead|sav|reduc|improv|change|gain"
_OTHER_MEASURES = r"acc|cover|lines|branches|score|recall|precision|rate|latency|time\b|duration|size|memory"


def backs(limit: Limit, figure: Figure) -> bool | None:
    """None where the figure is not of the limit's kind."""
    if figure.unit != limit.bound.unit:
        return None
    if figure.unit and figure.side == "most" and figure.noun == "of" and len(limit.bound.ends) == 2:
        low, high = limit.bound.ends  # "Within 5 ms of" a value, which the bound has in its middle.
        return high - low <= 2 * figure.high and not limit.bound.negated
    if figure.unit:
        return _holds(_unsigned(limit.bound) if limit.shape == "difference" else limit.bound, figure)
    if limit.shape == "count" or figure.kind == "count":
        return _backs_count(limit, figure)
    if figure.kind == "factor":
        return _backs_factor(limit, figure)
    if figure.kind == "share":
        return _backs_share(limit, figure)
    if limit.shape == "ratio":
        return False if limit.bound.ends == [1] else None
    is_gap = limit.shape == "difference" or re.search(_CHANGES + "|delta|diff|gap", limit.names)
    return _holds_change(limit.bound, figure, in_points=True) if is_gap else None


def _backs_count(limit: Limit, figure: Figure) -> bool | None:
    bound = limit.bound
    if figure.kind == "share" and figure.low == 1:
        counts_failures = bound.high is not None and re.search(r"\bfail", limit.names)
        return bound.holds_for_none(Fraction(1), None) if counts_failures else None
    # A bare number is a promise only about the very thing that the bound counts.
    is_same_thing = len(figure.noun) > 3 and figure.noun[:4] in limit.names
    is_same_thing &= bool(re.search(_FAILURES, limit.names)) == bool(re.search(_FAILURES, figure.noun))
    is_same_side = (bound.low if figure.side == "least" else bound.high) is not None
    if figure.kind != "count" or not (is_same_thing and is_same_side):
        return None
    if limit.shape != "count":
        is_same_scale = limit.shape == "value" and not bound.shown_unit and bound.ends[0] > 1
        return _holds(bound, figure) if is_same_scale else None
    low = None if bound.low is None else bound.low + bound.low_strict
    return _holds(Bound(low, None if bound.high is None else bound.high - bound.high_strict), figure)


def _backs_factor(limit: Limit, figure: Figure) -> bool | None:
    bound, names, percent = limit.bound, limit.names, figure.percent
    if limit.shape == "ratio" or bound.shown_unit == "x":
        return _holds_apart(bound, figure)
    if percent is not None and limit.shape != "rate":
        if _holds_change(bound, replace(figure, kind="points", low=percent, high=percent)):
            return not re.search(_FACTORS, names) or bool(bound.shown_unit) or _holds_apart(bound, figure)
        if limit.shape == "difference":
            return False
    # A lone field may be a ratio or a change that a script worked out. Its name can rule that out.
    if not re.search(f"{_FACTORS}|{_CHANGES}", names):
        is_unlike = bool(bound.shown_unit) and percent is None
        is_unlike |= not any(bound.ends) or (bound.low is None and bound.ends[0] > 10)
        if is_unlike or limit.shape != "value" or re.search(f"{_OTHER_MEASURES}|{_FAILURES}", names):
            return None
    if bound.shown_unit == "%" and "ratio" not in names:
        return percent is None and _holds_apart(_rest(bound), figure)
    is_small_change = percent is not None and bool(re.search(_CHANGES, names))
    return not is_small_change and _holds_apart(bound, figure)


def _backs_share(limit: Limit, figure: Figure) -> bool | None:
    bound = limit.bound
    if limit.shape == "difference" or (limit.shape == "ratio" and bound.ends == [1] and not bound.shown_unit):
        return None
    if bound.shown_unit == "x" or (limit.shape == "ratio" and bound.ends[-1] > 1):
        if figure.noun not in ("of", "as") or not figure.low:
            return None
        # "Uses 40% of the memory" is a factor of 2.5.
        side = OPPOSITE[figure.side]
        return _holds_apart(
            bound, replace(figure, kind="factor", side=side, low=1 / figure.high, high=1 / figure.low)
        )
    if not bound.shown_unit and (bound.ends[-1] > 100 or re.search(_FACTORS, limit.names)):
        return None if not _holds(bound, figure) or bound.ends[-1] > 1 else True
    is_rating = figure.out_of and not bound.shown_unit and 1 < bound.ends[-1] <= figure.out_of
    bound = scaled(bound, 1 / figure.out_of) if figure.out_of and is_rating else _as_fraction(bound)
    if _holds(bound, figure):
        return True
    # An error rate of at most 5% backs "95% accurate". But at most 30% does not back "at least 30%".
    rest, half = _rest(bound), Fraction(1, 2)
    if figure.value == half:
        return bool(re.search(_FAILURES, limit.names)) and _holds(rest, figure)
    return all((end > half) == (figure.value > half) for end in rest.ends) and _holds(rest, figure)


def _holds(bound: Bound, figure: Figure) -> bool:
    slack = _slack(bound, figure)
    is_floor = figure.side != "most" and bound.low is not None and bound.low >= figure.low * (1 - slack)
    is_cap = figure.side != "least" and bound.high is not None and bound.high <= figure.high * (1 + slack)
    return (is_floor or is_cap) and not bound.negated


def _holds_change(bound: Bound, figure: Figure, in_points: bool = False) -> bool:
    """A bare 1 between two scores may be one point. It is hardly the whole scale."""
    is_one_point = in_points and not bound.shown_unit and any(abs(end) == 1 for end in bound.ends)
    return _holds(_unsigned(scaled(bound, Fraction(1, 100)) if is_one_point else _as_fraction(bound)), figure)


def _holds_apart(ratio: Bound, figure: Figure) -> bool:
    """Which of the two quantities is on top cannot be known, so the ratio is tried both ways up."""
    low, high = (1 / end if end and end > 0 else None for end in (ratio.high, ratio.low))
    rounding = ROUNDING * (1 - 1 / figure.value)
    turned = replace(figure, low=figure.low * (1 - rounding), high=figure.high * (1 + rounding))
    if figure.percent is not None and figure.percent < 1:
        turned = replace(turned, high=max(turned.high, 1 / (1 - figure.percent)))
    # Upside down, ">= 2x" would also back "at most 2x". A cap has to let the two be equal.
    upside_down = Bound(low, high if high is None or high >= 1 else None, negated=ratio.negated)
    if figure.side == "either" and ratio.high is not None and ratio.high < 1:
        ratio = replace(ratio, high=None)
    return _holds(ratio, figure) or _holds(upside_down, turned)


def _slack(bound: Bound, figure: Figure) -> Fraction:
    value = figure.value
    is_around = len(bound.ends) == 2 and not figure.is_limit and bound.holds_for_all(value, value)
    if not (figure.is_rough or is_around):
        return Fraction(0)
    if figure.kind == "factor":
        return min(ROUGH, (value - 1) / value / 2)
    return min(ROUGH, ROUGH_SHARE / value) if figure.kind == "share" and value else ROUGH


def _as_fraction(bound: Bound) -> Bound:
    """A bare bound above 1 on a share is in percent: accuracy >= 95."""
    is_percent = not bound.shown_unit and any(abs(end) > 1 for end in bound.ends)
    return scaled(bound, Fraction(1, 100)) if is_percent else bound


def _unsigned(bound: Bound) -> Bound:
    """Prose gives the size of a difference: `new - old <= -10 ms` backs "saves 10 ms"."""
    if any(end > 0 for end in bound.ends):
        return bound
    low, high = (end and -end for end in (bound.high, bound.low))
    return Bound(low, high, negated=bound.negated)


def _rest(bound: Bound) -> Bound:
    low, high = (None if end is None else 1 - end for end in (bound.high, bound.low))
    return Bound(low, high, negated=bound.negated)
