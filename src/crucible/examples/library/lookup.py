"""Search in sorted sequences."""

from collections.abc import Sequence
from typing import Any


def find(items: Sequence[Any], wanted: Any) -> int | None:
    """The first position of `wanted` in sorted `items`, or None.

    >>> find([2, 3, 5, 7], 5)
    2
    >>> find([2, 3, 5, 7], 4) is None
    True
    """
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    if low < len(items) and items[low] == wanted:
        return low
    return None
