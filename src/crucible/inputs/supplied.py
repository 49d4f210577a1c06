"""Measurements that the user supplies for stated claims: rows, or a substrate with its specs."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Literal

import msgspec
from msgspec import Struct

from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath
from crucible.inputs.schema import Written, convert, load_document, number
from crucible.model.claim import Claim, normal
from crucible.model.measurement import Measurement, Spec
from crucible.model.thesis import Thesis

GivenMeasurements = StrPath | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""A file, its document, its rows, or a Measurement for each claim's id or text."""
GivenSubstrate = StrPath | Mapping[str, Any]

Supplied = dict[str, Measurement]
"""By claim hash."""

_Found = tuple[str, str, Measurement]
"""The file and the place, the claim's id or text, and its measurement."""


class Row(Struct, forbid_unknown_fields=True, gc=False):
    claim: str
    deviation: Written
    tolerance: Written = None
    method: str | None = None
    evidence: tuple[str, ...] | str | None = None
    claim_sha256: str | None = None
    recheck: dict[str, Any] | None = None


class _Rows(Struct, forbid_unknown_fields=True):
    measurements: list[Row]


class _SpecKeys(Struct, forbid_unknown_fields=True):
    predicted: Written
    observe: str
    tolerance: Written = None
    metric: Literal["abs", "rel"] = "abs"


class _Substrate(Struct, forbid_unknown_fields=True):
    specs: dict[str, Any]
    substrate: dict[str, Any]


def load_supplied(
    theses: Sequence[Thesis], measurements: GivenMeasurements | None, substrate: GivenSubstrate | None
) -> Supplied:
    if measurements is None and substrate is None:
        return {}
    found: list[Iterator[_Found]] = [] if measurements is None else [_rows(measurements)]
    if substrate is not None:
        document, name = load_document(substrate, "substrate")
        keys = convert(document, _Substrate, name)
        found.append(_specs(keys.specs, keys.substrate, name, "substrate"))
    return _bind(theses, chain(*found))


def substrate_measurements(
    thesis: Thesis, specs: Mapping[str, Any], substrate: Mapping[str, Any], name: str, place: str
) -> Supplied:
    return _bind([thesis], _specs(specs, substrate, name, place))


def _bind(theses: Sequence[Thesis], found: Iterable[_Found]) -> Supplied:
    by_word: dict[str, Claim | None] = {}
    for claim in (claim for thesis in theses for claim in thesis.claims):
        for word in (claim.id, claim.text):
            if by_word.setdefault(word, claim) not in (claim,):
                by_word[word] = None
    supplied: Supplied = {}
    for place, word, measurement in found:
        named = by_word.get(word) or by_word.get(normal(word))
        if named is None or named.procedure or named.sha256 in supplied:
            raise InputError(f"{place}: {_refusal(normal(word), by_word)}")
        supplied[named.sha256] = measurement
    return supplied


def _refusal(word: str, by_word: dict[str, Claim | None]) -> str:
    if word not in by_word:
        return f"the thesis has no claim {word!r}. {nearest(word, by_word)}"
    if (claim := by_word[word]) is None:
        return f"{word!r} fits more than one claim. Name it by an id that no other claim has."
    if claim.procedure:
        return f"the claim {claim.id!r} has an 'expect', so crucible measures it. Remove this row."
    return f"this is a second measurement for the claim {word!r}. Keep one."


def _rows(given: GivenMeasurements) -> Iterator[_Found]:
    if isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith((".csv", ".tsv")):
        from crucible.inputs.supplied_table import table_rows

        name = os.fspath(given)
        rows = (
            (f"{name}, {place}", convert(cells, Row, name, place))
            for place, cells in table_rows(name, Row.__struct_fields__)
        )
    else:
        document, name = load_document(_as_document(given), "measurements")
        rows = (
            (f"{name}, measurements[{i}]", row)
            for i, row in enumerate(convert(document, _Rows, name).measurements)
        )
        del document
    for place, row in rows:
        yield (
            place,
            row.claim,
            Measurement(
                number(row.deviation, place, ".deviation"),
                number(row.tolerance, place, ".tolerance"),
                row.method or "",
                (row.evidence,) if isinstance(row.evidence, str) else row.evidence or (),
                row.claim_sha256,
                row.recheck and msgspec.json.decode(msgspec.json.encode(row.recheck, enc_hook=str)),
            ),
        )


def _as_document(given: GivenMeasurements) -> Any:
    if isinstance(given, list | tuple):
        return {"measurements": given}
    if isinstance(given, Mapping) and all(isinstance(value, Measurement) for value in given.values()):
        keys = Row.__struct_fields__[1:]
        rows = [{"claim": word} | {key: getattr(value, key) for key in keys} for word, value in given.items()]
        return {"measurements": rows}
    return given


def _specs(specs: Mapping[str, Any], substrate: Mapping[str, Any], name: str, home: str) -> Iterator[_Found]:
    values = {key: number(value, f"{name}, {home}", f"[{key!r}]") for key, value in substrate.items()}
    for word, written in specs.items():
        place = f"specs[{word!r}]"
        row = convert(written, _SpecKeys, name, place)
        predicted = number(row.predicted, f"{name}, {place}", ".predicted")
        spec = Spec("nan" if predicted is None else predicted, row.observe, row.metric)
        # An absent key is no measurement; a null is a value that cannot be used.
        observed = values.get(row.observe)
        if observed is None and row.observe in values:
            observed = "nan"
        yield (
            f"{name}, {place}",
            word,
            Measurement(
                deviation=spec.deviation(observed),
                tolerance=number(row.tolerance, f"{name}, {place}", ".tolerance"),
                method="substrate",
                spec=spec,
                observed=observed,
            ),
        )
