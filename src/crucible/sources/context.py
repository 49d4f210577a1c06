"""Where a collection works, and how it keeps what it finds."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, BinaryIO

from msgspec import Struct

from crucible.base.errors import InputError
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
        return self._keep(name, lambda copy: _write([data], copy))

    def keep_file(self, name: str, path: Path) -> EvidenceFile:
        """A snapshot: each byte is read once, and that one reading is both hashed and stored.

        Raises OSError if the file cannot be opened, and InputError if the copy cannot be made.
        """
        with open(path, "rb") as original:
            return self.keep_stream(name, original)

    def keep_stream(self, name: str, stream: IO[bytes]) -> EvidenceFile:
        """All of a seekable stream, from its start."""
        write = _write_while_hashing if stream.seek(0, os.SEEK_END) > 8 * CHUNK else _write
        stream.seek(0)
        return self._keep(name, lambda copy: write(iter(lambda: stream.read(CHUNK), b""), copy))

    def _keep(self, name: str, fill: Callable[[BinaryIO], str]) -> EvidenceFile:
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
            raise InputError(
                f"Cannot copy {name} to {self.staging}: {error.strerror}. "
                "Check that the folder is writable and that the disk has room."
            ) from None
        return file


def _write(chunks: Iterable[bytes], copy: BinaryIO) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
        copy.write(chunk)
    return digest.hexdigest()


def _write_while_hashing(chunks: Iterable[bytes], copy: BinaryIO) -> str:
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
        for chunk in chunks:
            queue.put(chunk)
            copy.write(chunk)
    finally:
        queue.put(b"")
        hasher.join()
    return digest.hexdigest()
