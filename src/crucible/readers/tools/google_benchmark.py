"""Google Benchmark's JSON. A repetition is a sample; aggregates serve only where repetitions are left out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from crucible.base.numbers import is_number
from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of, failed
from crucible.readers.tools.formats import load_json, wrong_format
from crucible.readers.tools.samples import Metrics, samples_of, summary_of

Row = dict[str, Any]
"""Not a Struct, because users' counters are keys of the row."""

_BOOKKEEPING = {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads"}
_BOOKKEEPING |= {"iterations", "real_time"}
_UNITS = {"bytes_per_second": "B/s", "items_per_second": "ops/s"}
_UNITS |= dict.fromkeys(("max_bytes_used", "total_allocated_bytes", "net_heap_growth"), "B")
_OLD_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")
_SETTINGS = re.compile(r"/(?:(?:iterations|repeats|min_time|min_warmup_time):[0-9.]+|\w+_time)(?=/|$)")


class _Benchmark(Entry):
    name: str
    repetitions: list[Row]
    aggregates: dict[str, Row]

    def exact_names(self) -> Sequence[str]:
        return (self.name,)

    def short_names(self) -> Iterable[str]:
        return (_SETTINGS.sub("", self.name),)

    def node(self) -> Node:
        rows = [*self.repetitions, *self.aggregates.values()]
        if any(row.get("error_occurred") or row.get("skipped") for row in rows):
            raise failed(self.name, "reported an error or was skipped")
        first = rows[0]
        metrics = [key for key, value in first.items() if key not in _BOOKKEEPING and is_number(value)]
        if any(row.get("time_unit") != first.get("time_unit") for row in rows):
            raise Lacking("value", f"the rows of {self.name!r} differ in time_unit. Run it again.")
        return self._metric("real_time", {metric: partial(self._metric, metric) for metric in metrics})

    def _metric(self, metric: str, others: Metrics | None = None) -> Node:
        first = self.repetitions[0] if self.repetitions else next(iter(self.aggregates.values()))
        timed = metric in ("real_time", "cpu_time")
        unit = str(first.get("time_unit", "ns")) if timed else _UNITS.get(metric, "")
        planned = _count(first.get("repetitions"))
        if self.repetitions and len(self.repetitions) >= (planned or 0):
            return samples_of(self.name, [[row.get(metric) for row in self.repetitions]], unit, others)
        # An aggregate's `iterations` counts the repetitions that it covers.
        covered = _count(self.aggregates.get("mean", {}).get("iterations"))
        if not self.aggregates or (planned and covered and covered < planned):
            raise failed(self.name, f"did not finish its {planned} repetitions")
        kept = {name: row.get(metric) for name, row in self.aggregates.items()}
        wanted = {name: kept.get(name) for name in ("mean", "median", "min", "max")}
        stddev = kept.get("stddev")
        return summary_of(self.name, wanted, unit, n=planned, stddev=stddev, serial=True, others=others)


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 < value < 2**53 else None


class _Report(Struct):
    benchmarks: list[Any]


def _benchmarks(file: File) -> list[_Benchmark]:
    repetitions: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    aggregates: dict[tuple[Any, ...], list[tuple[str, Row]]] = defaultdict(list)
    try:
        for row in load_json(file, "google-benchmark", _Report).benchmarks:
            name, aggregate = row.get("run_name") or row["name"], row.get("aggregate_name")
            if "run_type" not in row and (old := _OLD_AGGREGATE.fullmatch(name)):
                name, aggregate = old.groups()
            if aggregate in ("BigO", "RMS"):
                continue
            if "real_time" not in row and not row.get("error_occurred"):
                raise KeyError
            key = (name, row.get("family_index"), row.get("per_family_instance_index"))
            if aggregate or row.get("run_type") == "aggregate":
                aggregates[key].append((str(aggregate), row))
            else:
                repetitions[key].append(row)
    except (AttributeError, KeyError, TypeError):
        raise wrong_format(file, "google-benchmark", "a benchmark has no name or no real_time") from None

    benchmarks = []
    for key in {**repetitions, **aggregates}:
        rows, summed = repetitions[key], aggregates[key]
        benchmark = _Benchmark(str(key[0]), rows, dict(summed))
        # Before family_index, namesakes show only as more rows than one benchmark could have written.
        planned = _count(rows[0].get("repetitions")) if rows else None
        twice = len(benchmark.aggregates) < len(summed) or len(rows) > (
            planned or (len(rows) if summed else 1)
        )
        benchmarks += [benchmark] * (2 if twice else 1)
    return benchmarks


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, _benchmarks)
