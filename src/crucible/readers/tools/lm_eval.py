"""lm-evaluation-harness's results file: for each task or group, keys of the form `metric,filter`."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct, field

from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Catalog, Entry, catalog_of
from crucible.readers.tools.formats import Count, load_json, without_companions
from crucible.readers.tools.scores import mean_score, part_of_data_set

_DESCRIPTIONS = {"alias", "name", "sample_len", "sample_count", "samples", " "}


class _Counts(Struct):
    original: Count | None = None
    effective: Count | None = None


class _Results(Struct):
    results: dict[str, dict[str, Any]]
    groups: dict[str, dict[str, Any]] = {}
    group_subtasks: dict[str, list[str]] = {}
    counts: dict[str, _Counts] = field(name="n-samples", default={})

    def counted(self, name: str) -> tuple[int, int] | None:
        """How many samples ran, and how many there are. For a group, over all the tasks under it."""
        ran = whole = 0
        waiting, seen = [name], {name}
        while waiting:
            task = waiting.pop()
            if members := self.group_subtasks.get(task):
                waiting += set(members) - seen
                seen.update(members)
            elif (counts := self.counts.get(task)) and counts.effective is not None:
                # Some versions give a --limit above the size of the data set as the effective count.
                size = counts.effective if counts.original is None else counts.original
                ran, whole = ran + min(counts.effective, size), whole + size
            else:
                return None
        return ran, whole


class _Metric(Entry):
    task: str
    key: str
    values: dict[str, Any]
    counted: tuple[int, int] | None

    def exact_names(self) -> Sequence[str]:
        return (self.key,)

    def short_names(self) -> Iterable[str]:
        return (self.key.partition(",")[0],)

    def node(self) -> Node:
        metric, comma, filter = self.key.partition(",")
        stderr = self.values.get(f"{metric}_stderr{comma}{filter}")
        n, note = (self.counted[0], part_of_data_set(*self.counted)) if self.counted else (None, "")
        # A group's metric may come from only some of its tasks.
        own = self.values.get("sample_count")
        if isinstance(own, dict) and type(count := own.get(self.key)) is int and n and 0 <= count < n:
            n = count
        if n == 0:
            raise Lacking("measurement", f"no sample of {self.task!r} ran. Run the evaluation again.")
        return mean_score(f"{self.key!r} of {self.task!r}", self.values[self.key], stderr, n, note)


class _Task(Entry):
    name: str
    values: dict[str, Any]
    file: str
    report: _Results

    def exact_names(self) -> Sequence[str]:
        return (self.name,)

    def node(self) -> Node:
        counted = self.report.counted(self.name)
        metrics = [
            _Metric(self.name, key, self.values, counted)
            for key in self.values
            if key not in _DESCRIPTIONS and not key.partition(",")[0].endswith("_stderr")
        ]
        if not metrics:
            problem = f"{self.name!r} has no score of its own."
            raise Lacking(
                "measurement", f"{problem} Name one of its tasks, or give it aggregate_metric_list."
            )
        return Catalog([(self.file, metrics)], "metric")


def _tasks(file: File) -> list[_Task]:
    report = load_json(file, "lm-eval", _Results, keyed=True)
    return [
        _Task(name, values, file.name, report) for name, values in (report.groups | report.results).items()
    ]


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(without_companions(files, r"samples_.*\.jsonl"), _tasks, "task")
