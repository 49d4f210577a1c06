"""The values for which an expectation holds."""

from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace


class Bound(Struct, frozen=True):
    """A range in base units. None is an open end. `==` is a range of one point; `!=` negates that."""

    low: Fraction | None = None
    high: Fraction | None = None
    low_strict: bool = False
    high_strict: bool = False
    negated: bool = False
    unit: str = ""
    """The dimension, spelled as `Reading.unit` is."""
    shown_unit: str = ""
    """The unit as the claim wrote it ("ms", "%", "x"), for display."""

    def holds_for_all(self, low: Fraction | None, high: Fraction | None) -> bool:
        """Whether every value of a closed interval, with None for an open end, satisfies the bound."""
        return self._misses(low, high) if self.negated else self._covers(low, high)

    def holds_for_none(self, low: Fraction | None, high: Fraction | None) -> bool:
        return self._covers(low, high) if self.negated else self._misses(low, high)

    def fits(self, unit: str) -> bool:
        """Only a bare 0 means the same in every unit."""
        return unit == self.unit or (not self.shown_unit and not self.unit and not any(self.ends))

    @property
    def ends(self) -> list[Fraction]:
        return [end for end in (self.low, self.high) if end is not None]

    @property
    def sides(self) -> "list[Bound]":
        """Bounds that together ask just what this one does."""
        if self.negated or self.low is None or self.high is None:
            return [self]
        return [replace(self, high=None, high_strict=False), replace(self, low=None, low_strict=False)]

    @property
    def mirrored(self) -> "Bound":
        """The bound on the quantity's negative."""
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return replace(self, low=low, high=high, low_strict=self.high_strict, high_strict=self.low_strict)

    def margin(self, value: Fraction) -> Fraction:
        """Headroom to the nearer end over that end's size, or the plain headroom where the end is 0."""
        sides = [(value - self.low, self.low)] if self.low is not None else []
        sides += [(self.high - value, self.high)] if self.high is not None else []
        headroom, end = min(sides)
        return (-headroom if self.negated else headroom) / (abs(end) or 1)

    def implies(self, other: "Bound") -> bool:
        """Whether this is the same bound as `other`, or a tighter one."""
        if not (self.fits(other.unit) or other.fits(self.unit)):
            return False
        if self.negated:
            return other.negated and self.ends == other.ends
        if other.negated:
            return self._misses(other.low, other.high)
        low_kept = (self.low, self.low_strict) == (other.low, other.low_strict) or other._above(self.low)
        high_kept = (self.high, self.high_strict) == (other.high, other.high_strict) or other._below(
            self.high
        )
        return low_kept and high_kept

    def _above(self, value: Fraction | None) -> bool:
        if self.low is None or value is None:
            return self.low is None
        return value > self.low if self.low_strict else value >= self.low

    def _below(self, value: Fraction | None) -> bool:
        if self.high is None or value is None:
            return self.high is None
        return value < self.high if self.high_strict else value <= self.high

    def _covers(self, low: Fraction | None, high: Fraction | None) -> bool:
        return self._above(low) and self._below(high)

    def _misses(self, low: Fraction | None, high: Fraction | None) -> bool:
        return (high is not None and not self._above(high)) or (low is not None and not self._below(low))
