"""RFC 3161 timestamps. The user names the authority and its root: there is no default."""

import http.client
import os
import urllib.error
import urllib.request
from datetime import UTC
from urllib.parse import urlsplit

from crucible.base.documents import decode_text
from crucible.base.errors import InputError, missing_extra
from crucible.base.files import StrPath, read_input

try:
    import rfc3161_client as rfc3161
    from cryptography import x509
except ImportError:
    raise missing_extra("timestamps", "A timestamp") from None

MAX_REPLY_BYTES = 2**20
TIMEOUT_SECONDS = 30
_SEQUENCE, _TAG_0 = 0x30, 0xA0
# The way from a reply to its certificates: token, content, SignedData, certificates.
_TO_CERTIFICATES = (_SEQUENCE, _SEQUENCE, _TAG_0, _SEQUENCE, _TAG_0)


class BadTimestamp(Exception):
    """Why a reply proves nothing."""


class Roots:
    """The certificates that the user trusts to vouch for a time."""

    def __init__(self, path: StrPath) -> None:
        self.name, data = os.fspath(path), read_input(path)
        try:
            if data[:2] in (b"\x30\x81", b"\x30\x82"):
                self._certificates = [x509.load_der_x509_certificate(data)]
            else:
                self._certificates = x509.load_pem_x509_certificates(decode_text(data, self.name).encode())
        except ValueError:
            raise InputError(
                f"{self.name} holds no certificate. Name the authority's root certificate, as PEM or DER."
            ) from None

    def time_of(self, reply: bytes, digest: str, nonce: int | None = None) -> str:
        """The time, in UTC, by which the file with this SHA-256 existed."""
        try:
            response = rfc3161.decode_timestamp_response(_sort_certificates(reply, _TO_CERTIFICATES))
            if response.status != rfc3161.PKIStatus.GRANTED:
                raise BadTimestamp(
                    f"the authority refused: {' '.join(response.status_string) or 'no reason'}"
                )
            verifier = rfc3161.VerifierBuilder(roots=self._certificates, nonce=nonce).build()
            verifier.verify(response, bytes.fromhex(digest))
            return f"{response.tst_info.gen_time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        except rfc3161.VerificationError as error:
            cause = str(error).partition(": ErrorStack")[0][:120]
            raise BadTimestamp(f"it does not verify against {self.name} ({cause})") from None
        except (ValueError, IndexError, x509.InvalidVersion):
            raise BadTimestamp("it is not an RFC 3161 reply") from None


class Authority:
    def __init__(self, url: str, root: StrPath) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or "@" in parts.netloc:
            raise InputError("--tsa must be an http:// or https:// address, with no user name or password.")
        self._url, self._host, self._roots = url, parts.netloc, Roots(root)

    def stamp(self, data: bytes) -> tuple[bytes, str]:
        """The authority's checked reply, and its time. Only the SHA-256 of the data is sent."""
        builder = rfc3161.TimestampRequestBuilder().data(data).hash_algorithm(rfc3161.HashAlgorithm.SHA256)
        request = builder.build()
        reply = self._post(request.as_bytes())
        try:
            return reply, self._roots.time_of(reply, request.message_imprint.message.hex(), request.nonce)
        except BadTimestamp as error:
            raise InputError(
                f"the timestamp from {self._host} cannot be used: {error}. Check --tsa and --tsa-root."
            ) from None

    def _post(self, query: bytes) -> bytes:
        try:
            request = urllib.request.Request(
                self._url, query, {"Content-Type": "application/timestamp-query"}
            )
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as answer:
                reply: bytes = answer.read(MAX_REPLY_BYTES)
                return reply
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = error.reason if type(error) is urllib.error.URLError else error
            raise InputError(
                f"no timestamp came from {self._host}: {cause}. Check --tsa, and try again."
            ) from None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Nothing goes to a host that the user did not name."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _sort_certificates(content: bytes, way: tuple[int, ...]) -> bytes:
    """OpenSSL and others send a chain in its own order, and the library reads only DER's sorted one.

    The set of certificates is outside what the authority signs, and sorting changes no length.
    """
    items, start = [], 0
    while start < len(content):
        size, body = content[start + 1], start + 2
        if size & 0x80:
            size, body = int.from_bytes(content[body : body + (size & 0x7F)]), body + (size & 0x7F)
        items.append((content[start:body], content[body : body + size]))
        start = body + size
    if not way:
        items.sort()
    elif places := [index for index, (head, _) in enumerate(items) if head[0] == way[0]]:
        head, inner = items[places[-1]]
        items[places[-1]] = head, _sort_certificates(inner, way[1:])
    return b"".join(head + inner for head, inner in items)
