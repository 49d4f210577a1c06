"""pyperf's JSON. Each run is one worker process; calibration runs and warm-ups hold no `values`."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of
from crucible.readers.tools.formats import load_json
from crucible.readers.tools.samples import samples_of

_UNITS = {"second": "s", "byte": "B", "integer": ""}


class _Metadata(Struct, frozen=True):
    name: str = ""
    unit: str = ""


class _Run(Struct, gc=False):
    values: list[Any] = []


class _Benchmark(Entry):
    runs: list[_Run]
    metadata: _Metadata = _Metadata()

    def exact_names(self) -> Sequence[str]:
        return (self.metadata.name,)

    def node(self) -> Node:
        name, unit = self.metadata.name, self.metadata.unit
        if unit not in _UNITS:
            raise Lacking("value", f"{name!r} is in {unit[:40]!r}, which is no unit of pyperf. Run it again.")
        return samples_of(name, [run.values for run in self.runs], _UNITS[unit])


class _Suite(Struct):
    benchmarks: list[_Benchmark]
    metadata: _Metadata = _Metadata()


def _benchmarks(file: File) -> list[_Benchmark]:
    suite = load_json(file, "pyperf", _Suite)
    # What all benchmarks share is written once, for the suite. With one benchmark that includes its name.
    for benchmark in suite.benchmarks:
        own, shared = benchmark.metadata, suite.metadata
        benchmark.metadata = _Metadata(own.name or shared.name, own.unit or shared.unit or "second")
    return suite.benchmarks


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, _benchmarks)
