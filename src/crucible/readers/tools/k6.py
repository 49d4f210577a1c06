"""k6's end-of-test summary, flat from --summary-export or nested from handleSummary.

Threshold flags are never offered: true means passed in one layout and failed in the other.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from msgspec import Struct

from crucible.base.numbers import exact, is_number
from crucible.expect.data import NO_INTERVAL, Figure, Group, Lacking, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of
from crucible.readers.tools.formats import load_json

_UNITS = {"time": "ms", "data": "B"}
_STAGES = ("duration", "blocked", "connecting", "tls_handshaking", "sending", "waiting", "receiving")
# The flat layout does not say what a metric contains, so only k6's own are known there.
_CONTAINS = dict.fromkeys(
    ("data_sent", "data_received", "browser_data_sent", "browser_data_received"), "data"
)
_CONTAINS |= {f"http_req_{stage}": "time" for stage in _STAGES}
_CONTAINS |= {f"browser_web_vital_{vital}": "time" for vital in ("fcp", "fid", "inp", "lcp", "ttfb")}
_CONTAINS |= dict.fromkeys(("iteration_duration", "group_duration", "grpc_req_duration"), "time")
_CONTAINS |= dict.fromkeys(("ws_connecting", "ws_ping", "ws_session_duration"), "time")
_CONTAINS |= {"browser_http_req_duration": "time"}
_DESCRIPTIONS = ("thresholds", "type", "contains")


class _Metric(Entry):
    name: str
    fields: dict[str, Any]
    failed_requests: int

    def exact_names(self) -> Sequence[str]:
        return (self.name,)

    def node(self) -> Node:
        written = self.fields.get("values", self.fields)
        written = written if isinstance(written, dict) else {}
        values = {key: _number(value) for key, value in written.items() if key not in _DESCRIPTIONS}
        base = self.name.partition("{")[0]
        if "passes" in values:
            return _share(self.name, values["passes"], values.get("fails"), base.endswith("http_req_failed"))
        counter = "rate" in values
        if not counter and self._had_no_values(values):
            raise _unused(self.name, " If its values really are all 0, add count to summaryTrendStats.")
        unit = _UNITS.get(str(self.fields.get("contains", _CONTAINS.get(base))), "")
        units = {"rate": f"{unit or 'ops'}/s"} if counter else {"count": ""}
        note = ""
        if self.failed_requests and self.name.startswith("http_req_") and base == self.name:
            note = f"{NO_INTERVAL}; includes {self.failed_requests} failed requests"
        return Group(
            {key: partial(Figure, value, units.get(key, unit), note) for key, value in values.items()}
        )

    def _had_no_values(self, values: dict[str, Fraction | None]) -> bool:
        """k6 leaves out an unused metric, unless a threshold names it: then it writes zeros."""
        if "count" in values:
            return values["count"] == 0
        return "thresholds" in self.fields and all(value == 0 for value in values.values())


class _Check(Struct):
    name: str
    path: str
    passes: Any = None
    fails: Any = None


class _CheckEntry(Entry):
    check: _Check

    def exact_names(self) -> Sequence[str]:
        return (self.check.path,)

    def short_names(self) -> Iterable[str]:
        return (self.check.name,)

    def node(self) -> Node:
        return _share(self.check.path, _number(self.check.passes), _number(self.check.fails), False)


class _Group(Struct):
    checks: list[_Check] | dict[str, _Check] = []
    groups: "list[_Group] | dict[str, _Group]" = []

    def all_checks(self) -> Iterator[_Check]:
        yield from self.checks.values() if isinstance(self.checks, dict) else self.checks
        for group in self.groups.values() if isinstance(self.groups, dict) else self.groups:
            yield from group.all_checks()


class _Summary(Struct):
    metrics: dict[str, dict[str, Any]]
    root_group: _Group | None = None


def _number(value: object) -> Fraction | None:
    return exact(value) if is_number(value) else None


def _share(name: str, passes: Fraction | None, fails: Fraction | None, counts_failures: bool) -> Node:
    """`passes` counts the true values, whatever true means for this metric."""
    if passes is None or fails is None:
        raise Lacking("value", f"the counts of {name!r} are not numbers. Run the test again.")
    total = passes + fails
    if total == 0:
        raise _unused(name)
    note = "k6 counts the failed requests as passes, and the good ones as fails" if counts_failures else ""
    parts: dict[str, Callable[[], Node]] = {
        "rate": partial(Figure, passes / total, "", f"{NO_INTERVAL}; {passes} of {total}"),
        "count": partial(Figure, total),
        "passes": partial(Figure, passes, "", note),
        "fails": partial(Figure, fails, "", note),
    }
    return Group(parts)


def _unused(name: str, advice: str = "") -> Lacking:
    return Lacking("measurement", f"k6 recorded nothing for {name!r}. Check its name and tags.{advice}")


def _metrics(file: File) -> list[Entry]:
    summary = load_json(file, "k6", _Summary, keyed=True)
    failures = summary.metrics.get("http_req_failed", {})
    failures = failures.get("values", failures)
    count = int(_number(failures.get("passes")) or 0) if isinstance(failures, dict) else 0
    checks = summary.root_group.all_checks() if summary.root_group else ()
    return [
        *(_Metric(name, fields, count) for name, fields in summary.metrics.items()),
        *map(_CheckEntry, checks),
    ]


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, _metrics, "metric")
