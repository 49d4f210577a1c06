"""A test to start from for each drafted claim."""

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from msgspec import Struct

from crucible.base.numbers import spell
from crucible.expect.units import SIZES, TIMES
from crucible.expect.vacuity import cannot_fail
from crucible.model.claim import Procedure, make_claim
from crucible.model.source import Source
from crucible.prose.checkable import compares, promises
from crucible.prose.figures import Figure
from crucible.prose.mismatch import mismatch
from crucible.prose.toolchains import Toolchain

_TOPICS = {
    "speed": r"fast|quick|slow|speed|\btime|latency|overhead|throughput|performan",
    "memory": r"memory|\bram\b|\brss\b|heap|alloc",
    "size": r"small|larger|bigger|light|size|compress|space|disk|compact",
    "cost": r"cheap|cost|price|tokens|fewer|reduc",
    "score": r"accura|quality|score|recall|precision|correct",
}
_PACKAGE = r"wheel|package|binary|bundle|\bjar\b|library|install|download|executable"
_SCALES = {
    "s": {name: TIMES[name] for name in ("ns", "us", "ms", "s")},
    "B": SIZES,
    "B/s": {f"{name}/s": scale for name, scale in SIZES.items()},
    "ops/s": {"ops/s": Fraction(1)},
}


class Suggestion(Struct, frozen=True):
    falsification: str
    expect: str
    source: str


class Suggester:
    """Suggests tests for the claims of one thesis, and gathers the sources that they use."""

    def __init__(self, tools: Toolchain) -> None:
        self._tools = tools
        self._used: dict[str, None] = {}
        self._fields: Counter[str] = Counter()
        self._offered: dict[str, tuple[str, str]] = {}
        self._units: dict[str, str] = {}

    @property
    def sources(self) -> dict[str, Source]:
        own = {"evals": Source(file="evals.csv"), "results": Source(file="results.json", units=self._units)}
        return {name: own.get(name) or getattr(self._tools, name) for name in self._used}

    def suggest(self, text: str) -> Suggestion:
        """The first test that could fail and that the text does not overstate."""
        for suggestion in self._candidates(text):
            procedure = Procedure((suggestion.expect,), {})
            is_vacuous = cannot_fail(procedure.expectations[0], {"coverage": "lcov", "tests": "junit"})
            if not is_vacuous and not mismatch(make_claim(text, procedure=procedure)):
                break
        for field, (name, unit) in self._offered.items():
            if re.search(rf"results\.{field}\b", suggestion.expect):
                self._fields[name] += 1
                self._units |= {field: unit} if unit else {}
        self._offered.clear()
        self._used[suggestion.source] = None
        return suggestion

    def _candidates(self, text: str) -> Iterator[Suggestion]:
        lower = text.lower()
        for figure in sorted(
            promises(text), key=lambda figure: (figure.kind != "factor", figure.kind == "count")
        ):
            yield self._for_figure(figure, lower)
        if compares(lower):
            topic = _topic(lower, 0)
            ours, other, source = self._pair(topic)
            first = re.search(r"(slower|more memory|less accurate)|faster|smaller|more accurate", lower)
            is_higher = (topic == "score") != bool(first and first[1])
            falsification = f"On the same work, its {_noun(topic)} is no {'higher' if is_higher else 'lower'}"
            expect = f"{ours} {'>' if is_higher else '<'} {other}"
            yield Suggestion(f"{falsification} than the other's.", expect, source)
        yield Suggestion(
            "A check of it finds a counterexample.", f"{self._field('holds')} == true", "results"
        )

    def _for_figure(self, figure: Figure, lower: str) -> Suggestion:
        if figure.kind == "factor":
            return self._for_factor(figure, _topic(lower, figure.start))
        if figure.kind == "share":
            return self._for_share(figure, lower)
        if figure.kind == "points":
            ours, other, source = self._pair("score")
            return _bounded("The gap in score", f"{ours} - {other}", figure, source)
        if figure.kind == "time":
            tail = re.search(r"\bp(\d\d)\b|\b(\d\d)th percentile", lower)
            statistic = f"p{tail[1] or tail[2]}" if tail else "median"
            quantity = f"{statistic}(bench['{self._tools.benchmarks[0]}'])"
            return _bounded(f"The {statistic} time", quantity, figure, "bench")
        is_memory = bool(re.search(_TOPICS["memory"], lower))
        if figure.kind == "size" and not is_memory and re.search(_PACKAGE, lower):
            return _bounded("The size of the package", "size(package)", figure, "package")
        name = {"size": "memory" if is_memory else "size", "rate": "throughput"}.get(figure.kind, "count")
        return _bounded(f"The {_noun(name)}", self._field(name, figure.unit), figure, "results")

    def _for_factor(self, figure: Figure, topic: str) -> Suggestion:
        ours, other, source = self._pair(topic)
        worse, better = (other, ours) if topic != "score" else (ours, other)
        factor = figure.low if figure.side == "least" else figure.high
        if figure.side != "least":
            worse, better = better, worse
            factor = factor if figure.percent is None else 1 + figure.percent
        sign, flipped = (">=", "<=") if figure.side == "least" else ("<=", ">=")
        expect = f"{worse} / {better} {sign} {spell(factor, 6)}x"
        if Fraction(spell(factor, 6)) != factor:
            expect = f"{better} / {worse} {flipped} {_number(1 / factor)}"
        verb = "is not {}x better" if figure.side == "least" else "is more than {}x worse"
        falsification = (
            f"On the same work, its {_noun(topic)} {verb.format(spell(factor, 3))} than the other's."
        )
        return Suggestion(falsification, expect, source)

    def _for_share(self, figure: Figure, lower: str) -> Suggestion:
        if "coverage" in lower:
            what = "branches" if "branch" in lower else "lines"
            return _bounded(f"The share of {what} covered", f"coverage.{what}", figure, "coverage")
        if re.search(r"\b(?:tests?|specs?|doctests?)\b", lower) and re.search("pass|green|succeed", lower):
            if figure.low == 1:
                expect = "tests.failed == 0" if self._tools.tests.format else "exit_code(tests) == 0"
                return Suggestion("A test fails.", expect, "tests")
            if self._tools.tests.format:
                return _bounded("The share of tests that pass", "tests.passed / tests.total", figure, "tests")
        if figure.value in (0, 1):
            # No sample can show a rate of exactly 0 or 1, but one case refutes it.
            return Suggestion("One case goes wrong.", "count(evals.correct == 0) == 0", "evals")
        if figure.side == "most" and re.search("err|fail|wrong|false", lower):
            return _bounded("The share of wrong cases", "rate(evals.correct == 0)", figure, "evals")
        if figure.side != "most" and re.search("accura|correct|right|solv|succe", lower):
            return _bounded("The share of correct cases", "rate(evals.correct == 1)", figure, "evals")
        return _bounded("The share", self._field("share"), figure, "results")

    def _pair(self, topic: str) -> tuple[str, str, str]:
        if topic == "speed":
            ours, other = (f"median(bench['{name}'])" for name in self._tools.benchmarks)
            return ours, other, "bench"
        return self._field(f"our_{topic}"), self._field(f"other_{topic}"), "results"

    def _field(self, name: str, unit: str = "") -> str:
        """No two claims share a field, or one result would answer for both."""
        field = f"{name}_{self._fields[name] + 1}" if self._fields[name] else name
        self._offered[field] = name, unit
        return f"results.{field}"


