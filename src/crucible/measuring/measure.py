"""Evidence to measurements. The same evidence always gives the same, which is how `verify` checks them."""

from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from crucible.base.numbers import Number, exact
from crucible.expect.evaluator import Evaluator
from crucible.expect.memo import Memo
from crucible.expect.noise.sequential import alpha_at
from crucible.expect.reading import Reading
from crucible.expect.syntax import Expectation, Fact, Path, Term
from crucible.measuring.loading import LoadedSource, Locate
from crucible.model.claim import Claim, Procedure, sources_in_use
from crucible.model.evidence import Evidence
from crucible.model.judge import DISSENT, PAIRWISE_COLUMNS, RUBRIC_COLUMNS
from crucible.model.measurement import Measurement
from crucible.model.source import Source, UntilDecided

_JUDGED = (*RUBRIC_COLUMNS, *PAIRWISE_COLUMNS, DISSENT)


def measure(claims: Sequence[Claim], evidence: Mapping[str, Evidence], locate: Locate) -> list[Measurement]:
    """One measurement for each measured claim, in order. Stated claims are passed over."""
    procedures = [claim.procedure for claim in claims if claim.procedure]
    tests = [(procedure.expectations, _controls(procedure)) for procedure in procedures]
    defined = {name: source for procedure in procedures for name, source in procedure.sources.items()}
    defined = {name: _inheriting(source, defined) for name, source in defined.items()}
    columns = _columns_in_use(defined, [each for test in tests for group in test for each in group])
    measurer = _Measurer(
        {
            name: LoadedSource(name, defined[name], evidence.get(name), locate, columns[name])
            for name in defined
        }
    )
    parts = [
        (procedure, each)
        for procedure, test in zip(procedures, tests, strict=True)
        for group in test
        for each in group
    ]
    readings = iter(measurer.read_all(parts))
    return [
        Measurement(
            readings=tuple(islice(readings, len(expectations))),
            control=tuple(islice(readings, len(controls))),
        )
        for expectations, controls in tests
    ]


class _Measurer:
    def __init__(self, sources: dict[str, LoadedSource]) -> None:
        self._sources = sources
        self._memo = Memo()
        self._evaluators: dict[Number | None, Evaluator] = {}

    def read_all(self, parts: list[tuple[Procedure, Expectation]]) -> list[Reading]:
        """Bounds on one quantity are taken together, while what it needs is still in memory."""
        alike: dict[Term, list[int]] = {}
        for index, (_, expectation) in enumerate(parts):
            alike.setdefault(expectation.quantity, []).append(index)
        readings: dict[int, Reading] = {}
        for indexes in alike.values():
            self._memo.make_room()
            readings.update((index, self._read(*parts[index])) for index in indexes)
        return [readings[index] for index in range(len(parts))]

    def _read(self, procedure: Procedure, expectation: Expectation) -> Reading:
        sources = [self._sources[name] for name in expectation.sources]
        behind = [self._sources[name] for name in sources_in_use(expectation.sources, procedure.sources)]
        alpha = None if procedure.exact else _alpha(procedure.confidence, behind)
        try:
            reading = self._evaluator(procedure.missing).read(expectation, alpha)
        except BaseException as error:
            # Readers put work off until a claim asks, so their failures can surface here.
            lack = sources[0].as_lacking(error)
            reading = Reading(lacks=lack.lacks, problem=lack.problem)
        for source in sources:
            if reading.lacks:
                reading = replace(reading, problem=source.without_paths(reading.problem))
            elif source.cut_short and _may_hold(expectation, reading, source.name):
                reading = Reading(lacks="measurement", problem=source.cut_short)
        return reading

    def _evaluator(self, missing: Number | None) -> Evaluator:
        if missing not in self._evaluators:
            fill = missing if missing == "drop" else exact(missing)
            self._evaluators[missing] = Evaluator(self._sources, fill, self._memo)
        return self._evaluators[missing]


def _inheriting(source: Source, defined: Mapping[str, Source]) -> Source:
    """A judge's rows are those that it judged, so they are keyed and clustered as those are."""
    if source.judge is None or source.judge.rows not in defined:
        return source
    others = {name: other for name, other in defined.items() if other is not source}
    rows = _inheriting(defined[source.judge.rows], others)
    # A column of the judge's own hides the judged one of that name, and has none of its unit.
    units = {name: unit for name, unit in rows.units.items() if name not in _JUDGED} | source.units
    return replace(source, key=source.key or rows.key, cluster=source.cluster or rows.cluster, units=units)


def _may_hold(expectation: Expectation, reading: Reading, source: str) -> bool:
    """Whether the reading rests on more of the source than its exit code, and does not refute the claim."""
    uses = (
        use for use in expectation.quantity.walk() if isinstance(use, Path | Fact) and use.source == source
    )
    if all(use == Fact("exit_code", source) for use in uses):
        return False
    observed = exact(reading.observed)
    return not expectation.bound.holds_for_none(observed, observed)


def _alpha(confidence: float, sources: list[LoadedSource]) -> float:
    """A source that stops once its claims are decided gives each look only a share of the error rate."""
    whole = round(1 - confidence, 16)
    shares = (
        alpha_at(len(source.evidence.runs), source.source.repeat.max, whole)
        for source in sources
        if source.evidence and isinstance(source.source.repeat, UntilDecided)
    )
    return min(shares, default=whole)


def _controls(procedure: Procedure) -> list[Expectation]:
    """The expectations, with the control's sources in place."""
    if not (swaps := procedure.control):
        return []
    return [
        replace(
            expectation,
            quantity=_swapped(expectation.quantity, swaps),
            sources=tuple(swaps.get(name, name) for name in expectation.sources),
        )
        for expectation in procedure.expectations
    ]


def _swapped(term: Term, swaps: Mapping[str, str]) -> Term:
    if isinstance(term, Path | Fact):
        return replace(term, source=swaps.get(term.source, term.source))
    fields = {name: getattr(term, name) for name in term.__struct_fields__}
    return replace(
        term, **{name: _swapped(part, swaps) for name, part in fields.items() if isinstance(part, Term)}
    )


def _columns_in_use(defined: Mapping[str, Source], expectations: list[Expectation]) -> dict[str, list[str]]:
    names = {name: {source.key, source.cluster} - {None} for name, source in defined.items()}
    for quantity in {expectation.quantity for expectation in expectations}:
        for term in quantity.walk():
            if isinstance(term, Path) and term.keys and isinstance(term.keys[0], str):
                names[term.source].add(term.keys[0])
    return {name: sorted(filter(None, columns)) for name, columns in names.items()}
