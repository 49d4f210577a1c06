"""What the evaluator found for one expectation. Records hold these."""

from typing import Literal

from msgspec import Struct

from crucible.base.numbers import Number


class Reading(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    observed: Number | None = None
    """The estimate, in base units. None where `lacks` is set."""
    unit: str = ""
    """The dimension: "" for a bare number, else in base units, such as "s", "B", "B/s" or "ops/s"."""
    noisy: bool = False
    """True for a statistic, which is judged by its interval. False: `observed` is judged as it stands."""
    low: Number | None = None
    high: Number | None = None
    """The interval's ends. None is an open end, so a noisy reading with neither has no interval."""
    n: int | None = None
    """The rows, or the clusters, behind it."""
    needed: int | None = None
    """About how many would settle it, where the interval lies on both sides of the bound."""
    method: str = ""
    """The interval's method, in a few words."""
    note: str = ""
    """What a reader should know: "of 412 failed", "covers only the noise within one run"."""
    lacks: Literal["measurement", "value"] | None = None
    problem: str = ""
    """The cause and what to do, where `lacks` is set or a noisy reading has no interval."""
