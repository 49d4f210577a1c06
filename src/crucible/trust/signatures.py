"""Who signed an entry and its report, and when a third party saw them."""

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crucible.model.verification import Signature, Stamp, proven_time
from crucible.registry.endorsements import digest_in, read_listed, signatures_on, stamps_on
from crucible.registry.layout import Store

if TYPE_CHECKING:
    from crucible.trust.ssh import Signers
    from crucible.trust.timestamps import Roots


class Trust:
    """Whom the reader of a record believes. With nobody named, signatures are shown but not trusted."""

    def __init__(self, signers: "Signers | None", roots: "Roots | None") -> None:
        self.signers, self.roots = signers, roots

    def stamps(self, store: Store, digest: str) -> list[Stamp]:
        return [self._stamp(read_listed(store, path), digest) for path in stamps_on(store, digest)]

    def signatures(self, store: Store, digest: str, message: bytes) -> list[Signature]:
        """One for each key that signed the file. A signature that is false is damage."""
        found: dict[str | None, Signature] = {}
        for path in signatures_on(store, digest):
            signature = self._signature(store, path, message)
            if signature.trusted or signature.key not in found:
                found[signature.key] = signature
        return list(found.values())

    def _signature(self, store: Store, path: str, message: bytes) -> Signature:
        from crucible.trust import ssh

        if not ssh.installed_at():
            return Signature(None, problem="there is no ssh-keygen to check it with")
        data = read_listed(store, path)
        if (key := ssh.key_of(data, message)) is None:
            raise store.damage(path, "is not a valid signature of the file that its folder names")
        if self.signers is None:
            return Signature(key, problem="no --signers file was given")
        if signer := self.signers.signer(data, message):
            return Signature(key, signer)
        # Whoever holds an expired key can also set a clock back, and can sign an entry that was stamped
        # long ago. Only a timestamp on the signature itself says when that was made.
        time = proven_time(self.stamps(store, digest_in(path)))
        if time and (signer := self.signers.signer(data, message, datetime.fromisoformat(time))):
            return Signature(key, signer, valid_at=time)
        return Signature(key, problem=self.signers.objection(data, message))

    def _stamp(self, reply: bytes, digest: str) -> Stamp:
        if self.roots is None:
            return Stamp(problem="no --tsa-root was given")
        from crucible.trust.timestamps import BadTimestamp

        try:
            return Stamp(self.roots.time_of(reply, digest))
        except BadTimestamp as error:
            return Stamp(problem=str(error))


def with_report(on_entry: list[Signature], on_report: list[Signature]) -> list[Signature]:
    """A key covers the report only where that signature is trusted as far as the entry's is."""
    trusted = {signature.key: signature.trusted for signature in on_report if signature.key}
    return [
        replace(one, covers_report=one.key in trusted and trusted[one.key] >= one.trusted) for one in on_entry
    ]
