"""What crucible-bench wrote, checked by its own seals."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from crucible.base.errors import DamageError, InputError
from crucible.base.hashing import identity, sha256, spelled
from crucible.base.numbers import stored
from crucible.model.claim import Claim, make_claim
from crucible.model.evidence import Digest
from crucible.model.measurement import Measurement
from crucible.model.thesis import Disposition, Thesis, thesis_seal
from crucible.model.verdict import Status

TOOL = "crucible-bench"
_VERDICT_FIELDS = "claim_id claim_sha256 status deviation tolerance margin method grounds disposition"
_MEASUREMENT_FIELDS = "claim_id claim_sha256 deviation tolerance method measured_at evidence"
_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
    msgspec.ValidationError,
)


class _ClaimRow(Struct):
    id: str
    sha256: Digest


class _ThesisRow(Struct):
    id: str
    seal: Digest
    title: str
    disposition: Disposition
    claims: list[_ClaimRow]
    registered_at: float


class _MeasurementRow(Struct, gc=False):
    claim_id: str
    claim_sha256: str
    deviation: float | None
    tolerance: float | None
    method: str
    measured_at: float | None
    evidence: tuple[str, ...]
    recheck: dict[str, Any] | None = None


class Cell(Struct, gc=False):
    thesis_id: str
    claim_id: str
    status: Status
    assessment_seal: str


class OldEntry(Struct, frozen=True):
    """An assessment, or a thesis that was registered and never assessed."""

    thesis: Thesis
    moment: datetime
    origin: dict[str, Any]
    measurements: list[Measurement | None] | None = None
    statuses: list[str] = []


def read_registry(folder: str) -> list[OldEntry]:
    """Everything, oldest first, or DamageError."""
    if not os.path.isfile(os.path.join(folder, "theses.jsonl")):
        if os.path.isfile(os.path.join(folder, "assessments.jsonl")):
            raise _damage(os.path.join(folder, "theses.jsonl"), "is missing")
        raise InputError(f"{folder} has no theses.jsonl, so it is no {TOOL} registry. Check the path.")
    registered: dict[tuple[str, str], OldEntry] = {}
    assessed = []
    place = folder
    try:
        for place, row in _rows(folder, "theses.jsonl"):
            entry = _thesis(folder, msgspec.convert(row, _ThesisRow), place)
            registered.setdefault((entry.thesis.id, entry.thesis.seal), entry)
        for place, row in _rows(folder, "assessments.jsonl"):
            if (key := (row["thesis_id"], row["thesis_seal"])) not in registered:
                raise _damage(place, "names a thesis that the registry does not hold")
            assessed.append(_assessment(row, registered[key], place))
    except (*_MALFORMED, InputError) as error:
        raise _damage(place, f"is malformed ({type(error).__name__}: {error})") from None
    used = {(entry.thesis.id, entry.thesis.seal) for entry in assessed}
    for unused in (entry for key, entry in registered.items() if key not in used):
        later = (index for index, entry in enumerate(assessed) if entry.moment > unused.moment)
        assessed.insert(next(later, len(assessed)), unused)
    return assessed


def baseline_cells(document: Mapping[str, Any]) -> list[Cell] | None:
    """None where they do not match their seal."""
    try:
        if _seal_over(document["cells"], " ".join(Cell.__struct_fields__)) == document["seal"]:
            return msgspec.convert(document["cells"], list[Cell])
    except _MALFORMED:
        return None
    return None


def _rows(folder: str, name: str) -> Iterator[tuple[str, Any]]:
    path = os.path.join(folder, name)
    if os.path.exists(path):
        with open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    # Its rows may hold NaN, which only this decoder reads.
                    row = json.loads(line) if line.strip() else None
                except _MALFORMED:
                    raise _damage(f"{path}, line {number},", "is not JSON") from None
                if row is not None:
                    yield f"{path}, line {number},", row


def _thesis(folder: str, row: _ThesisRow, place: str) -> OldEntry:
    claims = tuple(_claim(folder, claim) for claim in row.claims)
    if thesis_seal(row.title, row.disposition, claims) != row.seal:
        raise _damage(place, "does not match its seal")
    if not claims or len({claim.id for claim in claims}) < len(claims):
        raise _damage(place, "holds no claims, or two with one id")
    thesis = Thesis(row.id, row.seal, row.title, row.title, row.disposition, claims)
    origin = {"tool": TOOL, "seal": row.seal, "registered_at": row.registered_at}
    return OldEntry(thesis, datetime.fromtimestamp(row.registered_at, UTC), origin)


def _claim(folder: str, row: _ClaimRow) -> Claim:
    path = os.path.join(folder, "objects", row.sha256[:2], row.sha256[2:])
    if not os.path.isfile(path):
        raise _damage(path, "is missing")
    with open(path, "rb") as file:
        data = file.read()
    if sha256(data) != row.sha256:
        raise _damage(path, "was changed")
    claim = make_claim(**json.loads(data), id=row.id)
    if claim.sha256 != row.sha256:
        raise _damage(path, "does not give its claim's hash")
    return claim


def _assessment(row: dict[str, Any], registered: OldEntry, place: str) -> OldEntry:
    verdicts, measured = row["verdicts"], row["measurements"]
    fields = _MEASUREMENT_FIELDS + " recheck" * any(one.get("recheck") is not None for one in measured)
    head = {key: value for key, value in row.items() if key not in ("verdicts", "measurements", "seal")}
    seals = {
        "seal": identity(head),
        "verdict_seal": _seal_over(verdicts, _VERDICT_FIELDS),
        "measurement_seal": _seal_over(measured, fields),
    }
    if wrong := next((name for name, seal in seals.items() if row[name] != seal), None):
        raise _damage(place, f"does not match its {wrong}")
    claims = registered.thesis.claims
    rows = {one.claim_id: one for one in msgspec.convert(measured, list[_MeasurementRow])}
    status_of = {(verdict["claim_id"], verdict["claim_sha256"]): verdict["status"] for verdict in verdicts}
    statuses = [status_of[claim.id, claim.sha256] for claim in claims]
    found = [rows.get(claim.id) for claim in claims]
    for claim, status, one in zip(claims, statuses, found, strict=True):
        if status != "UNVERIFIABLE" and status != _side(one):
            raise _damage(place, f"holds a verdict on {claim.id!r} that does not follow from its measurement")
    origin = registered.origin | seals | {"started_at": row["started_at"]}
    measurements = [
        _measurement(claim, one) if one else None for claim, one in zip(claims, found, strict=True)
    ]
    return OldEntry(
        registered.thesis, datetime.fromtimestamp(row["started_at"], UTC), origin, measurements, statuses
    )


def _side(row: _MeasurementRow | None) -> str | None:
    if row is None or row.deviation is None or row.tolerance is None:
        return None
    return "MATCH" if row.deviation <= row.tolerance else "DRIFT"


def _measurement(claim: Claim, row: _MeasurementRow) -> Measurement:
    # Where it has no deviation, that tool makes up a tolerance, which must not be pinned here.
    tolerance = None if row.deviation is None else row.tolerance
    return Measurement(
        None if row.deviation is None else stored(row.deviation),
        None if tolerance is None else stored(tolerance),
        row.method,
        row.evidence,
        None if row.claim_sha256 == claim.sha256 else row.claim_sha256,
        row.recheck,
        row.measured_at,
    )


def _seal_over(rows: Sequence[Mapping[str, Any]], fields: str) -> str:
    names = fields.split()
    spellings = sorted([spelled(dict(zip(names, map(row.get, names), strict=True))) for row in rows])
    return sha256(f"[{', '.join(spellings)}]".encode())


def _damage(place: str, fault: str) -> DamageError:
    return DamageError(f"{place} {fault}, so nothing was imported. Restore that registry from a copy.")
