"""hyperfine's JSON. Each run is a process of its own, so the samples are independent."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from crucible.expect.data import Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of, failed
from crucible.readers.tools.formats import load_json
from crucible.readers.tools.samples import floats, independent_samples, summary_of


class _Command(Entry):
    command: str
    """The name, where --command-name gave one."""
    mean: Any = None
    median: Any = None
    min: Any = None
    max: Any = None
    stddev: Any = None
    user: Any = None
    system: Any = None
    times: list[Any] | None = None
    memory_usage_byte: list[Any] | None = None
    exit_codes: tuple[Any, ...] = ()
    """Null for a run that a signal ended."""

    def exact_names(self) -> Sequence[str]:
        return (self.command,)

    def node(self) -> Node:
        runs = len(self.exit_codes)
        if failures := runs - self.exit_codes.count(0):
            raise failed(self.command, f"exited with an error in {failures} of {runs} runs")
        if self.times and len(self.times) >= runs:
            return independent_samples(self.command, floats(self.command, self.times), "s", self._others())
        kept = {"mean": self.mean, "median": self.median, "min": self.min, "max": self.max}
        return summary_of(self.command, kept, "s", n=runs or None, stddev=self.stddev, others=self._others())

    def _others(self) -> dict[str, Callable[[], Node]]:
        name = self.command
        others: dict[str, Callable[[], Node]] = {
            metric: partial(summary_of, name, {"mean": mean}, "s")
            for metric, mean in (("user", self.user), ("system", self.system))
            if mean is not None
        }
        if memory := self.memory_usage_byte:
            others["memory_usage_byte"] = lambda: independent_samples(name, floats(name, memory), "B")
        return others


class _Report(Struct):
    results: list[_Command]


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, lambda file: load_json(file, "hyperfine", _Report).results)
