"""What readers give the evaluator. One evaluator serves every format because all offer these shapes.

Nothing here imports NumPy, so that a claim about one JSON field stays quick.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from crucible.base.errors import nearest

if TYPE_CHECKING:
    from numpy.typing import NDArray

NO_INTERVAL = "no interval"
"""Noted on every reported figure that has no note of its own."""


class Lacking(Exception):
    """A quantity cannot be had. Only the claims that touch it become UNVERIFIABLE.

    The message names the cause and what to do. It is sealed, so it holds no absolute path, and it is
    the same each time for the same evidence.
    """

    def __init__(self, lacks: Literal["measurement", "value"], problem: str) -> None:
        super().__init__(problem)
        self.lacks = lacks
        self.problem = problem


class Node:
    """Anything that `src`, `src.name`, `src['name']` or `src[0]` can stand for."""

    note: str = ""
    """What a reader of the verdict should know, such as "of 412 failed"."""

    def names(self) -> Sequence[str]:
        """What `child` takes, for `peek` and for suggestions."""
        return ()

    def child(self, key: str | int) -> "Node":
        advice = nearest(str(key), self.names()) or "What stands before it has no parts, so leave it out."
        raise Lacking("measurement", f"there is no {key!r}. {advice}")


class Group(Node):
    """Named parts, each built on first use, so that a bad one harms only the claims that touch it."""

    def __init__(self, parts: Mapping[str, Callable[[], Node]]) -> None:
        self._parts = parts
        self._built: dict[str, Node] = {}

    def names(self) -> Sequence[str]:
        return list(self._parts)

    def child(self, key: str | int) -> Node:
        if not isinstance(key, str) or key not in self._parts:
            return super().child(key)
        if key not in self._built:
            self._built[key] = self._parts[key]()
        return self._built[key]


class Figure(Node):
    """One reported value, judged as it stands. None is null, NaN or infinite. A boolean is 0 or 1."""

    def __init__(self, value: Fraction | str | None, unit: str = "", note: str = "") -> None:
        self.value = value
        self.unit = unit
        """As a literal would spell it ("ms", "MB/s"). The evaluator converts to base units."""
        self.note = note


class Column(Node):
    """One value per row: a table's column, a list of numbers, or a benchmark's samples."""

    written: "Callable[[], Column] | None" = None
    """For numbers that were read from text: the same cells as the file spells them."""
    runs: "NDArray[Any] | None" = None
    """For a source with `repeat`: the run that gave each row, from 0."""
    figures: bool = False
    """Whether each row is the one figure that a run reported."""

    def __init__(
        self,
        values: "NDArray[Any]",
        *,
        unit: str = "",
        empty: "NDArray[Any] | None" = None,
        table: "Table | None" = None,
        clusters: "NDArray[Any] | None" = None,
        serial: bool = False,
        odd: str = "",
        others: Group | None = None,
    ) -> None:
        self.values = values
        """bool, int64 or float64; or object, holding str for text, or int and Fraction for numbers that
        those types would round. What stands in an empty cell is arbitrary but of the same type."""
        self.unit = unit
        self.empty = empty
        """True for each empty, null or NaN cell; None where there are none."""
        self.table = table
        """Columns of one table share their rows, so they are paired."""
        self.clusters = clusters
        """An integer per row: the process that gave it, where there were several."""
        self.serial = serial
        """Whether the rows are back-to-back iterations in one process."""
        self.odd = odd
        """For text: where the first cell that is no number stands and what it holds."""
        self.others = others
        """A benchmark's other metrics, such as ['B/op']."""

    def names(self) -> Sequence[str]:
        return self.others.names() if self.others else ()

    def child(self, key: str | int) -> Node:
        return self.others.child(key) if self.others else super().child(key)


class Reported(Struct, frozen=True):
    """A statistic that a tool worked out, with whatever it said about the noise."""

    value: float
    stderr: float | None = None
    interval: tuple[float, float] | None = None
    confidence: float | None = None
    """Of `interval`."""


class Summary(Node):
    """Samples of which the file kept only statistics."""

    def __init__(
        self,
        statistics: Mapping[str, Reported],
        *,
        n: int | None = None,
        unit: str = "",
        binary: bool = False,
        serial: bool = False,
        others: Group | None = None,
    ) -> None:
        self.statistics = statistics
        """By the name of the function that asks for it: "mean", "median", "min", "max", "p95"."""
        self.n = n
        self.unit = unit
        self.binary = binary
        """Whether the samples are known to be 0 or 1."""
        self.serial = serial
        self.others = others

    def names(self) -> Sequence[str]:
        return self.others.names() if self.others else ()

    def child(self, key: str | int) -> Node:
        return self.others.child(key) if self.others else super().child(key)


class Summaries(Node, ABC):
    """The summaries that the runs of a `repeat` gave."""

    unit: str = ""

    @abstractmethod
    def column(self, statistic: str) -> Column:
        """That statistic's value in each run."""


class Table(Node, ABC):
    """Rows with named columns. `child(name)` is a Column whose `table` is this one."""

    @abstractmethod
    def rows(self) -> int:
        """How many there are. Raises Lacking where a row is malformed."""

    def prepare(self, names: Collection[str]) -> None:
        """A hint, given once, of the columns that may be asked for, so that one pass reads them all."""
