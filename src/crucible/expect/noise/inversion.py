"""The end of an interval as the place where a test starts to reject."""

from collections.abc import Callable
from math import copysign, inf

DOUBLINGS = 60
HALVINGS = 48


def edge(rejects: Callable[[float], bool], start: float, step: float) -> float:
    """Walk from `start` in the direction of `step`. The end is open where no value is rejected."""
    inside = start
    for _ in range(DOUBLINGS):
        if rejects(start + step):
            return edge_within(rejects, inside, start + step)
        inside, step = start + step, 2 * step
    return copysign(inf, step)


def edge_within(rejects: Callable[[float], bool], inside: float, outside: float) -> float:
    """`outside` itself, where nothing short of it is rejected."""
    for _ in range(HALVINGS):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if rejects(middle) else (middle, outside)
    return outside
