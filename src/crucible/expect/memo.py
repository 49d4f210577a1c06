"""Keeps what many claims share, within a bound on memory."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

ROOM = 256_000_000
"""Bytes."""


class Memo:
    """What has gone unused for longest is forgotten first."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Any, int]] = {}
        self._used = 0

    def get(self, key: Hashable, build: Callable[[], T], cost: Callable[[T], int]) -> T:
        if (entry := self._kept.pop(key, None)) is None:
            built = build()
            entry = built, cost(built)
            self._used += entry[1]
            while self._used > ROOM and self._kept:
                self._used -= self._kept.pop(next(iter(self._kept)))[1]
        self._kept[key] = entry
        value: T = entry[0]
        return value
