"""The tree of an expectation. Two spellings of one quantity give equal trees."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec import Struct

from crucible.expect.bound import Bound


class Term(Struct, frozen=True, cache_hash=True):
    @property
    def parts(self) -> "tuple[Term, ...]":
        return ()

    def walk(self) -> "Iterator[Term]":
        """This term and all below it, in the order written."""
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            pending += reversed(term.parts)


class Constant(Term, frozen=True):
    value: Fraction
    """In base units. `true` is 1 and `false` is 0."""
    unit: str = ""
    """The dimension, spelled as `Reading.unit` is."""


class Text(Term, frozen=True):
    value: str


class Path(Term, frozen=True):
    """`src`, `src.name`, `src['any name']`, `src[0]`."""

    source: str
    keys: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        steps = (
            f".{key}" if isinstance(key, str) and key.isidentifier() else f"[{key!r}]" for key in self.keys
        )
        return self.source + "".join(steps)


class Fact(Term, frozen=True):
    """Something known of the evidence itself, without reading it."""

    function: str
    """size, duration or exit_code."""
    source: str

    def __str__(self) -> str:
        return f"{self.function}({self.source})"


class Binary(Term, frozen=True):
    operator: str
    left: Term
    right: Term

    @property
    def parts(self) -> tuple[Term, ...]:
        return (self.left, self.right)


class Arithmetic(Binary, frozen=True):
    """`+ - * /`. A minus sign in front is a product with -1."""


class Comparison(Binary, frozen=True):
    """`== != < <= > >=` on rows, or a field against text."""


class Logic(Binary, frozen=True):
    """`and`, `or`."""


class Unary(Term, frozen=True):
    operand: Term

    @property
    def parts(self) -> tuple[Term, ...]:
        return (self.operand,)


class Abs(Unary, frozen=True):
    pass


class Not(Unary, frozen=True):
    pass


class Aggregate(Term, frozen=True):
    """Rows to one number."""

    function: str
    """mean, rate or quantile, which get an interval; count, sum, min or max, which are exact."""
    argument: Term
    where: Term | None = None
    level: Fraction | None = None
    """Of a quantile: `median` is 1/2 and `p95` is 19/20."""

    @property
    def parts(self) -> tuple[Term, ...]:
        return (self.argument,) if self.where is None else (self.argument, self.where)

    @property
    def is_statistic(self) -> bool:
        return self.function in ("mean", "rate", "quantile")

    @property
    def name(self) -> str:
        """As a claim would spell it."""
        if self.level is None:
            return self.function
        return "median" if self.level * 2 == 1 else f"p{float(self.level * 100):.15g}"


CONDITIONS = (Comparison, Logic, Not)


class Expectation(Struct, frozen=True):
    text: str
    quantity: Term
    bound: Bound
    sources: tuple[str, ...]
    """In the order of their first use."""
    content_sources: tuple[str, ...]
    """Those whose content is read: not only their size, duration or exit code."""
    beside_percentages: tuple[Term, ...] = ()
    """Parts of the quantity that are compared with, or added to, a percentage of up to 100%."""
    beside_points: tuple[Term, ...] = ()
    """The same for a bare number above 1."""
