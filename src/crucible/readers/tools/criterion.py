"""Criterion's output folder, of which only new/ counts, or what it prints."""

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from posixpath import basename, dirname, join
from typing import Any

from msgspec import Struct

from crucible.expect.data import Lacking, Node, Reported
from crucible.expect.units import reported_unit
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Catalog, Entry, catalog_of, failed
from crucible.readers.tools.formats import load_console, load_json, wrong_format
from crucible.readers.tools.samples import finite, floats, samples_of, summary_of, with_interval

_THROUGHPUTS = {"Bytes": "B/s", "BytesDecimal": "B/s", "Elements": "ops/s"}
_VALUE = r" *([0-9]{1,30}(?:\.[0-9]{1,30})?) +([^\s\]]+)"
_ESTIMATE = re.compile(rf"{_VALUE} {_VALUE} {_VALUE}\]")
_THROUGHPUT = re.compile(r"[^\n]*\n +thrpt: +\[")
_PREFIXED = re.compile(r"([KMG]?)(elem|b)/s")
_PRINTED_CONFIDENCE = 0.95
"""Criterion's default. The console does not say which level it used."""


class _Identity(Struct):
    full_id: str
    throughput: dict[str, Any] | None = None


class _Sample(Struct):
    iters: list[Any]
    times: list[Any]
    """Nanoseconds for that many iterations."""


class _Interval(Struct):
    confidence_level: Any
    lower_bound: Any
    upper_bound: Any


class _Estimate(Struct):
    point_estimate: Any
    confidence_interval: _Interval

    def reported(self) -> Reported | None:
        bounds = self.confidence_interval
        return with_interval(
            self.point_estimate, bounds.lower_bound, bounds.upper_bound, bounds.confidence_level
        )


class _Estimates(Struct):
    mean: _Estimate
    median: _Estimate


class _Saved(Entry):
    identity: _Identity
    sample: File | None
    estimates: File | None

    def exact_names(self) -> Sequence[str]:
        return (self.identity.full_id,)

    def node(self) -> Node:
        name = self.identity.full_id
        if self.sample:
            return self._samples(name, load_json(self.sample, "criterion", _Sample))
        if not self.estimates:
            raise failed(name, "has no sample.json or estimates.json")
        kept = load_json(self.estimates, "criterion", _Estimates)
        return summary_of(
            name, {"mean": kept.mean.reported(), "median": kept.median.reported()}, "ns", serial=True
        )

    def _samples(self, name: str, sample: _Sample) -> Node:
        iterations, totals = floats(name, sample.iters), floats(name, sample.times)
        if len(iterations) != len(totals) or not (iterations > 0).all():
            raise failed(name, "has times that do not match its counts of iterations")
        times = totals / iterations
        others: dict[str, Callable[[], Node]] = {}
        for kind, written in (self.identity.throughput or {}).items():
            if kind in _THROUGHPUTS and (amount := finite(written)) and (times > 0).all():
                others["thrpt"] = partial(samples_of, name, [amount * 1e9 / times], _THROUGHPUTS[kind])
        return samples_of(name, [times], "ns", others)


class _Printed(Entry):
    name: str
    text: str
    """From just inside the bracket after `time:`."""

    def exact_names(self) -> Sequence[str]:
        return (self.name,)

    def node(self) -> Node:
        throughput = _THROUGHPUT.match(self.text)
        return self._summary(0, {"thrpt": partial(self._summary, throughput.end())} if throughput else {})

    def _summary(self, start: int, others: Mapping[str, Callable[[], Node]] | None = None) -> Node:
        estimate = _ESTIMATE.match(self.text, start)
        if not estimate:
            raise Lacking("value", f"the result of {self.name!r} is not three numbers. Run it again.")
        # Each of the three is printed in a unit of its own.
        values, units = zip(
            *(_in_base_units(estimate[at], estimate[at + 1]) for at in (1, 3, 5)), strict=True
        )
        if len(set(units)) > 1:
            raise Lacking("value", f"the units of {self.name!r} do not agree. Save the output as UTF-8.")
        mean = with_interval(values[1], values[0], values[2], _PRINTED_CONFIDENCE)
        return summary_of(self.name, {"mean": mean}, units[0], serial=True, others=others)


def _in_base_units(number: str, unit: str) -> tuple[Fraction, str]:
    if prefixed := _PREFIXED.fullmatch(unit):
        value = Fraction(number) * 1000 ** ["", "K", "M", "G"].index(prefixed[1])
        return (value, "ops/s") if prefixed[2] == "elem" else (value / 8, "B/s")
    known = reported_unit(unit)
    return Fraction(number) * known.scale, known.dimension


def _printed(file: File) -> list[_Printed]:
    pieces = load_console(file, "criterion").split("time:   [")
    benchmarks = []
    for before, text in pairwise(pieces):
        # The name stands before `time:`, or on the line above if it is long. So does the word `change:`.
        name = before.rstrip().rpartition("\n")[2].strip()
        if name and name != "change:":
            benchmarks.append(_Printed(name, text))
    if not benchmarks:
        raise wrong_format(file, "criterion", "it holds no benchmark's time, and is in no new/ folder")
    return benchmarks


def read(files: Sequence[File], options: Options) -> Node:
    new = {file.name: file for file in files if basename(dirname(file.name)) == "new"}
    saved = []
    for path, file in new.items():
        if basename(path) == "benchmark.json":
            beside = (new.get(join(dirname(path), name)) for name in ("sample.json", "estimates.json"))
            saved.append((dirname(path), [_Saved(load_json(file, "criterion", _Identity), *beside)]))
    return Catalog(saved) if saved else catalog_of(files, _printed)
