"""Where a collection works, and how it keeps what it finds."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import IO, BinaryIO

from msgspec import Struct

from crucible.base.files import write_failed
from crucible.base.hashing import sha256
from crucible.model.evidence import EvidenceFile

CHUNK = 1 << 20


class Context(Struct, frozen=True):
    folder: Path
    """The thesis's folder."""
    staging: Path
    """Each evidence file comes to lie here under its digest. It is made when first needed."""
    cache: Path
    """For a judge's replies."""
    progress: Callable[[str], None] | None = None
    registry: Path | None = None
    """Left out of the code's digest when this checkout is compared with a worker's."""

    def say(self, status: str) -> None:
        if self.progress:
            self.progress(status)

    def path_of(self, file: EvidenceFile) -> Path:
        return self.staging / file.sha256

    def keep_bytes(self, name: str, data: bytes) -> EvidenceFile:
        file = EvidenceFile(name, sha256(data), len(data))
        if not os.path.exists(self.path_of(file)):
            self._keep(name, lambda copy: _write(data, copy, file.sha256))
        return file

    def keep_file(self, name: str, path: Path) -> EvidenceFile:
        """A snapshot: each byte is read once, and that one reading is both hashed and stored.

        Raises OSError if the file cannot be opened, and InputError if the copy cannot be made.
        """
        with open(path, "rb") as original:
            return self.keep_stream(name, original)

    def keep_stream(self, name: str, stream: IO[bytes]) -> EvidenceFile:
        """All of a seekable stream, from its start."""
        size = stream.seek(0, os.SEEK_END)
        stream.seek(0)
        if size <= 8 * CHUNK:
            return self.keep_bytes(name, stream.read())
        return self._keep(name, lambda copy: _write_while_hashing(stream, copy))

    def _keep(self, name: str, fill: Callable[[BinaryIO], str]) -> EvidenceFile:
        """`fill` writes the copy and gives its digest."""
        partial = self.staging / f".{os.urandom(8).hex()}"
        try:
            self.staging.mkdir(parents=True, exist_ok=True)
            try:
                with open(partial, "xb") as copy:
                    file = EvidenceFile(name, fill(copy), copy.tell())
                os.replace(partial, self.path_of(file))
            finally:
                partial.unlink(missing_ok=True)
        except OSError as error:
            raise write_failed(self.staging, error) from None
        return file


def _write(data: bytes, copy: BinaryIO, digest: str) -> str:
    copy.write(data)
    return digest


def _write_while_hashing(stream: IO[bytes], copy: BinaryIO) -> str:
    """Hashing and writing both release the GIL, so a second thread hides the shorter of the two."""
    from queue import Queue
    from threading import Thread

    digest = hashlib.sha256()
    queue: Queue[bytes] = Queue(maxsize=8)

    def hash_all() -> None:
        while chunk := queue.get():
            digest.update(chunk)

    hasher = Thread(target=hash_all, daemon=True)
    hasher.start()
    try:
        while chunk := stream.read(CHUNK):
            queue.put(chunk)
            copy.write(chunk)
    finally:
        queue.put(b"")
        hasher.join()
    return digest.hexdigest()
