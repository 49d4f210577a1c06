"""`bundle`: one assessment, with all that a stranger needs to check it."""

import os
from collections.abc import Callable
from typing import Any

from msgspec import Struct, to_builtins

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.thesis_file import GivenTheses, Located, load_theses
from crucible.model.chain import lineage
from crucible.model.entry import Entry
from crucible.operations.places import registry_for
from crucible.operations.records import Record, fenced, opened
from crucible.operations.verify import check_latest
from crucible.registry import endorsements
from crucible.registry.layout import DEFAULT_REGISTRY, FOLDERS, line_folder
from crucible.trust import bundles


class Included(Struct, frozen=True):
    source: str
    name: str
    sha256: str
    size: int


class Bundled(Struct, frozen=True):
    out: str
    entry: Entry
    entries: int
    """The assessment and all that came before it."""
    others: int
    """Assessments of the line that are not in the bundle: later ones, or the other side of a fork."""
    evidence: list[Included]
    left_out: list[Included]
    signed: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "out": self.out,
            "seal": self.entry.seal,
            "line": self.entry.thesis.name,
            "entries": self.entries,
            "assessments_left_out": self.others,
            "evidence": to_builtins(self.evidence),
            "evidence_left_out": to_builtins(self.left_out),
            "signed": self.signed,
        }


def bundle(
    registry: StrPath = DEFAULT_REGISTRY,
    *,
    out: StrPath,
    line: str | None = None,
    seal: str | None = None,
    without_evidence: bool = False,
    announce: Callable[[list[Included]], None] | None = None,
) -> Bundled:
    """Write a folder, or a zip where `out` ends in .zip. `announce` gets the evidence before it is copied."""
    out = os.fspath(out)
    _refuse_place(out, registry)
    with opened(registry, seal) as record:
        entry, store = record.assessment(line), record.registry
        record.refuse_fenced(entry)
        check_latest(record)
        report = _report(record, entry)
        files: dict[str, bundles.Content] = {
            path: record.entry_bytes(own) if own else store.path(path)
            for path, own in record.files_behind(entry, report).items()
        }
        evidence = evidence_of(entry)
        included, left_out = ([], evidence) if without_evidence else (evidence, [])
        for file in included:
            files[f"evidence/{file.sha256}"] = path = store.path(f"evidence/{file.sha256}")
            if not os.path.exists(path):
                raise InputError(
                    f"the evidence {file.name!r} of the source {file.source!r} is not here, and git does "
                    "not carry evidence. Bundle where the thesis was run, or pass --without-evidence."
                )
        if announce and included:
            announce(included)
        bundles.write(out, files, report)
        behind = {step.seal for step in lineage(record.chain, entry.seal)}
        in_line = {s.seal for s in record.chain.values() if s.is_assessment and s.line == entry.thesis.name}
        signed = bool(endorsements.signatures_on(store, entry.seal))
        return Bundled(out, entry, len(behind), len(in_line - behind), included, left_out, signed)


def evidence_of(entry: Entry) -> list[Included]:
    return [
        Included(source, file.name, file.sha256, file.size)
        for source, evidence in entry.findings.evidence.items()
        for file in dict.fromkeys(file for run in evidence.runs for file in run.files)
    ]


def _report(record: Record, entry: Entry) -> bytes:
    """A signed entry goes with the report that was signed with it, so no key is needed here."""
    store = record.registry
    if record.bundle:
        if entry.seal in record.derived:
            return record.bundle.report
    elif endorsements.signatures_on(store, entry.seal):
        signers = {
            path: len(endorsements.signatures_on(store, endorsements.digest_in(path)))
            for path in endorsements.reports_of(store, entry.seal)
        }
        if not any(signers.values()):
            raise InputError(
                f"the entry {entry.seal[:12]} is signed, but not its report. Run `crucible sign` again."
            )
        return endorsements.read_listed(store, max(signers, key=signers.__getitem__))
    return record.report_on(entry)


def refuse_bundling(thesis: GivenTheses, out: StrPath, registry: StrPath | None = None) -> None:
    """Raises InputError for what would stop `bundle` after a run, so that no measuring is wasted."""
    theses = load_theses(thesis)
    if len(theses) > 1:
        raise InputError("a bundle holds one assessment. Run one thesis at a time with --bundle.")
    refuse_fenced_line(theses[0], registry)
    _refuse_place(os.fspath(out), registry_for(theses[0], registry).root)


def refuse_fenced_line(located: Located, registry: StrPath | None) -> None:
    if located.thesis.disposition == "fenced":
        raise fenced(itself=True)
    entries = registry_for(located, registry).walk(line_folder(located.thesis.name))
    if any(entry.thesis.disposition == "fenced" for entry in entries):
        raise fenced(itself=False)


def _refuse_place(out: str, registry: StrPath) -> None:
    bundles.refuse_taken(out)
    place = os.path.join(os.path.realpath(out), "")
    if any(
        place.startswith(os.path.join(os.path.realpath(registry), name, "")) for name in (*FOLDERS, "record")
    ):
        raise InputError(f"{out} lies among the registry's records. Name a path outside it.")