def _topic(lower: str, start: int) -> str:
    """What is compared: the topic named nearest to the figure."""
    distances = [
        (found.start() - start if found.start() >= start else 2 * (start - found.end()) + 10, topic)
        for topic, pattern in _TOPICS.items()
        for found in re.finditer(pattern, lower)
    ]
    return min(distances)[1] if distances else "speed"


def _noun(topic: str) -> str:
    return {"speed": "median time", "memory": "peak memory"}.get(topic, topic)


def _bounded(subject: str, quantity: str, figure: Figure, source: str) -> Suggestion:
    is_floor = figure.side == "least" or (figure.side == "either" and figure.kind == "share")
    value = figure.low if is_floor else figure.high
    if figure.unit:
        fitting = [(value / scale, name) for name, scale in _SCALES[figure.unit].items()]
        number, unit = min(fitting, key=lambda pair: (pair[0] < 1, len(_number(pair[0])), pair[0]))
        bound = f"{_number(number)} {unit}"
        if "/" in _number(number):
            bound = f"{number.numerator} {unit} / {number.denominator}"
    else:
        is_percent = figure.kind != "count" and "/" not in _number(value)
        bound = f"{_number(value * 100)}%" if is_percent else _number(value)
    if figure.is_strict:
        sign, refuted = (">", f"{bound} or less") if is_floor else ("<", f"{bound} or more")
    else:
        sign, refuted = (">=", f"below {bound}") if is_floor else ("<=", f"above {bound}")
    return Suggestion(f"{subject} is {refuted}.", f"{quantity} {sign} {bound}", source)


def _number(value: Fraction) -> str:
    decimal = spell(value, 15)
    return decimal if Fraction(decimal) == value else f"{value.numerator}/{value.denominator}"
