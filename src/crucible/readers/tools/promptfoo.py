"""promptfoo's JSON output as a table: a row for each test, prompt and provider."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct, field

from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.files import no_collection
from crucible.readers.tools.formats import load_json
from crucible.readers.tools.samples import finite
from crucible.readers.tools.scores import Scores

_ERROR = 2
"""The failureReason of a row that errored. A failed assertion is 1, and sets `error` as well."""


class _Labelled(Struct, gc=False):
    id: str | None = None
    label: str | None = None
    display: str | None = None


class _Grading(Struct, gc=False, rename="camel"):
    reason: Any = None
    component_results: list[Any] | None = None


class _Test(Struct, gc=False):
    assertions: list[Any] | None = field(name="assert", default=None)


class _Response(Struct, gc=False, rename="camel"):
    output: Any = None
    cached: bool | None = None


class _Row(Struct, gc=False, rename="camel"):
    success: bool
    score: Any = None
    error: Any = None
    failure_reason: int | None = None
    grading_result: _Grading | None = None
    test_case: _Test | None = None
    test_idx: int | None = None
    vars: dict[str, Any] | None = None
    provider: _Labelled | str | None = None
    prompt: _Labelled | str | None = None
    response: _Response | None = None
    latency_ms: Any = None
    cost: Any = None
    named_scores: dict[str, Any] | None = None

    def errored(self) -> bool:
        if self.failure_reason is not None:
            return self.failure_reason == _ERROR
        # Before failureReason, an error is told from a failed assertion by the lack of anything to grade.
        answered = self.response is not None and self.response.output is not None
        return bool(self.error) and self.grading_result is None and not answered

    def unchecked(self) -> bool:
        """promptfoo passes a row on which nothing was asserted."""
        grading, assertions = self.grading_result, self.test_case.assertions if self.test_case else None
        if not self.success or (grading and grading.component_results):
            return False
        if grading is None:
            return not assertions
        return assertions == [] or grading.reason == "No assertions"

    def cached(self) -> bool:
        return bool(self.response and self.response.cached)


class _Stats(Struct, frozen=True):
    successes: int = 0
    failures: int = 0
    errors: int = 0


class _Evaluation(Struct):
    results: list[_Row]
    stats: _Stats = _Stats()


class _Settings(Struct):
    tests: Any = None
    repeat: Any = None


class _Output(Struct, rename="camel"):
    results: _Evaluation | list[_Row]
    """The rows themselves in the oldest layouts."""
    stats: _Stats = _Stats()
    config: _Settings | None = None
    runtime_options: _Settings | None = None

    def rows(self, name: str) -> list[_Row]:
        whole = (
            self.results if isinstance(self.results, _Evaluation) else _Evaluation(self.results, self.stats)
        )
        counted = whole.stats.successes + whole.stats.failures + whole.stats.errors
        if not whole.results or len(whole.results) < counted:
            problem = f"{name} holds {len(whole.results)} results and counts {counted}."
            raise Lacking("measurement", f"{problem} Run the evaluation again, to its end.")
        return whole.results

    def tests(self, rows: Sequence[_Row]) -> list[str]:
        """What identifies each row's test. --repeat gives each repeat a new testIdx, so the variables do."""
        repeat = self.runtime_options.repeat if self.runtime_options else None
        repeat = repeat if type(repeat) is int and repeat > 1 else 1
        return [
            _spelled(row.vars) if row.vars else f"#{(at if row.test_idx is None else row.test_idx) // repeat}"
            for at, row in enumerate(rows)
        ]

    def shortfall(self, rows: Sequence[_Row]) -> list[str]:
        planned = self.config.tests if self.config else None
        ran = len({row.test_idx for row in rows})
        if isinstance(planned, list) and rows[0].test_idx is not None and ran < len(planned):
            return [f"only {ran} of the {len(planned)} tests ran"]
        return []


def _spelled(variables: dict[str, Any]) -> str:
    try:
        return msgspec.json.encode(variables, order="sorted").decode()
    except (UnicodeEncodeError, RecursionError):
        # JavaScript cuts strings in the middle of a character, which UTF-8 cannot spell.
        return ascii(sorted(variables.items()))


def _label(value: _Labelled | str | None) -> str | None:
    return value.label or value.display or value.id if isinstance(value, _Labelled) else value


def _counted(causes: dict[str, int]) -> str:
    return ", ".join(f"{count} {cause}" for cause, count in causes.items() if count)


def _read_together(files: Sequence[File]) -> tuple[list[_Row], list[str], list[str]]:
    """The rows, the test of each, and notes. Files may be parts of a whole, but not reruns."""
    rows: list[_Row] = []
    tests: list[str] = []
    notes: list[str] = []
    origins: dict[tuple[str | None, ...], str] = {}
    for file in files:
        output = load_json(file, "promptfoo", _Output)
        own = output.rows(file.name)
        own_tests = output.tests(own)
        for row, test in zip(own, own_tests, strict=True):
            first = origins.setdefault((test, _label(row.prompt), _label(row.provider)), file.name)
            if first != file.name:
                problem = f"{first} and {file.name} hold the same test of the same prompt and provider."
                raise Lacking("measurement", f"{problem} Give each file its own source, or remove the older.")
        rows += own
        tests += own_tests
        notes += output.shortfall(own)
    return rows, tests, notes


@no_collection()
def read(files: Sequence[File], options: Options) -> Node:
    rows, tests, notes = _read_together(files)
    errored = [row.errored() for row in rows]
    answered = [None if error else row for row, error in zip(rows, errored, strict=True)]
    graded = [None if row is None or row.unchecked() else row for row in answered]
    columns: dict[str, Sequence[Any]] = {
        "success": [row and row.success for row in graded],
        "score": [row and finite(row.score) for row in graded],
        "provider": [_label(row.provider) for row in rows],
        "prompt": [_label(row.prompt) for row in rows],
        "test": tests,
        # A reply from the cache took no time, and newer versions give it no cost.
        "latency": [finite(row.latency_ms) if row and not row.cached() else None for row in answered],
        "cost": [finite(row.cost) if row and (row.cost or not row.cached()) else None for row in answered],
        "errored": errored,
    }
    for metric in {metric: None for row in graded if row for metric in row.named_scores or ()}:
        if metric not in columns:
            columns[metric] = [row and finite((row.named_scores or {}).get(metric)) for row in graded]

    errors = {"errored": sum(errored)}
    ungraded = _counted(errors | {"had no assertion": sum(row is None for row in graded) - sum(errored)})
    untimed = _counted(errors | {"came from the cache (see --no-cache)": sum(row.cached() for row in rows)})
    why_empty = {"success": ungraded, "score": ungraded, "latency": untimed, "cost": untimed}
    name = files[0].name if len(files) == 1 else "the results"
    return Scores(name, columns, tests, notes=notes, why_empty=why_empty, units={"latency": "ms"})
