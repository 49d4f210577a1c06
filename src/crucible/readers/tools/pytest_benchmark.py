"""pytest-benchmark's JSON. Times are seconds per call, and warm-up rounds are not in the file."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from crucible.expect.data import Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of, failed, suffixes
from crucible.readers.tools.formats import Count, load_json
from crucible.readers.tools.samples import samples_of, summary_of
from crucible.readers.values import node_of


class _Stats(Struct):
    rounds: Count | None = None
    data: list[Any] | None = None
    """Absent from what --benchmark-save writes."""
    mean: Any = None
    median: Any = None
    min: Any = None
    max: Any = None
    stddev: Any = None


class _Benchmark(Entry):
    name: str
    stats: _Stats
    fullname: str = ""
    extra_info: dict[str, Any] | None = None
    has_error: bool = False

    def exact_names(self) -> Sequence[str]:
        return (self.name, self.fullname or self.name)

    def short_names(self) -> Iterable[str]:
        # Parameters may hold the separators too.
        path, bracket, parameters = self.fullname.partition("[")
        return (short + bracket + parameters for short in (*suffixes(path, "/"), *suffixes(path, "::")))

    def node(self) -> Node:
        if self.has_error:
            raise failed(self.name, "raised an error")
        stats = self.stats
        others = {key: partial(node_of, value, key) for key, value in (self.extra_info or {}).items()}
        if stats.data and len(stats.data) >= (stats.rounds or 0):
            return samples_of(self.name, [stats.data], "s", others)
        kept = {"mean": stats.mean, "median": stats.median, "min": stats.min, "max": stats.max}
        return summary_of(
            self.name, kept, "s", n=stats.rounds, stddev=stats.stddev, serial=True, others=others
        )


class _Report(Struct):
    benchmarks: list[_Benchmark]


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, lambda file: load_json(file, "pytest-benchmark", _Report).benchmarks)
