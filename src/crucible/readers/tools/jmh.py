"""JMH's JSON. A measurement iteration is a sample and a fork is a process; warm-up is not in the file."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct, field

from crucible.base.numbers import exact
from crucible.expect.data import Figure, Lacking, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of, suffixes
from crucible.readers.tools.formats import Count, load_json
from crucible.readers.tools.samples import (
    Metrics,
    clusters_of,
    finite,
    floats,
    independent_samples,
    samples_of,
    summary_of,
    with_interval,
)

MAX_HISTOGRAM_SAMPLES = 20_000_000
"""Beyond this, a histogram is not spread out into samples and JMH's own summary serves."""

_CONFIDENCE = 0.999
_PERCENTILES = {"0.0": "min", "50.0": "median", "90.0": "p90", "95.0": "p95", "99.0": "p99", "100.0": "max"}
# The gc profiler divides by 1024 twice and calls the result MB.
_UNITS = {"MB/sec": "MiB/s", "ops/hr": "ops/h", "hr/op": "h/op"}


class _Metric(Struct, rename="camel"):
    score_unit: str
    score: Any = None
    score_confidence: tuple[Any, Any] = (None, None)
    score_percentiles: dict[str, Any] = {}
    raw_data: list[list[Any]] = []
    raw_data_histogram: list[list[list[tuple[Any, int]]]] = []
    """In sample mode: for each fork and iteration, each time with how often it was seen."""

    @property
    def unit(self) -> str:
        return _UNITS.get(self.score_unit, self.score_unit)


class _Benchmark(Entry, rename="camel"):
    benchmark: str
    primary_metric: _Metric
    mode: str = ""
    forks: Count = 1
    measurement_iterations: Count = 1
    params: dict[str, Any] = field(default_factory=dict)
    secondary_metrics: dict[str, _Metric] = field(default_factory=dict)

    @property
    def _parameters(self) -> str:
        return ":" + ",".join(f"{key}={value}" for key, value in self.params.items()) if self.params else ""

    @property
    def _planned(self) -> int:
        return max(self.forks, 1) * max(self.measurement_iterations, 1)

    def exact_names(self) -> Sequence[str]:
        name = self.benchmark + self._parameters
        return (name, f"{name}@{self.mode}")

    def short_names(self) -> Iterable[str]:
        endings = [given + mode for given in ("", self._parameters) for mode in ("", f"@{self.mode}")]
        return (name + ending for name in suffixes(self.benchmark, ".") for ending in endings)

    def node(self) -> Node:
        name, metric = self.exact_names()[0], self.primary_metric
        # Up to JMH 1.36, a profiler's metrics start with a middle dot.
        others = {
            key.removeprefix("·"): partial(self._secondary, name, other)
            for key, other in self.secondary_metrics.items()
        }
        if sum(map(len, metric.raw_data)) >= self._planned:
            return samples_of(name, metric.raw_data, metric.unit, others)
        if sum(map(len, metric.raw_data_histogram)) >= self._planned and (
            spread := _from_histogram(name, metric, others)
        ):
            return spread
        kept = {statistic: metric.score_percentiles.get(key) for key, statistic in _PERCENTILES.items()}
        kept["mean"] = with_interval(metric.score, *metric.score_confidence, _CONFIDENCE)
        return summary_of(name, kept, metric.unit, n=self._planned, serial=self.forks <= 1, others=others)

    def _secondary(self, name: str, metric: _Metric) -> Node:
        if sum(map(len, metric.raw_data)) >= self._planned:
            return samples_of(name, metric.raw_data, metric.unit)
        # The score of a secondary metric may be a sum or a maximum, so it cannot stand for a mean.
        return Figure(exact(finite(metric.score)), metric.unit)


def _from_histogram(name: str, metric: _Metric, others: Metrics) -> Node | None:
    forks = metric.raw_data_histogram
    # A histogram has lost the order of its samples, so within one fork the iterations are the batches.
    batches = forks[0] if len(forks) == 1 else [[pair for each in fork for pair in each] for fork in forks]
    counts = [count for batch in batches for _, count in batch]
    if min(counts, default=0) < 0:
        raise Lacking("value", f"the histogram of {name!r} has a negative count. Run it again.")
    if not 0 < sum(counts) <= MAX_HISTOGRAM_SAMPLES:
        return None
    times = floats(name, [time for batch in batches for time, _ in batch]).repeat(counts)
    column = independent_samples(name, times, metric.unit, others)
    column.clusters = clusters_of([sum(count for _, count in batch) for batch in batches])
    return column


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, lambda file: load_json(file, "jmh", list[_Benchmark]))
