"""`import`: bring over a registry of crucible-bench."""

import os
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.crucible_bench import OldEntry, read_registry
from crucible.inputs.thesis_file import Located
from crucible.model.challenge import Challenge
from crucible.model.entry import Entry, Findings
from crucible.operations.steelman import challenges_for
from crucible.registry.layout import DEFAULT_REGISTRY, line_folder
from crucible.registry.reading import Registry
from crucible.registry.writing import Occasion, admit, append, timestamp


class Difference(Struct, frozen=True):
    """A verdict that crucible's own ladder gives otherwise."""

    original_seal: str
    claim_id: str
    was: str
    status: str
    grounds: str


class Imported(Struct):
    registry: str
    assessments: int = 0
    registrations: int = 0
    already_there: int = 0
    differences: list[Difference] = []

    def as_json(self) -> dict[str, Any]:
        return {"ok": True, **msgspec.to_builtins(self)}


def import_registry(source: StrPath, *, registry: StrPath = DEFAULT_REGISTRY) -> Imported:
    """Safe to repeat. The source is verified whole before anything is written, and is never changed.

    Imported entries follow only each other. A line that has runs of its own becomes a fork, so that an old
    result never takes the place of a newer one.
    """
    store = Registry(registry)
    old_entries = read_registry(os.fspath(source))
    if not old_entries:
        raise InputError(f"{os.fspath(source)} holds nothing to import. Check the path.")
    theses = {(old.thesis.id, old.thesis.seal): old.thesis for old in old_entries}
    if len({thesis_id for thesis_id, _ in theses}) < len(theses):
        raise InputError(
            f"{os.fspath(source)} holds two theses with one id, and a registry cannot. Remove one."
        )
    for thesis in theses.values():
        admit(store, thesis)
    present, last = _imported_before(store, {thesis.name for thesis in theses.values()})

    @cache
    def challenges(thesis_id: str, seal: str) -> list[Challenge]:
        return challenges_for(Located(theses[thesis_id, seal]))

    result = Imported(store.root)
    for old in old_entries:
        thesis = old.thesis
        if (thesis.id, old.origin["seal"]) in present:
            result.already_there += 1
            continue
        present.add((thesis.id, old.origin["seal"]))
        findings = None if old.measurements is None else Findings(old.measurements)
        occasion = Occasion(timestamp(old.moment), origin=old.origin)
        before = {entry.seal: entry} if (entry := last.get(thesis.name)) else {}
        last[thesis.name] = append(
            store, thesis, challenges(thesis.id, thesis.seal), findings, occasion, before
        )
        _count(result, old, last[thesis.name])
    return result


def _imported_before(store: Registry, lines: set[str]) -> tuple[set[tuple[str, str]], dict[str, Entry]]:
    """Their thesis ids and original seals, and the last one of each line."""
    present, last = set(), dict[str, Entry]()
    for line in lines:
        for entry in store.walk(line_folder(line)):
            if entry.header.origin:
                present.add((entry.thesis.id, str(entry.header.origin.get("seal"))))
                last.setdefault(line, entry)
    return present, last


def _count(result: Imported, old: OldEntry, entry: Entry) -> None:
    result.assessments += entry.is_assessment
    result.registrations += not entry.is_assessment
    result.differences += [
        Difference(old.origin["seal"], verdict.claim.id, was, verdict.status, verdict.grounds)
        for was, verdict in zip(old.statuses, entry.verdicts, strict=True)
        if was != verdict.status
    ]
