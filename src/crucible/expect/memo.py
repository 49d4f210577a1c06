"""Keeps what many claims share, within a bound on memory."""

import gc
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

ROOM = 400_000_000
"""Bytes."""


class Memo:
    """Entries keep each other alive, so when the room is used up all are forgotten together."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}
        self._used = 0

    def get(self, key: Hashable, build: Callable[[], T], cost: Callable[[T], int] | None = None) -> T:
        """`cost` gives the bytes that an entry adds to what it was built from."""
        value: T | None = self._kept.get(key)
        if value is None:
            value = self._kept[key] = build()
            self._used += cost(value) if cost else 0
        return value

    def make_room(self) -> None:
        """Called between quantities, so that none has to work anything out twice."""
        if self._used > ROOM:
            self._kept.clear()
            self._used = 0
            gc.collect()
