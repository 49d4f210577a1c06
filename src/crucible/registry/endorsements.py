"""Where signatures and timestamps lie: each in a folder named for the SHA-256 of the file it vouches for.

That file is an entry, the report that was signed with an entry, or a signature.
"""

import re
from collections.abc import Container

from crucible.registry.layout import Store
from crucible.registry.writing import put

_NAMES = {"signatures": r"[0-9a-f]{64}\.(sig|md)", "timestamps": r"[0-9a-f]{64}\.tsr"}


def signatures_on(store: Store, digest: str) -> list[str]:
    return _paths(store, f"signatures/{digest}", ".sig")


def stamps_on(store: Store, digest: str) -> list[str]:
    return _paths(store, f"timestamps/{digest}", ".tsr")


def reports_of(store: Store, seal: str) -> list[str]:
    return _paths(store, f"signatures/{seal}", ".md")


def _paths(store: Store, folder: str, suffix: str) -> list[str]:
    return [f"{folder}/{name}" for name in store.names(folder) if name.endswith(suffix)]


def digest_in(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def read_listed(store: Store, path: str) -> bytes:
    if (data := store.read(path)) is None:
        raise store.damage(path, "is missing")
    return data


def put_signature(store: Store, digest: str, signature: bytes) -> None:
    put(store, f"signatures/{digest}", signature, ".sig")


def put_stamp(store: Store, digest: str, reply: bytes) -> None:
    put(store, f"timestamps/{digest}", reply, ".tsr")


def put_report(store: Store, seal: str, report: bytes) -> None:
    put(store, f"signatures/{seal}", report, ".md")


def report_ending(seal: str) -> bytes:
    """The last line of a report, so that one signed for another entry cannot stand in for it."""
    return f"\n<!-- crucible entry {seal} -->\n".encode()


def listed(store: Store) -> list[str]:
    """Every such file. List them before the entries, so that a concurrent signer never looks like damage."""
    paths = []
    for kind in ("timestamps", "signatures"):
        for folder in (f"{kind}/{name}" for name in store.names(kind)):
            for name in store.names(folder):
                if not re.fullmatch(_NAMES[kind], name):
                    raise store.damage(f"{folder}/{name}", "does not belong there")
                paths.append(f"{folder}/{name}")
    return paths


def check_none_deserted(store: Store, paths: list[str], seals: Container[str], report: str | None) -> None:
    """One that has outlived its file shows a loss that the chain alone cannot, such as one tip of a fork."""
    strays = [path for path in paths if path.split("/")[1] not in seals]
    if strays:
        known = {report, *map(digest_in, listed(store))}
        for path in strays:
            if path.endswith(".md") or path.split("/")[1] not in known:
                raise store.damage(
                    path, "vouches for an entry, report or signature that was changed or is gone"
                )
