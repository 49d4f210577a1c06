"""The words of each rung of the ladder. Records hold none of them, so they are free to improve."""

from typing import TYPE_CHECKING

from crucible.base.numbers import plain

if TYPE_CHECKING:
    from crucible.model.verdict import Verdict


def figures(verdict: "Verdict") -> tuple[str, str]:
    """What was found and what is needed, such as "1.62x [1.55, 1.70], n=30" and ">= 2x"; or empty."""
    if verdict.claim.procedure is None:
        found, tolerance = verdict.measurement and verdict.measurement.deviation, verdict.tolerance
        return (
            "" if found is None else f"deviation {plain(found)}",
            "" if tolerance is None else f"<= {plain(tolerance)}",
        )
    from crucible.expect.display import show_bound, show_value

    expectation, reading = verdict.claim.procedure.expectations[verdict.part], verdict.reading
    if reading is None or reading.observed is None:
        return "", show_bound(expectation.bound)
    value = show_value(reading, expectation.bound)
    if reading.note.startswith("of "):
        value += f" {reading.note}"
    elif reading.note == "no interval":
        value += f" ({reading.note})"
    if reading.n is not None:
        value += f", n={reading.n:,}"
    if verdict.claim.procedure.exact:
        value += ", exact"
    return value, show_bound(expectation.bound)


def no_falsification(verdict: "Verdict") -> str:
    return "Nothing could refute it. Add a 'falsification' or an 'expect' to the claim."


def vacuous(verdict: "Verdict") -> str:
    assert verdict.claim.procedure and verdict.expectation
    return _of_part(verdict, cannot_fail(verdict.claim.procedure.vacuity(verdict.expectation)))


def cannot_fail(reason: str) -> str:
    return f"The bound cannot fail: {reason.rstrip('.')}. Set one that a bad result would break."


def not_measured(verdict: "Verdict") -> str:
    if verdict.claim.procedure:
        return "It was not measured. Run `crucible check`."
    return "No measurement was supplied. Give one with --measurements or --substrate, or add an 'expect'."


def not_observed(verdict: "Verdict") -> str:
    assert verdict.measurement and verdict.measurement.spec
    return f"The substrate has no {verdict.measurement.spec.observe!r}. Add that key to it."


def problem(verdict: "Verdict") -> str:
    assert verdict.reading
    return _of_part(
        verdict, verdict.reading.problem or "The value cannot be used. Check the source's output."
    )


def unbound(verdict: "Verdict") -> str:
    assert verdict.measurement
    return verdict.measurement.unbound or (
        "The measurement's 'claim_sha256' is that of another claim. Measure the claim as it now stands."
    )


def unusable_deviation(verdict: "Verdict") -> str:
    assert verdict.measurement
    if spec := verdict.measurement.spec:
        numbers = f"observed {plain(verdict.measurement.observed)} and predicted {plain(spec.predicted)}"
        return f"No deviation follows from {numbers}. Supply finite numbers; 'rel' cannot divide by 0."
    return f"The deviation is {plain(verdict.measurement.deviation)}. Supply a finite number, 0 or more."


def other_unit(verdict: "Verdict") -> str:
    assert verdict.reading and verdict.expectation
    found, wanted = (
        f"in {unit}" if unit else "a bare number"
        for unit in (verdict.reading.unit, verdict.expectation.bound.unit)
    )
    mend = "Write the bound in a unit that fits" if verdict.reading.unit else "Give the source its 'units'"
    return _of_part(verdict, f"The value is {found}, but the bound is {wanted}. {mend}.")


def unusable_tolerance(verdict: "Verdict") -> str:
    found = "missing" if verdict.tolerance is None else plain(verdict.tolerance)
    return f"The tolerance is {found}. Give the claim a finite 'tolerance' above 0."


def other_tolerance(verdict: "Verdict") -> str:
    if verdict.claim.tolerance is None and verdict.pin:
        fixed = f"{plain(verdict.pin.tolerance)} that an earlier run pinned"
    else:
        fixed = f"{plain(verdict.claim.tolerance)} that the claim seals"
    return f"The tolerance {plain(verdict.tolerance)} is not the {fixed}. Use that one, or edit the claim."


def other_spec(verdict: "Verdict") -> str:
    assert verdict.pin and verdict.pin.spec
    spec = verdict.pin.spec
    pinned = f"predicted {plain(spec.predicted)}, observe {spec.observe!r}, metric {spec.metric}"
    return f"An earlier run pinned another substrate spec ({pinned}). Use that one, or edit the claim."


def control_stood(verdict: "Verdict") -> str:
    assert verdict.measurement
    if cause := next((reading.problem for reading in verdict.measurement.control if reading.problem), ""):
        return f"The control was not refuted, because it could not be judged: {cause}"
    return (
        "The control was not refuted, so this test cannot tell good from bad. "
        "Tighten the bound, or give the control more samples."
    )


def too_few_samples(verdict: "Verdict") -> str:
    reading = verdict.reading
    assert reading
    if reading.problem:
        step = reading.problem
    elif reading.needed:
        step = (
            f"The interval lies on both sides of the bound. About {reading.needed:,} samples would settle it."
        )
    else:
        step = (
            "The interval lies on both sides of the bound, and no number of samples is sure to settle it. "
            "Collect more, give the bound room, or set exact = true if these rows are all there are."
        )
    return _of_part(verdict, step)


def deviation(verdict: "Verdict") -> str:
    assert verdict.measurement
    side = "within" if verdict.status == "MATCH" else "exceeds"
    return f"deviation {plain(verdict.measurement.deviation)} {side} tolerance {plain(verdict.tolerance)}"


def against_bound(verdict: "Verdict") -> str:
    value, bound = figures(verdict)
    note = verdict.reading.note if verdict.reading else ""
    return _of_part(verdict, f"{value}, needs {bound}" + ("" if note in value else f" ({note})"))


def _of_part(verdict: "Verdict", text: str) -> str:
    """Name the weakest expectation, where there are several."""
    expect = verdict.claim.procedure.expect if verdict.claim.procedure else ()
    return f"{expect[verdict.part]}: {text}" if len(expect) > 1 else text
