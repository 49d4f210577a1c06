"""Measurements that crucible.toml calls."""

from functools import cmp_to_key

from lookup import find


def comparisons() -> list[int]:
    """The comparisons of every possible search of 1,024 items: for each item, and for each gap."""
    counts: list[int] = []

    def compare(left: int, right: int) -> int:
        counts[-1] += 1
        return left - right

    counted = cmp_to_key(compare)
    items = [counted(number) for number in range(1, 2048, 2)]
    for wanted in range(2049):
        counts.append(0)
        find(items, counted(wanted))
    return counts
