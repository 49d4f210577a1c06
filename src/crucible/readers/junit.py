"""JUnit XML. The test cases are counted, since the headers are often wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress
from xml.etree.ElementTree import Element

from crucible.base.errors import nearest
from crucible.expect.data import Figure, Lacking, Node
from crucible.readers import File, Options
from crucible.readers.files import no_collection
from crucible.readers.globs import matcher
from crucible.readers.xml_reports import root_of

# Each figure, and the outcomes that it counts.
_FIGURES = {
    "total": ("passed", "flaky", "failure", "error", "skipped"),
    "passed": ("passed", "flaky"),
    "failed": ("failure", "error"),
    "errors": ("error",),
    "skipped": ("skipped",),
    "flaky": ("flaky",),
}
_WORST_FIRST = ("error", "failure", "skipped", "flaky", "passed")
_BY_CHILD = {"error": "error", "failure": "failure", "skipped": "skipped"}
_BY_CHILD |= dict.fromkeys(("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun"), "flaky")
# GoogleTest, CTest and others may say it in an attribute alone.
_BY_STATUS = dict.fromkeys(("fail", "failed", "failure"), "failure") | {"error": "error", "errored": "error"}
_BY_STATUS |= dict.fromkeys(
    ("notrun", "skip", "skipped", "disabled", "suppressed", "ignored", "pending"), "skipped"
)


def read(files: Sequence[File], options: Options) -> Node:
    names: list[str] = []
    outcomes: list[str] = []
    with no_collection():
        for file in files:
            _add_report(root_of(file, "junit", ("testsuites", "testsuite", "testrun")), names, outcomes)
    return _Tests(names, outcomes, files[0].name if len(files) == 1 else f"the {len(files)} reports")


def _add_report(root: Element, names: list[str], outcomes: list[str]) -> None:
    start = len(names)
    for case in root.iter("testcase"):
        get = case.get
        group, name = get("classname"), get("name", "")
        names.append(f"{group}.{name}" if group else name)
        outcomes.append(_outcome(case) if len(case) or get("status") or get("result") else "passed")
    if root.tag == "testsuite" or len(root) == 1:
        suite = root if root.tag == "testsuite" else root[0]
        if suite.get("name") == "pytest" and len(set(names[start:])) < len(names) - start:
            names[start:], outcomes[start:] = _without_reruns(names[start:], outcomes[start:])
    for name in _broken_suites(root):
        names.append(name)
        outcomes.append("error")


def _outcome(case: Element) -> str:
    found = {_BY_CHILD.get(child.tag) for child in case}
    found.update(_BY_STATUS.get(case.get(attribute, "").lower()) for attribute in ("status", "result"))
    return next((outcome for outcome in _WORST_FIRST if outcome in found), "passed")


def _without_reruns(names: list[str], outcomes: list[str]) -> tuple[list[str], list[str]]:
    """pytest-rerunfailures writes each failed try as a bare test case, just before the last try."""
    kept_names: list[str] = []
    kept: list[str] = []
    for name, outcome in zip(names, outcomes, strict=True):
        if kept and kept_names[-1] == name and kept[-1] in ("passed", "flaky"):
            kept[-1] = "flaky" if outcome == "passed" else outcome
        else:
            kept_names.append(name)
            kept.append(outcome)
    return kept_names, kept


def _broken_suites(root: Element) -> Iterator[str]:
    """Suites that failed outside any test, such as one that could not be loaded."""
    for suite in (root, *(suite for suite in root.iter("testsuite") if suite is not root)):
        own = suite.find("error") is not None or suite.find("failure") is not None
        hollow = suite.find("testcase") is None and suite.find("testsuite") is None
        stated = any(suite.get(count, "").strip("0. ").isdigit() for count in ("errors", "failures"))
        if own or (hollow and stated):
            yield suite.get("name", "")


class _Tests(Node):
    def __init__(self, names: list[str], outcomes: list[str], where: str, whole: bool = True) -> None:
        self._names = names
        self._outcomes = outcomes
        self._where = where
        self._whole = whole

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._outcomes)

    def names(self) -> Sequence[str]:
        """Offers a glob for each class or module, since single tests are too many to list."""
        if not self._whole:
            return ["total", "failed"]
        groups = {name.partition("[")[0].rpartition(".")[0]: None for name in self._names}
        return [*_FIGURES, *(f"{group}.*" for group in groups if group and len(groups) > 1)]

    def child(self, key: str | int) -> Node:
        if key in _FIGURES:
            return self._figure(str(key))
        if isinstance(key, int):
            return super().child(key)
        picked = list(compress(range(len(self._names)), map(matcher(key), self._names)))
        if not picked:
            if key.isidentifier():
                advice = f"Use one of {', '.join(_FIGURES)}, or a glob such as ['*{key}*']."
            else:
                advice = f"A glob must match the whole of classname.name. {nearest(key, self._names)}"
            raise Lacking("measurement", f"no test in {self._where} matches {key!r}. {advice}".strip())
        names, outcomes = [self._names[i] for i in picked], [self._outcomes[i] for i in picked]
        return _Tests(names, outcomes, f"{self._where} under {key!r}", whole=False)

    def _figure(self, name: str) -> Figure:
        total = len(self._outcomes)
        if total == self._counts["skipped"]:
            cause = (
                f"all {total} were skipped"
                if total > 1
                else "the only one was skipped"
                if total
                else "none is listed"
            )
            raise Lacking(
                "measurement", f"no test ran in {self._where}: {cause}. Check what the command selects."
            )
        count = sum(self._counts[outcome] for outcome in _FIGURES[name])
        note = f"of {total:,} {'errored' if name == 'errors' else name}"
        if name != "skipped" and self._counts["skipped"]:
            note += f", {self._counts['skipped']:,} skipped"
        return Figure(Fraction(count), note="" if name == "total" else note)
