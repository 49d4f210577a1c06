"""An entry of a line: a registration or an assessment, as values and as stored bytes.

Three lines of JSON: header, findings, verdicts. A registration has the header alone. The entry's
seal is the SHA-256 of the whole file. See docs/format.md.
"""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any, Literal

import msgspec
from msgspec import Struct

from crucible.base.errors import DamageError, InputError
from crucible.base.hashing import sha256
from crucible.model.challenge import Challenge
from crucible.model.evidence import Digest, Evidence, Platform
from crucible.model.measurement import Measurement
from crucible.model.pins import Pins
from crucible.model.thesis import Thesis
from crucible.model.verdict import Verdict, tally, verdict_for

FORMAT = 1

VerdictRow = tuple[str, str, str | None, float | None]
"""Claim id, status, lacks, margin."""


class Code(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """The git work tree that was measured."""

    commit: str | None
    content: Digest
    """Over the tracked files as they stood, registries and baselines aside."""
    clean: bool


class Header(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    format: int
    kind: Literal["registration", "assessment"]
    started_at: str
    nonce: str
    """Keeps two runs apart that agree in all else."""
    parents: tuple[Digest, ...]
    height: int
    """One more than the highest parent's, so that entries order without trusting a clock."""
    thesis_id: str
    thesis_seal: Digest
    thesis_file: Digest
    steelman: Digest
    pins: Digest | None = None
    attempt: int = 0
    code: Code | None = None
    platform: Platform | None = None
    path: str | None = None
    """Of the user's thesis file, from the top of its work tree."""
    origin: dict[str, Any] | None = None
    """For an imported entry: the tool that made it, and its seals there."""
    measurement_seal: Digest | None = None
    verdict_seal: Digest | None = None

    @property
    def subject(self) -> tuple[str, str | None]:
        """What an attempt is an attempt on."""
        return self.thesis_seal, self.code.content if self.code else None


class Findings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    measurements: list[Measurement | None]
    """In the order of the thesis's claims."""
    evidence: dict[str, Evidence] = {}


class Entry(Struct, frozen=True, gc=False):
    seal: str
    header: Header
    thesis: Thesis
    challenges: list[Challenge]
    pins: Pins
    findings: Findings
    verdicts: list[Verdict]
    """Empty for a registration."""

    @property
    def is_assessment(self) -> bool:
        return self.header.kind == "assessment"

    def as_json(self) -> dict[str, Any]:
        header = self.header
        return {
            "seal": self.seal,
            "kind": header.kind,
            "line": self.thesis.name,
            "title": self.thesis.title,
            "thesis_id": header.thesis_id,
            "thesis_seal": header.thesis_seal,
            "attempt": header.attempt,
            "started_at": header.started_at,
            "parents": header.parents,
            "code": msgspec.to_builtins(header.code),
            "platform": msgspec.to_builtins(header.platform),
            "origin": header.origin,
            "measurement_seal": header.measurement_seal,
            "verdict_seal": header.verdict_seal,
            "claims": len(self.thesis.claims),
            "counts": tally(self.verdicts),
        }

    def verdicts_json(self) -> list[dict[str, Any]]:
        return [{"thesis_id": self.thesis.id, **verdict.as_json()} for verdict in self.verdicts]


def judge(thesis: Thesis, findings: Findings, pins: Pins) -> list[Verdict]:
    pairs = zip(thesis.claims, findings.measurements, strict=False)
    return [verdict_for(claim, measurement, pins.get(claim.sha256)) for claim, measurement in pairs]


def verdict_rows(verdicts: Sequence[Verdict]) -> list[VerdictRow]:
    return [(verdict.claim.id, verdict.status, verdict.lacks, verdict.margin) for verdict in verdicts]


def height_after(parents: Mapping[str, Header]) -> int:
    return 1 + max([parent.height for parent in parents.values()], default=0)


def attempt_after(parents: Mapping[str, Header], subject: tuple[str, str | None]) -> int:
    return 1 + max(
        [parents[seal].attempt for seal in tips(parents) if parents[seal].subject == subject], default=0
    )


def tips(headers: Mapping[str, Header]) -> list[str]:
    """The seals that none of these entries follows."""
    followed = {parent for header in headers.values() for parent in header.parents}
    return [seal for seal in headers if seal not in followed]


def json_line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def encode_entry(header: Header, findings: Findings, verdicts: Sequence[Verdict]) -> tuple[Header, bytes]:
    """The header with its two seals filled in, and the bytes to store."""
    if header.kind == "registration":
        return header, json_line(header)
    measured, judged = json_line(findings), json_line(verdict_rows(verdicts))
    header = msgspec.structs.replace(header, measurement_seal=sha256(measured), verdict_seal=sha256(judged))
    return header, json_line(header) + measured + judged


def decode_header(data: bytes) -> Header:
    line = data[: data.find(b"\n") + 1]
    try:
        header = msgspec.json.decode(line, type=Header)
    except msgspec.ValidationError:
        refuse_newer(msgspec.json.decode(line))
        raise
    if header.format != FORMAT:
        refuse_newer({"format": header.format})
        raise DamageError("names no known format")
    return header


def refuse_newer(document: object) -> None:
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"is of format {version}, and this release reads format {FORMAT}. Upgrade crucible.")


_decode_rows = msgspec.json.Decoder(list[VerdictRow]).decode


def decode_body(data: bytes, header: Header) -> tuple[Findings, list[VerdictRow]]:
    lines = BytesIO(data).readlines()[1:]
    if header.kind == "registration":
        if lines or header.measurement_seal or header.verdict_seal:
            raise DamageError("is a registration that holds results")
        return Findings([]), []
    if [sha256(line) for line in lines] != [header.measurement_seal, header.verdict_seal]:
        raise DamageError("holds measurements or verdicts that do not match their seals")
    return msgspec.json.decode(lines[0], type=Findings), _decode_rows(lines[1])
