"""The standing of each claim, as the gate last accepted it. Sealed, and readable in a diff."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from crucible.base.documents import decode_document
from crucible.base.errors import DamageError, InputError
from crucible.base.hashing import identity
from crucible.base.numbers import Number
from crucible.model.claim import Claim
from crucible.model.entry import FORMAT, refuse_newer
from crucible.model.grounds import figures
from crucible.model.measurement import Spec
from crucible.model.verdict import Lacks, Status, Verdict

DEFAULT_BASELINE = "crucible-baseline.json"
KIND = "crucible-baseline"


class Standing(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    claim: Claim
    status: Status
    lacks: Lacks | None = None
    value: str = ""
    """As it was shown. The gate does not compare it."""
    tolerance: Number | None = None
    spec: Spec | None = None


class Acceptance(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A baseline was lowered on purpose."""

    reason: str
    at: str
    changes: dict[str, dict[str, str]] = {}
    """By line, then claim id: the movement that failed."""
    retired: dict[str, list[str]] = {}
    """By line: its latest seals. A line that is run again comes back into the gate."""


class Baseline(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    lines: dict[str, list[Standing]]
    accepted: list[Acceptance] = []


def standing_of(verdict: Verdict) -> Standing:
    measurement = verdict.measurement
    # Goalposts that the ladder refused must not become the baseline's.
    if verdict.lacks == "tolerance":
        tolerance, spec = (verdict.pin.tolerance, verdict.pin.spec) if verdict.pin else (None, None)
    else:
        tolerance, spec = (measurement.tolerance, measurement.spec) if measurement else (None, None)
    return Standing(verdict.claim, verdict.status, verdict.lacks, figures(verdict)[0], tolerance, spec)


def encode_baseline(baseline: Baseline) -> bytes:
    """Sealed over its values, not its bytes, since git may change the line ends of this file."""
    document = {"kind": KIND, "format": FORMAT, **msgspec.to_builtins(baseline)}
    compact = json.dumps(document | {"seal": identity(document)}, ensure_ascii=False).encode()
    return msgspec.json.format(compact, indent=2) + b"\n"


def baseline_document(data: bytes, name: str) -> dict[str, Any]:
    try:
        document = decode_document(data, "json", name)
    except InputError as error:
        raise damaged_baseline(name, f"it cannot be read ({error})") from None
    if not isinstance(document, dict) or not document.keys() & {"seal", "kind", "lines", "cells"}:
        raise InputError(f"{name} is not a baseline. Write one with `crucible ci --write-baseline`.")
    return document


def decode_baseline(document: dict[str, Any], name: str) -> Baseline:
    content = {key: value for key, value in document.items() if key != "seal"}
    try:
        if identity(content) != document.get("seal"):
            raise damaged_baseline(name, "it does not match its seal")
        refuse_newer(content)
        if (content.pop("kind", None), content.pop("format", None)) != (KIND, FORMAT):
            raise damaged_baseline(name, "it names no known format")
        return msgspec.convert(content, Baseline)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    except (msgspec.ValidationError, TypeError, UnicodeEncodeError, RecursionError) as error:
        raise damaged_baseline(name, f"it is malformed ({error})") from None


def damaged_baseline(name: str, fault: str) -> DamageError:
    return DamageError(
        f"the baseline {name} does not verify: {fault}. Restore it from version control "
        "(in a merge conflict, take one side whole). Change it only with `crucible ci --write-baseline`."
    )


def require_match(baseline: Baseline, name: str) -> Baseline:
    if not any(standing.status == "MATCH" for line in baseline.lines.values() for standing in line):
        raise InputError(
            f"the baseline {name} would guard nothing, as it holds no MATCH. Make a claim hold first."
        )
    return baseline
