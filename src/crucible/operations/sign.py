"""`sign`: vouch for the latest entries with an SSH key."""

import os
from typing import Any

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.base.hashing import sha256
from crucible.model.entry import Entry
from crucible.operations.records import Record, is_bundle
from crucible.operations.stamping import authority_for
from crucible.operations.verify import check_latest
from crucible.registry import endorsements
from crucible.registry.layout import DEFAULT_REGISTRY
from crucible.registry.writing import prepare
from crucible.trust import ssh


class Signed(Struct, frozen=True):
    entries: list[Entry]
    key: str
    """Its type and fingerprint."""
    underived: int
    """Measurements in these entries that were signed without their evidence at hand."""
    timestamp: str | None

    def as_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "signed": [entry.as_json() for entry in self.entries],
            "measurements_not_derived": self.underived,
            "timestamp": self.timestamp,
        }


def sign(
    registry: StrPath = DEFAULT_REGISTRY,
    *,
    key: StrPath,
    line: str | None = None,
    tsa: str | None = None,
    tsa_root: StrPath | None = None,
) -> Signed:
    """Verifies first. An assessment's report is signed with it, so that bundling later needs no key."""
    if is_bundle(registry):
        raise InputError(f"{os.fspath(registry)} is not a registry. Sign the registry, then bundle it again.")
    authority = authority_for(tsa, tsa_root)
    record = Record(registry)
    check_latest(record)
    entries, store = record.chosen(line), record.registry
    reports = {entry.seal: record.report_on(entry) for entry in entries if entry.is_assessment}
    entry_files = [record.entry_bytes(entry.seal) for entry in entries]
    messages = [*reports.values(), *entry_files]
    signatures = ssh.sign(key, messages)
    if (fingerprint := ssh.key_of(signatures[-1], messages[-1])) is None:
        raise InputError("ssh-keygen made a signature that it does not accept. Install OpenSSH 8.9 or newer.")
    stamps = (
        {sha256(data): authority.stamp(data) for data in (*entry_files, *signatures)} if authority else {}
    )

    # Each file follows the one that it vouches for, so a crash leaves a registry that verifies.
    prepare(store)
    for seal, report in reports.items():
        endorsements.put_report(store, seal, report)
    for message, signature in zip(messages, signatures, strict=True):
        endorsements.put_signature(store, sha256(message), signature)
    for digest, (reply, _) in stamps.items():
        endorsements.put_stamp(store, digest, reply)
    time = max((time for _, time in stamps.values()), default=None)
    return Signed(entries, fingerprint, sum(record.derived[entry.seal][1] for entry in entries), time)
