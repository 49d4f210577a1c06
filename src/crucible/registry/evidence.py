"""Raw evidence, kept by digest."""

import os
import shutil
import stat
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from crucible.base.errors import DamageError, InputError
from crucible.base.files import make_folder, sync_file, sync_folder, write_failed
from crucible.base.hashing import sha256_of_file
from crucible.model.evidence import Evidence
from crucible.registry.layout import Store
from crucible.registry.writing import prepare


def digests_of(evidence: Mapping[str, Evidence]) -> dict[str, int]:
    """The size of each file, by its digest."""
    return {file.sha256: file.size for item in evidence.values() for run in item.runs for file in run.files}


@contextmanager
def staging(store: Store) -> Iterator[str]:
    """A folder for evidence that is not yet part of the record. It is gone afterwards."""
    prepare(store)
    folder = os.path.abspath(store.path(f"evidence/.tmp-{os.urandom(8).hex()}"))
    try:
        make_folder(folder)
    except OSError as error:
        raise write_failed(store.path("evidence"), error) from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def keeping(store: Store, folder: str, digests: Collection[str]) -> Iterator[None]:
    """Sync staged evidence to disk while the block measures it, then move it into the registry."""
    failures: list[OSError] = []

    def sync() -> None:
        try:
            for digest in digests:
                sync_file(os.path.join(folder, digest))
        except OSError as error:
            failures.append(error)

    syncing = threading.Thread(target=sync, daemon=True)
    syncing.start()
    yield
    syncing.join()
    try:
        if failures:
            raise failures[0]
        for digest in digests:
            try:
                os.replace(os.path.join(folder, digest), store.path(f"evidence/{digest}"))
            except PermissionError:
                # Windows refuses to replace a file that another run is reading; that one serves as well.
                if checked_size(store, digest) is None:
                    raise
        sync_folder(store.path("evidence"))
    except OSError as error:
        raise write_failed(store.path("evidence"), error) from None


def checked_size(store: Store, digest: str) -> int | None:
    """The size of an evidence file that matches its name. None where it is absent, which is no damage."""
    path = store.path(f"evidence/{digest}")
    try:
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and sha256_of_file(path) == digest:
            return status.st_size
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check its permissions.") from None
    raise DamageError(
        f"{path} was changed: its SHA-256 is not its name. Restore this evidence, or delete it."
    )
