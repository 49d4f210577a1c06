"""What libtest prints for `cargo bench`: a median per benchmark.

Its `+/-` is the range of the samples and no interval for that median, so it is offered apart.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial

from crucible.expect.data import Figure, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of, failed, suffixes
from crucible.readers.tools.formats import load_console, wrong_format
from crucible.readers.tools.samples import summary_of

_NUMBER = r"([0-9][0-9,]{0,30}(?:\.[0-9]{1,30})?)"
_RESULT = re.compile(rf"bench: +{_NUMBER} (\S+)/iter \(\+/- {_NUMBER}\)(?: = {_NUMBER} MB/s)?")


class _Benchmark(Entry):
    name: str
    outcome: str
    """All up to the next test, since what a benchmark prints can push its result to a later line."""

    def exact_names(self) -> Sequence[str]:
        return (self.name,)

    def short_names(self) -> Iterable[str]:
        return suffixes(self.name, "::")

    def node(self) -> Node:
        result = None if self.outcome.startswith("FAILED") else _RESULT.search(self.outcome)
        if not result:
            raise failed(self.name, "failed or did not finish")
        median, unit, spread, throughput = result.groups()
        others: dict[str, Callable[[], Node]] = {"range": lambda: Figure(_number(spread), unit)}
        if throughput:
            others["MB/s"] = partial(summary_of, self.name, {"median": _number(throughput)}, "MB/s")
        return summary_of(self.name, {"median": _number(median)}, unit, others=others)


def _number(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def _benchmarks(file: File) -> list[_Benchmark]:
    tests = ("\n" + load_console(file, "cargo-bench")).split("\ntest ")[1:]
    benchmarks = []
    for test in tests:
        name, dots, outcome = test.partition(" ... ")
        # `cargo bench` lists every ordinary test as ignored.
        if dots and "\n" not in name and not outcome.startswith(("ignored", "ok\n")):
            benchmarks.append(_Benchmark(name.rstrip(), outcome))
    if not benchmarks:
        raise wrong_format(file, "cargo-bench", "no line holds a benchmark's result")
    return benchmarks


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, _benchmarks)
