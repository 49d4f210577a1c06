"""The one interface behind `--jobs` and `--dask`."""

import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from os.path import normpath
from pathlib import PurePath
from typing import Protocol

from crucible.model.source import Source
from crucible.sources.attempts import Attempt, attempt
from crucible.sources.context import Context
from crucible.sources.processes import ending_on_signals


class Executor(Protocol):
    def run_each(self, sources: Mapping[str, Source]) -> Iterator[tuple[str, Attempt]]:
        """Run each source once, and yield them as they finish. Their files are then in staging."""

    def close(self) -> None:
        """End whatever is still running."""


@contextmanager
def open_executor(context: Context, jobs: int, dask: str | None) -> Iterator[Executor]:
    executor: Executor
    if dask:
        from crucible.sources.cluster import Cluster

        executor = Cluster(context, dask)
    else:
        executor = Threads(context, jobs) if jobs > 1 else InTurn(context)
    with ending_on_signals(), closing(executor):
        yield executor


class InTurn:
    def __init__(self, context: Context) -> None:
        self._context = context

    def run_each(self, sources: Mapping[str, Source]) -> Iterator[tuple[str, Attempt]]:
        for name, source in sources.items():
            yield name, attempt(source, self._context)

    def close(self) -> None:
        """Nothing runs in the background."""


class Threads:
    def __init__(self, context: Context, jobs: int) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._context = context
        self._pool = ThreadPoolExecutor(jobs)
        self._stop = threading.Event()

    def run_each(self, sources: Mapping[str, Source]) -> Iterator[tuple[str, Attempt]]:
        from concurrent.futures import as_completed

        for wave in waves(sources):
            names = {
                self._pool.submit(attempt, sources[name], self._context, self._stop.is_set): name
                for name in wave
            }
            for future in as_completed(names):
                yield names[future], future.result()

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)


def waves(sources: Mapping[str, Source]) -> list[list[str]]:
    """Groups that may run at once. A command never runs beside one that writes its `file` or `inputs`."""
    groups: list[list[str]] = []
    placed: list[tuple[list[_Parts], list[_Parts], int]] = []
    for name, source in sources.items():
        writes = [_parts(source.file)] if source.file else []
        uses = writes + [_parts(pattern) for pattern in source.inputs]
        clashes = (
            number
            for other_writes, other_uses, number in placed
            if _overlap(writes, other_uses) or _overlap(other_writes, uses)
        )
        wave = max(clashes, default=-1) + 1
        if uses:
            placed.append((writes, uses, wave))
        if wave == len(groups):
            groups.append([])
        groups[wave].append(name)
    return groups


_Parts = tuple[str, ...]
_WILDCARD = re.compile(r"[][*?]")


def _parts(pattern: str) -> _Parts:
    """Up to the first `**`, below which anything may match."""
    parts = PurePath(normpath(pattern).casefold()).parts
    return parts[: parts.index("**")] if "**" in parts else parts


def _overlap(these: list[_Parts], those: list[_Parts]) -> bool:
    """Whether two patterns might name one file. The shorter may be a folder that holds the longer."""
    return any(all(map(_may_be_same, this, that)) for this in these for that in those)


def _may_be_same(this: str, that: str) -> bool:
    these, those = _WILDCARD.split(this), _WILDCARD.split(that)
    if len(these) == 1 or len(those) == 1:
        return this == that or fnmatchcase(this, that) or fnmatchcase(that, this)
    start_alike = these[0].startswith(those[0]) or those[0].startswith(these[0])
    return start_alike and (these[-1].endswith(those[-1]) or those[-1].endswith(these[-1]))
