"""Inspect's logs as a table: a row per sample and a column per scorer, averaged over the epochs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.files import no_collection
from crucible.readers.tools.catalog import Catalog, Entry
from crucible.readers.tools.formats import without_companions
from crucible.readers.tools.inspect_files import Log, Results, Sample, Score, ScorerResult, load_log
from crucible.readers.tools.samples import finite
from crucible.readers.tools.scores import Scores, mean_score, part_of_data_set

# As Inspect's value_to_float, except that a value it cannot convert is not taken for 0.
_GRADES = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}

Cell = float | str | None


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        if (known := _GRADES.get(value, _WORDS.get(value.lower()))) is not None:
            return known
        try:
            return finite(float(value))
        except ValueError:
            return value
    return float(value) if isinstance(value, bool) else finite(value)


def _scores(sample: Sample) -> dict[str, Cell]:
    """A score that is a dict gives a column per key, named scorer.key."""
    cells: dict[str, Cell] = {}
    for scorer, score in (sample.scores or {}).items():
        if isinstance(score.value, dict):
            cells |= {f"{scorer}.{key}": _cell(value) for key, value in score.value.items()}
        else:
            cells[scorer] = _cell(score.value)
    return cells


def _averaged(cells: Sequence[Any]) -> Cell:
    """Empty if any epoch is, since leaving that epoch out would flatter the sample."""
    if None in cells:
        return None
    if all(cell == cells[0] for cell in cells):
        return cells[0]  # type: ignore[no-any-return]
    if any(isinstance(cell, str) for cell in cells):
        return None
    return math.fsum(cell / len(cells) for cell in cells)


def _epochs_by_sample(name: str, log: Log) -> dict[int | str, dict[int, Sample]]:
    """Every sample that was to run has an entry, so that none leaves the denominator."""
    samples: dict[int | str, dict[int, Sample]] = {id: {} for id in log.eval.dataset.sample_ids or ()}
    for sample in log.samples or ():
        # As in Inspect, a later row for the same epoch is a retry that supersedes the earlier one.
        samples.setdefault(sample.id, {})[sample.epoch] = sample
    planned = log.results.total_samples if log.results else 0
    if len(samples) * (log.eval.config.epochs or 1) < planned:
        problem = f"{name} holds fewer samples than the {planned} that it says it ran."
        raise Lacking("measurement", f"{problem} Run the evaluation again.")
    return samples


class _Rows:
    """The samples of one or more logs."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.scores: list[dict[str, Cell]] = []
        self.about: dict[str, list[Any]] = defaultdict(list)
        self._origins: dict[tuple[str, str, int | str], str] = {}

    def add(self, name: str, log: Log) -> None:
        spec = log.eval
        samples = _epochs_by_sample(name, log)
        for id, epochs in samples.items():
            if (key := (spec.task, spec.model, id)) in self._origins:
                problem = f"{self._origins[key]} and {name} both hold sample {id!r} of {spec.task!r}."
                raise Lacking("measurement", f"{problem} Give each log its own source, or remove the older.")
            self._origins[key] = name
            self._add_sample(id, list(epochs.values()), spec.config.epochs or 1)
        self.about["task"] += [spec.task] * len(samples)
        self.about["model"] += [spec.model] * len(samples)
        self.notes.append(part_of_data_set(len(samples), spec.dataset.samples))
        if not spec.config.averages_epochs:
            self.notes.append("epochs are averaged, whatever reducer the task names")

    def _add_sample(self, id: int | str, epochs: list[Sample], planned: int) -> None:
        errored = len(epochs) < planned or any(epoch.error is not None for epoch in epochs)
        if errored:
            scores, time = {}, None
        elif len(epochs) == 1:
            scores, time = _scores(epochs[0]), _cell(epochs[0].total_time)
        else:
            each = [_scores(epoch) for epoch in epochs]
            scores = {name: _averaged([one.get(name) for one in each]) for one in each for name in one}
            time = _averaged([finite(epoch.total_time) for epoch in epochs])
        self.scores.append(scores)
        self.about["id"].append(id)
        self.about["total_time"].append(time)
        self.about["errored"].append(errored)
        self.about["limited"].append(any(epoch.limit for epoch in epochs))

    def table(self, name: str) -> Scores:
        scorers = {scorer: None for row in self.scores for scorer in row}
        columns = {"id": self.about["id"]} | {key: [row.get(key) for row in self.scores] for key in scorers}
        columns |= {key: cells for key, cells in self.about.items() if key not in columns}
        count, errors, limited = len(self.scores), sum(self.about["errored"]), sum(self.about["limited"])
        if limited:
            self.notes.append(f"a limit cut {limited} of {count} samples short")
        why = (
            f"{errors} of {count} samples errored or did not run" if errors else "some samples have no score"
        )
        return Scores(
            name,
            columns,
            list(zip(self.about["task"], self.about["id"], strict=True)),
            notes=[note for note in self.notes if note],
            why_empty=dict.fromkeys(scorers, why),
            units={} if "total_time" in scorers else {"total_time": "s"},
        )


class _Headline(Entry):
    """A scorer's mean, which is all that --no-log-samples leaves."""

    scorer: ScorerResult
    results: Results
    log: Log

    def exact_names(self) -> Sequence[str]:
        return (self.scorer.name,)

    def node(self) -> Node:
        name, metrics, spec = repr(self.scorer.name), self.scorer.metrics, self.log.eval
        if self.results.completed_samples < self.results.total_samples or self.scorer.unscored_samples:
            problem = f"Inspect left errored or unscored samples out of {name}."
            raise Lacking("value", f"{problem} Run it again without --no-log-samples.")
        if not spec.config.averages_epochs:
            raise Lacking("value", f"{name} is no mean over epochs. Run it again without --no-log-samples.")
        mean = metrics.get("accuracy") or metrics.get("mean") or Score()
        n = self.results.total_samples // (spec.config.epochs or 1)
        stderr = metrics.get("stderr", Score()).value
        return mean_score(name, mean.value, stderr, n or None, part_of_data_set(n, spec.dataset.samples))


@no_collection()
def read(files: Sequence[File], options: Options) -> Node:
    files = without_companions(files, r"(logs|listing|eval-set)\.json")
    rows = _Rows()
    for file in files:
        log = load_log(file)
        if log.samples:
            rows.add(file.name, log)
        elif len(files) == 1 and log.results and log.results.scores:
            return Catalog(
                [(file.name, [_Headline(each, log.results, log) for each in log.results.scores])], "scorer"
            )
        else:
            raise Lacking(
                "measurement", f"{file.name} holds no samples. Run it again without --no-log-samples."
            )
    return rows.table(files[0].name if len(files) == 1 else "the logs")
