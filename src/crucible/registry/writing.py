"""Adding to a registry, with no lock. The rename of an entry into `latest/` is the commit."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import make_folder, write_durably, write_failed
from crucible.base.hashing import sha256
from crucible.model import entry as entries
from crucible.model.challenge import Challenge
from crucible.model.entry import Code, Entry, Findings, Header, json_line
from crucible.model.evidence import Platform
from crucible.model.pins import advance, inherit
from crucible.model.thesis import Thesis
from crucible.registry.layout import DOT_FILES, MAX_RECORD_BYTES, Store, line_folder, slug
from crucible.registry.reading import Registry


class Occasion(Struct, frozen=True):
    """When, where and on what an entry is made."""

    started_at: str
    code: Code | None = None
    platform: Platform | None = None
    path: str | None = None
    origin: dict[str, Any] | None = None


class _Sealed(Struct):
    seal: str


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def admit(registry: Registry, thesis: Thesis) -> dict[str, Entry]:
    """The entries that a new one would follow. Refuses a taken id, and a line that is damaged."""
    folder = f"theses/{slug(thesis.id)}"
    for name in registry.names(folder):
        if registry.decoded(f"{folder}/{name}", _Sealed).seal != thesis.seal:
            raise InputError(
                f"{registry.root} already holds another thesis with the id {thesis.id!r}. Give this revision "
                "a new 'id', or leave 'id' out: 'name' or the title ties revisions together."
            )
    return registry.in_latest(line_folder(thesis.name))


def append(
    registry: Registry,
    thesis: Thesis,
    challenges: list[Challenge],
    findings: Findings | None,
    occasion: Occasion,
    before: Mapping[str, Entry] | None = None,
) -> Entry:
    """Seal an assessment of these findings, or a registration where there are none.

    It follows the line's latest entries, unless `before` names others.
    """
    if before is None:
        before = admit(registry, thesis)
    parents = {seal: entry.header for seal, entry in before.items()}
    kept = findings or Findings([])
    pins = advance(inherit([entry.pins for entry in before.values()]), thesis.claims, kept.measurements)
    verdicts = entries.judge(thesis, kept, pins)
    subject = thesis.seal, occasion.code.content if occasion.code else None

    prepare(registry)
    header = Header(
        format=entries.FORMAT,
        kind="assessment" if findings else "registration",
        started_at=occasion.started_at,
        nonce=os.urandom(8).hex(),
        parents=tuple(parents),
        height=entries.height_after(parents),
        thesis_id=thesis.id,
        thesis_seal=thesis.seal,
        thesis_file=put(registry, f"theses/{slug(thesis.id)}", json_line(thesis), ".json"),
        steelman=put(registry, "steelman", json_line(challenges), ".json"),
        pins=put(registry, "pins", json_line(dict(sorted(pins.items()))), ".json") if pins else None,
        attempt=entries.attempt_after(parents, subject) if findings else 0,
        code=occasion.code,
        platform=occasion.platform,
        path=occasion.path,
        origin=occasion.origin,
    )
    header, data = entries.encode_entry(header, kept, verdicts)
    seal = commit(registry, line_folder(thesis.name), data, parents)
    return Entry(seal, header, thesis, challenges, pins, kept, verdicts)


def commit(store: Store, line: str, entry: bytes, parents: Iterable[str]) -> str:
    """Add an entry whose thesis, steelman, pins and parents are in place."""
    seal = put(store, f"{line}/latest", entry, ".jsonl")
    for parent in parents:
        # The entry stands by now. A parent left behind is harmless, and the next run moves it.
        with suppress(OSError):
            make_folder(store.path(f"{line}/history"))
            os.replace(
                store.path(f"{line}/latest/{parent}.jsonl"), store.path(f"{line}/history/{parent}.jsonl")
            )
    return seal


def put(store: Store, folder: str, data: bytes, suffix: str) -> str:
    """Keep bytes under their digest."""
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(
            f"a record would be over the limit of {MAX_RECORD_BYTES >> 20} MiB. Split the thesis."
        )
    digest = sha256(data)
    inside = f"{folder}/{digest}{suffix}"
    if store.read(inside) is None:
        write_durably(store.path(inside), data)
    return digest


def prepare(store: Store) -> None:
    """Make the folder, and tell git how to treat it."""
    for name, rules in DOT_FILES.items():
        try:
            with open(store.path(name), "rb") as file:
                present = file.read()
        except (FileNotFoundError, NotADirectoryError):
            present = b""
        except OSError as error:
            raise write_failed(store.path(name), error) from None
        if rules.encode() not in present.replace(b"\r\n", b"\n"):
            write_durably(store.path(name), present + b"\n" * bool(present) + rules.encode())
