"""`verify`: recheck a registry or a bundle, and hold it to what the reader asks of it."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from crucible.base.errors import DamageError, InputError
from crucible.base.files import StrPath
from crucible.base.hashing import sha256
from crucible.model.chain import past_of
from crucible.model.entry import Entry
from crucible.model.verification import Checked, Verification, proven_time
from crucible.operations.records import Record, is_bundle, opened
from crucible.registry.layout import DEFAULT_REGISTRY, FOLDERS

if TYPE_CHECKING:
    from crucible.trust.signatures import Trust

SHORTEST_EXPECTED = 32
"""Hex digits. An author can make two records that share 16, in about 2^32 tries."""


def verify(
    record: StrPath = DEFAULT_REGISTRY,
    *,
    expect: str | Sequence[str] | None = None,
    signers: StrPath | None = None,
    revoked: StrPath | None = None,
    tsa_root: StrPath | None = None,
    require_evidence: bool = False,
) -> Verification:
    """A record that does not verify gives a false result that says why; finding none raises InputError.

    Nothing in the record is run.
    """
    expected = [_expected_seal(seal) for seal in ([expect] if isinstance(expect, str) else expect or ())]
    if revoked is not None and signers is None:
        raise InputError("--revoked goes with --signers. Add that, or leave it out.")
    asked = None if signers is None and tsa_root is None else _trust(signers, revoked, tsa_root)
    kind: Literal["bundle", "registry"] = "bundle" if is_bundle(record) else "registry"
    try:
        with opened(record) as audited:
            latest = check_latest(audited, asked)
    except DamageError as error:
        return Verification(kind, False, [str(error)])

    found = {start: [seal for seal in audited.chain if seal.startswith(start)] for start in expected}
    problems = [
        f"no entry has the seal {start}: this is another record, or its history was rewritten or cut short."
        for start, seals in found.items()
        if not seals
    ]
    for checked in latest:
        problems += _shortfalls(checked, asked, kind == "bundle", require_evidence)
    uncovered = (
        audited.bundle.ignored if audited.bundle else sorted({*audited.registry.names("")} - {*FOLDERS})
    )
    if signers is not None and kind == "registry" and "report.md" in map(str.lower, uncovered):
        problems.append(
            f"{os.fspath(record)} holds a report.md that no signature covers, like a bundle that was "
            "taken apart. Ask for the whole bundle, or move that file out of the registry."
        )
    assessments = sum(step.is_assessment for step in audited.chain.values())
    return Verification(
        kind,
        True,
        problems,
        assessments,
        len(audited.chain) - assessments,
        sum(sum(step.counts.values()) for step in audited.chain.values()),
        audited.audit.derived,
        audited.audit.underived,
        latest,
        {seal: seal in audited.derived for seals in found.values() for seal in seals},
        uncovered,
    )


def _expected_seal(given: str) -> str:
    if not re.fullmatch(f"[0-9a-f]{{{SHORTEST_EXPECTED},64}}", seal := given.strip().lower()):
        raise InputError(
            f"--expect {given!r} is not a seal. Give all 64 hex digits, or at least the first "
            f"{SHORTEST_EXPECTED}: a shorter start can be forged. `crucible verify` prints the whole seal."
        )
    return seal


def _trust(signers: StrPath | None, revoked: StrPath | None, tsa_root: StrPath | None) -> "Trust":
    from crucible.trust.signatures import Trust

    trust = Trust(None, None)
    if signers is not None:
        from crucible.trust.ssh import Signers

        trust.signers = Signers(signers, revoked)
    if tsa_root is not None:
        from crucible.trust.timestamps import Roots

        trust.roots = Roots(tsa_root)
    return trust


def check_latest(record: Record, trust: "Trust | None" = None) -> list[Checked]:
    """Raises DamageError for a signature that is false."""
    if trust is None and (record.registry.has_any("signatures") or record.registry.has_any("timestamps")):
        trust = _trust(None, None, None)
    return [_checked(record, entry, trust) for entry in record.latest]


def _checked(record: Record, entry: Entry, trust: "Trust | None") -> Checked:
    past, store = past_of(record.chain, entry.seal), record.registry
    if trust is None:
        return Checked(entry, past, *record.derived[entry.seal], [], [], [])
    signatures = trust.signatures(store, entry.seal, record.entry_bytes(entry.seal))
    if record.bundle and signatures:
        from crucible.trust.signatures import with_report

        report = record.bundle.report
        signatures = with_report(signatures, trust.signatures(store, sha256(report), report))
        if all(one.key and not (one.covers_report or one.trusted) for one in signatures):
            raise store.damage(f"signatures/{entry.seal}", "holds no key that also signed report.md")
    registered = [stamp for seal in past.registrations for stamp in trust.stamps(store, seal)]
    stamps = trust.stamps(store, entry.seal)
    return Checked(entry, past, *record.derived[entry.seal], signatures, stamps, registered)


def _shortfalls(checked: Checked, trust: "Trust | None", has_report: bool, evidence: bool) -> Iterator[str]:
    entry = f"the latest entry {checked.entry.seal[:12]} of {checked.entry.thesis.name!r}"
    if trust and trust.signers:
        trusted = [signature for signature in checked.signatures if signature.trusted]
        if not trusted:
            reasons = "".join(f" {one.key} signed, but {one.problem}." for one in checked.signatures)
            yield f"no trusted key signed {entry}.{reasons} Ask its author to sign it with a listed key."
        elif has_report and not any(signature.covers_report for signature in trusted):
            yield "no trusted key signed report.md, so it may have been edited. Ask for a fresh copy."
    if trust and trust.roots and not proven_time(checked.stamps + checked.registration_stamps):
        reasons = "".join(
            f" It has one, but {s.problem}." for s in checked.stamps + checked.registration_stamps
        )
        yield f"neither {entry} nor its registration has a trusted timestamp.{reasons} Check --tsa-root."
    if evidence and checked.underived:
        yield (
            f"{checked.underived} measurement(s) of {entry} could not be derived again. "
            "Ask for a bundle with the evidence, and install any reader that the thesis names."
        )
