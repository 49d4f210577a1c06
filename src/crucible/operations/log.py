"""`log`: the entries of a registry, newest first."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath
from crucible.model.claim import normal
from crucible.model.entry import Entry
from crucible.registry.layout import DEFAULT_REGISTRY, line_folder
from crucible.registry.reading import Registry


class Log(Struct, frozen=True):
    entries: list[dict[str, Any]]
    """Summaries, as `Entry.as_json` gives them, so that a long history fits in memory."""

    def as_json(self) -> dict[str, Any]:
        return {"entries": self.entries}


def log(registry: StrPath = DEFAULT_REGISTRY, *, line: str | None = None, limit: int | None = None) -> Log:
    """Each entry listed has had its seals, links and verdicts checked."""
    newest_first = heapq.merge(
        *walks(registry, line), key=lambda entry: entry.header.started_at, reverse=True
    )
    return Log([entry.as_json() for entry in islice(newest_first, limit)])


def walks(registry: StrPath, line: str | None) -> list[Iterator[Entry]]:
    """A walk back through each line, or through the one named."""
    store = Registry(registry)
    folders = store.lines()
    if line is not None:
        if line_folder(normal(line)) not in folders:
            known = [store.latest(folder)[0].thesis.name for folder in folders]
            raise InputError(f"{store.root} has no line {line!r}. {nearest(line, known)}")
        folders = [line_folder(normal(line))]
    return [store.walk(folder) for folder in folders]
