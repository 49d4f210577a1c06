from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crucible import InputError, Measurement, make_claim, verdict_for
from crucible.base.numbers import exact, parse_decimal, stored
from crucible.expect.bound import Bound
from crucible.expect.reading import Reading
from crucible.model.claim import Procedure
from crucible.model.measurement import Pin, Spec
from crucible.model.source import Source

SEALED = make_claim("it holds", "it is off", tolerance=0.5)
OPEN = make_claim("it holds", "it is off")
NAN, INF = float("nan"), float("inf")


def outcome(claim, measurement, pin=None):
    verdict = verdict_for(claim, measurement, pin)
    assert verdict.grounds
    return verdict.lacks or verdict.status


@pytest.mark.parametrize(
    "claim, measurement, expected",
    [
        (make_claim("x", ""), Measurement(0, 1), "falsification"),
        (make_claim("x", "\u200b \u3164\ufeff"), Measurement(0, 1), "falsification"),
        (SEALED, None, "measurement"),
        (SEALED, Measurement(spec=Spec(1.0, "absent")), "measurement"),
        (SEALED, Measurement(NAN, claim_sha256=OPEN.sha256), "binding"),
        (SEALED, Measurement(0, unbound="left its page"), "binding"),
        *((SEALED, Measurement(bad, 9), "value") for bad in (None, NAN, INF, -1e-300, False, "0", "nan")),
        *((OPEN, Measurement(0.0, bad), "tolerance") for bad in (None, 0.0, -1.0, NAN, INF, True)),
        (SEALED, Measurement(0, 0.4), "tolerance"),
        (SEALED, Measurement(0.5), "MATCH"),
        (SEALED, Measurement(Decimal("0.5"), Fraction(1, 2), claim_sha256=SEALED.sha256), "MATCH"),
        (SEALED, Measurement(Decimal("0.50000000000000000000001")), "DRIFT"),
        (OPEN, Measurement(1e308, 5e-324), "DRIFT"),
    ],
)
def test_the_first_rung_that_applies_wins(claim, measurement, expected):
    assert outcome(claim, measurement) == expected


def test_a_pin_fixes_the_tolerance_and_the_spec():
    spec = Spec(1.0, "x")
    assert outcome(OPEN, Measurement(8, 10), Pin(0.5)) == "tolerance"
    assert outcome(OPEN, Measurement(0, 0.5, spec=spec, observed=1.0), Pin(0.5, spec)) == "MATCH"
    assert outcome(SEALED, Measurement(0, spec=Spec(9.0, "x"), observed=9.0), Pin(0.5, spec)) == "tolerance"


def test_a_boolean_is_no_tolerance():
    with pytest.raises(InputError, match="tolerance"):
        make_claim("x", "y", tolerance=True)


written = st.from_regex(r"[0-9]{1,22}(\.[0-9]{1,22})?(e-?[0-9]{1,3})?", fullmatch=True).filter(
    lambda text: abs(Decimal(text).adjusted()) < 900
)


@given(written, written)
def test_match_means_that_the_numbers_as_written_are_within_tolerance(deviation, tolerance):
    verdict = verdict_for(
        OPEN, Measurement(stored(parse_decimal(deviation)), stored(parse_decimal(tolerance)))
    )
    assert (verdict.status == "MATCH") == (0 < Fraction(tolerance) >= Fraction(deviation))
    assert verdict.margin is None or (verdict.margin >= 0) == (verdict.status == "MATCH")


@given(written)
def test_a_stored_number_is_the_number_that_was_written(text):
    assert exact(stored(parse_decimal(text))) == Fraction(text)


def measured(*expect, **keys):
    sources = {"s": Source(file="s.json"), "bad": Source(file="bad.json")}
    return make_claim("it holds", procedure=Procedure(expect, sources, **keys))


def noisy(observed, low, high):
    return Reading(observed, noisy=True, low=low, high=high, n=9)


@pytest.mark.parametrize(
    "reading, expected",
    [
        (noisy(3.0, 2.0, 4.0), "MATCH"),
        (noisy(3.0, 2.0, None), "MATCH"),
        (noisy(3.0, 1.9, 4.0), "samples"),
        (noisy(3.0, None, None), "samples"),
        (noisy(1.0, 2.5, 4.0), "samples"),
        (noisy(1.0, None, 1.9), "DRIFT"),
        (Reading(3.0, unit="s"), "value"),
        (Reading("nan"), "value"),
        (Reading(lacks="measurement", problem="gone"), "measurement"),
    ],
)
def test_only_a_whole_interval_decides(reading, expected):
    assert outcome(measured("mean(s.x) >= 2"), Measurement(readings=(reading,))) == expected


def test_the_weakest_part_is_named():
    verdict = verdict_for(measured("s.a > 1", "s.b > 1"), Measurement(readings=(Reading(9.0), Reading(1.5))))
    assert (verdict.status, verdict.margin) == ("MATCH", 0.5) and "s.b > 1" in verdict.grounds


@pytest.mark.parametrize(
    "control, expected",
    [
        ((Reading(0.0),), "MATCH"),
        ((Reading(5.0),), "control"),
        ((noisy(0.0, -1.0, 3.0),), "control"),
        ((), "control"),
    ],
)
def test_a_control_must_come_out_drift(control, expected):
    claim = measured("s.a > 1", control={"s": "bad"})
    assert outcome(claim, Measurement(readings=(Reading(5.0),), control=control)) == expected


ends = st.none() | st.integers(-2, 2).map(Fraction)
bounds = st.builds(Bound, ends, ends, st.booleans(), st.booleans()) | st.integers(-2, 2).map(
    lambda end: Bound(Fraction(end), Fraction(end), negated=True)
)


@given(bounds, bounds)
def test_a_tighter_bound_admits_nothing_new(tight, loose):
    points = [Fraction(half, 2) for half in range(-6, 7)]
    admitted = all(loose.holds_for_all(x, x) for x in points if tight.holds_for_all(x, x))
    assert admitted or not tight.implies(loose)
    assert tight.implies(tight)
