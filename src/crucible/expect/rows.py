"""The rows that one call is about, and how the rows of two calls depend on each other."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace

from crucible.expect.cells import Cells
from crucible.expect.data import Lacking
from crucible.expect.frames import Frame, match_keys
from crucible.expect.noise.sample import Sample
from crucible.expect.numbers import Array, Numbers

Relation = Literal["paired", "independent", "entangled"]


class _Measures(Sample):
    """Values that are no outcomes, even where all are 0 or 1."""

    binary = mostly_binary = False


class Rows:
    def __init__(
        self,
        cells: Cells,
        frames: list[tuple[Frame, Array | None]],
        chosen: Array | None,
        kept: Array | None,
        clusterings: "Callable[[], list[Array]] | None" = None,
    ) -> None:
        self.cells = cells
        self.frames = frames
        """Each with the order that lines it up with the first. Empty for a lone figure."""
        self.chosen = chosen
        """True for each row that `where` picks; None for all."""
        self.kept = kept
        """The places of those that are left once empty cells are dropped; None for all."""
        self._shared_clusterings = clusterings
        """For paired rows, since the clusters of either side hold for both."""
        self._frames = [frame for frame, _ in frames]
        self._size = frames[0][0].size if frames else 1
        self.count = self._size if kept is None else len(kept)

    def cost(self) -> int:
        """About the bytes that these hold, once statistics have been taken."""
        return self.count * (8 if self.kept is None else 24)

    def require_some(self) -> None:
        if not self.count:
            emptied = self.chosen is None or self.chosen.any()
            cause = (
                "every row has an empty cell. Check the source"
                if emptied
                else "where= holds for none. Check it"
            )
            notes = "".join(f" ({note})" for note in dict.fromkeys(self.cells.notes) if note)
            raise Lacking("measurement", f"no rows of {self.cells.label} are left{notes}: {cause}.")

    @cached_property
    def numbers(self) -> Numbers:
        numbers = self.cells.numeric()
        self.require_some()
        if len(numbers) < self._size:
            return numbers.take(np.zeros(self.count, np.intp))
        return numbers if self.kept is None else numbers.take(self.kept)

    def _clusterings(self, places: Array | None) -> list[Array]:
        ways = [
            way if order is None else way[order] for frame, order in self.frames for way in frame.clusterings
        ]
        ways = ways if places is None else [way[places] for way in ways]
        # Ten answers to one question are not ten samples. Only the first frame can repeat a key.
        if self.frames and (keys := self._frames[0].repeated_keys) is not None:
            keys = keys if places is None else keys[places]
            if len(np.unique(keys)) < len(keys):
                ways.append(keys)
        return ways

    @cached_property
    def clusterings(self) -> list[Array]:
        return self._shared_clusterings() if self._shared_clusterings else self._clusterings(self.kept)

    @property
    def is_serial(self) -> bool:
        return any(frame.serial for frame, _ in self.frames)

    @cached_property
    def samples(self) -> list[Sample]:
        """One for each way in which the rows are clustered."""
        span, scale = self.cells.span, self.cells.scale
        # A difference that is 0 so far could as well turn negative, and 1 s or 1% is no success.
        by_chance = span.low < 0 or (span.high > scale and (self.cells.unit or scale != 1))
        samples = self.samples_of(self.numbers.close, _Measures if by_chance else Sample)
        if "ordered" in vars(self.numbers):
            for sample in samples:
                sample.ordered = self.numbers.ordered
        return samples

    def samples_of(self, values: Array, kind: type[Sample] = Sample) -> list[Sample]:
        ways: list[Array | None] = [*self.clusterings] or [None]
        return [kind(values, way, self.is_serial) for way in ways]

    def _places(self, mask: Array | None) -> Array:
        return np.arange(self._size) if mask is None else np.flatnonzero(mask)

    def _is_kept(self, places: Array) -> Array:
        return np.ones(len(places), bool) if self.kept is None else np.isin(places, self.kept, kind="table")


def relate(first: Rows, second: Rows) -> tuple[Relation, Rows, Rows]:
    """Paired rows come back lined up, row for row."""
    if not (first.frames and second.frames):
        return "independent", first, second
    frames = first.frames[0][0], second.frames[0][0]
    keyed = frames[0].is_keyed and frames[1].is_keyed
    if first.kept is second.kept and first.chosen is second.chosen and first._frames == second._frames:
        return "paired", first, second
    here, there = first._places(first.chosen), second._places(second.chosen)
    labels = frames[0].label, frames[1].label
    if frames[0].has_same_rows(frames[1]):
        if np.array_equal(here, there):
            return _paired(first, here, second, there)
        if np.isin(here, there, kind="table").any():
            return "entangled", first, second
        if not keyed or set(frames[0].keys(here)).isdisjoint(frames[1].keys(there)):
            ways = zip(first.clusterings, second.clusterings, strict=False)
            shared = first.is_serial or any(np.isin(one, other).any() for one, other in ways)
            return "entangled" if shared else "independent", first, second
        labels = "the first where=", "the second where="
    elif not keyed:
        shared = any(one is other for one, _ in first.frames for other, _ in second.frames)
        return "entangled" if shared else "independent", first, second
    return _paired(
        first, here, second, there[match_keys(frames[0].keys(here), frames[1].keys(there), labels)]
    )


def _paired(first: Rows, here: Array, second: Rows, there: Array) -> tuple[Relation, Rows, Rows]:
    whole = first._is_kept(here) & second._is_kept(there)
    if first._frames == second._frames and whole.all() and np.array_equal(here, there):
        return "paired", first, second
    if not whole.any():
        raise Lacking("measurement", "every pair of rows has an empty cell. Check the sources.")
    notes: tuple[str, ...] = ()
    if broken := len(whole) - np.count_nonzero(whole):
        notes = (f"dropped {broken:,} {'pair' if broken == 1 else 'pairs'} with an empty cell",)
    here, there = here[whole], there[whole]
    cells = [
        replace(
            rows.cells,
            notes=tuple(note for note in rows.cells.notes if not note.startswith("dropped ")) + notes,
        )
        for rows in (first, second)
    ]

    def clusterings() -> list[Array]:
        return first._clusterings(here) + second._clusterings(there)

    left = Rows(cells[0], first.frames, first.chosen, here, clusterings)
    right = Rows(cells[1], second.frames, second.chosen, there, clusterings)
    return "paired", left, right
